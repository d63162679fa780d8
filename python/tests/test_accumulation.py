"""The sums that reverse mode introduces are as accurate as `sum`."""

import math
import re

import numpy as np
import pytest
from helpers import check, eager_and_compiled

import tnp

COUNT = 5000


def looped(loop):
    return lambda w: loop(lambda total: total + w[0].astype(float))


def counted(body):
    return tnp.fori_loop(0, COUNT, lambda _, total: body(total), tnp.zeros(()))


def nested(body):
    def repeat(count, step):
        return lambda total: tnp.fori_loop(0, count, lambda _, t: step(t), total)

    return repeat(10, repeat(10, repeat(COUNT // 100, body)))(tnp.zeros(()))


def until_done(body):
    return tnp.while_loop(lambda c: c[0] < COUNT, lambda c: (c[0] + 1, body(c[1])), (0, 0.0))[1]


def in_a_branch(body):
    def step(i, total):
        return tnp.cond(i >= 0, tnp.checkpoint(lambda: body(total)), lambda: total)

    return tnp.fori_loop(0, COUNT, step, tnp.zeros(()))


def scanned(w):
    return tnp.scan(lambda c, x: (c, (w * x)[0]), 0, tnp.ones(COUNT, w.dtype))[1]


def clamped(w):
    def step(i, total):
        return total + w.take(i - COUNT, mode="clip").astype(float)

    return tnp.fori_loop(0, COUNT, step, tnp.zeros(()))


# Each reads element 0 of its argument COUNT times.
READERS = {
    "index": lambda w: w[tnp.zeros(COUNT, int)],
    "take": lambda w: w.take(tnp.arange(COUNT) * len(w), mode="wrap"),
    "two_axes": lambda w: w.reshape(2, -1)[tnp.zeros(COUNT, int), tnp.zeros(COUNT, int)],
    "repeat": lambda w: tnp.repeat(w[:2], np.array([COUNT, 0])),
    "pad": lambda w: tnp.pad(w, (COUNT, 0), "edge")[:COUNT],
    "broadcast": lambda w: tnp.broadcast_to(w[0], COUNT),
    "cumsum": lambda w: tnp.pad(w[:1], (0, COUNT - 1)).cumsum(),
    "vmap": lambda w: tnp.vmap(lambda i: w[i])(tnp.zeros(COUNT, int)),
    "windows": lambda w: tnp.vmap(lambda i: tnp.dynamic_slice(w, (i,), (2,))[0])(
        tnp.zeros(COUNT, int)
    ),
    "scan": scanned,
    "for": looped(counted),
    "nested": looped(nested),
    "while": looped(until_done),
    "branch": looped(in_a_branch),
    "clamped": clamped,
}


def slope_of(read):
    return tnp.grad(lambda w: (read(w).astype(float) * 0.1).sum())


def check_rounded_once(slopes, dtype, count=COUNT):
    exact = count * tnp.asarray(0.1, dtype).item()
    assert slopes.dtype == dtype
    assert not slopes[..., 1:].any()
    # A sum of float32 is allowed the error of one run of a reduction.
    slack = 16 if dtype == "float32" else 0.5
    error = np.abs(np.asarray(slopes[..., 0].astype(float)) - exact)
    assert np.all(error <= slack * float(tnp.finfo(dtype).eps) * exact)


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
@pytest.mark.parametrize("name", READERS)
def test_one_element_is_read_many_times(wrap, dtype, name):
    check_rounded_once(wrap(slope_of(READERS[name]))(tnp.ones(4, dtype)), dtype)


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("name", ["index", "two_axes", "windows", "for"])
@pytest.mark.parametrize("rows", [(), (2,)], ids=["plain", "mapped"])
def test_of_a_large_array(wrap, dtype, name, rows):
    slope = slope_of(READERS[name])
    slopes = wrap(tnp.vmap(slope) if rows else slope)(tnp.ones((*rows, 2**16), dtype))
    check_rounded_once(slopes, dtype)


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "complex64"])
@pytest.mark.parametrize("frequent", [0, 3])
@pytest.mark.parametrize("rare", [500, 4500], ids=["fewer than rows", "more than rows"])
def test_embedding_with_frequent_and_rare_tokens(wrap, dtype, frequent, rare):
    rng = np.random.default_rng(0)
    repeated = np.repeat([0, -1, 77][:frequent], 900).astype(int)
    tokens = rng.permutation(np.r_[rng.integers(-4096, 4096, rare), repeated])
    weights = rng.integers(0, 8, (len(tokens), 8)).astype(float)
    expected = np.zeros((4096, 8))
    np.add.at(expected, tokens, weights)
    slope = tnp.grad(lambda table: (table[tokens].real.astype(float) * weights).sum())
    assert tnp.array_equal(wrap(slope)(tnp.ones((4096, 8), dtype)), tnp.asarray(expected, dtype))


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
@pytest.mark.parametrize("read", [lambda w: w[0], lambda w: (w * 1)[0]], ids=["slice", "whole"])
def test_a_tape_has_many_uses_of_one_value(dtype, read):
    slope = slope_of(lambda w: tnp.stack([read(w.reshape(-1)) for _ in range(700)]))
    check_rounded_once(slope(tnp.ones(512, dtype)), dtype, 700)


def test_float32_does_not_stall():
    count = 2**24 + 2**20

    def gathered(w):
        return w[tnp.zeros(count, int)].sum()

    def repeated(w):
        return tnp.fori_loop(0, count, lambda _, total: total + w[0], tnp.zeros((), w.dtype))

    for f in gathered, repeated:
        assert tnp.function(tnp.grad(f))(tnp.ones(1, "float32")).tolist() == [count]


@pytest.mark.parametrize("iterations", [65, 64 * 64 + 1, 67 * 67 * 67])
def test_a_weight_that_iterations_share_is_summed_pairwise(iterations):
    def f(w, xs):
        return tnp.scan(lambda total, x: (total + w * x, None), 0.0, xs)[0]

    xs = 0.1 + (np.arange(iterations) % 7 == 3)
    check(tnp.grad(f)(1.0, xs), math.fsum(xs))


def test_a_recurrent_network_computes_nothing_wide_in_its_loops():
    def f(w, xs):
        return tnp.scan(lambda h, x: (tnp.tanh(h @ w + x), None), xs[0], xs, reverse=True)[0].sum()

    slopes = tnp.function(tnp.grad(f, (0, 1)))
    text = slopes.ir(tnp.ones((3, 3), "float32"), tnp.ones((1000, 3), "float32"))
    assert not re.search(r"ndarray.for .*f64", text)


@eager_and_compiled
def test_an_update_keeps_the_order_of_add_at(wrap):
    add = wrap(lambda w: w.at[tnp.zeros(COUNT, int)].add(1))
    assert add(tnp.zeros(1, "float16")).tolist() == [2048]


UPDATES = {
    "set": lambda i, table: table.at[i + 1].set(0),
    "add": lambda i, table: table.at[i + 1].add(1),
    "where": lambda i, table: tnp.where(tnp.arange(len(table)) == i + 1, 0, table),
    "cond": lambda i, table: tnp.cond(i % 2 == 0, lambda: table.at[1].set(0), lambda: table),
    "checkpoint": tnp.checkpoint(lambda i, table: table.at[i + 1].set(0)),
    "inner_loop": lambda _, table: tnp.fori_loop(1, 3, lambda j, t: t.at[j].set(0), table),
    "whole": lambda _, table: table + 1,
    "scaled": lambda i, table: table * (i >= 0).astype(table.dtype),
    "divided": lambda i, table: -(table / -(i >= 0).astype(table.dtype)),
    "converted": lambda i, table: (table.astype("float32") * (i >= 0)).astype(table.dtype),
    "moved": lambda _, table: tnp.concatenate([table[:1], table[:0:-1]]),
    "gathered": lambda i, table: table[tnp.arange(len(table)) * (i >= 0)],
    "rewritten": lambda i, table: table.at[i * 0].set(table[i * 0] * (i >= 0)),
}


def reads_between(update):
    return lambda i, c: (update(i, c[0]), c[1] + c[0][0].astype(float))


@pytest.mark.parametrize("update", UPDATES.values(), ids=UPDATES)
@pytest.mark.parametrize("dtype", [tnp.bfloat16, tnp.float16])
def test_reads_of_a_carry_that_is_updated(update, dtype):
    iterations, step = 3072, reads_between(update)

    def counted(table):
        return tnp.fori_loop(0, iterations, step, (table, tnp.zeros(())))[1]

    def until_done(table):
        start = (0, (table, tnp.zeros(())))
        return tnp.while_loop(lambda s: s[0] < iterations, lambda s: (s[0] + 1, step(*s)), start)[
            1
        ][1]

    for slopes in tnp.grad(counted), tnp.function(tnp.grad(until_done)):
        actual = slopes(tnp.ones(4000, dtype))
        assert actual.dtype == dtype
        assert actual[:2].tolist() == [iterations, 0]


@pytest.mark.parametrize("update", ["set", "add", "where"])
def test_reads_between_updates_in_a_python_loop(update):
    def f(table):
        carry = (table, tnp.zeros(()))
        for i in range(320):
            carry = reads_between(UPDATES[update])(i, carry)
        return carry[1]

    assert tnp.grad(f)(tnp.ones(400, tnp.bfloat16))[0] == 320


@eager_and_compiled
def test_more_ties_than_16_bits_can_count(wrap):
    slopes = wrap(tnp.grad(tnp.min))(tnp.zeros((256, 256), "float16"))
    assert slopes.astype(float).sum() == 1
    ones = tnp.ones(70_000, "float16")
    assert wrap(lambda x: tnp.jvp(tnp.max, (x,), (x,))[1])(ones) == 1

    def highest(x):
        return tnp.zeros(1, x.dtype).at[tnp.zeros(len(x), int)].max(x)[0]

    assert wrap(tnp.grad(highest))(tnp.ones(2048, tnp.bfloat16)).astype(float).sum() == 1
