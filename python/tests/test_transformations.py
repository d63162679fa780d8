"""Gradients and maps."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled, sample

import tnp

W, X, XS = sample(3), sample(3) + 1, sample(4, 3)


def loss(w, x, scale=1.0):
    return tnp.sum(w * w * x) * scale


@eager_and_compiled
def test_grad_picks_its_arguments(wrap):
    check(wrap(tnp.grad(loss))(W, X), 2 * W * X)
    check(wrap(tnp.grad(loss, argnums=1))(W, X, scale=3.0), 3 * W * W)
    value, (dx, dw) = wrap(tnp.value_and_grad(loss, argnums=(1, 0)))(W, X)
    check(value, np.sum(W * W * X))
    check(dx, W * W)
    check(dw, 2 * W * X)


@eager_and_compiled
def test_has_aux_and_trees(wrap):
    def f(p):
        return loss(p["w"], X), {"twice": p["w"] * 2}

    p = {"w": W, "unused": [X]}
    first = wrap(tnp.grad(f, has_aux=True))(p)
    (value, aux), gradient = wrap(tnp.value_and_grad(f, has_aux=True))(p)
    check(value, np.sum(W * W * X))
    for g, extra in first, (gradient, aux):
        check(g["w"], 2 * W * X)
        check(g["unused"][0], np.zeros(3))
        check(extra["twice"], W * 2)


def test_grad_of_python_numbers_nests_and_branches():
    def f(x):
        return x * x * x if x > 0 else -x

    check(tnp.grad(tnp.grad(f))(2.0), 12.0)
    check(tnp.grad(f)(-2.0), -1.0)


@eager_and_compiled
def test_gradients_flow_through_lists(wrap):
    def f(x):
        return tnp.sum(tnp.asarray([[x[0], 1.0], [x[1] * 2, x[0]]])) + tnp.sum([x, x])

    check(wrap(tnp.grad(f))(W), [4.0, 4.0, 2.0])


def test_grad_refuses():
    for f in tnp.grad(lambda x: x), tnp.grad(tnp.sum, argnums=1), tnp.grad(lambda x: "text"):
        with pytest.raises((TypeError, ValueError)):
            f(W)


def test_tape_returns_the_sources_structure():
    sources = {"w": tnp.array(W), "rest": (tnp.array(X), tnp.arange(3))}
    with tnp.GradientTape() as tape:
        tape.watch(sources)
        y = sources["w"] * sources["rest"][1]
    gradient = tape.gradient(y, sources)
    check(gradient["w"], [0.0, 1.0, 2.0])
    assert [g is None for g in gradient["rest"]] == [True, True]
    with pytest.raises(RuntimeError):
        tape.gradient(y, sources)


def test_unconnected_sources_can_get_zeros():
    x, unused = tnp.array(X), tnp.ones((3, 1), "float32")
    with tnp.GradientTape(persistent=True) as tape:
        tape.watch([x, unused])
        y = 3 * x
    with pytest.raises(ValueError, match="'none' or 'zero', got 'ones'"):
        tape.gradient(y, x, unconnected_gradients="ones")
    dx, zeros = tape.gradient(y, [x, unused], unconnected_gradients="zero")
    check(dx, [3.0, 3.0, 3.0])
    assert (zeros.tolist(), zeros.dtype) == ([[0]] * 3, "float32")
    check(tape.jacobian(y, unused, "zero"), np.zeros((3, 3, 1), "float32"))
    check(tape.batch_jacobian(y[:, None], unused, "zero"), np.zeros((3, 1, 1), "float32"))


def test_work_after_the_block_is_not_recorded():
    x = tnp.array(X)
    with tnp.GradientTape() as tape:
        tape.watch(x)
    assert tape.gradient(x * x, x) is None


def test_tapes_nest():
    x = tnp.array(X)
    with tnp.GradientTape() as outer:
        outer.watch(x)
        with tnp.GradientTape() as inner:
            inner.watch(x)
            y = x * x * x
        slope = inner.gradient(y, x)
    check(outer.gradient(slope, x), 6 * X)


def test_tape_around_and_inside_function():
    w = tnp.array(W)
    captures = tnp.function(lambda x: loss(w, x))

    def gradient(x):
        with tnp.GradientTape() as tape:
            tape.watch(w)
            y = captures(x)
        return tape.gradient(y, w)

    check(gradient(X), 2 * W * X)
    check(tnp.function(gradient)(X), 2 * W * X)


@eager_and_compiled
def test_vectorized_map(wrap):
    def row(pair):
        return {"dw": tnp.grad(loss)(*pair)}

    f = wrap(lambda elems: tnp.vectorized_map(row, elems))
    check(f((W[None], XS))["dw"], 2 * W * XS)
    check(f((XS[:0], XS[:0]))["dw"], XS[:0])
    with pytest.raises(ValueError):
        f((XS[:2], XS))


@eager_and_compiled
@pytest.mark.parametrize(
    ("axes", "args", "expected"),
    [
        ({}, (XS, XS * 3), XS * -2),
        ({"in_axes": (0, None)}, (XS, W), XS - W),
        ({"in_axes": (None, 1)}, (W, XS.T), W - XS),
        ({"in_axes": (-1, 0), "out_axes": -1}, (XS.T, XS * 3), XS.T * -2),
    ],
)
def test_vmap_axes(wrap, axes, args, expected):
    check(wrap(tnp.vmap(lambda a, b: a - b, **axes))(*args), expected)


def test_vmap_prefix_trees():
    f = tnp.vmap(
        lambda p: (p["w"] * p["xs"][0], {"x": p["xs"][1]}),
        in_axes=({"w": None, "xs": 0},),
        out_axes=(0, 1),
    )
    product, rest = f({"w": W, "xs": [XS, XS + 1]})
    check(product, W * XS)
    check(rest["x"], XS.T + 1)


@pytest.mark.parametrize(
    ("in_axes", "args"),
    [(0, (XS, XS[:1])), (0, (XS, XS[:2])), (None, (XS, XS)), ((0,), (XS, XS)), (2, (XS, XS))],
)
def test_vmap_refuses(in_axes, args):
    with pytest.raises(ValueError):
        tnp.vmap(tnp.add, in_axes=in_axes)(*args)


def test_results_alias_no_numpy_array():
    a, scalar = np.ones(3), np.ones(())
    (value, aux), _ = tnp.value_and_grad(lambda x: (x, x), has_aux=True)(scalar)
    results = [value, aux, tnp.vmap(lambda _, x: x, (0, None))(XS, a), tnp.concatenate([a])]
    a[:] = scalar[...] = 0
    assert all(tnp.all(result == 1) for result in results)


def test_tape_cannot_be_entered_twice():
    with tnp.GradientTape() as tape, pytest.raises(ValueError, match="already"), tape:
        pass
