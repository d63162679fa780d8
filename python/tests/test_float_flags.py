"""Valid input raises no floating-point flag, so a host may run with traps on."""

import ctypes

import pytest
from helpers import eager_and_compiled
from table import BINARY, UNARY

import tnp

LIBM = ctypes.CDLL("libm.so.6")
INVALID_OR_DIVIDE_BY_ZERO = 0x01 | 0x04  # <fenv.h> on x86-64

ON_INTEGERS = ["invert", "bitwise_and", "bitwise_or", "bitwise_xor", "gcd", "lcm"]
ON_INTEGERS += ["left_shift", "right_shift"]
SPECIAL = [name for name in dir(tnp.special) if name[0] != "_" and name != "multigammaln"]
FUNCTIONS = {
    name: getattr(tnp.special if name in SPECIAL else tnp, name)
    for name in [*UNARY, *BINARY, *SPECIAL, "i0", "frexp", "modf", "spacing", "fmod"]
    if name not in ON_INTEGERS
}


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_flag_is_raised(wrap, dtype, name):
    def f(x):
        others = [tnp.full_like(x, 2)] * (name in [*BINARY, "fmod", "xlogy"])
        return tnp.tree.leaves(FUNCTIONS[name](x, *others))

    points = tnp.asarray([0, -0.0, 1e-30, 0.5, 1, -1, -2.5, 30, 1e30], dtype)
    is_valid = tnp.broadcast_to(tnp.isfinite(f(points)[0]), points.shape)
    x = tnp.resize(points[is_valid], 37)  # which leaves lanes idle at any width
    LIBM.feclearexcept(INVALID_OR_DIVIDE_BY_ZERO)
    wrap(f)(x)
    assert LIBM.fetestexcept(INVALID_OR_DIVIDE_BY_ZERO) == 0
