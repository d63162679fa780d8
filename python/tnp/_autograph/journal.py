"""Lets a trace start again, without repeating what it has done to the user's objects."""

import collections
import copy
import functools
import random
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from tnp import _core
from tnp._autograph.state import Mode, state


def _refill(items: Any, earlier: Any) -> None:
    items.clear()
    (items.extend if hasattr(items, "extend") else items.update)(earlier)


def _undoing(value: Any) -> Callable[[], object] | None:
    """What puts `value` back into its present state."""
    if isinstance(value, collections.deque | dict | list | set):
        return functools.partial(_refill, value, copy.copy(value))
    if isinstance(value, np.ndarray):
        return functools.partial(np.copyto, value, value.copy()) if value.flags.writeable else None
    if isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
        return functools.partial(value.setstate, value.getstate())
    if type(value).__module__.startswith("numpy.random"):
        if hasattr(value, "set_state"):
            return functools.partial(value.set_state, value.get_state(legacy=False))
        bits = getattr(value, "bit_generator", None)
        return bits and functools.partial(setattr, bits, "state", bits.state)
    attributes = getattr(value, "__dict__", None)
    return _undoing(attributes) if type(attributes) is dict else None


def note(value: Any) -> None:
    """`value` is about to change."""
    if isinstance(value, np.ndarray) and type(value.base) is np.ndarray:
        value = value.base
    if state.is_enabled and not state.regions and id(value) not in state.journal:
        state.journal[id(value)] = _undoing(value)


def start_again(mode: Mode) -> NoReturn:
    """Ends this trace, and has the function traced in `mode` too."""
    for undo in reversed(state.journal.values()):
        if undo:
            undo()
    raise _core._Retrace(state.mode | mode) from None
