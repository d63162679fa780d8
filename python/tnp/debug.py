"""Shows the values of a program as it runs, be it eager, compiled, differentiated or mapped."""

import builtins as _builtins
import string as _string
from collections import abc as _abc
from typing import Any as _Any

import numpy as _np

from tnp import _callbacks
from tnp._debugging import eager, nans

__all__ = ["callback", "eager", "nans", "print"]


def callback(f: _abc.Callable[..., object], /, *args: _Any, **kwargs: _Any) -> None:
    """Calls `f(*args, **kwargs)` each time that the program gets here.

    That is in program order, and once on each call, iteration and row. The arguments are trees.
    `f` gets NumPy copies of their arrays, and all other leaves as they are.
    """
    _callbacks.observe("debug.callback", f, args, kwargs)


class _Formatter(_string.Formatter):
    def format_field(self, value: _Any, format_spec: str) -> str:
        if not format_spec:
            # `format` shows a float32 without axes as a float64, with digits that it does not have.
            return str(value)
        if isinstance(value, _np.ndarray) and value.ndim > 0:
            return _np.array2string(value, formatter={"all": lambda x: format(x, format_spec)})
        return format(value, format_spec)

    def get_value(
        self, key: int | str, args: _abc.Sequence[_Any], kwargs: _abc.Mapping[str, _Any]
    ) -> _Any:
        try:
            return super().get_value(key, args, kwargs)
        except LookupError as error:
            raise type(error)(
                f"debug.print: needs an argument for the field {{{key}}} of its format; "
                "pass one, or write {{ and }} for braces"
            ) from None


def print(fmt: str, /, *args: _Any, **kwargs: _Any) -> None:
    """Prints `fmt.format(*args, **kwargs)`, as often as `callback` would be called.

    A field's format, as in `{:.2f}`, applies to each element of an array.
    """
    if not isinstance(fmt, str):
        raise TypeError(
            f"debug.print: needs a format first, got {type(fmt).__name__}; "
            'write debug.print("{}", x)'
        )

    def show(*values: _Any, **named: _Any) -> None:
        _builtins.print(_Formatter().vformat(fmt, values, named), flush=True)

    _callbacks.observe("debug.print", show, args, kwargs)
