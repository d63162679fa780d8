"""Seeded random programs with control flow, under random nestings of the transformations.

The reference is the same nesting on the same program with Python's own branches and loops, and
with stacked calls for a map. Its first derivative is checked against finite differences.
"""

import random
from types import SimpleNamespace

import numpy as np
import pytest

import tnp


def plain_while(holds, body, carry):
    while holds(carry):
        carry = body(carry)
    return carry


def plain_fori(lower, upper, body, carry):
    for i in range(lower, upper):
        carry = body(i, carry)
    return carry


def plain_scan(f, carry, xs, reverse):
    ys = {}
    for i in range(len(xs))[:: -1 if reverse else 1]:
        carry, ys[i] = f(carry, xs[i])
    return carry, tnp.stack([ys[i] for i in range(len(xs))])


def plain_vmap(f):
    return lambda xs: tnp.stack([f(x) for x in xs])


PLAIN = SimpleNamespace(
    cond=lambda p, on_true, on_false, x: on_true(x) if p else on_false(x),
    while_loop=plain_while,
    fori_loop=plain_fori,
    scan=plain_scan,
    map_fn=lambda f, xs: plain_vmap(f)(xs),
    vmap=plain_vmap,
    function=lambda f: f,
    checkpoint=lambda f: f,
)

LEAVES = [
    lambda x, y: tnp.sin(x * y + 0.3),
    lambda x, y: tnp.tanh(x[::-1] - y) * 0.9,
    lambda x, y: x.at[tnp.argmax(y)].add(y[0] * x[1]) * 0.5,
    lambda x, y: x.at[[0, 2, 0]].set(tnp.cos(y * x)),
    lambda x, y: tnp.sort(x)[tnp.argsort(y)] * 0.7 + 0.1 * y,
    lambda x, y: tnp.cumsum(x * y) / (1 + tnp.sum(x * x)),
    lambda x, y: tnp.concatenate([y[1:], x[:1] * y[:1]]),
]


def make_program(rng, depth):
    """A function of a namespace, of a vector, and of another that its bodies capture."""
    if depth == 0:
        leaf = rng.choice(LEAVES)
        return lambda _, x, y: leaf(x, y)
    f, g = make_program(rng, depth - 1), make_program(rng, rng.randrange(depth))
    iterations, reverse = rng.randrange(4), rng.random() < 0.5

    def looping(c, x, y):
        def body(state):
            return state[0] + 0.4 + tnp.abs(state[1][0]), f(c, state[1], y)

        total, x = c.while_loop(lambda state: state[0] < 1.5, body, (y[0] * y[0], x))
        return x + 0.1 * total

    def scanning(c, x, y):
        last, rows = c.scan(
            lambda s, k: (f(c, s, y * k), tnp.sum(g(c, s, y))), x, y, reverse=reverse
        )
        return last + 0.2 * rows

    def swapping(c, x, y):
        a, b = c.fori_loop(1, 1 + iterations, lambda i, s: (s[1], f(c, s[0], y) / i), (x, y))
        return a - b

    return rng.choice(
        [
            lambda c, x, y: c.cond(x[0] > y[1], lambda a: f(c, a, y), lambda a: g(c, y, a), x),
            lambda c, x, y: c.fori_loop(0, tnp.argmin(x), lambda i, a: f(c, a, y).at[i].add(1), x),
            lambda c, x, y: c.checkpoint(lambda a: g(c, f(c, a, y), a))(x),
            lambda c, x, y: c.map_fn(lambda k: tnp.sum(f(c, x * k, y)), y) * 0.3,
            looping,
            scanning,
            swapping,
        ]
    )


WEIGHTS = np.array([0.7, -1.1, 0.4])


def taped(_, f):
    def gradient(x):
        with tnp.GradientTape() as tape:
            tape.watch(x)
            y = f(x) * x
        return tape.gradient(y, x, output_gradients=WEIGHTS)

    return gradient


DERIVATIVES = [
    lambda _, f: tnp.grad(lambda x: tnp.sum(f(x) * WEIGHTS)),
    lambda _, f: lambda x: tnp.jvp(f, (x,), (WEIGHTS,))[1],
    taped,
]
OTHERS = [
    lambda c, f: c.function(f),
    lambda c, f: lambda x: tnp.mean(c.vmap(f)(tnp.stack([x, 0.5 - x[::-1], x * x])), axis=0),
]


@pytest.mark.parametrize("seed", range(60))
def test_random_nesting(seed):
    rng = random.Random(seed)
    program = make_program(rng, rng.choice([1, 1, 2]))
    layers = rng.choices(DERIVATIVES, k=rng.choice([1, 1, 2])) + rng.choices(OTHERS, k=2)
    rng.shuffle(layers)
    x = tnp.asarray(np.random.default_rng(seed).uniform(-1, 1, 3))

    def base(c):
        return lambda x: program(c, x, tnp.cos(3 * x))

    def nest(c):
        f = base(c)
        for layer in layers:
            f = layer(c, f)
        return f

    np.testing.assert_allclose(nest(tnp)(x), nest(PLAIN)(x), rtol=1e-9, atol=1e-11)
    f, step = base(PLAIN), 1e-6 * WEIGHTS
    slope = tnp.jvp(base(tnp), (x,), (WEIGHTS,))[1]
    np.testing.assert_allclose(slope, (f(x + step) - f(x - step)) / 2e-6, rtol=1e-5, atol=1e-7)
