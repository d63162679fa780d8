"""First, second and third derivatives beside mpmath's, where formulas cancel or overflow."""

import contextlib
import functools
import itertools
import math
import re
from collections import namedtuple

import mpmath as mp
import numpy as np
import pytest
import scipy.special
from helpers import check, eager_and_compiled
from table import ELEMENTWISE

import tnp

# In epsilons of the derivative, and of what rounding the point would change in it.
TOLERANCE = 64


def signed(*sizes):
    return [*sizes, *(-size for size in sizes)]


def pairs(first, second):
    return list(itertools.product(first, second))


TINY = [1e-30, 1e-12, 1e-7, 1e-3]
LARGE = [1e3, 1e7, 1e12, 1e30, 1e100, 1e155, 1e300]
UNIT = [0, *signed(*TINY, 0.3, 0.7, 0.71, 0.999, 1 - 2**-20)]
NEAR = [*UNIT, *signed(1, 1.5, 3, 5.5, 9, 12, 20, 26, 40, 80, 300, 700)]
LINE = [*NEAR, *signed(*LARGE)]
POSITIVE = [1e-300, 1e-100, *TINY, 0.3, 1, 2.5, *LARGE]
CHANCES = [*TINY, 0.24, 0.26, 0.5, 0.5 + 2**-20, 0.9, 1 - 2**-20]
POLES = [n + gap for n in (0, -1, -2, -30) for gap in signed(2**-18, 2**-9, 0.25, 0.3)]
GAMMA = [*POSITIVE, 1.4616, 2, 8.9, 9.1, *POLES, -0.5, -1.5, -2.5, -10.5, -1000.5]
SIZES = [1e-90, 1e-11, 0.75, 3, 1e7, 1e30, 1e200]
PLANE = pairs([0, -1.5, *SIZES], [-0.4, *SIZES])
POWERS = pairs([1e-11, 0.5, 1, 3, 1e7], [-2, -0.5, 0, 1e-7, 0.5, 1, 2, 3.5])
GAPS = [(x + gap, x) for x in (0, -3) for gap in [0, *signed(1e-7, 0.5, 1.5, 20, 80, 700)]]
LOGITS = [(1, 1, 1), (1, 2, 0.5), (0, -20, -50), (-60, 0, -600), (0, -1e30, -30), (900, 900, 0)]


def factors(*sizes):
    return [
        order
        for huge in sizes
        for row in [(0, huge, 1 / huge, 2), (0, 0, 3, 0), (0, huge, 0, 1), (1, 1 / huge, 1, 1)]
        for order in (row, row[::-1], row[1:] + row[:1])
    ]


FACTORS = factors(1e3, 1e30, 1e200)


def inverse(f, slope, guess):
    def newton(y):
        x = mp.mpf(guess(float(y)))
        for _ in range(5):
            x -= (f(x) - y) / slope(x)
        return x

    return newton


def slope_of_erf(x):
    return 2 * mp.exp(-x * x) / mp.sqrt(mp.pi)


def log_sum(*terms):
    return mp.log(sum(map(mp.exp, terms)))


# A difference quotient needs many digits to see a tiny derivative of a function that is not tiny.
Case = namedtuple("Case", "definition points digits", defaults=[700])

# The operands of an expression are `x` and `y`, or all of them as the vector `v`.
CASES = {
    "arccos(x)": Case(mp.acos, UNIT),
    "arccosh(x)": Case(mp.acosh, [1 + 2**-20, 1.5, *LARGE]),
    "arcsin(x)": Case(mp.asin, UNIT),
    "arcsinh(x)": Case(mp.asinh, LINE),
    "arctan(x)": Case(mp.atan, LINE),
    "arctanh(x)": Case(mp.atanh, UNIT),
    "cbrt(x)": Case(lambda x: mp.sign(x) * mp.cbrt(abs(x)), signed(*POSITIVE)),
    "cos(x)": Case(mp.cos, NEAR),
    "cosh(x)": Case(mp.cosh, NEAR),
    "exp(x)": Case(mp.exp, NEAR),
    "exp2(x)": Case(lambda x: 2**x, NEAR),
    "expm1(x)": Case(mp.expm1, NEAR),
    "i0(x)": Case(lambda x: mp.besseli(0, x), NEAR, 300),
    "log(x)": Case(mp.log, POSITIVE),
    "log10(x)": Case(mp.log10, POSITIVE),
    "log1p(x)": Case(mp.log1p, UNIT + LARGE),
    "log2(x)": Case(lambda x: mp.log(x, 2), POSITIVE),
    "reciprocal(x)": Case(lambda x: 1 / x, signed(*POSITIVE)),
    "sin(x)": Case(mp.sin, NEAR),
    "sinc(x)": Case(mp.sincpi, [*NEAR, 0.1, 0.63, 0.64]),
    "sinh(x)": Case(mp.sinh, NEAR),
    "sqrt(x)": Case(mp.sqrt, POSITIVE),
    "square(x)": Case(lambda x: x * x, NEAR),
    "tan(x)": Case(mp.tan, [*NEAR, 1.5707, -1.5709]),
    "tanh(x)": Case(mp.tanh, LINE),
    "power(x, 1.0)": Case(lambda x: x, NEAR),
    "power(x, 3)": Case(lambda x: x**3, UNIT[1:] + LARGE[:3]),
    "arctan2(x, y)": Case(mp.atan2, [(x, y) for x, y in PLANE if x or y > 0]),
    "divide(x, y)": Case(lambda x, y: x / y, PLANE),
    "float_power(x, y)": Case(mp.power, POWERS),
    "hypot(x, y)": Case(mp.hypot, PLANE),
    "logaddexp(x, y)": Case(log_sum, GAPS),
    "logaddexp2(x, y)": Case(lambda x, y: mp.log(2**x + 2**y, 2), GAPS),
    "multiply(x, y)": Case(lambda x, y: x * y, PLANE, 1000),
    "power(x, y)": Case(mp.power, POWERS),
    "special.digamma(x)": Case(mp.digamma, GAMMA, 150),
    "special.erf(x)": Case(mp.erf, NEAR + LARGE),
    "special.erfc(x)": Case(mp.erfc, NEAR + LARGE[:4]),
    "special.erfinv(x)": Case(inverse(mp.erf, slope_of_erf, scipy.special.erfinv), UNIT, 250),
    "special.expit(x)": Case(mp.sigmoid, LINE),
    "special.gammaln(x)": Case(lambda x: mp.loggamma(x).real, GAMMA, 150),
    "special.logit(x)": Case(lambda p: mp.log(p / (1 - p)), CHANCES),
    "special.multigammaln(x, 2)": Case(
        lambda x: mp.loggamma(x) + mp.loggamma(x - 0.5), [0.5 + 2**-20, 1, 7, *LARGE], 150
    ),
    "special.ndtr(x)": Case(mp.ncdf, NEAR + LARGE[:4]),
    "special.ndtri(x)": Case(inverse(mp.ncdf, mp.npdf, scipy.special.ndtri), CHANCES, 250),
    "special.xlogy(x, y)": Case(lambda x, y: x * mp.log(y), pairs([0, -1.5, *SIZES], SIZES)),
    "special.logsumexp(v)": Case(log_sum, LOGITS),
    "special.logsumexp(v[:2], b=v[2:])": Case(
        lambda x, y, p, q: mp.log(p * mp.exp(x) + q * mp.exp(y)),
        [(0, -50, 1, 1), (1, 0, 2, -1), (0, 20, 3, 0), (0, 100, 1, 0), (0, -30, 1e-9, 1e9)],
    ),
    "special.softmax(v)[0]": Case(lambda *v: mp.exp(v[0] - log_sum(*v)), LOGITS),
    "special.log_softmax(v)[0]": Case(lambda *v: v[0] - log_sum(*v), LOGITS),
    "linalg.norm(v)": Case(mp.hypot, [(x * size, size) for x in (0, 0.4, -2) for size in SIZES]),
    "prod(v)": Case(lambda *v: math.prod(v), FACTORS, 1500),
    "cumprod(v)[-1]": Case(lambda *v: math.prod(v), FACTORS, 1500),
    "cumprod(v)[1]": Case(lambda *v: v[0] * v[1], FACTORS, 1500),
    "v[:1].at[[0, 0, 0]].multiply(v[1:])[0]": Case(lambda *v: math.prod(v), factors(1e3, 1e30)),
}


def partials(f, point):
    """Central differences: a function from a tuple of operands' positions to that derivative."""
    near_zero = 1e-30 * min(abs(x) or 1 for x in [*point, 1])
    steps = [mp.mpf(abs(x) or near_zero) / 10**20 for x in point]

    @functools.cache
    def difference(offsets, positions):
        if not positions:
            return f(*(x + k * step for x, k, step in zip(point, offsets, steps, strict=True)))
        i, *rest = positions
        ahead, behind = (
            difference((*offsets[:i], offsets[i] + k, *offsets[i + 1 :]), tuple(rest))
            for k in (1, -1)
        )
        return (ahead - behind) / (2 * steps[i])

    return lambda positions: difference((0,) * len(point), tuple(sorted(positions)))


@functools.cache
def expectations(expression, dtype):
    """The points that `dtype` holds, and for each order the derivatives and their sensitivities."""
    definition, points, digits = CASES[expression]
    info, points = np.finfo(dtype), np.reshape(points, (len(points), -1))
    is_held = (points == 0) | (abs(points) > info.tiny) & (abs(points) < info.max)
    points = points[is_held.all(1)].astype(dtype)
    operands, orders = range(points.shape[1]), [[], [], [], []]
    with mp.workdps(digits):
        for point in points.tolist():
            partial = partials(definition, point)
            for order, found in enumerate(orders):
                for at in itertools.product(operands, repeat=order):
                    moved = sum(abs(x * partial((*at, i))) for i, x in enumerate(point))
                    found.append((float(partial(at)), float(moved)))
    return points, [np.reshape(found, (len(points), -1, 2)).T for found in orders]


def function_of(expression):
    return lambda v: eval(expression, vars(tnp) | {"v": v, "x": v[0], "y": v[-1]})


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("differentiate", "wrap"),
    [(tnp.jacrev, lambda f: f), (tnp.jacfwd, tnp.function)],
    ids=["reverse-eager", "forward-compiled"],
)
@pytest.mark.parametrize("expression", CASES)
def test_hard_points(expression, differentiate, wrap, dtype):
    points, (values, *orders) = expectations(expression, dtype)
    derivatives = [differentiate(function_of(expression))]
    while len(derivatives) < len(orders):
        derivatives.append(differentiate(derivatives[-1]))
    results = wrap(tnp.vmap(lambda v: [f(v) for f in derivatives]))(points)
    info, wrong = np.finfo(dtype), []
    # The chain rule cannot recover from an infinity, so a point counts until something overflows.
    is_in_range = abs(values[0, 0]) < info.max
    for order, (result, (expected, moved)) in enumerate(zip(results, orders, strict=True), 1):
        actual = np.reshape(np.asarray(result), (len(points), -1)).T
        is_in_range &= (abs(expected) < info.max).all(0)
        with np.errstate(invalid="ignore", over="ignore"):
            allowed = TOLERANCE * (info.eps * (abs(expected) + moved) + info.tiny)
            is_wrong = ~(abs(actual - expected) <= allowed) & is_in_range
        wrong += [
            f"order {order}, entry {i} at {points[j]}: {actual[i, j]} for {expected[i, j]}"
            for i, j in np.argwhere(is_wrong)
        ]
    assert not wrong, "\n".join(wrong)


def is_curved(name):
    """Whether the function of that name has a second derivative other than zero."""
    for operands in ["x", "x, y", "x, 2"]:
        with contextlib.suppress(TypeError):
            f = function_of(f"{name}({operands})")
            hessian = tnp.hessian(lambda v, f=f: sum(1.0 * y for y in tnp.tree.leaves(f(v))))
            return bool(tnp.any(hessian(tnp.asarray([0.7, 0.4])) != 0))
    return False


def test_every_curved_function_has_a_case():
    names = {*re.findall(r"(?<![.\w])(\w+)\(", " ".join(ELEMENTWISE)), "i0"} - {"where"}
    covered = {expression.partition("(")[0] for expression in CASES}
    special = {f"special.{name}" for name in dir(tnp.special) if not name.startswith("_")}
    assert special <= covered
    assert is_curved("sin")
    assert sorted(filter(is_curved, names - covered)) == []


@eager_and_compiled
@pytest.mark.parametrize(("dtype", "huge"), [("float32", 2.0**100), ("float64", 2.0**700)])
def test_products_whose_parts_overflow(wrap, dtype, huge):
    def gradient(f, *factors):
        return wrap(tnp.grad(f))(np.array(factors, dtype)).tolist()

    for product in [
        tnp.prod,
        lambda v: tnp.cumprod(v)[-1],
        lambda v: v[:1].at[tnp.zeros(len(v) - 1, int)].multiply(v[1:])[0],
    ]:
        assert gradient(product, 0, huge, huge) == [np.inf, 0, 0]
        assert gradient(product, huge, huge) == [huge, huge]
        assert gradient(product, 1 / huge, 1 / huge) == [1 / huge, 1 / huge]
        assert gradient(product, *[huge, 1 / huge] * 2) == [1 / huge, huge] * 2
        assert gradient(product, 1 / huge, huge, huge, 0) == [0, 0, 0, huge]


@eager_and_compiled
def test_no_finite_derivative_at_a_pole(wrap):
    slopes = wrap(tnp.vmap(tnp.grad(tnp.special.digamma)))(tnp.asarray([0.0, -1, -7]))
    assert not tnp.isfinite(slopes).any()


@eager_and_compiled
def test_the_tails_of_complex_tangents(wrap):
    z = np.array([0.1 + 0.2j, 1 + 30j, 1 - 30j, 30 + 1j, -30 + 1j, 2j])
    for f, expected in [(tnp.tan, np.cos(z) ** -2), (tnp.tanh, np.cosh(z) ** -2)]:
        slopes = wrap(lambda z, f=f: tnp.jvp(f, (z,), (tnp.ones_like(z),))[1])(z)
        np.testing.assert_allclose(slopes, expected, rtol=1e-14)


@eager_and_compiled
@pytest.mark.parametrize("power", [2, 3, 10, 1.5])
@pytest.mark.parametrize(("dtype", "huge"), [("float32", 1e30), ("float64", 1e200)])
def test_norms_whose_powers_overflow(wrap, dtype, huge, power):
    x = np.array([0, 3, -4], dtype)
    slopes = np.sign(x) * (abs(x) / np.linalg.norm(x, power)) ** (power - 1)
    for scale in (huge, 1 / huge):
        check(wrap(tnp.grad(lambda x: tnp.linalg.norm(x, power)))(x * scale), slopes)
    check(wrap(tnp.grad(lambda x: tnp.linalg.norm(x, power)))(0 * x), 0 * slopes)


def test_the_slope_of_tanh_shares_its_exponential():
    def count_of_fmas(f):
        return tnp.function(f).ir(np.ones(64, "float32"), stage="llvm").count("@llvm.fma")

    assert count_of_fmas(lambda x: tnp.jvp(tnp.tanh, (x,), (x,))) == count_of_fmas(tnp.tanh)


@eager_and_compiled
@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 7, 16, 37, 63])
def test_running_products_of_any_length(wrap, count):
    x = np.random.default_rng(count).uniform(0.5, 2, (count, 2))
    expected = np.cumsum(np.cumprod(x, 0)[::-1], 0)[::-1] / x
    check(wrap(tnp.grad(lambda x: tnp.cumprod(x, 0).sum()))(x), expected)


def test_the_slope_of_tanh_needs_no_tanh():
    assert "math.tanh" in tnp.function(tnp.tanh).ir(np.ones(9), stage="linalg")
    slope = tnp.function(tnp.vmap(tnp.grad(tnp.tanh)))
    assert "math.tanh" not in slope.ir(np.ones(9), stage="linalg")
