"""Branches and loops on traced values. They trace their callables, and compile to native code."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, SupportsIndex, cast

import numpy as np
from numpy.typing import ArrayLike

from tnp import _autograph, _core, _flat, _nodes, _paths, tree
from tnp._flat import Arrays


class _Branches:
    """Calls branches on their operands. The first to be called sets the structure."""

    def __init__(self, operands: Any) -> None:
        self._arrays, self._structure = _flat.flatten(operands)
        self._result: _nodes.Node | None = None

    def call(self, branch: Callable[..., Any], name: str) -> Arrays:
        if not callable(branch):
            raise TypeError(f"{name} must be a function; choose between arrays with where")
        result = _autograph.call(branch, *_nodes.unflatten(self._structure, self._arrays))
        if self._result is not None:
            return _flat.arrays_like(result, self._result, name)
        arrays, self._result = _flat.flatten(result)
        return arrays

    def choose(self, operation: Callable[..., Arrays], *arguments: Any) -> Any:
        """The tree that `operation` gives, which calls the branches."""
        try:
            arrays = operation(*arguments)
        except TypeError as error:
            _paths.name_leaf(error, "the result", self._result or _nodes.LEAF)
            raise
        assert self._result is not None
        return _nodes.unflatten(self._result, arrays)


def cond(
    pred: ArrayLike, true_fun: Callable[..., Any], false_fun: Callable[..., Any], *operands: Any
) -> Any:
    """`true_fun(*operands)` if `pred` is not zero, else `false_fun(*operands)`.

    The two must agree in structure, dtypes and shapes. The one that is not taken raises nothing,
    and adds nothing to a gradient.
    """
    branches = _Branches(operands)
    return branches.choose(
        _core._cond,
        _core._operand(pred),
        lambda: branches.call(true_fun, "cond: the first branch"),
        lambda: branches.call(false_fun, "cond: the second branch"),
    )


def switch(index: ArrayLike, branches: Iterable[Callable[..., Any]], *operands: Any) -> Any:
    """`branches[index](*operands)`, where an `index` out of range picks the nearest branch.

    They must agree as those of `cond` do. Compiled code finds the branch by a binary search.
    """
    listed, results = list(branches), _Branches(operands)
    return results.choose(
        _core._switch,
        _core._operand(index),
        len(listed),
        lambda position: results.call(listed[position], f"switch: branch {position}"),
    )


class _Reordered(Exception):
    """Ends the trace of a body that has put the keys of a dict of its carry in another order."""

    def __init__(self, structure: _nodes.Node) -> None:
        self.structure = structure


class _Carry:
    """The tree that a loop carries. Its dicts match by key.

    Code that iterates over a dict sees the order of its keys. If the body changes that, the first
    iteration is another program than the `later` ones, so one more carry picks between the two.
    """

    def __init__(self, loop: str, initial: Any, later: _nodes.Node | None = None) -> None:
        self._loop, self._later = loop, later
        arrays, self._structure = _flat.flatten(initial)
        self.initial = arrays if later is None else [*arrays, _core._operand(True)]

    def name(self, arrays: Arrays, others: Arrays = (), **roots: _nodes.Node) -> None:
        """Names the tree's `arrays` for errors, and the `others` that the body is given."""
        own = arrays if self._later is None else arrays[:-1]
        _paths.name_sources([*own, *others], carry=self._structure, **roots)

    def give(self, arrays: Arrays, use: Callable[[Any], Any]) -> Any:
        """`use` of the tree, as the present iteration has it."""
        if self._later is None:
            return use(_nodes.unflatten(self._structure, arrays))
        first = _nodes.unflatten(self._structure, arrays[:-1])
        return cond(arrays[-1], lambda: use(first), lambda: use(self.final(arrays)))

    def arrays(self, returned: Any) -> Arrays:
        arrays, structure = _flat.flatten(returned)
        if structure != self._structure:
            arrays = _flat.arrays_like(returned, self._structure, f"{self._loop}: the carry")
        if self._later is None:
            if structure != self._structure:
                raise _Reordered(structure)
            return arrays
        if structure != self._later:
            raise TypeError(
                f"{self._loop}: the keys of the carry's dicts need one order after the first "
                "iteration, but the body reorders them each time; return them in a fixed order"
            )
        return [*arrays, _core._operand(False)]

    def final(self, arrays: Arrays) -> Any:
        if self._later is None:
            return _nodes.unflatten(self._structure, arrays)
        first = _nodes.unflatten(self._structure, arrays[:-1])
        return _nodes.unflatten(self._later, _flat.arrays_like(first, self._later, self._loop))


def _carrying(loop: str, initial: Any, run: Callable[[_Carry], Any]) -> Any:
    try:
        try:
            return run(_Carry(loop, initial))
        except _Reordered as reordered:
            later = reordered.structure
        return run(_Carry(loop, initial, later))
    except TypeError as error:
        _paths.name_leaf(error, "the carry", _nodes.flatten(initial)[1])
        raise


def while_loop(
    cond_fun: Callable[[Any], Any], body_fun: Callable[[Any], Any], init_val: Any
) -> Any:
    """Applies `body_fun` to the carry for as long as `cond_fun` of it holds.

    The carry is a tree that keeps its dtypes and shapes. A Python number in it takes the dtype that
    the body gives it.
    """

    def run(carry: _Carry) -> Any:
        def holds(arrays: Arrays) -> _core.ndarray:
            return _core._operand(
                carry.give(arrays, lambda given: _autograph.call(cond_fun, given))
            )

        def body(arrays: Arrays) -> Any:
            carry.name(arrays)
            return carry.give(arrays, lambda given: carry.arrays(_autograph.call(body_fun, given)))

        return carry.final(_core._while_loop(holds, body, carry.initial))

    return _carrying("while_loop", init_val, run)


def fori_loop(
    lower: ArrayLike, upper: ArrayLike, body_fun: Callable[[Any, Any], Any], init_val: Any
) -> Any:
    """`carry = body_fun(i, carry)` for each `i` of `range(lower, upper)`. Both may be traced."""
    bounds = _core._operand(lower), _core._operand(upper)

    def run(carry: _Carry) -> Any:
        def body(i: _core.ndarray, arrays: Arrays) -> Any:
            carry.name(arrays, [i], index=_nodes.LEAF)
            return carry.give(
                arrays, lambda given: carry.arrays(_autograph.call(body_fun, i, given))
            )

        return carry.final(_core._fori_loop(*bounds, body, carry.initial))

    return _carrying("fori_loop", init_val, run)


def scan(
    f: Callable[[Any, Any], Any],
    init: Any,
    xs: Any = None,
    length: SupportsIndex | None = None,
    reverse: bool = False,
) -> tuple[Any, Any]:
    """`carry, y = f(carry, x)` for each row `x` of the tree `xs`, or `length` times.

    Gives the last carry, and the `y`s stacked.
    """
    rows, structure = _flat.flatten(xs)

    def run(carry: _Carry) -> Any:
        def step(given: Any, x: Any) -> Any:
            result = _autograph.call(f, given, x)
            if not isinstance(result, tuple | list) or len(result) != 2:
                raise TypeError(
                    "scan: the function must return a pair of the carry and a row; if there is "
                    "nothing to stack, return (carry, None)"
                )
            return carry.arrays(result[0]), result[1]

        def body(arrays: Arrays) -> Arrays:
            count = len(carry.initial)
            carry.name(arrays[:count], arrays[count:], row=structure)
            return flat(arrays)

        flat = _flat.Flattened(
            lambda both: carry.give(both[0], lambda given: step(given, both[1])),
            _nodes.Node(tuple, None, (_nodes.flatten(carry.initial)[1], structure)),
        )
        last, ys = flat.rebuild(_core._scan(body, carry.initial, rows, cast(Any, length), reverse))
        return carry.final(last), ys

    last, ys = _carrying("scan", init, run)
    return last, ys


def map_fn(fn: Callable[[Any], Any], elems: Any, fn_output_signature: Any = None) -> Any:
    """What `vectorized_map` gives, but computed one row after another.

    Tracing finds the type of the result. If a tree of dtypes is given, the result must have those.
    """
    leaves, structure = _nodes.flatten(elems)
    row = _flat.Flattened(fn, structure)
    results = row.rebuild(_core._map_in_turn(row, _flat.operands(leaves, structure)))
    if fn_output_signature is not None:
        dtypes = tree.map(lambda result: result.dtype, results)
        if _nodes.leaves(dtypes) != [
            np.dtype(dtype) for dtype in _nodes.leaves(fn_output_signature)
        ]:
            raise TypeError(f"map_fn: needs results of {fn_output_signature}, got {dtypes}")
    return results
