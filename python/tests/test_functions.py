"""Each function takes NumPy's arguments and reaches the right operation."""

import numpy as np
import pytest
from helpers import DTYPES, check, sample

import tnp

A, B = sample(2, 3), sample(3)
MIXED = np.array([[-2.5, 0.0, 1.5], [4.0, 0.0, -1.0]])
ROW = np.array([1.5, 0.0, 1.5])
CUBE = sample(2, 3, 4)

UNARY = ["negative", "abs", "square", "exp", "tanh", "logical_not"]
BINARY = ["add", "subtract", "multiply", "maximum", "minimum", "logical_and", "logical_or"]
BINARY += ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
CALLS = [
    *[(name, (MIXED,), {}) for name in UNARY],
    *[(name, (MIXED, ROW), {}) for name in BINARY],
    *[(name, (A,), {}) for name in ["log", "sqrt", "ravel", "transpose", "ones_like"]],
    *[(name, (MIXED, B), {}) for name in ["divide", "floor_divide", "remainder", "matmul"]],
    ("add", (1, 2.5), {}),
    ("add", ([1, 2], (3, 4)), {}),
    ("where", (MIXED > 0, A, -1), {}),
    ("astype", (A, np.int32), {}),
    ("reshape", (CUBE, (4, -1)), {}),
    ("reshape", (CUBE, 24), {}),
    ("reshape", (CUBE, [np.int64(6), 4]), {}),
    ("transpose", (CUBE,), {"axes": (1, -1, 0)}),
    ("swapaxes", (CUBE,), {"axis1": 0, "axis2": -1}),
    ("moveaxis", (CUBE,), {"source": 0, "destination": -1}),
    ("moveaxis", (CUBE, -1, 0), {}),
    ("expand_dims", (A,), {"axis": -1}),
    ("squeeze", (sample(1, 3, 1),), {}),
    ("squeeze", (sample(1, 3, 1),), {"axis": 0}),
    ("broadcast_to", (B,), {"shape": (2, 3)}),
    ("ascontiguousarray", (A.T,), {}),
    ("concatenate", ([A, MIXED],), {}),
    ("concatenate", ((A, A.astype("int32")),), {"axis": -1}),
    ("stack", ([A, MIXED],), {}),
    ("stack", ([A, MIXED],), {"axis": -1}),
    ("tensordot", (A, CUBE), {}),
    ("tensordot", (A, A.T, 1), {}),
    ("tensordot", (CUBE, A.T), {"axes": ([1, 0], [0, 1])}),
    ("tensordot", (CUBE, A), {"axes": (1, 1)}),
    ("zeros", (3,), {}),
    ("zeros", ((),), {"dtype": bool}),
    ("ones", ((2, 0), "int32"), {}),
    ("full", ((2, 3), 7), {}),
    ("full", (), {"shape": (2, 3), "fill_value": B, "dtype": "float32"}),
    ("zeros_like", (A,), {"dtype": int}),
    ("arange", (5,), {}),
    ("arange", (2, 5), {"dtype": "float32"}),
    ("arange", (1, -1, -0.5), {}),
    ("arange", (2, 9), {"step": 3}),
    *[(name, (CUBE, 1, "float32"), {}) for name in ["sum", "prod", "mean"]],
]


@pytest.mark.parametrize(("name", "args", "kwargs"), CALLS, ids=[call[0] for call in CALLS])
@pytest.mark.parametrize("wrap", [np.asarray, tnp.asarray], ids=["numpy", "tnp"])
def test_call_matches_numpy(name, args, kwargs, wrap):
    wrapped = [wrap(a) if isinstance(a, np.ndarray) else a for a in args]
    check(getattr(tnp, name)(*wrapped, **kwargs), getattr(np, name)(*args, **kwargs))


@pytest.mark.parametrize(
    "name", ["sum", "prod", "mean", "max", "min", "all", "any", "argmax", "argmin"]
)
def test_reduction_as_function_and_method(name):
    cases = [((), {}), ((0,), {}), ((), {"axis": -1, "keepdims": True}), ((None,), {})]
    if not name.startswith("arg"):
        cases += [(((0, 1),), {}), ((), {"axis": ()})]
    for args, kwargs in cases:
        expected = getattr(np, name)(MIXED, *args, **kwargs)
        check(getattr(tnp, name)(MIXED, *args, **kwargs), expected)
        check(getattr(tnp.asarray(MIXED), name)(*args, **kwargs), expected)


@pytest.mark.parametrize("name", DTYPES)
def test_dtypes_are_numpys(name):
    assert getattr(tnp, name) is getattr(np, name)
    for spelling in name, np.dtype(name), getattr(tnp, name):
        check(tnp.ones(2, dtype=spelling), np.ones(2, name))
    for other in DTYPES:
        assert tnp.promote_types(name, other) == np.promote_types(name, other)


@pytest.mark.parametrize("name", ["int8", "uint64", "float16", "complex128"])
def test_other_dtypes_are_named(name):
    with pytest.raises(TypeError, match=name):
        tnp.zeros(2, dtype=name)
    with pytest.raises(TypeError, match=name):
        tnp.asarray(np.zeros(2, name))


def test_constants():
    assert (tnp.pi, tnp.e, tnp.inf, tnp.newaxis, tnp.bool_) == (np.pi, np.e, np.inf, None, np.bool_)
    assert np.isnan(tnp.nan)


def test_random_follows_the_seed():
    tnp.random.seed(7)
    first, second = tnp.random.randn(2, 3), tnp.random.randn(2, 3)
    assert first.tolist() != second.tolist()
    tnp.random.seed(7)
    check(tnp.random.standard_normal((2, 3)), first)
    assert (tnp.random.randn().shape, tnp.random.standard_normal(size=4).shape) == ((), (4,))


def test_thread_count():
    before = tnp.get_num_threads()
    try:
        tnp.set_num_threads(before + 1)
        assert tnp.get_num_threads() == before + 1
    finally:
        tnp.set_num_threads(before)
