"""Calls of NumPy. It hands only some of its functions to tnp by itself, and only for arrays."""

import functools
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from tnp import _core, _overrides
from tnp._autograph import effects
from tnp._autograph.libraries import package_path
from tnp._autograph.numbers import is_unknown
from tnp._autograph.operators import is_table
from tnp._autograph.state import state

_Args = tuple[Any, ...]
_Keywords = dict[str, Any]

_FUNCTIONS = types.BuiltinFunctionType, types.FunctionType, type(np.sum)
_WRITING_METHODS = {
    "byteswap",
    "fill",
    "partition",
    "put",
    "resize",
    "setfield",
    "setflags",
    "sort",
}
# tnp gives the same values, and needs no memory for them while it traces.
_CREATORS = {
    "empty", "empty_like", "eye", "full", "full_like", "identity", "ndarray", "ones", "ones_like",
    "zeros", "zeros_like",
}  # fmt: skip


def _targets(function: Any, owner: Any, args: _Args, kwargs: _Keywords) -> list[Any]:
    """The NumPy arrays that the call writes to."""
    given: _Args = ()
    if isinstance(function, np.ufunc):
        given = args[function.nin :]
    elif owner is not None:
        name = function.__name__
        given = args[:1] if name == "at" else (owner,) if name in _WRITING_METHODS else ()
        if isinstance(owner, np.ndarray) and isinstance(
            twin := getattr(np, name, None), _FUNCTIONS
        ):
            given += (owner, *args)[_overrides.written_parameter(twin)[1] :][:1]
    elif function is np.nan_to_num:
        given = () if kwargs.get("copy", True) else args[:1]
    elif isinstance(function, _FUNCTIONS):
        name, position = _overrides.written_parameter(function)
        given = *args[position : position + 1], kwargs.get(name)
    out = kwargs.get("out")
    given += out if type(out) is tuple else (out,)
    return [x for x in given if isinstance(x, np.ndarray)]


def _created(own: Callable[..., Any], function: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        return own(*args, **kwargs)
    except TypeError:  # It has no such dtype.
        return function(*args, **kwargs)


def resolve(function: Any, owner: Any, args: _Args, kwargs: _Keywords) -> Any:
    """What to call in the place of `function`, which may be a method of `owner`."""
    if owner is None:
        is_numpys = isinstance(function, np.ufunc) or package_path(function)[0] == "numpy"
    else:
        is_numpys = type(owner) is np.ufunc or issubclass(type(owner), np.ndarray)
    if not is_numpys or [effects.changed(x) for x in _targets(function, owner, args, kwargs)]:
        return function
    own = _overrides.counterpart(function)
    if not is_unknown((*args, *kwargs.values())):
        is_promoted = own and state.promotes and function.__name__ in _CREATORS
        return functools.partial(_created, own, function) if is_promoted else function
    if isinstance(function, type) and issubclass(function, np.number | np.bool_):
        return lambda x: _core.array(x, function)[()]
    if is_table(table := getattr(function, "__self__", 0)):
        return getattr(_core.asarray(table), function.__name__, function)
    return own or function
