"""The builtins and the functions of `math`, on traced values."""

import cmath
import contextlib
import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

import tnp
from tnp import _core
from tnp._autograph import effects, numbers, operators
from tnp._autograph.errors import require
from tnp._autograph.ranges import TracedRange, length_of
from tnp._autograph.state import Region, refuse, unavoidable
from tnp._core import ndarray
from tnp.special import erf, erfc, gammaln

_Function = Callable[..., Any]
# More would take minutes to compile.
_MAX_ITEMS = 100_000


def _scalar(x: Any, kind: type = float) -> Any:
    """`kind(x)`, for a float or a complex."""
    if type(x) is not ndarray or x.ndim or (x.dtype.kind == "c" and kind is float):
        return kind(x)
    return _core._weak(x.astype(kind))


def _integer(x: Any, rounded: _Function = _core.trunc) -> Any:
    if numbers.is_number(x) and numbers.type_of(x) in (bool, int):
        return numbers.as_type(x, int)
    if x.ndim or x.dtype.kind == "c":
        return int(x)
    too_large = OverflowError("cannot convert a traced number to an integer of 64 bits")
    if x.dtype == np.uint64:
        require(x < numbers.LIMIT, too_large)
    elif x.dtype.kind not in "biu":
        x = rounded(_scalar(x))
        require(x == x, ValueError("cannot convert float NaN to integer"))
        require(abs(x) < float(numbers.LIMIT), too_large)
    return _core._weak(x.astype(int))


def _round(x: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return _integer(x, _core.rint)
    # Python rounds its own floats by their decimal digits, and NumPy does not.
    return round(x, ndigits) if numbers.is_number(x) else _core.round(x, ndigits)


def _complex(real: Any, imag: Any = None) -> Any:
    if imag is None:
        return _scalar(real, complex)
    # `real + 1j * imag` would make a NaN of an infinite part.
    z = _core.zeros((), complex)
    z.real, z.imag = _scalar(real), _scalar(imag)
    return _core._weak(z[()])


def _len(items: Any) -> Any:
    if type(items) is TracedRange:
        return _extreme(max, length_of(items), 0)
    return items.shape[0] if type(items) is ndarray and items.ndim else len(items)


def _extreme(function: _Function, *args: Any, **options: Any) -> Any:
    """`max` or `min`: an item wins only if it compares as strictly better than the best so far."""
    is_max = function is max
    if len(args) == 1 and type(args[0]) is ndarray and args[0].ndim == 1 and not options:
        x = args[0]
        best = (_core.nanmax if is_max else _core.nanmin)(x)
        return _core.where(x[0] != x[0], x[0], best)[()]
    items = list(args[0] if len(args) == 1 else args)
    if options.get("key") or not all(map(_is_scalar, items)) or not operators.is_unknown(items):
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


def _real(
    function: _Function, is_outside: _Function | None = None, overflows: bool = False
) -> _Function:
    """A function of `math`. It raises where its arguments are outside of its domain."""

    def apply(*args: Any) -> ndarray:
        floats = [_core._operand(_scalar(x)) for x in args]
        if is_outside:
            require(~is_outside(*floats), ValueError("math domain error"))
        result = function(*floats)
        if overflows:
            is_finite = functools.reduce(operator.and_, map(_core.isfinite, floats))
            require(~(is_finite & _core.isinf(result)), OverflowError("math range error"))
        return _core._weak(result)

    return apply


def _is_pole(x: ndarray) -> Any:
    return (x <= 0) & (x == _core.floor(x))


def _log(x: Any, *base: Any) -> Any:
    log = _real(_core.log, lambda x: x <= 0)
    return numbers.binary("truediv", log(x), log(*base)) if base else log(x)


def _is_outside_power(a: ndarray, b: ndarray) -> Any:
    has_no_root = (a < 0) & (b != _core.floor(b))
    return _core.isfinite(a) & _core.isfinite(b) & (((a == 0) & (b < 0)) | has_no_root)


def _isclose(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> Any:
    a, b = _scalar(a), _scalar(b)
    tolerance = _core.maximum(rel_tol * _core.maximum(abs(a), abs(b)), abs_tol)
    return numbers.condition((a == b) | (_core.isfinite(a - b) & (abs(a - b) <= tolerance)))


def _of_complex(function: _Function) -> _Function:
    return lambda z: _core._weak(function(_scalar(z, complex)))


_TOTAL = "asinh atan atan2 cbrt copysign degrees fabs isfinite isinf isnan radians tanh"
_SCALAR: dict[Any, _Function] = {
    bool: numbers.condition,
    complex: _complex,
    float: _scalar,
    int: _integer,
    round: _round,
    math.ceil: functools.partial(_integer, rounded=_core.ceil),
    math.floor: functools.partial(_integer, rounded=_core.floor),
    math.trunc: _integer,
    math.acos: _real(_core.arccos, lambda x: abs(x) > 1),
    math.asin: _real(_core.arcsin, lambda x: abs(x) > 1),
    math.acosh: _real(_core.arccosh, lambda x: x < 1),
    math.atanh: _real(_core.arctanh, lambda x: abs(x) >= 1),
    math.erf: _real(erf),
    math.erfc: _real(erfc),
    math.fmod: _real(_core.fmod, lambda a, b: ((b == 0) & (a == a)) | (_core.isinf(a) & (b == b))),
    math.gcd: lambda *args: _core._weak(functools.reduce(_core.gcd, args, _core.array(0))),
    math.hypot: _real(lambda *args: functools.reduce(_core.hypot, args, _core.array(0.0))),
    math.isclose: _isclose,
    math.lgamma: _real(gammaln, lambda x: _is_pole(x) & _core.isfinite(x), overflows=True),
    math.log: _log,
    math.log10: _real(_core.log10, lambda x: x <= 0),
    math.log1p: _real(_core.log1p, lambda x: x <= -1),
    math.log2: _real(_core.log2, lambda x: x <= 0),
    math.pow: _real(_core.power, _is_outside_power, overflows=True),
    math.sqrt: _real(_core.sqrt, lambda x: x < 0),
    cmath.phase: _of_complex(_core.angle),
    **{getattr(math, n): _real(getattr(tnp, n)) for n in _TOTAL.split()},
    **{getattr(math, n): _real(getattr(tnp, n), _core.isinf) for n in ("cos", "sin", "tan")},
    **{
        getattr(math, name): _real(getattr(tnp, name), overflows=True)
        for name in ("cosh", "exp", "exp2", "expm1", "sinh")
    },
    **{getattr(cmath, n): _of_complex(getattr(tnp, n)) for n in ("cos", "exp", "sin", "sqrt")},
}  # fmt: skip


def _on_scalars(function: _Function, *args: Any, **kwargs: Any) -> Any:
    # A known value stays Python's, unless it is being differentiated.
    if not operators.is_unknown(args):
        with contextlib.suppress(_core.TracerError):
            return function(*args, **kwargs)
    return _SCALAR[function](*args, **kwargs)


def _type(x: Any) -> type:
    return (
        numbers.type_of(x)
        if numbers.is_stand_in(x)
        else range
        if type(x) is TracedRange
        else type(x)
    )


_UNARY: dict[Any, _Function] = {
    abs: functools.partial(operators.unary, "abs"),
    len: _len,
    type: _type,
}


def _on_plain(function: _Function, *args: Any, **kwargs: Any) -> Any:
    return function(*numbers.plain(args), **numbers.plain(kwargs))


def overload_of(function: Any, args: tuple[Any, ...]) -> _Function | None:
    """What stands for the builtin `function` in a call with `args`, unless it does itself."""
    if function is max or function is min:
        return functools.partial(_extreme, function) if args else None
    if (function is any or function is all) and len(args) == 1:
        return functools.partial(_reduced, function)
    if (
        function in (ascii, format, hash, repr, str)
        or type(getattr(function, "__self__", 0)) is str
    ):
        return functools.partial(_on_plain, function)
    if not any(type(x) in (ndarray, TracedRange) for x in args):
        return None
    if function in _SCALAR:
        return functools.partial(_on_scalars, function)
    if len(args) == 1:
        return _UNARY.get(function)
    if function is pow and len(args) == 2:
        return functools.partial(operators.binary, "pow")
    if function is divmod:
        return lambda a, b: (operators.binary("floordiv", a, b), operators.binary("mod", a, b))
    return None
