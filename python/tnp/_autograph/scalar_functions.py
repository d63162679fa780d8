"""`float`, `int`, `round` and the functions of `math`, on traced scalars."""

import cmath
import contextlib
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

import tnp
from tnp import _core
from tnp._autograph import numbers
from tnp._autograph.errors import require
from tnp._core import ndarray
from tnp.special import erf, erfc, gammaln

_Function = Callable[..., Any]
# Higher powers of ten are no exact floats.
_MAX_DIGITS = 22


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


def _halves(x: Any) -> tuple[Any, Any]:
    """Dekker's split of a float into two, whose products with others are exact."""
    spread = x * (2.0**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def _round(x: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return _integer(x, _core.rint)
    if not numbers.is_number(x):
        return _core.round(x, ndigits)
    if (
        type(ndigits) is not int
        or not 0 <= ndigits <= _MAX_DIGITS
        or numbers.type_of(x) is not float
    ):
        return round(x.item() if type(x) is ndarray else x, ndigits)
    # Python rounds the exact product with that power of ten, where NumPy rounds a rounded one.
    scale = 10.0**ndigits
    scaled = x * scale
    (a, b), (c, d) = _halves(x), _halves(scale)
    error = (a * c - scaled + a * d + b * c) + b * d
    is_false_tie = (abs(scaled - _core.rint(scaled)) == 0.5) & (error != 0)
    nearest = _core.rint(_core.where(is_false_tie, scaled + _core.sign(error) / 2, scaled))
    return _core._weak(_core.where(abs(scaled) < 2.0**52, _core.copysign(nearest / scale, x), x))


def _complex(real: Any, imag: Any = None) -> Any:
    if imag is None:
        return _scalar(real, complex)
    # `real + 1j * imag` would make a NaN of an infinite part.
    z = _core.zeros((), complex)
    z.real, z.imag = _scalar(real), _scalar(imag)
    return _core._weak(z[()])


def _real(
    function: _Function, is_outside: _Function | None = None, overflows: bool = False
) -> _Function:
    """A function of `math`. It raises where its arguments are outside of its domain."""

    def apply(*args: Any) -> ndarray:
        floats = [_core._operand(_scalar(x)) for x in args]
        if is_outside:
            require(~is_outside(*floats), ValueError("math domain error"))
        result = numbers.precise(function(*floats))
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
    if not numbers.is_unknown(args):
        with contextlib.suppress(_core.TracerError):
            return function(*args, **kwargs)
    return _SCALAR[function](*args, **kwargs)


OVERLOADS: dict[Any, _Function] = {f: functools.partial(_on_scalars, f) for f in _SCALAR}
