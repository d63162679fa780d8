"""Stops a side effect in a native branch or loop before it happens.

Such a body is traced once or a few times, and not once for each time that it runs. It may only
change its variables, tnp's arrays, and the objects that it has made itself.
"""

import contextlib
import dataclasses
import dis
import gc
import sys
import types
from collections.abc import Iterator
from typing import Any, NoReturn, TypeVar

import numpy as np

from tnp import _core, _purity
from tnp._autograph import errors, journal, tapes
from tnp._autograph.state import Region, refuse, state
from tnp._core import ndarray

_T = TypeVar("_T")
_IMMUTABLE = {bool, complex, float, int, ndarray, str, tuple, type(None)}


def refuse_effect(action: str) -> NoReturn:
    refuse(
        f"it {action}, which is a side effect",
        "move that out of it, keep the values in a tnp array, or use tnp.debug.callback",
    )


def _references(value: object) -> int:
    return sys.getrefcount(value)


# What a function sees of an argument that nothing else refers to.
SOLE = _references(object())


def made(value: Any) -> Any:
    """The result of an expression. If nothing else refers to it, then that has made it."""
    if type(value) in _IMMUTABLE or sys.getrefcount(value) > SOLE:
        return value
    if type(value) is np.ndarray:
        if value.base is not None and (
            type(value.base) is not np.ndarray or sys.getrefcount(value.base) > SOLE
        ):
            return value
        if state.promotes and value.dtype.kind in "biufc":
            return _core.array(value)
    if state.regions:
        state.regions[-1].fresh[id(value)] = value
    elif state.is_enabled:
        # It needs no undoing, and nor does any later object that gets its id.
        state.journal[id(value)] = None
    return value


def is_fresh(value: object) -> bool:
    """Whether the innermost region has made `value`, or the array that it is a view of."""
    fresh = state.regions[-1].fresh
    if id(value) not in fresh and isinstance(value, np.ndarray) and value.base is not None:
        value = value.base
    return id(value) in fresh


def changed(value: _T) -> _T:
    """`value`, which is about to be changed."""
    if type(value) is ndarray:
        state.array_uses += 1
        return value
    if isinstance(value, np.ndarray):
        state.needs_promotion = True
    if id(value) in state.entangled:
        refuse(
            f"it changes a {type(value).__name__} that a traced value has chosen among others",
            "copy that first, or use a tuple",
        )
    if state.regions and not is_fresh(value):
        kind = "NumPy array" if isinstance(value, np.ndarray) else type(value).__name__
        refuse_effect(f"changes a {kind} from outside")
    journal.note(value)
    return value


def shared(value: _T, name: str) -> _T:
    """`value`, which is about to be assigned to a global or a nonlocal."""
    if state.regions:
        refuse_effect(f"assigns to {name}, a variable from outside its function")
    return value


def consumed(items: _T) -> _T:
    """`items`, which are about to be iterated over."""
    if state.regions and hasattr(type(items), "__next__") and not is_fresh(items):
        refuse_effect("advances an iterator from outside")
    return items


@contextlib.contextmanager
def _suppressing(manager: Any) -> Iterator[None]:
    with manager, errors.handled(lambda: manager._exceptions):
        yield


def entered(manager: Any) -> Any:
    """`manager`, for a `with` statement."""
    state.has_tape |= tapes.is_tape(manager)
    if type(manager) is contextlib.suppress:
        return _suppressing(manager)
    return changed(manager) if state.regions else manager


def _updates_in_place(code: types.CodeType) -> bool:
    steps = dis.get_instructions(code)
    return any(step.opname == "BINARY_OP" and step.argrepr.endswith("=") for step in steps)


def _vet(frame: types.FrameType) -> None:
    """Looks at code that is not converted, such as a property, when it is about to run."""
    code, variables = frame.f_code, frame.f_locals
    first = variables.get(code.co_varnames[0]) if code.co_argcount else None
    is_generated = code.co_filename == "<string>" and dataclasses.is_dataclass(first)
    if code.co_name == "__del__" or (is_generated and code.co_name == "__init__"):
        return
    closure = tuple(types.CellType(variables.get(name)) for name in code.co_freevars)
    function = types.FunctionType(code, frame.f_globals, closure=closure)
    # `is_pure` trusts SciPy, whose functions may also draw or write to their arguments.
    is_scipys = str(frame.f_globals.get("__name__")).startswith("scipy.")
    if is_scipys or not _purity.is_pure(
        function, *variables.values(), updates=_updates_in_place(code)
    ):
        refuse(
            f"it runs {code.co_qualname}, which is not converted and may have side effects",
            "call that outside",
        )


def vet_calls() -> None:
    """Has the innermost `function` vet unconverted code, or stop doing so."""
    _core._vet_calls(_vet if state.regions else None)


@contextlib.contextmanager
def native(region: Region) -> Iterator[None]:
    """The scope in which the bodies of `region` are traced."""
    # The collector would run others' callbacks, and those would be taken for the body's.
    was_collecting = gc.isenabled()
    gc.disable()
    state.regions.append(region)
    vet_calls()
    try:
        yield
    finally:
        state.regions.pop()
        vet_calls()
        if was_collecting:
            gc.enable()
