"""What ordinary NumPy scripts do with their arrays and scalars, and the libraries that they use."""

import fractions
import importlib
import inspect
import io
import math
import numbers
import operator
import pickle
import typing

import numpy as np
import pytest
import scipy.sparse
import scipy.stats
from helpers import DTYPES, check, run_python, sample
from matplotlib import colors, pyplot
from PIL import Image

import tnp

CLASSES = [
    bool, int, float, complex, np.generic, np.bool, np.integer, np.floating, np.float32,
    numbers.Number, numbers.Real, numbers.Integral,
]  # fmt: skip


def classes_of(x):
    return [isinstance(x, kind) for kind in CLASSES]


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_scalar_is_an_instance_of_what_numpys_is(dtype):
    x = tnp.ones(2, dtype)
    for scalar in x[0], x.max(), next(iter(x)):
        assert classes_of(scalar) == classes_of(np.ones(2, dtype)[0])
        assert isinstance(scalar, tnp.ndarray)
    for array in x, x[:1], x[0, ...], tnp.ones((), dtype):
        assert not any(classes_of(array))


@pytest.mark.parametrize("number", [True, 2, 2.0, 2j, np.float32(2), tnp.ones(1)[0]])
def test_a_traced_number_is_an_instance_of_what_it_stands_for(number):
    def f(x):
        return tnp.asarray(classes_of(x))

    check(tnp.jit(f)(number), classes_of(number))


def test_a_test_for_a_number_keeps_its_gradient():
    def f(x):
        return x[0] ** 2 if isinstance(x[0], numbers.Real) else x[1]

    for g in tnp.grad(f), tnp.function(tnp.grad(f)):
        check(g(tnp.asarray([3.0, 1.0])), [6.0, 0.0])
    with pytest.raises(tnp.TracerError):
        tnp.grad(lambda x: x[0] * x[0].as_integer_ratio()[0])(tnp.ones(1))


def test_a_scalar_in_a_static_position_is_still_traced():
    f = tnp.jit(lambda x: x + 1, static_argnums=0)
    x = tnp.ones(1)[0]
    with tnp.GradientTape() as tape:
        tape.watch(x)
        y = f(x)
    check(tape.gradient(y, x), 1.0)


@pytest.mark.parametrize(
    "use",
    [
        lambda f, i: {2: "a", (1.5, 2): "b"}[i] + {(1.5, 2): "b"}[f, i],
        lambda f, i: (list(range(i)), "ab" * i, "abc"[i], math.factorial(i), math.floor(f)),
        lambda f, i: "%d %5.2f %s %x" % (i, f, f, i),  # noqa: UP031
        lambda f, i: (f.is_integer(), f.as_integer_ratio(), f.hex(), i.is_integer(), i.bit_count()),
        lambda f, i: (fractions.Fraction(f), fractions.Fraction(i, 3)),
        lambda f, i: (i * fractions.Fraction(1, 3), f * fractions.Fraction(1, 2)),
        lambda f, i: (np.isscalar(f), type(np.float64(f)), np.float32(i)),
        lambda f, i: (scipy.sparse.eye_array(i) * f / i).toarray().tolist(),
        lambda f, i: colors.to_rgba("red", f / i),
        lambda f, i: pyplot.Figure().add_subplot(i, i, i).plot([f], alpha=f / i)[0].get_alpha(),
    ],
)
def test_scalars_serve_where_numpys_do(use):
    assert use(tnp.asarray([1.5])[0], tnp.asarray([2])[0]) == use(np.float64(1.5), np.int64(2))


@pytest.mark.parametrize("count", [2.0, 2.7, np.float32(2), tnp.sqrt(4)])
def test_a_float_counts_where_numpy_lets_it(count):
    check(tnp.arange(2).repeat(count), [0, 0, 1, 1])
    check(tnp.random.randint(count, count + 1, 3), [2, 2, 2])
    check(
        tnp.random.default_rng(0).integers(count, size=9),
        tnp.random.default_rng(0).integers(2, size=9).numpy(),
    )
    with pytest.raises(TypeError, match="integers"):
        tnp.arange(2).repeat(tnp.full(2, count))


def test_only_scalars_have_the_attributes_of_numbers():
    assert not hasattr(tnp.ones(1), "is_integer")
    assert not hasattr(tnp.ones(()), "is_integer")
    assert not hasattr(tnp.ones(1)[0], "numerator")


def test_a_pickle_tells_a_scalar_from_an_array_of_no_axes():
    scalar, array = pickle.loads(pickle.dumps((tnp.ones(1)[0], tnp.ones(()))))
    kept = scalar, array
    scalar += 1
    array += 1
    assert kept == (1, 2)


def test_a_complex_scalar_is_its_real_part_with_a_warning():
    values = tnp.linalg.eigvals([[4.0, 0.0], [0.0, 4.0]])
    with pytest.warns(np.exceptions.ComplexWarning):
        assert math.sqrt(values[0]) == 2
    with pytest.raises(TypeError, match="complex"):
        float(values[0, ...])


@pytest.mark.parametrize("wrap", [lambda f: f, tnp.function])
def test_a_scalar_takes_item_assignment_as_the_standard_asks(wrap):
    def capped(x):
        first = x[0]
        first[first > 1] = 1
        return first

    for value, expected in (3.0, 1.0), (0.5, 0.5):
        x = tnp.asarray([value])
        check(wrap(capped)(x), expected)
        check(x, [value])


def test_scipy_writes_to_its_intermediate_results():
    x, y = sample(2, 20)
    script = f"""
import os
os.environ["SCIPY_ARRAY_API"] = "1"
import numpy as np, scipy.stats, tnp
for f in scipy.stats.pearsonr, scipy.stats.f_oneway:
    ours, theirs = (f(xp.asarray({x.tolist()}), xp.asarray({y.tolist()}))[0] for xp in (tnp, np))
    assert type(ours) is tnp.ndarray
    np.testing.assert_allclose(ours, theirs, rtol=1e-12)
"""
    run = run_python("-c", script)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize(
    "items", [["a", "b", "c"], (None, abs, "c"), np.array([["a", "b"], ["c", "d"], ["e", "f"]])]
)
def test_strings_and_objects_are_drawn_as_their_positions_are(items):
    table = np.asarray(items)
    for draw in (
        lambda rng, a: rng.choice(a),
        lambda rng, a: rng.choice(a, (2, 4), p=[0.2, 0.3, 0.5]),
        lambda rng, a: rng.permutation(a),
    ):
        positions = draw(tnp.random.default_rng(1), 3).numpy()
        np.testing.assert_array_equal(draw(tnp.random.default_rng(1), items), table[positions])


def test_a_traced_draw_of_a_string_is_an_error():
    with pytest.raises(tnp.TracerError):
        tnp.function(lambda: len(tnp.random.choice(["a", "bc"])))()


class Labelled:
    """Takes over ufuncs and operators to keep a label, as pandas's Series does."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values

    def __array_ufunc__(self, ufunc, method, *inputs):
        return Labelled(ufunc(*map(np.asarray, inputs)))

    def __rmul__(self, other):
        return Labelled(np.asarray(other) * self.values)

    def __gt__(self, other):
        return Labelled(self.values > np.asarray(other))

    def mean(self, **keywords):
        return Labelled(np.nanmean(self.values, **keywords))

    def std(self, **keywords):
        return Labelled(np.nanstd(self.values, **keywords))


@pytest.mark.parametrize(
    "use",
    [
        lambda xp, s: xp.log(s),
        lambda xp, s: xp.maximum(xp.full(2, 3.0), s),
        lambda xp, s: xp.add(s, 1),
        lambda xp, s: xp.sqrt(2.0) * s,
        lambda xp, s: xp.full(2, 3.0) < s,
    ],
)
def test_a_wrapper_keeps_its_labels(use):
    series = Labelled(np.array([2.0, 4.0]))
    np.testing.assert_array_equal(use(tnp, series).values, use(np, series).values, strict=True)


@pytest.mark.parametrize("use", [lambda xp, s: xp.mean(s), lambda xp, s: xp.std(s, 0, ddof=1)])
def test_a_wrapper_reduces_itself(use):
    series = Labelled(np.array([2.0, np.nan, 4.0]))
    assert use(tnp, series).values == use(np, series).values


@pytest.mark.parametrize("multiply", [operator.mul, tnp.multiply])
def test_beside_a_recorded_array_a_wrapper_is_its_elements(multiply):
    series = Labelled(np.array([2.0, 4.0]))
    gradient = tnp.grad(lambda x: multiply(x, series).sum())
    for g in gradient, tnp.function(gradient):
        check(g(tnp.ones(2)), [2.0, 4.0])


@pytest.mark.parametrize(
    "arrange",
    [
        lambda xp, x: x,
        lambda xp, x: x[:, :, 0],
        lambda xp, x: x[::-1].swapaxes(0, 1),
        lambda xp, x: xp.zeros((2, 3), "uint8"),
        lambda xp, x: xp.broadcast_to(x[:, :1, 0], (2, 5)),
    ],
)
def test_pillow_takes_arrays(arrange):
    pixels = np.arange(24, dtype="uint8").reshape(2, 4, 3)
    image = Image.fromarray(arrange(tnp, tnp.array(pixels)))
    check(tnp.asarray(image), arrange(np, pixels))


def test_numpy_reads_a_proxy_that_forwards_attributes():
    class Proxy:
        def __getattr__(self, name):
            return getattr(x, name)

    for x in tnp.arange(6).reshape(2, 3).T, tnp.ones(3), tnp.ones(0), tnp.ones(()):
        expected, seen = np.array(x), np.asarray(Proxy())
        x += 1
        np.testing.assert_array_equal(seen, expected, strict=True)


def test_a_traced_array_has_no_array_interface():
    check(tnp.function(lambda x: tnp.asarray(hasattr(x, "__array_interface__")))(np.ones(1)), False)


def test_scipy_inspects_the_functions_that_it_is_given():
    x = sample(20)
    intervals = [
        scipy.stats.bootstrap((xp.asarray(x),), xp.mean, n_resamples=50, rng=0).confidence_interval
        for xp in (tnp, np)
    ]
    np.testing.assert_allclose(*intervals)


def test_the_classes_of_the_standard_show_their_parameters():
    assert list(inspect.signature(tnp.finfo).parameters) == ["dtype"]
    assert list(inspect.signature(tnp.iinfo).parameters) == ["int_type"]


def test_files_of_text_and_of_raw_bytes(tmp_path):
    check(tnp.genfromtxt(io.StringIO("1,\n3,4"), delimiter=","), [[1, np.nan], [3, 4]])
    assert tnp.genfromtxt(io.StringIO("a b"), str).tolist() == ["a", "b"]
    x = sample(2, 3, dtype="float32")
    for sep in "", " ":
        tnp.asarray(x).T.tofile(tmp_path / "x", sep)
        check(tnp.fromfile(tmp_path / "x", "float32", sep=sep), x.T.ravel())


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    "expression",
    [
        "xp.matrix(x) * xp.asmatrix(x).I",
        "xp.poly1d(xp.polyfit(x[0], x[1], 1))(x)",
        "xp.polynomial.Chebyshev(x[0])(x[1])",
        "xp.ma.masked_where(x > 2, x).sum(axis=1).filled(0)",
        "[y * 2 for y in xp.nditer(x)]",
        "int(xp.binary_repr(x.argmax(), 4)) + int(xp.base_repr(x.argmax(), 3))",
        "float(xp.format_float_positional(x[0, 0] / 3, 2))",
        "float(xp.format_float_scientific(x[0, 0] / 3, 2))",
    ],
)
def test_numpys_own_helpers_take_arrays(expression):
    ours, theirs = (
        eval(expression, {"xp": xp, "x": xp.asarray([[1.0, 2.0], [3.0, 5.0]])}) for xp in (tnp, np)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-14)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_numpys_own_helpers_lose_no_gradient():
    with pytest.raises(tnp.TracerError):
        tnp.grad(lambda x: tnp.asarray(tnp.matrix(x)).sum())(tnp.ones(2))


def test_submodules_import_as_numpys_do():
    assert importlib.import_module("tnp.polynomial.legendre") is np.polynomial.legendre
    assert tnp.random.mtrand.RandomState is tnp.random.RandomState
    assert importlib.import_module("tnp.ma").masked is np.ma.masked


def test_annotations_evaluate():
    for hint in tnp.typing.NDArray[tnp.float64], tnp.ndarray[typing.Any, tnp.dtype[tnp.float64]]:
        assert typing.get_origin(hint) is tnp.ndarray
        assert typing.get_args(hint | None)[0] == hint
