"""Loops, branches, maps and derivatives with extents that are known only at run time."""

import re

import numpy as np
import pytest
from helpers import check, run_program, sample
from one_trace import agrees, differences, gradient_agrees, static_and_open, traced_once

import tnp

SIZES = [5, 0, 1, 2, 67]
VECTORS = [(sample(n),) for n in SIZES]


def loop(m, lower, upper, body, carry):
    if m is tnp:
        return tnp.fori_loop(lower, upper, body, carry)
    for i in range(lower, upper):
        carry = body(i, carry)
    return carry


def branch(m, holds, on_true, on_false):
    return tnp.cond(holds, on_true, on_false) if m is tnp else (on_true if holds else on_false)()


def put(m, array, index, values):
    if m is tnp:
        return array.at[index].set(values)
    array = array.astype(np.result_type(array, values))
    array[index] = values
    return array


def rows(m, function, *arrays, shape=()):
    """A map, which for NumPy is a loop. `shape` is that of a row of the result."""
    if m is tnp:
        return tnp.vmap(function)(*arrays)
    found = [function(*row) for row in zip(*arrays, strict=True)]
    return np.array(found).reshape(len(found), *shape)


def positive_definite(n):
    a = sample(n, n) / 9
    return a @ a.T + n * np.eye(n)


def ir_of(function, *arguments, is_open=True):
    arrays = [tnp.asarray(x) for x in arguments]
    return traced_once(function, arguments, is_open).ir(*arrays)


def calls_of(make, is_open, sizes=(5, 0, 1, 2, 9)):
    return [make(n) for n in (sizes if is_open else sizes[:1])]


# Loops


def prefix_logs(m, x):
    return loop(m, 0, x.shape[0], lambda i, total: total + m.sum(m.log(x[:i])), m.zeros(()))


def upper_triangle(m, x):
    def row(i, total):
        return loop(m, i + 1, x.shape[0], lambda j, s: s + x[i] * m.sum(x[i:j] ** 2), total)

    return loop(m, 0, x.shape[0], row, m.zeros(()))


def lower_triangle(m, x):
    def row(i, total):
        return loop(m, 0, i, lambda j, s: s / 2 + m.sqrt(x[j] + s), total)

    return loop(m, 0, x.shape[0], row, m.ones(()))


def recurrence(m, x):
    return m.sum(loop(m, 1, x.shape[0], lambda i, y: put(m, y, i, m.sqrt(y[:i] @ x[:i])), x))


def every_other_prefix(m, x):
    def step(i, y):
        return branch(m, i % 2 == 0, lambda: put(m, y, i, m.log(1 + m.sum(y[:i] ** 2))), lambda: y)

    return m.sum(loop(m, 0, x.shape[0], step, x))


def double_buffer(m, x):
    def step(i, buffers):
        front, back = buffers
        return put(m, back, i, m.sqrt(front[i] * back[i - 1])), front

    return m.sum(loop(m, 0, x.shape[0], step, (x, 2 * x))[0] * x)


LOOPS = [prefix_logs, upper_triangle, lower_triangle, recurrence, every_other_prefix, double_buffer]


@pytest.mark.parametrize("function", LOOPS)
def test_loops_over_open_axes_are_counted(function):
    agrees(function, VECTORS)
    assert "ndarray.while" not in ir_of(lambda x: function(tnp, x), sample(5))


@pytest.mark.parametrize("function", LOOPS)
def test_gradients_of_loops(function):
    gradient_agrees(function, [(sample(n),) for n in (5, 0, 1, 2, 13)])


@pytest.mark.parametrize("function", [upper_triangle, recurrence])
def test_gradients_of_loops_over_static_axes(function):
    gradient_agrees(function, [(sample(13),)], is_open=False)


@pytest.mark.parametrize("function", [prefix_logs, recurrence])
def test_a_loop_with_slices_runs_eagerly(function):
    x = sample(7)
    check(function(tnp, tnp.asarray(x)), function(np, x))
    check(tnp.grad(lambda y: function(tnp, y))(tnp.asarray(x)), differences(function, x))


@pytest.mark.parametrize("function", [upper_triangle, recurrence])
def test_forward_mode(function):
    def slope(m, x):
        return tnp.jvp(lambda y: function(m, y), (x,), (1 / x,))[1]

    agrees(slope, VECTORS[:4], reference=lambda _, x: differences(function, x) @ (1 / x))


@pytest.mark.parametrize("outer", [tnp.jacfwd, tnp.jacrev])
def test_second_derivatives(outer):
    hessian = traced_once(outer(tnp.grad(lambda x: recurrence(tnp, x))), [sample(4)], True)
    for n in (4, 0, 1, 7):
        x, steps = sample(n), 1e-5 * np.eye(n)
        slopes = [differences(recurrence, x + h) - differences(recurrence, x - h) for h in steps]
        expected = np.reshape(slopes, (n, n)) / 2e-5
        np.testing.assert_allclose(hessian(tnp.asarray(x)), expected, rtol=1e-6, atol=1e-9)
    assert hessian.trace_count == 1


def test_elements_beyond_the_index_put_no_nan_into_a_gradient():
    gradient = tnp.function(tnp.grad(lambda x: prefix_logs(tnp, x)))
    check(gradient(tnp.asarray([1.0, 2.0, 0.0])), [2.0, 0.5, 0.0])


def test_a_sum_over_many_iterations_stays_accurate():
    def total(w, x):
        return tnp.scan(lambda s, row: (s + tnp.sum(w * row), None), tnp.float32(0), x)[0]

    specs = [tnp.Spec((3,), "float32"), tnp.Spec((None, 3), "float32")]
    gradient = tnp.function(tnp.grad(total), input_signature=specs)
    for n in (3, 0, 64, 200_001):
        x = np.full((n, 3), 0.1, "float32")
        check(gradient(tnp.ones(3, "float32"), x), x.sum(0, "float64").astype("float32"))


@pytest.mark.parametrize("reverse", [False, True])
def test_scan_along_an_open_axis(reverse):
    def smoothed(m, x, y):
        step = lambda s, row: (m.sqrt(s * row[0] + row[1]),) * 2  # noqa: E731
        if m is tnp:
            return m.sum(tnp.scan(step, 1.0, (x, y), reverse=reverse)[1] * x)
        state, total = 1.0, np.zeros(())
        for row in list(zip(x, y, strict=True))[:: -1 if reverse else 1]:
            state = step(state, row)[0]
            total = total + state * row[0]
        return total

    calls = [(x, x + 1) for (x,) in VECTORS]
    agrees(smoothed, calls)
    gradient_agrees(smoothed, calls)
    with pytest.raises(ValueError, match="scan: the numbers of rows differ: 2 and 3"):
        traced_once(lambda x, y: smoothed(tnp, x, y), calls[0], True)(sample(2), sample(3))


def test_scan_of_a_traced_length():
    def powers(m, x):
        return tnp.scan(lambda s, _: (2 * s, s), 1.0, length=x.shape[0])[1]

    agrees(powers, VECTORS, reference=lambda _, x: 2.0 ** np.arange(len(x)))


def test_scan_along_a_slice():
    def total(m, x, k):
        return tnp.scan(lambda s, y: (s / 2 + y, None), 0.0, x[:k])[0]

    calls = [(sample(6), k) for k in (3, 0, 9, -1)]
    agrees(total, calls, reference=lambda _, x, k: np.polyval(x[:k], 0.5))


def test_a_bound_that_is_data_makes_a_while_loop():
    def total(m, x, k):
        return loop(m, 0, k, lambda i, s: s + m.sqrt(1 + s * m.sum(x[:i])), m.ones(()))

    calls = [(sample(n), k) for n, k in [(5, 3), (0, 2), (3, 0), (4, 40), (2, -1)]]
    agrees(total, calls)
    gradient_agrees(total, calls)
    assert "ndarray.while" in ir_of(lambda x, k: total(tnp, x, k), *calls[0])


def test_slices_by_the_index_need_no_clamp():
    def windows(x):
        def step(i, total):
            assert x[i - 2 : i + 2].shape == (4,)
            return total + x[i - 2 : i + 2]

        return tnp.fori_loop(2, x.shape[0] - 1, step, tnp.zeros(4))

    def expected(_, x):
        return sum((x[i - 2 : i + 2] for i in range(2, len(x) - 1)), np.zeros(4))

    agrees(lambda _, x: windows(x), VECTORS, reference=expected)


def test_a_step_size_in_a_slice_is_no_part_of_an_eager_loop(tmp_path):
    source = """
        for step in (0.25, 0.75):
            x = tnp.fori_loop(0, 4, lambda i, y: y.at[:i].add(step * y[:i]), tnp.ones(4))
            assert x[0] == (1 + step) ** 3
            print(len(os.listdir(os.environ["TNP_DUMP_DIR"])))
    """
    first, second = run_program("import os\nif True:" + source, TNP_DUMP_DIR=str(tmp_path)).split()
    assert first == second


# Factorizations and sparse matrices


def cholesky_by_columns(m, a):
    def column(j, lower):
        v = a[j:, j] - lower[j:, :j] @ lower[j, :j]
        return put(m, lower, (slice(j, None), j), v / m.sqrt(v[0]))

    return loop(m, 0, a.shape[0], column, m.zeros_like(a))


def cholesky_by_elements(m, a):
    def row(i, a):
        def element(j, a):
            return put(m, a, (i, j), (a[i, j] - a[i, :j] @ a[j, :j]) / a[j, j])

        a = loop(m, 0, i, element, a)
        return put(m, a, (i, i), m.sqrt(a[i, i] - a[i, :i] @ a[i, :i]))

    return m.tril(loop(m, 0, a.shape[0], row, a))


CHOLESKY = [cholesky_by_columns, cholesky_by_elements]


@static_and_open
@pytest.mark.parametrize("factor", CHOLESKY)
def test_cholesky(factor, is_open):
    square = tnp.Spec(("n", "n"), "float64")
    options = {"input_signature": [square]} if is_open else {}

    def total(m, a):
        return m.sum(factor(m, a) ** 3)

    both = tnp.function(lambda a: (factor(tnp, a), tnp.grad(lambda b: total(tnp, b))(a)), **options)
    for a in calls_of(positive_definite, is_open, (17, 0, 1, 2)):
        lower, gradient = both(tnp.asarray(a))
        check(lower, np.linalg.cholesky(a))
        np.testing.assert_allclose(gradient, differences(total, a), rtol=1e-12, atol=1e-13)
    assert both.trace_count == 1


@pytest.mark.parametrize("factor", CHOLESKY)
def test_the_gradient_of_cholesky_keeps_no_matrix_for_each_iteration(factor):
    text = ir_of(tnp.grad(lambda a: factor(tnp, a).sum()), np.eye(100), is_open=False)
    sizes = [np.prod([*map(int, s.split("x"))]) for s in re.findall(r"tensor<([\dx]+)xf64", text)]
    assert max(sizes) <= 100 * 100


def sparse_product(m, data, x, columns, starts):
    def row(i, y):
        first, end = starts[i], starts[i + 1]
        return put(m, y, i, data[first:end] @ x[columns[first:end]])

    return loop(m, 0, starts.shape[0] - 1, row, m.zeros(starts.shape[0] - 1))


def sparse_matrix(n):
    dense = sample(n, 7) * (sample(n, 7) > 6)
    dense[::3] = 0
    starts = np.concatenate([[0], np.count_nonzero(dense, 1).cumsum()])
    return dense[dense != 0], sample(7), np.nonzero(dense)[1], starts


@static_and_open
def test_sparse_product(is_open):
    calls = calls_of(sparse_matrix, is_open)
    agrees(sparse_product, calls, is_open)
    gradient_agrees(lambda m, *arrays: m.sum(sparse_product(m, *arrays) ** 2), calls, is_open)


def test_the_gradient_of_a_sparse_row_goes_to_its_window_alone():
    gradient = tnp.grad(lambda *arrays: tnp.sum(sparse_product(tnp, *arrays) ** 2), (0, 1))
    assert "ndarray.pad" not in ir_of(gradient, *sparse_matrix(9))


# Maps


def test_a_map_over_an_open_number_of_rows():
    def f(m, x, y):
        return rows(m, lambda a, b: branch(m, b > 5, lambda: m.sum(a) * b, lambda: m.log(b)), x, y)

    calls = [(sample(n, 3), sample(n)) for n in SIZES]
    agrees(f, calls)
    gradient_agrees(lambda m, x, y: m.sum(f(m, x, y) ** 2), calls)


@pytest.mark.parametrize(
    "mapper",
    [
        lambda f, x, y: tnp.vmap(f)(x, y),
        lambda f, x, y: tnp.vectorized_map(lambda row: f(*row), (x, y)),
        lambda f, x, y: tnp.map_fn(lambda row: f(*row), (x, y)),
    ],
)
def test_rows_that_differ_at_run_time(mapper):
    f = traced_once(lambda x, y: mapper(tnp.multiply, x, y), [sample(3)] * 2, True)
    for (x,) in VECTORS:
        check(f(x, x), x * x)
    for n in (1, 4):
        with pytest.raises(ValueError, match=f"the numbers of rows differ: 3 and {n}"):
            f(sample(3), sample(n))
    assert f.trace_count == 1


def test_a_map_over_a_slice():
    def f(m, x, y, j, k):
        return rows(m, lambda a, b: a * m.log(b), x[:j], y[:k]).sum()

    agrees(f, [(sample(5), sample(6), j, k) for j, k in [(2, 2), (0, 0), (9, 5), (2, 3)]])


def test_no_rows_raise_nothing():
    def f(m, x, table, k):
        return rows(m, lambda a: a * table[k], x)

    agrees(f, [(sample(n), sample(3), k) for n, k in [(2, 1), (0, 7), (1, 7)]])


def test_no_rows_end_a_loop_that_they_share():
    def f(x, step):
        return tnp.vmap(lambda a: a * tnp.while_loop(lambda s: s < 3, lambda s: s + step, 0))(x)

    compiled = traced_once(f, [sample(2), 2], True)
    check(compiled(sample(2), np.array(2)), 4 * sample(2))
    check(compiled(sample(0), np.array(0)), sample(0))


def test_rows_that_share_an_extent_are_vectorized():
    def f(m, x):
        return rows(m, lambda row: recurrence(m, row), x)

    calls = [(sample(*shape),) for shape in [(3, 5), (0, 4), (2, 0), (1, 1)]]
    agrees(f, calls)
    gradient_agrees(lambda m, x: m.sum(f(m, x) ** 2), calls)
    assert ir_of(lambda x: f(tnp, x), sample(3, 5)).count("ndarray.for") == 1


def ragged(n):
    return sample(n, 6), sample(6), np.arange(n) * 5 % 9 - 1


@static_and_open
def test_rows_with_extents_of_their_own(is_open):
    def f(m, x, w, lengths):
        return rows(m, lambda row, k: m.log(row[:k]) @ w[:k] + m.sum(row), x, lengths)

    calls = calls_of(ragged, is_open)
    agrees(f, calls, is_open)
    gradient_agrees(lambda m, *arrays: m.sum(f(m, *arrays) ** 2), calls, is_open)
    swapped = [(w, x, lengths) for x, w, lengths in calls]
    gradient_agrees(lambda m, w, x, k: m.sum(f(m, x, w, k) ** 2), swapped, is_open)


def test_rows_with_extents_of_their_own_run_eagerly():
    x, _, lengths = ragged(5)
    found = tnp.vmap(lambda row, k: row[:k].sum())(x, lengths)
    check(found, [row[:k].sum() for row, k in zip(x, lengths, strict=True)])


def test_rows_that_are_off_raise_nothing():
    def last(m, x, _, lengths):
        def one(row, k):
            return branch(m, k > 0, lambda: m.log(row[:k])[-1], lambda: m.zeros(()))

        return rows(m, one, x, lengths)

    calls = calls_of(ragged, True)
    agrees(last, calls)
    gradient_agrees(lambda m, *arrays: m.sum(last(m, *arrays)), calls)


def test_rows_that_are_done_keep_their_arrays():
    def f(m, x, _, lengths):
        def one(row, k):
            def step(i, y):
                return put(m, y, slice(i, k), m.sqrt(y[i:k] + y[i:k][0]))

            return loop(m, 0, m.minimum(k, row.shape[0]), step, row)

        return rows(m, one, x, lengths, shape=x.shape[1:])

    calls = calls_of(ragged, True)
    agrees(f, calls)
    gradient_agrees(lambda m, *arrays: m.sum(f(m, *arrays) ** 2), calls)


def test_a_result_whose_extent_all_rows_share():
    def heads(m, x, k):
        return tnp.vmap(lambda row: (row[: k.sum()], tnp.ones(4)[: k.sum()]))(x)

    def expected(_, x, k):
        return x[:, : k.sum()], np.ones((len(x), 4))[:, : k.sum()]

    agrees(
        heads, [(sample(n, 4), [k, 1]) for n, k in [(3, 1), (0, 2), (2, -1)]], reference=expected
    )


def test_a_result_whose_extent_depends_on_the_row_is_an_error():
    with pytest.raises(RuntimeError, match=r"vectorized_map: .* depends on the row; reduce it"):
        tnp.vmap(lambda row: row[row > 5])(sample(3, 4))


@pytest.mark.parametrize("jacobian", [tnp.jacfwd, tnp.jacrev])
def test_jacobians_of_open_vectors(jacobian):
    def expected(_, x):
        return np.tril(np.broadcast_to(2 * x, (len(x), len(x))))

    agrees(lambda _, x: jacobian(lambda y: tnp.cumsum(y * y))(x), VECTORS, reference=expected)


def batch_jacobian(function):
    def compute(x):
        with tnp.GradientTape() as tape:
            tape.watch(x)
            y = function(x)
        return tape.batch_jacobian(y, x)

    return tnp.function(compute, input_signature=[tnp.Spec((None, 2), "float64")])


@pytest.mark.parametrize("square", [tnp.square, lambda x: (x[::-1] ** 2)[::-1]])
def test_batch_jacobian_of_open_rows(square):
    f = batch_jacobian(square)
    for n in SIZES:
        check(f(sample(n, 2)), 2 * sample(n, 2)[:, :, None] * np.eye(2))
    assert f.trace_count == 1


def test_batch_jacobian_finds_open_rows_that_mix():
    f = batch_jacobian(lambda x: x[::-1] * x)
    check(f(sample(1, 2)), 2 * sample(1, 2)[:, :, None] * np.eye(2))
    with pytest.raises(ValueError, match="one depends on another"):
        f(sample(5, 2))


# Other regions


@tnp.custom_jvp
def head_product(x, k):
    return tnp.prod(x[:k])


@head_product.defjvp
def _(primals, tangents):
    x, k = primals
    # The call is in the scope of this slice's extent, and so is its own rule when it is unrolled.
    head = x[:k]
    y = head_product(tnp.zeros_like(x).at[:k].set(head), k)
    return y, tnp.sum(y * tangents[0][:k] / head)


def test_a_rule_that_calls_its_function_among_slices():
    x = sample(4)
    expected = np.zeros((4, 4))
    expected[:3, :3] = np.prod(x[:3]) / np.outer(x[:3], x[:3]) * (1 - np.eye(3))
    found = tnp.function(tnp.jacfwd(tnp.grad(head_product)))(x, np.array(3))
    np.testing.assert_allclose(found, expected, atol=1e-13)


def test_a_checkpoint_around_slices():
    def f(m, x):
        return (tnp.checkpoint if m is tnp else lambda g: g)(lambda y: recurrence(m, y))(x)

    gradient_agrees(f, VECTORS[:4])


@pytest.mark.parametrize(
    ("place", "function"),
    [
        ("fori_loop: .* for the carry", lambda x: tnp.fori_loop(0, 2, lambda i, y: y[:i], x)),
        ("scan: .* of the row", lambda x: tnp.scan(lambda s, a: (s, x[x > a]), 0, x)),
        ("cond: .* for the result", lambda x: tnp.cond(x[0] > 1, lambda: x[x > 1], lambda: x)),
        ("checkpoint: ", tnp.checkpoint(lambda x: x[x > 1])),
    ],
)
def test_an_extent_cannot_leave_the_body_that_computes_it(place, function):
    with pytest.raises(TypeError, match=f"{place}.* extent that the body computes; reduce it"):
        tnp.function(function)(sample(4))


def test_an_extent_cannot_leave_a_custom_function():
    positive = tnp.custom_jvp(lambda x: x[x > 0])
    positive.defjvp(lambda primals, tangents: (positive(*primals), tangents[0][primals[0] > 0]))
    with pytest.raises(TypeError, match="extent that the body computes"):
        tnp.function(positive)(sample(4))


def test_an_extent_from_outside_passes_through_bodies():
    def f(m, x, k):
        head = x[:k]
        head = loop(m, 0, 3, lambda _, y: m.sqrt(y + 1), head)
        return m.sum(branch(m, k > 1, lambda: head * head, lambda: x[:k]))

    calls = [(sample(5), k) for k in (3, 0, 1, 9)]
    agrees(f, calls)
    gradient_agrees(f, calls)


def test_branches_with_extents_that_may_differ():
    with pytest.raises(TypeError, match=r"must agree in dtype and shape.*the same bounds"):
        tnp.function(lambda x, j, k: tnp.cond(j < k, lambda: x[:j], lambda: x[:k]))(
            sample(4), np.array(1), np.array(2)
        )
