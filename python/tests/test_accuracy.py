"""The math functions on the validation points that NumPy installs with itself."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import eager_and_compiled

import tnp

FOLDER = Path(np.__file__).parent / "_core" / "tests" / "data"
NAMES = [
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctanh",
    "cbrt",
    "cos",
    "cosh",
    "exp",
    "exp2",
    "expm1",
    "log",
    "log10",
    "log1p",
    "log2",
    "sin",
    "sinh",
    "tan",
    "tanh",
]


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", NAMES)
def test_validation_set(wrap, dtype, name):
    lines = (FOLDER / f"umath-validation-set-{name}.csv").read_text(encoding="utf-8").splitlines()
    rows = [line.split(",")[1:] for line in lines if line.startswith(f"np.{dtype},")]
    bits = np.array(
        [[int(field, 0) for field in row] for row in rows], dtype.replace("float", "uint")
    )
    x, expected = (bits[:, column].copy().view(dtype) for column in (0, 1))
    actual = np.asarray(wrap(getattr(tnp, name))(x))
    np.testing.assert_array_equal(np.isnan(actual), np.isnan(expected))
    numbers = ~np.isnan(expected)
    errors = np.testing.assert_array_max_ulp(actual[numbers], expected[numbers], maxulp=4)
    assert x[numbers][errors.ravel() > bits[numbers, 2]].tolist() == []


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("exponent", [-3, -2, -1, 0.5, 2, 3, 4, 5])
def test_powers_by_a_literal(dtype, exponent):
    info = np.finfo(dtype)
    sizes = np.geomspace(float(info.smallest_subnormal), float(info.max) / 2, 3001)
    x = np.concatenate([sizes, -sizes, [0.0, -0.0, np.inf, -np.inf, np.nan]]).astype(dtype)
    with np.errstate(all="ignore"):
        expected = np.power(x.astype("longdouble"), np.full(x.shape, exponent)).astype(dtype)
    actual, numbers = tnp.asarray(x) ** exponent, ~np.isnan(expected)
    np.testing.assert_array_equal(actual, tnp.function(tnp.power)(x, exponent))
    np.testing.assert_array_equal(actual, tnp.jit(tnp.power)(x, exponent))
    np.testing.assert_array_equal(np.isnan(actual), ~numbers)
    np.testing.assert_array_equal(np.signbit(actual)[numbers], np.signbit(expected)[numbers])
    np.testing.assert_array_max_ulp(np.asarray(actual)[numbers], expected[numbers], 1)


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("exponent", [-2, 3, 4])
def test_short_powers_round_correctly(wrap, dtype, exponent):
    x = np.append(np.random.default_rng(0).uniform(-99, 99, 500), 10).astype(dtype)
    expected = np.array([float(Fraction(float(base)) ** exponent) for base in x], dtype)
    np.testing.assert_array_equal(wrap(lambda x: tnp.power(x, exponent))(x), expected)


def test_decades_are_exact():
    assert tnp.logspace(-3, 0, 4).tolist() == [0.001, 0.01, 0.1, 1]
    assert tnp.geomspace(0.001, 1, 4).tolist() == [0.001, 0.01, 0.1, 1]
