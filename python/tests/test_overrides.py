"""NumPy's own functions on tnp's arrays."""

import operator

import numpy as np
import pytest
import scipy.special
from helpers import check, eager_and_compiled, eager_and_unconverted, sample

import tnp

# In each, `m` is the module.
CALLS = [
    lambda m, x: m.sum(m.exp(x)),
    lambda m, x: m.maximum(2.0, x).mean(),
    lambda m, x: m.mean(x * x, axis=0, keepdims=True).sum(),
    lambda m, x: m.concatenate([x, np.ones((1, 3))]).var(),
    lambda m, x: m.where(x > 3, x, m.sin(x)).sum(),
    lambda m, x: m.clip(np.full(3, 4.0), a_min=None, a_max=x).sum(),
    lambda m, x: m.einsum("ij,kj->", x, x),
    lambda m, x: m.linalg.norm(m.linalg.solve(x, np.ones(3))),
    lambda m, x: m.abs(m.fft.rfft(x)).sum(),
    lambda m, x: m.linspace(0, x, 4).sum() * m.shape(x)[0],
]
EQUIVALENTS = [
    *[(lambda x, f=f: f(np, x), lambda x, f=f: f(tnp, x)) for f in CALLS],
    (lambda x: np.add.reduce(x * x)[1], lambda x: (x * x).sum(0)[1]),
    (lambda x: np.multiply.accumulate(x, 1).sum(), lambda x: x.cumprod(1).sum()),
    (lambda x: np.subtract.outer(x, x[0]).var(), lambda x: (x[..., None] - x[0]).var()),
    (lambda x: scipy.special.psi(x).sum(), lambda x: tnp.special.digamma(x).sum()),
]


@eager_and_compiled
@pytest.mark.parametrize(("theirs", "ours"), EQUIVALENTS)
def test_on_a_recorded_array_they_run_tnps(wrap, theirs, ours):
    x = sample(3, 3)
    value, gradient = wrap(tnp.value_and_grad(theirs))(x)
    check(value, theirs(x))
    check(gradient, tnp.grad(ours)(x))
    check(tnp.vmap(theirs)(x[None]), [theirs(x)])


@pytest.mark.parametrize(
    "call",
    [
        np.exp,
        np.sum,
        np.add.reduce,
        np.isnan,
        scipy.special.j0,
        lambda x: np.add(x, x),
        lambda x: np.add(1, x),
        lambda x: np.add(x, np.ones(3)),
        lambda x: np.hypot(np.ones(3), x),
        lambda x: np.add(np.ones(3), x, dtype="float32"),
        lambda x: np.add(np.ones(3, object), x),
        lambda x: np.negative(x, out=np.zeros(3), where=x > 3),
    ],
)
def test_on_any_other_they_give_numpys_result(call):
    x = sample(3)
    actual, expected = call(tnp.array(x)), call(x)
    assert type(actual) is type(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)


ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]
OTHERS = ["and_", "or_", "xor", "lshift", "rshift", "lt", "le", "eq", "ne"]


@pytest.mark.parametrize("left", [np.int32([[7, 5], [1, 2]]), np.int32(7), np.ones((2, 2), ">i4")])
@pytest.mark.parametrize("name", ARITHMETIC + OTHERS)
def test_an_operator_with_numpy_on_the_left_gives_a_tnp_array(left, name):
    apply, right = getattr(operator, name), np.int32([2, 3])
    check(apply(left, tnp.array(right)), apply(left, right))


def test_add_cannot_be_told_from_its_operator():
    check(np.add(np.ones(2), tnp.ones(2)), [2.0, 2.0])
    check(np.ones((1, 2)) @ tnp.ones(2), [2.0])


def test_an_in_place_operator_writes_to_the_numpy_array():
    a = alias = np.ones(2, "float32")
    a += tnp.ones(2)
    assert a is alias
    assert alias.tolist() == [2, 2]


@eager_and_unconverted
def test_an_in_place_operator_rebinds_if_its_operand_is_recorded(wrap):
    def f(x):
        a = b = alias = np.ones((2, 2), "float32")
        a *= x
        b @= x
        assert (alias.sum(), a.dtype, b.dtype) == (4, "float32", "float32")
        with pytest.raises(TypeError, match="float64 cannot be int64"):
            operator.iadd(np.ones((2, 2), "int64"), x)
        with pytest.raises(ValueError, match="cannot be"):
            operator.iadd(np.ones(2), x)
        return (a + b).sum()

    check(wrap(tnp.grad(f))(np.ones((2, 2))), np.full((2, 2), 3.0))


@eager_and_unconverted
@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.exp(x, out=np.ones(2)),
        lambda x: np.add.at(np.ones(2), [0, 0], x),
        lambda x: np.copyto(np.ones(2), x),
        scipy.special.j0,
    ],
)
def test_what_tnp_cannot_do_for_a_recorded_array_is_an_error(wrap, call):
    with pytest.raises(tnp.TracerError, match="being differentiated"):
        wrap(tnp.grad(call))(np.ones(2))


def through_views(x):
    a = np.ones((2, 2))
    for row in a:
        row *= x
    return a.sum()


def as_a_statement(x):
    a = np.ones(2)
    np.add(a, x, out=a)
    return a.sum()


@eager_and_unconverted
@pytest.mark.parametrize("f", [through_views, as_a_statement])
def test_a_write_that_no_rebinding_can_stand_for_is_an_error(wrap, f):
    assert f(tnp.ones(2)) == 4
    with pytest.raises(tnp.TracerError, match="being differentiated"):
        wrap(tnp.grad(f))(tnp.ones(2))


@pytest.mark.parametrize(("f", "slope"), [(through_views, 2.0), (as_a_statement, 1.0)])
def test_converted_code_makes_that_write(f, slope):
    check(tnp.function(tnp.grad(f))(tnp.ones(2)), [slope, slope])


def test_the_only_view_of_an_array_is_rebound():
    def f(x):
        a = np.ones(4).reshape(2, 2)
        a *= x
        return a.sum()

    assert tnp.grad(f)(1.0) == 4
