"""Samples have their distributions, and gradients flow through the continuous ones."""

import functools

import mpmath as mp
import numpy as np
import pytest
from helpers import eager_and_compiled
from scipy import stats

import tnp

COUNT = 20_000


def draw(wrap, name, *parameters):
    rng = tnp.random.default_rng(0)
    return np.asarray(wrap(lambda *p: getattr(rng, name)(*p, COUNT))(*map(tnp.asarray, parameters)))


@eager_and_compiled
@pytest.mark.parametrize(
    ("name", "parameters", "law"),
    [
        ("exponential", (2.5,), stats.expon(scale=2.5)),
        *[("gamma", (k, 2.0), stats.gamma(k, scale=2)) for k in (0.05, 1.0, 3.5, 900.0)],
        *[("beta", pair, stats.beta(*pair)) for pair in [(0.2, 0.7), (2.0, 5.0), (300.0, 0.5)]],
    ],
)
def test_continuous(wrap, name, parameters, law):
    assert stats.kstest(draw(wrap, name, *parameters), law.cdf).pvalue > 1e-3


@eager_and_compiled
@pytest.mark.parametrize(("n", "p"), [(0, 0.5), (1, 0.3), (9, 1.0), (30, 0.9), (400, 0.4)])
def test_binomial(wrap, n, p):
    counts = np.bincount(draw(wrap, "binomial", n, p), minlength=n + 1)
    expected = stats.binom(n, p).pmf(np.arange(n + 1)) * COUNT
    assert np.all(abs(counts - expected) <= 4.5 * np.sqrt(expected + 0.1))


@eager_and_compiled
def test_multivariate_normal_with_a_singular_covariance(wrap):
    cov = np.array([[2.0, -1, 1], [-1, 1, 0], [1, 0, 1]])
    x = draw(wrap, "multivariate_normal", [1.0, 2, 3], cov)
    np.testing.assert_allclose([x.mean(0), *np.cov(x.T)], [[1, 2, 3], *cov], atol=0.06)


@pytest.mark.parametrize(
    ("name", "slopes"), [("gamma", [2, 0.7]), ("beta", [2 / 2.7**2, -0.7 / 2.7**2])]
)
def test_the_gradient_of_a_mean(name, slopes):
    rng = tnp.random.default_rng(0)
    mean = tnp.grad(lambda p: tnp.mean(getattr(rng, name)(p[0], p[1], COUNT)))
    np.testing.assert_allclose(tnp.function(mean)(tnp.asarray([0.7, 2])), slopes, rtol=0.03)


@eager_and_compiled
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("exponential", (-1.0,)),
        ("gamma", (-1.0, 1.0)),
        ("beta", (1.0, 0.0)),
        ("binomial", (-1, 0.5)),
        ("binomial", (1, np.nan)),
        ("multivariate_normal", ([0.0, 0], [[1.0, 2], [2, 1]])),
        ("multivariate_normal", ([0.0, 0], [[1.0, 5], [0, 1]])),
    ],
)
def test_bad_parameters(wrap, name, parameters):
    with pytest.raises(ValueError, match=name):
        draw(wrap, name, *parameters)


@pytest.mark.parametrize(
    ("name", "parameters", "variance"),
    [
        ("binomial", (10**15, 2e-14), 20),
        ("binomial", (10**17, 0.5), 2.5e16),
        ("poisson", (1e15,), 1e15),
    ],
)
def test_huge_counts_have_their_spread(name, parameters, variance):
    assert abs(draw(tnp.function, name, *parameters).var() / variance - 1) < 0.04


@eager_and_compiled
@pytest.mark.parametrize(("a", "b"), [(5e-324, 5e-324), (1e-310, 3e-310), (1e-200, 1e-99)])
def test_beta_of_tiny_parameters_is_a_coin(wrap, a, b):
    drawn = draw(wrap, "beta", a, b)
    assert set(drawn) <= {0, 1}
    assert abs(drawn.mean() - a / (a + b)) < 0.015
    rng = tnp.random.default_rng(0)
    assert wrap(tnp.grad(lambda p: rng.beta(*p, 99).sum()))(np.array([a, b])).tolist() == [0, 0]


@eager_and_compiled
def test_a_gamma_sample_moves_with_its_quantile(wrap):
    def sample(shapes):
        return tnp.jvp(tnp.random.default_rng(0).gamma, (shapes,), (tnp.ones_like(shapes),))

    shapes = np.array([1e-4, 0.01, 0.9, 1, 7, 1000, 0, 1e-300, 1e9, 1e30, 1e300])
    x, slopes = map(np.asarray, wrap(sample)(np.repeat(shapes[:, None], COUNT, 1)))
    for a, row, actual in zip(shapes[:6].tolist(), x, slopes, strict=False):
        for i in np.argsort(row)[[-COUNT // 20, -100, -10, -3, -1]]:
            with mp.workdps(40):
                rank = functools.partial(mp.gammainc, a=0, b=row[i], regularized=True)
                density = mp.mpf(row[i]) ** (mp.mpf(a) - 1) * mp.exp(-row[i]) / mp.gamma(a)
                assert actual[i] == pytest.approx(float(-mp.diff(rank, a) / density), 1e-8, 0)
    assert not np.any([x[6:8], slopes[6:8]])
    np.testing.assert_allclose(slopes[8:], np.sqrt(x[8:] / shapes[8:, None]), rtol=1e-8)


@eager_and_compiled
def test_uniform_over_a_range_whose_width_overflows(wrap):
    drawn = draw(wrap, "uniform", -1e308, 1.5e308) / 1e308
    assert stats.kstest(drawn, stats.uniform(-1, 2.5).cdf).pvalue > 1e-3


@eager_and_compiled
def test_integers_of_a_long_range_are_even(wrap):
    drawn = draw(wrap, "integers", 0, 3 * 2**61)
    assert stats.chisquare(np.bincount(drawn % 3)).pvalue > 1e-3


@eager_and_compiled
@pytest.mark.parametrize("bounds", [(0, np.inf), (-np.inf, 0), (np.nan, 1)])
def test_uniform_needs_finite_bounds(wrap, bounds):
    with pytest.raises(OverflowError, match="finite"):
        draw(wrap, "uniform", *bounds)
