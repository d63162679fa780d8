"""Python's arithmetic on the traced values that stand for its own numbers.

Those are weak scalars. They differ from a `float` or an `int` where that would raise, and where an
`int` would outgrow 64 bits. So each integer that a loop counts with has a bound on its magnitude,
and the loop is unrolled if that gets too large.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from tnp import _core
from tnp._autograph.errors import require
from tnp._autograph.state import Dependence, dependence, refuse, state
from tnp._core import ndarray

LIMIT = 2**63
_TYPES: dict[str, type] = {"b": bool, "i": int, "u": int, "f": float, "c": complex}
_PLAIN = frozenset(_TYPES.values())
_BITWISE = {"and_", "or_", "xor"}


def is_stand_in(value: object) -> bool:
    return type(value) is ndarray and value.ndim == 0 and _core._is_weak(value)


def is_number(value: object) -> bool:
    """Whether it is one of Python's numbers, or stands for one."""
    return type(value) in _PLAIN or is_stand_in(value)


def type_of(number: Any) -> type:
    """The class that Python has for it."""
    return _TYPES.get(number.dtype.kind, float) if type(number) is ndarray else type(number)


def is_unknown(value: Any) -> bool:
    """Whether `value` holds a traced array that only tnp can take, or only with a guard."""
    kind = type(value)
    if kind in (list, tuple):
        return any(map(is_unknown, value))
    if kind is slice:
        return is_unknown((value.start, value.stop, value.step))
    if kind is not ndarray:
        return False
    level = dependence(value)
    return level > Dependence.OPEN_AXES or (level == Dependence.OPEN_AXES and is_stand_in(value))


def note_use(value: object) -> None:
    """A loop whose body has no such use needs no compiler."""
    if type(value) is ndarray and not (
        is_stand_in(value) and dependence(value) == Dependence.COUNTERS
    ):
        state.array_uses += 1


def magnitude(number: Any) -> int | None:
    """What the absolute value of an integer never exceeds. It is not known for data."""
    if type(number) is not ndarray:
        return abs(number) if type(number) in (bool, int) else None
    if id(number) in state.magnitudes:
        return state.magnitudes[id(number)][1]
    return 1 if number.dtype.kind == "b" else None


def bounded(number: Any, bound: int | None) -> Any:
    """`number`, whose magnitude is known from now on."""
    if bound is not None and type(number) is ndarray and type_of(number) is int:
        if not state.can_unroll():
            return number
        if bound >= LIMIT:
            refuse("one of Python's integers may outgrow 64 bits")
        state.magnitudes[id(number)] = number, bound
    return number


def largest(*bounds: int | None) -> int | None:
    known = [bound for bound in bounds if bound is not None]
    return max(known) if len(known) == len(bounds) else None


def _all_bits(a: int, b: int) -> int:
    return 1 << (max(a, b, 1) - 1).bit_length()


_BOUNDS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.add,
    "mul": operator.mul,
    "floordiv": lambda a, _: a,
    "pow": lambda a, b: max(a, 1) ** min(b, 64),
    "lshift": lambda a, b: a << min(b, 64),
    "rshift": lambda a, _: a,
    "and_": _all_bits,
    "or_": _all_bits,
    "xor": _all_bits,
}


def _bound_of(name: str, a: Any, b: Any) -> int | None:
    first, second = magnitude(a), magnitude(b)
    if name == "mod":
        return second
    if name == "and_" and (masks := [x for x in (a, b) if type(x) is int and x >= 0]):
        return min(masks)
    if first is not None and type(b) is int and b > 0 and name in ("floordiv", "rshift"):
        return -(-first // b if name == "floordiv" else -first >> b)
    if first is None or second is None or name not in _BOUNDS:
        return None
    return _BOUNDS[name](first, second)


def precise(number: Any) -> Any:
    """`number`, which has to have the precision of Python's own where a loop can be unrolled."""
    if number.dtype.char in "fF" and state.can_unroll():
        refuse("`prefer_float32` would round Python's floats in it")
    return number


def as_type(number: Any, kind: type) -> Any:
    """`kind(number)`, which loses nothing."""
    if type_of(number) is kind:
        return number
    if type(number) is not ndarray:
        return kind(number)
    return bounded(_core._weak(number.astype(kind)), magnitude(number))


def plain(value: Any) -> Any:
    """`value`, for what only Python's own numbers can do, such as to turn into text.

    This reads an open extent, and unrolls a loop. Outside any region, data stays as it is.
    """
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    if isinstance(value, tuple) and state.regions:
        plain(tuple(value))
    if type(value) is dict:
        return {key: plain(item) for key, item in value.items()}
    if dependence(value) > Dependence.OPEN_AXES:
        if state.regions:
            refuse(
                "it needs the value of a traced number, for a string or a key", "print it directly"
            )
        return value
    return value.item() if is_stand_in(value) else value


def _power(a: Any, b: Any) -> Any:
    is_negative = b < 0 if type_of(b) is not complex else False
    if type(is_negative) is not bool:
        is_negative = _core._decided(is_negative)
    if type_of(a) is int and type_of(b) is int:
        if is_negative is None and state.can_unroll():
            refuse("an integer's power may be a float")
        if not is_negative:
            return bounded(a**b, _bound_of("pow", a, b))
        a = as_type(a, float)
    result = precise(a**b)
    if complex in (type_of(a), type_of(b)):
        return result
    if is_negative is not False:
        require((a != 0) | (b >= 0), ZeroDivisionError("0.0 cannot be raised to a negative power"))
    if type_of(b) is float and not (type(b) is float and b.is_integer()):
        error = ValueError("a negative number has a complex power; convert it with complex()")
        require(not_((a < 0) & (result != result) & (b == b)), error)
    overflows = (abs(result) == math.inf) & (abs(a) != math.inf) & (abs(b) != math.inf)
    require(not_(overflows), OverflowError(34, "Numerical result out of range"))
    return result


def binary(name: str, a: Any, b: Any) -> Any:
    """That operator on two numbers, of which at least one is traced."""
    apply = getattr(operator, name)
    if name not in _BITWISE or type_of(a) is not type_of(b):
        a, b = (as_type(x, int) if type_of(x) is bool else x for x in (a, b))
    # This can be huge even for a small extent.
    grows = name in ("lshift", "pow") and type(b) is ndarray and type_of(b) is int
    if grows and max(dependence(a), dependence(b)) <= Dependence.OPEN_AXES:
        return apply(plain(a), plain(b))
    if name == "pow":
        return _power(a, b)
    if name in ("floordiv", "mod", "truediv"):
        require(b != 0, ZeroDivisionError("division by zero"))
    elif name in ("lshift", "rshift"):
        require(b >= 0, ValueError("negative shift count"))
    return bounded(precise(apply(a, b)), _bound_of(name, a, b))


def unary(name: str, x: ndarray) -> Any:
    x = as_type(x, int) if type_of(x) is bool else x
    bound = magnitude(x)
    return bounded(precise(getattr(operator, name)(x)), bound and bound + (name == "invert"))


def not_(flag: Any) -> Any:
    """That of a bool, which may be traced."""
    return not flag if type(flag) is bool else ~flag


def selected(flag: ndarray, a: Any, b: Any) -> Any:
    """`a if flag else b`, for scalars."""
    chosen = _core.where(flag, a, b)
    if not (is_number(a) and is_number(b)):
        return chosen
    return bounded(_core._weak(chosen), largest(magnitude(a), magnitude(b)))


def condition(value: Any) -> bool | ndarray:
    """The truth of `value`. It is Python's own wherever the trace knows it."""
    if type(value) is not ndarray:
        return bool(value)
    note_use(value)
    if value.ndim and not all(type(extent) is int and extent == 1 for extent in value.shape):
        return bool(value)
    flag = value.reshape(())[()] if value.ndim else value
    flag = flag if flag.dtype.kind == "b" else flag != 0
    decided = _core._decided(flag)
    if decided is None and dependence(flag) <= Dependence.OPEN_AXES:
        return bool(flag)
    # Python's `bool` is weak, and later writes to `value` must not change it.
    return _core._weak(flag) if decided is None else decided
