"""Every function of the table on open axes: many sizes from one trace, with a gradient and a map.

The expected results are the eager ones, which test_table.py compares with NumPy's.
"""

import ast
import functools
import itertools
import re
from collections import defaultdict

import numpy as np
import pytest
from table import DYNAMIC, ELEMENTWISE, FIXED, STATIC, Call
from table_scientific import EAGER_ONLY
from test_table import outcome

import tnp

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# The table's calls take their sizes as numbers. These take them from shapes.
SIZED = """
    zeros((v.size, 3)), ones(a.shape), full(t.shape[1:], v), zeros_like(v, shape=a.shape) + a
    arange(v.size) * v, arange(*a.shape), arange(v.size, -1, -2), arange(1, a.size, 3, a.dtype)
    arange(9, step=v.size)
    eye(*a.shape) * a, eye(v.size, k=1) @ v, identity(v.size), tri(*a.shape, a.shape[0] - v.size)
    triu(a, v.size - a.shape[0]), diag_indices(v.size), vander(v, a.shape[0]), indices(a.shape)
    linspace(s, 2, v.size) * v, linspace(v, 2, a.shape[0], False), linspace(0, s, v.size, retstep=1)
    logspace(0, s, v.size), geomspace(1, s + 2, v.size), hanning(v.size) * v, kaiser(v.size, 2.5)
    fft.fftfreq(v.size) * v, fft.rfftfreq(v.size, s)
    a.reshape(a.shape[::-1]), t.reshape(t.shape[0], prod(t.shape[1:])) * 2, a.reshape(-1)
    t.reshape(-1, v.size) * v, a.reshape(-1).reshape(a.shape[0], -1) + a
    v.reshape(-1, 2), split(v, 2)
    broadcast_to(v, a.shape) + a, tile(v, (a.shape[0], 1)) + a, resize(v, a.shape) + a
    pad(v, (0, a.shape[0])), pad(a, ((v.size, 1), (0, 0)), constant_values=2), roll(v, a.shape[0])
    split(v, [v.size // 2]), repeat(v, a.shape[0]), a / a.size, a.nbytes, sqrt(v.size) * v
    square(linalg.svd(a).Vh[a.shape[0] :]).sum(0), square(linalg.svd(a.T).U[:, :2])
    cross(v[:, None] * [1, 2, 3], [3, 1, s]), polyval(a, v), polydiv(v, a[:, 0] + 2)
    array_equiv(a[:, :1] + a * 0, a[:, :1]), array_equiv(a * 0, u * 0)
    a - a[:1], a / a[:, -1:], einsum('ij,ij->ij', a, q[:1]), t[:1] @ t.mT
    bitwise_xor.reduce(a, 1), gcd.accumulate(a, 1)
    logaddexp.reduce(a, 1), logaddexp.accumulate(a), subtract.accumulate(a, 1)
    subtract.reduce(a, 1), hypot.reduce(a, where=k), add.reduceat(a, [0, 1, 0], 1)
""".strip().split("\n    ")

# The calls that are traced again for other sizes, and why. No other has a guard.
_RANK = "an extent decides how many axes the result has"
_LIST = "an axis counts the arrays of a list"
GUARDED = {
    r"squeeze\(a\[": _RANK,
    r"cov\(a(\)|, rowvar)|corrcoef\(a": _RANK + ": one variable gives a scalar",
    r"cross\(a \* 1": _RANK + ": vectors of 2 elements give a scalar",
    r"poly\(": _RANK + ": no roots give a scalar",
    r"ix_\(": "an empty array of floats gives integers",
    r"unstack\(t": _LIST,
    r"lexsort\(t|i\.choose|choose\(i, ": _LIST,
    r"fft\.(fft\((t|z|ravel)|rfft\([ag]|irfft\(a|hfft\(v\)|fft2|i?r?fftn|irfft2)": (
        "the radices and the tables of a transform are those of one length"
    ),
}

# In these an open axis meets a number. Where it is 1, NumPy broadcasts it and the trace does not.
UNEQUAL = [r"broadcast_to\(v, \(2", r"full\(\(2", r"full_like\(a, v", r"(i\.)?choose\("]

# At some sizes these have two errors. Compiled code tests the shapes before it looks at an index.
TWO_ERRORS = [r"insert\(", r"partition\(a", r"take_along_axis\(a, argpartition"]

# Beyond the table's sizes, differences say nothing of these: LAPACK may give any basis of a null
# space, and the coefficients of a long characteristic polynomial cancel.
NO_DIFFERENCES = [r"tuple\(map\(abs, linalg.svd\(a\)", r"poly\(m"]

# An extent decides the rank of these, or counts a list, so a computed one is refused. The table's
# open ones happen to pass their guards.
NOT_COMPUTED = [r"cov\(a, (q|fweights)", r"histogramdd\(a"]

# Extents that disagree are a TypeError to these, and a ValueError where the code computes them.
TYPE_ERRORS = [r"polyfit\("]

EXCEPTIONS = UNEQUAL, TWO_ERRORS, NO_DIFFERENCES, NOT_COMPUTED, TYPE_ERRORS

# The axes of each operand.
AXES = {
    **dict.fromkeys("aknq", ("rows", "columns")),
    **dict.fromkeys("uxy", ("length",)),
    **dict.fromkeys("gh", ("batch", "order", "order")),
    "m": ("columns", "columns"),
    "s": (),
    "t": ("batch", "rows", "columns"),
    "v": ("columns",),
    "z": (0, "rows"),
}
# The first are the table's own. `mapped` counts the rows of the map.
NAMES = ("batch", "rows", "columns", "order", "length", "mapped")
SIZES = [
    (2, 3, 4, 7, 5, 3),
    (0, 0, 0, 0, 0, 0),
    (1, 1, 1, 1, 1, 1),
    (2, 2, 2, 2, 2, 2),
    (3, 19, 37, 11, 1027, 3),
    (0, 5, 4, 3, 17, 1),
    (1, 3, 0, 0, 3, 2),
    (2, 7, 4, 4, 8, 0),
]
LARGEST = tuple(map(max, *SIZES))
STEP = 1e-6


@functools.cache
def operands(sizes, dtype, seed):
    """As `smooth_operands`: no value is special, and the matrices are well conditioned."""
    rng, extents = np.random.default_rng(seed), dict(zip(NAMES, sizes, strict=True))
    found = {}
    for name, axes in AXES.items():
        x = rng.uniform(0.1, 0.9, [extents.get(axis, axis) for axis in axes])
        found[name] = np.asarray(x * 9).astype(dtype) if dtype == "int64" else np.asarray(x)
    scale = 9 if dtype == "int64" else 1
    for name, shift in ("m", 1), ("g", 2), ("h", 0):
        x = found[name] + found[name].mT if name == "h" else found[name]
        order = x.shape[-1]
        found[name] = x + np.roll(np.eye(order, dtype=dtype), shift, 0) * 2 * order * scale
    found["k"] = np.random.default_rng(0).random(found["k"].shape) < 0.6
    return found


class Member:
    """One of the calls of an expression, with its eager outcomes at each of the sizes."""

    def __init__(self, text):
        self.text, self._call = text, Call(text.replace("arccosh(", "arccosh(1 + "))
        self.names = [name for name in self._call.names if name != "i"]
        for self.dtype in "float64", "int64":
            self.errors = tuple(self._error(sizes) for sizes in SIZES)
            if None in self.errors:
                break

    def __call__(self, arrays):
        given = [tnp.asarray(arrays.get(name, FIXED["i"])) for name in self._call.names]
        return [tnp.asarray(leaf) for leaf in tnp.tree.leaves(self._call(tnp, given))]

    def _error(self, sizes):
        found = outcome(lambda: self(operands(sizes, self.dtype, 0)))
        return found if isinstance(found, type) else None

    def is_among(self, patterns):
        return any(re.match(pattern, self.text) for pattern in patterns)


def texts_of(expression):
    tree = ast.parse(expression, mode="eval").body
    texts = list(map(ast.unparse, tree.elts)) if isinstance(tree, ast.Tuple) else [expression]
    texts = [text for text in texts if set(Call(text).names) - {"i", "s"}]
    # The others differ in their special values alone, which no size changes.
    strided = [text for text in texts if "q" in Call(text).names]
    return strided if strided and expression in ELEMENTWISE else texts


def loss_of(results):
    """It weighs each element by its value, so that no gradient is zero by symmetry."""
    smooth = [y for y in results if y.dtype.kind in "fc" and y.dtype.itemsize >= 8]
    return sum(
        (tnp.arcsinh(y.real + y.imag / 2).sum() for y in smooth if y.dtype != "complex64"), 0.0
    )


def assert_same(actual, expected):
    assert len(actual) == len(expected)
    for found, wanted in zip(map(np.asarray, actual), map(np.asarray, expected), strict=True):
        eps = np.finfo(wanted.dtype).eps if wanted.dtype.kind in "fc" else 0
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        np.testing.assert_allclose(found, wanted, 0, 4096 * eps * scale, strict=True)


class Group:
    """Members that fail at the same sizes, and so can share a compiled function."""

    def __init__(self, members):
        self.members, self.dtype, self.errors = members, members[0].dtype, members[0].errors
        self.names = sorted({name for member in members for name in member.names})

    def __call__(self, arrays):
        return [y for member in self.members for y in member(arrays)]

    def is_among(self, patterns):
        return self.members[0].is_among(patterns)

    def check_all(self, count=None):
        """It starts with the sizes that work, since a trace that fails is not kept."""
        cases = sorted(zip(SIZES, self.errors, strict=True), key=lambda case: case[1] is not None)
        for sizes, error in cases[:count]:
            try:
                if error:
                    raised = outcome(lambda sizes=sizes: self.run(sizes)[-1])
                    assert raised is error or (
                        self.is_among(TWO_ERRORS) and {raised, error} == {IndexError, ValueError}
                    )
                else:
                    self.check(sizes)
            except Exception as failure:
                is_refused = isinstance(failure, ValueError) and "broadcast" in str(failure)
                if not (is_refused and {1, 2} & {*sizes} and self.is_among(UNEQUAL)):
                    failure.add_note(f"{[member.text for member in self.members]} at {sizes}")
                    raise


class Open(Group):
    """Its operands have open axes. It gives the values, a gradient and a map."""

    def __init__(self, members, is_mapped):
        super().__init__(members)
        self.free = [name for name in self.names if name != "k"]
        self.has_gradient = self.dtype == "float64" and self.free
        self.has_map = is_mapped and self.free
        specs = {n: tnp.Spec(AXES[n], "bool" if n == "k" else self.dtype) for n in self.names}
        stacks = {n: tnp.Spec(("mapped", *AXES[n]), self.dtype) for n in self.free}
        self.compiled = tnp.function(self.all_forms, input_signature=[specs, stacks])

    def all_forms(self, arrays, stacks):
        free = {name: arrays[name] for name in self.free}
        return (
            self(arrays),
            tnp.grad(lambda x: loss_of(self(arrays | x)) + tnp.zeros(()))(free)
            if self.has_gradient
            else {},
            tnp.vmap(lambda row: self(arrays | row))(stacks) if self.has_map else [],
        )

    def run(self, sizes):
        """The operands, the rows of the map, and the results."""
        point, other = (operands(sizes, self.dtype, seed) for seed in (0, 1))
        rows = [other, point, other][: sizes[-1]]
        stacks = {
            n: np.array([row[n] for row in rows], self.dtype).reshape(len(rows), *point[n].shape)
            for n in self.free
        }
        return point, other, rows, self.compiled({n: point[n] for n in self.names}, stacks)

    def check(self, sizes):
        point, other, rows, (values, gradient, mapped) = self.run(sizes)
        expected = self(point)
        assert_same(values, expected)
        if self.has_map:
            each = [expected if row is point else self(row) for row in rows]
            for position, y in enumerate(expected):
                stacked = np.array([found[position] for found in each], y.dtype)
                assert_same([mapped[position]], [stacked.reshape(len(rows), *y.shape)])
        is_smooth = sizes == SIZES[0] or not self.is_among(NO_DIFFERENCES)
        if self.has_gradient and is_smooth and all(np.isfinite(y).all() for y in expected):
            ahead, behind = (
                float(loss_of(self(point | {n: point[n] + h * other[n] for n in self.free})))
                for h in (STEP, -STEP)
            )
            terms = np.concatenate([np.ravel(gradient[n] * other[n]) for n in self.free])
            slack = 1e-5 * np.abs(terms).sum() + 1e-8 * (1 + sum(y.size for y in expected))
            assert abs(terms.sum() - (ahead - behind) / (2 * STEP)) <= slack


class Computed(Group):
    """Its operands are slices of arrays that are full of NaN, and no two axes share a bound."""

    def __init__(self, members):
        super().__init__(members)
        self.compiled = tnp.function(self.on_slices)
        if self.is_among(TYPE_ERRORS):
            self.errors = [ValueError if error is TypeError else error for error in self.errors]

    def on_slices(self, wholes, shapes):
        def part(name):
            pairs = zip(AXES[name], shapes[name], strict=True)
            ends = [axis if isinstance(axis, int) else end for axis, end in pairs]
            return wholes[name][(*map(slice, ends), ...)]

        return self({name: part(name) for name in self.names})

    def run(self, sizes):
        point, wholes, shapes = operands(sizes, self.dtype, 0), {}, {}
        for name in self.names:
            x = point[name]
            room = np.add(operands(LARGEST, self.dtype, 0)[name].shape, 1).astype(int)
            wholes[name] = np.full(room, np.nan if x.dtype == "float64" else 1, x.dtype)
            wholes[name][(*map(slice, x.shape), ...)] = x
            shapes[name] = list(map(np.array, x.shape))
        return point, self.compiled(wholes, shapes)

    def check(self, sizes):
        point, values = self.run(sizes)
        assert_same(values, self(point))


@functools.cache
def members_by_kind(expression):
    groups = defaultdict(list)
    for member in map(Member, texts_of(expression)):
        kind = member.dtype, member.errors, *map(member.is_among, EXCEPTIONS)
        groups[member.text if member.is_among(GUARDED) else kind].append(member)
    return list(groups.values())


EXPRESSIONS = [e for e in ELEMENTWISE + STATIC + DYNAMIC + SIZED if e not in EAGER_ONLY]


@pytest.mark.parametrize("expression", [e for e in EXPRESSIONS if texts_of(e)])
def test_one_trace_serves_all_sizes(expression):
    for members in members_by_kind(expression):
        # The rows of a map cannot differ in their shapes.
        group = Open(members, is_mapped=expression not in DYNAMIC)
        is_guarded = group.is_among(GUARDED)
        # Each length of a transform costs a long compile.
        group.check_all(count=3 if is_guarded and expression.startswith("fft") else None)
        assert (group.compiled.trace_count > 1) == is_guarded, [member.text for member in members]


@pytest.mark.parametrize("expression", [e for e in EXPRESSIONS if texts_of(e)])
def test_extents_may_be_computed(expression):
    for members in members_by_kind(expression):
        if members[0].is_among(NOT_COMPUTED):
            with pytest.raises(tnp.TracerError, match="an extent is needed as a number"):
                Computed(members).run(SIZES[0])
        elif not members[0].is_among(GUARDED):
            Computed(members).check_all()


@pytest.mark.parametrize("pattern", [*GUARDED, *itertools.chain(*EXCEPTIONS)])
def test_each_listed_call_is_in_the_table(pattern):
    assert any(re.match(pattern, text) for e in EXPRESSIONS for text in texts_of(e))
