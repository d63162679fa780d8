"""Transforms of each kind of length, to nearly the last bit."""

import numpy as np
import pytest

import tnp


def error(actual, expected):
    return np.linalg.norm(np.asarray(actual) - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("n", [2, 31, 64, 127, 262, 360, 1009, 4096, 30030, 100_003])
def test_lengths(n, dtype):
    x, y = np.random.default_rng(n).normal(size=(2, 3, n)).astype(dtype)
    exact, slack = (x + 1j * y).astype(np.clongdouble), 4 * np.finfo(dtype).eps
    assert error(tnp.fft.fft(x + 1j * y), np.fft.fft(exact)) < slack
    terms = tnp.fft.rfft(x)
    assert error(terms, np.fft.rfft(exact.real)) < slack
    assert error(tnp.fft.irfft(terms, n), x) < 2 * slack


def test_a_spectral_derivative_has_a_gradient():
    x = np.linspace(0, 2 * np.pi, 262, endpoint=False)

    def derivative(f):
        return tnp.fft.irfft(1j * tnp.arange(132) * tnp.fft.rfft(f))

    energy = tnp.function(tnp.grad(lambda f: tnp.sum(derivative(f) ** 2) / 2))
    np.testing.assert_allclose(energy(np.sin(3 * x)), 9 * np.sin(3 * x), atol=1e-10)


@pytest.mark.parametrize("shape", [(6, 20, 3), (5, 48, 13), (37, 7, 1), (1, 1024, 2)])
def test_each_axis_eager_compiled_and_under_a_tape(shape):
    x, y = np.random.default_rng(0).normal(size=(2, *shape))
    z = tnp.asarray(x + 1j * y)
    eager = tnp.fft.fftn(z)
    assert error(eager, np.fft.fftn(x + 1j * y)) < 1e-15
    np.testing.assert_array_equal(tnp.function(tnp.fft.fftn)(z), eager)
    np.testing.assert_array_equal(tnp.vjp(tnp.fft.fftn, z)[0], eager)


def test_an_impossible_length_is_refused():
    with pytest.raises(MemoryError, match="fft"):
        tnp.fft.fft(tnp.ones(5), 2**50)


@pytest.mark.parametrize("wrap", [lambda f: f, tnp.function])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_real_signal_near_the_largest_float(wrap, dtype):
    large = np.finfo(dtype).max * 0.75
    spectrum = wrap(tnp.fft.rfft)(np.array([[large, 0, 0, 0], [large / 4] * 4], dtype))
    assert spectrum.tolist() == [[large] * 3, [large, 0, 0]]
