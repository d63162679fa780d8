"""Code that touches a few elements costs a few, however it spells that."""

import math
import re

import numpy as np
import pytest
from helpers import eager_and_compiled, sample

import tnp


def largest_in_loops(f, *arguments):
    """The elements of the largest value that a loop stores, or writes into another."""
    lines = tnp.function(f).ir(*arguments).splitlines()
    largest, depths = 0, []
    for number, line in enumerate(lines):
        if not (op := re.search(r"= ndarray\.(\w+)", line)):
            continue
        depth = len(line) - len(line.lstrip())
        depths = [outer for outer in depths if outer < depth]
        if op[1] in ("for", "while"):
            depths.append(depth)
        elif depths and op[1] != "constant":
            # A view costs nothing, until it is updated or carried.
            rest = "\n".join(lines[number:]).split("\n    }")[0]
            is_stored = re.search(rf"ndarray\.(scatter|yield) [^[\n]*{line.split()[0]}\b", rest)
            if op[1] in ("broadcast", "reshape", "slice", "transpose") and not is_stored:
                continue
            shape = re.findall(r"tensor<((?:\d+x)*)", line)[1 if op[1] == "scatter" else -1]
            largest = max(largest, math.prod(map(int, shape.split("x")[:-1])))
    return largest


def ds(x, start, size):
    return x[tnp.ds(start, size)]


READS = {
    "row": lambda a, i, j: a[i][j],
    "column": lambda a, i, j: a[:, j][i],
    "fixed": lambda a, i, j: a[i][3],
    "reversed": lambda a, i, j: a[i][::-1][j],
    "clamped": lambda a, i, j: ds(ds(a[i], 3 * j, 70), 2 * i, 2),
    "block": lambda a, i, j: ds(a, 2 * i, 5).T[j, 1:3],
    "flat": lambda a, i, j: ds(a, 2 * i, 5).ravel()[4 * j],
    "rows": lambda a, i, j: a[tnp.stack([i, j, i])][:, j],
    "points": lambda a, i, j: a[tnp.stack([i, j, i])][tnp.stack([i, j]) % 3, tnp.stack([j, j])],
}


@eager_and_compiled
@pytest.mark.parametrize("name", READS)
def test_a_read_of_a_read_stores_no_rows(wrap, name):
    a = tnp.asarray(sample(100, 120))
    rows, columns = tnp.asarray(np.random.default_rng(0).integers(-100, 100, (2, 150)))

    def mapped(a, rows, columns):
        return tnp.vmap(lambda i, j: READS[name](a, i, j))(rows, columns)

    def one_by_one(a, rows, columns):
        return tnp.stack([READS[name](a, i, j) for i, j in zip(rows, columns, strict=True)])

    np.testing.assert_array_equal(wrap(mapped)(a, rows, columns), one_by_one(a, rows, columns))
    assert not re.search(r"<150x(\d+x)*(100|120|70)x", tnp.function(mapped).ir(a, rows, columns))
    slopes = [
        tnp.grad(lambda a, f=f: tnp.square(f(a, rows[:9], columns[:9])).sum())
        for f in (mapped, one_by_one)
    ]
    np.testing.assert_allclose(wrap(slopes[0])(a), slopes[1](a), rtol=1e-14)


def propose(i, h):
    new = h.at[0, i].multiply(-1).at[1, tnp.stack([i, i - 1, i])].add(h[0, i])
    return tnp.cond(new[0, i] > -5, lambda: h, lambda: new)


def pair(i):
    return tnp.stack([i, i - i % 2 - i % 3])


STEPS = {
    "row": lambda i, h: h.at[1, i].set(tnp.sin(h[1][i - 1])),
    "traced_row": lambda i, h: h.at[1, i].add(tnp.minimum(h[i % 2][i - 1], h[i % 2 - 1][i])),
    "after_update": lambda i, h: h.at[0, i].set(h[1, i]).at[1, i].set(h[i % 2][i - 2]),
    "chased": lambda i, h: h.at[0, i].set(2).at[1, i].set(h[i % 2][h[i % 2][i].astype(int)]),
    "column": lambda i, h: h.at[1, i].set(tnp.sin(h.T[:, 1][i - 1])),
    "flat": lambda i, h: h.at[0, i].set(tnp.sin(h.ravel()[i - 1])),
    "elementwise": lambda i, h: h.at[0, i].set((tnp.sin(h) * h[::-1])[0, i - 1]),
    "where": lambda i, h: tnp.where(h[0, i] > 5, h.at[0, i].multiply(-1), h),
    "mask": lambda i, h: tnp.where(h > 5, h, h.at[:, i].add(h[0, i - 1])),
    "propose": propose,
    "put_back": lambda i, h: h.at[1].set(h[1].at[i - 3].add(h[0, i])),
    "put_back_traced": lambda i, h: h.at[i % 2 - 1].set(h[i % 2 - 1].at[i - 3].add(h[0, i])),
    "put_back_part": lambda i, h: h.at[1, 9:].set(h[1, 9:].at[tnp.ds(i - 20, 2)].add(h[0, i])),
    "ravel": lambda i, h: h.ravel().at[2 * i - 5].add(h[0, i]).reshape(h.shape),
    "transpose": lambda i, h: h.T.at[i - 1].add(h[0, i]).T,
    "max": lambda i, h: h.at[:, pair(i)].max(h[:, pair(i) - 1]),
    "multiply": lambda i, h: h.at[:, pair(i)].multiply(tnp.sin(h[:, pair(i) - 1])),
}
TRIPS = 30


def looped(step):
    return lambda h: tnp.fori_loop(0, TRIPS, lambda i, h: step(13 * i, h), h)


def unrolled(step, h):
    for i in tnp.arange(TRIPS):
        h = step(13 * i, h)
    return h


@pytest.mark.parametrize("name", STEPS)
def test_an_iteration_touches_only_what_it_changes(name):
    h, f = tnp.asarray(sample(2, 400)), looped(STEPS[name])
    np.testing.assert_array_equal(tnp.function(f)(h), unrolled(STEPS[name], h))
    assert largest_in_loops(f, h) < 10


@pytest.mark.parametrize("name", STEPS)
def test_a_reversed_iteration_touches_only_what_it_changes(name):
    h, weights = tnp.asarray(sample(2, 400)), np.cos(sample(2, 400))
    slope = tnp.grad(lambda h: (looped(STEPS[name])(h) * weights).sum())
    expected = tnp.grad(lambda h: (unrolled(STEPS[name], h) * weights).sum())(h)
    np.testing.assert_allclose(tnp.function(slope)(h), expected, rtol=1e-12, atol=1e-14)
    assert largest_in_loops(slope, h) < 10


@pytest.mark.parametrize("update", ["max", "min", "multiply"])
def test_a_few_rivals_share_as_many_do(update):
    places = np.array([2, -1, 2, 0, 3, 2, 0])
    x, y = np.array([1.0, 5, 0, 2]), np.array([0.0, 2, 3, 1, 2, 3, 0])

    def f(x, y, padding):
        wide = tnp.concatenate([x[:3], tnp.zeros(padding), x[3:]])
        at = wide.at[np.where(places == 3, 3 + padding, places)]
        return tnp.sin(getattr(at, update)(y)).sum()

    for derivative in tnp.grad(f, 0), tnp.grad(f, 1), tnp.hessian(f, 1):
        np.testing.assert_allclose(derivative(x, y, 2000), derivative(x, y, 0), atol=1e-14)


@pytest.mark.parametrize("buffers", [2, 3])
@pytest.mark.parametrize("iterations", [6, 7, 11])
def test_buffers_that_take_turns_are_not_copied(buffers, iterations):
    def step(i, h):
        return (h[-1].at[i].set(h[0][i - 1] + i), *h[:-1])

    start = expected = tuple(tnp.asarray(sample(buffers, 500)))
    for i in range(iterations):
        expected = step(i, expected)
    f = tnp.function(lambda h: tnp.fori_loop(0, iterations, step, h))
    np.testing.assert_array_equal(f(start), expected)
    assert not re.search(r"linalg.* outs\(.*tensor<500x", f.ir(start, stage="linalg"))


@pytest.mark.parametrize("buffers", [2, 3])
def test_buffers_that_take_turns_in_a_while_loop_are_not_copied(buffers):
    def step(i, h):
        return (h[-1].at[i].set(h[0][i - 1] + i), *h[:-1])

    start = expected = tuple(tnp.asarray(sample(buffers, 500)))
    f = tnp.function(lambda h, count: tnp.fori_loop(0, count, step, h))
    mapped = tnp.vmap(f, (None, 0))(start, tnp.arange(8))
    for count in range(8):
        np.testing.assert_array_equal(f(start, tnp.asarray(count)), expected)
        np.testing.assert_array_equal([rows[count] for rows in mapped], expected)
        expected = step(count, expected)
    # Each buffer is copied once, since the loop may not write to an argument.
    code = f.ir(start, tnp.asarray(7), stage="llvm")
    assert len(re.findall(r"call void @llvm.memcpy.* 4000,", code)) == buffers
