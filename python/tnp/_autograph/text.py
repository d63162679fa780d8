"""Formatting and `print`. Under a condition on data, a `print` happens when the program runs."""

import builtins
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from tnp._autograph import effects, numbers
from tnp._autograph.state import Dependence, dependence, state


class _Recipe(NamedTuple):
    """How to make a string of values that only the running program has. It is a tree of those."""

    make: Callable[..., str]
    parts: Any


class _Message(str):
    """Such a string, in the arguments of `print` or `raise`. Its own text is only a sketch."""

    recipe: _Recipe

    def __add__(self, other: Any) -> "_Message":
        return _later(str.__add__(self, other), operator.add, self, other)

    def __radd__(self, other: Any) -> "_Message":
        return _later(str.__add__(other, self), operator.add, other, self)

    def __format__(self, _: str) -> str:
        return str(self)

    __repr__ = str.__str__


def _recipes(parts: Any) -> list[Any]:
    return [part.recipe if type(part) is _Message else part for part in parts]


def _later(sketch: str, make: Callable[..., str], *parts: Any) -> _Message:
    message = _Message(sketch)
    message.recipe = _Recipe(make, _recipes(parts))
    return message


def _made(part: Any) -> Any:
    return part.make(*map(_made, part.parts)) if type(part) is _Recipe else part


def _prints_later() -> bool:
    is_on_data = any(region.is_on_data for region in state.regions)
    return bool(state.regions) and (is_on_data or not state.can_unroll())


def message(evaluate: Callable[[], Any], is_raised: bool) -> Any:
    """An argument of `print`, or the operand of `raise`."""
    outer, state.formats_later = state.formats_later, is_raised or _prints_later()
    try:
        return evaluate()
    finally:
        state.formats_later = outer


def formatted(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The result of a `function` that turns its arguments into text, such as `str` or `%`."""
    if state.formats_later and numbers.is_unknown((args, [*kwargs.values()])):
        templates = [
            x for x in (getattr(function, "__self__", None), args[:1] and args[0]) if type(x) is str
        ]
        return _later((*templates, "{?}")[0], lambda a, k: function(*a, **k), args, kwargs)
    return function(*numbers.plain(args), **numbers.plain(kwargs))


def shown(value: Any, source: str | None) -> Any:
    """A field of an f-string. Its `source` is given if that is part of a `raise`."""
    if source is not None and dependence(value) > Dependence.OPEN_AXES:
        return _later(f"{{{source}}}", str, value)
    return numbers.plain(value)


def printed(make: Callable[..., str], *values: Any) -> str:
    """An f-string among the arguments of `print`."""
    return _later("{?}", make, *values) if _prints_later() else make(*values)


def print(*values: Any, **options: Any) -> None:
    if _prints_later():
        from tnp._callbacks import observe  # That module needs `function`, and so this one.

        state.actions += 1
        observe("print", lambda *v: builtins.print(*map(_made, v), **options), _recipes(values), {})
    elif state.regions:
        effects.refuse_effect("prints")
    else:
        builtins.print(*values, **options)
