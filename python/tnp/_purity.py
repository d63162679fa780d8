"""Tells whether one call of a Python function can stand for many, as it does in a map.

It looks at all that the function can reach. Whatever it does not know counts as an effect.
"""

import builtins
import dis
import enum
import functools
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from tnp import _core

_VALUES = (
    type(None), int, float, complex, str, bytes, range, slice, enum.Enum, np.generic, np.dtype,
    np.ufunc, _core.ndarray, type(_core.sum),
)  # fmt: skip
_LIBRARIES = {"_operator", "cmath", "math", "numpy", "scipy"}
_BUILTINS = {
    "abs", "all", "any", "bool", "complex", "dict", "divmod", "enumerate", "float", "int",
    "isinstance", "len", "list", "map", "max", "min", "pow", "range", "reversed", "round", "slice",
    "sorted", "sum", "tuple", "zip", *(name for name in vars(builtins) if name.endswith("Error")),
}  # fmt: skip
_MUTATORS = {
    "add", "append", "clear", "copyto", "discard", "extend", "fill", "insert", "pop", "popitem",
    "put", "remove", "reverse", "setdefault", "sort", "update",
    "fill_diagonal", "place", "put_along_axis", "putmask", "shuffle",
}  # fmt: skip
_IMPLICIT_ATTRIBUTES = {"__call__", "__getattr__", "__getitem__", "__iter__", "__wrapped__"}
_ASSIGNMENTS = {"STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "IMPORT_NAME"}
_ITEM_ASSIGNMENTS = {"STORE_SUBSCR", "DELETE_SUBSCR", "STORE_SLICE"}


class _Code:
    """What a function's code mentions and does, with that of the functions inside it."""

    def __init__(self, code: types.CodeType) -> None:
        steps = list(self._instructions(code))
        self.globals = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
        self.attributes = {s.argval for s in steps if s.opname in ("LOAD_ATTR", "LOAD_METHOD")}
        self.assigns = any(
            step.opname in _ASSIGNMENTS
            or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
            for step in steps
        )
        self.mutates = bool(self.attributes & _MUTATORS) or any(
            step.opname in _ITEM_ASSIGNMENTS for step in steps
        )

    @classmethod
    def _instructions(cls, code: types.CodeType) -> Iterator[dis.Instruction]:
        yield from dis.get_instructions(code)
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                yield from cls._instructions(constant)


_summary = functools.lru_cache(256)(_Code)


def _is_from_a_library(value: Any) -> bool:
    path = (getattr(value, "__module__", None) or "").split(".")
    # tnp's own draws are fresh in each row of a map.
    return path[0] == "tnp" or (path[0] in _LIBRARIES and not {"random", "stats"} & {*path})


def _members(owner: Any, names: set[str]) -> Iterator[Any]:
    if isinstance(owner, types.ModuleType):
        # A module may load its parts on first use, as NumPy does with `random`.
        yield from (getattr(owner, name) for name in names.intersection(dir(owner)))
        return
    # These are read from dictionaries, so that no property runs.
    classes = (owner if isinstance(owner, type) else type(owner)).__mro__
    own = [c for c in classes if c.__module__ != "builtins" and not _is_from_a_library(c)]
    for members in map(vars, own if isinstance(owner, type) else [owner, *own]):
        yield from (members[name] for name in names if name in members)


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # The enclosing function has not assigned it yet.
        return None


class _Search:
    def __init__(self, mutates: bool) -> None:
        self._seen: dict[int, Any] = {}
        # The objects whose attributes the code may read, and the names of those that it does.
        self._owners: list[Any] = []
        self._attributes = set(_IMPLICIT_ATTRIBUTES)
        self._mutates, self._reaches_a_container = mutates, False

    def finds_no_effect(self, roots: list[Any]) -> bool:
        while roots := [v for v in roots if not isinstance(v, _VALUES) and id(v) not in self._seen]:
            self._seen |= {id(value): value for value in roots}
            following = []
            for value in roots:
                if (parts := self._parts(value)) is None:
                    return False
                following += parts
            roots = following + [m for o in self._owners for m in _members(o, self._attributes)]
        return not (self._mutates and self._reaches_a_container)

    def _parts(self, value: Any) -> list[Any] | None:
        """What `value` leads to, or None if using it may be an effect."""
        match value:
            case tuple() | frozenset():
                return list(value)
            case list() | set() | dict():
                self._reaches_a_container = True
                return list(value.values() if isinstance(value, dict) else value)
            case np.ndarray():
                self._reaches_a_container = True
                return None if value.dtype.hasobject else []
            case types.MethodType():
                return [value.__self__, value.__func__]
            case functools.partial():
                return [value.func, value.args, *value.keywords.values()]
            case property():
                return [value.fget]
            case staticmethod() | classmethod():
                return [value.__func__]
            case types.FunctionType():
                return [] if _is_from_a_library(value) else self._parts_of_function(value)
            case type() | types.BuiltinFunctionType() if value.__module__ == "builtins":
                return [] if value.__name__ in _BUILTINS else None
        if not hasattr(value, "__dict__"):
            return [] if _is_from_a_library(value) else None
        self._owners.append(value)
        return list(_members(value, {"__init__", "__new__"})) if isinstance(value, type) else []

    def _parts_of_function(self, function: types.FunctionType) -> list[Any] | None:
        code = _summary(function.__code__)
        if code.assigns:
            return None
        self._attributes |= code.attributes
        self._mutates |= code.mutates
        scope = function.__globals__
        return [
            *(scope[name] if name in scope else vars(builtins).get(name) for name in code.globals),
            *map(_contents, function.__closure__ or ()),
            function.__defaults__,
            *(function.__kwdefaults__ or {}).values(),
        ]


def is_pure(function: Any, *arguments: Any, updates: bool = False) -> bool:
    """Whether calling `function` with `arguments` and arrays is known to have no side effect.

    With `updates`, it may change any list or NumPy array that it reaches, as `+=` does.
    """
    return _Search(updates).finds_no_effect([function, *arguments])
