"""Statistics of long, narrow and masked data."""

import math

import numpy as np
import pytest
from helpers import check, eager_and_compiled

import tnp

MASKED = {
    **{
        name: lambda x, keep, name=name, **options: getattr(tnp, name)(x, where=keep, **options)
        for name in ["sum", "prod", "mean", "var", "std", "nansum", "nanmean", "nanvar", "nanstd"]
    },
    "max": lambda x, keep, **options: tnp.max(x, where=keep, initial=0, **options),
    "min": lambda x, keep, **options: tnp.min(x, where=keep, initial=99, **options),
}


def assert_ignores(wrap, f, whole, junk):
    """The first two derivatives of `f` are those of `whole` without the element `junk`."""
    x, kept = np.array([2, junk, 8, 3]), [0, 2, 3]
    for derivative in [tnp.grad, tnp.jacfwd, tnp.hessian]:
        actual = np.asarray(wrap(derivative(f))(x))
        expected = np.zeros_like(actual)
        expected[np.ix_(*[kept] * actual.ndim)] = derivative(whole)(x[kept])
        np.testing.assert_allclose(actual, expected, atol=1e-14, equal_nan=False)


@eager_and_compiled
@pytest.mark.parametrize("junk", [np.nan, np.inf, 1e308])
@pytest.mark.parametrize("name", MASKED)
def test_what_where_leaves_out_reaches_no_derivative(wrap, name, junk):
    assert_ignores(wrap, lambda x: MASKED[name](x, x < 9), getattr(tnp, name), junk)


@eager_and_compiled
@pytest.mark.parametrize("name", MASKED)
def test_a_row_that_is_left_out_has_no_gradient(wrap, name):
    x = np.array([[2, 8], [np.nan, np.nan]])
    slopes = wrap(tnp.grad(lambda x: MASKED[name](x, ~tnp.isnan(x), axis=1)[0]))(x)
    check(slopes, [tnp.grad(getattr(tnp, name))(x[0]), [0, 0]])


@eager_and_compiled
@pytest.mark.parametrize(
    "name",
    [
        "sum",
        "prod",
        "mean",
        "var",
        "std",
        "max",
        "min",
        "median",
        "cumsum",
        "cumprod",
        "quantile",
        "percentile",
    ],
)
def test_a_skipped_nan_reaches_no_derivative(wrap, name):
    def last(f):
        return lambda x: tnp.ravel(f(x, 0.7) if name.endswith("ile") else f(x))[-1]

    assert_ignores(wrap, last(getattr(tnp, f"nan{name}")), last(getattr(tnp, name)), np.nan)


@eager_and_compiled
@pytest.mark.parametrize(
    ("dtype", "count"), [("float16", 5000), ("bfloat16", 5120), ("float32", 20_000_000)]
)
def test_histogram_of_narrow_weights(wrap, dtype, count):
    def f(one):
        weights = tnp.broadcast_to(one, count)
        return tnp.histogram(tnp.zeros(count, "int8"), [0, 1], weights=weights)[0]

    total = wrap(f)(tnp.ones((), dtype))
    assert (total.dtype, total.tolist()) == (dtype, [count])


@eager_and_compiled
@pytest.mark.parametrize(
    "tally",
    [
        lambda i, w: tnp.bincount(i, w, length=3),
        lambda i, w: tnp.histogram(i, 3, weights=w)[0],
        lambda i, w: tnp.histogram(i, 3, weights=w * 1j)[0].imag,
        lambda i, w: tnp.histogram2d(i, i, (3, 1), weights=w)[0].ravel(),
    ],
)
def test_tallies_are_as_accurate_as_sums(wrap, tally):
    places = np.arange(300_000) % 3
    weights = np.array([0.1, 1e-30, -3.3e30])[places]
    expected = [math.fsum(weights[first::3]) for first in range(3)]
    np.testing.assert_allclose(wrap(tally)(places, weights), expected, rtol=1e-15)
    check(wrap(tnp.grad(lambda w: tally(places, w) @ np.arange(3.0)))(weights), 1.0 * places)


@eager_and_compiled
def test_a_weight_that_is_not_finite_stays_in_its_bin(wrap):
    weights = np.array([np.inf, np.nan, 1e308, 1, *[0.5] * 200])
    totals = wrap(lambda w: tnp.bincount(np.minimum(np.arange(204), 3), w))(weights)
    check(totals, [np.inf, np.nan, 1e308, 101])


@eager_and_compiled
def test_counts_beyond_the_range_of_float16(wrap):
    x = tnp.ones(2**17, "float16")

    def tied(x):
        return tnp.zeros(1, x.dtype).at[tnp.zeros(len(x), int)].max(x)[0]

    def f(x):
        means = [tnp.average(x, weights=x), tnp.mean(x, where=x > 0), tnp.var(x, where=x > 0) + 1]
        density = tnp.histogram(x, [1, 2], weights=x, density=True)[0][0]
        return [*means, density, *(tnp.grad(g)(x).sum() for g in (tnp.max, tied))]

    assert [result.item() for result in wrap(f)(x)] == [1] * 6


def test_weighted_quantiles_do_not_pair_each_term_with_each_fraction():
    def f(a, q):
        return tnp.quantile(a, q, method="inverted_cdf", weights=a)

    a, q = np.random.default_rng(0).random(777), np.linspace(0, 1, 333)
    check(f(a, q), np.quantile(a, q, method="inverted_cdf", weights=a))
    assert "333x777" not in tnp.function(f).ir(a, q)


@eager_and_compiled
@pytest.mark.parametrize("name", ["nanvar", "nanstd"])
def test_a_row_without_degrees_of_freedom_has_no_gradient(wrap, name):
    f, x = getattr(tnp, name), np.array([[1, 2, np.nan], [1, np.nan, np.nan]])
    slopes = wrap(tnp.grad(lambda x: tnp.nansum(f(x, axis=1, ddof=1))))(x)
    check(slopes, [tnp.grad(lambda x: f(x, ddof=1))(x[0]), [0, 0, 0]])


@eager_and_compiled
def test_variance_in_an_integer_dtype(wrap):
    x = np.array([[1, 2, 2, 2, 6], [-9, 0, 0, 1, 4], [0, 1, 1, 1, 0], [0, 2, 2, 2, 2]])
    for a in x, x * 1.25:
        check(wrap(lambda a: tnp.var(a, 1, dtype="int32"))(a), np.var(a, 1, dtype="int32"))


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(
    "options",
    [
        *({"method": name} for name in ["lower", "higher", "midpoint", "averaged_inverted_cdf"]),
        {"method": "inverted_cdf", "weights": np.ones(10)},
    ],
)
def test_quantiles_round_as_their_fractions_do(wrap, dtype, options):
    a = np.arange(10.0 if "cdf" in options["method"] else 11.0)
    q = np.arange(11, dtype=dtype) / 10
    check(wrap(lambda a, q: tnp.quantile(a, q, **options))(a, q), np.quantile(a, q, **options))


@eager_and_compiled
@pytest.mark.parametrize("junk", [np.nan, np.inf])
@pytest.mark.parametrize("last", [4.0, 5.0], ids=["even", "uneven"])
def test_differences_between_even_coordinates_skip_the_middle(wrap, junk, last):
    f, x = np.array([1, 2, junk, 4, 5]), np.array([0, 1, 2, 3, last])
    slope = wrap(tnp.gradient)(f, x)[2]
    assert slope == 1 if last == 4 else np.isnan(slope)
