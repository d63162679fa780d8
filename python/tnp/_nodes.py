"""Takes trees apart, and puts them together."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

_DEEPEST = 200
_SIGNED = float, complex, np.inexact  # The numbers that have two zeros.


class Node(NamedTuple):
    """A tree without its leaves. Two differ if the keys of a dict are in another order."""

    kind: type | None  # None for a leaf
    details: Any
    children: tuple[Node, ...]

    def count_leaves(self) -> int:
        return sum(child.count_leaves() for child in self.children) if self.kind else 1

    def steps(self) -> list[str]:
        """How Python reaches each child, as in `['w']` or `.w`."""
        if self.kind in _DICTS:
            return [f"[{key!r}]" for key in self.details[0]]
        if self.kind in _registered:
            return [f"[{position}]" for position in range(len(self.children))]
        names = self.details[0] if self.details else getattr(self.kind, "_fields", ())
        return [f".{name}" for name in names]

    def unordered(self) -> Node:
        """The same for all orders of the keys of each dict, if those are sortable."""
        details = self.details[:-1] if self.kind in _DICTS else self.details
        return Node(self.kind, details, tuple(child.unordered() for child in self.children))

    def __str__(self) -> str:
        """The same in every process."""
        if self.kind is None:
            return "array"
        keys = f" of {self.details[0]}" if self.kind in _DICTS else ""
        return f"{self.kind.__name__}({', '.join(map(str, self.children))}){keys}"


class _Container(NamedTuple):
    flatten: Callable[[Any], tuple[Iterable[Any], Hashable]]
    unflatten: Callable[[Any, Sequence[Any]], Any]


def _flatten_dict(tree: Any) -> tuple[Iterable[Any], Hashable]:
    """The details: the children's keys, their types, any factory, and the dict's order of keys."""
    order = tuple(tree)
    try:
        keys = order if type(tree) is collections.OrderedDict else tuple(sorted(order))
    except TypeError:
        keys = order
    # The types tell 1 from 1.0 and True.
    details = keys, tuple(map(type, keys)), getattr(tree, "default_factory", None), order
    return [tree[key] for key in keys], details


def _dict_container(make: Callable[[Any, Any], Any]) -> _Container:
    def rebuild(details: Any, values: Sequence[Any]) -> Any:
        keys, _, factory, order = details
        by_key = dict(zip(keys, values, strict=True))
        return make(factory, by_key if keys == order else {key: by_key[key] for key in order})

    return _Container(_flatten_dict, rebuild)


LEAF = Node(None, None, ())
_DICTS: dict[type, _Container] = {
    dict: _dict_container(lambda _, items: items),
    collections.OrderedDict: _dict_container(lambda _, items: collections.OrderedDict(items)),
    collections.defaultdict: _dict_container(collections.defaultdict),
}
_UNORDERED = dict, collections.defaultdict  # Their order does not count when trees are matched.
_registered: dict[type, _Container] = {
    tuple: _Container(lambda tree: (tree, None), lambda _, children: tuple(children)),
    list: _Container(lambda tree: (tree, None), lambda _, children: list(children)),
    type(None): _Container(lambda _: ((), None), lambda *_: None),
    **_DICTS,
}


def _exactly(details: Any) -> Hashable:
    """What `==` overlooks, and a trace may depend on: 1 is not 1.0 or True, and 0.0 not -0.0."""
    if isinstance(details, tuple):
        return type(details), *map(_exactly, details)
    if isinstance(details, frozenset):
        return frozenset((item, _exactly(item)) for item in details)
    kind: Any = type(details)
    return kind, repr(details) if isinstance(details, _SIGNED) else None


def register(
    cls: type,
    flatten: Callable[[Any], tuple[Iterable[Any], Hashable]],
    unflatten: Callable[[Any, Sequence[Any]], Any],
) -> None:
    """Makes `cls` a container.

    `flatten(tree)` gives its children and any hashable details, and `unflatten(details, children)`
    builds it again.
    """
    if cls in _registered:
        raise ValueError(f"tree.register: {cls.__name__} is a container already")

    def children_of(tree: Any) -> tuple[Iterable[Any], Hashable]:
        children, details = flatten(tree)
        return children, (details, _exactly(details))

    _registered[cls] = _Container(children_of, lambda kept, children: unflatten(kept[0], children))
    _container_for.cache_clear()


def _dataclass_container(cls: type) -> _Container:
    import dataclasses  # Whoever has a dataclass has paid for this import already.

    fields = tuple(field.name for field in dataclasses.fields(cls))
    static = [field.name for field in dataclasses.fields(cls) if field.metadata.get("static")]

    def children_of(tree: Any) -> tuple[Iterable[Any], Hashable]:
        # __post_init__ may have set more than the fields.
        every = (*fields, *sorted(getattr(tree, "__dict__", {}).keys() - fields))
        names = tuple(name for name in every if name not in static)
        values = tuple(getattr(tree, name) for name in static)
        return [getattr(tree, name) for name in names], (names, values, _exactly(values))

    def rebuild(details: Any, children: Sequence[Any]) -> Any:
        # __init__ and __post_init__ have done their work on the original.
        tree: Any = object.__new__(cls)
        values = dict(zip([*details[0], *static], [*children, *details[1]], strict=True))
        for name, value in (dict.fromkeys(fields) | values).items():
            object.__setattr__(tree, name, value)
        return tree

    return _Container(children_of, rebuild)


@functools.lru_cache(maxsize=256)
def _container_for(cls: Any) -> _Container | None:
    if cls in _registered:
        return _registered[cls]
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return _Container(lambda tree: (tree, None), lambda _, children: cls(*children))
    return _dataclass_container(cls) if hasattr(cls, "__dataclass_fields__") else None


def _flatten(tree: Any, found: list[Any], depth: int, must_sort: bool) -> Node:
    kind: Any = type(tree)
    container = _container_for(kind)
    if container is None:
        found.append(tree)
        return LEAF
    if depth == _DEEPEST:
        raise ValueError(f"a tree is nested more than {_DEEPEST} deep, or holds itself")
    if must_sort and kind in _UNORDERED:
        try:
            sorted(tree)
        except TypeError as error:
            raise TypeError(
                f"the keys of a dict must be sortable to list leaves ({error})"
            ) from None
    children, details = container.flatten(tree)
    return Node(kind, details, tuple([_flatten(c, found, depth + 1, must_sort) for c in children]))


def flatten(tree: Any, must_sort: bool = False) -> tuple[list[Any], Node]:
    """A dict's leaves go by its sorted keys; or if those have no order, by its own."""
    found: list[Any] = []
    return found, _flatten(tree, found, 0, must_sort)


def children_like(tree: Any, structure: Node) -> list[Any] | None:
    """The children of `tree` in the order of those of `structure`, if it is such a container."""
    kind: Any = type(tree)
    container = _container_for(kind)
    if container is None or kind is not structure.kind:
        return None
    if kind in _UNORDERED:
        keys, types, factory, _ = structure.details
        fits = {(key, type(key)) for key in tree} == set(zip(keys, types, strict=True))
        fits &= getattr(tree, "default_factory", None) == factory
        return [tree[key] for key in keys] if fits else None
    given, details = container.flatten(tree)
    children = list(given)
    fits = details == structure.details and len(children) == len(structure.children)
    return children if fits else None


def _match(tree: Any, structure: Node, found: list[Any]) -> bool:
    if structure.kind is None:
        kind: Any = type(tree)
        found.append(tree)
        return _container_for(kind) is None
    children = children_like(tree, structure)
    return children is not None and all(
        _match(child, node, found) for child, node in zip(children, structure.children, strict=True)
    )


def leaves_like(tree: Any, structure: Node) -> list[Any] | None:
    """The leaves of `tree` in the order of `structure`, if they differ only in orders of keys."""
    found: list[Any] = []
    return found if _match(tree, structure, found) else None


def _unflatten(structure: Node, remaining: Iterator[Any]) -> Any:
    kind, details, children = structure
    container = None if kind is None else _container_for(kind)
    if container is None:
        return next(remaining)
    parts = [_unflatten(c, remaining) if c is not LEAF else next(remaining) for c in children]
    return container.unflatten(details, parts)


def unflatten(structure: Node, leaves: Iterable[Any]) -> Any:
    remaining = iter(leaves)
    try:
        tree = _unflatten(structure, remaining)
    except StopIteration:
        raise ValueError("tree.unflatten: too few leaves for the structure") from None
    for _ in remaining:
        raise ValueError("tree.unflatten: too many leaves for the structure")
    return tree


def leaves(tree: Any) -> list[Any]:
    return flatten(tree)[0]
