"""Programs that reach each emitter of the GPU. Whole numbers make every order exact."""

import numpy as np

import tnp


def digits(*shape, dtype="float32"):
    return np.random.default_rng(shape).integers(-4, 5, shape).astype(dtype)


def indices(extent, *shape):
    return np.random.default_rng(shape).integers(-extent, extent, shape)


def softmax(x):
    powers = tnp.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def interleaved_heads(x, scores):
    """Large enough for cuBLAS, with operands that are packed in each orientation."""
    heads = x.swapaxes(1, 2)
    return heads @ heads.mT * 0.5, (scores @ heads).swapaxes(1, 2), -scores.mT @ -heads


def layer_norm(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred / tnp.sqrt((centred**2).mean(-1, keepdims=True) + 1e-5)


def updates(a, i, u):
    at, counts = a.at[i], a.astype("int32").at[i].add(u.astype("int32"))
    return at.add(u), at.set(u), at.max(u), counts


def overlapping_windows(a, i):
    windows = tnp.vmap(lambda x, start: x[tnp.ds(start, 5)] * start, (None, 0))
    return tnp.grad(lambda x: windows(x, i).sum())(a)


def doubling(a):
    return tnp.while_loop(lambda x: x.sum() < 1e6, lambda x: abs(x) * 2, a)


def bfloat16_product(a, b):
    return a.astype("bfloat16") @ b.astype("bfloat16")


def large_products(a, b):
    halves = a.astype("float16") @ b.astype("float16")
    return a @ b, tnp.maximum(abs(a) @ b, 0), halves, b.T @ a.T, tnp.broadcast_to(a[0], a.shape) @ b


PROGRAMS = {
    "vectors and a tail": (lambda a, b: a + b * 2, digits(1001), digits(1001)[::-1]),
    "bytes": (lambda a: (a * a, a > 0), digits(3, 1003, dtype="int8")),
    "misaligned": (lambda a: a[1:] * a[:-1], digits(2001)),
    "broadcast": (lambda a, b: a + b, digits(33, 40), digits(40)),
    "seven axes": (lambda a: a.T + a.T[::-1], digits(2, 3, 2, 3, 2, 3, 2)),
    "transposed": (lambda a, b: a.mT + b, digits(2, 70, 50), digits(2, 50, 70)),
    "pieces": (lambda a: tnp.concatenate([a, tnp.pad(a, 2), a.sum()[None]]), digits(1000)),
    "long sum": (tnp.sum, digits(100_003)),
    "columns": (lambda a: a.sum(0), digits(3000, 70)),
    "few columns": (lambda a: a.sum(0), digits(9000, 5, dtype="int64")),
    "rows": (lambda a: a.sum(1), digits(300, 700, dtype="complex128")),
    "two axes": (lambda a: (a.max((0, 2)), a.T.sum()), digits(30, 7, 50)),
    "first extremes": (lambda a: (a.argmax(), a.argmin(0), a.argmax(1)), digits(300, 70)),
    "softmax": (softmax, digits(100, 1000)),
    "layer norm": (layer_norm, digits(2, 301, 130)),
    "scans": (lambda a: (a.cumsum(), a.cumsum(0), a.cumsum(1)), digits(30, 700)),
    "sorts": (lambda a: (tnp.sort(a), tnp.argsort(a), tnp.sort(a.ravel())), digits(3, 700)),
    "long sorts": (lambda a: (tnp.sort(a), tnp.argsort(a.astype("int64"))), digits(2, 2500)),
    "gathers": (lambda a, i: (a[i], a[:, i]), digits(50, 60), indices(50, 300)),
    "many updates": (updates, digits(50, 6), indices(50, 300), digits(300, 6)),
    "wide updates": (updates, digits(9, 130), indices(9, 70), digits(70, 130)),
    "few updates": (updates, digits(5, 300), indices(5, 20), digits(20, 300)),
    "overlapping windows": (overlapping_windows, digits(40), indices(40, 100)),
    "epilogue": (lambda a, b: (a @ b > 0).astype("int16"), digits(70, 90), digits(90, 130)),
    "deep product": (lambda a, b: a.T @ b.T, digits(2000, 20), digits(30, 2000)),
    "float64 product": (tnp.matmul, digits(65, 17, dtype="d"), digits(17, 63, dtype="d")),
    "int8 product": (tnp.matmul, digits(70, 90, dtype="int8"), digits(90, 130, dtype="int8")),
    "float16 product": (tnp.matmul, digits(2, 70, 90, dtype="e"), digits(2, 90, 130, dtype="e")),
    "bfloat16 product": (bfloat16_product, digits(70, 90), digits(90, 130)),
    "two summed axes": (
        lambda a, b: tnp.einsum("ikl,ljk->ij", a, b),
        digits(40, 9, 11),
        digits(11, 30, 9),
    ),
    "large products": (large_products, digits(260, 270), digits(270, 280)),
    "interleaved heads": (interleaved_heads, digits(2, 128, 2, 256), digits(2, 2, 128, 128)),
    "float16 heads": (
        interleaved_heads,
        digits(2, 128, 2, 256, dtype="e") / 4,
        digits(2, 2, 128, 128, dtype="e"),
    ),
    "vector products": (lambda a, b: (a @ b, b @ a), digits(300, 300), digits(300)),
    "tiny loop": (lambda a: tnp.fori_loop(0, 100, lambda i, x: x * 0.5 + i, a), digits(3)),
    "small loop": (
        lambda a: tnp.fori_loop(0, 11, lambda _, x: tnp.roll(x, 1) - x.max(), a),
        digits(500),
    ),
    "large loop": (
        lambda a: tnp.fori_loop(0, 5, lambda i, x: tnp.roll(x, 1) + x + i, a),
        digits(50_000),
    ),
    "small while": (doubling, digits(50)),
    "large while": (doubling, digits(50_000)),
    "product in order": (tnp.prod, np.array([2, 0.5] * 2000, "float32")),
    "branch": (lambda a: tnp.cond(a[0] > 0, lambda: a * 2, lambda: -a), digits(50_000)),
    "scan": (lambda a: tnp.scan(lambda c, x: (c + x, c * x), a[0], a), digits(20, 5)),
    "random": (lambda a: tnp.random.default_rng(1).normal(size=1000) + a, digits(1000)),
}


def triangle(a):
    """Its extents follow from the loop's index alone."""
    return tnp.fori_loop(0, 6, lambda i, x: x.at[i].set(x[i, : i * (a.shape[1] // 6)].sum()), a)


def sparse_product(starts, columns, entries, x):
    def row(i, y):
        own = slice(starts[i], starts[i + 1])
        return y.at[i].set((entries[own] * x[columns[own]]).sum())

    return tnp.fori_loop(0, len(starts) - 1, row, tnp.zeros(len(starts) - 1, x.dtype))


def sparse_matrix(*starts):
    return np.array(starts), indices(9, starts[-1]), digits(starts[-1]), digits(9)


def replace_selected(a):
    return a.at[a > 0].set(tnp.cumsum(a[a > 0]))


# Programs that compute some of their extents.
COMPUTED = {
    "small triangle": (triangle, digits(6, 600)),
    "large triangle": (triangle, digits(6, 30_000)),
    "small sparse product": (sparse_product, *sparse_matrix(0, 3, 3, 4, 700)),
    "large sparse product": (sparse_product, *sparse_matrix(0, 3, 3, 4, 30_000)),
    "mask": (lambda a: (a[a > 0] * 2, a[a[:, 0] > 0].sum(0), a[a > 9]), digits(300, 7)),
    "assignment through a mask": (replace_selected, digits(2000)),
    "nonzero": (tnp.nonzero, digits(30, 40)),
    "unique": (tnp.unique, digits(300)),
    "slices": (lambda a, i: (a[i:].cumsum(), tnp.sort(a[:i]), a[i:i]), digits(3000), np.array(-7)),
}
PROGRAMS |= COMPUTED


def products(a, b):
    return a @ b, tnp.maximum(a @ b, 0).T @ a


def padded_rows(a):
    return a[:, :4] * 2, (a[:, 1:] * 2).sum(1)


SIZES = [(0,), (1,), (2,)]
# Programs for open axes: a signature, and the values of its symbols for each call. The first call
# gives their estimates.
OPEN = {
    "map": (lambda a, b: a * b + 1, ["n", "n"], [(1001,), *SIZES, (4096,)]),
    "rows of vectors": (lambda a, b: a + b, ["n 40", "40"], [(33,), *SIZES]),
    "rows at any pitch": (padded_rows, ["300 n"], [(8,), (7,), (4,), (1,), (0,)]),
    "transposed": (lambda a, b: a.T + b, ["n m", "m n"], [(70, 50), (1, 2), (0, 3), (33, 17)]),
    "pieces": (lambda a: tnp.concatenate([a[1:], tnp.pad(a, 2), a]), ["n"], [(1000,), *SIZES]),
    "sum": (tnp.sum, ["n"], [(5,), *SIZES, (100_003,)]),
    "sums": (
        lambda a: (a.sum(0), a.sum(1)),
        ["n m"],
        [(700, 70), (0, 3), (3, 0), (1, 1), (2, 9000)],
    ),
    "first extremes": (lambda a: (a.argmax(), a.argmin(0)), ["n 7"], [(300,), (1,), (2,)]),
    "softmax": (softmax, ["n 1000"], [(100,), *SIZES, (13,)]),
    "softmax of any length": (softmax, ["n m"], [(100, 1000), (0, 3), (1, 1), (2, 20_001)]),
    "scans": (lambda a: (a.cumsum(), a.cumsum(0), a.cumsum(1)), ["n 300"], [(30,), *SIZES]),
    "sorts": (lambda a: (tnp.sort(a), tnp.argsort(a, 0)), ["2 n"], [(700,), *SIZES, (2500,)]),
    "updates": (
        lambda a, u: updates(a, (u[:, 0] + 4).astype(int), u),
        ["9 6", "n 6"],
        [(300,), *SIZES],
    ),
    "products": (products, ["n m", "m 30"], [(70, 90), (0, 3), (3, 0), (1, 1), (2, 2000)]),
    "large product": (tnp.matmul, ["n 270", "270 280"], [(260,), *SIZES]),
    "transform": (lambda a: tnp.fft.fft(a).real, ["n 24"], [(30,), *SIZES]),
    "scan": (
        lambda a: tnp.scan(lambda c, x: (c + x, c * x), a.sum(0), a),
        ["n 5"],
        [(20,), *SIZES],
    ),
    "loop": (
        lambda a: tnp.fori_loop(0, 3, lambda i, x: x[::-1] + x + i, a),
        ["n"],
        [(5000,), *SIZES],
    ),
}


def shape_of(axes, n=None, m=None):
    return tuple({"n": n, "m": m}[axis] if axis in "nm" else int(axis) for axis in axes.split())


def compile_open(name):
    """The compiled function, and the arguments of each call."""
    f, signature, calls = OPEN[name]
    specs = [tnp.Spec(shape_of(axes), "float32") for axes in signature]
    arguments = [[digits(*shape_of(axes, *sizes)) for axes in signature] for sizes in calls]
    return tnp.function(f, input_signature=specs), arguments
