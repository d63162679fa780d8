"""Derivatives of linear algebra at hard points, against values of high precision."""

import mpmath as mp
import numpy as np
import pytest
from helpers import eager_and_compiled

import tnp
from tnp import linalg


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape)


def forward(f):
    return lambda t: tnp.jvp(f, (t,), (tnp.ones_like(t),))[1]


both_modes = pytest.mark.parametrize("mode", [tnp.grad, forward], ids=["reverse", "forward"])


def along(f, a, step, order, mode):
    """A derivative of `f(a + t * step)` at 0, as a function of both."""

    def derivative(a, step):
        def g(t):
            return f(a + t * step)

        for _ in range(order):
            g = mode(g)
        return g(tnp.zeros((), a.real.dtype))

    return derivative


def exact(f, a, step, order):
    with mp.workdps(120):
        a, step = mp.matrix(a.tolist()), mp.matrix(step.tolist())
        return float(mp.diff(lambda t: f(a + t * step), 0, order, h=mp.mpf(10) ** -25))


def weighted(x):
    """A sum that gives each entry of a matrix a weight of its own, in tnp or in mpmath."""
    if isinstance(x, mp.matrix):
        weights = normal(x.rows, x.cols, seed=9)
        return mp.re(mp.fsum(x[place] * weight for place, weight in np.ndenumerate(weights)))
    return tnp.sum(x * normal(*x.shape, seed=9).astype(x.real.dtype)).real


SINGULAR = {
    "diagonal": np.diag([3.0, 1, 2, 0]),
    "rank two": np.arange(16.0).reshape(4, 4),
    "rank one": np.ones((4, 4)),
    "zero": np.zeros((4, 4)),
    "all pivots zero": np.eye(4, k=1) + np.eye(4, k=2) * 3,
    "singular but for rounding": normal(4, 3) @ normal(3, 4),
    "rows of any size": np.logspace(-30, 30, 4)[:, None] * normal(4, 4),
    "large": normal(8, 6) @ normal(6, 8),
    "large with zero pivots": np.triu(normal(8, 8)) * (1 - np.diag([0, 1, 0, 1, 1, 0, 0, 0])),
    "complex": (normal(4, 3) + 1j * normal(4, 3, seed=1)) @ normal(3, 4),
}


def expanded_det(a):
    """mpmath's own gives up on a pivot that is small beside the others."""
    minors = {(): 1}
    for row in range(a.rows):
        larger = {}
        for used, minor in minors.items():
            for column in set(range(a.cols)) - set(used):
                key, sign = tuple(sorted((*used, column))), (-1) ** sum(c > column for c in used)
                larger[key] = larger.get(key, 0) + sign * minor * a[row, column]
        minors = larger
    return mp.re(*minors.values())


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize(("wrap", "mode"), [(lambda f: f, tnp.grad), (tnp.function, forward)])
def test_determinants_of_singular_matrices(wrap, mode, order):
    for name, a in SINGULAR.items():
        step = normal(*a.shape, seed=2) * (np.abs(a).max(1, keepdims=True) if "size" in name else 1)
        actual = wrap(along(lambda x: linalg.det(x).real, a, step, order, mode))(a, step)
        expected = exact(expanded_det, a, step, order)
        assert actual.item() == pytest.approx(expected, rel=1e-11, abs=1e-11), name


@eager_and_compiled
@pytest.mark.parametrize("ones", [2, 7])
def test_the_slope_of_a_determinant_with_a_zero_beside_a_huge_value(wrap, ones):
    a = np.diag([1e4, *[1] * ones, 0]).astype("float32")
    expected = np.diag([0] * (ones + 1) + [1e4])
    np.testing.assert_allclose(wrap(tnp.grad(linalg.det))(a), expected, rtol=1e-6)


@eager_and_compiled
def test_a_determinant_that_underflows_has_a_slope(wrap):
    slope = wrap(tnp.grad(linalg.det))(np.diag([1e-200, 1e-200, 1, 1]))
    np.testing.assert_allclose(slope, np.diag([1e-200, 1e-200, 0, 0]), rtol=1e-12)


@eager_and_compiled
@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_the_slope_of_a_solve_at_any_scale(wrap, scale):
    slope = wrap(tnp.grad(lambda a, b: linalg.solve(a, b)[0]))
    a, b = normal(3, 3).astype("float32"), normal(3).astype("float32")
    np.testing.assert_allclose(slope(a * scale, b * scale) * scale, slope(a, b), rtol=1e-4)


@eager_and_compiled
def test_an_infinite_condition_number_has_no_slope(wrap):
    assert np.isnan(wrap(tnp.grad(lambda a: linalg.cond(a, 1)))(np.ones((2, 2)))).any()


@both_modes
@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("p", [2, 4])
def test_norms_with_a_zero_element(mode, order, p):
    x, step = np.array([3.0, 0, -4]), normal(3)
    actual = along(lambda x: linalg.norm(x, p), x, step, order, mode)(x, step)
    assert actual.item() == pytest.approx(exact(lambda x: mp.norm(x, p), x, step, order), rel=1e-11)


def truncated_inverse(a, rank):
    u, s, vh = mp.svd_r(a)
    return vh[:rank, :].T * mp.diag([1 / x for x in s[:rank]]) * u[:, :rank].T


def with_values(rows, columns, values):
    left, right = (np.linalg.qr(normal(n, len(values), seed=n)).Q for n in (rows, columns + 9))
    return left * values @ np.linalg.qr(right[:columns]).Q.T


@both_modes
@pytest.mark.parametrize("shape", [(5, 3), (3, 5)])
@pytest.mark.parametrize(
    ("values", "rcond", "rank", "order"),
    [([2, 2, 2], None, 3, 3), ([3, 2, 1], 0.5, 2, 2), ([2, 2, 1], 0.7, 2, 1)],
)
def test_pseudoinverses_that_repeat_or_drop_values(mode, shape, values, rcond, rank, order):
    a, step, sides = with_values(*shape, values), normal(*shape), np.eye(shape[0])
    expected = exact(lambda x: weighted(truncated_inverse(x, rank)), a, step, order)
    for f in (lambda x: linalg.pinv(x, rcond), lambda x: linalg.lstsq(x, sides, rcond)[0]):
        actual = along(lambda x, f=f: weighted(f(x)), a, step, order, mode)(a, step)
        assert actual.item() == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(("wrap", "mode"), [(lambda f: f, forward), (tnp.function, tnp.grad)])
@pytest.mark.parametrize("order", [1, 2])
def test_exponentials(wrap, mode, order):
    stiff = np.array([[-1e6, 0, 0], [1e6, -1, 2], [0, 1, 0.5]])
    for a in np.zeros((3, 3)), 5 * np.eye(3), 9 * np.eye(3, k=1), stiff:
        step = normal(3, 3)
        actual = wrap(along(lambda x: weighted(linalg.expm(x)), a, step, order, mode))(a, step)
        expected = exact(lambda x: weighted(mp.expm(x)), a, step, order)
        assert actual.item() == pytest.approx(expected, rel=1e-11)
