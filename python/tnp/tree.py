"""Trees: the nested containers that transformations take and return.

Tuples, named tuples, lists, dicts, dataclasses, `None` and registered classes are containers, and
anything else is a leaf. A dict's leaves come in the order of its sorted keys, but it is built again
in its own order. A dataclass's field with `metadata={"static": True}` is part of the structure.
"""

from collections import abc as _abc
from typing import Any as _Any

from tnp import _autograph, _core, _nodes, _paths
from tnp._nodes import register

__all__ = ["Structure", "flatten", "leaves", "map", "ravel", "register", "unflatten"]


class Structure:
    """A tree without its leaves, as `flatten` gives it. Equal ones compare and hash alike."""

    def __init__(self, _node: _nodes.Node, /) -> None:
        self._node = _node

    @property
    def num_leaves(self) -> int:
        """How many leaves the tree has."""
        return self._node.count_leaves()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Structure) and self._node.unordered() == other._node.unordered()

    def __hash__(self) -> int:
        return hash(self._node.unordered())

    def __repr__(self) -> str:
        return f"Structure({self._node})"


def flatten(tree: _Any) -> tuple[list[_Any], Structure]:
    """The leaves of `tree` in order, and its structure."""
    found, node = _nodes.flatten(tree, must_sort=True)
    return found, Structure(node)


def unflatten(treedef: Structure, leaves: _abc.Iterable[_Any]) -> _Any:
    """The tree with that structure and those leaves."""
    if not isinstance(treedef, Structure):
        raise TypeError(f"tree.unflatten: needs a Structure first, got {type(treedef).__name__}")
    return _nodes.unflatten(treedef._node, leaves)


def leaves(tree: _Any) -> list[_Any]:
    """The leaves of `tree`, in order."""
    return _nodes.flatten(tree, must_sort=True)[0]


def map(f: _abc.Callable[..., _Any], tree: _Any, *rest: _Any) -> _Any:
    """`f` applied to each leaf of `tree`, together with the matching leaf of each other tree."""
    first, node = _nodes.flatten(tree)
    others = [found for other in rest if (found := _nodes.leaves_like(other, node)) is not None]
    if len(others) < len(rest):
        place = next(filter(None, (_paths.difference(other, node) for other in rest)))
        raise ValueError(f"tree.map: the trees differ in structure: the first {place}")
    rows = zip(first, *others, strict=True)
    return _nodes.unflatten(node, [_autograph.call(f, *leaves) for leaves in rows])


def ravel(tree: _Any) -> tuple[_core.ndarray, _abc.Callable[[_core.ndarray], _Any]]:
    """All elements of `tree` as one vector, and the function that turns such a vector back."""
    found, node = _nodes.flatten(tree, must_sort=True)
    vector, cut = _core._ravel_leaves([_core._owned(leaf) for leaf in found])
    return vector, lambda given: _nodes.unflatten(node, cut(_core._owned(given)))
