"""Between the trees of Python's transformations and the lists of arrays that libtnp takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tnp import _core, tree
from tnp._core import ndarray

Arrays = Sequence[ndarray]


def flatten(value: Any) -> tuple[Arrays, tree.Structure]:
    """A Python number becomes a weak array, and another library's array is copied."""
    leaves, structure = tree.flatten(value)
    return [_core._owned(leaf) for leaf in leaves], structure


def arrays_like(value: Any, structure: tree.Structure, complaint: str) -> Arrays:
    """The arrays of `value`, which must have `structure`."""
    arrays, found = flatten(value)
    if found != structure:
        raise TypeError(f"{complaint}: needs {_outline(structure)}, got {_outline(found)}")
    return arrays


def _outline(structure: tree.Structure) -> str:
    if structure.kind is None:
        return "array"
    keys = f" of {structure.details}" if structure.kind is dict else ""
    return f"{structure.kind.__name__}({', '.join(map(_outline, structure.children))}){keys}"


class Flattened:
    """`fn`, of one tree, as a function of its arrays. It remembers the structure of its result."""

    def __init__(self, fn: Callable[[Any], Any], structure: tree.Structure) -> None:
        self._fn, self._structure = fn, structure

    def __call__(self, arrays: Arrays) -> Arrays:
        results, self.result = flatten(self._fn(tree.unflatten(self._structure, arrays)))
        return results

    def rebuild(self, leaves: Sequence[Any]) -> Any:
        """A tree like the last result."""
        return tree.unflatten(self.result, leaves)
