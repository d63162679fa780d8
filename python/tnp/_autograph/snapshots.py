"""Takes the values of variables apart, into the leaves that native code passes on and the rest."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from tnp import _nodes, _paths
from tnp._autograph import effects, numbers
from tnp._autograph.state import refuse, state
from tnp._autograph.syntax.sites import RESULT
from tnp._autograph.variables import Values
from tnp._core import ndarray

# The name of a variable, and the position of one of its leaves.
Path = tuple[str, int]

# The name under which a conditional expression gives its value.
VALUE = "<value>"

_LABELS = {RESULT: "the result", VALUE: "its value"}
_BY_VALUE = {bool, bytes, complex, float, int, range, str}


def are_same(a: Any, b: Any) -> bool:
    """Whether no program could tell them apart."""
    is_value = type(a) is type(b) and (type(a) in _BY_VALUE or issubclass(type(a), np.generic))
    return a is b or (is_value and bool(a == b) and (a != 0 or repr(a) == repr(b)))


def _is_numeric(leaf: Any) -> bool:
    kind = type(leaf)
    if kind is int:
        return bool(abs(leaf) < numbers.LIMIT)
    if kind is np.ndarray and not (state.promotes or effects.is_fresh(leaf)):
        return False  # Others may hold it, and would miss the writes to a stand-in.
    if kind is np.ndarray or issubclass(kind, np.generic):
        return leaf.dtype.kind in "biufc"
    return kind in (bool, complex, float, ndarray)


def _mutable_parts(tree: Any, structure: _nodes.Node) -> Iterator[Any]:
    if structure.kind and tree is not None:
        if not isinstance(tree, tuple):
            yield tree
        children = _nodes.children_like(tree, structure) or ()
        for child, node in zip(children, structure.children, strict=True):
            yield from _mutable_parts(child, node)


def _sketch(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return "a NumPy array"
    structure = _nodes.flatten(value)[1]
    if structure.kind:
        return _paths.sketch(structure)
    return "an array or a number" if _is_numeric(value) else f"a {type(value).__name__}"


class Snapshot:
    """The values of some variables, at one point of a native branch or loop."""

    def __init__(self, values: Values, fixed: Collection[Path]) -> None:
        """The leaves at the `fixed` paths have to stay the objects that they are."""
        self.values = values
        self.structures: dict[str, _nodes.Node] = {}
        self.leaves: dict[Path, Any] = {}
        self._shared: dict[str, list[Any]] = {}
        self._labels: dict[str, list[str]] = {}
        owners: dict[int, str] = {}
        for name, value in values.items():
            leaves, self.structures[name] = _nodes.flatten(value)
            self.leaves |= {(name, position): leaf for position, leaf in enumerate(leaves)}
            for part in _mutable_parts(value, self.structures[name]):
                if id(part) in owners or not effects.is_fresh(part):
                    for owner in name, owners.get(id(part), name):
                        self._shared.setdefault(owner, []).append(part)
                owners[id(part)] = name
        self.numeric = {p: x for p, x in self.leaves.items() if p not in fixed and _is_numeric(x)}

    def describe(self, path: Path) -> str:
        name, position = path
        if name not in self._labels:
            self._labels[name] = _paths.of_leaves(self.structures[name], _LABELS.get(name, name))
        return self._labels[name][position]

    def require_like(self, other: "Snapshot") -> None:
        """Refuses unless they differ only in numeric leaves, or in which variables they have."""
        for name in self.values.keys() & other.values.keys():
            if self.structures[name] != other.structures[name]:
                self._refuse(_LABELS.get(name, name), self.values[name], other.values[name])
        for path in sorted(self.leaves.keys() & other.leaves.keys()):
            a, b = self.leaves[path], other.leaves[path]
            if not (path in self.numeric and path in other.numeric) and not are_same(a, b):
                state.needs_promotion |= np.ndarray in (type(a), type(b))
                self._refuse(self.describe(path), a, b)

    @staticmethod
    def _refuse(label: str, a: Any, b: Any) -> None:
        first, second = _sketch(a), _sketch(b)
        refuse(
            f"{label} is {first} in one case and {'another' if first == second else second} in the "
            "other",
            "only arrays and numbers can differ, so start with one of those, such as -1 or nan",
            is_mismatch=np.ndarray not in (type(a), type(b)),
        )

    def rebuilt(self, name: str, leaves: dict[Path, Any]) -> Any:
        """That variable, with those `leaves` in the place of its own."""
        structure = self.structures[name]
        paths = [(name, position) for position in range(structure.count_leaves())]
        return _nodes.unflatten(structure, [leaves.get(p, self.leaves[p]) for p in paths])

    def shared(self, name: str) -> list[Any]:
        """The lists and dicts in that variable that something else may refer to."""
        return self._shared.get(name, [])

    def entangle(self, name: str, joined: Any) -> None:
        """Says that `joined` may be this variable. Its lists are copies, so none may change now."""
        if self.shared(name):
            parts = *self.shared(name), *_mutable_parts(joined, self.structures[name])
            state.entangled |= {id(part): part for part in parts}
