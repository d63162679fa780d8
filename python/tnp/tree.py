"""Trees: the nested containers that transformations take and return.

Tuples, named tuples, lists, dicts, dataclasses, `None` and registered classes are containers, and
anything else is a leaf. A dict's leaves come in the order of its sorted keys.
"""

from __future__ import annotations

import builtins
import collections
import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from tnp import _core

__all__ = ["Structure", "flatten", "leaves", "map", "ravel", "register", "unflatten"]

_DEEPEST = 200


class Structure(NamedTuple):
    """A tree without its leaves. Equal structures compare and hash alike."""

    kind: type | None  # None for a leaf
    details: Hashable
    children: tuple[Structure, ...]


class _Container(NamedTuple):
    flatten: Callable[[Any], tuple[Iterable[Any], Hashable]]
    unflatten: Callable[[Any, Sequence[Any]], Any]


def _flatten_dict(tree: dict[Any, Any]) -> tuple[Iterable[Any], Hashable]:
    try:
        keys = tuple(sorted(tree))
    except TypeError as error:
        raise TypeError(f"the keys of a dict in a tree must be sortable ({error})") from None
    return [tree[key] for key in keys], keys


def _flatten_defaultdict(tree: Any) -> tuple[Iterable[Any], Hashable]:
    values, keys = _flatten_dict(tree)
    return values, (tree.default_factory, keys)


_LEAF = Structure(None, None, ())
_registered: dict[type, _Container] = {
    tuple: _Container(lambda tree: (tree, None), lambda _, children: tuple(children)),
    list: _Container(lambda tree: (tree, None), lambda _, children: list(children)),
    dict: _Container(_flatten_dict, lambda keys, values: dict(zip(keys, values, strict=True))),
    collections.OrderedDict: _Container(
        lambda tree: (tree.values(), tuple(tree)),
        lambda keys, values: collections.OrderedDict(zip(keys, values, strict=True)),
    ),
    collections.defaultdict: _Container(
        _flatten_defaultdict,
        lambda kept, values: collections.defaultdict(kept[0], zip(kept[1], values, strict=True)),
    ),
    type(None): _Container(lambda _: ((), None), lambda *_: None),
}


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
    _registered[cls] = _Container(flatten, unflatten)
    _container_for.cache_clear()


def _dataclass_container(cls: type) -> _Container:
    import dataclasses  # Whoever has a dataclass has paid for this import already.

    fields = tuple(field.name for field in dataclasses.fields(cls))

    def children_of(tree: Any) -> tuple[Iterable[Any], Hashable]:
        # __post_init__ may have set more than the fields.
        names = (*fields, *sorted(getattr(tree, "__dict__", {}).keys() - fields))
        return [getattr(tree, name) for name in names], names

    def rebuild(names: tuple[str, ...], children: Sequence[Any]) -> Any:
        # __init__ and __post_init__ have done their work on the original.
        tree: Any = object.__new__(cls)
        for name, child in zip(names, children, strict=True):
            object.__setattr__(tree, name, child)
        return tree

    return _Container(children_of, rebuild)


@functools.lru_cache(maxsize=256)
def _container_for(cls: Any) -> _Container | None:
    if cls in _registered:
        return _registered[cls]
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return _Container(lambda tree: (tree, None), lambda _, children: cls(*children))
    return _dataclass_container(cls) if hasattr(cls, "__dataclass_fields__") else None


def _flatten(tree: Any, found: list[Any], depth: int) -> Structure:
    kind: Any = type(tree)
    container = _container_for(kind)
    if container is None:
        found.append(tree)
        return _LEAF
    if depth == _DEEPEST:
        raise ValueError(f"a tree is nested more than {_DEEPEST} deep, or holds itself")
    children, details = container.flatten(tree)
    return Structure(kind, details, tuple([_flatten(c, found, depth + 1) for c in children]))


def flatten(tree: Any) -> tuple[list[Any], Structure]:
    """The leaves of `tree` in order, and its structure."""
    found: list[Any] = []
    return found, _flatten(tree, found, 0)


def _unflatten(structure: Structure, remaining: Iterator[Any]) -> Any:
    kind, details, children = structure
    container = None if kind is None else _container_for(kind)
    if container is None:
        return next(remaining)
    return container.unflatten(details, [_unflatten(child, remaining) for child in children])


def unflatten(structure: Structure, leaves: Iterable[Any]) -> Any:
    """The tree with `structure` and `leaves`."""
    remaining = iter(leaves)
    try:
        tree = _unflatten(structure, remaining)
    except StopIteration:
        raise ValueError("tree.unflatten: too few leaves for the structure") from None
    for _ in remaining:
        raise ValueError("tree.unflatten: too many leaves for the structure")
    return tree


def leaves(tree: Any) -> list[Any]:
    """The leaves of `tree`, in order."""
    return flatten(tree)[0]


def map(fn: Callable[..., Any], tree: Any, *rest: Any) -> Any:
    """`fn` applied to each leaf of `tree`, together with the matching leaf of each other tree."""
    first, structure = flatten(tree)
    others = [flatten(other) for other in rest]
    if any(other != structure for _, other in others):
        raise ValueError("tree.map: the trees differ in structure")
    return unflatten(structure, list(builtins.map(fn, first, *(found for found, _ in others))))


def ravel(tree: Any) -> tuple[_core.ndarray, Callable[[_core.ndarray], Any]]:
    """All elements of `tree` as one vector, and the function that turns such a vector back."""
    found, structure = flatten(tree)
    arrays = [_core._operand(leaf) for leaf in found]
    specs = [(array.shape, array.dtype) for array in arrays]
    bounds = [0, *itertools.accumulate(array.size for array in arrays)]

    def unravel(vector: _core.ndarray) -> Any:
        if vector.shape != (bounds[-1],):
            raise ValueError(f"unravel: needs shape {(bounds[-1],)}, got {vector.shape}")
        pieces = zip(itertools.pairwise(bounds), specs, strict=True)
        return unflatten(
            structure,
            [_core.astype(vector[a:b], dtype).reshape(shape) for (a, b), (shape, dtype) in pieces],
        )

    return _core.concatenate([_core.ravel(leaf) for leaf in found] or [_core.zeros(0)]), unravel
