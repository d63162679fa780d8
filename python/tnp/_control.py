"""Branches and loops on traced values. They trace their callables, and compile to native code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tnp import _core, _flat, _nodes, tree
from tnp._flat import Arrays


def cond(
    pred: ArrayLike, true_fun: Callable[..., Any], false_fun: Callable[..., Any], *operands: Any
) -> Any:
    """`true_fun(*operands)` if `pred` is not zero, else `false_fun(*operands)`.

    The two must agree in structure, dtypes and shapes. The one that is not taken raises nothing,
    and adds nothing to a gradient.
    """
    arrays, structure = _flat.flatten(operands)
    first = _flat.Flattened(lambda given: true_fun(*given), structure)

    def second() -> Arrays:
        result = false_fun(*_nodes.unflatten(structure, arrays))
        return _flat.arrays_like(result, first.result, "cond: the second branch")

    return first.rebuild(_core._cond(_core._operand(pred), lambda: first(arrays), second))


class _Carry:
    """The tree that a loop carries. Its dicts match by key, and end in the order of the body's."""

    def __init__(self, loop: str, initial: Any) -> None:
        self._complaint = f"{loop}: the carry"
        self.initial, self._structure = _flat.flatten(initial)
        self._returned = self._structure

    def tree(self, arrays: Arrays) -> Any:
        return _nodes.unflatten(self._structure, arrays)

    def arrays(self, returned: Any) -> Arrays:
        arrays, self._returned = _flat.flatten(returned)
        if self._returned == self._structure:
            return arrays
        return _flat.arrays_like(returned, self._structure, self._complaint)

    def final(self, arrays: Arrays) -> Any:
        if self._returned != self._structure:
            arrays = _flat.arrays_like(self.tree(arrays), self._returned, self._complaint)
        return _nodes.unflatten(self._returned, arrays)


def while_loop(
    cond_fun: Callable[[Any], Any], body_fun: Callable[[Any], Any], init_val: Any
) -> Any:
    """Applies `body_fun` to the carry for as long as `cond_fun` of it holds.

    The carry is a tree that keeps its dtypes and shapes. A Python number in it takes the dtype that
    the body gives it.
    """
    carry = _Carry("while_loop", init_val)

    def holds(arrays: Arrays) -> _core.ndarray:
        return _core._operand(cond_fun(carry.tree(arrays)))

    def body(arrays: Arrays) -> Arrays:
        return carry.arrays(body_fun(carry.tree(arrays)))

    return carry.final(_core._while_loop(holds, body, carry.initial))


def fori_loop(
    lower: ArrayLike, upper: ArrayLike, body_fun: Callable[[Any, Any], Any], init_val: Any
) -> Any:
    """`carry = body_fun(i, carry)` for each `i` of `range(lower, upper)`. Both may be traced."""
    carry = _Carry("fori_loop", init_val)

    def body(i: _core.ndarray, arrays: Arrays) -> Arrays:
        return carry.arrays(body_fun(i, carry.tree(arrays)))

    bounds = _core._operand(lower), _core._operand(upper)
    return carry.final(_core._fori_loop(*bounds, body, carry.initial))


def scan(
    f: Callable[[Any, Any], Any],
    init: Any,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
) -> tuple[Any, Any]:
    """`carry, y = f(carry, x)` for each row `x` of the tree `xs`, or `length` times.

    Gives the last carry, and the `y`s stacked.
    """
    carry = _Carry("scan", init)

    def step(both: Any) -> Any:
        result = f(*both)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError("scan: the function must return a pair of the carry and a row")
        return carry.arrays(result[0]), result[1]

    flat = _flat.Flattened(step, _nodes.flatten((init, xs))[1])
    rows = [_core._operand(leaf) for leaf in _nodes.leaves(xs)]
    last, ys = flat.rebuild(_core._scan(flat, carry.initial, rows, length, reverse))
    return carry.final(last), ys


def map_fn(fn: Callable[[Any], Any], elems: Any, fn_output_signature: Any = None) -> Any:
    """What `vectorized_map` gives, but computed one row after another.

    Tracing finds the type of the result. If a tree of dtypes is given, the result must have those.
    """
    leaves, structure = _nodes.flatten(elems)
    row = _flat.Flattened(fn, structure)
    results = row.rebuild(_core._map_in_turn(row, [_core._operand(leaf) for leaf in leaves]))
    if fn_output_signature is not None:
        dtypes = tree.map(lambda result: result.dtype, results)
        if _nodes.leaves(dtypes) != [
            np.dtype(dtype) for dtype in _nodes.leaves(fn_output_signature)
        ]:
            raise TypeError(f"map_fn: needs results of {fn_output_signature}, got {dtypes}")
    return results
