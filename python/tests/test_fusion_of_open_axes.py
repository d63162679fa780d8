"""Run-time extents get the kernels that numbers get, and those are right at every size."""

import numpy as np
import pytest
from helpers import sample
from one_trace import agrees

import tnp

ROWS = [300, 0, 1, 2, 3, 37]


def loop(m, count, step, state):
    if m is tnp:
        return tnp.fori_loop(0, count, step, state)
    for i in range(count):
        state = step(i, state)
    return state


def smoothed(m, u):
    v = u.copy()
    v[1:-1] = (u[2:] + u[:-2]) / 2
    return v * 3


def softmax(m, x):
    e = m.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


PROGRAMS = {
    "stencil": smoothed,
    "softmax": softmax,
    "differences": lambda m, x: m.sqrt(x)[1:] - x[:-1],
    "reversal": lambda m, x: (x + 1)[::-1] * x,
    "steps": lambda m, x: (x * 2)[::2, 1::3] + 1,
    "suffix": lambda m, x: (x * x)[-3:].sum(0),
    "pad": lambda m, x: m.pad(x, 1) * 2,
    "concatenation": lambda m, x: m.concatenate([x + 1, x[1:] * 2]) - 3,
    "product": lambda m, x: m.maximum(x @ np.ones((12, 20)), 60),
    "matrix by vector": lambda m, x: x @ np.arange(12.0) + 1,
    "split": lambda m, x: (x + 1).reshape(-1, 3, 4).sum(1),
    "flat sum": lambda m, x: (x * 2).ravel().sum(),
}


@pytest.mark.parametrize("f", PROGRAMS.values(), ids=PROGRAMS)
def test_an_open_leading_axis_costs_no_kernel(f):
    x = sample(300, 12)
    static = tnp.function(lambda x: f(tnp, x))
    opened = tnp.function(lambda x: f(tnp, x), input_signature=[tnp.Spec((None, 12), "float64")])
    texts = [g.ir(x, stage="linalg") for g in (static, opened)]
    for op in "kernel.dispatch", "ordered.scatter", "linalg.contract":
        assert texts[1].count(op) == texts[0].count(op), op
    for rows in ROWS:
        x = sample(rows, 12)
        np.testing.assert_allclose(opened(x), f(np, x), rtol=1e-13, atol=1e-13)


@pytest.mark.parametrize(
    "f",
    [
        lambda m, x: (x * 2).ravel().reshape(x.T.shape if m is np else tnp.shape(x.T)) + x.T,
        lambda m, x: m.concatenate([x, x + 1]).reshape(2, *m.shape(x)).max(0, initial=0),
        lambda m, x: x.T[1:].T[::-1][m.argsort(x.sum(1))] * 2,
        lambda m, x: m.concatenate([x, x[:, 1:], x[::-1, :2]], axis=1) + 1,
    ],
    ids=["transposed shape", "halves", "gather through views", "columns"],
)
def test_two_open_axes(f):
    agrees(f, [(sample(*shape),) for shape in [(5, 7), (0, 3), (3, 0), (1, 1), (2, 1), (40, 33)]])


def test_nothing_is_read_from_an_empty_array_or_written_to_it():
    def f(m, x, positions):
        x[positions] += 1
        return x[positions] * 2

    places = [np.array(each, "int64") for each in ([1, 0], [], [0])]
    agrees(f, [(sample(n, 3), each) for n in (4, 0, 1) for each in places])


def sparse_product(m, data, columns, starts, x, y):
    def row(i, y):
        a, b = starts[i], starts[i + 1]
        y[i] = data[a:b] @ x[columns[a:b]]
        return y

    return loop(m, m.shape(y)[0], row, y.copy())


def eliminate(m, a):
    """The upper factor of an LU factorization without pivots."""

    def column(k, a):
        def row(i, a):
            a[i, k:] -= (i > k) * a[i, k] / a[k, k] * a[k, k:]
            return a

        return loop(m, m.shape(a)[0], row, a)

    return loop(m, m.shape(a)[0], column, a.copy())


@pytest.mark.parametrize("is_open", [False, True])
def test_rows_of_a_sparse_matrix(is_open):
    columns = np.arange(60) * 7 % 5
    calls = [
        (sample(60), columns, np.array(starts), sample(5), np.zeros(4))
        for starts in ([0, 3, 3, 4, 60], [0, 0, 0, 0, 0], [9, 2, 70, 80, 80])
    ]
    agrees(sparse_product, calls, is_open)
