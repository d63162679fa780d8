"""Inputs that other array libraries get wrong. test_table.py covers the rest of each kind."""

import numpy as np
import pytest
from helpers import eager_and_compiled

import tnp


def smoothed(x):
    for _ in range(60):
        x = (tnp.roll(x, 1) + tnp.roll(x, -1)) * 0.5
    return x


CASES = [
    (lambda a: tnp.stack(divmod(a, -1)), np.int64([-(2**63)]), [[-(2**63)], [0]]),
    (lambda a: tnp.stack(divmod(*a)), np.int32([[9, -5, 7], [2, 0, 0]]), [[4, 0, 0], [1, 0, 0]]),
    (lambda a: (a + a).astype("int32"), np.uint8([200]), [144]),
    (tnp.argmax, [1, np.nan, 9], 1),
    (lambda a: 1 / (a + 0.0), np.float32([-0.0]), [np.inf]),
    (lambda a: a[0] * a[0] - a[1] * a[1], np.float32([0.3, 0.3]), 0),
    (lambda a: (a * tnp.ones((2**24 + 2**20, 2), "float32")).mean(0), np.float32(1), [1, 1]),
    (lambda a: tnp.max(a, axis=1), np.zeros((2, 0)), ValueError),
    (lambda a: a.reshape(2, 3)[-50:2, [2, 0]], np.arange(6), [[2, 0], [5, 3]]),
    (lambda i: tnp.asarray([4, 5, 6])[i], [1, 3], IndexError),
    (tnp.grad(lambda x: tnp.sum(x ** [0.0, 1.0, 2.0])), np.zeros(3), [0, 1, 0]),
    (tnp.grad(lambda x: tnp.sum(tnp.cumprod(x))), [3.0, 0, 5], [1, 18, 0]),
    (tnp.vmap(lambda a: a @ tnp.ones((3, 2))), np.ones((0, 4, 3)), np.ones((0, 4, 2))),
    (lambda a: tnp.count_nonzero(tnp.broadcast_to(a, (2, 2**30 + 1))), True, 2147483650),
    (smoothed, [4.0, 0, 0, 0], [2, 0, 2, 0]),
    # Narrow floats round at each step, but accumulate in float32.
    (lambda a: a + 1 + 1, np.float16(2048), 2048),
    (lambda a: a.astype("bfloat16") + 1 + 1, 256, 256),
    (lambda a: a.sum(0), np.ones((4096, 2), "float16"), [4096, 4096]),
    (lambda a: a.astype("bfloat16") @ a.astype("bfloat16"), np.ones(1024), 1024),
    (lambda a: a.cumsum()[-1], np.ones(4096, "float16"), 4096),
    (lambda a: a.astype("int8"), [np.nan, 1e9, -np.inf], [0, 127, -128]),
    (lambda a: a.astype("uint64"), [-1.0, 2.0**63, 1e30], np.uint64([0, 2**63, 2**64 - 1])),
    (lambda a: a < tnp.asarray(-1), np.uint64([2**64 - 1]), [False]),
    (tnp.grad(lambda z: abs(z) ** 2), 1 + 2j, 2 + 4j),
    (tnp.grad(lambda x: tnp.clip(x, 0, 1).sum()), [0.0, 1, 2], [1, 1, 0]),
]


@eager_and_compiled
@pytest.mark.parametrize(("f", "argument", "expected"), CASES)
def test_case(wrap, f, argument, expected):
    if isinstance(expected, type):
        with pytest.raises(expected):
            wrap(f)(tnp.asarray(argument))
    else:
        actual = wrap(f)(tnp.asarray(argument))
        assert (actual.shape, actual.tolist()) == (
            np.shape(expected),
            np.asarray(expected).tolist(),
        )


@eager_and_compiled
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_a_running_product_starts_with_its_first_element(wrap, dtype):
    x = np.array([[complex(np.inf, 1), 1 + 1j], [complex(np.nan, 2), 1]], dtype)
    with np.errstate(invalid="ignore"):
        expected = x.cumprod(1)
    actual = np.asarray(wrap(lambda x: x.cumprod(1))(tnp.asarray(x)))
    np.testing.assert_array_equal([actual.real, actual.imag], [expected.real, expected.imag])
