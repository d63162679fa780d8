"""Operators, subscripts and attributes, where Python's objects meet traced values."""

import collections
import functools
import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from tnp import _core
from tnp._autograph import effects, journal, numbers, text
from tnp._autograph.ranges import TracedRange
from tnp._autograph.state import Dependence, Mode, dependence, state
from tnp._core import ndarray

# Finishes an augmented assignment, given the name of its operator and its right side.
_Update = Callable[[str, Any], None]
_SCALARS = {float, int, np.float64, np.int64}


def unary(name: str, x: Any) -> Any:
    numbers.note_use(x)
    if numbers.is_stand_in(x):
        return numbers.unary(name, x)
    return effects.made(getattr(operator, name)(x))


def binary(name: str, a: Any, b: Any) -> Any:
    if type(a) in _SCALARS and type(b) in _SCALARS:
        return getattr(operator, name)(a, b)
    if type(a) is str and name == "mod":
        return text.formatted(operator.mod, a, b)
    if type(a) is ndarray or type(b) is ndarray:
        numbers.note_use(a)
        numbers.note_use(b)
        if numbers.is_number(a) and numbers.is_number(b):
            return numbers.binary(name, a, b)
    return effects.made(getattr(operator, name)(a, b))


def update(old: Any, name: str, value: Any) -> Any:
    """`old += value` and its kin."""
    in_place = f"__i{name.rstrip('_')}__"
    if numbers.is_number(old) or not hasattr(type(old), in_place):
        return binary(name, old, value)
    # A traced value would only rebind the name of NumPy's array, and its other holders miss that.
    is_shared = type(old) is np.ndarray and sys.getrefcount(old) > effects.SOLE + 1
    if (
        is_shared
        and numbers.is_unknown(value)
        and state.is_enabled
        and not (state.promotes or state.regions)
    ):
        journal.start_again(Mode.PROMOTED)
    return getattr(operator, in_place)(effects.changed(old), effects.consumed(value))


def update_shared(variable: str, old: Any, name: str, value: Any) -> Any:
    new = update(old, name, value)
    return new if new is old else effects.shared(new, variable)


def is_(a: Any, b: Any) -> Any:
    """`a is b`. A traced bool stands for one of two objects."""
    are_bools = all(numbers.is_number(x) and numbers.type_of(x) is bool for x in (a, b))
    return numbers.condition(a == b) if are_bools else a is b


def matched(subject: Any) -> Any:
    """The subject of a `match`, whose `case True` goes by identity."""
    if type(subject) is tuple:
        return tuple(map(matched, subject))
    return subject.item() if numbers.is_stand_in(subject) and subject.dtype == bool else subject


def _update_part(whole: Any, old: Any, store: Callable[[Any], None], name: str, value: Any) -> None:
    new = update(old, name, value)
    # `self.u += step` writes to the array, and leaves `self` as it is.
    if new is not old or type(whole) is ndarray or not state.regions or effects.is_fresh(whole):
        if new is not old:
            effects.changed(whole)
        store(new)


def item_to_update(whole: Any, key: Any) -> _Update:
    if isinstance(whole, np.ndarray):
        effects.changed(whole)
    store = functools.partial(operator.setitem, whole, key)
    return functools.partial(_update_part, whole, item(whole, key), store)


def attribute_to_update(whole: Any, name: str) -> _Update:
    store = functools.partial(setattr, whole, name)
    return functools.partial(_update_part, whole, getattr(whole, name), store)


def is_table(items: Any) -> bool:
    """Whether it is a NumPy array of numbers, or a list of Python's numbers of one type."""
    if type(items) is np.ndarray:
        return bool(items.ndim and items.dtype.kind in "biufc")
    if type(items) not in (list, tuple) or len(kinds := set(map(type, items))) != 1:
        return False
    return max(map(abs, items)) < numbers.LIMIT if int in kinds else kinds <= {bool, float, complex}


def _is_traced_key(key: Any) -> bool:
    parts = key if type(key) is tuple else (key,)
    return TracedRange in map(type, parts) or numbers.is_unknown(parts)


def _as_key(key: Any) -> Any:
    if type(key) is tuple:
        return tuple(map(_as_key, key))
    return _core.arange(key.start, key.stop, key.step) if type(key) is TracedRange else key


def item(items: Any, key: Any) -> Any:
    kind = type(items)
    if kind is ndarray:
        state.array_uses += 1
        return items[_as_key(key)]
    if kind is np.ndarray and _is_traced_key(key) and is_table(items):
        table = _core.asarray(items)
        state.tables.add(_core._storage_id(table))
        return table[_as_key(key)]
    if kind is collections.defaultdict and key not in items:
        effects.changed(items)
    is_index = dependence(key) > Dependence.OPEN_AXES and not key.ndim and key.dtype.kind in "biu"
    if is_index and kind in (list, tuple) and is_table(items):
        found = _core._weak(_core.asarray(items, type(items[0]))[key.astype(int)])
        return numbers.bounded(found, max(map(abs, items)) if type(items[0]) is int else None)
    return effects.made(items[key])


def is_in(value: Any, items: Any) -> Any:
    if dependence(value) > Dependence.OPEN_AXES and not value.ndim:
        if type(items) in (frozenset, list, set, tuple) and all(map(numbers.is_number, items)):
            return numbers.condition(
                functools.reduce(operator.or_, [value == x for x in items], False)
            )
        if type(items) in (range, TracedRange) and value.dtype.kind in "iu":
            start, stop, step = items.start, items.stop, items.step
            is_inside = _core.where(
                step > 0, (start <= value) & (value < stop), (stop < value) & (value <= start)
            )
            return numbers.condition(is_inside & ((value - start) % step == 0))
    if type(items) is ndarray or (type(items) is np.ndarray and numbers.is_unknown(value)):
        return numbers.condition(_core.any(items == value))
    return value in effects.consumed(items)
