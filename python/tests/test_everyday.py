"""The small names that ordinary NumPy scripts use."""

import io
import pickle

import numpy as np
import pytest
from helpers import check, sample

import tnp


@pytest.mark.parametrize(
    "call",
    [
        lambda m, x: m.r_[x[0], 0, 1:4, -1:1:3j],
        lambda m, x: m.r_[x[0].astype("float32"), 0.5],
        lambda m, x: m.r_[:3],
        lambda m, x: m.r_["-1", x, x],
        lambda m, x: m.r_["0,2", x[0], [1, 2, 3]],
        lambda m, x: m.r_["1,3,0", x[0], x[1]],
        lambda m, x: m.r_["0,3,1", x[0], 1:4],
        lambda m, x: m.r_["0,3,-2", x[0], x[1]],
        lambda m, x: m.c_[x, x[:, 0], 1:3],
        lambda m, x: m.c_[x[:1], 0, 7],
        lambda m, x: x[m.s_[::-1]][m.index_exp[1]],
        lambda m, x: m.real_if_close(x + 1e-15j),
        lambda m, x: m.real_if_close(x + 1e-13j),
        lambda m, x: m.real_if_close(x + 1e-3j, tol=0.01),
    ],
)
def test_arrays(call):
    check(call(tnp, tnp.array(sample(2, 3))), call(np, sample(2, 3)))


@pytest.mark.parametrize("key", [("r", [1]), ([1], "0"), ("0,x", [1])])
def test_directives_that_are_refused(key):
    with pytest.raises(ValueError, match="directive"):
        tnp.r_[key]


@pytest.mark.parametrize(
    "value",
    [
        *(True, 0, 255, 256, -128, -129, 2**32, -(2**31) - 1, 2**64 - 1),
        *(1.5, 65000.0, -1e38, 1e39, np.inf, np.nan, 1j, 1e39j, complex(np.inf)),
        *(np.float32(1e9), np.int64(3), np.zeros(1)),
    ],
)
def test_min_scalar_type(value):
    assert tnp.min_scalar_type(value) == np.min_scalar_type(value)


def test_the_names_of_c_types_are_dtypes():
    names = "byte ubyte short ushort intc uintc long ulong longlong ulonglong uint uintp half"
    for name in [*names.split(), "single", "double", "csingle", "cdouble"]:
        check(tnp.ones(1, getattr(tnp, name)), np.ones(1, getattr(np, name)))


def test_asarray_chkfinite():
    for wrap in (lambda f: f), tnp.function:
        with pytest.raises(ValueError, match="finite"):
            wrap(tnp.asarray_chkfinite)(np.array([1, np.inf]))


def test_iterators():
    x = sample(2, 3)
    assert list(tnp.ndenumerate(x)) == list(np.ndenumerate(x))
    assert (tnp.iterable(tnp.ones(1)), tnp.iterable(tnp.ones(()))) == (True, False)
    ours, theirs = (m.broadcast(m.broadcast(x[:, :1], 2), m.array(x[0])) for m in (tnp, np))
    for _ in range(2):
        assert next(ours) == next(theirs)
        for name in "shape", "ndim", "nd", "size", "numiter", "index":
            assert getattr(ours, name) == getattr(theirs, name)
        assert list(ours) == list(theirs)
        ours.reset()
        theirs.reset()


@pytest.mark.parametrize(
    "call",
    [
        lambda m, x: m.array_str(x, 30, 2),
        lambda m, x: m.array_repr(x.astype("float32") / 1e5, 40, 6, True),
        lambda m, x: m.array2string(x),
        lambda m, x: m.array2string(x[0, 0, 0], precision=3),
        lambda m, x: m.array2string(x[:0], prefix="x = "),
        lambda m, x: m.array2string(x, 40, 1, separator=", ", prefix="x = ", suffix=";"),
        lambda m, x: m.array2string(x, 33, 1, separator=" :: ", sign="+", floatmode="fixed"),
        lambda m, x: m.array2string(x, 20, 0, separator="", threshold=5, edgeitems=2),
    ],
)
def test_text(call):
    before = tnp.get_printoptions()
    assert call(tnp, tnp.array(sample(2, 3, 9))) == call(np, sample(2, 3, 9))
    assert tnp.get_printoptions() == before


def test_text_files():
    x, file = tnp.array(sample(3, 2)), io.StringIO()
    tnp.savetxt(file, x, delimiter=",", header="a,b")
    check(tnp.loadtxt(io.StringIO(file.getvalue()), delimiter=",", unpack=True), x.T)
    assert tnp.loadtxt(["a b"], str).tolist() == ["a", "b"]


def test_testing_reads_tnp_arrays():
    from tnp.testing import assert_allclose

    assert_allclose(tnp.ones(2), 1)
    with pytest.raises(AssertionError):
        tnp.testing.assert_array_equal(tnp.ones(2), [1, 2])


def test_errstate_is_numpys_alone():
    with tnp.errstate(divide="raise"):
        assert tnp.geterr()["divide"] == "raise"
        check(1 / tnp.zeros(1), [np.inf])


@pytest.mark.parametrize("source", [tnp.random, tnp.random.default_rng(), tnp.random.RandomState()])
@pytest.mark.parametrize("legacy", [True, False])
def test_a_state_repeats_the_draws(source, legacy):
    state = pickle.dumps(source.get_state(legacy))
    first = source.random(3)
    source.set_state(pickle.loads(state))
    check(source.random(3), first)
    with pytest.raises(ValueError, match="get_state"):
        source.set_state(np.random.RandomState(0).get_state(legacy))
    with pytest.raises(tnp.TracerError, match="get_state"):
        tnp.function(lambda: source.get_state())()


def test_a_seed_may_be_a_list_or_a_seed_sequence():
    def draw(seed):
        return tnp.random.default_rng(seed).random().item()

    root = tnp.random.SeedSequence([1, 2])
    assert draw(root) == draw([1, 2]) == draw(tnp.asarray([1, 2]))
    assert len({draw(seed) for seed in (root, [2, 1], [1, 2**70], *root.spawn(2))}) == 5


def test_permuted():
    x, rng = tnp.arange(60).reshape(3, 20), tnp.random.default_rng(0)
    rows, whole = rng.permuted(x, axis=1), rng.permuted(x)
    check(tnp.sort(rows), x)
    assert len({tuple(row) for row in (rows % 20).tolist()}) == 3
    check(tnp.sort(whole, None), x.ravel())
    assert whole[0].max() >= 20
    assert rng.permuted(x, axis=0, out=x) is x
    check(tnp.sort(x, 0), np.arange(60).reshape(3, 20))
