"""Indexing and `at[...]`, against NumPy, on indices that Hypothesis makes."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled, sample
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from table import DTYPES, operands

import tnp

X = np.arange(24.0).reshape(2, 3, 4)
quick = settings(max_examples=150, deadline=None, derandomize=True, database=None)


@st.composite
def indexed(draw):
    """An array, and an index of any mix of items."""
    shape = draw(npst.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4))
    items, axis = [], 0
    while axis < len(shape) and draw(st.integers(0, 5)):
        extent, kind = shape[axis], draw(st.integers(0, 7))
        position = st.integers(-extent, max(extent - 1, -extent))
        used = 1
        if kind == 0:
            item, used = draw(st.sampled_from([None, True])), 0
        elif kind == 1 and not any(item is ... for item in items):
            item, used = ..., draw(st.integers(0, len(shape) - axis))
        elif kind == 2:
            item = draw(position)
        elif kind == 3:
            used = draw(st.integers(1, min(2, len(shape) - axis)))
            item = draw(npst.arrays(bool, shape[axis : axis + used]))
        elif kind <= 5:
            item = draw(
                npst.arrays("int32", st.sampled_from([(), (2,), (3, 1)]), elements=position)
            )
        else:
            item = draw(st.slices(extent))
        items.append(item)
        axis += used
    return np.arange(np.prod(shape), dtype=float).reshape(shape), tuple(items)


def updated(x, index, ufunc, values):
    x = x.copy()
    if ufunc is None:
        x[index] = values
    else:
        ufunc.at(x, index, values)
    return x


@eager_and_compiled
@quick
@given(indexed(), st.sampled_from(["set", "add", "multiply", "min", "max"]), st.booleans())
def test_agrees_with_numpy(wrap, case, method, scalar):
    x, index = case
    try:
        expected = x[index]
    except IndexError:
        with pytest.raises(IndexError):
            wrap(lambda a: a[index])(tnp.asarray(x))
        return
    values = 2.5 if scalar else np.cos(np.arange(expected.size)).reshape(expected.shape) * 9
    f = wrap(lambda a: (a[index], getattr(a.at[index], method)(values)))
    got, written = f(tnp.asarray(np.asfortranarray(x).reshape(x.shape)))
    check(got, expected)
    ufunc = {"add": np.add, "multiply": np.multiply, "min": np.minimum, "max": np.maximum}
    check(written, updated(x, index, ufunc.get(method), values))


@eager_and_compiled
def test_modes_and_dynamic_slices(wrap):
    def f(x, i):
        return (
            x.at[i].get(mode="clip"),
            x.at[:, i].set(0, mode="wrap"),
            x[1, :, tnp.ds(i[0], 2)],
            tnp.dynamic_update_slice(x, -tnp.dynamic_slice(x, (0, i[1], 0), (2, 1, 4)), (0, 9, 0)),
            x.at[x > 5].set(0),
        )

    clipped, wrapped, sliced, moved, masked = wrap(f)(tnp.asarray(X), tnp.asarray([7, -3]))
    check(clipped, X[[1, 0]])
    check(wrapped, updated(X, np.s_[:, :2], None, 0))
    check(sliced, X[1, :, 2:])
    check(moved, updated(X, np.s_[:, 2], None, -X[:, 0]))
    check(masked, np.where(X > 5, 0, X))


@eager_and_compiled
def test_sequences_are_indices(wrap):
    f = wrap(
        lambda x: (
            x[1, tnp.newaxis, 1:3, ...],
            x[:, (True, False, True)],
            x[1, (0, 0, 1), tnp.asarray([0, 1, 1])],
        )
    )
    sliced, masked, picked = f(tnp.arange(24).reshape(2, 3, 4))
    assert (sliced.shape, masked.shape, picked.tolist()) == ((1, 2, 4), (2, 2, 4), [12, 13, 17])


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["int8", "int16", "uint8", "uint16", "uint32", "uint64"])
def test_any_integers_are_positions(wrap, dtype):
    f = wrap(lambda x, i: tnp.asarray(x)[i])
    check(f(X, np.array([1, 0], dtype)), X[[1, 0]])
    with pytest.raises(IndexError):
        f(X, np.array([np.iinfo(dtype).max], dtype))


@eager_and_compiled
@pytest.mark.parametrize("dtype", DTYPES)
def test_updates_in_every_dtype(wrap, dtype):
    x, v = operands(dtype)["a"], operands(dtype)["v"]
    index = np.s_[[0, 2, 0], ::-1]
    ufuncs = {
        "set": None,
        "add": np.add,
        "multiply": np.multiply,
        "min": np.minimum,
        "max": np.maximum,
    }
    results = wrap(lambda a, b: [getattr(a.at[index], name)(b) for name in ufuncs])(
        tnp.asarray(x), v
    )
    for result, ufunc in zip(results, ufuncs.values(), strict=True):
        check(result, updated(x, index, ufunc, v))


@eager_and_compiled
@settings(quick, max_examples=40)
@given(npst.mutually_broadcastable_shapes(num_shapes=3, min_side=0, max_dims=4))
def test_broadcasting(wrap, shapes):
    def f(xp, a, b, c):
        return xp.where(a > 4, b - c, a), xp.clip(a, b, c), xp.vecdot(a[..., None], b[..., None])

    arrays = [sample(*shape) for shape in shapes.input_shapes]
    assert tnp.broadcast_shapes(*shapes.input_shapes) == shapes.result_shape
    for actual, expected in zip(
        wrap(lambda *xs: f(tnp, *xs))(*map(tnp.asarray, arrays)), f(np, *arrays), strict=True
    ):
        check(actual, expected)


@eager_and_compiled
@pytest.mark.parametrize(
    ("shape", "index"),
    [
        ((0, 1), np.zeros((0, 0), bool)),
        ((3, 2), np.zeros(0, bool)),
        ((3, 2), np.zeros((3, 0), bool)),
        ((3, 2), np.zeros((2, 0), bool)),
        ((3, 2, 2), (1, np.zeros((0, 2), bool))),
        ((1, 1), (np.array(2), [])),
        ((1, 1), (np.array([2]), [])),
        ((2,), [None]),
        ((2,), ["a"]),
    ],
    ids=repr,
)
def test_empty_masks_and_bad_lists(wrap, shape, index):
    a = np.zeros(shape)
    uses = {lambda x: x[index]: index, lambda x: x.at[index].set(1): ...}
    for use, taken in uses.items():
        try:
            a[index]
        except IndexError:
            with pytest.raises(IndexError):
                wrap(use)(tnp.asarray(a))
        else:
            check(wrap(use)(tnp.asarray(a)), a[taken])


@eager_and_compiled
def test_positions_beyond_int64_wrap_by_their_own_value(wrap):
    hashes = [2**63 + 1, 2**64 - 2, 3]
    table, positions = np.arange(7.0), np.uint64(hashes)
    expected = [h % 7 for h in hashes]

    def f(x, at):
        picked = [x.take(at, mode="wrap"), x.at[at].get(mode="wrap"), at.choose(x, mode="wrap")]
        return picked, tnp.ravel_multi_index([at], [7], "wrap"), tnp.roll(x, at[1])

    picked, flat, rolled = wrap(f)(tnp.asarray(table), tnp.asarray(positions))
    for each in picked:
        check(each, table[expected])
    check(flat, expected)
    check(rolled, np.roll(table, expected[1]))


@pytest.mark.parametrize("view", [lambda a: a.mT, lambda a: a[:, 1:, 1:], lambda a: a[..., ::-2]])
def test_diagonals_and_items_of_views(view):
    a = np.arange(60.0).reshape(2, 5, 6)
    x, expected = view(tnp.asarray(a)), view(a)
    for offset in range(-6, 7):
        check(x.diagonal(offset, 1, 2), expected.diagonal(offset, 1, 2))
    for position in (0, 7, -1, -x.size):
        assert x.item(position) == expected.item(position)
    with pytest.raises(IndexError, match="out of range"):
        x.item(x.size)


def test_unique_rows_compile_to_one_sort_for_any_number_of_columns():
    rows = np.random.default_rng(0).integers(0, 2, (6, 40))[[0, 3, 1, 3, 2, 5, 4, 0]]
    f = tnp.function(lambda x: tnp.unique(x, axis=0, size=6))
    check(f(rows), np.unique(rows, axis=0))
    assert f.ir(rows).count("ndarray.sort") == 1


@pytest.mark.parametrize("search", [tnp.searchsorted, lambda table, key: tnp.isin(key, table)])
def test_a_mapped_search_compares_no_key_with_the_whole_table(search):
    table, keys = np.arange(0.0, 2000, 2), np.arange(50.0) * 37
    f = tnp.function(tnp.vmap(search, (None, 0)))
    check(f(table, keys), search(table, keys))
    assert "50x1000" not in f.ir(table, keys)
    assert "1000x50" not in f.ir(table, keys)


@pytest.mark.parametrize("density", [0, 0.01, 0.5, 0.995, 1])
@pytest.mark.parametrize("shape", [(63,), (64,), (1000,), (7, 129), (300, 1), (5, 6, 17)])
def test_a_mask_of_any_density_reads_and_writes(shape, density):
    rng = np.random.default_rng(0)
    mask, x = rng.random(shape) < density, rng.random((*shape, 2))
    np.testing.assert_array_equal(tnp.nonzero(tnp.array(mask)), np.nonzero(mask))
    for view in (lambda a: a, lambda a: a[..., 0]):
        ours = tnp.array(x)
        view(ours)[mask] = view(ours)[mask] * 2 + 1
        view(x)[mask] = view(x)[mask] * 2 + 1
        np.testing.assert_array_equal(ours, x)
