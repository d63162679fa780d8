"""The array as a Python object: attributes, operators, indexing, conversions and text."""

import operator as op

import numpy as np
import pytest
from helpers import DTYPES, check, sample

import tnp

CUBE = sample(2, 3, 4)
OPERATORS = [op.add, op.sub, op.mul, op.truediv, op.floordiv, op.mod]
OPERATORS += [op.eq, op.ne, op.lt, op.le, op.gt, op.ge]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
def test_attributes_and_text(dtype, shape):
    a = np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)
    x = tnp.asarray(a)
    for name in "shape", "ndim", "size", "dtype", "itemsize", "nbytes":
        assert getattr(x, name) == getattr(a, name)
        assert type(getattr(x, name)) is type(getattr(a, name))
    assert repr(x.tolist()) == repr(a.tolist())
    assert (str(x), repr(x), f"{x}") == (str(a), repr(a), f"{a}")


def test_methods():
    a = sample(2, 1, 3)
    for use in [
        lambda x: x.T,
        lambda x: x.mT,
        lambda x: x.astype("int32"),
        lambda x: x.reshape(3, 2),
        lambda x: x.reshape((3, -1)),
        lambda x: x.reshape(-1),
        lambda x: x.transpose(),
        lambda x: x.transpose(1, 2, 0),
        lambda x: x.transpose((1, 2, 0)),
        lambda x: x.ravel(),
        lambda x: x.squeeze(),
        lambda x: x.squeeze(axis=1),
        lambda x: x.swapaxes(0, 1),
        lambda x: x.sum(axis=0, dtype="float32"),
        op.neg,
        op.pos,
        lambda x: abs(-x),
    ]:
        check(use(tnp.asarray(a)), use(a))
    check(tnp.asarray(a).block_until_ready(), a)


@pytest.mark.parametrize("operator", OPERATORS)
@pytest.mark.parametrize(
    "other", [2, 2.5, True, np.float64(2), np.int32(2), np.array([3, 2, 1]), [3.0, 2.0, 1.0]]
)
def test_operators_from_both_sides(operator, other):
    """Also shows that Python numbers are weak and NumPy's are not, and that tnp has priority."""
    a = np.array([1, 2, 5], "float32")
    check(operator(tnp.asarray(a), other), operator(a, other))
    check(operator(other, tnp.asarray(a)), operator(other, a))
    check(operator(tnp.asarray(other), tnp.asarray(a)), operator(np.asarray(other), a))


def test_matmul_from_both_sides():
    a, b = sample(2, 3), sample(3, 4)
    for left, right in (tnp.asarray(a), b), (a, tnp.asarray(b)), (tnp.array(a), tnp.array(b)):
        check(left @ right, a @ b)


def test_unknown_operand_gets_its_turn():
    class Other:
        def __radd__(self, left):
            return "reflected"

    assert tnp.ones(2) + Other() == "reflected"
    with pytest.raises(TypeError):
        tnp.ones(2) + object()


@pytest.mark.parametrize(
    "index",
    [
        *[1, -1, np.int64(1), (), ..., None, (1, 2, 3)],
        *[np.s_[::-1], np.s_[1, None, 1:3, ...], np.s_[..., 3:0:-2], np.s_[-50:50, 2:1]],
        *[np.s_[: 10**30], np.s_[np.int32(1) :]],
    ],
    ids=repr,
)
def test_basic_indexing(index):
    check(tnp.asarray(CUBE)[index], CUBE[index])


@pytest.mark.parametrize(
    ("index", "error"),
    [
        *[(index, IndexError) for index in [2, -3, (0, 0, 0, 0), (..., ...)]],
        *[(index, IndexError) for index in [1.0, "a", [0, 2], np.array([0.0]), [True]]],
        (np.s_[::0], ValueError),
        (np.s_[0.5:], TypeError),
    ],
    ids=repr,
)
def test_bad_index(index, error):
    with pytest.raises(error):
        tnp.asarray(CUBE)[index]


def test_an_array_with_axes_is_unhashable():
    with pytest.raises(TypeError, match="unhashable"):
        hash(tnp.zeros(2))


def test_len_and_iter():
    x = tnp.asarray(CUBE)
    assert len(x) == 2
    for row, expected in zip(x, CUBE, strict=True):
        check(row, expected)


@pytest.mark.parametrize("value", [False, True, 0, -3, 2**63 - 1, 2.75])
def test_python_numbers_round_trip(value):
    x = tnp.asarray(value)
    assert repr(x.item()) == repr(x.tolist()) == repr(value)
    assert (bool(x), int(x), float(x)) == (bool(value), int(value), float(value))
    assert f"{x:8.1f}" == f"{value:8.1f}"


def test_integer_array_is_an_index():
    assert "abc"[tnp.asarray(1)] == "b"


@pytest.mark.parametrize(
    ("convert", "value", "error"),
    [
        (len, 1.0, TypeError),
        (iter, 1.0, TypeError),
        (op.index, 1.0, TypeError),
        (bool, [1, 2], ValueError),
        (op.methodcaller("item"), [1, 2], ValueError),
        (float, [1, 2], (TypeError, ValueError)),
        (int, np.nan, ValueError),
    ],
)
def test_bad_conversion(convert, value, error):
    x = tnp.asarray(value)
    with pytest.raises(error):
        convert(x)
