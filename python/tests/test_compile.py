"""`function` and `jit`: signatures, methods, captures and the limits of a trace."""

import copy
import gc
import inspect
import pickle
import warnings
import weakref

import numpy as np
import pytest
from helpers import check, sample

import tnp

A = sample(3, dtype="float32")
both = pytest.mark.parametrize("compiler", [tnp.function, tnp.jit])


@both
def test_traces_once_per_shape_and_dtype(compiler):
    traced = []

    @compiler
    def double(x):
        """Doubles."""
        traced.append(type(x))
        return x * 2

    assert (double.__name__, double.__doc__, double.trace_count) == ("double", "Doubles.", 0)
    for x, count in (A, 1), (tnp.asarray(A + 1), 1), (A[:2], 2), (A.astype("int32"), 3), (A, 3):
        check(double(x), np.asarray(x) * 2)
        assert double.trace_count == count
    double.clear_cache()
    check(double(A), A * 2)
    assert traced == [tnp.ndarray] * 4


@pytest.mark.parametrize(
    ("first", "second"),
    [(1, 2), (1, 1.0), (1, True), (0.0, -0.0), ("a", "b"), (None, ()), (object(), object())],
)
def test_static_values_differ_by_type_and_value(first, second):
    seen = []
    f = tnp.function(lambda x, static: seen.append(static) or x)
    for static in first, second, first, second:
        f(A, static)
    assert repr(seen) == repr([first, second])


def test_equal_static_values_share_a_trace():
    f = tnp.function(lambda x, static: x)
    for _ in range(2):
        f(A, (float("nan"), int("1000"), "-".join("ab")))
    assert f.trace_count == 1


def test_unhashable_static_argument():
    with pytest.raises(TypeError, match="hash"):
        tnp.function(lambda x, static: x)(A, {1, 2})


def test_jit_traces_numbers_as_weak():
    f = tnp.jit(lambda x, scale: x * scale)
    check(f(A, 2.0), A * 2.0)
    check(f(A, 3.0), A * 3.0)
    assert f.trace_count == 1
    check(f(A, np.float64(3)), A * np.float64(3))


@pytest.mark.parametrize("static", [{"static_argnums": (1,)}, {"static_argnames": ("n",)}])
def test_jit_static_argument_by_position_or_name(static):
    f = tnp.jit(lambda x, n: x[:n] if type(n) is int else None, **static)
    check(f(A, 1), A[:1])
    check(f(A, n=2), A[:2])


@both
def test_keywords_and_trees(compiler):
    f = compiler(lambda pair, *, a, b=1: {"sum": pair[0] + pair[1], "rest": [a - b, None]})
    for keywords in {"a": A * 3, "b": A}, {"b": A, "a": A * 3}, {"a": A * 2 + 1}:
        result = f((A, A), **keywords)
        check(result["sum"], A * 2)
        check(result["rest"][0], A * 2)
        assert result["rest"][1] is None


@both
def test_method_is_per_instance_and_does_not_keep_it_alive(compiler):
    class Model:
        def __init__(self, scale):
            self.scale = tnp.asarray(scale, "float32")

        @compiler
        def apply(self, x):
            return x * self.scale

    for scale in range(3):  # A new instance is likely to get the address of the last.
        model, other = Model(scale), Model(-1)
        check(model.apply(A), A * scale)
        check(other.apply(x=A), -A)
        count = model.apply.trace_count
        model.apply(A)
        assert model.apply.trace_count == count
        instance = weakref.ref(model)
        del model, other
        gc.collect()
        assert instance() is None


@both
def test_cycle_through_a_function_is_collected(compiler):
    class Model:
        def __init__(self):
            self.apply = compiler(lambda x: x * self.scale)
            self.scale = 2

    model = Model()
    check(model.apply(A), A * 2)
    instance = weakref.ref(model)
    del model
    gc.collect()
    assert instance() is None


@both
def test_ir(compiler):
    f = compiler(lambda x: x * x)
    assert "ndarray." in f.ir(A)
    for stage, text in ("ndarray", "ndarray."), ("linalg", "linalg."), ("llvm", "fmul"):
        assert text in f.ir(A, stage=stage)
    with pytest.raises(ValueError, match="fortran"):
        f.ir(A, stage="fortran")


def test_fifth_retrace_warns_once():
    @tnp.function
    def restless(x, step):
        return x

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for step in range(8):
            restless(A, step)
            assert len(caught) == (step >= 5)
    assert caught[0].category is RuntimeWarning
    assert "restless" in str(caught[0].message)


@pytest.mark.filterwarnings("error")
def test_retrace_warning_can_be_an_error():
    f = tnp.function(lambda x, step: x)
    for step in range(5):
        f(A, step)
    with pytest.raises(RuntimeWarning):
        f(A, 5)
    check(f(A, 5), A)


@pytest.mark.parametrize("read", [bool, int, float, np.asarray, tnp.ndarray.tolist])
def test_reading_a_traced_value(read):
    @tnp.function(autograph=False)
    def nosy(x):
        read(x.sum())
        return x

    with pytest.raises(tnp.TracerError, match="nosy"):
        nosy(A)


def test_constants_can_be_read_and_traced_values_printed():
    @tnp.function
    def f(x):
        assert "float32" in repr(x)
        return x[: int(tnp.arange(3).max())]

    check(f(A), A[:2])


def test_traced_value_after_its_trace():
    leaked = []
    tnp.function(lambda x: leaked.append(x) or x)(A)
    with pytest.raises(tnp.TracerError):
        leaked[0] + 1


def test_draws_are_fresh_and_equal_the_eager_ones():
    def draw():
        return tnp.random.randn(3)

    runs = []
    for f in draw, tnp.function(draw):
        tnp.random.seed(1)
        runs.append([f().tolist(), f().tolist()])
    assert runs[0] == runs[1]
    assert runs[1][0] != runs[1][1]


@pytest.mark.filterwarnings("error")
def test_each_instance_has_its_own_traces():
    class Model:
        @tnp.function
        def apply(self, x):
            """Negates."""
            return -x

    for model in [Model() for _ in range(8)]:
        check(model.apply(A), -A)
        assert model.apply.trace_count == 1
    assert model.apply == model.apply != Model().apply
    assert (model.apply.__doc__, str(inspect.signature(model.apply))) == ("Negates.", "(x)")


def test_static_method_argument_is_not_kept_alive():
    class Model:
        def scale(self, x):
            return x * 2

    f, model = tnp.function(lambda method, x: method(x)), Model()
    check(f(model.scale, A), A * 2)
    instance = weakref.ref(model)
    del model
    assert instance() is None


def test_numpy_scalar_can_be_static():
    check(tnp.jit(lambda x, n: x[:n], static_argnums=1)(A, np.int64(2)), A[:2])


@pytest.mark.parametrize("static", [{"static_argnums": 2}, {"static_argnames": "m"}])
def test_static_parameter_must_exist(static):
    with pytest.raises(ValueError, match="no parameter"):
        tnp.jit(lambda x, n: x, **static)


def test_keywords_keep_their_order():
    f = tnp.function(lambda **named: tnp.stack(list(named.values())))
    check(f(b=A, a=-A), [A, -A])
    check(f(a=-A, b=A), [-A, A])


@tnp.function
def decorated(x):
    return -x


def plain(x):
    return -x


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda f: pickle.loads(pickle.dumps(f))])
def test_functions_can_be_copied_and_pickled(clone):
    assert clone(decorated) is decorated
    check(clone(tnp.jit(plain))(A), -A)


def test_numpy_can_ask_for_a_traced_shape():
    check(tnp.function(lambda x: x * np.shape(x)[0] * np.ndim(x))(A), A * 3)
