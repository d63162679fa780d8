"""Ten times the size costs about ten times the work, for loops and gathers over every view."""

import functools
import re

import numpy as np
import pytest
from helpers import check, eager_and_compiled, sample

import tnp

WIDTH = 2

# Each makes `n` rows of `WIDTH` out of an array of the shape beside it.
VIEWS = {
    "whole": (lambda n: (n, WIDTH), lambda xp, x, n: x),
    "tail": (lambda n: (n + 1, WIDTH), lambda xp, x, n: x[1:]),
    "prefix": (lambda n: (n + 1, 3), lambda xp, x, n: x[:n, :WIDTH]),
    "reversed": (lambda n: (2 * n, WIDTH), lambda xp, x, n: x[::-2, ::-1]),
    "transposed": (lambda n: (WIDTH, n), lambda xp, x, n: x.T),
    "broadcast": (lambda n: (n, 1), lambda xp, x, n: xp.broadcast_to(x, (n, WIDTH))),
    "repeated": (lambda n: (WIDTH,), lambda xp, x, n: xp.broadcast_to(x, (n, WIDTH))),
    "split": (lambda n: (n * WIDTH + 3,), lambda xp, x, n: x[3:].reshape(n, WIDTH)),
    "merged": (lambda n: (n // 5 + 1, 5, WIDTH), lambda xp, x, n: x[1:].reshape(n, WIDTH)),
}
# NumPy would store these too, so they may be stored once.
COPIES = {
    "shuffled": (lambda n: (WIDTH, n), lambda xp, x, n: x.T.reshape(WIDTH, n).T),
    "range": (lambda n: (WIDTH,), lambda xp, x, n: xp.arange(n * WIDTH).reshape(n, WIDTH) * x),
    "outer": (lambda n: (n,), lambda xp, x, n: x[:, None] - x[None, :WIDTH]),
}
SOURCES = VIEWS | COPIES


def step(total, row):
    return total / 2 + row * row


def in_numpy(rows):
    return functools.reduce(step, rows(), np.zeros(WIDTH))


def scan(rows, _):
    return tnp.scan(lambda total, row: (step(total, row), total), tnp.zeros(WIDTH), rows())[0]


def fori_loop(rows, n):
    return tnp.fori_loop(0, n, lambda i, total: step(total, rows()[i]), tnp.zeros(WIDTH))


def while_loop(rows, n):
    def body(state):
        return state[0] + 1, step(state[1], rows()[state[0]])

    return tnp.while_loop(lambda state: state[0] < n, body, (0, tnp.zeros(WIDTH)))[1]


def branching(rows, n):
    def body(i, total):
        return tnp.cond(total[0] >= 0, lambda: step(total, rows()[i]), lambda: total)

    return tnp.fori_loop(0, n, body, tnp.zeros(WIDTH))


def map_fn(rows, n):
    squares = tnp.map_fn(lambda row: row * row, rows())
    return (squares * 0.5 ** tnp.arange(n)[::-1, None]).sum(0)


LOOPS = [scan, fori_loop, while_loop, branching, map_fn]


def work_of(f, *arguments):
    """The bytes that all calls of kernels and copies take. A few numbers' worth counts as none."""
    table = tnp.function(f).explain(*arguments)
    rows = re.findall(r"^\w+ +[\d.]+ +(\d+) +(?:\d+ +)?(\d+) +\(", table, re.MULTILINE)
    return sum(int(calls) * int(size) for calls, size in rows)


def assert_linear(work_at):
    small, large = work_at(100), work_at(1000)
    assert large <= 12 * small


def looping(loop, source, n):
    return lambda x: loop(lambda: SOURCES[source][1](tnp, x, n), n)


def input_of(source, n):
    return sample(*SOURCES[source][0](n))


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("loop", LOOPS)
def test_loops(loop, source):
    x = input_of(source, 100)
    expected = in_numpy(lambda: SOURCES[source][1](np, x, 100))
    check(tnp.function(looping(loop, source, 100))(x), expected)
    check(looping(loop, source, 100)(tnp.asarray(x)), expected)
    assert_linear(lambda n: work_of(looping(loop, source, n), input_of(source, n)))


@pytest.mark.parametrize("source", ["tail", "transposed", "broadcast", "merged", "shuffled"])
@pytest.mark.parametrize("loop", LOOPS)
def test_gradients_of_loops(loop, source):
    def gradient(n):
        return tnp.grad(lambda x: looping(loop, source, n)(x).sum())

    assert_linear(lambda n: work_of(gradient(n), input_of(source, n)))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("source", ["whole", "reversed", "split"])
@pytest.mark.parametrize("loop", LOOPS)
def test_maps_of_loops(loop, source, axis):
    def mapped(n):
        return tnp.vmap(looping(loop, source, n), in_axes=axis)

    def batch(n):
        return np.stack([input_of(source, n), input_of(source, n) + 1], axis)

    rows = np.moveaxis(batch(100), axis, 0)
    expected = [in_numpy(lambda x=x: SOURCES[source][1](np, x, 100)) for x in rows]
    check(tnp.function(mapped(100))(batch(100)), expected)
    assert_linear(lambda n: work_of(mapped(n), batch(n)))


@pytest.mark.parametrize("source", VIEWS)
def test_a_view_of_a_carry_is_not_stored(source):
    def program(xp, n, i, x):
        first = (0,) * x.ndim
        before = VIEWS[source][1](xp, x, n)
        if xp is np:
            x = x.copy()
            x[first] += 1
        else:
            x = x.at[(i * 0, *first[1:])].add(1)
        return x, before[i]

    def run(n):
        def body(i, state):
            x, row = program(tnp, n, i, state[0])
            return x, step(state[1], row)

        return lambda x: tnp.fori_loop(0, n, body, (x, tnp.zeros(WIDTH)))[1]

    x, total = input_of(source, 100), np.zeros(WIDTH)
    for i in range(100):
        x, row = program(np, 100, i, x)
        total = step(total, row)
    check(tnp.function(run(100))(input_of(source, 100)), total)
    assert_linear(lambda n: work_of(run(n), input_of(source, n)))


def test_a_fixed_element_of_a_view_is_read_before_an_update():
    def run(x):
        def body(i, state):
            x, total = state
            return x.at[i, 0].set(total), total / 2 + x.T[0, 3]

        return tnp.fori_loop(0, len(x), body, (x, 0.0))

    assert_linear(lambda n: work_of(run, sample(n, WIDTH)))


def kernels_of(f, *arguments):
    return re.findall(r"^(?:kernel|sweep)\d+", tnp.function(f).explain(*arguments), re.MULTILINE)


@pytest.mark.parametrize("source", VIEWS)
def test_a_gather_is_one_kernel(source):
    def pick(xp, x, rows):
        return xp.take(VIEWS[source][1](xp, x, 1000), rows, 0, mode="clip")

    x, rows = input_of(source, 1000), np.array([0, 999, 7, 500, 7])
    check(tnp.function(functools.partial(pick, tnp))(x, rows), pick(np, x, rows))
    assert len(kernels_of(functools.partial(pick, tnp), x, rows)) == 1


def test_a_small_view_spares_the_rest_of_its_array():
    def pick(x, rows):
        return (x[:, None] - x[None])[3][rows]

    assert_linear(lambda n: work_of(pick, sample(n), np.array([1, 5])))


def test_fixed_indices_are_checked_once():
    def run(x, order):
        return tnp.fori_loop(0, len(x), lambda i, total: total + x[order][i], 0.0)

    assert_linear(lambda n: work_of(run, sample(n), np.arange(n)))
    with pytest.raises(IndexError, match="100 is out of range"):
        tnp.function(run)(sample(100), np.arange(100) + 1)


def test_a_range_is_never_stored():
    def total():
        return tnp.scan(lambda total, i: (total + i, ()), 0, tnp.arange(5000)[::-1])[0]

    assert int(tnp.function(total)()) == 4999 * 2500
    assert work_of(total) < 5000


SEARCHES = {
    "searchsorted": lambda xp, a, order, key: xp.searchsorted(a, key),
    "tail": lambda xp, a, order, key: xp.searchsorted(a[1::2], key, "right"),
    "sorter": lambda xp, a, order, key: xp.searchsorted(a[::-1], key, sorter=order[::-1]),
    "converted": lambda xp, a, order, key: xp.searchsorted(order, key),
    "interp": lambda xp, a, order, key: xp.interp(key, a, a[::-1]),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_stores_nothing_large(name):
    a, order, key = np.linspace(0, 900, 100_003), np.arange(100_003), np.array([345.6, 899.9])
    search = functools.partial(SEARCHES[name], tnp)
    expected = SEARCHES[name](np, a, order, key)
    check(search(*map(tnp.asarray, (a, order, key))), expected)
    check(tnp.function(search)(a, order, key), expected)
    results = re.findall(
        r"kernel\.\w+ .*-> (.*)", tnp.function(search).ir(a, order, key, stage="linalg")
    )
    assert results
    assert not re.search(r"\d{3}", " ".join(results))


@pytest.mark.parametrize("name", ["searchsorted", "digitize", "interp", "isin"])
@pytest.mark.parametrize("each", [tnp.map_fn, tnp.vectorized_map])
def test_a_search_for_each_key(each, name):
    def search(xp, a, key):
        arguments = {"searchsorted": (a, key), "interp": (key, a, a)}.get(name, (key, a))
        return getattr(xp, name)(*arguments)

    def run(a, keys):
        return each(lambda key: search(tnp, a, key), keys)

    def inputs(n):
        return np.arange(float(n)), np.floor(sample(n) * n / 4) / 2

    check(tnp.function(run)(*inputs(100)), search(np, *inputs(100)))
    # Ten times the size takes half as many steps again.
    assert work_of(run, *inputs(1000)) <= 20 * work_of(run, *inputs(100))


def test_a_sorter_must_fit():
    with pytest.raises(ValueError, match="searchsorted: the sorter must have the array's shape"):
        tnp.searchsorted(tnp.arange(5), 2, sorter=tnp.arange(4))


@eager_and_compiled
def test_few_keys_among_many_tests(wrap):
    keys, tests = np.array([[3.0, np.nan], [-1.0, 99_999.0]]), np.arange(100_000.0)
    check(wrap(tnp.isin)(keys, tests), np.isin(keys, tests))
    assert "sort" not in tnp.function(tnp.isin).explain(keys, tests)


def test_one_key_in_a_branch_sorts_nothing():
    def find(key, tests):
        return tnp.cond(key > 0, lambda: tnp.isin(key, tests), lambda: key < -1)

    key, tests = np.array(3.0), np.arange(100_000.0)
    assert tnp.function(find)(key, tests)
    assert "sort" not in tnp.function(find).ir(key, tests, stage="ndarray")


def random_view(rng, shape):
    """A function that takes some view of an array of `shape`."""
    steps = [int(rng.choice([1, 1, 1, -1, 2, -3])) for _ in shape]
    index = tuple(
        slice(int(rng.integers(2)) if extent > 1 and step > 0 else None, None, step)
        for extent, step in zip(shape, steps, strict=True)
    )
    order, cut = tuple(map(int, rng.permutation(len(shape)))), int(rng.integers(len(shape)))
    views = [
        lambda xp, x: x[index],
        lambda xp, x: x[index[0]],
        lambda xp, x: x.transpose(order),
        lambda xp, x: x.reshape(*shape[:cut], -1),
        lambda xp, x: x.reshape(2 if x.size % 2 == 0 else 1, -1),
        lambda xp, x: xp.broadcast_to(xp.expand_dims(x, cut), (*shape[:cut], 3, *shape[cut:])),
    ]
    return views[rng.integers(len(views))]


@pytest.mark.parametrize("seed", range(40))
def test_gathers_through_random_views(seed):
    rng = np.random.default_rng(seed)
    x = viewed = np.arange(360).reshape(6, 5, 12)
    views = []
    for _ in range(4):
        views.append(random_view(rng, viewed.shape))
        viewed = views[-1](np, viewed)
    axis = int(rng.integers(viewed.ndim))
    rows = rng.integers(-viewed.shape[axis], viewed.shape[axis], [(), 1, 2][seed % 3])

    def pick(x, rows):
        sources = x, tnp.arange(x.size).reshape(x.shape)
        return [
            tnp.take(functools.reduce(lambda y, view: view(tnp, y), views, source), rows, axis)
            for source in sources
        ]

    for actual in tnp.function(pick)(x, np.asarray(rows)):
        check(actual, np.take(viewed, rows, axis))
