"""Calls of every NumPy function, as expressions that NumPy and tnp both evaluate.

Each single letter is an operand from `operands`.
"""

import functools
import re
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import scipy.linalg
import scipy.special
import table_scientific as scientific

_SCIPY = {"expm": scipy.linalg.expm, "solve_triangular": scipy.linalg.solve_triangular}
REFERENCE = SimpleNamespace(**vars(np))
REFERENCE.linalg = SimpleNamespace(**vars(np.linalg), **_SCIPY)
REFERENCE.fft, REFERENCE.special = np.fft, scipy.special

UNARY = [
    "abs",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctanh",
    "angle",
    "cbrt",
    "ceil",
    "conjugate",
    "cos",
    "cosh",
    "deg2rad",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "floor",
    "imag",
    "invert",
    "iscomplex",
    "isfinite",
    "isinf",
    "isnan",
    "isneginf",
    "isposinf",
    "isreal",
    "log",
    "log10",
    "log1p",
    "log2",
    "logical_not",
    "negative",
    "positive",
    "rad2deg",
    "real",
    "reciprocal",
    "rint",
    "round",
    "sign",
    "signbit",
    "sin",
    "sinc",
    "sinh",
    "sqrt",
    "square",
    "tan",
    "tanh",
    "trunc",
]
BINARY = [
    "add",
    "arctan2",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "copysign",
    "divide",
    "divmod",
    "equal",
    "float_power",
    "floor_divide",
    "gcd",
    "greater",
    "greater_equal",
    "heaviside",
    "hypot",
    "isclose",
    "lcm",
    "left_shift",
    "less",
    "less_equal",
    "logaddexp",
    "logaddexp2",
    "logical_and",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "multiply",
    "nextafter",
    "not_equal",
    "power",
    "remainder",
    "right_shift",
    "subtract",
]

# Compiling changes no bit of these.
ELEMENTWISE = [
    *[f"{f}(u), {f}(q), {f}(z), {f}(s)" for f in UNARY],
    *[f"{f}(x, y), {f}(q, v), {f}(z, s)" for f in BINARY],
    "u + 2, 2.5 * u, u < 1.5, u / True, 1j - a",
    "power(u, 2), a ** 0.5, 2 ** abs(a)",
    "u + 300",
    "u == -1, u > 300",
    "where(x, x, y), where(k, a, 0), where(k, 1.5, v)",
    "clip(x, y, s), clip(u, 1, 300), clip(u, max=s), u.clip(1)",
    "round(a, 1), a.round(-1)",
    "isclose(x, y, 0.5, 0.25, equal_nan=True), angle(q, deg=True)",
    "[u.astype(d) for d in ('bool', 'float16', 'float32', 'float64', 'complex64')]",
    "[a.astype(d) for d in ('int8', 'uint16', 'int32', 'uint64')]",
    "add(a, v, dtype='complex128'), negative(a, dtype='complex128')",
]

_REDUCTIONS = "sum prod nansum nanprod mean nanmean var std max min ptp all any count_nonzero"
STATIC = [
    *[f"{f}(t), {f}(t, (0, -1)), {f}(q, 0, keepdims=True), {f}(s)" for f in _REDUCTIONS.split()],
    *[f"{f}(n, 1)" for f in [*_REDUCTIONS.split(), "argmax", "argmin", "cumsum", "sort"]],
    *[
        f"{f}(z, {axis})"
        for f in [*_REDUCTIONS.split(), "argmax", "cumsum", "sort"]
        for axis in (0, 1)
    ],
    *[f"{f}(a, 2)" for f in ["sum", "argmin", "cumprod", "sort", "flip", "squeeze"]],
    *[f"a.{f}(1, where=k)" for f in ["sum", "prod", "mean", "var", "all", "any", "max"]],
    *[f"a.{f}(0, where=k, initial=1), z.{f}(initial=1)" for f in ["sum", "prod", "max", "min"]],
    *[f"{f}(t), {f}(q, 0), t.{f}(-1, keepdims=True), {f}(s)" for f in ["argmax", "argmin"]],
    *[f"{f}(t), {f}(q, 0), a.{f}(1, 'complex128'), {f}(s)" for f in ["cumsum", "cumprod"]],
    *"""
    sum(a, (0, 0))
    sum(a, ()), sum(a, dtype='complex128'), mean(a, dtype='complex128')
    var(a, 1, ddof=1), std(a, correction=2)
    average(a), average(a, 1, v), average(t, (2, 1), q.T, True, keepdims=True)
    average(a, weights=v)
    cumulative_sum(v), cumulative_sum(a, axis=0, include_initial=True)
    cumulative_prod(v, include_initial=True), cumulative_prod(q, axis=-1)
    cumulative_sum(a)
    diff(t), diff(q, 2, 0), diff(a, 5), diff(a, prepend=s, append=a), diff(s, 0)
    allclose(a, a), allclose(n, n), allclose(n, n, equal_nan=True), allclose(z, s)
    array_equal(a, q), array_equal(a, v), array_equal(n, n), array_equal(n, n, True)
    sort(u), sort(q, 0), sort(t, None)
    argsort(u, stable=True), q.argsort(0, 'stable'), argsort(t, None, stable=True), argsort(s)
    searchsorted(sort(u), x), sort(v).searchsorted(q, 'right'), searchsorted(z[:, 0], s)
    searchsorted(sort(tile(u, 9)), x, 'right'), searchsorted(v, a, sorter=argsort(v))
    isin(a, v), isin(x, u[::2], invert=True), isin(x, tile(u[::2], 20)), isin(z, s)
    isin(tile(u, 20), tile(a, 30)), isin(tile(a, 30), tile(u, 20))
    take(t, i), t.take(i, 2), take(q, i * 3, 1, mode='wrap'), take(a, i * 9, mode='clip')
    take(a, i + 9, 1)
    take_along_axis(a, argsort(q.real, stable=True), 1), take_along_axis(t, i[0], None)
    select([k, ~k[::-1]], [a, v], 1), select([k], [2.5], s)
    a[i % 3], t[1, :, i], q[:, i[0]], t[::-1, i % 3, i], t[..., None, ::-2]
    reshape(t, (4, -1)), q.reshape(2, 6), reshape(q, 12, order='F'), z.reshape(3, 0), s.reshape(1)
    reshape(a, 5)
    ravel(q), q.ravel('F'), q.flatten(), ravel(s), ravel(z)
    transpose(t), t.transpose(1, -1, 0), t.T, t.mT, matrix_transpose(q), transpose(s)
    transpose(t, (0, 1))
    swapaxes(t, 0, -1), moveaxis(t, 0, -1), moveaxis(t, (0, 1), (-1, 0))
    expand_dims(q, (0, -1)), squeeze(a[None, :, :1]), a[:1].squeeze(0), squeeze(s)
    squeeze(a, 0)
    atleast_1d(s), atleast_2d(s, v), atleast_3d(s, v, a, t)
    broadcast_to(v, (2, 4)), broadcast_arrays(a, s, t), broadcast_to(s, 0)
    broadcast_to(a, 4)
    array(q), asarray(q), array(s, ndmin=2), ascontiguousarray(q), copy(q), q.copy(), array([v, v])
    astype(q, 'complex128'), q.real, q.imag, q.conj() if q.dtype != 'bool' else q
    concatenate([a, q]), concatenate([a, z.T, q], -1), concatenate([t, s], None)
    concatenate([a, v])
    concatenate([a, a], dtype='float32')
    stack([a, q]), stack([a, q], -1), stack([s, s]), unstack(t, axis=1), unstack(z)
    stack([a, v])
    hstack([a, q]), hstack([v, s]), vstack([a, v]), dstack([a, q]), append(a, s), append(a, q, 1)
    split(a, 2, 1), split(t, [1, 9, -1], -1), hsplit(a, [1]), vsplit(a, 3), dsplit(t, 2)
    split(a, 2)
    flip(t), flip(q, 1), flip(s), flip(z), fliplr(t), flipud(v)
    rot90(a), rot90(t, -1, (2, 0)), rot90(q, 2), rot90(z, 4)
    roll(a, 5), roll(t, (1, -6), (0, 2)), roll(q, i[0, 0], 1), roll(z, 1, 0), roll(s, 1)
    tile(a, 2), tile(v, (2, 1, 3)), tile(q, (0, 2)), tile(s, ())
    repeat(a, 2), q.repeat([1, 0, 3], 0), repeat(s, 3), repeat(z, 2, 1)
    repeat(a, -1)
    pad(a, 1), pad(q, ((1, 0), (2, 3)), constant_values=((1, 0), (0, 1))), pad(z, (0, 1))
    pad(a, (2, 9), 'edge'), pad(a, (2, 9), 'wrap'), pad(a, 9, 'reflect'), pad(q, 9, 'symmetric')
    pad(a * 1, 2, 'reflect', reflect_type='odd'), pad(v * 1, 3, 'symmetric', reflect_type='odd')
    pad(a, 1, 'maximum'), pad(a, 2, 'minimum', stat_length=(1, 2))
    pad(v * 1, 1, 'mean'), pad(v * 1, 1, 'median'), pad(v * 1, (2, 4), 'linear_ramp', end_values=1)
    pad(z, 1, 'edge')
    pad(a, -1)
    zeros(2, a.dtype), ones((2, 0), a.dtype), full((2, 4), v), full(3, 2.5, a.dtype)
    zeros_like(q), ones_like(s), full_like(a, 1), full_like(a, v, shape=(1, 4))
    arange(2, dtype=a.dtype), arange(0, 1.5, 1, a.dtype)
    arange(7, 1, -2, a.dtype)
    eye(3, dtype=a.dtype), eye(2, 4, -1, a.dtype), identity(2, a.dtype), tri(3, 2, 1, a.dtype)
    linspace(v, a, 4), linspace(s, 9, 3, False, True), linspace(0, 9, 4, dtype=a.dtype)
    linspace(v, s, 1, axis=-1), linspace(v, s, 0)
    logspace(v / 4, s, 3), logspace(0, s, 3, base=2)
    geomspace(v + 1, s + 9, 4), geomspace(-1, -8, 3, False)
    meshgrid(v, a[0, :3]), meshgrid(v, s, q, indexing='ij', sparse=True), ix_(i[0], v + 0)
    tril(t), triu(q, 1), tril(v, -1), triu(z)
    diagonal(t, 1, 2, 1), q.diagonal(-1), diagonal(a, 9), trace(a), t.trace(1, 1, 2)
    diag(v), diag(v, -2), diag(q, 1), diagflat(a[:2], 1), diag_indices(2, 3)
    diag(t)
    vander(v), vander(v, 3, True), vander(v, 0)
    matmul(a, q.T), t @ v, v @ q.T, t @ t.mT, v @ v, z @ a, z.T @ z
    a @ a
    dot(t, q.T), a.dot(v), dot(s, a), inner(t, a), vdot(a, q), vecdot(t, v), outer(v, q)
    tensordot(t, a), tensordot(t, q, ([2, 1], [1, 0])), tensordot(v, v, 0), kron(a, v), kron(s, z)
    cross(a[:, :3] * 1, q[0, 1:]), cross(a * 1, q, axis=0)
    polyval(v, q), polyval(v[:0], a), polyval(v, s)
    einsum('ij,kj', a, q), einsum('ii->i', a[:, :3]), einsum('...j,j->...', t, v), einsum('ij->', z)
    einsum('aij,kj,kl,l->ia', t, a, q, v), einsum(t, [0, ..., 1], v, [1], [..., 0])
    einsum('ij,ij->k', a, a)
    maximum.accumulate(n, 1), minimum.reduce(q, 1), add.accumulate(t), multiply.outer(v, s)
    asfortranarray(q), asarray_chkfinite(a), require(q, None, 'C'), r_[v, s], c_[a, q]
    ndim(t), shape(t), size(t), size(t, 1), iscomplexobj(a), isrealobj(a)
    """.strip().split("\n    "),
]

# The shapes of these depend on values.
DYNAMIC = [
    "nonzero(u), (a * k).nonzero(), where(k), nonzero(z)",
    "nonzero(s)",
    "compress(k[0], a, 1), q.compress(k[1]), a[k], t[:, k]",
    "unique(x, return_counts=True), unique(s), unique(z)",
    "unique(tile(a, (2, 1)), True, True, True), unique(tile(a, (2, 2)), True, True, True, 0)",
    "sort(unique_values(a)), unique_counts(n), unique_inverse(tile(v, 2)), unique_all(q)",
]

ELEMENTWISE += scientific.ELEMENTWISE
STATIC += scientific.STATIC
DYNAMIC += scientific.DYNAMIC
# Each element of their results is a long formula of many operands.
FORMULAS = scientific.STATIC + scientific.DYNAMIC

DTYPES = [f"{kind}int{bits}" for kind in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES += ["bool", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"]

_SHAPES = {"a": (3, 4), "q": (4, 6), "s": (), "t": (2, 3, 4), "v": (4,), "z": (0, 3)}
_MATRICES = {"m": (4, 4), "g": (2, 7, 7), "h": (2, 7, 7)}
FIXED = {
    "i": np.array([[1, -2, 3], [0, 0, 2]]),
    "k": np.array([[1, 0, 1, 1], [0, 1, 0, 0], [1, 1, 0, 1]], bool),
}


def special_values(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        wanted = [0, 1, 2, 3, 7, 12, info.bits - 1, info.bits, info.max, info.max - 1, info.min]
        return np.array(wanted + [-1, -2, -7] * (dtype.kind == "i"), dtype)
    if dtype.kind == "c":
        parts = [0, -0.0, 0.75, -2.5, np.inf, np.nan]
        return np.array([complex(re, im) for re in parts for im in parts[::2] + parts[3::2]], dtype)
    info = ml_dtypes.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.tiny, 0.3, 0.5, 1, 2.5, 3, 41, info.max, np.inf]
    return np.array([*map(float, sizes), *(-float(size) for size in sizes), np.nan]).astype(dtype)


def _matrices(draw, scale):
    """They are well conditioned, and elimination has to swap the rows of `m` and `g`."""
    m, g, h = map(draw, _MATRICES.values())
    return {
        "m": m + np.roll(np.eye(4, dtype=m.dtype), 1, 0) * 2 * scale,
        "g": g + np.roll(np.eye(7, dtype=m.dtype), 2, 0) * 3 * scale,
        "h": h + h.mT.conj() + np.eye(7, dtype=m.dtype) * 6 * scale,
    }


def smooth_operands(dtype, seed=0):
    """No value is special, so every function has a derivative there."""
    rng = np.random.default_rng(seed)
    shapes = _SHAPES | {"n": (3, 4), "q": (3, 4), "u": (6,), "x": (5,), "y": (5,)}

    def draw(shape):
        x = rng.uniform(0.1, 0.9, (2, *shape))
        if dtype == "int64":
            return np.asarray(x[0] * 9).astype(dtype)
        return np.asarray(x[0] + 1j * x[1] if dtype == "complex128" else x[0])

    return {name: draw(shape) for name, shape in shapes.items()} | _matrices(draw, 1)


@functools.cache
def operands(dtype):
    """`u` has the special values, `x` and `y` all pairs of them, and `n` some; `q` is strided."""
    rng, kind = np.random.default_rng(0), np.dtype(dtype).kind

    def ordinary(shape):
        real, imaginary = rng.integers(1, 13, (2, *shape)) / (1 if kind in "iub" else 4)
        values = real % 3 if kind == "b" else real + 1j * imaginary if kind == "c" else real
        return np.asarray(values // 2 + 1 if kind in "iu" else values).astype(dtype)

    found = {name: ordinary(shape) for name, shape in _SHAPES.items()}
    u, n = special_values(dtype), ordinary((3, 4))
    n[0, 1], n[0, 3], n[1, 2] = u[-1], u[-1], u[-2]
    pairs = {"x": np.repeat(u, len(u)), "y": np.tile(u, len(u))}
    found |= _matrices(ordinary, 5 if kind in "iu" else 3)
    return found | pairs | FIXED | {"n": n, "q": found["q"][::-1, ::2].T, "u": u}


class Call:
    """An expression, as a function of a module and the operands that it names."""

    def __init__(self, expression):
        self._code = compile(expression, "<table>", "eval")
        self.names = sorted(
            set(re.findall(r"\b[aghikmnqstuvxyz]\b", re.sub("'.*?'", "", expression)))
        )

    def __call__(self, module, arrays):
        return eval(self._code, vars(module) | dict(zip(self.names, arrays, strict=True)))
