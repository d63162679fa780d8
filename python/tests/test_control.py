"""Branches, loops and checks."""

import re

import numpy as np
import pytest
from helpers import check, eager_and_compiled, run_program, sample

import tnp

X = tnp.asarray([4.0, 5.0, 6.0])


@eager_and_compiled
def test_cond_takes_one_branch(wrap):
    def f(x, i):
        return tnp.cond(i < 3, lambda a: {"y": a[i]}, lambda a: {"y": -1}, x)["y"]

    check(wrap(f)(X, tnp.asarray(1)), 5.0)
    check(wrap(f)(X, tnp.asarray(7)), -1.0)
    check(wrap(tnp.vmap(f, (None, 0)))(X, tnp.asarray([9, 2, 3])), [-1.0, 6.0, -1.0])
    with pytest.raises(IndexError, match="-4 is out of range"):
        wrap(tnp.vmap(f, (None, 0)))(X, tnp.asarray([9, -4, -5]))


@eager_and_compiled
def test_other_branch_adds_no_nan_to_a_gradient(wrap):
    f = tnp.grad(lambda x: tnp.cond(x > 0, tnp.sqrt, lambda a: a, x))
    check(wrap(f)(tnp.asarray(0.0)), 1.0)
    check(wrap(tnp.vmap(f))(tnp.asarray([0.0, 4.0])), [1.0, 0.25])
    mapped = tnp.vmap(lambda x: tnp.cond(x > 0, tnp.sqrt, lambda a: a, x))
    check(wrap(tnp.grad(lambda x: mapped(x).sum()))(tnp.asarray([-1.0, 4.0])), [1.0, 0.25])


def collatz(n):
    def step(state):
        n, count = state
        return tnp.where(n % 2 == 0, n // 2, 3 * n + 1), count + 1

    return tnp.while_loop(lambda state: state[0] > 1, step, (n, 0))[1]


@eager_and_compiled
def test_while_loop_differs_by_row(wrap):
    check(wrap(tnp.vmap(collatz))(tnp.asarray([1, 6, 27])), [0, 8, 111])


@eager_and_compiled
def test_finished_row_raises_nothing(wrap):
    def total(start):
        return tnp.while_loop(lambda s: s[0] < 3, lambda s: (s[0] + 1, s[1] + X[s[0]]), (start, 0))

    check(wrap(tnp.vmap(total))(tnp.asarray([0, 2, 8]))[1], [15.0, 6.0, 0.0])


@eager_and_compiled
@pytest.mark.parametrize("iterations", [0, 1, 40, 3000])
def test_reverse_mode_through_a_traced_trip_count(wrap, iterations):
    def f(x, n):
        return tnp.fori_loop(0, n + 0 * x.astype(int), lambda _, y: y * x, 1.0)

    expected = iterations * 1.001 ** (iterations - 1)
    np.testing.assert_allclose(
        wrap(tnp.grad(f))(tnp.asarray(1.001), tnp.asarray(iterations)), expected
    )


@eager_and_compiled
def test_weak_carry_and_index(wrap):
    x = sample(3, dtype="float32")
    total = wrap(lambda x: tnp.fori_loop(1, 4, lambda i, s: s + x[0] * i, 0))(tnp.asarray(x))
    check(total, x[0] * 6)
    check(wrap(lambda: tnp.fori_loop(5, 2, lambda i, s: s + 1, 7))(), 7)


@eager_and_compiled
def test_scan(wrap):
    def f(xs, reverse):
        return tnp.scan(lambda c, x: (c + x["a"], [c]), 0.0, {"a": xs}, reverse=reverse)

    for xs, reverse, before in (X, False, [0, 4, 9]), (X, True, [11, 6, 0]), (X[:0], False, []):
        last, (rows,) = wrap(f)(xs, reverse)
        check(last, np.sum(xs))
        check(rows, np.array(before, float))
    check(wrap(lambda: tnp.scan(lambda c, _: (c * 2, c), 1, length=4)[1])(), [1, 2, 4, 8])


@eager_and_compiled
def test_map_fn_equals_vectorized_map(wrap):
    rows = tnp.asarray(sample(4, 3))
    check(wrap(lambda r: tnp.map_fn(tnp.cumsum, r, "float64"))(rows), np.cumsum(rows.numpy(), 1))
    with pytest.raises(TypeError, match="int32"):
        tnp.map_fn(tnp.sum, rows, "int32")


@eager_and_compiled
def test_earliest_check_wins_even_if_unused(wrap):
    @wrap
    def f(x, i):
        tnp.check(x > 0, "needs {} positives")
        x[i]
        return x

    with pytest.raises(ValueError, match=re.escape("needs {} positives")):
        f(-X, tnp.asarray([3]))
    with pytest.raises(IndexError, match="7 is"):
        f(X, tnp.asarray([1, 7, 3]))
    check(f(X, tnp.asarray([-3])), X.numpy())


def test_failed_check_ends_an_endless_loop():
    with pytest.raises(IndexError):
        tnp.while_loop(lambda s: True, lambda s: (s[0] + 1, X[s[0]]), (0, 0.0))


@pytest.mark.parametrize(
    ("mistake", "error", "text"),
    [
        (
            lambda: tnp.fori_loop(0, 2, lambda i, x: x[1:], X),
            TypeError,
            r"\(3,\) and float64\(2,\)",
        ),
        (lambda: tnp.fori_loop(0, 2, lambda i, x: x > 0, X), TypeError, "dtype"),
        (lambda: tnp.fori_loop(0, 2, lambda i, x: [x], X), TypeError, "carry"),
        (lambda: tnp.fori_loop(0, 2.0, lambda i, x: x, X), TypeError, "integers"),
        (lambda: tnp.fori_loop(0, 2, lambda i, x: x if i else -x, X), tnp.TracerError, "cond"),
        (lambda: tnp.while_loop(lambda x: x > 0, lambda x: x, X), TypeError, "no axes"),
        (lambda: tnp.cond(X > 0, lambda: 1, lambda: 2), TypeError, "no axes"),
        (lambda: tnp.cond(True, lambda: X, lambda: X[0]), TypeError, "agree"),
        (lambda: tnp.cond(True, lambda: X, lambda: (X,)), TypeError, "tuple"),
        (lambda: tnp.cond(True, lambda: 300, lambda: X[0].astype("uint8")), OverflowError, "300"),
        (lambda: tnp.jit(lambda n: X.astype("uint8") + n)(300), OverflowError, "300"),
        (lambda: tnp.scan(lambda c, x: c, 0.0, X), TypeError, "pair"),
        (lambda: tnp.scan(lambda c, x: (c, c), 0.0, (X, X[1:])), ValueError, "3 and 2"),
        (lambda: tnp.scan(lambda c, x: (c, c), 0.0), ValueError, "length"),
    ],
)
def test_misuse(mistake, error, text):
    with pytest.raises(error, match=text):
        mistake()


def test_value_leaked_from_a_loop():
    leaked = []
    tnp.fori_loop(0, 2, lambda i, x: leaked.append(x) or x, X)
    with pytest.raises(tnp.TracerError, match="fori_loop"):
        leaked[0] + 1


def swap_ends(x):
    def body(i, u):
        swapped = u.at[i].set(u[-1 - i]).at[-1 - i].set(u[i])
        return tnp.cond(i > 1, lambda: swapped.at[0].add(1), lambda: swapped)

    return tnp.fori_loop(0, 500, body, x)


def test_updates_in_a_loop_copy_nothing():
    x, f = np.arange(1000.0), tnp.function(swap_ends)
    check(f(x), x[::-1] + 498 * (x == 0))
    # The one copy is that of the argument into the result.
    assert len(re.findall(r"call void @llvm.memcpy.*i64 8000", f.ir(x, stage="llvm"))) == 1


def steps(count):
    return tnp.grad(lambda x, w: tnp.fori_loop(0, count, lambda _, y: tnp.sin(y) * w + 1, x).sum())


def test_program_does_not_grow_with_the_iterations():
    # Powers of two leave no last block of iterations, whose code depends on its length.
    few, many = (tnp.function(steps(n)).ir(X, X, stage="llvm") for n in (2**30, 2**50))
    assert few.count("\n") == many.count("\n")


def test_loop_keeps_only_what_its_backward_pass_reads():
    text = tnp.function(steps(100_000)).ir(X, X)
    assert text.count("ndarray.scatter") == 1
    assert text.count("ndarray.for") == 2


def test_eager_training_stays_flat():
    program = """
        import resource
        w, x = tnp.ones((64, 64)), tnp.ones((64, 64))
        loss = lambda w: tnp.fori_loop(0, 2, lambda _, y: tnp.tanh(y @ w), x @ w).sum()
        peaks = []
        for _ in range(2):
            for _ in range(500):
                w = w - 0.01 * tnp.grad(loss)(w)
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        print(peaks[1] - peaks[0])
    """
    assert int(run_program(program)) < 1024


def test_a_very_long_loop_takes_each_iteration_once():
    iterations = 2**19 + 3
    total = tnp.function(lambda x: tnp.fori_loop(0, iterations, lambda i, y: y + i, x))(
        tnp.arange(1025)
    )
    check(total, np.arange(1025) + iterations * (iterations - 1) // 2)


@eager_and_compiled
def test_bounds_beyond_the_index_are_an_error(wrap):
    def iterations(lower, upper):
        return tnp.fori_loop(lower, upper, lambda _, count: count + 1, 0)

    assert wrap(iterations)(np.uint64(2**63 - 3), np.uint64(2**63 - 1)) == 2
    with pytest.raises(OverflowError, match="does not fit"):
        wrap(iterations)(np.uint64(2**63 - 1), np.uint64(2**63 + 2))


def test_an_eager_loop_compiles_once_whatever_numbers_it_closes_over(tmp_path):
    program = """
        import os
        def run(x, rate):
            step = lambda c: tnp.cond(c[0] > rate, lambda: c * rate, lambda: c ** (rate + 0.1))
            counted = tnp.fori_loop(0, 3, lambda _, c: step(c) + rate, x)
            return tnp.scan(lambda c, row: (c * rate + row, None), 0.0, counted)[0]
        x, counts = tnp.asarray([0.5, 2.0]), []
        for rate in (0.25, 0.0, 1.0, 0.75):
            for f in (run, tnp.grad(run), lambda x, r: tnp.vmap(run, (0, None))(x[None], r)):
                np.testing.assert_allclose(f(x, rate), tnp.function(f)(x, rate), rtol=1e-14)
            counts.append(sum(name.startswith("loop") for name in os.listdir(FOLDER)))
        print(counts[0] > 0, len(set(counts)))
    """.replace("FOLDER", repr(str(tmp_path)))
    assert run_program(program, TNP_DUMP_DIR=str(tmp_path), TNP_CACHE_DIR="") == "True 1\n"
