"""Decides what a call in converted code runs."""

import functools
import math
import operator
import types
from collections.abc import Callable
from typing import Any

from tnp import _core
from tnp._autograph import (
    effects,
    functions,
    iterables,
    libraries,
    numbers,
    numpy_calls,
    overloads,
    text,
)
from tnp._autograph.ranges import make_range


def _is_in_python(function: object) -> bool:
    """Whether it is Python code that is converted when it runs, or else vetted."""
    return type(function) is types.FunctionType and not _core._is_library(function.__globals__)


def _has_plain_constructor(kind: Any) -> bool:
    """Whether it is a class that leaves all to an `__init__` in Python."""
    if not isinstance(kind, type) or type(kind).__call__ is not type.__call__:
        return False
    new, init = (getattr(kind, name) for name in ("__new__", "__init__"))
    is_error = issubclass(kind, BaseException) and not _is_in_python(new)
    return (is_error or new is object.__new__) and _is_in_python(init)


def _construct(kind: type, /, *args: Any, **kwargs: Any) -> Any:
    instance = effects.made(
        kind.__new__(kind, *args) if issubclass(kind, BaseException) else object.__new__(kind)
    )
    bind(instance.__init__, *args, **kwargs)()
    return instance


def _calling(function: Callable[..., Any]) -> Callable[..., Any]:
    """For `map` and its kin, which call their first argument."""

    def call(f: Any, /, *args: Any, **kwargs: Any) -> Any:
        return function(f and (lambda *items: bind(f, *items)()), *args, **kwargs)

    return call


_REPLACED: dict[object, Callable[..., Any]] = {
    print: text.print,
    range: make_range,
    **{function: _calling(function) for function in (filter, functools.reduce, map)},
}

# Code that only sets things up makes many calls of these on Python's own numbers.
_ON_NUMBERS = {*map(id, (abs, float, int, max, min, range, round, *vars(math).values()))}
_NUMBERS = {float, int}


def _resolve(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    kind = type(function)
    if _is_in_python(function):
        return functions.convert(function)
    if kind is types.MethodType and _is_in_python(function.__func__):
        return types.MethodType(functions.convert(function.__func__), function.__self__)
    if _has_plain_constructor(function):
        return functools.partial(_construct, function)
    if not callable(function):
        return function
    method = next(vars(base)["__call__"] for base in kind.__mro__ if "__call__" in vars(base))
    if _is_in_python(method):
        return types.MethodType(functions.convert(method), function)
    for argument in args:
        numbers.note_use(effects.consumed(argument))
    is_builtin = kind is type or kind is types.BuiltinFunctionType
    if is_builtin and (own := _REPLACED.get(function) or overloads.overload_of(function, args)):
        return own
    owner = libraries.owner_of(function, args)
    libraries.vet(function, owner, args)
    return numpy_calls.resolve(function, owner, args, kwargs)


def bind(function: Any, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    """A call of `function`, or of what stands for it, which the caller then makes."""
    if id(function) in _ON_NUMBERS and _NUMBERS.issuperset(map(type, args)) and not kwargs:
        return functools.partial(function, *args)
    if type(function) is functools.partial:
        return bind(function.func, *function.args, *args, **(function.keywords | kwargs))
    return functools.partial(operator.call, _resolve(function, args, kwargs), *args, **kwargs)


def iterate(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A call in the head of a `for`."""
    call = iterables.as_call(function, args, kwargs)
    return call or effects.made(bind(function, *map(iterables.as_plain, args), **kwargs)())
