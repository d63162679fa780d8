"""Under a map, a row that skips a branch or has left a loop has no effect on any result."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled, sample

import tnp

X = np.array([2.0, -5.0, 0.5, -1.0])


def with_rule(backward):
    f = tnp.custom_vjp(lambda x: x)
    f.defvjp(lambda x: (x, None), lambda _, g: (backward(g),))
    return f


unit = with_rule(lambda g: g / abs(g))
shifted = with_rule(lambda g: g + 1)
doubled = with_rule(lambda g: 2 * g)
# A zero would be out of range.
indexed = with_rule(lambda g: tnp.asarray([3.0, 4.0])[(g == 0) * 9])

product = tnp.custom_vjp(lambda w, x: w * x)
product.defvjp(lambda w, x: (w * x, (w, x)), lambda r, g: (r[1] * g / abs(g), r[0] * g))

steep = tnp.custom_jvp(lambda w, x: w + x)
steep.defjvp(lambda p, t: (steep(*p), t[0] / (p[1] - 2) ** 2 + t[1]))

branching = tnp.custom_jvp(lambda x: x)
branching.defjvp(
    lambda p, t: (p[0], tnp.cond(p[0] > 1, lambda: branching(p[0]) * t[0], lambda: -t[0]))
)

STEPS = {
    "unit": lambda w, x: unit(w * x),
    "shifted": lambda w, x: shifted(w * x),
    "indexed": lambda w, x: indexed(w * x),
    "matmul": lambda w, x: unit(w[None] @ x[None]),
    "shared_operand": product,
    "infinite_rule": steep,
    "infinite_slope": lambda w, x: tnp.sqrt(abs(x - 2) + (w - 1)),
    "branching_rule": lambda w, x: branching(w * x),
}


def in_a_branch(step, w, x):
    return tnp.cond(x > 0, lambda: step(w, x), lambda: w * x)


def in_two_branches(step, w, x):
    return tnp.cond(x > -2, lambda: 3 * in_a_branch(step, w, x), lambda: x)


def in_a_loop(step, w, x):
    def iteration(carry):
        return carry[0] + 1, carry[1] + step(w, x)

    return tnp.while_loop(lambda carry: carry[0] < x, iteration, (0, w))[1]


@eager_and_compiled
@pytest.mark.parametrize("region", [in_a_branch, in_two_branches, in_a_loop])
@pytest.mark.parametrize("name", STEPS)
def test_gradient_equals_that_of_the_rows(wrap, region, name):
    def row(w, x):
        return region(STEPS[name], w, x)

    def mapped(w, xs):
        return tnp.vmap(row, (None, 0))(w, xs).sum()

    w = tnp.asarray(1.0)
    rows = np.array([tnp.grad(row, (0, 1))(w, x) for x in tnp.asarray(X)])
    by_w, by_x = wrap(tnp.grad(mapped, (0, 1)))(w, tnp.asarray(X))
    check(by_w, rows[:, 0].sum())
    check(by_x, rows[:, 1])


@eager_and_compiled
def test_forward_mode_through_a_mapped_rule(wrap):
    def mapped(w):
        return tnp.vmap(lambda x: in_a_branch(lambda w, x: doubled(w * x), w, x))(X)

    check(wrap(tnp.jacfwd(mapped))(tnp.asarray(1.0)), np.where(X > 0, 2 * X, X))


def update(method, table, i, x):
    return getattr(table.at[tnp.stack([i, i, 0])], method)(table[i - 1] * x)


def branches(method, table, x):
    def iteration(i, t):
        first, second = tnp.cond(
            x > i - 2,
            lambda: (update(method, t, i, x), t.at[i].set(-0.0)),
            lambda: (tnp.cond(x < -2, lambda: t.at[1].add(t[i]), lambda: t), t),
        )
        return first.at[2].add(second[i])

    return tnp.fori_loop(0, 4, iteration, table * x)


def on_a_shared_table(method, table, x):
    def inner():
        return tnp.cond(x < -2, lambda: table.at[1].add(x), lambda: table)

    return tnp.cond(x > 1, lambda: getattr(table.at[2], method)(7.0).at[3].set(x), inner)


def loops(method, table, x):
    def inner(i, t):
        return tnp.fori_loop(0, 2, lambda j, u: update(method, u, i + j, x), t)

    def skipping(t):
        return tnp.fori_loop(0, abs(x).astype(int), inner, t)

    return tnp.cond(x != -1, skipping, lambda t: t, table * x)


@eager_and_compiled
@pytest.mark.parametrize("method", ["set", "add", "max"])
@pytest.mark.parametrize("program", [branches, loops, on_a_shared_table])
def test_updates_reach_only_their_own_rows(wrap, program, method):
    def row(table, x):
        return program(method, table, x)

    def energy(table, x):
        return tnp.sin(row(table, x) * 1e-9).sum()

    table, xs = tnp.asarray(sample(6, 2)), tnp.asarray(X)
    check(wrap(tnp.vmap(row, (None, 0)))(table, xs), tnp.stack([row(table, x) for x in xs]))
    slopes = wrap(tnp.grad(lambda t: tnp.vmap(energy, (None, 0))(t, xs).sum()))(table)
    np.testing.assert_allclose(slopes, sum(tnp.grad(energy)(table, x) for x in xs), rtol=1e-12)


@eager_and_compiled
def test_a_carry_that_all_running_rows_share_stops_with_each(wrap):
    def row(w, limit):
        return tnp.while_loop(lambda c: c[0] < limit, lambda c: (c[0] + 1, c[1] * w), (0, 1.0))

    limits = np.array([3, 0, 1])
    mapped = tnp.vmap(row, (None, 0))
    counts, powers = wrap(mapped)(tnp.asarray(2.0), limits)
    assert (counts.tolist(), powers.tolist()) == ([3, 0, 1], [8, 1, 2])
    check(wrap(tnp.grad(lambda w: mapped(w, limits)[1].sum()))(tnp.asarray(2.0)), 13.0)
