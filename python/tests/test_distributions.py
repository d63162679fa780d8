"""Samples have their distributions, and gradients flow through the continuous ones."""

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
