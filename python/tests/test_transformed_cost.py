"""Gradients and maps cost about what their functions do."""

import math
import re

import numpy as np
import pytest
from helpers import check, eager_and_compiled, sample

import tnp

FREE = {"cond", "checkpoint", "constant", "extent", "reshape", "slice", "transpose", "with_extents"}


def sizes_in(text):
    shapes = re.findall(r"tensor<((?:\d+x)*)", text)
    return [math.prod(map(int, shape.split("x")[:-1])) for shape in shapes]


def largest(f, *arguments):
    """The elements of the largest value in the program."""
    return max(sizes_in(tnp.function(f).ir(*arguments)))


def work(f, x):
    """The elements that it computes, if each outermost `while` takes a step for each row."""
    text = tnp.function(f).ir(x)
    steps_per_trip = max(map(int, re.findall(r"ndarray.for (\d+)", text)), default=1)
    total, loops = 0, {}
    for line in text.splitlines():
        if not (op := re.search(r"= ndarray\.(\w+) ?(\d*)", line)):
            continue
        depth = len(line) - len(line.lstrip())
        loops = {outer: iterations for outer, iterations in loops.items() if outer < depth}
        if op[1] == "for":
            # Those whose count is computed run a few times, for any number of rows.
            loops[depth] = int(op[2] or 3)
        elif op[1] == "while":
            loops[depth] = None
        elif op[1] not in FREE:
            iterations = math.prod(filter(None, loops.values()))
            is_in_while = next(iter(loops.values()), 0) is None
            iterations *= x.shape[-2] / steps_per_trip if is_in_while else 1
            total += iterations * sizes_in(line)[1 if op[1] == "scatter" else -1]
    return total


def step(i, c):
    return c.at[i].set(tnp.sin(c[i - 1]) * c[i])


def each_row(body):
    return lambda c: tnp.fori_loop(0, len(c), body, c)


def sometimes(body):
    return lambda i, c: tnp.cond(c[i, 0] > 2, lambda: body(i, c), lambda: c)


def each_element(i, c):
    return tnp.fori_loop(0, 2, lambda j, u: u.at[i, j].set(tnp.sin(u[i - 1, j]) * u[i, j]), c)


def until_done(body):
    def run(c):
        return tnp.while_loop(lambda s: s[0] < len(c), lambda s: (s[0] + 1, body(*s)), (0, c))[1]

    return run


def swap(i, c):
    return c.at[i].set(c[i - 1]).at[i - 1].set(tnp.sin(c[i]))


def as_data(count):
    """No extent describes it, so a loop up to it is a `while`."""
    return count.astype(float).astype(int)


def relax(i, c, bound=as_data):
    """Up to two updates, each of which depends on the array."""
    return tnp.fori_loop(0, bound(i % 3), lambda j, u: u.at[i].set(tnp.sin(u[i - j - 1]) * u[i]), c)


def look_back(i, c, bound=as_data):
    total = tnp.fori_loop(0, bound(i % 4), lambda j, t: tnp.sin(t * c.T[:, i - j]), c[i])
    return c.at[i].set(total)


def between_updates(i, c):
    old = c[i]
    return relax(i + 1 - i % 2 * 2, relax(i, step(i, c))).at[i].multiply(tnp.cos(old))


def double_buffer(x):
    def turn(i, buffers):
        front, back = buffers
        return back.at[i].set(tnp.sin(front[i - 1]) * back[i]), front

    start = (0, (x, x / 2))
    front, back = tnp.while_loop(
        lambda s: s[0] < len(x) - 1, lambda s: (s[0] + 1, turn(*s)), start
    )[1]
    return front + 2 * back


LOOPS = {
    "plain": each_row(step),
    "cond": each_row(sometimes(step)),
    "linear_cond": each_row(sometimes(lambda i, c: c.at[i].set(2 * c[i - 1] - c[i]))),
    "two_conds": each_row(sometimes(sometimes(step))),
    "checkpoint": each_row(tnp.checkpoint(step)),
    "nested": each_row(each_element),
    "loop_in_cond": each_row(sometimes(each_element)),
    "swap": each_row(swap),
    "fixed_row": each_row(lambda i, c: c.at[i].set(tnp.sin(c[0]) * c[i] + c[-1, 0])),
    "repeated_rows": each_row(lambda i, c: c.at[tnp.stack([i, i - 1, i])].set(tnp.sin(c[i]))),
    "transposed": each_row(lambda i, c: c.at[i].set(tnp.sin(c.T[::-1, i - 1]))),
    "flat": each_row(lambda i, c: c.at[i].set(tnp.sin(c.take(3 * i - 7)))),
    "sliced": each_row(lambda i, c: c.at[i].set(tnp.sin(c[:0:-1, 2][tnp.stack([i, -i] * 4) // 2]))),
    "strided": each_row(lambda i, c: c.at[i].set(tnp.sin(c[i] * c[1, ::2].sum()))),
    "view_in_cond": lambda x: each_row(sometimes(lambda i, c: c.at[i].set(x.T[:, i] * c[i])))(x),
    "short_inner_loops": each_row(
        lambda i, c: tnp.fori_loop(0, i % 3, lambda j, u: u.at[i].add(u[i - j] / 4), c)
    ),
    "inner_for": each_row(lambda i, c: relax(i, c, tnp.asarray)),
    "inner_for_reads": each_row(lambda i, c: look_back(i, c, tnp.asarray)),
    "while": until_done(step),
    "while_cond": until_done(sometimes(step)),
    "inner_while": each_row(relax),
    "inner_while_reads": each_row(look_back),
    "inner_while_in_cond": each_row(sometimes(tnp.checkpoint(relax))),
    "inner_while_in_for": each_row(
        lambda i, c: tnp.fori_loop(0, 2, lambda j, u: relax(i - j, u), c)
    ),
    "two_inner_whiles": each_row(between_updates),
    "while_in_while": until_done(relax),
    "double_buffer": double_buffer,
}


@eager_and_compiled
@pytest.mark.parametrize("name", LOOPS)
def test_gradient_of_a_loop_over_rows_is_right(wrap, name):
    x, direction = sample(300, 8), np.cos(sample(300, 8))

    def f(x):
        return tnp.sin(LOOPS[name](x)).sum()

    slope = tnp.vdot(wrap(tnp.grad(f))(tnp.asarray(x)), direction)
    np.testing.assert_allclose(slope, tnp.jvp(f, (x,), (direction,))[1], rtol=1e-9)


@pytest.mark.parametrize("name", LOOPS)
@pytest.mark.parametrize("dtype", ["float16", "float64"])
def test_gradient_of_a_loop_over_rows_is_linear(name, dtype):
    slope = tnp.grad(lambda x: LOOPS[name](x).sum())
    few, many = (tnp.asarray(sample(rows, 8, dtype=dtype)) for rows in (400, 4000))
    assert largest(slope, many) <= 11 * largest(slope, few)
    assert work(slope, many) <= 12 * work(slope, few)


def from_all(i, c):
    return c.at[i].set(tnp.tanh(c.T @ c[:, 0] / c.size))


def from_columns(i, c):
    return tnp.fori_loop(0, 2, lambda j, u: u.at[i, j].set(tnp.sin(u[:, j]).mean()), c)


@pytest.mark.parametrize("body", [from_all, sometimes(from_all), from_columns])
def test_a_loop_that_reads_far_more_than_it_writes_keeps_only_what_it_overwrites(body):
    x, direction = sample(60, 8), np.cos(sample(60, 8))

    def f(x):
        return tnp.sin(each_row(body)(x)).sum()

    assert largest(tnp.grad(f), x) <= 2 * x.size
    slope, change = tnp.jvp(tnp.grad(f), (x,), (direction,))
    np.testing.assert_allclose(tnp.vdot(slope, direction), tnp.jvp(f, (x,), (direction,))[1])
    again = tnp.grad(lambda y: tnp.vdot(tnp.grad(f)(y), direction))(x)
    np.testing.assert_allclose(again, change, atol=1e-12)
    np.testing.assert_allclose(tnp.vmap(tnp.grad(f))(np.stack([-x, x]))[1], slope)


def test_the_windows_that_a_loop_slices_from_an_argument_are_not_kept():
    def f(x, weights):
        return tnp.fori_loop(0, 90, lambda i, total: total + (x[i : i + 11] ** 2) @ weights, 0.0)

    x, weights = tnp.asarray(sample(100)), sample(11)
    check(tnp.grad(f, 1)(x, weights), np.correlate(sample(100) ** 2, np.ones(90)))
    assert largest(tnp.grad(f, (0, 1)), x, weights) == x.size


def test_a_nest_of_while_loops_makes_its_checkpoints_once():
    text = tnp.function(tnp.grad(lambda x: LOOPS["while_in_while"](x).sum())).ir(sample(400, 8))
    indents = re.findall(r"( +)\S+ = ndarray.broadcast .* -> tensor<32x400x8x", text)
    assert indents == ["    "]


def test_reversing_a_double_buffer_copies_no_more_than_for_two_that_stay():
    def two_that_stay(x):
        def turn(i, a, b):
            return i + 1, a.at[i].set(tnp.sin(b[i - 1]) * a[i]), b.at[i].multiply(a[i])

        _, a, b = tnp.while_loop(lambda s: s[0] < len(x), lambda s: turn(*s), (0, x, x / 2))
        return a + 2 * b

    def copies(f):
        code = tnp.function(tnp.grad(lambda x: f(x).sum())).ir(sample(400, 8), stage="llvm")
        return len(re.findall(r"call void @llvm.memcpy.* 25600,", code))

    assert copies(double_buffer) <= copies(two_that_stay)


@pytest.mark.parametrize("name", ["cond", "two_conds", "loop_in_cond"])
def test_map_of_a_loop_over_rows_is_linear(name):
    few, many = (tnp.asarray(sample(3, rows, 8)) for rows in (400, 4000))
    assert work(tnp.vmap(LOOPS[name]), many) <= 12 * work(tnp.vmap(LOOPS[name]), few)


def test_map_of_a_loop_whose_iterations_differ_is_linear():
    f = tnp.vmap(lambda c: tnp.fori_loop(0, len(c) - c[0, 0].astype(int), step, c))
    few, many = (tnp.asarray(sample(3, rows, 8)) for rows in (400, 4000))
    assert work(f, many) <= 12 * work(f, few)


def test_rows_that_are_read_one_by_one_get_their_gradients_at_once():
    slope = tnp.grad(lambda x: sum(tnp.sin(row).sum() for row in x))
    x = sample(100, 8)
    check(slope(x), np.cos(x))
    assert tnp.function(slope).ir(x).count("-> tensor<100x8x") < 5


def test_picking_an_element_of_each_row_makes_no_second_table():
    labels = np.arange(100) * 7
    slope = tnp.function(tnp.grad(lambda x: x[np.arange(100), labels].sum()))
    text = slope.ir(tnp.ones((100, 1000), "float32"))
    # The first branch is for indices that repeat, and its constants are hoisted.
    usual = re.sub(r"(?s:ndarray.cond.*} else)|ndarray.constant.*", "", text)
    assert "f64" not in usual
    assert max(sizes_in(" ".join(re.findall(r"tensor<\S*i64>", usual)))) < 2000


def look_up(carry):
    x, table = carry
    return x + table[x.astype(int) % len(table)], table


PASSING = {
    "while": lambda c: tnp.while_loop(lambda c: c[0] < 50, look_up, c),
    "for": lambda c: tnp.fori_loop(0, 3, lambda _, c: look_up(c), c),
    "traced_bounds": lambda c: tnp.fori_loop(0, c[0].astype(int), lambda _, c: look_up(c), c),
    "scan": lambda c: tnp.scan(lambda c, _: (look_up(c), None), c, tnp.arange(3))[0],
    "cond": lambda c: tnp.cond(c[0] > 3, look_up, lambda c: c, c),
    "nested": lambda c: tnp.while_loop(
        lambda c: c[0] < 50, lambda c: tnp.cond(c[0] > 3, tnp.checkpoint(look_up), look_up, c), c
    ),
}


@pytest.mark.parametrize("name", PASSING)
def test_a_table_that_passes_through_gets_no_rows(name):
    def row(x, table):
        return look_up(PASSING[name]((x, table)))[0]

    xs, table = tnp.asarray(sample(30)), tnp.asarray(sample(1000))
    mapped = tnp.vmap(row, (0, None))
    check(mapped(xs, table), tnp.stack([row(x, table) for x in xs]))
    assert largest(mapped, xs, table) == table.size


def test_a_table_that_all_rows_change_alike_gets_no_rows():
    def row(x, table):
        return tnp.while_loop(lambda c: c[0] < 50, lambda c: look_up((c[0], c[1] + 1)), (x, table))[
            0
        ]

    assert largest(tnp.vmap(row, (0, None)), sample(30), sample(1000)) == 1000


@eager_and_compiled
def test_a_custom_rule_does_not_repeat_a_shared_operand(wrap):
    a, sides = sample(20, 10), sample(20, 7)

    def mapped(a, sides):
        return tnp.vmap(lambda b: tnp.linalg.lstsq(a, b)[0], 1, 1)(sides)

    def as_columns(a, sides):
        return tnp.linalg.lstsq(a, sides)[0]

    def slopes(solve):
        return tnp.grad(lambda a, sides: tnp.sin(solve(a, sides)).sum(), (0, 1))

    np.testing.assert_allclose(wrap(mapped)(a, sides), as_columns(a, sides), atol=1e-12)
    for actual, expected in zip(
        wrap(slopes(mapped))(a, sides), slopes(as_columns)(a, sides), strict=True
    ):
        np.testing.assert_allclose(actual, expected, atol=1e-12)
    for f in mapped, slopes(mapped):
        factored = re.findall(r'call "lapack.* : \(tensor<(\S+)>\)', tnp.function(f).ir(a, sides))
        assert factored
        assert all(shape.count("x") == 2 for shape in factored)


def with_rule(f):
    """`f`, with its own pullback as a custom rule."""
    custom = tnp.custom_vjp(f)
    custom.defvjp(lambda *xs: (f(*xs), xs), lambda xs, ct: tnp.vjp(f, *xs)[1](ct))
    return custom


def by_hand(w, x):
    layer = tnp.custom_vjp(lambda w, x: w @ x)
    layer.defvjp(
        lambda w, x: (w @ x, (w, x)),
        lambda kept, ct: (-tnp.outer(kept[1], tnp.clip(ct, -9, 9)).T / -1, ct @ kept[0]),
    )
    return layer(w, x)


def product(w, x):
    return w @ x


def embedding(w, x):
    return w[(x[:2] * 7).astype(int) % len(w)].sum(0) * x


def two_uses(w, x):
    return w.T @ tnp.sin(w @ x)


SHARING = {
    "by_hand": (by_hand, product),
    "product": (with_rule(product), product),
    "embedding": (with_rule(embedding), embedding),
    "two_uses": (with_rule(two_uses), two_uses),
}


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("name", SHARING)
def test_a_custom_rule_makes_one_cotangent_of_a_shared_operand(name, masked):
    w, xs = tnp.asarray(sample(20, 30) / 50), tnp.asarray(sample(100, 30))

    def slopes(layer):
        def row(w, x):
            def loss():
                return tnp.sin(layer(w, x)).sum()

            return tnp.cond(x[0] > 4, loss, x.sum) if masked else loss()

        return tnp.grad(lambda w, xs: tnp.vmap(row, (None, 0))(w, xs).sum(), (0, 1))

    custom, plain = map(slopes, SHARING[name])
    for actual, expected in zip(custom(w, xs), plain(w, xs), strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-9)
    assert largest(custom, w, xs) <= 2 * xs.size


def chain(depth):
    def f(x):
        if depth == 0:
            return x
        return tnp.cond(x > depth, lambda: tnp.sin(x), lambda: chain(depth - 1)(x))

    return f


@pytest.mark.parametrize("transform", [tnp.grad, lambda f: lambda x: tnp.vmap(f)(x[None])])
def test_nested_branches_make_a_program_of_linear_size(transform):
    few, many = (tnp.function(transform(chain(n))).ir(tnp.ones(())).count("\n") for n in (5, 50))
    assert many <= 11 * few


def gauss_seidel(a):
    for i in range(1, len(a)):
        for j in range(1, len(a)):
            a[i, j] = tnp.sin(a[i - 1, j]) * a[i, j - 1] + a[i, j]
    return a.sum()


def factorization(a):
    for i in range(len(a)):
        for j in range(i):
            a[i, j] = (a[i, j] - a[i, :j] @ a[:j, j]) / a[j, j]
    return a.sum()


def clipping(a):
    for i in range(1, len(a)):
        for j in range(len(a)):
            if a[i, j] > a[i - 1, j]:
                a[i, j] = tnp.sqrt(a[i, j] * a[i - 1, j])
    return a.sum()


@pytest.mark.parametrize("f", [gauss_seidel, factorization, clipping])
def test_the_gradient_of_pythons_loop_keeps_only_the_overwritten_elements(f):
    a = sample(200, 200)
    assert largest(tnp.grad(f), a) <= 2 * a.size
    small = tnp.array(sample(12, 12) / 9 + 4 * np.eye(12))
    np.testing.assert_allclose(tnp.function(tnp.grad(f))(small), tnp.grad(f)(small), rtol=1e-9)
