"""Between the trees of Python's transformations and the lists of arrays that libtnp takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tnp import _autograph, _core, _nodes, _paths, tree
from tnp._core import ndarray

Arrays = Sequence[ndarray]


def flatten(value: Any) -> tuple[Arrays, _nodes.Node]:
    """A Python number becomes a weak array, and another library's array is shared."""
    leaves, structure = _nodes.flatten(value)
    return operands(leaves, structure), structure


def operands(leaves: list[Any], structure: _nodes.Node) -> list[ndarray]:
    """`leaves` as arrays. The error for one that holds no numbers says where in the tree it is."""
    arrays: list[ndarray] = []
    try:
        for leaf in leaves:
            arrays.append(_core._operand(leaf))
    except TypeError as error:
        path, leaf = _paths.of_leaves(structure)[len(arrays)], leaves[len(arrays)]
        raise TypeError(
            f"a transformation takes and returns arrays, but got a {type(leaf).__name__}"
            f"{path and ' at ' + path} ({error}); leave it out, or register its class with "
            "tnp.tree.register"
        ) from None
    return arrays


def private(value: Any) -> Any:
    """`value`, with copies of its arrays that a function may write to. They copy no elements.

    A list or a dict stays the caller's own, since the function may be meant to add to it.
    """
    if isinstance(value, ndarray):
        return _core._private(value)
    if type(value) is tuple:
        return tuple(map(private, value))
    return value


def arrays_like(value: Any, structure: _nodes.Node, complaint: str) -> Arrays:
    """The arrays of `value`, which must have `structure`. Dicts match by key."""
    leaves = _nodes.leaves_like(value, structure)
    if leaves is None:
        raise TypeError(f"{complaint} {_paths.difference(value, structure)}")
    return operands(leaves, structure)


def filled(value: Any, like: Any, fill: Callable[[Any], ndarray]) -> Any:
    """`value`, with `fill` of each array of `like` where it has None."""
    if value is None:
        return tree.map(fill, like)
    if isinstance(value, dict) and isinstance(like, dict) and value.keys() == like.keys():
        result = like.copy()
        result.update((key, filled(value[key], like[key], fill)) for key in like)
        return result
    if {type(value), type(like)} <= {tuple, list} and len(value) == len(like):
        return type(like)(filled(part, own, fill) for part, own in zip(value, like, strict=True))
    return value


class Flattened:
    """`fn`, of one tree, as a function of its arrays. It remembers the structure of its result."""

    def __init__(self, fn: Callable[[Any], Any], structure: _nodes.Node) -> None:
        self._fn, self._structure = fn, structure

    def __call__(self, arrays: Arrays) -> Arrays:
        results, self.result = flatten(
            _autograph.call(self._fn, _nodes.unflatten(self._structure, arrays))
        )
        return results

    def rebuild(self, leaves: Sequence[Any]) -> Any:
        """A tree like the last result."""
        return _nodes.unflatten(self.result, leaves)
