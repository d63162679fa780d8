"""Every bit pattern of the 16-bit floats, through the ops that move them and those that round."""

import numpy as np
import pytest
from helpers import eager_and_compiled

import tnp

BITS = np.arange(1 << 16, dtype="uint16")
each_half = pytest.mark.parametrize("dtype", ["float16", "bfloat16"])


@eager_and_compiled
@each_half
def test_moving_keeps_even_a_signalling_nan(wrap, dtype):
    def f(x, keep):
        return tnp.pad(tnp.where(keep, x, x[::-1]), 1)[BITS[::-1].astype("int64") + 1]

    keep = BITS % 3 == 0
    moved = wrap(f)(tnp.asarray(BITS).view(dtype), keep)
    np.testing.assert_array_equal(moved.view("uint16"), np.where(keep, BITS, BITS[::-1])[::-1])


@each_half
def test_a_fused_kernel_rounds_at_each_step(dtype):
    def f(x):
        return ((x * x + x) * x).astype("float32")

    x = tnp.asarray(BITS).view(dtype)
    np.testing.assert_array_equal(tnp.function(f)(x), f(x))


@each_half
def test_a_product_sums_in_float32(dtype):
    # A 16-bit sum of ones would stop at 2048, or at 256.
    ones = tnp.asarray(np.ones((8, 4096))).astype(dtype)
    product = tnp.function(lambda a: a @ a.T)(ones)
    np.testing.assert_array_equal(product.astype("float32"), np.full((8, 8), 4096))
