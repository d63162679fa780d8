"""The methods and functions that write to an array, and those that describe its memory."""

import itertools

import numpy as np
import pytest
import scipy.special
from helpers import check, eager_and_compiled, sample

import tnp


def set_flat(x, key, values):
    x.flat[key] = values


def set_all(x, values):
    x.flat = values


# In each, `m` is the module, `x` is 4 by 3, and `v` has two elements.
WRITES = [
    lambda m, x, v: x.fill(v[0]),
    lambda m, x, v: x.sort(),
    lambda m, x, v: x[1:].sort(axis=0, kind="stable"),
    lambda m, x, v: x.partition(1),
    lambda m, x, v: x.put([0, -1, 5], v),
    lambda m, x, v: m.put(x.T, [[1, 14]], v, mode="wrap"),
    lambda m, x, v: m.put(x, [-3, 99], v[1], mode="clip"),
    lambda m, x, v: m.put(x, [], v),
    lambda m, x, v: m.copyto(x[::2], v[:, None], where=x[1] > 3),
    lambda m, x, v: m.place(x, x > 3, v),
    lambda m, x, v: m.place(x.T, x > 3, 0),
    lambda m, x, v: m.putmask(x, x > 3, v),
    lambda m, x, v: m.putmask(x, x > 3, x * x),
    lambda m, x, v: m.put_along_axis(x, m.argmax(x, 1, keepdims=True), v[0], 1),
    lambda m, x, v: m.put_along_axis(x, m.asarray([7, 1]), v, None),
    lambda m, x, v: m.fill_diagonal(x, v),
    lambda m, x, v: m.fill_diagonal(x[:, ::-1], 0),
    lambda m, x, v: m.fill_diagonal(x[:, :2], v, wrap=True),
    lambda m, x, v: m.fill_diagonal(x.reshape(2, 2, 3)[..., 1:], v),
    lambda m, x, v: m.nan_to_num(m.add(x, np.nan, out=x, where=x > 5), copy=False, nan=2.0),
    lambda m, x, v: m.subtract.at(x, ([0, 0], [1, 1]), v),
    lambda m, x, v: m.maximum.at(x[:, 0], [3, 3], v),
    lambda m, x, v: m.add(x, v[0], out=x, where=x > 3),
    lambda m, x, v: m.sum(x[:2], axis=0, out=x[3]),
    lambda m, x, v: m.dot(v, x[:2], x[3]),
    lambda m, x, v: set_flat(x, 4, v[0]),
    lambda m, x, v: set_flat(x.T, np.s_[::-5], v),
    lambda m, x, v: set_flat(x, [1, -2], v),
    lambda m, x, v: set_flat(x, x.ravel() > 3, v),
    lambda m, x, v: set_all(x[1:], v),
]
X, V = sample(4, 3), sample(2)


def after(write, module, times=1):
    x = X.copy()
    for _ in range(times):
        write(module, x, V)
    return x


@eager_and_compiled
@pytest.mark.parametrize("write", WRITES)
def test_a_write_shows_in_the_array_and_its_views(wrap, write):
    x = tnp.array(X)
    view, before = x.T, x.copy()
    wrap(lambda x, v: write(tnp, x, v))(x, tnp.array(V))
    check(view.T, after(write, np))
    check(before, X)


@pytest.mark.parametrize("write", WRITES)
def test_numpys_function_writes_to_a_tnp_array_and_tnps_to_numpys(write):
    x = tnp.array(X)
    write(np, x, V)
    check(x, after(write, np))
    np.testing.assert_allclose(after(write, tnp), after(write, np), 1e-14)


@pytest.mark.parametrize("write", WRITES)
def test_a_write_in_a_loop_has_its_gradient(write):
    def f(x, v):
        x = x * 1
        tnp.fori_loop(0, 2, lambda _, c: (write(tnp, x, v), c)[1], 0)
        return tnp.sin(x).sum()

    def reference(step):
        x = X + step * dx
        for _ in range(2):
            write(np, x, V + step * dv)
        return np.sin(x).sum()

    dx, dv = np.cos(X), np.cos(V)
    value, (gx, gv) = tnp.function(tnp.value_and_grad(f, (0, 1)))(X, V)
    np.testing.assert_allclose(value, reference(0), 1e-12)
    slope = (reference(1e-7) - reference(-1e-7)) / 2e-7
    np.testing.assert_allclose((gx * dx).sum() + (gv * dv).sum(), slope, 1e-5)


def test_a_ufunc_that_tnp_lacks_writes_too():
    x = tnp.array(X)
    assert scipy.special.j0(x, out=x) is x
    scipy.special.j0.at(x, 0)
    check(x, scipy.special.j0([scipy.special.j0(X[0]), *X[1:]]))


@pytest.mark.parametrize(
    "write",
    [
        lambda m, x: m.put(x, [12], 1),
        lambda m, x: m.put(x[:0], [0], 1),
        lambda m, x: m.put(x, [0], 1, mode="other"),
        lambda m, x: m.put([1.0], [0], 1),
        lambda m, x: m.place(x, x > 3, []),
        lambda m, x: m.putmask(x, x[0] > 3, 1),
        lambda m, x: m.put_along_axis(x, x, 1, 0),
        lambda m, x: m.put_along_axis(x, m.zeros(2, int), 1, 0),
        lambda m, x: m.fill_diagonal(x[0], 1),
        lambda m, x: m.fill_diagonal(x[None], 1),
        lambda m, x: x.fill([1, 2]),
        lambda m, x: x.sort(axis=None),
        lambda m, x: x[::2].resize(2),
        lambda m, x: m.broadcast_to(x, (2, 4, 3)).fill(0),
        lambda m, x: set_flat(x, 12, 0),
    ],
)
def test_errors_are_numpys(write):
    with pytest.raises((IndexError, TypeError, ValueError)) as expected:
        write(np, X.copy())
    x = tnp.array(X)
    with pytest.raises(expected.type):
        write(tnp, x)
    check(x, X)


def test_flat_reads_the_present_values():
    x = tnp.zeros((2, 2))
    flat = x.T.flat
    x[0, 1] = 5
    assert (flat[2], flat[1:3].tolist(), list(flat)) == (5, [0, 5], [0, 0, 5, 0])


@pytest.mark.parametrize("shape", [(2, 2), (4, 4), (3, 4), ((2, 9),), (0,)])
def test_resize(shape):
    ours, theirs = tnp.array(X), X.copy()
    ours.resize(*shape)
    theirs.resize(*shape, refcheck=False)
    check(ours, theirs)


@eager_and_compiled
def test_resize_has_a_gradient(wrap):
    def f(x):
        y = x * x
        y.resize(2, 2)
        y.resize(3, 3, refcheck=False)
        return y[0].sum()

    check(wrap(tnp.grad(f))(tnp.ones(5)), [2.0, 2, 2, 0, 0])


def test_resize_leaves_no_view_behind():
    x = tnp.arange(4)
    view = x[:2]
    with pytest.raises(ValueError, match="refcheck"):
        x.resize(6)
    x.resize(2, 2)
    x[0, 0] = 7
    check(view, [7, 1])


VIEWS = [
    lambda m, x: x,
    lambda m, x: x.T,
    lambda m, x: x[1],
    lambda m, x: x[:, 1],
    lambda m, x: x[::2, :1],
    lambda m, x: x[:0],
    lambda m, x: x.ravel()[::-5],
    lambda m, x: x.ravel()[2::7],
    lambda m, x: x.real,
    lambda m, x: x.imag[1:],
    lambda m, x: x.copy(),
    lambda m, x: x + 1,
    lambda m, x: m.broadcast_to(x[0], (2, 3)),
    lambda m, x: m.asfortranarray(x.T),
]


def test_shares_memory_flags_and_base():
    ours, theirs = tnp.zeros((4, 3), complex), np.zeros((4, 3), complex)
    pairs = [(view(tnp, ours), view(np, theirs)) for view in VIEWS]
    for (a, p), (b, q) in itertools.product(pairs, repeat=2):
        assert tnp.shares_memory(a, b) == np.shares_memory(a, b) == np.shares_memory(p, q)
        assert tnp.shares_memory(p, q) == np.shares_memory(p, q) <= tnp.may_share_memory(a, b)
    for a, p in pairs:
        for flag in "C_CONTIGUOUS", "F_CONTIGUOUS", "WRITEABLE", "OWNDATA", "ALIGNED":
            assert a.flags[flag] == getattr(a.flags, flag.lower()) == p.flags[flag], flag
        assert a.base is (None if p.base is None else ours)


def test_setflags():
    x = tnp.zeros(3)
    x.setflags(write=False)
    for target in x, x[1:]:
        with pytest.raises(ValueError, match="read-only"):
            target.fill(1)
    x.flags.writeable = True
    x.fill(1)
    x.flags["W"] = False
    assert (x.tolist(), x.flags.writeable) == ([1, 1, 1], False)
    assert "WRITEABLE : False" in repr(x.flags)


@pytest.mark.parametrize(
    "make",
    [
        lambda m: m.zeros((4, 3), order="F"),
        lambda m: m.full((4, 3), X[0], order="F"),
        lambda m: m.ones_like(X, order="F"),
        lambda m: m.eye(4, 3, order="F"),
        lambda m: m.array(X, order="F"),
        lambda m: m.array(X.T, order="C"),
        lambda m: m.asarray(m.array(X), order="F"),
        lambda m: m.array(X).copy("F"),
        lambda m: m.array(X).astype("float32", order="F"),
        lambda m: m.asfortranarray(X, "float32"),
        lambda m: m.require(X, "float32", ["F", "W"]),
        lambda m: m.require(m.broadcast_to(X[0], (2, 3)), requirements="CWO"),
    ],
)
def test_order(make):
    ours, theirs = make(tnp), make(np)
    assert ours.flags.f_contiguous == theirs.flags.f_contiguous
    assert ours.strides == np.asarray(ours).strides
    for x in ours, theirs:
        x.T.reshape(-1)[1] = x.reshape(-1)[2] = -1
    assert ours.strides == theirs.strides
    check(ours, theirs)


@eager_and_compiled
def test_shuffle(wrap):
    def shuffled(x):
        rng = tnp.random.default_rng(1)
        rng.shuffle(x)
        rng.shuffle(x[:2], axis=1)

    x = tnp.arange(40).reshape(5, 8)
    rng = tnp.random.default_rng(1)
    expected = np.array(rng.permutation(x))
    expected[:2] = rng.permutation(expected[:2], axis=1)
    wrap(shuffled)(x)
    check(x, expected)
    assert not tnp.array_equal(x, tnp.sort(x, 0))


def test_shuffle_takes_lists_and_numpys_arrays():
    order = tnp.random.default_rng(1).permutation(8).tolist()
    for items in list("abcdefgh"), np.array(list("abcdefgh")):
        tnp.random.seed(1)
        tnp.random.shuffle(items)
        assert list(items) == ["abcdefgh"[i] for i in order]


def test_numpys_shuffle_writes_to_a_vector():
    ours, theirs = tnp.arange(9), np.arange(9)
    with pytest.warns(UserWarning, match="shuffling"):
        np.random.default_rng(0).shuffle(ours)
    np.random.default_rng(0).shuffle(theirs)
    check(ours, theirs)
