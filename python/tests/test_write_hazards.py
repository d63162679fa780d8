"""Writes that a trace could miss: to what it has read, by a second way, or while it runs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import check

import tnp


@pytest.mark.parametrize("wrap", [lambda f: f, tnp.function])
def test_a_loop_does_not_take_what_it_writes_for_a_constant(wrap):
    shifts = tnp.ones(2, int)
    first = shifts[:1]

    def rolled(x):
        def step(_, carry):
            result = tnp.roll(carry, first[0])
            shifts[0] += 1
            return result

        return tnp.fori_loop(0, 3, step, x)

    check(wrap(rolled)(tnp.arange(10.0)), np.roll(np.arange(10.0), 1 + 2 + 3))


def test_a_loop_cannot_read_what_it_writes():
    count = tnp.zeros(1)

    def step(_, total):
        count[0] += 1
        return total + float(count[0])

    with pytest.raises(tnp.TracerError, match="an array that the loop writes to"):
        tnp.fori_loop(0, 3, step, 0.0)
    check(count, np.zeros(1))


@pytest.mark.parametrize(
    "select",
    [
        lambda a, i: a[i],
        lambda a, i: a[1:, i][::-1],
        lambda a, i: a.T[i][:, i],
        lambda a, i: a[i][1:][i],
    ],
)
def test_a_result_at_a_traced_position_is_a_view(select):
    def both(a, i):
        new = a * 2
        return select(a, i), select(new, i), new

    compiled = tnp.jit(both)
    for i in (1, -1):
        expected = np.arange(27.0).reshape(3, 3, 3)
        actual = tnp.array(expected)
        news = []
        for f, a in ((both, expected), (compiled, actual)):
            of_argument, of_new, new = f(a, i)
            of_argument += 100
            of_new *= -1
            news.append(new)
        check(actual, expected)
        check(news[1], news[0])


@pytest.mark.parametrize(
    "function",
    [lambda xp, a: xp.ascontiguousarray(a), lambda xp, a: a.ravel(), lambda xp, a: a.T.reshape(-1)],
)
def test_the_layout_of_an_argument_decides_if_a_result_is_a_view(function):
    compiled = tnp.function(lambda a: function(tnp, a))
    for view in (lambda a: a[:2].reshape(4, 2), lambda a: a[:, ::2], lambda a: a[:2].T):
        expected = np.arange(16.0).reshape(4, 4)
        actual = tnp.array(expected)
        function(np, view(expected))[...] = -1
        compiled(view(actual))[...] = -1
        check(actual, expected)


@pytest.mark.parametrize("a", [np.zeros(3, ">f8"), np.zeros(3, "u1,f8")["f1"]])
def test_a_write_to_an_argument_that_cannot_be_shared_is_refused(a):
    def increment(x):
        x += 1

    check(tnp.function(lambda x: x + 1)(a), np.ones(3))
    with pytest.raises(ValueError, match="read-only"):
        tnp.function(increment)(a)


def test_a_later_call_that_writes_to_a_captured_numpy_array_is_refused():
    table = np.arange(3.0)

    @tnp.function
    def f(a):
        a += 1
        return a + table

    check(f(np.zeros(3)), table + 1)
    with pytest.raises(tnp.TracerError, match="also captures"):
        f(table)


def test_a_numpy_array_that_traced_code_has_written_is_not_read_another_way():
    table = np.arange(3.0)

    def then_reads_the_table(a):
        tnp.asarray(table)[1:] += 1
        return a + table

    def then_reads_the_argument(a):
        tnp.asarray(table)[1:] += 1
        return a * 2

    with pytest.raises(tnp.TracerError, match="by way of another array"):
        tnp.function(then_reads_the_table)(tnp.ones(3))
    with pytest.raises(tnp.TracerError, match="by another way too"):
        tnp.function(then_reads_the_argument)(table)
    check(tnp.asarray(table), np.arange(3.0))


def increment_row(a, i):
    a[i] += 1


compiled_increment = tnp.jit(increment_row)


@pytest.mark.parametrize(
    "increment",
    [
        lambda a, k: compiled_increment(a.reshape(-1, 3).T, k),
        lambda a, k: tnp.copyto(a, a + 1, where=(tnp.arange(3) == k)[:, None]),
        lambda a, k: tnp.add(a, 1, out=a, where=(tnp.arange(3) == k)[:, None]),
        lambda a, k: tnp.fori_loop(k, k + 1, lambda i, _: increment_row(a, i), None),
    ],
)
def test_a_write_to_some_elements_does_not_undo_another_threads(increment):
    a, rounds = tnp.zeros((3, 100_000)), 10
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda k: [increment(a, k) for _ in range(rounds)], range(3)))
    check(a, np.full(a.shape, float(rounds)))


def test_a_snapshot_that_a_callback_takes_keeps_its_values():
    x, snapshots = tnp.arange(1000.0), []

    def f(a):
        a += 1
        tnp.debug.callback(lambda _: snapshots.append((x.copy(), x.tolist())), a)
        a += 1

    tnp.function(f)(x)
    [(snapshot, values)] = snapshots
    assert snapshot.tolist() == values
    check(x, np.arange(1000.0) + 2)


def test_a_callback_cannot_write_to_what_its_function_writes():
    x = tnp.arange(1000.0)

    def meddle(values):
        x[0] = 7
        return values

    def f(a):
        a += tnp.pure_callback(meddle, tnp.Spec(a.shape, a.dtype), a)

    with pytest.raises(tnp.TracerError, match="a callback has written"):
        tnp.function(f)(x)


@pytest.mark.parametrize("wrap", [lambda f: f, tnp.function])
@pytest.mark.parametrize("subscripts", ["iij->ji", "iii->i", "...ii->i...", "i...i->...i"])
def test_einsum_gives_a_view_of_the_diagonal_of_a_block(wrap, subscripts):
    def clear(xp, a):
        xp.einsum(subscripts, a[1:, :2, 1:])[0] = -1

    expected = np.arange(27.0).reshape(3, 3, 3)
    actual = tnp.array(expected)
    clear(np, expected)
    wrap(lambda a: clear(tnp, a))(actual)
    check(actual, expected)


def test_a_trace_that_asks_for_a_layout_serves_no_other():
    f = tnp.function(lambda a: a * (1 if a.flags.c_contiguous else 2))
    a = tnp.arange(4.0).reshape(2, 2)
    check(f(a), np.asarray(a))
    check(f(a.T), np.asarray(a).T * 2)
