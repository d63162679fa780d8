"""Every function on every dtype, against NumPy: values, dtypes, shapes and kinds of error."""

import ast

import ml_dtypes
import numpy as np
import pytest
import table_scientific
from table import DTYPES, DYNAMIC, ELEMENTWISE, FORMULAS, REFERENCE, STATIC, Call, operands

import tnp

ERRORS = (
    np.linalg.LinAlgError,
    np.exceptions.AxisError,
    IndexError,
    OverflowError,
    TypeError,
    ValueError,
)

# The differences that docs/numpy.md lists. Here NumPy's own steps round more than tnp's:
ROUNDS_ONCE = {("sinc", "float16"): "float32", ("isclose", "float16"): "float32"}
ROUNDS_ONCE["power", "complex64"] = "complex128"
# Here NumPy's choice between 0.0 and -0.0 changes with the dtype, or between `**` and `power`:
EITHER_ZERO = ("clip", "maximum", "minimum", "nextafter", "power(u, 2)", "fmax", "fmin")


def operand(expression, dtype, name):
    """Without the values for which NumPy's result is undefined, or is not the standard's."""
    x = operands(dtype)[name]
    if name == "u" and expression.startswith("reciprocal") and x.dtype.kind == "i":
        return x[x != 0]
    if name == "u" and expression.startswith("expm1") and x.dtype.kind == "c":
        return x[np.isfinite(x) & (x != 0)]
    if name == "y" and expression.startswith("clip") and x.dtype.kind == "c":
        return np.where(np.isnan(x), 1, x)
    return x


def outcome(compute):
    """The NumPy arrays of the result, or the kind of error."""
    try:
        with np.errstate(all="ignore"):
            return [np.asarray(leaf) for leaf in tnp.tree.leaves(compute())]
    except ERRORS as error:
        return next(kind for kind in ERRORS if isinstance(error, kind))


def reference(expression, dtype):
    """NumPy's outcome. bfloat16 has the rules of float16, and the values of float32, rounded."""
    call, function = Call(expression), expression.split("(")[0]

    def evaluate(typed, cast=None):
        arrays = [operand(expression, typed, name) for name in call.names]
        return outcome(
            lambda: call(
                REFERENCE, [x.astype(cast or typed) if x.dtype == typed else x for x in arrays]
            )
        )

    wider = (
        "float32"
        if dtype == "bfloat16" and function not in ("nextafter", "spacing")
        else ROUNDS_ONCE.get((function, dtype))
    )
    model = "float16" if wider and dtype == "bfloat16" else dtype
    narrow = evaluate(model)
    if not wider or isinstance(narrow, type):
        return narrow
    with np.errstate(all="ignore"):
        pairs = zip(narrow, evaluate(dtype, wider), strict=True)
        return [y.astype(dtype if x.dtype == model != y.dtype else x.dtype) for x, y in pairs]


def assert_close(actual, expected, dtype, ulps, signed_zeros, normwise=False):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind in "biu":
        np.testing.assert_array_equal(actual, expected)
        return
    info = ml_dtypes.finfo(expected.dtype)
    eps = float(ml_dtypes.finfo(dtype).eps if dtype == "bfloat16" else info.eps)
    a, b = actual.astype("D").ravel(), expected.astype("D").ravel()

    def same(p, q):
        return (p == q) & ((np.signbit(p) == np.signbit(q)) | (not signed_zeros)) | np.isnan(
            p + 0
        ) & np.isnan(q)

    with np.errstate(all="ignore"):
        size = np.hypot(*np.nan_to_num([b.real, b.imag], posinf=0, neginf=0))
        size = size.max(initial=0) if normwise else size
        slack = ulps * (eps * size + float(info.smallest_subnormal))
        good = [
            same(p, q) | (p != q) & (abs(p - q) <= slack)
            for p, q in [(a.real, b.real), (a.imag, b.imag)]
        ]
    wrong = np.flatnonzero(~(good[0] & good[1]))
    assert not wrong.size, (
        f"at {wrong[:6]}: {actual.ravel()[wrong[:6]]} for {expected.ravel()[wrong[:6]]}"
    )


CASES = [
    (expression, dtype)
    for expression in ELEMENTWISE + STATIC + DYNAMIC
    for dtype in (table_scientific.DTYPES if expression in FORMULAS else DTYPES)
]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("expression", "dtype"), CASES)
def test_matches_numpy(expression, dtype):
    call = Call(expression)
    arrays = [tnp.asarray(operand(expression, dtype, name)) for name in call.names]
    expected, eager = reference(expression, dtype), outcome(lambda: call(tnp, arrays))
    compiled = tnp.function(lambda *traced: call(tnp, traced))
    if expression in table_scientific.EAGER_ONLY:
        outcomes = [eager]
        if not isinstance(expected, type):
            with pytest.raises(tnp.TracerError):
                compiled(*arrays)
    else:
        outcomes = [eager, outcome(lambda: compiled(*arrays))]
    if isinstance(expected, type):
        assert outcomes == [expected] * len(outcomes)
        return
    is_elementwise = expression in ELEMENTWISE
    signed_zeros = is_elementwise and not expression.startswith(EITHER_ZERO)
    for results in outcomes:
        assert not isinstance(results, type), results
        for actual, wanted in zip(results, expected, strict=True):
            ulps = 4 if is_elementwise else 64 if expression in FORMULAS else 16
            assert_close(actual, wanted, dtype, ulps, signed_zeros, expression in FORMULAS)
    if is_elementwise:
        for actual, wanted in zip(*outcomes, strict=True):
            assert_close(actual, wanted, dtype, 0, True)


@pytest.mark.filterwarnings("ignore")
def test_no_error_hides_the_rest_of_its_expression():
    several = [
        e
        for e in ELEMENTWISE + STATIC + DYNAMIC
        if isinstance(ast.parse(e, mode="eval").body, ast.Tuple)
    ]
    assert [e for e in several if all(isinstance(reference(e, d), type) for d in DTYPES)] == []
