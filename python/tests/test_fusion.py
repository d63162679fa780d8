"""Programs large enough for sweeps, tiles and tables, at odd sizes, against NumPy."""

import itertools
import re

import numpy as np
import pytest
from helpers import check, run_program, sample

import tnp


def assign(a, index, value):
    if isinstance(a, tnp.ndarray):
        return a.at[index].set(value)
    a = a.copy()
    a[index] = value
    return a


def repeat(xp, iterations, step, state):
    if xp is tnp:
        return tnp.fori_loop(0, iterations, step, state)
    for i in range(iterations):
        state = step(i, state)
    return state


def softmax(xp, x):
    e = xp.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def moments(xp, x):
    scaled = x / x.mean(1, keepdims=True)
    return scaled.sum(0), (scaled * x).max(0), scaled.sum()


def two_layers(xp, x, w):
    hidden = xp.maximum(x @ w - 500, 1)
    return hidden @ w.T, x.T @ hidden


def attention(xp, q):
    return softmax(xp, q @ q.mT / 1000) @ q


def heat(xp, u):
    def step(_, u):
        p = xp.pad(u, 1)
        return 0.2 * (u + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:])

    return repeat(xp, 37, step, u)


def periodic(xp, u):
    def step(i, u):
        return (xp.roll(u, 2, 0) + xp.roll(u, -1, 0)) / 2 + i * 0.01

    return repeat(xp, 41, step, u)


def insulated(xp, u):
    def step(_, u):
        u = assign(u, slice(1, -1), (u[2:] + u[:-2]) / 2)
        return assign(assign(u, 0, u[1]), -1, u[-2])

    return repeat(xp, 20, step, u)


def leapfrog(xp, u):
    def step(_, state):
        before, now = state
        return now, (before + xp.roll(now, 1, 0) + xp.roll(now, -1, 1)) / 3

    return repeat(xp, 25, step, (u, u + 1))


def staggered(xp, e):
    def step(_, state):
        e, h = state
        h = (h + xp.sqrt(e[1:] * e[:-1]) + xp.sqrt(e[1:])) / 2
        return assign(e, slice(1, -1), (e[1:-1] + h[1:] + h[:-1]) / 4), h

    return repeat(xp, 19, step, (e, e[1:]))


def ensemble(xp, x):
    return repeat(xp, 30, lambda i, s: (xp.sqrt(s[0] + s[1]), s[1] + i), (x, x))


SWEPT = [
    (softmax, [(333, 1001)]),
    (softmax, [(3, 211, 301)]),
    (moments, [(2051, 97)]),
    (two_layers, [(1031, 33), (33, 21)]),
    (attention, [(5, 7, 65, 19)]),
    (heat, [(301, 203)]),
    (periodic, [(100_003,)]),
    (periodic, [(517, 7, 11)]),
    (insulated, [(403, 101)]),
    (leapfrog, [(389, 67)]),
    (staggered, [(1203, 31)]),
    (ensemble, [(10_007,)]),
]


def check_against_numpy(program, shapes, wrap=tnp.function):
    arrays = [sample(*shape) for shape in shapes]
    actual = wrap(lambda *xs: program(tnp, *xs))(*map(tnp.asarray, arrays))
    tnp.tree.map(check, actual, program(np, *arrays))


def kernels_of(program, shapes):
    return tnp.function(lambda *xs: program(tnp, *xs)).explain(*(sample(*s) for s in shapes))


@pytest.mark.parametrize(("program", "shapes"), SWEPT)
def test_sweeps(program, shapes):
    check_against_numpy(program, shapes)
    assert "sweep" in kernels_of(program, shapes)


def check_one_trace(program, signature, calls):
    """The first of `calls` gives the estimates. Where NumPy fails, so must the compiled code."""
    specs = [tnp.Spec(shape, "float64") for shape in signature]
    compiled = tnp.function(lambda *xs: program(tnp, *xs), input_signature=specs)
    assert "sweep" in compiled.explain(*(sample(*shape) for shape in calls[0]))
    for shapes in calls:
        arrays = [sample(*shape) for shape in shapes]
        try:
            expected = program(np, *arrays)
        except (IndexError, ValueError) as error:
            with pytest.raises(type(error)):
                compiled(*arrays)
        else:
            tnp.tree.map(check, compiled(*arrays), expected)
    assert compiled.trace_count == 1


@pytest.mark.parametrize(("program", "shapes"), SWEPT)
def test_sweeps_over_any_number_of_rows(program, shapes):
    (rows, *rest), *others = shapes
    counts = [rows, 0, 1, 2, 3, rows // 16, rows // 7, rows // 3, 2 * rows + 1]
    calls = [[(count, *rest), *others] for count in counts]
    check_one_trace(program, [(None, *rest), *others], calls)


def spread(xp, x):
    roots = xp.sqrt(x) ** x
    return roots / roots.sum(1, keepdims=True), (roots * roots.sum(1, keepdims=True)).sum(0)


@pytest.mark.parametrize("program", [softmax, spread, heat, leapfrog])
def test_sweeps_over_rows_of_any_length(program):
    # Two rows of the longest are too much for a thread's workspace.
    shapes = [(1333, 301), (0, 5), (5, 0), (1, 1), (5003, 2), (70, 1500), (3, 140_001)]
    check_one_trace(program, [(None, None)], [[shape] for shape in shapes])


def test_a_sweep_of_any_number_of_iterations():
    def program(xp, u, times):
        return repeat(xp, times.shape[0], lambda i, u: (xp.roll(u, 1) + u) / 2 + i, u)

    counts = [20, 0, 1, 2, 83, 84, 85, 200]
    check_one_trace(program, [(50_001,), (None,)], [[(50_001,), (count,)] for count in counts])


def test_a_shift_beyond_the_halo():
    def program(xp, u, shift):
        def step(_, u):
            return (u + xp.concatenate([u[shift.shape[0] :], u[: shift.shape[0]]])) / 2

        return repeat(xp, 20, step, u)

    shifts = [1, 0, 2, 1000, 30_000, 50_000]
    check_one_trace(program, [(50_001,), (None,)], [[(50_001,), (shift,)] for shift in shifts])


@pytest.mark.parametrize("wrap", [lambda f: f, tnp.function], ids=["eager", "compiled"])
@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "float64", "complex128"])
@pytest.mark.parametrize("shape", [(131, 277), (17, 16), (19, 3, 45)])
def test_transposed_operands(wrap, dtype, shape):
    x, y = sample(*shape, dtype=dtype), sample(*shape[::-1], dtype=dtype)
    check(wrap(lambda x, y: x + y.T)(tnp.asarray(x), tnp.asarray(y)), x + y.T)


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
@pytest.mark.parametrize("rows", [1024, 1025, 1039])
def test_eager_columns_in_bands(dtype, rows):
    x, v = sample(rows, 512, dtype=dtype), sample(rows, dtype=dtype)
    for program in [lambda x, _: x.sum(0), lambda x, _: x.min(0), lambda x, v: v @ x]:
        check(program(tnp.asarray(x), tnp.asarray(v)), program(x, v))
    check(tnp.asarray(x).T @ v, x.T @ v)


@pytest.mark.parametrize("wrap", [lambda f: f, tnp.function], ids=["eager", "compiled"])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_running_sums_of_transposed_operands(wrap, order):
    x = sample(20, 21, 22)
    for axis in range(3):
        actual = wrap(lambda x, axis: x.transpose(order).cumsum(axis))(tnp.asarray(x), axis)
        check(actual, x.transpose(order).cumsum(axis))


@pytest.mark.parametrize(("first", "last"), [(5, 2), (0, 15), (0, 16), (-7, 43)])
def test_a_traced_count_of_iterations(first, last):
    def step(xp, i, u):
        return (xp.roll(u, 1) + u) / 2 + abs(i)

    run = tnp.jit(lambda u, a, b: tnp.fori_loop(a, b, lambda i, u: step(tnp, i, u), u))
    u = expected = sample(50_001)
    for i in range(first, last):
        expected = step(np, i, expected)
    check(run(u, first, last), expected)
    assert "sweep" in run.explain(u, first, last)


def test_time_tiles_do_not_repeat_a_long_sum():
    def program(xp, u, w):
        return repeat(xp, 3, lambda i, u: u + (w * i).max(), u)

    assert "sweep" not in kernels_of(program, [(100_000,), (100_000,)])


def distances(xp, a, b):
    return xp.sum(xp.square(a[:, None] - b[None]), -1)


def accelerations(xp, p):
    offset = p[None] - p[:, None]
    return xp.sum(offset**2 / (xp.sum(offset**2, -1, keepdims=True) + 1), 1)


@pytest.mark.parametrize("depth", [2, 3, 7, 16, 100])
def test_pairs(depth):
    shapes = [(301, depth), (37, depth)]
    check_against_numpy(distances, shapes)
    check_against_numpy(lambda xp, a, b: distances(xp, a, b).argmin(1), shapes)


def closest(xp, p):
    gaps = abs(p[:, None, 0] - p[None, :, 1])
    return gaps.argmin(), gaps.ravel().max()


def relax(xp, p):
    gaps = abs(p[:, None, 0] - p[None, :, 1])
    return repeat(xp, 3, lambda _, cost: (gaps + cost).min(1), p[:, 2])


@pytest.mark.parametrize("program", [accelerations, closest, relax])
def test_pairs_are_never_stored(program):
    check_against_numpy(program, [(203, 3)])
    assert not re.search(r"\((1001, 1001|1002001)", kernels_of(program, [(1001, 3)]))


def test_the_first_of_equal_elements_wins_in_any_order_of_loops():
    x = np.floor(sample(67, 130))
    check(tnp.function(lambda x: x.T.argmax())(x), x.T.argmax())


@pytest.mark.parametrize("depth", [40, 700])
def test_a_product_takes_its_epilogue(depth):
    def layer(xp, x, w, bias):
        linear = x @ w + bias
        return linear, xp.sqrt(linear).astype("float32")

    shapes = [(101, depth), (depth, 67), (67,)]
    check_against_numpy(layer, shapes)
    check_against_numpy(lambda xp, *xs: layer(xp, *xs)[0].T, shapes)
    table = kernels_of(lambda xp, *xs: xp.sqrt(layer(xp, *xs)[0]), shapes)
    assert len(re.findall(r"^kernel\d", table, re.MULTILINE)) == 1


def test_shared_scatter_keeps_its_order():
    rows, updates = np.arange(3001) ** 2 % 97, sample(3001, 129)
    expected = np.zeros((97, 129))
    np.add.at(expected, rows, updates)
    actual = tnp.function(lambda u: tnp.zeros((97, 129)).at[rows].add(u))(updates)
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("shape", [(3001, 67), (None, None)], ids=["static", "open"])
def test_bits_do_not_depend_on_the_threads(shape):
    source = f"""
        x = tnp.asarray(np.random.default_rng(0).random((3001, 67), "float32"))
        f = lambda x: (x.var(0), x.T @ (x / x.sum(1)[:, None]))
        for result in tnp.function(f, input_signature=[tnp.Spec({shape}, "float32")])(x):
            print(np.asarray(result).tobytes().hex())
    """
    assert len({run_program(source, TNP_NUM_THREADS=count) for count in "137"}) == 1


@pytest.mark.parametrize(
    "f",
    [
        "tnp.matmul",
        "tnp.function(tnp.matmul)",
        "tnp.function(lambda a, b: tnp.grad(lambda t: (t[rows] * b).sum())(a[:1]))",
    ],
    ids=["eager", "compiled", "scatter"],
)
def test_code_takes_the_threads_that_there_are_when_it_runs(f, tmp_path):
    source = f"""
        import os
        def threads_started_by_a_call():
            before = len(os.listdir("/proc/self/task"))
            f(a, a)
            return len(os.listdir("/proc/self/task")) - before

        f, a, rows = {f}, tnp.asarray(np.ones((512, 512))), np.zeros(512, int)
        f(a, a)
        tnp.set_num_threads(3)
        print(threads_started_by_a_call())
    """
    cache = {"TNP_CACHE_DIR": str(tmp_path)}
    assert run_program(source, TNP_NUM_THREADS="1", **cache) == "2\n"
    stored = sorted(tmp_path.rglob("*"))
    assert run_program(source, TNP_NUM_THREADS="2", **cache) == "1\n"
    assert sorted(tmp_path.rglob("*")) == stored


def test_explain_counts_the_threads_of_a_product():
    source = """
        for size in 16, 72, 512:
            a = tnp.ones((size, size))
            print(tnp.function(tnp.matmul).explain(a, a).splitlines()[2].split()[3])
    """
    assert run_program(source, TNP_NUM_THREADS="3").split() == ["1", "2", "3"]
