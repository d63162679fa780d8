"""The names that are NumPy's own objects, and the other names of tnp's functions and keywords."""

import builtins as _builtins
import itertools as _itertools
from collections.abc import Iterable as _Iterable
from typing import Any as _Any

import numpy as _np
import numpy.typing as _npt
from numpy import bool as bool
from numpy import bool_ as bool_
from numpy import complex64 as complex64
from numpy import complex128 as complex128
from numpy import complexfloating as complexfloating
from numpy import dtype as dtype
from numpy import e as e
from numpy import exceptions as exceptions
from numpy import float16 as float16
from numpy import float32 as float32
from numpy import float64 as float64
from numpy import floating as floating
from numpy import inexact as inexact
from numpy import inf as inf
from numpy import int8 as int8
from numpy import int16 as int16
from numpy import int32 as int32
from numpy import int64 as int64
from numpy import int_ as int_
from numpy import integer as integer
from numpy import intp as intp
from numpy import nan as nan
from numpy import newaxis as newaxis
from numpy import number as number
from numpy import pi as pi
from numpy import signedinteger as signedinteger
from numpy import uint8 as uint8
from numpy import uint16 as uint16
from numpy import uint32 as uint32
from numpy import uint64 as uint64
from numpy import unsignedinteger as unsignedinteger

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


class _Grid:
    """`grid[start:stop:step, ...]` has the coordinates of each point, for each axis.

    An imaginary step is a number of points, the last of which is `stop`.
    """

    def __init__(self, sparse: _builtins.bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> _Any:
        if not isinstance(key, tuple):
            return _core._ogrid((key,))[0]
        return tuple(_core._ogrid(key)) if self._sparse else _core._mgrid(key)


mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)
