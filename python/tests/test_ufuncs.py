"""Ufuncs as objects: their attributes, keywords and methods, against NumPy's."""

import copy
import functools
import inspect
import math
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import check, eager_and_compiled, sample

import tnp

UFUNCS = {f.__name__: f for f in vars(tnp).values() if isinstance(f, tnp.ufunc)}
BINARY = sorted(n for n, f in UFUNCS.items() if (f.nin, f.nout) == (2, 1) and n != "matmul")
# One for each way in which the methods are computed.
BY_PRIMITIVE, BY_TREE, IN_ORDER = ["add", "maximum"], ["logaddexp"], ["divide"]
ERRORS = (np.exceptions.AxisError, IndexError, TypeError, ValueError)


def outcome(compute):
    try:
        with np.errstate(all="ignore"):
            return compute()
    except ERRORS as error:
        return next(kind for kind in ERRORS if isinstance(error, kind))


def agree(call, *arrays, wrap=lambda f: f):
    """`call(module, *arrays)` gives the same results or kind of error, and the same writes."""
    theirs, ours = [np.array(x) for x in arrays], [tnp.array(x) for x in arrays]
    expected = outcome(lambda: call(np, *theirs))
    actual = outcome(lambda: wrap(lambda *xs: call(tnp, *xs))(*ours))
    if isinstance(expected, type) or isinstance(actual, type):
        assert actual is expected
        return
    for a, b in zip(*map(tnp.tree.leaves, [(actual, ours), (expected, theirs)]), strict=True):
        check(a, b)


def updated(f, a, *arguments):
    f.at(a, *arguments)
    return a


def test_each_of_numpys_is_one():
    theirs = {n: f for n, f in vars(np).items() if isinstance(f, np.ufunc) and hasattr(tnp, n)}
    for name, f in theirs.items():
        if f.signature is None or name == "matmul":
            own = getattr(tnp, name)
            assert (own.nin, own.nout, own.nargs) == (f.nin, f.nout, f.nargs), name
            assert (own.identity, type(own.identity)) == (f.identity, type(f.identity)), name


def test_they_describe_themselves():
    assert (tnp.exp.__name__, repr(tnp.exp)) == ("exp", "<ufunc 'exp'>")
    assert "Integers wrap" in tnp.add.__doc__
    assert list(inspect.signature(tnp.add).parameters)[:4] == ["x1", "x2", "out", "dtype"]
    assert pickle.loads(pickle.dumps(tnp.divmod)) is copy.deepcopy(tnp.divmod) is tnp.divmod
    assert pickle.loads(b"cpkgutil\nresolve_name\n(Vtnp:add\ntR.") is tnp.add
    check(tnp.subtract(x2=1, x1=3), 2)


def test_the_stub_has_the_arity_of_each():
    stub = Path(tnp._core.__file__).with_name("_core.pyi").read_text()
    found = dict(re.findall(r"^(\w+): _(Unary|Binary)\b", stub, re.MULTILINE))
    assert found == {name: ["Unary", "Binary"][f.nin - 1] for name, f in UFUNCS.items()}


CALLS = [
    lambda m, x, n, z: m.add(x, n, z),
    lambda m, x, n, z: m.multiply(x[0], 2, out=(z,)),
    lambda m, x, n, z: m.exp(x, out=None),
    lambda m, x, n, z: m.subtract(z[1:], z[:-1], out=z[1:]),
    lambda m, x, n, z: m.sqrt(x.T, out=z.T, where=x.T > 4),
    lambda m, x, n, z: m.add(1, 2, out=z, where=[1, 0, 0]),
    lambda m, x, n, z: m.add(z, 0.1, out=z, where=False),
    lambda m, x, n, z: m.power(n, n - 4, out=n, where=n >= 4),
    lambda m, x, n, z: m.less(x, 4, out=z),
    lambda m, x, n, z: m.divmod(x, 2, z, x),
    lambda m, x, n, z: m.modf(x, out=(None, z)),
    lambda m, x, n, z: m.frexp(x, out=(z, n), where=x > 3),
    lambda m, x, n, z: m.matmul(x, x, out=x),
    lambda m, x, n, z: m.sqrt(x, out=n, casting="unsafe"),
    lambda m, x, n, z: m.add(x, x, dtype="int32", casting="unsafe"),
    lambda m, x, n, z: m.divide(n, 2, dtype="float32"),
    lambda m, x, n, z: m.abs(x * 1j, dtype="float64"),
    lambda m, x, n, z: m.less(x, 4, dtype=bool, casting="unsafe"),
    lambda m, x, n, z: m.add(x, 1, casting="no"),
    lambda m, x, n, z: m.subtract.outer(x[0], n[0], out=z),
    lambda m, x, n, z: m.divmod.outer(n, 2),
    lambda m, x, n, z: m.add.reduce(x, 1, None, z[0]),
    lambda m, x, n, z: m.maximum.accumulate(x, out=x),
    lambda m, x, n, z: m.add.reduceat(x, [0, 2], out=z[1:]),
]
REFUSED = [
    lambda m, x, n, z: m.sqrt(x, out=n),
    lambda m, x, n, z: m.add(x, n, casting="no"),
    lambda m, x, n, z: m.sqrt(n, casting="equiv"),
    lambda m, x, n, z: m.add(x, x, out=z, casting="safe"),
    lambda m, x, n, z: m.add(x, x, casting="any"),
    lambda m, x, n, z: m.add(1.5, 1, dtype=int),
    lambda m, x, n, z: m.less(x, x, dtype=int),
    lambda m, x, n, z: m.add(x, x, out=z[0]),
    lambda m, x, n, z: m.add(x[0], 1, out=z[0], where=x > 3),
    lambda m, x, n, z: m.add(x, x, out=z, where=n),
    lambda m, x, n, z: m.add(x, x, out=m.broadcast_to(z[0], (3, 3))),
    lambda m, x, n, z: m.add(x, x, out=[1.0]),
    lambda m, x, n, z: m.add(1, 1, out=x.sum()),
    lambda m, x, n, z: m.add(x, x, z, out=z),
    lambda m, x, n, z: m.add(x, x, out=(z, z)),
    lambda m, x, n, z: m.add(x),
    lambda m, x, n, z: m.add(x, x, z, z),
    lambda m, x, n, z: m.add(x, x, axis=0),
    lambda m, x, n, z: m.divmod(x, 2, out=z),
    lambda m, x, n, z: m.matmul(x, x, out=z, where=x > 3),
    lambda m, x, n, z: m.matmul.outer(x, x),
    lambda m, x, n, z: m.exp.outer(x, x),
    lambda m, x, n, z: m.exp.reduce(x),
    lambda m, x, n, z: m.divmod.accumulate(x),
    lambda m, x, n, z: m.subtract.reduce(x, None),
    lambda m, x, n, z: m.subtract.reduce(x, where=x > 3),
    lambda m, x, n, z: m.fmax.reduce(x[:0]),
    lambda m, x, n, z: m.add.reduce(x, 2),
    lambda m, x, n, z: m.add.reduce(x, out=z),
    lambda m, x, n, z: m.add.accumulate(x[0, 0]),
    lambda m, x, n, z: m.add.reduceat(x, [0, 3]),
    lambda m, x, n, z: m.add.reduceat(x, [-1]),
    lambda m, x, n, z: m.add.reduceat(x, n),
    lambda m, x, n, z: m.add.at(x, [0]),
    lambda m, x, n, z: m.negative.at(x, [0], 1),
    lambda m, x, n, z: m.subtract.at(x, [3], 1),
    lambda m, x, n, z: m.subtract.at(x, [0, 1], x),
]
OPERANDS = sample(3, 3), sample(3, 3, dtype="int64") + 1, np.ones((3, 3), "float32")


@eager_and_compiled
@pytest.mark.parametrize("call", CALLS)
def test_keywords(wrap, call):
    assert not isinstance(outcome(lambda: call(np, *map(np.array, OPERANDS))), type)
    agree(call, *OPERANDS, wrap=wrap)


@pytest.mark.parametrize("call", REFUSED)
def test_what_numpy_refuses(call):
    assert isinstance(outcome(lambda: call(np, *map(np.array, OPERANDS))), type)
    agree(call, *OPERANDS)


@pytest.mark.parametrize("make", [np.ones, tnp.ones])
def test_out_is_what_a_call_gives(make):
    z, other = make(3), make(3)
    assert tnp.add(tnp.arange(3), 1, out=z) is z
    assert all(a is b for a, b in zip(tnp.modf(z / 2, z, other), (z, other), strict=True))
    assert (z.tolist(), other.tolist()) == ([0.5, 0, 0.5], [0, 1, 1])
    tnp.add.at(z, [0, 0], 1)
    assert tnp.add.accumulate(z, out=z) is z
    assert z.tolist() == [2.5, 2.5, 3]


def test_without_out_the_other_elements_are_zero():
    check(tnp.exp(tnp.zeros(2), where=tnp.arange(2) > 0), [0.0, 1.0])


@eager_and_compiled
def test_a_numpy_array_takes_no_gradient(wrap):
    with pytest.raises(tnp.TracerError):
        wrap(tnp.grad(lambda x: tnp.exp(x, out=np.zeros(2)).sum()))(tnp.ones(2))


@eager_and_compiled
def test_what_where_leaves_out_adds_nothing_to_a_gradient(wrap):
    def f(a, b, z):
        return tnp.divide(a, b, out=3 * z, where=b != 0).sum()

    operands = tnp.asarray([1.0, 0.0, 4.0]), tnp.asarray([0.0, 0.0, 2.0]), tnp.ones(3)
    expected = [0, 0, 0.5], [0, 0, -1.0], [3, 3, 0.0]
    for gradient, wanted in zip(wrap(tnp.grad(f, (0, 1, 2)))(*operands), expected, strict=True):
        check(gradient, wanted)
    check(wrap(tnp.hessian(f, 1))(*operands), np.diag([0, 0, 1.0]))


METHODS = {
    "reduce": lambda f, x: [f.reduce(x), f.reduce(x, -1, keepdims=True), f.reduce(x[:1])],
    "initial": lambda f, x: f.reduce(x, 1, initial=1, where=[True, False, True, True, False, True]),
    "axes": lambda f, x: [f.reduce(x, None), f.reduce(x, ()), f.reduce(x[0, 0])],
    "empty": lambda f, x: f.reduce(x[:0]),
    "accumulate": lambda f, x: [f.accumulate(x), f.accumulate(x, 1), f.accumulate(x[:0])],
    "reduceat": lambda f, x: [f.reduceat(x, [0, 4, 1, 1, 2], 1), f.reduceat(x, [])],
    "outer": lambda f, x: f.outer(x, x[0]),
    "at": lambda f, x: updated(f, x, ([0, 2, 0, -3], [1, 1, 1, 1]), x[1, :4].copy()),
    "at a slice": lambda f, x: updated(f, x, np.s_[1:, ::2], x[0, 0]),
}


def natural_dtype(name):
    """The first of these three of which NumPy's function makes that same dtype."""
    loops = getattr(np, name).types
    return next((d for d in "dl?" if f"{d}{d}->{d}" in loops), "l")


# Each dtype of each function compiles kernels, so only one for each rule meets the other dtypes.
OTHER_DTYPES = [
    ("add", "?"),
    ("subtract", "?"),
    ("divide", "l"),
    ("less", "d"),
    ("logical_or", "d"),
]


@pytest.mark.parametrize(("name", "dtype"), [(n, natural_dtype(n)) for n in BINARY] + OTHER_DTYPES)
def test_methods(name, dtype):
    x = np.random.default_rng(0).uniform(0, 3, (3, 6))
    x = x > 1 if dtype == "?" else (x / 2 + 1 if dtype == "d" else x).astype(dtype)
    # NumPy reduces these with a float as the first operand and an integer as the second.
    methods = ["outer", "at", "at a slice"] if name == "ldexp" else METHODS

    def apply(method, m, x):
        if m is tnp or name not in ("arctan2", "power"):
            return METHODS[method](getattr(m, name), x)
        # With AVX-512, NumPy's own loops for these reduce a row to a function of its two ends.
        found = METHODS[method](np.frompyfunc(getattr(np, name), 2, 1), x)
        return tnp.tree.map(lambda y: np.asarray(y, dtype), found)

    for method in methods:
        agree(functools.partial(apply, method), x)


@pytest.mark.parametrize("name", [*BY_PRIMITIVE, *BY_TREE, *IN_ORDER])
@pytest.mark.parametrize("method", ["initial", "accumulate", "reduceat", "at"])
def test_methods_compile_differentiate_and_map(name, method):
    def f(x, module=tnp):
        results = METHODS[method](getattr(module, name), x * 1)
        return sum(module.sin(y).sum() for y in tnp.tree.leaves(results))

    xs, step = sample(2, 3, 6) / 9 + 1, sample(3, 6) * 1e-7
    values, gradients = tnp.function(tnp.vmap(tnp.value_and_grad(f)))(xs)
    np.testing.assert_allclose(values, [f(x, np) for x in xs], 1e-12)
    slopes = [(f(x + step, np) - f(x - step, np)) / 2 for x in xs]
    np.testing.assert_allclose((gradients * step).sum((1, 2)), slopes, 1e-6)


@pytest.mark.parametrize("name", ["add", "bitwise_xor", "subtract"])
def test_methods_take_traced_positions_and_long_axes(name):
    def call(m, x, i):
        f = getattr(m, name)
        return f.reduce(x), f.accumulate(x), f.reduceat(x, i), updated(f, x, i, i)

    rng = np.random.default_rng(0)
    agree(call, rng.integers(0, 99, 37), rng.integers(0, 37, 50), wrap=tnp.function)
    agree(call, rng.integers(0, 99, 12_345), np.sort(rng.integers(0, 12_345, 12_000)))


@pytest.mark.parametrize(
    "call",
    [
        lambda m, n: [m.add.reduce(n), m.multiply.accumulate(n), m.add.reduceat(n, [0, 2])],
        lambda m, n: [m.add.reduce(n, dtype="int8"), m.hypot.reduce(n), m.divide.accumulate(n)],
        lambda m, n: [m.bitwise_and.reduce(n[:0].astype("uint8")), m.gcd.reduce(-n[:1])],
        lambda m, n: m.add.reduceat(m.ones(5000, "float16"), [0, 4000]),
        lambda m, n: [m.add.at(n, [0, 0], 1.5), m.divide.at(n, [1, 1], 3), m.add.at(n, 2, 300)],
        lambda m, n: [m.negative.at(n, [0, 1, 0]), m.sqrt.at(n, [3, 3]), m.add.at(n, n > 0, 1)],
        lambda m, n: m.subtract.at(n, [0, 0, 1], m.asarray([200, 1, 3], "uint8")),
    ],
)
def test_the_dtypes_of_methods(call):
    agree(call, np.int8([100, 50, 20, 90]))


@pytest.mark.parametrize("value", [0.3, -0.0, 2, np.float32(1.5), np.float16(0.5), np.int64(-1)])
def test_a_scalar_gives_the_bits_that_an_array_does(value):
    for name in "sqrt", "exp", "arctanh", "floor", "abs", "cbrt", "rint":
        scalar, array = UFUNCS[name](value), UFUNCS[name](tnp.asarray([value]))
        assert (scalar.dtype, scalar.tobytes()) == (array.dtype, array.tobytes()), name


def test_frompyfunc():
    larger = tnp.frompyfunc(lambda a, b: a if a > b else b, 2, 1)
    x = tnp.asarray([1, 3, 2, 5, 4, 4])
    assert (type(larger), larger.nin, larger.identity) == (tnp.ufunc, 2, None)
    check(larger(x, 3), [3, 3, 3, 5, 4, 4])
    check(larger.accumulate(x, dtype=object), [1, 3, 3, 5, 5, 5])
    check(larger.reduce(x.reshape(2, 3), 1), [3, 5])
    check(tnp.frompyfunc(math.factorial, 1, 1)(x[:2]), [1, 6])
    check(tnp.frompyfunc(divmod, 2, 2)(x, 2)[1], x % 2)
    smooth = tnp.frompyfunc(lambda a, b: a / 2 + b, 2, 1, identity=0)
    check(tnp.function(tnp.grad(smooth.reduce))(tnp.ones(3)), [0.25, 0.5, 1])
    with pytest.raises(ValueError, match="needs 3 results"):
        tnp.frompyfunc(divmod, 2, 3)(x, 2)
