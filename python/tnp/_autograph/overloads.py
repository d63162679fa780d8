"""What stands for the builtins where they meet traced values."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tnp import _autograph, _core
from tnp._autograph import effects, numbers, operators, scalar_functions, text
from tnp._autograph.branches import choose
from tnp._autograph.ranges import TracedRange, length_of
from tnp._autograph.state import Region, refuse, state, unavoidable
from tnp._autograph.variables import is_array
from tnp._core import ndarray

_Function = Callable[..., Any]
# More would take minutes to compile.
_MAX_ITEMS = 100_000


def _len(items: Any) -> Any:
    if type(items) is TracedRange:
        return _extreme(max, length_of(items), 0)
    return items.shape[0] if type(items) is ndarray and items.ndim else len(items)


def _extreme(function: _Function, *args: Any, **options: Any) -> Any:
    """`max` or `min`: an item wins only if it compares as strictly better than the best so far."""
    is_max = function is max
    if len(args) == 1 and type(args[0]) is ndarray and args[0].ndim == 1 and not options:
        x = args[0]
        # A NaN never wins, and never loses the first place.
        ranked = _core.where(x != x, x[:1], x)
        return x[ranked.argmax() if is_max else ranked.argmin()]
    items = list(args[0] if len(args) == 1 else args)
    if items and (key := options.get("key")):
        best, *others = ((_autograph.call(key, item), item) for item in items)
        for other in others:
            wins = numbers.condition(other[0] > best[0] if is_max else other[0] < best[0])
            best = choose(wins, functools.partial(tuple, other), functools.partial(tuple, best))
        return best[1]
    if not all(map(_is_scalar, items)) or not numbers.is_unknown(items):
        return function(items, **options)
    best, *others = items
    for other in others:
        wins = numbers.condition(other > best if is_max else other < best)
        if type(wins) is bool:
            best = other if wins else best
        elif all(numbers.is_number(x) and numbers.type_of(x) is int for x in (best, other)):
            # The ranges of extents see through this form.
            chosen = _core._weak((_core.maximum if is_max else _core.minimum)(best, other))
            best = numbers.bounded(chosen, numbers.largest(*map(numbers.magnitude, (best, other))))
        else:
            best = numbers.selected(wins, other, best)[()]
    return best


def _is_scalar(x: Any) -> bool:
    return isinstance(x, int | float | np.number | np.bool_) or (type(x) is ndarray and not x.ndim)


def _reduced(function: _Function, items: Any) -> Any:
    """`any` or `all`."""
    if type(items) is ndarray and items.ndim == 1:
        return numbers.condition(items.any() if function is any else items.all())
    decisive, remaining = function is any, iter(items)
    flag: Any = not decisive
    for each in remaining:
        if (flag := numbers.condition(each)) is decisive or type(flag) is ndarray:
            break
    if type(flag) is bool:
        return flag
    # Python might have stopped here, so the other items must be harmless to compute.
    with unavoidable(function.__name__), effects.native(Region(is_optional=False, is_on_data=True)):
        others = list(map(numbers.condition, itertools.islice(remaining, _MAX_ITEMS)))
        if len(others) == _MAX_ITEMS:
            refuse("its items may never end", "write it as a loop with `break`")
    return functools.reduce(operator.or_ if decisive else operator.and_, others, flag)


def _type(x: Any) -> type:
    if numbers.is_stand_in(x):
        return numbers.type_of(x)
    return range if type(x) is TracedRange else type(x)


def _isinstance(x: Any, kinds: Any) -> bool:
    if numbers.is_stand_in(x) or type(x) is TracedRange:
        return issubclass(_type(x), kinds)
    return isinstance(x, kinds) or (
        state.promotes and is_array(x) and issubclass(np.ndarray, kinds)
    )


def _hasattr(x: Any, name: str) -> bool:
    return hasattr(numbers.type_of(x)() if numbers.is_stand_in(x) else x, name)


def _getattr(x: Any, name: str, *default: Any) -> Any:
    return default[0] if default and not _hasattr(x, name) else getattr(x, name)


def _folded(name: str, neutral: int) -> _Function:
    """`sum` or `math.prod`, which have to keep track of the size of traced integers."""
    function = sum if name == "add" else math.prod

    def fold(items: Any, /, start: Any = neutral) -> Any:
        remaining, first_traced = iter(items), []

        def plain_ones() -> Iterator[Any]:
            for item in remaining:
                if numbers.is_stand_in(item):
                    first_traced.append(item)
                    return
                yield item

        total = function(plain_ones(), start=start)
        rest = itertools.chain(first_traced, remaining)
        return functools.reduce(functools.partial(operators.binary, name), rest, total)

    return fold


# These stand in for any arguments, and the next for an array or a traced range among them.
_ALWAYS: dict[Any, _Function] = {
    sum: _folded("add", 0),
    math.prod: _folded("mul", 1),
    **{function: functools.partial(_extreme, function) for function in (max, min)},
    **{function: functools.partial(_reduced, function) for function in (all, any)},
    **{f: functools.partial(text.formatted, f) for f in (ascii, format, repr, str)},
}
_IF_TRACED: dict[Any, _Function] = {
    abs: functools.partial(operators.unary, "abs"),
    divmod: lambda a, b: (operators.binary("floordiv", a, b), operators.binary("mod", a, b)),
    getattr: _getattr,
    hasattr: _hasattr,
    isinstance: _isinstance,
    len: _len,
    pow: lambda a, b, *modulus: pow(a, b, *modulus) if modulus else operators.binary("pow", a, b),
    type: _type,
    **scalar_functions.OVERLOADS,
    **{
        getattr(operator, name): functools.partial(operators.binary, name)
        for name in ("add", "floordiv", "lshift", "mod", "mul", "pow", "sub", "truediv")
    },
}


def overload_of(function: Any, args: tuple[Any, ...]) -> _Function | None:
    """What stands for the builtin `function` in a call with `args`, unless it does itself."""
    if type(getattr(function, "__self__", None)) is str and function.__name__ == "format":
        return functools.partial(text.formatted, function)
    if function in _IF_TRACED and any(type(x) in (ndarray, TracedRange) for x in args):
        return _IF_TRACED[function]
    return _ALWAYS.get(function) if args else None
