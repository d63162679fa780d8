"""Integers wrap on a GPU, also where its assembler sees what becomes of the result."""

import itertools

import numpy as np
import pytest

import tnp

FUNCTIONS = {
    **{
        name: lambda a, _, name=name: getattr(tnp, name)(a)
        for name in ["abs", "invert", "negative", "sign", "square"]
    },
    **{
        name: getattr(tnp, name)
        for name in [
            *["add", "subtract", "multiply", "floor_divide", "remainder", "gcd", "lcm"],
            *["left_shift", "right_shift", "maximum", "minimum"],
            *["bitwise_and", "bitwise_or", "bitwise_xor"],
        ]
    },
    "power": lambda a, b: a ** (b & 3),
    # LLVM makes `abs` or a negation of these.
    "abs by where": lambda a, _: tnp.where(a < 0, -a, a),
    "abs by maximum": lambda a, _: tnp.maximum(a, -a),
    "abs by shift": lambda a, _: (a ^ (a >> a.itemsize * 8 - 1)) - (a >> a.itemsize * 8 - 1),
    "negated abs": lambda a, _: -abs(a),
    "distance": lambda a, b: abs(a - b),
}

USES = {
    "sign": lambda x, b, c: x < 0,
    "comparison": lambda x, b, c: x < c,
    "widening": lambda x, b, c: x.astype("int64"),
    "conversion": lambda x, b, c: x.astype("float64"),
    "two maxima": lambda x, b, c: tnp.maximum(tnp.maximum(x, b), c),
    "two minima": lambda x, b, c: tnp.minimum(tnp.minimum(x, b), c),
}


def triples(dtype):
    """Three arrays that hold each triple of the dtype's extreme values."""
    info = np.iinfo(dtype)
    values = {info.min, info.min + 1, max(info.min, -1), 0, 1, info.bits - 1, info.max}
    return np.array(list(itertools.product(sorted(values), repeat=3)), dtype).T.copy()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", [f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)])
def test_extreme_values_agree_with_the_cpu(dtype):
    cases = list(itertools.product(FUNCTIONS, USES))

    def apply_all(firsts, b, c):
        # Each case has an operand of its own, since a result with a second use is not fused.
        return [
            USES[use](FUNCTIONS[f](a, b), b, c) for (f, use), a in zip(cases, firsts, strict=True)
        ]

    a, b, c = triples(dtype)
    arguments = np.tile(a, (len(cases), 1)), b, c
    expected = apply_all(*map(tnp.asarray, arguments))
    actual = tnp.function(apply_all)(*(tnp.asarray(x, device="GPU:0") for x in arguments))
    differing = [
        case
        for case, x, y in zip(cases, actual, expected, strict=True)
        if not np.array_equal(np.asarray(x), np.asarray(y))
    ]
    assert differing == []
