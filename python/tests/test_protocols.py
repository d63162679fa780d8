"""Arrays in the hands of Python's own machinery, and of other libraries' operators."""

import copy
import pickle

import numpy as np
import pytest
from helpers import DTYPES, check, sample
from matplotlib import pyplot

import tnp

M = sample(3, 2)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies_own_their_elements(clone, dtype):
    source = M.astype(dtype)
    copied = clone(tnp.asarray(source).T)
    source[:] = 0
    check(copied, M.astype(dtype).T)


def test_stored_pickle_opens():
    stored = b"ctnp._pickling\nload_array\n(cnumpy\narange\n(I3\ntRtR."
    check(pickle.loads(stored), [0, 1, 2])


def test_joining_the_rows_of_one_array():
    check(tnp.concatenate(tnp.asarray(M)), M.ravel())
    check(tnp.stack(M, axis=1), M.T)


def test_membership():
    assert M[2, 1] in tnp.asarray(M)
    assert 0 not in tnp.asarray(M)


def test_operators_defer_to_strangers():
    class Unit:
        __array_ufunc__ = None

        def __array__(self):
            raise AssertionError

        def __rmul__(self, other):
            return "unit"

    assert tnp.ones(2) * Unit() == "unit"
    assert (tnp.ones(2) == Unit()) is False


@pytest.mark.parametrize("other", [None, "a"])
def test_equality_with_what_is_no_number(other):
    check(tnp.asarray(M) == other, other == M)
    check(other != tnp.asarray(M), other != M)


def test_an_integer_scalar_repeats_a_sequence():
    three = tnp.arange(4).max()
    assert ([None] * three, three * (1,)) == ([None] * 3, (1, 1, 1))
    check([1, 2] * (three / 2), [1.5, 3.0])


def test_functions_are_copied_and_pickled_by_name():
    model = {"activation": tnp.tanh, "pool": tnp.amax, "load": tnp.asarray}
    assert copy.deepcopy(model) == pickle.loads(pickle.dumps(model)) == model


@pytest.mark.parametrize("name", ["sum", "max", "any", "argmax"])
@pytest.mark.parametrize("axis", [0, -1])
def test_a_scalar_reduces_along_its_first_axis(name, axis):
    check(getattr(tnp, name)(tnp.asarray(2.0), axis), getattr(np, name)(2.0, axis))
    with pytest.raises(np.exceptions.AxisError):
        getattr(tnp, name)(tnp.asarray(2.0), 1)


@pytest.mark.parametrize("use", [lambda x: x.at[0].set(1j), lambda x: x.sum(initial=1j)])
def test_a_complex_number_is_not_dropped(use):
    with pytest.raises(TypeError, match="complex"):
        use(tnp.ones(2))


@pytest.mark.parametrize("use", [tnp.asarray, lambda items: np.append(tnp.ones(1), items)])
def test_list_that_holds_itself(use):
    items = [tnp.ones(1)]
    items += [items, items]
    with pytest.raises(ValueError, match="holds itself"):
        use(items)


def test_long_double_bound():
    check(tnp.arange(np.longdouble(2)), [0.0, 1.0])


def test_matplotlib_takes_matrices():
    axes = pyplot.figure().subplots()
    assert len(axes.plot(tnp.asarray(M))) == 2
    np.testing.assert_array_equal(axes.hist(tnp.asarray(M))[0], axes.hist(M)[0])
    pyplot.close()


def test_astype_without_a_copy_gives_the_array_itself():
    x = tnp.ones(2)
    assert tnp.astype(x, x.dtype, copy=False) is x
    assert x.astype(x.dtype) is not x


def test_anything_can_be_looked_for():
    x = tnp.arange(3)
    assert [2 in x, 3 in x, None in x, "a" in x, object() in x] == [True] + [False] * 4


def test_a_shallow_copy_of_a_generator_shares_its_stream():
    first, second = tnp.random.default_rng(0), tnp.random.default_rng(0)
    copy.copy(first).random()
    second.random()
    assert first.random() == second.random()


def test_flat_is_an_iterator():
    x = tnp.asarray(M).T
    flat = x.flat
    assert iter(flat) is flat and flat.base is x and len(flat) == 6
    check(next(flat), M[0, 0])
    assert flat.index == 1
    assert [y.item() for y in flat] == list(M.T.flat)[1:]
    assert next(flat, None) is None
    np.testing.assert_array_equal(np.asarray(x.flat), M.T.ravel())


def test_flat_stands_for_the_flattened_array():
    def f(x):
        return tnp.sum(x.flat) + x.flat[4] + x.flat.max() + (-x.flat * (x.flat > 3)).sum()

    expected = M.sum() + M.flat[4] + M.max() - M[M > 3].sum()
    check(f(tnp.asarray(M)), expected)
    check(tnp.function(f)(M), expected)
