"""`str`, `repr` and the print options, against NumPy's own text."""

import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import tnp

NUMPY_DTYPES = [np.dtype(code).name for code in "?bhilBHILefdFD"]
SPECIAL = [0.0, -0.0, np.nan, np.inf, -np.inf, 1e-4, 0.5, 1, 999.5, 1e3, 1e6, 1e8, 1e16, 1e-100]
EVERY_16_BITS = np.arange(2**16, dtype="uint16")

options = st.fixed_dictionaries(
    {},
    optional={
        "precision": st.integers(0, 20),
        "threshold": st.integers(0, 30),
        "edgeitems": st.integers(0, 4),
        "linewidth": st.integers(0, 100),
        "suppress": st.booleans(),
        "nanstr": st.sampled_from(["", "?", "not a number"]),
        "infstr": st.sampled_from(["∞", "Infinity"]),
        "sign": st.sampled_from("-+ "),
        "floatmode": st.sampled_from(["fixed", "unique", "maxprec", "maxprec_equal"]),
    },
)


@st.composite
def arrays(draw, dtype):
    shape = draw(hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=7))
    if np.dtype(dtype).kind not in "fc" or draw(st.booleans()):
        return draw(hnp.arrays(dtype, shape))
    # Numbers of one magnitude, which any others would push into scientific notation.
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    parts = rng.uniform(-9, 9, (*shape, 2)).round(draw(st.integers(0, 12)))
    parts *= 10.0 ** draw(st.integers(-5, 8))
    parts[rng.random(parts.shape) < 0.2] = draw(st.sampled_from(SPECIAL))
    with np.errstate(over="ignore"):
        return (parts.view(complex) if np.dtype(dtype).kind == "c" else parts)[..., 0].astype(dtype)


def check_text(a):
    x = tnp.asarray(a)
    assert str(x) == str(a)
    assert repr(x) == repr(a)


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(data=st.data(), options=options)
def test_text_is_numpys(dtype, data, options):
    a = data.draw(arrays(dtype))
    check_text(a)
    with np.printoptions(**options), tnp.printoptions(**options):
        check_text(a)
        check_text(a.T)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "complex128"])
def test_special_values(dtype):
    is_complex = np.dtype(dtype).kind == "c"
    for first in SPECIAL:
        for second in SPECIAL:
            with np.errstate(over="ignore"):
                check_text(np.array(complex(first, second) if is_complex else first, dtype))
                check_text(np.array([first, second], dtype))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_powers_of_two_beside_longer_numbers(dtype):
    info = np.finfo(dtype)
    powers = np.ldexp(1.0, np.arange(info.minexp - info.nmant, info.maxexp)).astype(dtype)
    for precision in range(info.precision + 3):
        chosen = {"precision": precision, "threshold": sys.maxsize}
        with np.printoptions(**chosen), tnp.printoptions(**chosen):
            check_text(powers)


def test_every_float16_has_numpys_digits():
    every = EVERY_16_BITS.view("float16")
    assert [str(x) for x in tnp.asarray(every)] == [str(x) for x in every]
    with np.printoptions(threshold=sys.maxsize), tnp.printoptions(threshold=sys.maxsize):
        assert str(tnp.asarray(every)).split() == str(every).split()


def test_every_bfloat16_has_the_fewest_digits_that_read_back():
    def reads_back(decimal, value):
        with np.errstate(over="ignore"):
            return ml_dtypes.bfloat16(float(decimal)) == value

    positive = EVERY_16_BITS[1:0x7F80].view(ml_dtypes.bfloat16)
    for x, value in zip(tnp.asarray(positive), positive, strict=True):
        printed = Decimal(str(x)).normalize()
        assert reads_back(printed, value)
        if fewer := len(printed.as_tuple().digits) - 1:
            for way in ROUND_FLOOR, ROUND_CEILING:
                assert not reads_back(Context(fewer, way).create_decimal(float(value)), value)


def test_bfloat16_prints_like_a_float():
    x = tnp.asarray([1.1, -20, np.nan], "bfloat16")
    assert repr(x) == repr(np.float32([1.1, -20, np.nan])).replace("float32", "bfloat16")


@pytest.mark.parametrize("shape", [(1001,), (7, 150), (2, 501), (10**6, 10**6, 7)])
def test_a_summary_reads_only_the_edges(shape):
    check_text(np.broadcast_to(np.arange(shape[-1], dtype="int16")[::-1], shape))


def test_too_many_elements_to_show_are_an_error():
    with tnp.printoptions(threshold=np.inf), pytest.raises(MemoryError, match="threshold"):
        str(tnp.zeros((2**30, 2**29), "bool"))


def test_options_are_numpys_and_keep_their_values():
    assert tnp.get_printoptions() == np.get_printoptions()
    with tnp.printoptions(3, 5, sign="+") as ours, np.printoptions(3, 5, sign="+") as theirs:
        assert ours == theirs
        tnp.set_printoptions(linewidth=20)
        assert tnp.get_printoptions() == theirs | {"linewidth": 20}
    assert tnp.get_printoptions() == np.get_printoptions()


def test_a_block_that_raises_restores_the_options():
    with pytest.raises(KeyError), tnp.printoptions(precision=1):
        raise KeyError
    assert tnp.get_printoptions() == np.get_printoptions()


@pytest.mark.parametrize("limit", [np.inf, sys.maxsize, 10**30, 1e6])
def test_limits_may_be_huge(limit):
    with tnp.printoptions(threshold=limit, linewidth=limit):
        assert str(tnp.zeros(2000, "int8")) == "[" + " ".join("0" * 2000) + "]"


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("formatter", {"all": str}, TypeError),
        ("legacy", "1.13", TypeError),
        ("override_repr", str, TypeError),
        ("precision", 1.5, TypeError),
        ("precision", -1, ValueError),
        ("precision", 2**40, ValueError),
        ("edgeitems", -1, ValueError),
        ("threshold", np.nan, ValueError),
        ("sign", "*", ValueError),
        ("floatmode", "exact", ValueError),
    ],
)
def test_a_bad_option_changes_nothing(name, value, error):
    with pytest.raises(error, match=f"(?s)set_printoptions.*{name}"):
        tnp.set_printoptions(suppress=True, **{name: value})
    assert tnp.get_printoptions() == np.get_printoptions()


def test_options_hold_in_every_thread():
    with tnp.printoptions(precision=2), ThreadPoolExecutor(1) as pool:
        assert pool.submit(str, tnp.asarray([1 / 3])).result() == "[0.33]"
