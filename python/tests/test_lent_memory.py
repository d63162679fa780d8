"""Arrays on another library's memory: which results show its writes, and what keeps copies."""

import ast
import re

import numpy as np
import pytest
from helpers import check, eager_and_compiled, run_program, sample
from table import DYNAMIC, ELEMENTWISE, FIXED, REFERENCE, STATIC, Call, smooth_operands
from test_table import ERRORS

import tnp

# Calls that have nothing to do, so that their operand would serve as their result.
IDLE = """
    +a, a.conj(), conj(a), a.astype(a.dtype), a.astype(a.dtype, copy=False), a.view(), a.flatten()
    a.copy(), ravel(a), ravel(v[::2]), ravel(a.T, 'F'), v[::2].reshape(2, 1), a.real, v[0]
    v[0, ...], a[0], a[1, 2], s[()], s[...], a[:], a[...], a[None], a[True], a[[0]], a[i[1, 0]]
    a[arange(3)], a[:, arange(4)], a[i[1, 0], ...], a[ones(3, bool)], s[True], [*v], [*a]
    unstack(v), unstack(t, axis=2), take(a, 0, 0), take(v, 0), take(a, [0], 0)
    compress([True], a, 0), roll(a, 0), roll(a, 4, 1), roll(a, [], ()), roll(a[:, :1], 1, 1)
    fft.fftshift(v[:1]), fft.ifftshift(a, ()), tile(a, 1), tile(v, (2, 1)), tile(s, 3)
    repeat(a, 1, 0), repeat(s, 3), resize(a, 5), resize(s, 3), pad(a, 0), pad(a, 0, 'edge')
    pad(a, 0, constant_values=1), pad(s, 0), insert(v, [], s), delete(v, []), concatenate([a])
    concatenate([a], None), stack([a]), hstack([a]), vstack([v]), dstack([a]), append(v, v[:0])
    column_stack([v]), block(a), block([a]), split(a, 1), array_split(a, 1), rot90(a, 0)
    flip(a, ()), full(a.shape, a), full((2, 4), v), full_like(a, a), full_like(a, s), meshgrid(v)
    meshgrid(v, v), meshgrid(v, v, sparse=True), meshgrid(v, v, copy=False), atleast_1d(a)
    atleast_2d(v), atleast_3d(t), broadcast_arrays(a, a), broadcast_to(a, a.shape), sum(a, ())
    prod(a, ()), max(a, ()), min(a, ()), mean(a, ()), all(a, ()), any(a, ()), nansum(a, ())
    nanmax(a, ()), sum(a[:1], 0), median(a, ()), median(a[:1], 0), average(a, ())
    cumsum(a[:1], 0), cumprod(s), sort(a[:1], 0), partition(v[:1], 0), diff(a, 0)
    ediff1d(v[:1], v), unwrap(v[:1]), trim_zeros(v), polyder(v, 0), polyint(v, 0)
    polyval(v[:1], s), polydiv(v[:1], v), round(a), round(a, 2), floor(a), ceil(a), trunc(a)
    rint(a), abs(a), nan_to_num(a), clip(a, None, None), a.clip(), a ** 1, power(a, 1)
    float_power(a, 1), a * 1, a + 0, a / 1, where(True, a, q), select([k], [a]), choose(0, [a])
    einsum('ij', a), einsum('ij->ji', a), einsum('ii->i', m), einsum('ij->i', a[:, :1]), diag(m)
    diag(v[:1]), diagonal(a), diagflat(s), tril(a, 9), triu(a, -9), trace(a[:1]), vander(v, 2)
    linalg.matrix_power(m, 1), linalg.diagonal(m), linalg.matrix_transpose(m), linspace(v, v, 1)
    linspace(v, v, 2), geomspace(v, v, 1), apply_over_axes(sum, a, [])
    apply_along_axis(asarray, 0, a), vectorize(asarray)(a), piecewise(a, [k | True], [asarray])
    unique(s), unique(v[:1], axis=0), setdiff1d(v, v[:0], True)
    histogram(a, v[:1] * arange(2))[1], histogram(v, u[:1])[1], histogram_bin_edges(v, u[:1])
    ix_(i[0]), ix_(i[0], i[1]), fft.fft(a[:, :1]), fft.ifft(a[:, :1]), fft.fftn(a, axes=())
    sort_complex(v[:1]), convolve(v, [1]), interp(0, [0], v[:1]), unravel_index(i[1], 3)
    ravel_multi_index(i[1:], (3,)), asarray(a, a.dtype), ascontiguousarray(a)
    array(a, copy=None, ndmin=3), a.real.view('int64')
    """.strip().split("\n    ")
# NumPy gives a view for these, or its very operand, where tnp may give a copy.
MAY_COPY = r"\w\.conj\(|a\[i\[|meshgrid.*copy=False|einsum|diagonal\(t|histogram"


def calls_in(expression):
    tree = ast.parse(expression, mode="eval").body
    return map(ast.unparse, tree.elts if isinstance(tree, ast.Tuple) else [tree])


def shared(module, call, operands):
    """For each array of the result, whether it is on the memory of an operand."""
    arrays = [module.asarray(operands[name]) for name in call.names]
    return [
        isinstance(leaf, np.ndarray | tnp.ndarray)
        and any(np.shares_memory(np.asarray(leaf), operands[name]) for name in call.names)
        for leaf in tnp.tree.leaves(call(module, arrays))
    ]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", ["bool", "int64", "float64", "complex128"])
@pytest.mark.parametrize("expression", IDLE + ELEMENTWISE + STATIC + DYNAMIC)
def test_only_numpys_views_show_writes(expression, dtype):
    operands = smooth_operands(dtype) | FIXED
    if dtype == "bool":
        operands |= {name: np.asarray(x > 0.3) for name, x in smooth_operands("float64").items()}
    differing = []
    for part in calls_in(expression):
        call = Call(part)
        try:
            expected = shared(REFERENCE, call, operands)
        except (*ERRORS, ArithmeticError):
            continue
        if dtype == "complex128" and part.startswith("histogram2d"):  # tnp's takes only reals.
            continue
        actual = shared(tnp, call, operands)
        if actual != expected and (any(actual) or not re.match(MAY_COPY, part)):
            differing.append((part, actual, expected))
    assert not differing


def identity(x):
    return x


def seeded_by(seed):
    x = tnp.ones(3)
    with tnp.GradientTape() as tape:
        tape.watch(x)
    return tape.gradient(x, x, seed)


TRANSFORMED = {
    "function": tnp.function(tnp.copy),
    "captured": lambda x: tnp.function(lambda: +x)(),
    "vmap": tnp.vmap(identity),
    "unmapped": lambda x: tnp.vmap(lambda _: x)(tnp.ones(2)),
    "map_fn": lambda x: tnp.map_fn(identity, x),
    "cond": lambda x: tnp.cond(True, identity, identity, x),
    "no iterations": lambda x: tnp.fori_loop(0, 0, lambda _, c: c, x),
    "while_loop": lambda x: tnp.while_loop(lambda _: False, identity, x),
    "scan": lambda x: tnp.scan(lambda c, row: (c, row), x, x),
    "value": lambda x: tnp.value_and_grad(lambda y: y[0, ...])(x),
    "aux": lambda x: tnp.grad(lambda y: (y[0], y), has_aux=True)(x),
    "jvp": lambda x: tnp.jvp(lambda y: (y, x), (x,), (x,)),
    "vjp": lambda x: tnp.vjp(identity, x)[0],
    "pullback": lambda x: tnp.vjp(identity, x)[1](x),
    "output_gradients": seeded_by,
    "stop_gradient": tnp.stop_gradient,
    "ravel": lambda x: tnp.tree.ravel(x)[0],
    "unravel": lambda x: tnp.tree.ravel(x)[1](x),
    "dynamic_slice": lambda x: tnp.dynamic_slice(x, [1], [2]),
    "empty update": lambda x: tnp.asarray(x).at[:0].set(1),
    "whole update": lambda x: tnp.zeros(3).at[:].set(x),
}


@pytest.mark.parametrize("lend", [np.asarray, tnp.asarray], ids=["numpy", "tnp"])
@pytest.mark.parametrize("name", TRANSFORMED)
def test_no_transformation_shows_writes(name, lend):
    a = sample(3)
    results = tnp.tree.leaves(TRANSFORMED[name](lend(a)))
    assert results
    assert not any(np.shares_memory(result, a) for result in results)


def test_a_tape_changes_no_view_into_a_copy():
    a = sample(2, 3)
    x = tnp.asarray(a)
    expected = 2 * a * [0, 1, 1]
    with tnp.GradientTape() as tape:
        tape.watch(x)
        view, row, copy = x.T[1:], x[np.int64(1)], tnp.function(tnp.copy)(x)
        y = view * view
    a[...] = -1
    assert view.tolist() == [[-1, -1]] * 2
    assert row.tolist() == [-1] * 3
    assert copy.min() > 0
    check(tape.gradient(y, x), expected)


@eager_and_compiled
@pytest.mark.parametrize("layout", ["a", "a[::-1]", "np.broadcast_to(a, (2, 3))"])
def test_each_use_sees_a_buffer_as_it_was_then(wrap, layout):
    a = np.zeros(3)

    def loss(x):
        total = 0.0
        for value in 1, 1, 10, 1, 100:
            a[...] = value
            total = total + tnp.mean(x * eval(layout, {"a": a, "np": np})) * 3
        a[...] = -1
        return total

    check(wrap(loss)(tnp.ones(3)), 339.0)
    check(wrap(tnp.grad(loss))(tnp.ones(3)), [113.0] * 3)
    check(wrap(tnp.vmap(tnp.grad(loss)))(tnp.ones((1, 3))), [[113.0] * 3])
    check(wrap(tnp.grad(lambda x: tnp.cond(True, loss, loss, x)))(tnp.ones(3)), [113.0] * 3)


def test_a_trace_refuses_a_shared_array_that_changes_under_it():
    a = np.ones(2)
    shared = tnp.asarray(a)

    def f(x):
        y = x * shared
        a[0] = 5
        return y

    with pytest.raises(tnp.TracerError, match="written to during the trace"):
        tnp.function(f)(tnp.ones(2))


def test_arrays_on_the_same_memory_have_gradients_of_their_own():
    a = sample(3)
    watched, other = tnp.asarray(a), tnp.asarray(a)
    compiled = tnp.function(lambda x: x * watched * other * a)
    compiled(tnp.ones(3))
    for f in compiled, compiled.__wrapped__:
        with tnp.GradientTape() as tape:
            tape.watch(watched)
            y = f(tnp.ones(3))
        check(tape.gradient(y, watched), a * a)


def test_a_trace_captures_a_numpy_array_once():
    w = sample(5, 7)
    f = tnp.function(
        lambda x: sum(tnp.cond(x > i, lambda: x * w, lambda: x + w) * w for i in range(9))
    )
    assert f.ir(tnp.ones(())).split("->")[0].count("5x7") == 1


# Prints how many megabytes the peak grows by when `work` runs at length, after a short run.
MEASURED = """
    import re
    def peak():
        with open("/proc/self/status") as status:
            return int(re.search(r"VmHWM:\\s*(\\d+)", status.read())[1]) >> 10
    work(2)
    before = peak()
    work({})
    print(peak() - before)
"""


@pytest.mark.parametrize(
    ("step", "transform"),
    [
        ("W @ h", "tnp.grad"),
        ("W.T @ h", "tnp.grad"),
        ("shared @ h", "tnp.grad"),
        ("shared @ h", "by_weights"),
        ("tnp.cond(True, tnp.matmul, tnp.matmul, W, h)", "tnp.grad"),
        ("layer(W, h)", "tnp.grad"),
        ("tnp.grad(lambda v: tnp.sum(W @ (v * v)))(h)", "tnp.grad"),
        ("W @ h", "tnp.function"),
        ("W @ h", "lambda f: tnp.function(tnp.grad(f))"),
    ],
)
def test_a_loop_keeps_one_copy_of_its_weights(step, transform):
    program = f"""
    W = np.ones((1000, 1000))
    shared, layer = tnp.asarray(W), tnp.function(tnp.matmul)
    def by_weights(f):
        def record(h):
            with tnp.GradientTape() as tape:
                tape.watch(shared)
                f(h)
        return record
    def work(steps):
        def loss(h):
            for _ in range(steps):
                h = tnp.tanh({step})
            return tnp.sum(h)
        ({transform})(loss)(tnp.ones(1000))
    """
    # A copy for each step would be 320.
    assert int(run_program(program + MEASURED.format(40))) < 64


def test_a_tape_keeps_no_copy_that_nothing_needs():
    program = """
    data = np.ones((40, 1 << 18))
    def work(steps):
        with tnp.GradientTape():
            for batch in data[:steps]:
                tnp.grad(lambda x: tnp.sum(x * batch))(1.0)
    """
    assert int(run_program(program + MEASURED.format(40))) < 16


@pytest.mark.parametrize(
    "trip",
    [
        "tnp.asarray(np.asarray(x))",
        "tnp.asarray(memoryview(x)[:])",
        "tnp.asarray(np.asarray(x[::-1])[::-1].view('int16').view(x.dtype))",
        "tnp.asarray(x.view('bfloat16').numpy()).view('int16')",
        "tnp.asarray(np.from_dlpack(x))",
        "tnp.from_dlpack(Foreign(x))",
    ],
)
def test_round_trips_take_constant_memory(trip):
    program = f"""
    class Foreign:
        def __init__(self, x):
            self.__dlpack__ = x.__dlpack__
    def work(trips):
        a = np.zeros(3, "int16")
        x = tnp.asarray(a)
        for _ in range(trips):
            x = {trip}
        a[0] = 7
        assert x.tolist() == [7, 0, 0]
    """
    assert int(run_program(program + MEASURED.format(50_000))) < 4


def test_a_chain_through_a_stranger_ends_without_recursion():
    program = """
    import weakref
    a = np.zeros(3)
    owner, x = weakref.ref(a), tnp.asarray(a)
    for _ in range(50_000):
        x = tnp.asarray(np.lib.stride_tricks.as_strided(x))
    del a, x
    print(owner())
    """
    assert run_program(program) == "None\n"
