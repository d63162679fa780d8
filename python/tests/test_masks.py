"""Masks and the other selections whose extents depend on values, compiled, against NumPy."""

import numpy as np
import pytest
from helpers import check, sample
from one_trace import agrees, gradient_agrees, static_and_open

import tnp


def thresholds(is_open, *trailing):
    """Calls with an array and a number that some, none and all of its elements exceed."""
    sizes = [7, 0, 1, 2, 301] if is_open else [70]
    return [(sample(n, *trailing), limit) for n in sizes for limit in (4.0, 8.5, 10.0, 0.0)]


def integers(is_open, *trailing):
    sizes = [7, 0, 1, 2, 301] if is_open else [40] * 3
    rng = np.random.default_rng(0)
    return [(rng.integers(0, 2 + 3 * k, (n, *trailing)),) for k, n in enumerate(sizes)]


@static_and_open
def test_reading(is_open):
    def f(m, x, limit):
        mask = x > limit
        return x[mask], x[mask].sum(), x[mask] * (2 * x)[mask], x[mask][x[mask] < 8][::-1] + 0

    agrees(f, thresholds(is_open), is_open)


@static_and_open
def test_masks_of_some_axes(is_open):
    def f(m, x, limit):
        return (
            x[x > limit],
            x[x[..., 0] > limit],
            x[x[:, 0, 0] > limit, 1:, 0],
            x[..., x.sum((0, 1)) > 50 * limit],
            x[:, x.sum(0) > 20 * limit],
        )

    agrees(f, thresholds(is_open, 3, 2), is_open)


def test_a_mask_without_axes():
    def f(m, x, y):
        parts = x[y > 0], y[y > 0], x[:, y > 0]
        x[y > 0] += 1
        y[y > 0] *= 2
        return parts

    agrees(f, [(sample(3), y) for y in (1.0, -1.0)])


@static_and_open
def test_writing(is_open):
    def f(m, x, limit):
        mask = x > limit
        x[mask] = m.cumsum(x[mask])
        x[~mask] += 1
        x[mask[:, 0], 1] *= x[mask[:, 0], 0]
        x[x[:, 1] > 9] = m.arange(3.0)
        x[x < 2] = -1

    agrees(f, thresholds(is_open, 3), is_open)


def test_a_number_is_written_without_a_list_of_positions():
    def f(x):
        x[x > 4] = 0

    assert "with_extents" not in tnp.function(f).ir(tnp.ones(5))


@pytest.mark.parametrize("shape", [(6,), (2, 3)])
def test_the_uses_of_one_mask_share_its_positions(shape):
    def f(x, y):
        mask = x > 4
        x[mask] = x[mask] * y[mask]
        return x[mask] + y[mask]

    text = tnp.function(f).ir(tnp.ones(shape), tnp.ones(shape))
    assert text.count("ndarray.cumulative") == 1
    assert "ndarray.check" not in text


def test_counts_that_differ_are_an_error():
    def add(m, x, y):
        return x[x > 0] + y[y > 0]

    def assign(m, x, y):
        x[x > 0] = y[y > 0]

    calls = [([1, 0, 2, 0], y) for y in ([0, 3, 0, 4], [5, 3, 0, 4], [0, 0, 0, 0])]
    agrees(add, calls)
    agrees(assign, calls)


def test_a_mask_of_another_extent_is_an_error():
    calls = [(sample(n), sample(k) > 4) for n, k in [(5, 5), (5, 4), (2, 3), (3, 3)]]
    agrees(lambda m, x, mask: x[mask], calls)
    agrees(lambda m, x, mask: x.__setitem__(mask, 0), calls)


def test_an_element_of_an_empty_selection_is_an_error():
    agrees(lambda m, x, limit: x[x > limit][0], thresholds(True))
    agrees(lambda m, x, limit: x[x > limit].max(), thresholds(True))


@static_and_open
def test_coordinates(is_open):
    def f(m, x):
        return m.nonzero(x), m.where(x > 1), m.argwhere(x), m.flatnonzero(x), m.argwhere(x.sum())

    agrees(f, integers(is_open, 3, 2), is_open)


@static_and_open
def test_compress_and_extract(is_open):
    def f(m, x):
        return m.compress(x[:, 0], x, 0), m.compress(x[1:, 1], x), m.extract(x > 1, x)

    agrees(f, integers(is_open, 3), is_open)


@static_and_open
@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: (m.unique(x), m.unique(x, True, True, True)),
        lambda m, x: m.unique(x, True, True, True, axis=0),
        lambda m, x: (tuple(m.unique_counts(x)), tuple(m.unique_inverse(x / 2))),
        lambda m, x: (m.union1d(x[:, 0], 2 * x), m.setxor1d(x[:, 0], 2 * x)),
        lambda m, x: (m.intersect1d(x, 2 * x, return_indices=True), m.setdiff1d(x, 2 * x)),
        lambda m, x: (m.bincount(x[:, 0]), m.bincount(x[:, 0], x[:, 1] / 4, 3) * 1.0),
        lambda m, x: (m.repeat(x, x[:, 0], 0), m.repeat(x, x.sum() % 3)),
        lambda m, x: [m.trim_zeros(x[:, 0] // 2, trim) + 0 for trim in ("fb", "f", "b")],
        lambda m, x: m.delete(x, x[:, 0] > 0, 0),
    ],
    ids=["unique", "rows", "parts", "union", "intersect", "bincount", "repeat", "trim", "delete"],
)
def test_extents_that_depend_on_values(function, is_open):
    agrees(function, integers(is_open, 2), is_open)


def test_a_size_pads_along_an_open_axis():
    def f(m, x):
        return m.nonzero(x, size=3, fill_value=-1), m.unique(x, size=3, return_counts=True)

    def eagerly(m, x):
        return tnp.tree.map(np.asarray, f(tnp, tnp.asarray(x)))

    agrees(f, [(x,) for (x,) in integers(True) if x.size > 0], reference=eagerly)


def test_counts_that_cannot_be():
    agrees(lambda m, x: m.repeat(x, x), [([1, 2],), ([1, -1],)], False)
    for too_big in tnp.function(lambda x: tnp.repeat(x, x)), tnp.function(tnp.bincount):
        with pytest.raises(ValueError, match="too big"):
            too_big(tnp.asarray([2**62, 2**62, 2**62, 2**62]))


@static_and_open
def test_gradients(is_open):
    def f(m, x, limit):
        mask = x.real > limit
        y = x * 1
        y[mask] = m.cumsum(m.log(x[mask] - limit))
        y[mask[:, 0]] *= 2
        return (y**2).sum() + (x[~mask] ** 3).sum()

    gradient_agrees(f, [call for call in thresholds(is_open, 2) if len(call[0]) < 100], is_open)


def test_gradient_of_unique():
    gradient = tnp.function(tnp.grad(lambda x: (tnp.unique(x) ** 2).sum()))
    check(gradient(tnp.asarray([3.0, 1, 2])), [6.0, 2, 4])


def test_a_mask_in_a_loop():
    def f(x):
        return tnp.fori_loop(0, 9, lambda i, total: total + tnp.sort(x[x > i])[:2].sum(), 0.0)

    x = sample(20)
    check(tnp.function(f)(x), sum(np.sort(x[x > i])[:2].sum() for i in range(9)))


def test_a_mask_that_can_be_read_gives_a_static_shape():
    def f(x):
        assert isinstance(x[tnp.arange(6) % 2 == 0].shape[0], int)
        return x[np.arange(6) < 2]

    check(tnp.function(f)(sample(6)), sample(6)[:2])


def reduce_selected(m, x, limit):
    mask = x > limit
    picked = x[mask]
    spread = ((picked - picked.sum() / 7) ** 2).sum()
    return spread, (picked > 9).any(), (x.astype("int8")[mask] | 1).prod()


def largest_selected(m, x, limit):
    return m.log(x[x > limit] - limit).max()


def write_selected(m, x, limit):
    other = x[::-1] * 1j
    x[x > limit] = m.sqrt(x[x > limit] - limit) * limit
    mask = x < 3
    other[mask] += other[mask] ** 2 + x[mask]
    return other


def selected_from_selected(m, x, limit):
    picked = x[x > limit]
    return (picked[picked < 9] * 2).sum()


def write_in_rows(m, x, limit):
    def step(i, table):
        row = table[i]
        mask = row > limit
        row[mask] = row[mask] * table[i - 1][mask] + table[0][mask].sum()
        return table

    table = m.stack([x, x[::-1], x + 1])
    return tnp.fori_loop(0, 3, step, table) if m is tnp else step(2, step(1, step(0, table)))


def lists_positions(f, *arguments):
    return "ordered.cumulative" in tnp.function(f).ir(*arguments, stage="linalg")


@static_and_open
@pytest.mark.parametrize("trailing", [(), (3,), (2, 1, 5)])
@pytest.mark.parametrize(
    "f", [reduce_selected, largest_selected, write_selected, selected_from_selected, write_in_rows]
)
def test_elementwise_work_on_a_selection_needs_no_list(f, trailing, is_open):
    agrees(f, thresholds(is_open, *trailing), is_open)
    assert not lists_positions(lambda x: f(tnp, x, 4.0), tnp.ones((70, *trailing)))


@pytest.mark.parametrize(
    "f",
    [
        lambda m, x, mask: (x[mask] * m.arange(mask.sum())).sum(),
        lambda m, x, mask: (x[mask] * x[mask][::-1]).sum(),
        lambda m, x, mask: (x[mask] * x.T[mask.T]).sum(),
        lambda m, x, mask: x[m.nonzero(mask)[::-1]].sum(),
        lambda m, x, mask: x.ravel()[m.flatnonzero(mask) // 2].sum(),
        lambda m, x, mask: x.ravel()[m.minimum(m.flatnonzero(mask), 30)].sum(),
        lambda m, x, mask: x.ravel()[m.flatnonzero(mask[1:])].sum(),
        lambda m, x, mask: m.sin(m.sinh(m.arctan(x[mask]))).sum(),
    ],
)
def test_a_selection_keeps_its_list_where_places_matter_or_work_is_long(f):
    x = sample(6, 6)
    agrees(f, [(x, x > 4)], is_open=False)
    assert lists_positions(lambda x: f(tnp, x, x > 4), x)


def test_elements_that_are_not_selected_put_no_nan_into_a_gradient():
    def f(m, x, limit):
        y = x * 1
        y[x.real > limit] = m.log(x[x.real > limit] - limit)
        return (y**2).sum() + m.sqrt(limit - x[x.real < limit]).sum()

    gradient_agrees(f, thresholds(False, 2), is_open=False)
    assert not lists_positions(tnp.grad(lambda x: f(tnp, x, 4.0)), sample(70, 2))


def test_the_gradient_of_a_loop_keeps_no_list_for_each_iteration():
    def f(x):
        return tnp.fori_loop(0, 9, lambda i, total: total + (x[x > i] ** 2).mean(), 0.0)

    x = sample(50)
    expected = sum(np.where(x > i, 2 * x, 0) / (x > i).sum() for i in range(9))
    check(tnp.function(tnp.grad(f))(x), expected)
    assert "tensor<9x50x" not in tnp.function(tnp.grad(f)).ir(x)
    assert not lists_positions(tnp.grad(f), x)


def test_the_gradient_of_a_masked_update_in_a_loop_needs_no_list():
    def f(m, x):
        def step(_, y):
            y = y * 1
            y[y.real > 4] = m.sqrt(y[y.real > 4])
            return y + 2

        return (tnp.fori_loop(0, 2, step, x) if m is tnp else step(1, step(0, x))).sum()

    gradient_agrees(f, [(sample(8, 5),)], is_open=False)
    assert not lists_positions(tnp.grad(lambda x: f(tnp, x)), sample(8, 5))
