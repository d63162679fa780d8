"""The complex elementary functions: each part's error, and C99's values at the special points."""

import mpmath
import numpy as np
import pytest
from helpers import eager_and_compiled

import tnp

NAMES = ["sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
NAMES += ["asin", "acos", "atan", "asinh", "acosh", "atanh"]
SPECIAL = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.5, -2.5, 1e300, np.inf, -np.inf, np.nan]


def hard_points():
    """Points of all sizes, on the unit circle, and beside the branch points."""
    rng = np.random.default_rng(0)

    def scattered(lowest, highest):
        parts = 10 ** rng.uniform(lowest, highest, (60, 2)) * rng.choice([-1, 1], (60, 2))
        return parts.view("complex128").ravel()

    circle = np.exp(1j * rng.uniform(-np.pi, np.pi, 60))
    beside = rng.choice([1, -1, 1j, -1j], 60) + scattered(-15, -1)
    large = [710 + 1j, 1 + 710j, 1400 + 1e-305j, 1e-305 - 1400j]
    return np.concatenate([scattered(-1, 1), scattered(-20, 2.8), circle, beside, large])


def parts_of(z):
    return np.asarray(z).view("float64")


@pytest.mark.parametrize("name", NAMES)
def test_each_part_is_accurate(name):
    z = hard_points()
    with mpmath.workprec(2400):
        expected = parts_of([complex(getattr(mpmath, name)(mpmath.mpc(each))) for each in z])
    np.testing.assert_array_max_ulp(parts_of(getattr(tnp, name)(z)), expected, 6)


@eager_and_compiled
@pytest.mark.parametrize("name", NAMES)
def test_special_values(wrap, name):
    z = np.array([complex(x, y) for x in SPECIAL for y in SPECIAL])
    with np.errstate(all="ignore"):
        expected = parts_of(getattr(np, name)(z))
    actual = parts_of(wrap(getattr(tnp, name))(z))
    np.testing.assert_allclose(abs(actual), abs(expected), rtol=1e-14)
    # C99 leaves some signs open where a part of the argument or of the result is NaN.
    has_sign = np.repeat(~np.isnan(z) & ~np.isnan(expected.view("complex128")), 2)
    np.testing.assert_array_equal(np.signbit(actual)[has_sign], np.signbit(expected)[has_sign])


@pytest.mark.parametrize("name", [*NAMES, "expm1", "log1p", "power"])
def test_no_lane_depends_on_its_neighbours(name):
    def f(z):
        return (
            tnp.power(z, tnp.where(z.real > 0, 3, z)) if name == "power" else getattr(tnp, name)(z)
        )

    z = np.random.default_rng(0).permutation(np.append(hard_points(), [1e200, 0, np.inf] * 9))
    alone = tnp.function(f)
    np.testing.assert_array_equal(parts_of(f(z)), parts_of([complex(alone(each)) for each in z]))
