"""Each function takes NumPy's arguments and reaches the right operation."""

import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from helpers import check, sample
from table import DTYPES, DYNAMIC, ELEMENTWISE, STATIC

import tnp

A, B = sample(2, 3), sample(3)
MIXED = np.array([[-2.5, 0.0, 1.5], [4.0, 0.0, -1.0]])
CUBE = sample(2, 3, 4)

CALLS = [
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
    assert getattr(tnp, name) is getattr(ml_dtypes if name == "bfloat16" else np, name)
    for spelling in name, np.dtype(name), getattr(tnp, name):
        check(tnp.ones(2, dtype=spelling), np.ones(2, name))
    for other in DTYPES if name != "bfloat16" else []:
        if other != "bfloat16":
            assert tnp.promote_types(name, other) == np.promote_types(name, other)
            for casting in "no", "safe", "same_kind":
                assert tnp.can_cast(name, other, casting) == np.can_cast(name, other, casting)
    model = "float16" if name == "bfloat16" else name
    for family in np.number, np.integer, np.signedinteger, np.inexact, np.floating:
        assert (
            tnp.issubdtype(np.dtype(name), family)
            == tnp.issubdtype(getattr(tnp, name), family)
            == np.issubdtype(model, family)
        )
    for kind in "bool", "integral", "real floating", ("complex floating", "unsigned integer"):
        assert tnp.isdtype(name, kind) == np.isdtype(np.dtype(model), kind)


@pytest.mark.parametrize("name", [name for name in DTYPES if name != "bool"])
def test_limits(name):
    kind = "iinfo" if "int" in name else "finfo"
    ours, theirs = getattr(tnp, kind)(tnp.ones(1, name)), getattr(ml_dtypes, kind)(name)
    for field in [field for field in dir(ours) if not field.startswith("_")]:
        assert getattr(ours, field) == getattr(theirs, field), field


@pytest.mark.parametrize("name", ["timedelta64", "object"])
def test_other_dtypes_are_named(name):
    with pytest.raises(TypeError, match=name):
        tnp.zeros(2, dtype=name)
    with pytest.raises(TypeError, match=name):
        tnp.asarray(np.zeros(2, name))


def test_every_function_is_in_the_table():
    called = set(re.findall(r"\w+", " ".join(ELEMENTWISE + STATIC + DYNAMIC)))
    tested = [getattr(tnp, name) for name in called if hasattr(tnp, name)]
    # These take no array of each dtype, and have tests of their own.
    others = [
        "broadcast_shapes",
        "can_cast",
        "einsum_path",
        "from_dlpack",
        "isdtype",
        "isscalar",
        "issubdtype",
        "promote_types",
        "result_type",
        "asmatrix",
        "base_repr",
        "binary_repr",
        "format_float_positional",
        "format_float_scientific",
        "fromfile",
        "genfromtxt",
        "load",
        "save",
        "savez",
        "savez_compressed",
        "get_printoptions",
        "set_printoptions",
        "printoptions",
    ]
    others += ["array2string", "array_repr", "array_str", "frompyfunc", "geterr", "iterable"]
    others += ["loadtxt", "min_scalar_type", "real_if_close", "savetxt", "seterr"]
    others += ["copyto", "fill_diagonal", "place", "put", "put_along_axis", "putmask"]
    others += ["may_share_memory", "shares_memory"]
    functions = {
        name: f for name, f in vars(tnp).items() if callable(f) and not isinstance(f, type)
    }
    assert [
        name
        for name, f in functions.items()
        if hasattr(np, name) and name[0] != "_" and f not in tested and name not in others
    ] == []
    for module in ("fft", "linalg", "special"):
        offered = vars(getattr(tnp, module))
        named = [name for name, f in offered.items() if callable(f) and not isinstance(f, type)]
        assert [n for n in named if n[0] != "_" and f"{module}.{n}(" not in str(STATIC)] == []


def test_every_name_is_offered():
    names = (Path(__file__).parent / "data" / "names.txt").read_text(encoding="utf-8").split()
    assert all(eval(f"tnp.{name}") is not None or name == "newaxis" for name in names)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: tnp.sum(x, 0, None, x),
        lambda x: x.ravel("K"),
        lambda x: tnp.asarray(x, like=x),
        lambda x: tnp.add(x, x, dtype=int),
        lambda x: x.astype(int, casting="safe"),
    ],
)
def test_what_cannot_be_honoured_is_refused(call):
    with pytest.raises(TypeError):
        call(tnp.ones(2))


def test_arrays_of_no_axes_serve_as_scalars():
    x = tnp.asarray([2.5, 7.25])
    assert ({2.5: "found"}[x[0]], round(x[0]), round(x[1], 1), complex(x[0])) == (
        "found",
        2,
        7.2,
        2.5,
    )
    assert (tnp.isscalar(x[0]), tnp.isscalar(x), tnp.isscalar(1), x.item(1)) == (
        True,
        False,
        True,
        7.25,
    )


def test_a_missing_device_is_an_error():
    assert tnp.zeros(1, device="cpu:0").device == tnp.Device("/device:CPU:0")
    with pytest.raises(tnp.DeviceError, match="CPU:0"):
        tnp.zeros(1, device="TPU:0")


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


def test_einsum_path_is_one_that_numpy_can_follow():
    operands = sample(30, 2), sample(2, 40), sample(40, 3)
    path = tnp.einsum_path("ab,bc,cd->ad", *operands)[0]
    assert path == np.einsum_path("ab,bc,cd->ad", *operands)[0]
    check(tnp.einsum("ab,bc,cd", *operands, optimize=path), np.linalg.multi_dot(operands))


def test_vectorize_loops_over_a_function_that_reads_values():
    def clipped(x, limit):
        return x if x < limit else limit

    check(tnp.vectorize(clipped)(A, B), np.minimum(A, B))
    check(tnp.function(tnp.vectorize(clipped))(A, B), np.minimum(A, B))
    with pytest.raises(tnp.TracerError):
        tnp.function(tnp.vectorize(clipped), autograph=False)(A, B)


def test_the_dtype_of_einsum_only_widens():
    x = np.array([100, 100], "int8")
    check(tnp.einsum("i,i", x, x, dtype="int32"), np.int32(20_000))
    for wide, narrow in ("float64", "float32"), ("float32", "int64"), ("complex64", "float64"):
        with pytest.raises(TypeError, match="astype"):
            tnp.einsum("i->", x.astype(wide), dtype=narrow)
