"""The names that are NumPy's own objects, and the other names of tnp's functions and keywords."""

import itertools as _itertools
from collections.abc import Iterable as _Iterable
from typing import Any as _Any

import numpy as _np
import numpy.typing as _npt
from numpy import asmatrix as asmatrix
from numpy import base_repr as base_repr
from numpy import binary_repr as binary_repr
from numpy import bool as bool
from numpy import bool_ as bool_
from numpy import byte as byte
from numpy import cdouble as cdouble
from numpy import complex64 as complex64
from numpy import complex128 as complex128
from numpy import complexfloating as complexfloating
from numpy import csingle as csingle
from numpy import double as double
from numpy import dtype as dtype
from numpy import e as e
from numpy import errstate as errstate
from numpy import euler_gamma as euler_gamma
from numpy import exceptions as exceptions
from numpy import float16 as float16
from numpy import float32 as float32
from numpy import float64 as float64
from numpy import floating as floating
from numpy import format_float_positional as format_float_positional
from numpy import format_float_scientific as format_float_scientific
from numpy import generic as generic
from numpy import geterr as geterr
from numpy import half as half
from numpy import index_exp as index_exp
from numpy import inexact as inexact
from numpy import inf as inf
from numpy import int8 as int8
from numpy import int16 as int16
from numpy import int32 as int32
from numpy import int64 as int64
from numpy import int_ as int_
from numpy import intc as intc
from numpy import integer as integer
from numpy import intp as intp
from numpy import iterable as iterable
from numpy import long as long
from numpy import longlong as longlong
from numpy import matrix as matrix
from numpy import nan as nan
from numpy import ndindex as ndindex
from numpy import nditer as nditer
from numpy import newaxis as newaxis
from numpy import number as number
from numpy import pi as pi
from numpy import poly1d as poly1d
from numpy import s_ as s_
from numpy import seterr as seterr
from numpy import short as short
from numpy import signedinteger as signedinteger
from numpy import single as single
from numpy import ubyte as ubyte
from numpy import uint as uint
from numpy import uint8 as uint8
from numpy import uint16 as uint16
from numpy import uint32 as uint32
from numpy import uint64 as uint64
from numpy import uintc as uintc
from numpy import uintp as uintp
from numpy import ulong as ulong
from numpy import ulonglong as ulonglong
from numpy import unsignedinteger as unsignedinteger
from numpy import ushort as ushort

from tnp import _core

float_, complex_ = float64, complex128

absolute = _core.abs
acos = _core.arccos
acosh = _core.arccosh
amax = _core.max
amin = _core.min
around = _core.round
asanyarray = _core.asarray
asin = _core.arcsin
asinh = _core.arcsinh
atan = _core.arctan
atan2 = _core.arctan2
atanh = _core.arctanh
bitwise_invert = _core.invert
bitwise_left_shift = _core.left_shift
bitwise_not = _core.invert
bitwise_right_shift = _core.right_shift
concat = _core.concatenate
conj = _core.conjugate
degrees = _core.rad2deg
empty = _core.zeros
empty_like = _core.zeros_like
fix = _core.trunc
mod = _core.remainder
permute_dims = _core.transpose
pow = _core.power
radians = _core.deg2rad
true_divide = _core.divide


def clip(
    a: _npt.ArrayLike,
    min: _npt.ArrayLike | None = None,
    max: _npt.ArrayLike | None = None,
    out: None = None,
    *,
    a_min: _npt.ArrayLike | None = None,
    a_max: _npt.ArrayLike | None = None,
) -> _core.ndarray:
    """`a`, raised to `min` and then lowered to `max`. `a_min` and `a_max` are their older names."""
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("clip: got a bound under both of its names")
    return _core._owned(a).clip(a_min if min is None else min, a_max if max is None else max, out)


def asarray_chkfinite(
    a: _npt.ArrayLike, dtype: _npt.DTypeLike | None = None, order: str | None = None
) -> _core.ndarray:
    """`asarray`, but a NaN or an infinity is a ValueError."""
    array = _core.asarray(a, dtype, order)
    _core._require_finite(array)
    return array


def asfortranarray(a: _npt.ArrayLike, dtype: _npt.DTypeLike | None = None) -> _core.ndarray:
    """`a`, with at least one axis, and in column-major order in memory."""
    array = _core.asarray(a, dtype, "F")
    return array if array.ndim else array[None]


def require(
    a: _npt.ArrayLike,
    dtype: _npt.DTypeLike | None = None,
    requirements: _Iterable[str] | None = None,
) -> _core.ndarray:
    """`asarray(a, dtype)`, or a copy if that lacks one of the `flags` that `requirements` name."""
    wanted = {name.upper() for name in requirements or ()} - {"E", "ENSUREARRAY"}
    orders = {name[0] for name in wanted if name[0] in "CF"}
    if len(orders) > 1:
        raise ValueError('require: needs the order "C" or "F", got both')
    order = next(iter(orders), None)
    array = _core.asarray(a, dtype, order)
    return array if all([array.flags[name] for name in wanted]) else array.copy(order)


def frombuffer(
    buffer: _Any, dtype: _npt.DTypeLike = float, count: int = -1, offset: int = 0
) -> _core.ndarray:
    """A copy of `count` elements that start `offset` bytes into `buffer`; by default, of all."""
    return _core.array(_np.frombuffer(buffer, dtype, count, offset))


def fromiter(iter: _Iterable[_Any], dtype: _npt.DTypeLike, count: int = -1) -> _core.ndarray:
    """The first `count` numbers of `iter`; by default, all."""
    items = list(_itertools.islice(iter, None if count < 0 else count))
    # NumPy would read their values, which loses gradients and fails in a trace.
    if len(items) >= count and _core.ndarray in map(type, items):
        numbers = _core.array(items, dtype)
        if numbers.ndim == 1:
            return numbers
    return _core.array(_np.fromiter(items, dtype, count))
