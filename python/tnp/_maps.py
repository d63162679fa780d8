"""`vectorized_map` and `vmap`, on trees."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tnp import _core, _flat, _nodes
from tnp._core import ndarray


def vectorized_map(fn: Callable[[Any], Any], elems: Any) -> Any:
    """The results of `fn` on each row of the tree `elems`, stacked.

    `fn` is traced once and its program is rewritten to work on whole batches; there is no loop.
    The arrays share their first extent, or have 1 there and broadcast.
    """
    leaves, structure = _nodes.flatten(elems)
    row = _flat.Flattened(fn, structure)
    return row.rebuild(_core._map_rows(row, [_core._operand(leaf) for leaf in leaves]))


def _axis_per_leaf(name: str, axes: Any, structure: _nodes.Node) -> list[int | None]:
    """Spreads `axes`, a tree that may end above the leaves of `structure`, over those leaves."""
    if axes is None or _nodes.flatten(axes)[1].kind is None:
        return [axes] * structure.count_leaves()
    parts = _nodes.children_like(axes, structure)
    if parts is None:
        raise ValueError(f"vmap: {name} does not match the structure of its tree: {axes}")
    pairs = zip(parts, structure.children, strict=True)
    return [axis for part, node in pairs for axis in _axis_per_leaf(name, part, node)]


def vmap(fn: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0) -> Callable[..., Any]:
    """`fn`, mapped as by `vectorized_map` over the given axis of each argument.

    `in_axes` and `out_axes` are integers, or trees of them that match the top of the arguments and
    of the result. An argument whose axis is None is passed as it is. Keyword arguments are mapped
    over their first axis.
    """
    argument_axes = tuple(in_axes) if isinstance(in_axes, list) else in_axes

    @functools.wraps(fn, updated=())
    def mapped(*args: Any, **kwargs: Any) -> Any:
        leaves, structure = _nodes.flatten((args, kwargs))
        axes = _axis_per_leaf("in_axes", argument_axes, structure.children[0])
        axes += [0] * (len(leaves) - len(axes))
        if any(
            axis is not None and _core.ndim(x) == 0 for x, axis in zip(leaves, axes, strict=True)
        ):
            raise ValueError("vmap: needs an axis to map over; pass None in in_axes for a scalar")
        batches = {
            i: _core.moveaxis(leaves[i], axis, 0) for i, axis in enumerate(axes) if axis is not None
        }
        sizes = sorted({len(batch) for batch in batches.values()})
        if len(sizes) != 1:
            raise ValueError(f"vmap: needs mapped axes of one size, got {sizes}")

        def one_row(rows: dict[int, ndarray]) -> Any:
            row = [rows.get(i, leaf) for i, leaf in enumerate(leaves)]
            row_args, row_kwargs = _nodes.unflatten(structure, row)
            return fn(*row_args, **row_kwargs)

        results, result_structure = _nodes.flatten(vectorized_map(one_row, batches))
        moved = []
        for result, axis in zip(
            results, _axis_per_leaf("out_axes", out_axes, result_structure), strict=True
        ):
            if axis is None:
                raise TypeError("vmap: out_axes must be integers, got None")
            moved.append(_core.moveaxis(result, 0, axis))
        return _nodes.unflatten(result_structure, moved)

    return mapped
