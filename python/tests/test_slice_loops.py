"""Loops over slices whose bounds change in each iteration, as sparse and triangular code has."""

import numpy as np
import pytest
from helpers import check, sample
from one_trace import agrees, gradient_agrees, static_and_open

import tnp


def each(m, lower, upper, body):
    if m is tnp:
        tnp.fori_loop(lower, upper, lambda i, _: body(i), None)
    else:
        for i in range(lower, upper):
            body(i)


def csr_product(m, values, starts, columns, x):
    y = m.zeros(starts.shape[0] - 1, values.dtype)

    def row(i):
        own = slice(starts[i], starts[i + 1])
        y[i] = values[own] @ x[columns[own]]

    each(m, 0, y.shape[0], row)
    return y


def sparse(lengths, dtype="int64"):
    """The arguments of `csr_product`. Some columns count from the end."""
    starts = np.cumsum([0, *lengths]).astype(dtype)
    columns = np.random.default_rng(0).integers(-9, 9, starts[-1]).astype(dtype)
    return sample(starts[-1]), starts, columns, sample(9)


@static_and_open
@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_csr_product_with_rows_of_any_length(dtype, is_open):
    # The longest is no longer inlined, and then not on one thread.
    lengths = [0, 1, 3, 15, 16, 17, 0, 100, 1024, 1025, 70_000, 2]
    others = [[], [0, 0], [5]] if is_open else [lengths[::-1]]
    agrees(csr_product, [sparse(each, dtype) for each in (lengths, *others)], is_open)


@static_and_open
def test_the_first_bad_column_is_reported_before_its_row_is_written(is_open):
    def product(y, values, starts, columns, x):
        def row(i):
            own = slice(starts[i], starts[i + 1])
            y[i] = values[own] @ x[columns[own]]

        each(tnp, 0, 3, row)

    specs = [tnp.Spec((None,), dtype) for dtype in (float, float, int, int, float)]
    compiled = tnp.function(product, input_signature=specs if is_open else None)
    for lengths in [2, 3, 1995], [2, 40, 1958], [2, 1990, 8]:
        for bad in 9, -10, 2**63 - 1, -(2**63):
            values, starts, columns, x = sparse(lengths)
            columns[3], columns[4] = bad, 2**40
            y = tnp.full(3, -1.0)
            with pytest.raises(IndexError, match=f"index: {bad} is out of range .* extent 9"):
                compiled(y, *map(tnp.array, (values, starts, columns, x)))
            check(y[1:], [-1.0, -1])


def test_columns_outside_all_rows_are_not_checked():
    values, starts, columns, x = sparse([2, 3, 4])
    columns[0] = columns[-1] = 99
    agrees(csr_product, [(values, starts[1:-1], columns, x)], is_open=False)


def test_no_column_lies_in_an_empty_vector():
    calls = [(*sparse(lengths)[:3], sample(n)) for n in (9, 0) for lengths in ([0, 2], [0, 0])]
    agrees(csr_product, calls)


def test_checks_of_rows_keep_their_order():
    def f(x, rows, columns):
        def step(i, total):
            return total + x[rows[:i]] @ x[columns[:i]]

        return tnp.fori_loop(0, 4, step, 0.0)

    with pytest.raises(IndexError, match="index: 7 is"):
        tnp.function(f)(tnp.ones(3), tnp.asarray([0, 7, 0]), tnp.asarray([0, 8, 0]))


@static_and_open
def test_gradient_of_a_csr_product(is_open):
    def loss(m, *operands):
        return (csr_product(m, *operands) ** 2).sum()

    gradient_agrees(loss, [sparse([2, 0, 18, 5])], is_open)


def cholesky(m, matrix):
    a = matrix.copy()

    def row(i):
        def element(j):
            a[i, j] = (a[i, j] - a[i, :j] @ a[j, :j]) / a[j, j]

        each(m, 0, i, element)
        a[i, i] = m.sqrt(a[i, i] - a[i, :i] @ a[i, :i])

    each(m, 0, a.shape[0], row)
    return m.tril(a)


def cholesky_by_columns(m, matrix):
    a = matrix.copy()

    def column(j):
        a[j:, j] -= a[j:, :j] @ a[j, :j]
        a[j:, j] /= m.sqrt(a[j, j])

    each(m, 0, a.shape[0], column)
    return m.tril(a)


def cholesky_by_updates(m, matrix):
    a = matrix.copy()

    def step(k):
        a[k:, k] /= m.sqrt(a[k, k])
        a[k + 1 :, k + 1 :] -= m.outer(a[k + 1 :, k], a[k + 1 :, k])

    each(m, 0, a.shape[0], step)
    return m.tril(a)


def definite(n):
    return sample(n, n) + sample(n, n).T + 400 * np.eye(n)


@static_and_open
@pytest.mark.parametrize("factor", [cholesky, cholesky_by_columns, cholesky_by_updates])
def test_cholesky(factor, is_open):
    calls = [(definite(n),) for n in ([23, 0, 1, 2] if is_open else [23])]
    agrees(factor, calls, is_open, lambda m, a: np.linalg.cholesky(a))


@pytest.mark.parametrize("factor", [cholesky, cholesky_by_columns, cholesky_by_updates])
def test_gradient_of_cholesky(factor):
    gradient_agrees(lambda m, a: (factor(m, a) ** 3).sum(), [(definite(4),)], is_open=False)


@static_and_open
def test_elements_beyond_a_loops_slices_put_no_nan_into_a_gradient(is_open):
    def f(m, x):
        return tnp.grad(lambda y: tnp.fori_loop(0, 3, lambda i, s: s + m.log(y[:i]).sum(), 0.0))(x)

    agrees(f, [([2.0, 4, 0, -1, np.nan],)], is_open, lambda m, x: np.array([1, 0.25, 0, 0, 0]))


@pytest.mark.parametrize(
    "statement",
    [
        # These can read the array where it lies.
        "a[i, j] = a[i, :j] @ a[:j, j] % 97",
        "a[i, j] = a.sum() % 97",
        "a[i, j:] = (a[i, j:] - a[i, j] * a[j, j:]) % 97",
        "a[:j, i] += a[:j, j] % 5",
        "a[i] = (a[i] + a[j]) % 97",
        "a[i:, j:] = 3 * a[i:, j:] % 97",
        # In these an element would be read after it is written.
        "a[i, 1 : j + 1] = a[j, :j] + 1",
        "a[i, :j] = a[i, :j][::-1] + a[i, :j] % 3",
        "a[i, :j] = a[:j, 2] + 1",
        "a[:j, :j] = a[:j, :j].T + 1",
        "a[:i, :j] = (a[:i, :j] + a[0, :j]) % 97",
        "a[i, :j] = (a[i, :j] + a[i, :j].sum()) % 97",
        "a[i, :j] = a[i, :j] @ a[:j, :j] % 97",
        "a[i, :j] = a[i, a[j, :j] % 21]",
    ],
)
def test_an_update_reads_the_old_values_of_its_array(statement):
    def f(m, a):
        each(
            m, 0, 21, lambda i: each(m, 0, 21, lambda j: exec(statement, {"a": a, "i": i, "j": j}))
        )

    agrees(f, [(np.random.default_rng(0).integers(0, 97, (21, 21)),)], is_open=False)
