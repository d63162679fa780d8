"""Sorts, scans and scatters on a GPU, at the sizes where their kernels change shape."""

import numpy as np
import pytest
from helpers import eager_and_compiled

import tnp


def check_on_gpu(f, arguments, expected):
    results = f(*(tnp.asarray(x, device="GPU:0") for x in arguments))
    for actual, wanted in zip(results, expected, strict=True):
        np.testing.assert_array_equal(actual, wanted, strict=True)


def keys(shape, dtype):
    """Random bits, with many ties and with the keys that a sort pads its tiles with."""
    rng, size = np.random.default_rng(shape), np.prod(shape)
    if dtype == "bool":
        return rng.random(shape) < 0.5
    values = np.frombuffer(rng.bytes(size * np.dtype(dtype).itemsize), dtype).copy()
    if values.dtype.kind == "f":
        special = np.array([np.nan, -np.nan, 0.0, -0.0, np.inf, -np.inf], dtype)
    else:
        special = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    values[rng.integers(0, size, size // 3)] = rng.choice(special, size // 3)
    return values.reshape(shape)


@eager_and_compiled
@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((300, 2), "float32"),
        ((70, 33), "uint8"),
        ((3, 512), "int64"),
        ((2, 2048), "float32"),
        ((2, 2049), "float32"),
        ((8192,), "float32"),
        ((3, 5000), "bool"),
        ((9001,), "uint8"),
        ((2, 4500), "float16"),
        ((5000,), "int64"),
        ((4100,), "float64"),
    ],
    ids=str,
)
def test_sorts_are_stable(wrap, shape, dtype):
    x = keys(shape, dtype)
    order = np.argsort(x, stable=True)
    expected = np.take_along_axis(x, order, -1), order
    check_on_gpu(wrap(lambda x: (tnp.sort(x), tnp.argsort(x))), [x], expected)


def test_a_block_sorts_several_tiles():
    x = keys((520, 4200), "uint8")
    check_on_gpu(lambda x: [tnp.argsort(x)], [x], [np.argsort(x, stable=True)])


@eager_and_compiled
@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((3, 257), "float32"),
        ((2, 3840), "int32"),
        ((2, 3841), "int8"),
        ((2, 40_001), "float32"),
        ((9000,), "float64"),
        ((7000,), "complex128"),
    ],
    ids=str,
)
def test_scans(wrap, shape, dtype):
    # Whole numbers make every grouping exact.
    x = np.random.default_rng(shape).integers(-9, 10, shape).astype(dtype)
    expected = [np.cumsum(x * x, -1, dtype)]
    check_on_gpu(wrap(lambda x: [tnp.cumsum(x * x, -1, dtype)]), [x], expected)


@eager_and_compiled
@pytest.mark.parametrize(
    ("places", "count", "window", "dtype"),
    [
        (3, 9000, (), "float32"),
        (256, 5000, (), "float32"),
        (257, 2500, (), "float64"),
        (70_000, 3000, (), "float32"),
        (40, 700, (3,), "complex128"),
        (50, 300, (5, 9), "float32"),
        (30, 200, (128,), "float32"),
        (30, 100, (161,), "float64"),
    ],
    ids=str,
)
def test_updates_combine_in_their_order(wrap, places, count, window, dtype):
    rng = np.random.default_rng(count)
    # A third of the updates go to one place, so that its run is longer than a block takes at once.
    indices = np.where(rng.random(count) < 1 / 3, places // 2, rng.integers(0, places, count))
    indices[:2] = 0, places - 1
    target, updates = (rng.standard_normal((n, *window)).astype(dtype) for n in (places, count))
    added, replaced = target.copy(), target.copy()
    np.add.at(added, indices, updates)
    replaced[indices] = updates
    f = wrap(lambda a, i, u: (a.at[i].add(u), a.at[i].set(u)))
    check_on_gpu(f, (target, indices, updates), (added, replaced))


@eager_and_compiled
def test_updates_by_two_indices(wrap):
    rng = np.random.default_rng(0)
    rows, columns, updates = rng.integers(0, 20, 2500), rng.integers(0, 30, 2500), rng.random(2500)
    expected = np.zeros((20, 30))
    np.add.at(expected, (rows, columns), updates)
    f = wrap(lambda a, i, j, u: [a.at[i, j].add(u)])
    check_on_gpu(f, (np.zeros((20, 30)), rows, columns, updates), [expected])
