"""A length has a corner at zero, but its square is smooth there."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled

import tnp

norm = tnp.linalg.norm
MATRIX = np.array([[1.0, 2, 0, 1], [0, 1, 3, -1]])
MODES = {
    "forward_over_reverse": lambda f: tnp.jacfwd(tnp.grad(f)),
    "reverse_over_reverse": lambda f: tnp.jacrev(tnp.grad(f)),
    "forward_over_forward": lambda f: tnp.jacfwd(tnp.jacfwd(f)),
}
modes = pytest.mark.parametrize("hessian", MODES.values(), ids=MODES)

# Each is a quadratic form near 0.
QUADRATIC = {
    "abs": lambda v: abs(v) ** 2,
    "abs_twice": lambda v: abs(v) * abs(v),
    "abs_halved": lambda v: 0.5 * abs(v) * abs(v),
    "abs_scaled": lambda v: tnp.square(3 * abs(v) / 2),
    "abs_copied": lambda v: tnp.array(abs(v)) ** 2,
    "abs_indexed": lambda v: abs(v)[np.array([0, 0, 2])] ** 2,
    "abs_to_an_array": lambda v: abs(v) ** tnp.full(4, 2.0),
    "huber": lambda v: tnp.minimum(abs(v), 5) ** 2,
    "where": lambda v: tnp.where(abs(v) < 5, abs(v), v + 1) ** 2,
    "hypot": lambda v: tnp.hypot(v[0], 2 * v[1]) ** 2,
    "spectrum": lambda v: abs(tnp.fft.rfft(v))[1:] ** 2,
    "residual": lambda v: norm(MATRIX @ v) ** 2,
    "rows": lambda v: (norm(v.reshape(2, 2), axis=1) / 3) ** 2,
    "mapped": lambda v: tnp.vmap(norm)(v.reshape(2, 2)) ** 2,
    "frobenius": lambda v: norm(v.reshape(2, 2), "fro") ** 2,
    "complex_norm": lambda v: norm(v[:2] + 2j * v[2:]) ** 2,
    "std": lambda v: tnp.std(v, ddof=1) ** 2,
}


@eager_and_compiled
@modes
@pytest.mark.parametrize("terms", QUADRATIC.values(), ids=QUADRATIC)
def test_the_curvature_of_a_square(wrap, hessian, terms):
    def f(v):
        return terms(v).sum()

    def at(v):
        return f(tnp.asarray(v)).item()

    units, away = np.eye(4), np.array([0.5, -1, 0.25, 2])
    expected = np.array([[at(a + b) - at(a) - at(b) for a in units] for b in units])
    both = wrap(lambda v: (tnp.grad(f)(v), hessian(f)(v)))
    for point in np.zeros(4), away:
        slopes, curvature = both(point)
        np.testing.assert_allclose(slopes, expected @ point, atol=1e-12)
        np.testing.assert_allclose(curvature, expected, atol=1e-12)


@modes
@pytest.mark.parametrize("length", [norm, tnp.std, lambda v: tnp.hypot(*v)])
def test_other_functions_of_a_zero_length_have_no_finite_curvature(hessian, length):
    check(tnp.grad(length)(np.zeros(2)), np.zeros(2))
    assert not tnp.isfinite(hessian(lambda v: tnp.cos(length(v)))(np.zeros(2)).diagonal()).any()


def test_abs_alone_has_no_curvature():
    check(tnp.hessian(tnp.abs)(0.0), 0.0)


@pytest.mark.parametrize("length", [norm, lambda v: tnp.hypot(*v)])
def test_a_scale_is_differentiated_too(length):
    slopes = tnp.grad(lambda v, k: (length(v) / k) ** 2 * k * length(v) * length(v), (0, 1))
    by_v, by_k = slopes(np.array([3.0, 4]), 2.0)
    check(by_v, [150.0, 200])
    check(by_k, -625 / 4)


def test_elements_that_are_left_out_spoil_no_slope():
    slopes = tnp.grad(lambda v: (tnp.where(tnp.isfinite(v), abs(v), 0) ** 2).sum())
    check(slopes(np.array([np.nan, -3, np.inf])), [0.0, -6, 0])


def test_a_scaled_square_stays_in_range():
    check(tnp.grad(lambda x: (abs(x) / 1e200) ** 2)(1e200), 2e-200)


def test_a_python_number_is_squared_as_an_array_is():
    assert tnp.grad(tnp.grad(lambda x: abs(x) * abs(x)))(0.0) == 2
