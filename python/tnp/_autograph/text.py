"""Formatting and `print`. Under a condition on data, a `print` happens when the program runs."""

import builtins
from collections.abc import Callable
from typing import Any, NamedTuple

from tnp._autograph import effects, numbers
from tnp._autograph.state import Dependence, dependence, state


class _Message(NamedTuple):
    """An f-string, which is formatted once its values are known."""

    format: Callable[..., str]
    values: tuple[Any, ...]

    def __str__(self) -> str:
        return self.format(*self.values)


class _Placeholder(str):
    """Stands in the message of an exception for a value that only the running program has."""

    __slots__ = ()

    def __format__(self, _: str) -> str:
        return str(self)

    __repr__ = str.__str__


def shown(value: Any, source: str | None) -> Any:
    """A field of an f-string. Its `source` is given if that is part of a `raise`."""
    if source is not None and dependence(value) > Dependence.OPEN_AXES:
        return _Placeholder(f"{{{source}}}")
    return numbers.plain(value)


def _prints_later() -> bool:
    is_on_data = any(region.is_on_data for region in state.regions)
    return bool(state.regions) and (is_on_data or not state.can_unroll())


def printed(format: Callable[..., str], *values: Any) -> _Message | str:
    """An f-string that is an argument of `print`."""
    return _Message(format, values) if _prints_later() else format(*values)


def print(*values: Any, **options: Any) -> None:
    if _prints_later():
        from tnp._callbacks import observe  # That module needs `function`, and so this one.

        state.prints += 1
        observe("print", builtins.print, values, options)
    elif state.regions:
        effects.refuse_effect("prints")
    else:
        builtins.print(*values, **options)
