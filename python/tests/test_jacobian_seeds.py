"""The zeros of a Jacobian's seeds are exact: they make no NaN of another input's slope."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled

import tnp

inf, nan = np.inf, np.nan
both_modes = pytest.mark.parametrize("jacobian", [tnp.jacfwd, tnp.jacrev])

# Each is a function, a point and the Jacobian there.
CASES = {
    "power of a negative base": (lambda p: p[0] ** p[1], [-2, 2], [-4, nan]),
    "powers of rows": (lambda p: (p[:2] ** p[2:]).sum(), [-2, 1, 3, 2], [12, 2, nan, 0]),
    "a root beside a term": (lambda p: tnp.sqrt(p[0]) + 3 * p[1], [0, 1], [inf, 3]),
    "roots": (tnp.sqrt, [0, 4], [[inf, 0], [0, 0.25]]),
    "a NaN": (tnp.sin, [nan, 0], [[nan, 0], [0, 1]]),
    "gathered": (lambda p: tnp.log(p[np.array([1, 0])]), [0, 2], [[0, 0.5], [inf, 0]]),
    "summed": (lambda p: tnp.sqrt(p[:2].sum()) - p[2], [1, -1, 5], [inf, inf, -1]),
    "running": (lambda p: tnp.sqrt(tnp.cumsum(p)), [0, 4], [[inf, 0], [0.25, 0.25]]),
    "joined": (lambda p: tnp.sqrt(tnp.append(p, 0)), [1, 4], [[0.5, 0], [0, 0.25], [0, 0]]),
    "updated": (lambda p: tnp.sqrt(tnp.zeros(2).at[1].set(p[0])), [4], [[0], [0.25]]),
}


@eager_and_compiled
@both_modes
@pytest.mark.parametrize("name", CASES)
def test_an_input_that_stays_adds_nothing(wrap, jacobian, name):
    f, point, expected = CASES[name]
    check(wrap(jacobian(f))(np.array(point, float)), np.array(expected, float))


@eager_and_compiled
def test_a_hessian(wrap):
    curvature = wrap(tnp.hessian(lambda p: p[0] ** p[1]))(np.array([-2.0, 3]))
    check(curvature, [[-12, nan], [nan, nan]])


def test_a_tapes_jacobian():
    x = tnp.asarray([0.0, 4])
    with tnp.GradientTape() as tape:
        tape.watch(x)
        y = tnp.sqrt(x)
    check(tape.jacobian(y, x), [[inf, 0], [0, 0.25]])


@eager_and_compiled
@both_modes
def test_a_zero_that_was_computed_is_not_exact(wrap, jacobian):
    check(wrap(jacobian(lambda p: tnp.sqrt(p * p)))(np.array([0.0, 2])), [[nan, 0], [0, 1]])


def test_the_hessian_of_a_polynomial_needs_no_masks():
    curvature = tnp.function(tnp.hessian(lambda v: ((v[1:] - v[:-1] ** 2) ** 2).sum()))
    assert "ndarray.select" not in curvature.ir(np.ones(5), stage="ndarray")
