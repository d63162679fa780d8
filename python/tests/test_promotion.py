"""Promotion in each mode of `experimental_enable_numpy_behavior`."""

import contextlib
import csv
import itertools
from pathlib import Path

import numpy as np
import pytest
from helpers import check, eager_and_compiled
from table import DYNAMIC, ELEMENTWISE, STATIC, Call, operands

import tnp

NUMBERS = {"scalar_bool": True, "scalar_int": 1, "scalar_float": 1.0, "scalar_complex": 1j}
with (Path(__file__).parent / "data" / "promotion.csv").open(encoding="utf-8") as table:
    ROWS = list(csv.DictReader(table))


@pytest.fixture(autouse=True)
def restore_the_default():
    yield
    tnp.experimental_enable_numpy_behavior()


def type_of_sum(left, right):
    """As the table writes it: a weak type has a star."""
    try:
        total = left + right
    except TypeError:
        return "error"
    narrow = "complex64" if total.dtype.kind == "c" else "float32" if total.dtype == "d" else "int8"
    is_weak = (
        tnp.result_type(total, narrow) == narrow
        if total.dtype in ("l", "d", "D") and can_mix(total, narrow)
        else False
    )
    return f"{total.dtype}{'*' * is_weak}"


def can_mix(x, dtype):
    try:
        tnp.result_type(x, dtype)
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("mode", ["legacy", "all", "safe", "off"])
def test_every_cell(mode):
    tnp.experimental_enable_numpy_behavior(dtype_conversion_mode=mode)
    names = {row[side] for row in ROWS for side in ("left", "right")}
    values = {name: NUMBERS.get(name) or tnp.ones(2, name) for name in names}

    def cells(given):
        pairs = [(given[row["left"]], given[row["right"]]) for row in ROWS]
        return [(type_of_sum(a, b), type_of_sum(b, a)) for a, b in pairs]

    expected = [(row[mode], row[mode]) for row in ROWS]
    assert cells(values) == expected
    # `jit` traces the numbers too.
    traced = []
    tnp.jit(lambda given: traced.extend(cells(given)))(values)
    assert traced == expected


@eager_and_compiled
def test_prefer_float32_is_for_literals_alone(wrap):
    def f():
        narrow = [tnp.asarray(1.0), tnp.array([1.0]), tnp.add(1.0, 2.0), tnp.full(2, 1.0)]
        narrow += [tnp.arange(2.0), tnp.linspace(0, 1), tnp.asarray(1j).real]
        return narrow, [
            tnp.ones(2),
            tnp.random.rand(),
            tnp.arange(2) * 0.5,
            tnp.asarray(np.ones(2)),
        ]

    run = wrap(f)
    assert {x.dtype.name for x in tnp.tree.leaves(run())} == {"float64"}
    tnp.experimental_enable_numpy_behavior(prefer_float32=True)
    assert [{x.dtype.name for x in part} for part in run()] == [{"float32"}, {"float64"}]


# These mix dtypes themselves.
MIXING = ("(a * k)", "2.5", "1j", "** 0.5", "/ True", "1.5, v", "v / 4")
MIXING += ("0.1 - a", "- 1.1", "* 0 + [", "vectorize(divmod)")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_no_mode_refuses_operands_of_one_dtype(dtype):
    failures = []
    for expression in ELEMENTWISE + STATIC + DYNAMIC:
        call = Call(expression)
        arrays = [tnp.asarray(operands(dtype)[name]) for name in call.names]
        tnp.experimental_enable_numpy_behavior()
        try:
            call(tnp, arrays)
        except (IndexError, OverflowError, TypeError, ValueError):
            continue
        tnp.experimental_enable_numpy_behavior(dtype_conversion_mode="off")
        try:
            call(tnp, arrays)
        except TypeError as error:
            failures += [] if any(part in expression for part in MIXING) else [(expression, error)]
    assert failures == [], "\n".join(map(str, failures))


@pytest.mark.parametrize("wrap", [lambda f: f, tnp.function, tnp.jit])
def test_a_number_must_fit(wrap):
    add = wrap(lambda x, n: x + n)
    check(add(tnp.ones(1, "uint64"), 2**63), np.array([2**63 + 1], "uint64"))
    for dtype, number in [("uint8", -1), ("int8", 128), ("int64", 2**63), ("int64", 2**70)]:
        with pytest.raises(OverflowError):
            add(tnp.ones(1, dtype), number)


def test_a_huge_integer_meets_floats():
    check(tnp.ones(1) * 10**30, [1e30])


def is_weak(x):
    narrowest = {"b": "bool", "i": "int8", "u": "int8", "f": "float16", "c": "complex64"}
    return x.dtype.itemsize >= 8 and tnp.result_type(x, narrowest[x.dtype.kind]) != x.dtype


@pytest.mark.parametrize("module", [tnp, tnp.special, tnp.linalg, tnp.fft])
def test_the_result_of_every_function_is_strong(module):
    """Tries each with up to three Python numbers."""
    weak, tried = [], 0
    others = {"stop_gradient", "set_num_threads", "set_printoptions", "fori_loop"}
    functions = {
        name: f
        for name, f in vars(module).items()
        if callable(f) and not isinstance(f, type) and name[0] != "_" and name not in others
        if not name.startswith(("save", "load", "experimental"))
    }
    for (name, f), count, number in itertools.product(functions.items(), (1, 2, 3), (2, 0.5, 2j)):
        with contextlib.suppress(TypeError, ValueError, IndexError, AttributeError):
            results = tnp.tree.leaves(f(*[number] * count))
            tried += 1
            weak += [name for y in results if isinstance(y, tnp.ndarray) and is_weak(y)]
    assert tried > 0
    assert not weak


@eager_and_compiled
def test_a_functions_result_promotes_as_numpys(wrap):
    check(wrap(lambda x: x * tnp.power(2, 4))(np.uint8([200])), [3200])
    check(wrap(lambda x: x * tnp.exp(100.0))(np.float32([1])), [np.exp(100.0)])
    check(wrap(lambda x: tnp.tensordot(x, 16, 0))(np.uint8([200])), [3200])


@pytest.mark.parametrize(
    "f",
    [
        lambda i, t: -(i + 1) * 2 // 3 % 5 - abs(i) ** 2 + divmod(i, 2)[0],
        lambda i, t: (~i & 6 | 1 ^ i) << 1 >> 1,
        lambda i, t: +t / i + t**0.5 + round(t, 1) + t.real,
        lambda i, t: (t > 1) + (t > 2) - (i < 0),
    ],
)
def test_operators_on_numbers_give_numbers(f):
    def scaled(x, i, t):
        return x * f(i, t)

    x = np.float32([1, 2])
    check(tnp.jit(scaled)(x, 3, 2.25), scaled(x, 3, 2.25))


@eager_and_compiled
def test_a_number_is_weak_in_concatenate_and_strong_in_append(wrap):
    x = np.uint64([2**63 + 1])
    check(wrap(lambda x: tnp.concatenate([x, 1], None))(x), np.concatenate([x, 1], None))
    check(wrap(lambda x: tnp.append(x, 1))(x), np.append(x, 1))
    check(tnp.union1d(np.float32([0.1]), 0.1), np.float32([0.1]))


def test_three_dtypes_promote_as_in_numpy():
    names = [
        "bool",
        "int8",
        "uint8",
        "int16",
        "uint16",
        "uint64",
        "float16",
        "float32",
        "complex64",
    ]
    for three in itertools.product(names, repeat=3):
        assert tnp.result_type(*three) == np.result_type(*three), three


def test_prefer_float32_leaves_the_floats_of_pythons_loops_alone():
    def f(x):
        t = 0.1
        for i in range(20):
            x[i] += t * i
            t += 0.1
        return x * t

    tnp.experimental_enable_numpy_behavior(prefer_float32=True)
    assert tnp.function(f)(tnp.ones(20, "float32")).tolist() == f(tnp.ones(20, "float32")).tolist()
