"""Small eager arithmetic skips dispatch once its kernel exists, and gives the same results."""

import itertools
import operator

import numpy as np
import pytest
from table import DTYPES, special_values

import tnp

NUMBERS = [True, 3, -1, 300, 2**63, 0.1, -0.0, 1e300, 2j]


def outcome(function, *operands):
    try:
        result = function(*operands)
    except (OverflowError, TypeError, ValueError) as error:
        return type(error), str(error)
    # A weak result would take on the narrowest dtype of its kind.
    promoted = [tnp.result_type(result, narrow) for narrow in ("int8", "float16", "complex64")]
    return result.dtype, result.shape, np.asarray(result).tobytes(), promoted


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_shortcut_agrees_with_dispatch(dtype):
    x = tnp.array(special_values(dtype))
    square = tnp.stack([x[:2], x[-2:]])
    arrays = [x, x[::-1], x[1], x[1:2], x[:0], square, square.T, tnp.broadcast_to(x[1], x.shape)]
    pairs = [*itertools.product(arrays, arrays + NUMBERS), *itertools.product(NUMBERS, arrays)]
    calls = [(f, *pair) for f in (tnp.subtract, operator.sub, operator.truediv) for pair in pairs]
    for call in calls + [(f, array) for f in (tnp.negative, tnp.floor) for array in arrays]:
        with tnp.GradientTape():  # Under a tape, every operation is dispatched.
            expected = outcome(*call)
        assert outcome(*call) == expected, call


def whole_numbers(*shape, dtype="float32"):
    """Their products are exact in any order."""
    x = np.random.default_rng(0).integers(-3, 4, shape, dtype="int8").astype(dtype)
    return x + 1j * np.flip(x) if x.dtype.kind == "c" else x


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("m, k, n", [(1, 1, 1), (3, 3, 3), (1, 5, 4), (4, 1, 3), (33, 17, 9)])
def test_a_small_product_takes_any_strides(dtype, m, k, n):
    a, b = whole_numbers(m, k, dtype=dtype), whole_numbers(n, k, dtype=dtype).T
    layouts = [tnp.array, lambda x: tnp.array(x.T).T, lambda x: tnp.flip(tnp.array(np.flip(x)))]
    for layout, row, column in itertools.product(layouts, [0, np.s_[:]], [0, np.s_[:]]):
        found = layout(a)[row] @ layout(b)[:, column]
        np.testing.assert_array_equal(found, a[row] @ b[:, column], strict=True)


def test_a_product_with_its_own_transpose():
    a = whole_numbers(301, 263)
    x = tnp.array(a)
    for product in (lambda y: y @ y.T, lambda y: y.T @ y, lambda y: y[:263] @ y[:263]):
        np.testing.assert_array_equal(product(x), product(a), strict=True)


@pytest.mark.parametrize("depth", [4096, 4097, 4200])
def test_a_few_rows_times_a_large_matrix(depth):
    a, b = whole_numbers(3, depth), whole_numbers(depth, 2051)
    np.testing.assert_array_equal(tnp.asarray(a) @ tnp.asarray(b), a @ b, strict=True)
