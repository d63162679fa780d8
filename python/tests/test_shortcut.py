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
