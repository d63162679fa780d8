"""Under a single eager derivative, a function with a custom rule runs on values."""

import numpy as np
import pytest
import scipy.linalg
import scipy.special
from helpers import check, sample

import tnp


def taped(f, x):
    with tnp.GradientTape() as tape:
        tape.watch(x)
        y = f(x)
    return tape.gradient(y, x)


REVERSE = {
    "grad": lambda f, x: tnp.grad(f)(x),
    "vjp": lambda f, x: tnp.vjp(f, x)[1](1.0)[0],
    "jacrev": lambda f, x: tnp.jacrev(f)(x),
    "tape": taped,
}
BOTH = {**REVERSE, "jacfwd": lambda f, x: tnp.jacfwd(f)(x)}


@pytest.mark.parametrize("derivative", BOTH.values(), ids=BOTH)
def test_a_function_and_its_rule_may_use_scipy_and_if(derivative):
    calls = []

    @tnp.custom_jvp
    def j1(x):
        return scipy.special.j1(x)

    j1.defjvp(lambda *_: pytest.fail("no first derivative needs it"))

    @tnp.custom_jvp
    def j0(x):
        calls.append(float(x))
        return scipy.special.j0(x) if x > 0 else 0.0

    @j0.defjvp
    def _(primals, tangents):
        (x,), (dx,) = primals, tangents
        return j0(x), (-j1(x / 2 + x / 2) if x > 0 else 0.0) * dx

    check(derivative(lambda x: j0(2 * x), tnp.asarray(0.75)), -2 * scipy.special.j1(1.5))
    check(derivative(j0, tnp.asarray(-1.0)), 0.0)
    assert calls == [1.5, -1]


@pytest.mark.parametrize("derivative", REVERSE.values(), ids=REVERSE)
def test_bwd_may_read_its_cotangent(derivative):
    a = sample(3, 3) + 9 * np.eye(3)
    solve = tnp.custom_vjp(lambda b, count: scipy.linalg.solve(a, b))

    def fwd(b, count):
        return solve(b, count), scipy.linalg.lu_factor(a)

    def bwd(factors, g):
        return scipy.linalg.lu_solve(factors, g / 2 if g[0] > 1 else g, trans=1), None

    solve.defvjp(fwd, bwd)
    gradient = derivative(lambda b: 4 * solve(b, 1).sum(), tnp.ones(3))
    check(gradient, np.linalg.solve(a.T, np.full(3, 2.0)))


def test_a_gradient_still_reaches_the_closure():
    def loss(w, x):
        f = tnp.custom_jvp(lambda x: w * float(x))
        f.defjvp(lambda p, t: (f(*p), 7 * t[0]))
        return f(x)

    assert tnp.grad(loss, argnums=(0, 1))(2.0, 3.0) == (3, 7)


def test_the_rule_gets_the_functions_draws():
    noisy = tnp.custom_vjp(lambda x: x * tnp.random.rand())
    noisy.defvjp(lambda x: (x * (k := tnp.random.rand()), k), lambda k, g: (k * g,))
    results = []
    for wrap in (lambda f: f, tnp.function):
        tnp.random.seed(3)
        value, slope = wrap(tnp.value_and_grad(noisy))(tnp.asarray(1.0))
        assert value == slope
        results.append((value.item(), tnp.random.rand().item()))
    assert results[0] == results[1]


def test_a_second_derivative_is_never_lost_in_silence():
    square = tnp.custom_jvp(lambda x: x * x)
    square.defjvp(lambda p, t: (square(*p), 2 * np.asarray(p[0]) * t[0]))
    x = tnp.asarray(3.0)
    check(tnp.grad(square)(x), 6.0)
    with pytest.raises(tnp.TracerError):
        tnp.grad(tnp.grad(square))(x)
    with tnp.GradientTape(persistent=True) as tape:
        tape.watch(x)
        with pytest.raises(tnp.TracerError):
            square(x)
