"""Slices with traced bounds, and indexing and views along open axes, against NumPy."""

import itertools

import numpy as np
import pytest
from helpers import check, sample
from one_trace import agrees, gradient_agrees, static_and_open, traced_once

import tnp

SIZES = [5, 0, 1, 2, 37]
HUGE = np.iinfo(np.int64).max
BOUNDS = [2, 0, 1, 4, 5, 6, -1, -2, -5, -6, -7, 2**50, HUGE, -HUGE - 1]
VECTORS = [(sample(n),) for n in SIZES]
MATRICES = [
    (sample(*shape),) for shape in [(4, 5), (0, 3), (3, 0), (1, 1), (2, 1), (1, 4), (19, 7)]
]


def with_bounds(is_open, count, *trailing):
    """Calls with an array, and each choice of so many bounds."""
    arrays = [sample(n, *trailing) for n in (SIZES[:3] if is_open else SIZES[:1])]
    return list(itertools.product(arrays, *[BOUNDS] * count))


@static_and_open
@pytest.mark.parametrize("step", [1, 2, -1, -3])
def test_bounds_clamp_as_numpys_do(step, is_open):
    def f(m, x, a, b):
        parts = x[a:b:step] * 2, x[a::step] * 2, x[:b:step] * 2
        x[a:b:step] += 1
        x[b::step] = 7
        return parts

    agrees(f, with_bounds(is_open, 2), is_open)


@static_and_open
def test_traced_step(is_open):
    def f(m, x, a, step):
        part = x[a::step] * 2
        x[a::step] *= 3
        return part

    agrees(f, with_bounds(is_open, 2), is_open)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "uint64"])
def test_bounds_of_any_integer_dtype(dtype):
    limits = np.iinfo(dtype)
    bounds = [np.array(bound, dtype) for bound in (3, 0, limits.min, limits.max)]
    agrees(lambda m, x, i: (x[:i].sum(), x[i:].sum()), [(sample(200), i) for i in bounds], False)


def test_a_bound_must_be_an_integer():
    with pytest.raises(TypeError):
        tnp.function(lambda x: x[: x[0]])(tnp.ones(3))


@pytest.mark.parametrize("step", [1, 3, -1, -2, HUGE, -HUGE])
def test_known_bounds_along_an_open_axis(step):
    pairs = [(1, -1), (-3, None), (None, 3), (-2, 1), (HUGE, -HUGE), (-HUGE, 10**30), (None, None)]
    agrees(lambda m, x: [x[a:b:step] + 0 for a, b in pairs], VECTORS)


def test_a_stencil_on_an_open_axis_needs_no_check():
    def f(m, u):
        u[1:-1] += 0.25 * (u[2:] - 2 * u[1:-1] + u[:-2])

    agrees(f, VECTORS)
    compiled = traced_once(lambda u: u[2:] - u[1:-1] + u[:-2], VECTORS[0], is_open=True)
    assert "check" not in compiled.ir(tnp.ones(5))


def test_a_window_that_a_loop_keeps_in_bounds_is_static():
    def f(x):
        def body(i, total):
            assert x[i : i + 4].shape == (4,)
            assert isinstance(x[i : i + 4].shape[0], int)
            return total + x[i : i + 4] * i

        return tnp.fori_loop(0, 7, body, tnp.zeros(4))

    x = sample(10)
    check(tnp.function(f)(x), sum(x[i : i + 4] * i for i in range(7)))


@pytest.mark.parametrize("position", [0, 1, -1, -2, 36, 37])
def test_positions_along_an_open_axis(position):
    def f(m, x):
        x[position] *= 2
        return x[position]

    agrees(f, [VECTORS[-1], *VECTORS] if position < 37 else [(sample(38),), *VECTORS])


def test_an_error_shows_the_extent_of_its_call():
    f = traced_once(lambda x, i: x[3] + x[i], (sample(5), 0), is_open=True)
    f(tnp.ones(5), tnp.asarray(0))
    with pytest.raises(IndexError, match="3 is out of range for axis 0, of extent 2"):
        f(tnp.ones(2), tnp.asarray(0))
    with pytest.raises(IndexError, match="-8 is out of range for axis 0, of extent 7"):
        f(tnp.ones(7), tnp.asarray(-8))
    with pytest.raises(IndexError, match="2 is out of range for axis 0, of extent 1"):
        tnp.function(lambda x, i: x[:i][2])(tnp.ones(5), tnp.asarray(1))


@pytest.mark.parametrize("mode", ["raise", "clip", "wrap"])
def test_arrays_of_positions_along_an_open_axis(mode):
    positions = [[0, 1], [], [-1], [4, -5, 40]]
    calls = [(sample(n), np.array(i, int)) for n in SIZES for i in positions]
    agrees(lambda m, x, i: m.take(x, i, mode=mode), calls)


def test_positions_that_broadcast_to_nothing_are_not_checked():
    f = traced_once(lambda x, i, j: x[i[:, None], j], (sample(2, 2), [0], [0]), is_open=True)
    assert f(tnp.ones((2, 2)), tnp.asarray([0]), tnp.asarray([1])).shape == (1, 1)
    assert f(tnp.ones((2, 2)), tnp.asarray([9]), tnp.zeros(0, int)).shape == (1, 0)


@static_and_open
def test_slices_among_other_items(is_open):
    def f(m, x, a, b):
        parts = x[a:b, [2, 0]], x[None, :b, ..., 1] + 0, x[a::-2, [[1], [2]]], x[a:, :b].sum()
        x[a:b, [2, 0]] = 0
        x[a::-2, :b] -= m.arange(3.0)[:b]
        return parts

    agrees(f, with_bounds(is_open, 2, 3), is_open)


def test_updates_that_give_new_arrays():
    def expected(m, x, i):
        results = [x.copy() for _ in range(3)]
        results[0][:i] = 1
        results[1][i:] += x[i:]
        results[2][i::-1] *= 2
        return results

    def f(m, x, i):
        return x.at[:i].set(1), x.at[i:].add(x[i:]), x.at[i::-1].multiply(2)

    agrees(f, with_bounds(True, 1), reference=expected)


def test_values_of_another_length_are_an_error():
    def f(m, x, a, b):
        x[:a] = x[b:] * 2

    agrees(f, [(sample(6), a, b) for a, b in [(2, 4), (3, 4), (0, 6), (6, 0), (2, 3)]], False)


def test_dynamic_slices_of_open_sizes():
    def f(m, x, y, i):
        return m.dynamic_update_slice(x, y, [i]), m.dynamic_slice(x, [i], y.shape)

    def expected(m, x, y, i):
        start = min(i, len(x) - len(y))
        return np.r_[x[:start], y, x[start + len(y) :]], x[start : start + len(y)]

    sizes = [(6, 2, 1), (6, 2, 9), (0, 0, 0), (4, 4, 2), (9, 0, 3)]
    agrees(f, [(sample(n), -sample(k), i) for n, k, i in sizes], reference=expected)


@static_and_open
def test_gradients(is_open):
    def f(m, x, a, b):
        y = x * 1
        y[a:b] *= m.sin(x[a:b])
        y[b::-2] += 1
        return (y * y).sum() + (x[a::-1] ** 3).sum()

    gradient_agrees(f, with_bounds(is_open, 2)[::5], is_open)


def test_elements_beyond_a_bound_put_no_nan_into_a_gradient():
    gradient = tnp.function(tnp.grad(lambda x, i: tnp.log(x[:i]).sum()))
    check(gradient(tnp.asarray([2.0, 4, 0, -1]), tnp.asarray(2)), [0.5, 0.25, 0, 0])


@static_and_open
def test_forward_substitution(is_open):
    def solve(lower, b):
        x = tnp.zeros_like(b)

        def row(i, _):
            x[i] = (b[i] - lower[i, :i] @ x[:i]) / lower[i, i]

        tnp.fori_loop(0, b.shape[0], row, None)
        return x

    systems = [(np.tril(sample(n, n)) + 90 * np.eye(n), sample(n) + 40) for n in (7, 1, 2, 12)]
    agrees(
        lambda m, *system: solve(*system),
        systems if is_open else systems[:1],
        is_open,
        lambda m, *system: np.linalg.solve(*system),
    )


# Views.


def test_a_view_shows_later_writes_and_passes_its_own_on():
    def f(m, x):
        tail, backwards = x[1:], x[::-1]
        x[1:2] = 5
        tail[::2] *= 2
        backwards[:2] += tail.sum()
        return tail + 0, backwards + 0

    agrees(f, VECTORS)


@pytest.mark.parametrize(
    "view",
    [
        lambda m, a: a.T[1:],
        lambda m, a: a[1:].reshape(-1)[::2],
        lambda m, a: a[:, None, ::-1].swapaxes(0, 2)[1:, 0],
        lambda m, a: m.flip(a)[:2, 1:][::-1],
        lambda m, a: a.ravel()[3:],
        lambda m, a: m.expand_dims(a[::2], 1).squeeze(1),
    ],
)
def test_writes_through_views_of_open_axes(view):
    def f(m, a):
        part = view(m, a)
        part *= 3
        a += 1
        return part + 0

    agrees(f, MATRICES)


def test_parts_of_complex_numbers():
    def f(m, z):
        z[1:].imag *= 2
        z.real[:-1] = z.imag[1:]

    agrees(f, [(x + 2j * x[::-1],) for (x,) in VECTORS])


def test_a_reshape_that_strides_do_not_allow_is_a_copy():
    def f(m, a):
        a.T.reshape(-1)[:] = 0
        a[:, 1:].reshape(-1)[:] = 0

    agrees(f, [(sample(3, 4),), (sample(5, 3),)])


def test_an_axis_that_tnp_opens_has_numpys_views_at_any_extent():
    def f(a):
        a.T.reshape(-1)[:] = 0

    compiled = tnp.function(f, reduce_retracing=True)
    for rows in (2, 3, 4, 1, 5):
        actual, expected = tnp.array(sample(rows, 3)), sample(rows, 3)
        compiled(actual)
        f(expected)
        check(actual, expected)


def test_diagonals_and_broadcasts_are_read_only_views():
    def f(m, a):
        diagonal, rows = a.diagonal(1), m.broadcast_to(a, (2, *a.shape))
        assert not diagonal.flags.writeable
        assert not rows.flags.writeable
        a *= 2
        return diagonal + 0, rows + 0

    agrees(f, MATRICES)


@static_and_open
def test_a_slice_of_a_row_at_a_traced_position_is_a_view(is_open):
    def f(m, a, i, j):
        # NumPy takes an array for a position to give a copy, and a scalar to give a view.
        row = a[i + 0, :j]
        row *= 2
        a[i + 0] += 1
        return row + 0

    agrees(f, [(sample(4, 5), i, j) for i in (1, -1, 4) for j in BOUNDS], is_open)


def test_a_loop_writes_through_views_that_overlap():
    def f(m, x, i):
        head, tail = x[:i], x[1:]

        def step(*_):
            head[...] *= 2
            tail[...] += head.sum()

        if m is tnp:
            tnp.fori_loop(0, 3, step, None)
        else:
            for _ in range(3):
                step()

    agrees(f, with_bounds(True, 1))


@static_and_open
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    "view",
    [
        lambda a, i: a[1:].T,
        lambda a, i: a[:i, ::-2],
        lambda a, i: a[i - 1, i:],
        lambda a, i: a[:: i - 3].T,
    ],
)
def test_a_result_is_a_view_of_its_argument(view, nested, is_open):
    inner = tnp.function(view) if nested else view
    f = traced_once(lambda a, i: inner(a, i), (sample(4, 5), 2), is_open)
    for shape, i in [((4, 5), 2), ((4, 5), 0), ((3, 7) if is_open else (4, 5), -1)]:
        actual, expected = tnp.array(sample(*shape)), sample(*shape)
        for part in f(actual, tnp.asarray(i)), view(expected, i):
            part *= -2
        check(actual, expected)
    assert f.trace_count == 1


def test_arguments_with_open_axes_may_overlap():
    def shift(to, source):
        to += source

    compiled = traced_once(shift, (sample(3), sample(3)), is_open=True)
    for count in (3, 5, 2):
        actual, expected = tnp.array(sample(8)), sample(8)
        compiled(actual[1 : count + 1], actual[:count])
        shift(expected[1 : count + 1], expected[:count])
        check(actual, expected)


def test_shared_memory_of_open_views():
    def f(x):
        return tnp.asarray([tnp.shares_memory(x[:2], x[2:]), tnp.shares_memory(x[:3], x[2:])])

    compiled = traced_once(f, VECTORS[0], is_open=True)
    check(compiled(tnp.ones(5)), [False, True])
    check(compiled(tnp.ones(2)), [False, False])


# The functions that pick, search and put.


@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: (m.sort(x), m.argsort(x), m.lexsort([x, x > 4])),
        lambda m, x: m.take_along_axis(x, m.argsort(x), 0),
        lambda m, x: [m.searchsorted(m.sort(x), x.round(), side) for side in ("left", "right")],
        lambda m, x: (m.searchsorted(x, 3.0, sorter=m.argsort(x)), m.searchsorted([2, 5], x)),
        lambda m, x: (m.isin(x, x[::2]), m.isin(x.astype(int), m.arange(0, 200, 2)), m.isin(0, x)),
        lambda m, x: m.choose((x > 4).astype(int), [x, -x]),
        lambda m, x: m.partition(x, 1)[1:2],
        lambda m, x: m.put(x, m.argsort(x)[:3], x[3:]),
        lambda m, x: m.putmask(x, x > 4, x[1:3]),
        lambda m, x: m.place(x, x > 4, -x[:2]),
        lambda m, x: m.repeat(x, 2),
    ],
)
def test_functions_of_open_vectors(function):
    agrees(function, VECTORS)


def set_flat(m, a):
    a.flat[:: a.shape[1] + 1] = 0


@pytest.mark.parametrize(
    "function",
    [
        lambda m, a: (m.indices(a.shape), m.mgrid[: a.shape[0], 1 : a.shape[1]]),
        lambda m, a: (m.tril_indices_from(a), m.triu_indices(a.shape[0], 1)),
        lambda m, a: m.unravel_index(m.argsort(a, None), a.shape, "F"),
        lambda m, a: m.ravel_multi_index(tuple(m.indices(a.shape)), a.shape),
        lambda m, a: m.put_along_axis(a, m.argsort(a, 1)[:, :1], 0, 1),
        lambda m, a: (m.fill_diagonal(a, [1, 2]), m.fill_diagonal(a[:, 1:], 3, wrap=True)),
        set_flat,
    ],
)
def test_functions_of_open_matrices(function):
    agrees(function, [(a,) for (a,) in MATRICES if a.size > 0])


@pytest.mark.parametrize(
    "limit",
    [
        lambda m, k: m.minimum(k, 4),
        lambda m, k: m.maximum(k, -3),
        lambda m, k: m.minimum(m.maximum(k, -2), 3) + 1,
        lambda m, k: m.maximum(k, 0) - 2**60 + 2,
        lambda m, k: m.minimum(k, 0) + 2**60 + 2,
        lambda m, k: m.minimum(k, 2**60 + 1) - 2**60,
    ],
)
def test_a_limited_bound_is_right_for_huge_integers(limit):
    x = np.arange(6.0)
    f = tnp.function(lambda x, k: x[: limit(tnp, k)])
    for k in map(np.array, [0, 2, 5, -1, -5, 2**48, 2**60, 2**60 + 3, -(2**60)]):
        check(f(x, k), x[: limit(np, k)])
