"""Runs the body of a `function` as converted code."""

import inspect
import traceback
from collections.abc import Callable
from typing import Any

from tnp import _core
from tnp._autograph import calls, effects, errors, functions, runtime
from tnp._autograph.state import Place, state

functions.runtime_cell.cell_contents = runtime


def _explain_unconverted(error: Exception) -> None:
    """Adds to a TracerError why conversion has not removed it."""
    frames = [
        f for f, _ in traceback.walk_tb(error.__traceback__) if not _core._is_library(f.f_globals)
    ]
    needs_conversion = any(use in str(error) for use in ("as a condition", "or a count"))
    if frames and needs_conversion and "is not converted" not in str(error):
        if obstacle := functions.obstacle_in(frames[-1]):
            code = frames[-1].f_code
            place = Place(code.co_filename, frames[-1].f_lineno)
            error.args = (f"{error}; {code.co_name} ({place}) is not converted, since {obstacle}",)


def trace(
    name: str,
    fn: Callable[..., Any],
    call: tuple[Any, Any],
    is_enabled: bool,
    is_retrace: bool,
    unrolled: dict[Place, str],
) -> Any:
    """`fn(*args, **kwargs)`. The loops that it unrolls go into `unrolled`.

    A NumPy array cannot take traced values. If the code fails after it has written to one, it is
    traced again, and then NumPy's new arrays become tnp's.
    """
    outer = vars(state).copy()
    if not state.name:
        state.__init__()  # type: ignore[misc]
    scope = getattr(inspect.unwrap(fn), "__globals__", {})
    state.name, state.package, state.is_enabled = name, functions.package_of(scope), is_enabled
    state.promotes, state.needs_promotion = is_enabled and (is_retrace or state.promotes), False
    state.copies, state.unrolled = 1, unrolled
    effects.vet_calls()
    try:
        return calls.bind(fn, *call[0], **call[1])() if is_enabled else fn(*call[0], **call[1])
    except Exception as error:
        if state.needs_promotion and not state.promotes:
            raise _core._Retrace from None
        if is_enabled and isinstance(error, _core.TracerError):
            _explain_unconverted(error)
        error.__traceback__ = errors.tidied(error.__traceback__)
        raise
    finally:
        if outer["name"]:
            outer["unrolled"] |= unrolled
        vars(state).update(outer)
