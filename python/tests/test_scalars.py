"""Scalars are read, written and computed with by value, and get the bits that kernels give."""

import ctypes
import itertools
import operator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from table import DTYPES, special_values

import tnp

ARITHMETIC = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift"
BINARY = [getattr(operator, name) for name in f"{ARITHMETIC} lt le eq ne gt ge".split()]
UNARY = [operator.neg, operator.pos, abs, operator.invert, bool, int, float, operator.index]
NUMBERS = [False, True, 0, 2, 3, -1, 64, 300, 2**53 + 1, -(2**63), 2**63, 2**64]
NUMBERS += [0.1, -0.0, 0.5, 2.0, 1e-40, 1e300, float("nan"), 2j, 2 + 0j]


def describe(result):
    """All NaNs count as one."""
    if not isinstance(result, tnp.ndarray):
        return type(result), repr(result)
    # A weak result would take on the narrowest dtype of its kind.
    promoted = tnp.result_type(result, "int8" if result.dtype.kind in "biu" else "complex64")
    return result.dtype, result.shape, repr(result.item()), promoted


def outcome(function, *operands):
    try:
        return describe(function(*operands))
    except (IndexError, OverflowError, TypeError, ValueError) as error:
        return type(error), str(error)


def check_against_dispatch(calls):
    found = [outcome(*call) for call in calls]
    with tnp.GradientTape():  # Under a tape, every operation is dispatched to a kernel.
        expected = [outcome(*call) for call in calls]
    assert [row for row in zip(calls, found, expected, strict=True) if row[1] != row[2]] == []


def scalars(dtype):
    drawn = np.random.default_rng(0).bytes(4 * np.dtype(dtype).itemsize)
    return [*tnp.array(special_values(dtype)), *tnp.array(np.frombuffer(drawn, dtype))]


def some(pairs, count):
    pairs = list(pairs)
    return [pairs[i] for i in np.random.default_rng(0).permutation(len(pairs))[:count]]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
def test_operators_agree_with_kernels(dtype):
    values = scalars(dtype)
    pairs = some(itertools.product(values, values), 250)
    pairs += some(itertools.product(values, NUMBERS), 100)
    pairs += some(itertools.product(NUMBERS, values), 50)
    check_against_dispatch([(f, *pair) for f in BINARY for pair in pairs])
    check_against_dispatch(list(itertools.product(UNARY, values)))


@pytest.mark.parametrize("dtype", ["int8", "int64", "uint64", "bfloat16", "float32", "float64"])
def test_mixed_dtypes_agree_with_kernels(dtype):
    others = [value for other in DTYPES for value in scalars(other)]
    others += [value for other in DTYPES for value in special_values(other)]  # NumPy's own
    pairs = some(itertools.product(scalars(dtype), others), 500)
    operators = operator.sub, operator.truediv, operator.lt, operator.eq
    check_against_dispatch([(f, *pair) for f in operators for pair in pairs])


@pytest.mark.parametrize("mode", ["all", "safe", "off"])
def test_each_mode_of_promotion_holds(mode):
    values = [tnp.ones(1, dtype)[0] for dtype in ("bool", "int32", "uint64", "int64", "float32")]
    pairs = list(itertools.product(values, [*values, 3, 0.1, 2j]))

    def kind(f, a, b):
        result = f(a, b)
        return result.dtype, (result * tnp.ones((), result.dtype.char.replace("d", "e"))).dtype

    tnp.experimental_enable_numpy_behavior(dtype_conversion_mode=mode, prefer_float32=True)
    try:
        operators = operator.add, operator.truediv, operator.lt
        check_against_dispatch([(kind, f, *pair) for f in operators for pair in pairs])
    finally:
        tnp.experimental_enable_numpy_behavior()


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_stored_element_agrees_with_dispatch(dtype):
    def stored(value):
        x = tnp.zeros((2, 3), dtype)
        x[1, -1] = value
        assert not x[0].any()
        return x[1, 2]

    others = some((value for other in DTYPES for value in scalars(other)), 120)
    check_against_dispatch([(stored, value) for value in scalars(dtype) + others + NUMBERS])


def test_a_list_of_scalars_agrees_with_numpy():
    for first, second in itertools.product(DTYPES[::2], DTYPES[::3]):
        if "bfloat16" not in (first, second):
            items = [*special_values(first), *special_values(second)]
            found = tnp.array([tnp.array([item])[0] for item in items])
            np.testing.assert_array_equal(found, np.array(items), strict=True)
    x = tnp.arange(4, dtype="float32")
    for items in [[x[1], 2.5], (1, x[2]), [[x[0], x[1]], [x[2], x[3]]], [x[1], True]]:
        np.testing.assert_array_equal(tnp.array(items), np.array(items), strict=True)
    assert tnp.array([x[1], x[2]], "int8").dtype == "int8"


def test_a_scalar_keeps_its_value_and_its_gradient():
    x = tnp.arange(4.0)
    a = x[2]
    x[2] = 7
    with tnp.GradientTape() as tape:
        tape.watch([a, x])
        y = a * a * x[1] + sum(x) + tnp.array([x[3], a]).sum()
    by_a, by_x = tape.gradient(y, [a, x])
    assert (a, by_a, by_x.tolist()) == (2, 5, [1, 5, 1, 2])


def test_another_thread_cannot_lose_a_gradient_through_a_scalar():
    def f(x):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: x[0] * 2).result()

    with pytest.raises(tnp.TracerError, match="another thread"):
        tnp.grad(f)(tnp.ones(2))


def test_iteration_sees_writes():
    x = tnp.arange(4)
    seen = []
    for i, value in enumerate(x):
        seen.append(int(value))
        x[(i + 1) % 4] += value + 1
    assert seen == [0, 2, 5, 9]


def test_the_modes_and_flags_of_the_host_stay_apart():
    libm = ctypes.CDLL("libm.so.6")
    upward, all_flags = 0x800, 0x3D  # <fenv.h> on x86-64
    one, three, zero, nan = tnp.array([1, 3, 0, np.nan])
    single, odd = tnp.ones(1, "float32")[0], tnp.array([2**53 + 1])[0]

    def compute():
        return [one / three, one / zero, nan < one, single * 0.7, single / 3, odd * one, one**0.3]

    expected = compute()
    libm.fesetround(upward)
    try:
        libm.feclearexcept(all_flags)
        found = compute()
        flags = libm.fetestexcept(all_flags)
    finally:
        libm.fesetround(0)
    assert (flags, [*map(describe, found)]) == (0, [*map(describe, expected)])


def test_the_class_makes_an_empty_array_or_one_on_a_buffer():
    x = tnp.ndarray((2, 3), dtype="int32")
    x[1, 2] = 5
    assert (x.shape, x.dtype, x[1, 2], tnp.ndarray(4).dtype) == ((2, 3), "int32", 5, "float64")
    memory = bytearray(4)
    tnp.ndarray(2, "uint8", memory, offset=1, strides=(2,))[1] = 7
    assert memory == bytes([0, 0, 0, 7])
    with pytest.raises(TypeError, match="shape"):
        tnp.ndarray.__new__(tnp.ndarray)
