"""A constant has no tangent, also while a loop carries it or a branch returns it."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled

import tnp


def unrolled(step, carry, xs):
    for x in xs:
        carry = step(carry, x)
    return carry


LOOPS = {
    "scan": lambda step, carry, xs: tnp.scan(lambda c, x: (step(c, x), None), carry, xs)[0],
    "while": lambda step, carry, xs: tnp.while_loop(
        lambda s: s[0] < len(xs), lambda s: (s[0] + 1, step(s[1], xs[s[0]])), (0, carry)
    )[1],
    "nested": lambda step, carry, xs: tnp.fori_loop(
        0, 2, lambda i, c: tnp.fori_loop(0, 2, lambda j, d: step(d, xs[2 * i + j]), c), carry
    ),
}

# The slope of the square root is infinite at the zeros that the carries start from.
STEPS = {
    "first": lambda c, x: (tnp.sqrt(c[0]) + x, c[1]),
    "delayed": lambda c, x: (tnp.sqrt(c[0]) + tnp.sqrt(c[1]), x),
    "composed": lambda c, x: (tnp.sqrt(tnp.sin(c[0]) ** 2 + c[1]) + x, c[0]),
    "power": lambda c, x: (c[0] ** 0.5 + tnp.cbrt(3 * c[1]) + x, c[0]),
    "checkpoint": tnp.checkpoint(lambda c, x: (tnp.sqrt(c[0]) + x, c[1])),
}


@eager_and_compiled
@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
@pytest.mark.parametrize("loop", LOOPS.values(), ids=LOOPS)
def test_forward_mode_through_a_carry_that_starts_as_a_constant(wrap, loop, step):
    xs = tnp.arange(1.0, 5.0)

    def by(loop):
        return lambda xs: loop(step, (tnp.zeros(()), tnp.zeros(())), xs)[0]

    expected = tnp.grad(by(unrolled))(xs)
    assert np.isfinite(expected).all()
    check(wrap(tnp.jacfwd(by(loop)))(xs), expected)


@eager_and_compiled
def test_forward_mode_after_a_branch_that_returns_a_constant(wrap):
    def f(x):
        return tnp.sqrt(tnp.cond(x > 0, lambda: x, lambda: tnp.zeros(())))

    slope = wrap(lambda x: tnp.jvp(f, (x,), (tnp.ones(()),))[1])
    assert [slope(tnp.asarray(x)).item() for x in (4.0, -4.0)] == [0.25, 0]


def test_a_tangent_that_is_present_meets_the_infinite_slope():
    def f(start):
        return tnp.fori_loop(0, 2, lambda _, c: (c[1], tnp.sqrt(c[0])), (start, 0.0))[0]

    assert tnp.jvp(f, (0.0,), (1.0,))[1] == np.inf
