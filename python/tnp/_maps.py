"""`vectorized_map` and `vmap`, on trees."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tnp import _autograph, _core, _flat, _nodes, _paths
from tnp._core import ndarray


def vectorized_map(fn: Callable[[Any], Any], elems: Any) -> Any:
    """The results of `fn` on each row of the tree `elems`, stacked.

    `fn` is traced once and its program is rewritten to work on whole batches; there is no loop.
    The arrays share their first extent, or have 1 there and broadcast.
    """
    return _map(_core._map_rows, fn, elems)


def _map(operation: Callable[..., _flat.Arrays], fn: Callable[[Any], Any], elems: Any) -> Any:
    leaves, structure = _nodes.flatten(elems)
    row = _flat.Flattened(fn, structure)

    def named(arrays: _flat.Arrays) -> _flat.Arrays:
        _paths.name_sources(arrays, row=structure)
        return row(arrays)

    return row.rebuild(operation(named, _flat.operands(leaves, structure)))


def _axis_per_leaf(
    name: str, axes: Any, structure: _nodes.Node, path: str = ""
) -> list[int | None]:
    """Spreads `axes`, a tree that may end above the leaves of `structure`, over those leaves."""
    if axes is None or _nodes.flatten(axes)[1].kind is None:
        return [axes] * structure.count_leaves()
    parts = _nodes.children_like(axes, structure)
    if parts is None:
        place = _paths.difference(axes, structure, path)
        raise ValueError(f"vmap: {name} does not match the structure of its tree: it {place}")
    triples = zip(parts, structure.children, structure.steps(), strict=True)
    return [
        axis
        for part, node, step in triples
        for axis in _axis_per_leaf(name, part, node, path + step)
    ]


def vmap(fn: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0) -> Callable[..., Any]:
    """`fn`, mapped as by `vectorized_map` over the given axis of each argument.

    `in_axes` and `out_axes` are integers, or trees of them that match the top of the arguments and
    of the result. An argument whose axis is None is shared by all rows. Keyword arguments are
    mapped over their first axis.
    """
    argument_axes = tuple(in_axes) if isinstance(in_axes, list) else in_axes

    @functools.wraps(fn, updated=())
    def mapped(*args: Any, **kwargs: Any) -> Any:
        leaves, structure = _nodes.flatten((args, kwargs))
        axes = _axis_per_leaf("in_axes", argument_axes, structure.children[0])
        axes += [0] * (len(leaves) - len(axes))

        def path(leaf: int) -> str:
            return _paths.of_arguments(fn, structure)[leaf][0]

        for i, axis in enumerate(axes):
            if axis is not None and _core.ndim(leaves[i]) == 0:
                raise ValueError(
                    f"vmap: needs an axis to map over, but {path(i)} has none; pass None in "
                    "in_axes for a scalar"
                )
        batches = {
            i: _core.moveaxis(leaves[i], axis, 0) for i, axis in enumerate(axes) if axis is not None
        }
        counts = {i: batch.shape[0] for i, batch in batches.items()}
        leaf_of = {count: i for i, count in counts.items() if type(count) is int}
        if len(leaf_of) > 1 or not batches:
            sizes = " and ".join(f"{size} for {path(i)}" for size, i in leaf_of.items()) or "none"
            raise ValueError(
                f"vmap: needs mapped axes of one size, got {sizes}; pass None in in_axes for an "
                "argument that all rows share"
            )

        def one_row(rows: dict[int, ndarray]) -> Any:
            row = [rows[i] if i in rows else _flat.private(leaf) for i, leaf in enumerate(leaves)]
            row_args, row_kwargs = _nodes.unflatten(structure, row)
            _paths.name_arguments(fn, list(rows.values()), (row_args, row_kwargs))
            return _autograph.call(fn, *row_args, **row_kwargs)

        # Sizes that are known only at run time are compared then.
        are_known = all(type(count) is int for count in counts.values())
        operation = _core._map_rows if are_known else _core._map_equal_rows
        results, result_structure = _nodes.flatten(_map(operation, one_row, batches))
        moved = []
        for result, axis in zip(
            results, _axis_per_leaf("out_axes", out_axes, result_structure), strict=True
        ):
            if axis is None:
                raise TypeError("vmap: out_axes must be integers, got None")
            moved.append(_core.moveaxis(result, 0, axis))
        return _nodes.unflatten(result_structure, moved)

    return mapped
