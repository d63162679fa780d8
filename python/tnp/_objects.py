"""Finds the objects among a call's arguments, whose attributes the function may read."""

from __future__ import annotations

import enum
import types
from collections.abc import Iterable, Iterator
from typing import Any

from tnp import _nodes
from tnp.random import Generator

Named = list[tuple[str, object]]

_WITHOUT_ATTRIBUTES = {type(None), bool, int, float, complex, str, bytes, types.BuiltinFunctionType}


def parameter_name(fn: object, position: int) -> str:
    """For a warning. `inspect.signature` would take longer than a small trace."""
    code = getattr(fn, "__code__", None)
    index = position + isinstance(fn, types.MethodType)
    is_named = isinstance(code, types.CodeType) and index < code.co_argcount
    return code.co_varnames[index] if code and is_named else f"args[{position}]"


def in_structure(node: _nodes.Node) -> Iterator[object]:
    """The classes of a tree's containers, and what those have besides their children."""
    if node.kind not in (None, tuple, list):
        yield node.kind
        yield node.details
    for child in node.children:
        yield from in_structure(child)


def _parts(values: Iterable[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, tuple | frozenset):
            yield from _parts(value)
        elif isinstance(value, types.MethodType):
            yield from _parts([value.__self__, value.__func__])
        elif type(value) not in _WITHOUT_ATTRIBUTES and not isinstance(value, Generator):
            yield value


def sort(name: str, values: Iterable[object], fixed: Named, interchangeable: Named) -> None:
    """Appends each object to `fixed` if only that object equals it, else to `interchangeable`."""
    for value in _parts(values):
        kind: Any = type(value)
        if kind.__eq__ is object.__eq__ or isinstance(value, enum.Enum):
            fixed.append((name, value))
        elif hasattr(value, "__dict__") or hasattr(value, "__slots__"):
            interchangeable.append((name, value))
