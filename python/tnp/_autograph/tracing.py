"""Runs the body of a `function` as converted code."""

import inspect
import traceback
from collections.abc import Callable
from typing import Any

from tnp import _core
from tnp._autograph import calls, effects, errors, functions, journal, runtime
from tnp._autograph.state import Mode, Place, state
from tnp._autograph.syntax.expressions import RUNTIME

functions.runtime_cell.cell_contents = runtime


def _explain_unconverted(error: Exception) -> None:
    """Adds to a TracerError why conversion has not removed it."""
    text, steps = str(error), traceback.walk_tb(error.__traceback__)
    own = [step for step in steps if not _core._is_library(step[0].f_globals)]
    is_converted = bool(own) and RUNTIME in own[-1][0].f_code.co_freevars
    needs_conversion = "as a condition" in text or ("or a count" in text and not is_converted)
    if own and needs_conversion and "is not converted" not in text:
        frame, line = own[-1]
        if obstacle := functions.obstacle_in(frame):
            name, place = frame.f_code.co_name, Place(frame.f_code.co_filename, line)
            error.args = (f"{text}; {place}, in {name}, is not converted, since {obstacle}",)


def trace(
    name: str,
    fn: Callable[..., Any],
    call: tuple[Any, Any],
    is_enabled: bool,
    retrace: BaseException | None,
    unrolled: dict[Place, str],
) -> Any:
    """`fn(*args, **kwargs)`. The loops that it unrolls go into `unrolled`.

    A NumPy array cannot take traced values. If the code fails after it has written to one, it is
    traced again, and then NumPy's new arrays become tnp's.
    """
    if not _core._is_tracing():  # Under `debug.eager`.
        return fn(*call[0], **call[1])
    outer = vars(state).copy()
    if not state.name:
        state.reset()
    scope = getattr(inspect.unwrap(fn), "__globals__", {})
    state.name, state.package, state.is_enabled = name, functions.package_of(scope), is_enabled
    state.mode |= retrace.args[0] if retrace else Mode.NONE
    state.needs_promotion, state.journal, state.copies, state.unrolled = False, {}, 1, unrolled
    effects.vet_calls()
    try:
        return calls.bind(fn, *call[0], **call[1])() if is_enabled else fn(*call[0], **call[1])
    except Exception as error:
        # NumPy wraps the error of an element that it cannot take.
        is_traced = _core.TracerError in map(type, (error, error.__cause__, error.__context__))
        if is_enabled and is_traced and state.needs_promotion and not state.promotes:
            journal.start_again(Mode.PROMOTED)
        if is_enabled and isinstance(error, _core.TracerError):
            _explain_unconverted(error)
        error.__traceback__ = errors.tidied(error.__traceback__)
        raise
    finally:
        if outer["name"]:
            outer["unrolled"] |= unrolled
            outer["journal"] = state.journal | outer["journal"]
        vars(state).update(outer)
