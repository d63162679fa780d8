"""What the table leaves out of convolutions and polynomials: long ones, and infinite terms."""

import numpy as np
import pytest
from helpers import eager_and_compiled, sample

import tnp


@eager_and_compiled
@pytest.mark.parametrize("mode", ["full", "same"])
@pytest.mark.parametrize(("length", "taps"), [(9, 4), (60, 40), (4000, 2500)])
def test_an_infinite_tap_does_not_reach_the_edges(wrap, mode, length, taps):
    x, v = sample(length), sample(taps)
    v[-1] = np.inf
    for name in "convolve", "correlate":
        actual = wrap(lambda x, v, name=name: getattr(tnp, name)(x, v, mode))(x, v)
        np.testing.assert_allclose(actual, getattr(np, name)(x, v, mode), rtol=1e-13)


@eager_and_compiled
def test_the_gradient_of_a_long_convolution(wrap):
    x, v, weights = sample(4000), sample(2500), sample(6499)
    slopes = wrap(tnp.grad(lambda x, v: tnp.convolve(x, v) @ weights, (0, 1)))(x, v)
    for actual, other in zip(slopes, (v, x), strict=True):
        np.testing.assert_allclose(actual, np.correlate(weights, other), rtol=1e-13)


@eager_and_compiled
def test_an_infinite_quotient_stays_within_the_divisor(wrap):
    u, v = np.array([np.inf, 1, 2, 3]), np.array([2.0])
    np.testing.assert_array_equal(wrap(tnp.polydiv)(u, v)[0], u / 2)
