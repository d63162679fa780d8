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


def while_loop(
    cond_fun: Callable[[Any], Any], body_fun: Callable[[Any], Any], init_val: Any
) -> Any:
    """Applies `body_fun` to the carry for as long as `cond_fun` of it holds.

    The carry is a tree that keeps its dtypes and shapes. A Python number in it takes the dtype that
    the body gives it.
    """
    initial, structure = _flat.flatten(init_val)

    def holds(carry: Arrays) -> _core.ndarray:
        return _core._operand(cond_fun(_nodes.unflatten(structure, carry)))

    def body(carry: Arrays) -> Arrays:
        following = body_fun(_nodes.unflatten(structure, carry))
        return _flat.arrays_like(following, structure, "while_loop: the carry")

    return _nodes.unflatten(structure, _core._while_loop(holds, body, initial))


def fori_loop(
    lower: ArrayLike, upper: ArrayLike, body_fun: Callable[[Any, Any], Any], init_val: Any
) -> Any:
    """`carry = body_fun(i, carry)` for each `i` of `range(lower, upper)`. Both may be traced."""
    initial, structure = _flat.flatten(init_val)

    def body(i: _core.ndarray, carry: Arrays) -> Arrays:
        following = body_fun(i, _nodes.unflatten(structure, carry))
        return _flat.arrays_like(following, structure, "fori_loop: the carry")

    bounds = _core._operand(lower), _core._operand(upper)
    return _nodes.unflatten(structure, _core._fori_loop(*bounds, body, initial))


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
    initial, carried = _flat.flatten(init)

    def step(both: Any) -> Any:
        result = f(*both)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError("scan: the function must return a pair of the carry and a row")
        return _flat.arrays_like(result[0], carried, "scan: the carry"), result[1]

    flat = _flat.Flattened(step, _nodes.flatten((init, xs))[1])
    rows = [_core._operand(leaf) for leaf in _nodes.leaves(xs)]
    carry, ys = flat.rebuild(_core._scan(flat, initial, rows, length, reverse))
    return _nodes.unflatten(carried, carry), ys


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
