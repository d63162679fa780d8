"""Calls of NumPy, tnp and the standard library: which have side effects, and what stands for them."""

import functools
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from tnp import _core, _overrides
from tnp._autograph import effects
from tnp._autograph.operators import is_table, is_unknown
from tnp._autograph.state import state
from tnp._core import ndarray

_Args, _Keywords = tuple[Any, ...], dict[str, Any]

_PURE_MODULES = {"_operator", "cmath", "copy", "itertools", "math", "numpy", "scipy", "tnp"}
_PURE_NAMES = {
    "OrderedDict", "defaultdict", "deque", "namedtuple", "partial", "reduce", "replace", "suppress",
    "wraps", "SimpleNamespace", "cast",
}  # fmt: skip
# Those of the builtins, NumPy and tnp that reach beyond their arguments and results.
_IMPURE_NAMES = {
    "__import__", "breakpoint", "eval", "exec", "fromfile", "genfromtxt", "globals", "input", "load",
    "loadtxt", "memmap", "open", "print", "save", "savetxt", "savez", "savez_compressed",
    "set_printoptions", "seterr", "tofile", "dump", "call",
}  # fmt: skip
# The functions that change their first argument.
_SETTERS = {
    "delattr", "delitem", "setattr", "setitem", "iadd", "iand", "iconcat", "ifloordiv", "ilshift",
    "imatmul", "imod", "imul", "ior", "ipow", "irshift", "isub", "itruediv", "ixor",
}  # fmt: skip
_ARRAY_SETTERS = {"byteswap", "fill", "partition", "put", "resize", "setfield", "setflags", "sort"}
_GETTERS = {
    "__contains__", "__getitem__", "__len__", "_asdict", "_replace", "copy", "count", "get", "index",
    "items", "keys", "values",
}  # fmt: skip
_VALUES = bytes, complex, float, frozenset, int, range, str, tuple, np.dtype, np.generic
# tnp gives the same values, and its arrays of them take no memory.
_CREATORS = {
    "empty", "empty_like", "eye", "full", "full_like", "identity", "ndarray", "ones", "ones_like",
    "zeros", "zeros_like",
}  # fmt: skip


def _modules_of(value: Any) -> list[str]:
    return (getattr(value, "__module__", None) or type(value).__module__).split(".")


def _numpy_targets(function: Any, args: _Args, kwargs: _Keywords) -> list[Any]:
    """The NumPy arrays that a call of one of NumPy's functions writes to."""
    owner = getattr(function, "__self__", None)
    if isinstance(function, np.ufunc):
        given = args[function.nin :]
    elif isinstance(owner, np.ufunc | np.ndarray):
        name = function.__name__
        given = args[:1] if name == "at" else (owner,) if name in _ARRAY_SETTERS else ()
    elif function is np.nan_to_num or isinstance(function, type):
        given = () if kwargs.get("copy", True) or not args else args[:1]
    else:
        name, position = _overrides.written_parameter(function)
        given = *args[position : position + 1], kwargs.get(name)
    out = kwargs.get("out")
    return [
        x for x in (*given, *(out if type(out) is tuple else [out])) if isinstance(x, np.ndarray)
    ]


def _created(own: Callable[..., Any], function: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        return own(*args, **kwargs)
    except TypeError:  # It has no such dtype.
        return function(*args, **kwargs)


def _from_numpy(function: Any, args: _Args, kwargs: _Keywords) -> Any:
    """NumPy itself hands only some of its functions to tnp, and only for arrays."""
    if [effects.changed(target) for target in _numpy_targets(function, args, kwargs)]:
        return function
    own, owner = _overrides.counterpart(function), getattr(function, "__self__", None)
    if is_unknown((*args, *kwargs.values())):
        if own is function and issubclass(function, np.generic):
            return lambda x: _core.array(x, function)[()]
        if is_table(owner):
            return getattr(_core.asarray(owner), function.__name__, function)
        return own or function
    if own and state.promotes and function.__name__ in _CREATORS:
        return functools.partial(_created, own, function)
    return function


def _has_no_effect(function: Any, owner: Any, name: str) -> bool:
    modules = _modules_of(function if owner is None else owner)
    if name in _IMPURE_NAMES or (modules[0] != "tnp" and {"random", "stats"} & {*modules}):
        return False
    if owner is None:
        is_class = isinstance(function, type) and issubclass(function, BaseException | tuple)
        return is_class or modules[0] in {"builtins", *_PURE_MODULES} or name in _PURE_NAMES
    is_array = isinstance(owner, np.ndarray | np.ufunc)
    is_tnps = modules[0] == "tnp" and not hasattr(owner, "watch")
    return is_array or is_tnps or isinstance(owner, (*_VALUES, type)) or name in _GETTERS


def resolve(function: Any, args: _Args, kwargs: _Keywords) -> Any:
    """What to call for `function`, which is not the user's. It refuses one that has an effect."""
    name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
    if isinstance(function, types.MethodDescriptorType | types.WrapperDescriptorType) and args:
        owner = args[0]
    elif isinstance(owner, types.ModuleType):
        owner = None
    if type(owner) is ndarray:
        state.array_uses += 1
    elif name in _SETTERS and args:
        effects.changed(args[0])
    elif not _has_no_effect(function, owner, name):
        if type(owner) in (dict, list, set) or hasattr(owner, "watch"):
            effects.changed(owner)
        elif state.regions and not (owner is not None and effects.is_fresh(owner)):
            effects.refuse_effect(f"calls {getattr(function, '__qualname__', name) or function}")
    is_numpys = isinstance(function, np.ufunc) or _modules_of(function)[0] == "numpy"
    if (is_numpys and owner is None) or isinstance(owner, np.ndarray | np.ufunc):
        return _from_numpy(function, args, kwargs)
    return function
