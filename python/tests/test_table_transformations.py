"""Every function of the table under differentiation and under a map."""

import warnings

import numpy as np
import pytest
from table import DYNAMIC, ELEMENTWISE, FIXED, REFERENCE, STATIC, Call, smooth_operands

import tnp

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def as_function(expression):
    """The names of its operands, and the expression as a function of those to its arrays."""
    call = Call(expression.replace("arccosh(", "arccosh(1 + "))
    free = [name for name in call.names if name not in FIXED]

    def f(*arrays, module=tnp):
        given = FIXED | dict(zip(free, arrays, strict=True))
        results = call(module, [module.asarray(given[name]) for name in call.names])
        return [module.asarray(leaf) for leaf in tnp.tree.leaves(results)]

    return free, f


def numpy_results(expression, dtype):
    names, f = as_function(expression)
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            return f(*map(smooth_operands(dtype).get, names), module=REFERENCE) if names else []
    except (IndexError, TypeError, ValueError):
        return []


def is_smooth(x):
    return x.dtype in ("float64", "complex128")


DIFFERENTIABLE = [
    (expression, dtype)
    for expression in ELEMENTWISE + STATIC + DYNAMIC
    for dtype in ("float64", "complex128")
    if any(map(is_smooth, numpy_results(expression, dtype)))
]
MAPPABLE = [
    (expression, dtypes[0])
    for expression in ELEMENTWISE + STATIC
    if (dtypes := [d for d in ("float64", "int64") if numpy_results(expression, d)])
]


@pytest.mark.parametrize(("expression", "dtype"), DIFFERENTIABLE)
def test_gradient(expression, dtype):
    names, whole = as_function(expression)
    points, steps = ([smooth_operands(dtype, seed)[name] for name in names] for seed in (0, 1))

    def f(*arrays):
        return [y for y in whole(*arrays) if is_smooth(y)]

    def moved(h):
        return f(*(x + h * dx for x, dx in zip(points, steps, strict=True)))

    def pairing(xs, ys):
        return sum(np.nansum(np.conj(x) * np.asarray(y)).real for x, y in zip(xs, ys, strict=True))

    values, tangents = tnp.jvp(f, tuple(points), tuple(steps))
    h = 1e-6
    for tangent, ahead, behind in zip(tangents, moved(h), moved(-h), strict=True):
        slope = np.asarray(ahead - behind) / (2 * h)
        np.testing.assert_allclose(
            np.where(np.isnan(slope), np.nan, tangent), slope, rtol=1e-6, atol=1e-7
        )
    rng = np.random.default_rng(0)
    weights = [rng.random(y.shape) * (1 + 0.5j if y.dtype.kind == "c" else 1) for y in values]
    pulled = tnp.vjp(f, *points)[1](weights)
    np.testing.assert_allclose(
        pairing(steps, pulled), pairing(weights, tangents), rtol=1e-11, atol=1e-12
    )


@pytest.mark.parametrize(("expression", "dtype"), MAPPABLE)
def test_map(expression, dtype):
    names, f = as_function(expression)
    rows = [[smooth_operands(dtype, seed)[name] for name in names] for seed in range(3)]
    mapped = tnp.vmap(f)(*map(np.stack, zip(*rows, strict=True)))
    for actual, *each in zip(mapped, *(f(*row) for row in rows), strict=True):
        np.testing.assert_allclose(actual, np.stack(each), rtol=1e-12, atol=1e-14, strict=True)
