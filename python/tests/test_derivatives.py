"""The whole tape, the functional forms, and custom rules."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled, sample

import tnp

X, M = tnp.asarray(sample(3)), tnp.asarray(sample(2, 3))


@eager_and_compiled
def test_persistent_tape(wrap):
    def f(x, unused):
        with tnp.GradientTape(persistent=True) as tape:
            tape.watch([x, unused])
            y, z = x * x, M @ x
            with tape.stop_recording():
                hidden = x * 3
            second = tape.gradient(y * x, x)
        return (
            tape.gradient([y, z], x),
            tape.gradient(y, x, output_gradients=x),
            tape.gradient(hidden * x, [x, unused]),
            tape.jacobian(z, {"x": x, "unused": unused}),
            tape.gradient(second, x),
        )

    both, weighted, unrecorded, jacobians, second = wrap(f)(X, -M)
    check(both, 2 * X + M.sum(0))
    check(weighted, 2 * X * X)
    assert unrecorded == [None, None] and jacobians["unused"] is None
    check(jacobians["x"], M)
    check(second, 6 * X)


@pytest.mark.parametrize("second_use", ["gradient", "jacobian", "batch_jacobian"])
def test_spent_tape(second_use):
    with tnp.GradientTape() as tape:
        tape.watch(M)
        y = M * M
    tape.jacobian(y, M)
    with pytest.raises(RuntimeError, match="persistent"):
        getattr(tape, second_use)(y, M)


@eager_and_compiled
def test_jacobians_of_trees(wrap):
    def f(p, scale):
        return {"y": p[0] @ p[1] * scale, "z": tnp.sum(p[1] ** 3)}

    for jacobian in tnp.jacfwd, tnp.jacrev:
        blocks = wrap(jacobian(f))((M, X), 2.0)
        check(blocks["y"][0], 2 * np.eye(2)[:, :, None] * X.numpy())
        check(blocks["y"][1], 2 * M)
        check(blocks["z"][0], np.zeros((2, 3)))
        check(blocks["z"][1], 3 * X * X)
    second, aux = wrap(tnp.hessian(lambda x: (tnp.sum(x**3), -x), has_aux=True))(X)
    check(second, np.diag(6 * X))
    check(aux, -X)


@eager_and_compiled
def test_jvp_and_vjp(wrap):
    def f(a, b):
        return [a * b, tnp.stop_gradient(a) * a], b

    _, (first, second), aux = wrap(lambda x: tnp.jvp(f, (x, 2.0), (x, 1.0), has_aux=True))(X)
    check(first, 3 * X)
    check(second, X * X)
    check(aux, 2.0)
    _, pullback, _ = tnp.vjp(f, X, 2.0, has_aux=True)
    for _ in range(2):
        da, db = wrap(pullback)([X, X])
        check(da, 2 * X + X * X)
        check(db, np.sum(X * X))
    with pytest.raises(ValueError, match="shape"):
        tnp.jvp(tnp.sin, (X,), (M,))


def test_derivatives_at_zeros():
    powers = tnp.grad(lambda x: tnp.sum(x ** tnp.asarray([0.0, 1.0, 2.0])))
    check(powers(tnp.zeros(3)), [0.0, 1.0, 0.0])
    check(tnp.grad(lambda x: x.cumprod().sum())(tnp.asarray([3.0, 0.0, 5.0])), [1.0, 18.0, 0.0])
    scaled = tnp.grad(lambda u: tnp.asarray([2.0]).at[[0, 0, 0]].multiply(u)[0])
    check(scaled(tnp.asarray([3.0, 0.0, 5.0])), [0.0, 30.0, 0.0])


@tnp.custom_jvp
def growth(x):
    return tnp.exp(x)


@growth.defjvp
def _(primals, tangents):
    y = growth(*primals)
    return y, 2 * y * tangents[0]


@eager_and_compiled
def test_custom_jvp_to_any_order(wrap):
    f, x = growth, tnp.asarray(0.5)
    for order in range(1, 9):
        f = (tnp.grad if order % 3 else tnp.jacfwd)(f)
        check(wrap(f)(x), 2**order * np.exp(0.5))
    looped = tnp.vmap(lambda x: tnp.fori_loop(0, 1, lambda _, y: growth(y), x))
    check(wrap(tnp.grad(lambda x: looped(x).sum()))(X), 2 * np.exp(X))


def _limited(limit, x, other):
    return x * other


limited = tnp.custom_vjp(_limited, nondiff_argnums=(0,))
limited.defvjp(
    lambda limit, x, other: (limited(limit, x, other), other),
    lambda limit, other, cotangent: (tnp.minimum(cotangent * other, limit), None),
)


@eager_and_compiled
def test_custom_vjp(wrap):
    def f(x, other):
        return limited(5.0, x, other=other).sum()

    dx, dother = wrap(tnp.grad(f, (0, 1)))(X, X)
    check(dx, np.minimum(X, 5))
    check(dother, np.zeros(3))
    check(wrap(tnp.vmap(tnp.grad(f)))(M, M), np.minimum(M, 5))
    with pytest.raises(RuntimeError, match="linear"):
        tnp.jvp(f, (X, X), (X, X))


def test_rule_of_the_wrong_shape():
    f = tnp.custom_jvp(tnp.sum)
    f.defjvp(lambda primals, tangents: (f(*primals), tangents[0]))
    with pytest.raises(TypeError, match="tangents must be float64"):
        tnp.grad(f)(X)


def test_checkpoint_computes_again():
    def loss(wrap):
        return lambda x: wrap(lambda y: tnp.exp(tnp.exp(y) * 1e-4))(x).prod()

    plain, saving = (tnp.function(tnp.grad(loss(wrap))) for wrap in (lambda f: f, tnp.checkpoint))
    check(saving(X), plain(X))
    check(tnp.grad(loss(tnp.checkpoint))(X), plain(X))
    assert saving.ir(X).count("ndarray.exp") == 2 * plain.ir(X).count("ndarray.exp")


def test_gradients_reach_what_a_loop_captures():
    f = tnp.function(lambda y: tnp.fori_loop(0, 3, lambda _, a: a * X, y))
    with tnp.GradientTape() as tape:
        tape.watch(X)
        y = f(tnp.ones(3))
    check(tape.gradient(y, X), 3 * X * X)


@eager_and_compiled
@pytest.mark.parametrize("around", [lambda f: f, tnp.checkpoint], ids=["plain", "region"])
def test_rule_gives_tangents_alone_and_runs_its_checks(wrap, around):
    f = tnp.custom_vjp(lambda p, i: p["x"])
    f.defvjp(lambda p, i: (2 * p["x"], X[i]), lambda r, g: ({"x": r * g, "unused": None}, None))
    both = wrap(tnp.value_and_grad(around(lambda x, i: f({"x": x, "unused": X.cumsum()}, i) ** 2)))
    value, gradient = both(tnp.asarray(3.0), tnp.asarray(1))
    check(value, 9.0)
    check(gradient, 6 * X[1])
    with pytest.raises(IndexError):
        both(tnp.asarray(3.0), tnp.asarray(7))


def test_rule_draws_its_own_numbers():
    f = tnp.custom_vjp(lambda x: x * tnp.random.rand())
    f.defvjp(lambda x: (f(x), None), lambda _, g: (g * tnp.random.rand(),))
    value, gradient = tnp.value_and_grad(f)(1.0)
    assert value != gradient


@pytest.mark.parametrize("method", ["multiply", "max", "min"])
def test_update_in_a_loop_keeps_single_elements(method):
    def f(x):
        return tnp.fori_loop(1, len(x), lambda i, c: getattr(c.at[i], method)(c[i - 1]), x).sum()

    x = tnp.asarray(sample(7))
    running = {"multiply": np.multiply, "max": np.maximum, "min": np.minimum}[method].accumulate
    slopes = [(running(x + d).sum() - running(x - d).sum()) / 2e-6 for d in 1e-6 * np.eye(7)]
    np.testing.assert_allclose(tnp.grad(f)(x), slopes, rtol=1e-6, atol=1e-6)
    assert "6x7x" not in tnp.function(tnp.grad(f)).ir(x)


def test_tape_cannot_stop_inside_a_trace():
    with tnp.GradientTape() as tape, pytest.raises(tnp.TracerError, match="boundary"):
        tnp.function(lambda: tape.stop_recording().__enter__())()


def batch_jacobian_of(f):
    def run(x):
        with tnp.GradientTape() as tape:
            tape.watch(x)
            y = f(x)
        return tape.batch_jacobian(y, x)

    return run


@eager_and_compiled
@pytest.mark.parametrize(
    "f",
    [
        lambda x: x - x.mean(0),
        lambda x: x[::-1],
        lambda x: x.T.reshape(x.shape),
        lambda x: x @ x.T,
        lambda x: x.cumsum(0),
        lambda x: x.at[4].add(1e-30 * (x[0] - x[0, ::-1])),
        lambda x: x.at[0].set(x[4]),
        lambda x: tnp.scan(lambda c, row: (row, c), x[0], x)[1],
    ],
)
def test_batch_jacobian_refuses_rows_that_depend_on_others(wrap, f):
    with pytest.raises(ValueError, match="one depends on another; use jacobian"):
        wrap(batch_jacobian_of(f))(tnp.asarray(sample(5, 4)))


@eager_and_compiled
@pytest.mark.parametrize(
    ("f", "is_proven"),
    [
        (lambda x: tnp.tanh(x @ sample(4, 3) / 50) @ sample(3, 2), True),
        (lambda x: (sample(3, 2) @ x.reshape(10, 2).T).T.reshape(5, 6)[:, 1:].cumsum(1), True),
        (lambda x: tnp.concatenate([x, x / x.sum(1, keepdims=True)], 1), True),
        (lambda x: tnp.sort(x)[::-1][np.arange(5)[::-1]], False),
        (lambda x: tnp.map_fn(lambda row: tnp.sin(row), x), False),
    ],
)
def test_batch_jacobian_of_independent_rows(wrap, f, is_proven):
    x = tnp.asarray(sample(5, 4))
    blocks = np.einsum("ijik->ijk", tnp.jacrev(f)(x))
    np.testing.assert_allclose(wrap(batch_jacobian_of(f))(x), blocks, atol=1e-14)
    assert ("batch_jacobian:" not in tnp.function(batch_jacobian_of(f)).ir(x)) == is_proven


def forward_through(backward):
    f = tnp.custom_vjp(lambda x: x)
    f.defvjp(lambda x: (x, x), lambda x, g: (backward(x, g),))
    return lambda x: tnp.jvp(f, (x,), (tnp.ones_like(x),))[1]


@eager_and_compiled
@pytest.mark.parametrize(
    "backward",
    [
        lambda x, g: g + 1,
        lambda x, g: x,
        lambda x, g: g - 0.1 * x,
        lambda x, g: tnp.where(x > 2, g, 1),
        lambda x, g: g.at[0].set(1),
        lambda x, g: tnp.fori_loop(0, 2, lambda _, c: c + g, x),
        lambda x, g: g * g,
        lambda x, g: g / abs(g),
        lambda x, g: g * tnp.stop_gradient(g),
        lambda x, g: g.clip(-1, 1),
        lambda x, g: tnp.where(g > 0, g, 0),
        lambda x, g: tnp.cond(g[0] > 0, lambda: g, lambda: -g),
    ],
)
def test_forward_mode_refuses_a_rule_that_is_not_linear(wrap, backward):
    with pytest.raises(Exception, match="linear in its cotangent"):
        wrap(forward_through(backward))(tnp.asarray([1.0, 3.0]))


@eager_and_compiled
def test_forward_mode_takes_an_offset_that_is_zero(wrap):
    check(wrap(forward_through(lambda x, g: 2 * g + 0 * x))(tnp.asarray([1.0, 3.0])), [2.0, 2.0])


@eager_and_compiled
def test_a_block_of_a_jacobian_is_not_spoiled_by_another(wrap):
    by_a, by_b = wrap(tnp.jacrev(lambda a, b: (tnp.sqrt(a), a + b), (0, 1)))(*np.array([0.0, 1]))[1]
    assert (by_a, by_b) == (1, 1)
    check(wrap(tnp.jacfwd(tnp.power, (0, 1)))(*np.array([-2.0, 2]))[0], -4.0)


@eager_and_compiled
@pytest.mark.parametrize("jacobian", [tnp.jacfwd, tnp.jacrev])
def test_blocks_that_share_a_loop(wrap, jacobian):
    def f(a, b):
        return tnp.fori_loop(0, 3, lambda _, c: (c[0] * c[1], c[1]), (a, b))

    blocks = wrap(jacobian(f, (0, 1)))(tnp.asarray(3.0), tnp.asarray(2.0))
    check(tnp.asarray(blocks), [[8.0, 36], [0, 1]])
