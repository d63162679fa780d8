"""The special functions beside SciPy's, over their whole domains."""

import numpy as np
import pytest
import scipy.special
from helpers import eager_and_compiled

import tnp

SIZES = np.concatenate([np.geomspace(1e-30, 1e30, 1500), np.linspace(0, 40, 4001), [np.inf]])
LINE = np.concatenate([SIZES, -SIZES, [np.nan]])
UNIT = np.concatenate([LINE[abs(LINE) < 1.1], 1 - np.geomspace(1e-16, 1, 500), [np.nan]])
DOMAINS = dict.fromkeys(["erf", "erfc", "ndtr", "expit", "gammaln", "digamma"], LINE)
DOMAINS |= dict.fromkeys(["erfinv", "ndtri", "logit"], UNIT)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", DOMAINS)
def test_accuracy(name, dtype):
    x, info = DOMAINS[name].astype(dtype), np.finfo(dtype)
    actual = np.asarray(getattr(tnp.special, name)(x))
    expected = getattr(scipy.special, name)(x.astype(float))
    if name == "gammaln":
        expected[np.isinf(x)] = np.inf  # as in C
    finite = abs(expected) <= info.max
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(actual[~finite], expected[~finite].astype(dtype))
    x, actual, expected = x[finite].astype(float), actual[finite], expected[finite]
    # SciPy's own error grows in the normal tail and near poles, and is absolute about zeros.
    size = abs(expected)
    if name in ("erfc", "ndtr"):
        size *= 1 + np.minimum(abs(x), 40) ** 2 / 8
    if name in ("gammaln", "digamma"):
        size += np.log(3 + abs(x))
    if name == "digamma":
        size[x < 0] += np.sin(np.pi * (x - np.rint(x))[x < 0]) ** -2
    assert x[abs(actual - expected) > 16 * info.eps * size + 4 * info.tiny].tolist() == []


def test_logsumexp_of_infinities():
    rows = np.array([[-np.inf, -np.inf], [np.inf, 1], [-np.inf, 1e300], [np.nan, 0], [0, -50]])
    np.testing.assert_allclose(
        tnp.special.logsumexp(rows, 1), scipy.special.logsumexp(rows, 1), rtol=1e-15
    )
    slope = tnp.grad(tnp.special.logsumexp)(tnp.asarray([-np.inf, 1000, 1000]))
    assert slope.tolist() == [0, 0.5, 0.5]


@eager_and_compiled
@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([0, -50], [1, 1], np.exp(-50)),
        ([0, -50], [1, -2], -2 * np.exp(-50)),
        ([0, 0, -50], [0.5, 0.5, 1], np.exp(-50)),
        ([0, -800], [1e-300, 1e300], np.log(1e300) - 800),
        ([0, 0, 0], [3, -2, -1], -np.inf),
        ([2, np.inf, np.nan], [1, 0, 0], 2),
        ([2, np.inf], [1, 1], np.inf),
        ([2, 3], [0, 0], -np.inf),
    ],
)
def test_weighted_logsumexp_keeps_its_terms(wrap, a, b, expected):
    actual = wrap(lambda a, b: tnp.special.logsumexp(a, b=b))(*np.array([a, b], float))
    np.testing.assert_allclose(actual, expected, rtol=1e-14)
