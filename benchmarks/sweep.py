"""Times each core function eagerly beside NumPy's, on a small array and on a large one."""

import argparse
import io
import math
import statistics
import timeit
from types import ModuleType
from typing import Any

import numpy as np

import tnp

SIZES = (100, 1_000_000)
ROUNDS = 3
BATCH_SECONDS = 0.004

# `x` and `y` are floats between 0 and 1, `m` and `w` the same as square matrices, `i` and `j`
# integers below `n`, `k` bools, `z` complex, `s` sorted, and `v` is as long as a side `r`.
_FORMS = {
    "(x)": """abs all any arccos arcsin arcsinh arctan arctanh argmax argmin argsort array asarray
        ascontiguousarray atleast_1d atleast_2d atleast_3d average cbrt ceil copy cos cosh
        count_nonzero cumsum cumulative_sum deg2rad diff empty_like exp exp2 expm1 fabs flip floor
        isfinite isinf isnan isneginf isposinf log log10 log1p log2 max mean min
        nanmean nansum ndim negative ones_like positive ptp rad2deg reciprocal rint round shape
        sign signbit sin sinc sinh size sort sqrt square std sum tan tanh trunc var zeros_like""",
    "(u)": "arccosh cumprod cumulative_prod nanprod prod",
    "(x, y)": """add allclose append arctan2 array_equal copysign divide divmod dot equal
        float_power floor_divide greater greater_equal heaviside hypot inner isclose less
        less_equal logaddexp logaddexp2 maximum minimum multiply nextafter not_equal power
        remainder subtract vdot vecdot""",
    "(i, j)": "bitwise_and bitwise_or bitwise_xor gcd isin lcm",
    "(i)": "invert unique unique_all unique_counts unique_inverse unique_values",
    "(i, 3)": "left_shift right_shift",
    "(k, k)": "logical_and logical_or logical_xor",
    "(k)": "logical_not nonzero",
    "(z)": "angle conjugate imag iscomplex iscomplexobj isreal isrealobj real",
    "(m)": """diag diagonal fliplr flipud matrix_transpose ravel rot90 squeeze trace transpose tril
        triu unstack""",
    "(m, w)": "matmul tensordot",
    "([m, w])": "concatenate dstack hstack stack vstack",
    "(m, 2)": "hsplit split vsplit",
    "(x, 2)": "full_like repeat roll tile",
    "(m, 0, 1)": "moveaxis swapaxes",
    "(v)": "diagflat vander",
    "(v, v)": "kron meshgrid outer",
    "(r)": "diag_indices eye identity tri",
    "(n)": """arange empty ones zeros random.permutation random.rand random.randn random.random
        random.standard_normal""",
    "(1, 2, n)": "geomspace linspace logspace random.normal random.uniform",
}
CALLS = [name + form for form, names in _FORMS.items() for name in names.split()] + [
    "astype(x, 'float32')",
    "broadcast_arrays(m, v)",
    "broadcast_shapes((r, 1), (r,))",
    "broadcast_to(v, (r, r))",
    "can_cast(x.dtype, z.dtype)",
    "clip(x, 0.2, 0.8)",
    "compress(k, x)",
    "cross(p, p)",
    "dsplit(m[None], 2)",
    "einsum('ij,ij->i', m, w)",
    "expand_dims(x, 0)",
    "finfo(x.dtype)",
    "from_dlpack(foreign)",
    "full(n, 2.5)",
    "iinfo(i.dtype)",
    "isdtype(x.dtype, 'numeric')",
    "isscalar(x)",
    "issubdtype(x.dtype, floating)",
    "ix_(i, j)",
    "load(stream(saved))",
    "m.flatten()",
    "pad(m, 1)",
    "polyval(v[:5], x)",
    "promote_types(x.dtype, i.dtype)",
    "random.choice(x, n)",
    "random.poisson(3.0, n)",
    "random.randint(0, 10, n)",
    "reshape(x, (r, r))",
    "result_type(x, i)",
    "save(stream(), x)",
    "savez(stream(), x)",
    "searchsorted(s, x)",
    "select([k], [x], y)",
    "take(x, i)",
    "take_along_axis(x, i, 0)",
    "where(k, x, y)",
]


def namespace(module: ModuleType, n: int) -> dict[str, Any]:
    """The module's functions, and the operands as its own arrays."""
    rng, r = np.random.default_rng(0), math.isqrt(n)
    x, y, i, j = *rng.random((2, n)), *rng.integers(0, n, (2, n))
    arrays = {"x": x, "y": y, "i": i, "j": j, "k": x < y, "z": x + 1j * y, "s": np.sort(y)}
    arrays |= {"m": x.reshape(r, r), "w": y.reshape(r, r), "p": x[1:].reshape(-1, 3)}
    arrays |= {"u": 1 + x / n, "v": 1 + x[:r] / r}
    saved = io.BytesIO()
    np.save(saved, x)
    others = {"n": n, "r": r, "stream": io.BytesIO, "saved": saved.getvalue(), "foreign": x}
    return (
        vars(module)
        | {"random": module.random}
        | others
        | {k: module.array(a) for k, a in arrays.items()}
    )


def seconds(call: str, names: dict[str, Any]) -> float:
    timer = timeit.Timer(call, globals=names)
    count = math.ceil(BATCH_SECONDS / min(timer.repeat(2, 1)))
    return min(timer.repeat(2, count)) / count


def measure(calls: list[str], n: int) -> list[tuple[float, ...]]:
    """NumPy's and tnp's best time for each call.

    Each runs all calls in its turn, since the other's threads spin for a while after their work.
    """
    namespaces = [namespace(module, n) for module in (np, tnp)]
    rounds = [
        [[seconds(call, names) for call in calls] for names in namespaces] for _ in range(ROUNDS)
    ]
    return [tuple(pair) for pair in np.min(rounds, axis=0).T]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench sweep", description=__doc__)
    parser.add_argument("names", nargs="*", help="only calls that contain one of these")
    names = parser.parse_args().names
    calls = sorted(call for call in CALLS if not names or any(name in call for name in names))
    times = [measure(calls, n) for n in SIZES]
    print("Microseconds per call.\n")
    print("| call |", *(f"NumPy, {n:,} | tnp | NumPy / tnp |" for n in SIZES))
    print("| --- |" + " ---: |" * 3 * len(SIZES))
    for call, *pairs in zip(calls, *times, strict=True):
        print(
            f"| `{call}` |", *(f"{a * 1e6:.2f} | {b * 1e6:.2f} | {a / b:.2f} |" for a, b in pairs)
        )
    print(f"\nNumPy / tnp over {len(calls)} calls:\n")
    print("| elements | geometric mean | median | lowest |\n| ---: | ---: | ---: | --- |")
    for n, pairs in zip(SIZES, times, strict=True):
        ratios = [theirs / ours for theirs, ours in pairs]
        lowest = ", ".join(
            f"`{call}` {r:.2f}" for r, call in sorted(zip(ratios, calls, strict=True))[:3]
        )
        mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
        print(f"| {n:,} | {mean:.2f} | {median:.2f} | {lowest} |")


if __name__ == "__main__":
    main()
