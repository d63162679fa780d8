"""What a `for` can go over by a traced index: ranges, arrays, and what `zip` and its kin make."""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tnp import _core
from tnp._autograph import effects, numbers
from tnp._autograph.errors import require
from tnp._autograph.operators import binary, is_table, item
from tnp._autograph.ranges import TracedRange, length_of
from tnp._core import ndarray

_COMBINATORS = enumerate, itertools.count, itertools.product, np.ndindex, reversed, zip


class Indexed(NamedTuple):
    # The number of items, which may be traced or negative; or None if they never end. A list may
    # change while a loop goes over it.
    length: Callable[[], Any]
    at: Callable[[Any], Any]


class _Call:
    """A call such as `zip(a, b)` in the head of a `for`. Only an unrolled loop makes it."""

    def __init__(self, indexed: Indexed | None, make: Callable[[], Any], is_finite: bool) -> None:
        self.indexed, self._make, self.is_finite = indexed, make, is_finite

    def __iter__(self) -> Any:
        return iter(self._make())

    def __reversed__(self) -> Any:
        return reversed(self._make())


def stepped(start: Any, step: Any, k: Any) -> Any:
    """`start + k * step`. It lies between the bounds of a loop, so nothing checks for overflow."""
    if ndarray not in map(type, (start, step, k)):
        return start + k * step
    if type(step) is int and abs(step) == 1:
        value = (_core.add if step > 0 else _core.subtract)(start, k)
    else:
        value = _core.add(start, _core.multiply(k, step))
    first, size, count = map(numbers.magnitude, (start, step, k))
    bound = None if first is None or size is None or count is None else first + size * count
    return numbers.bounded(_core._weak(value), bound)


def indexed(items: Any) -> Indexed | None:
    if type(items) is _Call:
        return items.indexed
    if type(items) in (range, TracedRange):
        count = length_of(items)
        return Indexed(lambda: count, functools.partial(stepped, items.start, items.step))
    if type(items) is ndarray and items.ndim:
        return Indexed(lambda: items.shape[0], functools.partial(item, items))
    if is_table(items):
        return Indexed(items.__len__, functools.partial(item, items))
    return None


def _zip(*parts: Indexed, strict: bool = False) -> Indexed | None:
    def count() -> Any:
        first, *others = [n for part in parts if (n := part.length()) is not None] or [None]
        for other in others:
            is_less = numbers.condition(other < first)
            if type(is_less) is bool:
                first = other if is_less else first
            else:
                first = _core._weak(_core.minimum(first, other))
        return first

    if strict:
        first, *others = [part.length() for part in parts]
        if any(n is None or numbers.condition(n == first) is False for n in (first, *others)):
            return None
        for other in others:
            require(other == first, ValueError("zip() arguments differ in length"))
    return Indexed(count, lambda k: tuple(part.at(k) for part in parts))


def _enumerate(part: Indexed, start: Any = 0) -> Indexed | None:
    if not numbers.is_number(start) or numbers.type_of(start) is not int:
        return None
    return Indexed(part.length, lambda k: (stepped(start, 1, k), part.at(k)))


def _count(start: Any = 0, step: Any = 1) -> Indexed | None:
    # Floats are added up one by one, which rounds in another way.
    are_integers = all(numbers.is_number(x) and numbers.type_of(x) is int for x in (start, step))
    return Indexed(lambda: None, functools.partial(stepped, start, step)) if are_integers else None


def _reversed(part: Indexed) -> Indexed:
    count = part.length()
    last = binary("sub", count, 1)
    return Indexed(lambda: count, lambda k: part.at(stepped(last, -1, k)))


def _product(*parts: Indexed, repeat: int = 1) -> Indexed | None:
    parts *= repeat
    counts = [part.length() for part in parts]
    if not all(type(count) is int for count in counts):
        return None

    def at(k: Any) -> tuple[Any, ...]:
        items = []
        for part, count in zip(reversed(parts), reversed(counts), strict=True):
            items.append(part.at(binary("mod", k, count)))
            k = binary("floordiv", k, count)
        return tuple(reversed(items))

    return Indexed(lambda: functools.reduce(operator.mul, counts, 1), at)


def _ndindex(*shape: Any) -> Indexed | None:
    extents = shape[0] if len(shape) == 1 and type(shape[0]) is tuple else shape
    if not all(type(extent) is int and extent >= 0 for extent in extents):
        return None
    return _product(*(Indexed(range(extent).__len__, lambda k: k) for extent in extents))


def _combine(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Indexed | None:
    if function is itertools.count:
        return _count(*args, **kwargs)
    if function is np.ndindex:
        return _ndindex(*args, **kwargs)
    sequences = args[:1] if function is enumerate else args
    parts = [part for part in map(indexed, sequences) if part]
    if not parts or len(parts) < len(sequences):
        return None
    if function is enumerate:
        return _enumerate(parts[0], *args[1:], **kwargs)
    if function is zip:
        return _zip(*parts, **kwargs)
    if function is reversed and len(args) == 1 and type(args[0]) is not _Call:
        return _reversed(parts[0])
    # `product` copies its arguments first.
    if function is itertools.product and all(type(x) in (range, tuple) for x in args):
        return _product(*parts, **kwargs)
    return None


def as_call(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call | None:
    """What stands for `function(*args, **kwargs)` in the head of a `for`, if that is known here."""
    if not any(function is known for known in _COMBINATORS):
        return None
    sequences = [effects.consumed(x) for x in args if hasattr(type(x), "__iter__")]
    ends = (any if function is zip else all)(map(is_finite, sequences))
    is_private = all(type(x) is _Call or is_finite(x) for x in sequences)
    make = functools.partial(function, *args, **kwargs)
    is_endless = function is itertools.count
    return _Call(_combine(function, args, kwargs), make, ends and is_private and not is_endless)


def as_plain(items: Any) -> Any:
    return effects.made(iter(items)) if type(items) is _Call else items


def is_finite(items: Any) -> bool:
    """Whether going over all `items` surely ends, and changes nothing that others can see."""
    if type(items) is _Call:
        return items.is_finite
    return hasattr(type(items), "__len__") and not hasattr(type(items), "__next__")
