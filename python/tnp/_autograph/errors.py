"""Raises Python's exceptions from compiled code, and keeps tracebacks on the user's own lines."""

import contextlib
import functools
import types
from collections.abc import Callable, Iterator
from typing import Any

from tnp import _core
from tnp._autograph.state import Dependence, dependence, refuse, state
from tnp._core import ndarray

# What ends the qualified name of a function that stands for a block of another.
BLOCK = ".<block>"
# A native loop raises these when it runs, where an unrolled one may raise them while it is traced.
_RUN_TIME_ERRORS = IndexError, OverflowError, ValueError, ZeroDivisionError


@contextlib.contextmanager
def handled(caught: Callable[[], Any]) -> Iterator[None]:
    """The scope of a `try`. Nothing can catch what compiled code raises in the middle."""
    if state.can_unroll():
        refuse("it catches exceptions")
    state.handlers.append(caught)
    try:
        yield
    finally:
        state.handlers.pop()


def is_caught(*kinds: type[BaseException]) -> bool:
    return any(issubclass(kind, caught()) for caught in state.handlers for kind in kinds)


def catches_run_time_errors() -> bool:
    return is_caught(*_RUN_TIME_ERRORS)


def raised(error: Any) -> Any:
    """The operand of a `raise` statement."""
    if isinstance(error, type) and issubclass(error, BaseException):
        error = error()
    state.raised = error
    return error


def can_defer(error: Exception) -> bool:
    """Whether the plain code would raise `error` too, if it took the branch that has."""
    if error is state.raised:
        return True
    is_plain = isinstance(error, ArithmeticError | LookupError | NameError | ValueError)
    # Such an error may come from a traced index, and then unrolling is the better answer.
    return is_plain and not state.can_unroll()


def _copy(kind: type[BaseException], args: Any, attributes: dict[str, Any]) -> BaseException:
    # The parameters of its `__init__` may be anything.
    error = kind.__new__(kind)
    error.args = args
    vars(error).update(attributes)
    return error


def require(holds: bool | ndarray, error: BaseException) -> None:
    """Raises `error` unless `holds`: now if that is known, and else when the program runs."""
    decided = holds if type(holds) is bool else _core._decided(holds)
    if decided is None and is_caught(type(error)):
        if dependence(holds) > Dependence.OPEN_AXES:
            refuse(
                f"it may raise {type(error).__name__} at run time, which a `try` around it catches",
                "test for that case with `if`",
            )
        decided = bool(holds)
    if decided is None:
        kind = type(error)
        message = f"{kind.__module__}.{kind.__qualname__}: {error}".removeprefix("builtins.")
        _core._deferred_errors[message] = functools.partial(_copy, kind, error.args, vars(error))
        _core.check(holds, message)
        state.actions += 1
    elif not decided:
        raise error


def tidied(traceback: types.TracebackType | None) -> types.TracebackType | None:
    """`traceback` without this package, and with one entry for each call of the user's."""
    kept: list[types.TracebackType] = []
    while traceback:
        frame = traceback.tb_frame
        if frame.f_code.co_qualname.endswith(BLOCK):
            name = frame.f_code.co_name
            while kept and kept.pop().tb_frame.f_code.co_name != name:
                pass
        if frame.f_globals.get("__package__") != __package__:
            kept.append(traceback)
        elif kept and kept[-1].tb_frame.f_globals is vars(contextlib):
            kept.pop()
        traceback = traceback.tb_next
    for entry in reversed(kept):
        entry.tb_next, traceback = traceback, entry
    return traceback
