"""Knows which calls of NumPy, tnp and the standard library have side effects.

Whatever it does not know counts as one.
"""

import collections
import contextlib
import copy
import dataclasses
import functools
import types
from collections.abc import Mapping
from typing import Any

import numpy as np

from tnp._autograph import effects, journal, tapes
from tnp._autograph.numbers import is_unknown
from tnp._autograph.state import refuse, state
from tnp._core import ndarray

_PURE_PACKAGES = {"_operator", "builtins", "cmath", "itertools", "math", "numpy", "tnp"}
_PURE = (
    collections.OrderedDict, collections.defaultdict, collections.deque, contextlib.suppress,
    copy.copy, dataclasses.replace, functools.partial, types.SimpleNamespace,
)  # fmt: skip
# What those packages have that reaches beyond its arguments and its results.
_IMPURE = {
    "__import__", "breakpoint", "call", "dump", "eval", "exec", "fromfile", "genfromtxt", "globals",
    "input", "load", "loadtxt", "memmap", "open", "print", "save", "savetxt", "savez",
    "savez_compressed", "set_printoptions", "seterr", "tofile",
}  # fmt: skip
# The functions that change their first argument.
_SETTERS = {
    "delattr", "delitem", "setattr", "setitem", "iadd", "iand", "iconcat", "ifloordiv", "ilshift",
    "imatmul", "imod", "imul", "ior", "ipow", "irshift", "isub", "itruediv", "ixor",
}  # fmt: skip
_CONTAINERS = Mapping, collections.deque, list, set
# The methods that only read one of those.
_GETTERS = {
    "__contains__",
    "__getitem__",
    "copy",
    "count",
    "get",
    "index",
    "items",
    "keys",
    "values",
}
# No method changes these; or if it does, `numpy_calls` finds that out.
_VALUES = bytes, complex, float, frozenset, int, range, str, tuple, np.dtype, np.generic, np.ndarray


def package_path(value: Any) -> list[str]:
    return (getattr(value, "__module__", None) or type(value).__module__).split(".")


def owner_of(function: Any, args: tuple[Any, ...]) -> Any:
    """The object whose method `function` is, or None."""
    if isinstance(function, types.MethodDescriptorType | types.WrapperDescriptorType) and args:
        return args[0]
    owner = getattr(function, "__self__", None)
    return None if isinstance(owner, types.ModuleType) else owner


def _is_from_pure_package(value: Any) -> bool:
    package, *parts = package_path(value)
    # Native code draws from tnp's generators by itself.
    return package in _PURE_PACKAGES and (package == "tnp" or not {"random", "stats"} & {*parts})


def _is_pure(function: Any, owner: Any, name: str) -> bool:
    if name in _IMPURE:
        return False
    if owner is None:
        is_value = isinstance(function, type) and issubclass(function, BaseException | tuple)
        # What a cache calls is vetted when it runs.
        is_value |= isinstance(function, np.ufunc) or hasattr(function, "cache_info")
        return is_value or _is_from_pure_package(function) or any(function is f for f in _PURE)
    if isinstance(owner, type | np.ufunc):
        return _is_from_pure_package(owner)
    if isinstance(owner, _CONTAINERS):
        return name in _GETTERS
    is_tnps = package_path(owner)[0] == "tnp" and not tapes.is_tape(owner)
    return is_tnps or isinstance(owner, _VALUES)


def _vet_callback(function: Any) -> None:
    """It runs later, and must not hold the traced values of a loop that could be unrolled."""
    held = [getattr(function, name, None) or () for name in ("__defaults__", "args")]
    cells = [
        cell for cell in getattr(function, "__closure__", None) or () if cell != types.CellType()
    ]
    keywords = getattr(function, "keywords", {}).values()
    if is_unknown([held, [cell.cell_contents for cell in cells], [*keywords]]):
        refuse("a callback holds a value that changes in it")


def vet(function: Any, owner: Any, args: tuple[Any, ...]) -> None:
    """Refuses that call where it would be a side effect."""
    name = getattr(function, "__name__", "")
    if tapes.is_tape(owner):
        tapes.vet(name, args)
    elif name in ("callback", "pure_callback") and args and state.can_unroll():
        _vet_callback(args[0])
    if type(owner) is ndarray:
        state.array_uses += 1
    elif name in _SETTERS and args:
        effects.changed(args[0])
    elif _is_pure(function, owner, name):
        return
    elif isinstance(owner, _CONTAINERS):
        effects.changed(owner)
    elif state.regions and not (owner is not None and effects.is_fresh(owner)):
        effects.refuse_effect(f"calls {getattr(function, '__qualname__', name) or function}")
    elif owner is not None:
        journal.note(owner)
