"""`debug.nans`, `debug.eager` and `named_scope`."""

import concurrent.futures
import contextlib
import inspect
import re

import numpy as np
import pytest
from helpers import check, eager_and_compiled

import tnp
from tnp import debug, linalg, special

INF = float("inf")


def line_of(f, text):
    """The file and the line of the first line of `f` that holds `text`."""
    lines, first = inspect.getsourcelines(f)
    return f"{__file__}:{first + next(i for i, line in enumerate(lines) if text in line)}"


def nan_error(f, *args):
    with pytest.raises(FloatingPointError) as caught, debug.nans():
        f(*map(tnp.asarray, args))
    return str(caught.value)


def root(x):
    doubled = 2 * x
    return tnp.sqrt(doubled) + 1


def rows(f):
    return lambda x: tnp.scan(lambda carry, row: (carry, f(row)), 0.0, x)[1]


# Each applies an elementwise function, to all elements of a vector.
CONTEXTS = {
    "plain": lambda f: f,
    "cond": lambda f: lambda x: tnp.cond(x[0] < 9, f, tnp.exp, x),
    "switch": lambda f: lambda x: tnp.switch((x[0] < 9) * 2, [tnp.exp, tnp.sin, f], x),
    "fori_loop": lambda f: lambda x: tnp.fori_loop(0, 2, lambda _, y: y + f(x), x),
    "while_loop": lambda f: (
        lambda x: tnp.while_loop(lambda c: c[0] < 2, lambda c: (c[0] + 1, c[1] + f(x)), (0, x))[1]
    ),
    "scan": rows,
    "map_fn": lambda f: lambda x: tnp.map_fn(f, x),
    "vmap": tnp.vmap,
    "mapped cond": lambda f: tnp.vmap(lambda x: tnp.cond(x < 3, f, tnp.exp, x)),
    "checkpoint": tnp.checkpoint,
    "function": tnp.function,
}
in_each_context = pytest.mark.parametrize("context", CONTEXTS.values(), ids=CONTEXTS)


def gradient_of(f):
    return tnp.grad(lambda x: tnp.sum(f(x)))


@eager_and_compiled
@in_each_context
def test_a_nan_has_its_operation_and_line(wrap, context):
    for f in (context(root), gradient_of(context(root))):
        message = nan_error(wrap(f), [4.0, -1.0])
        assert message.startswith("sqrt: made a NaN")
        assert line_of(root, "sqrt") in message
        assert "backward" not in message


def flat_root(x):
    y = tnp.sqrt(x)
    return y * x


@eager_and_compiled
@in_each_context
def test_a_nan_in_a_backward_pass(wrap, context):
    f = wrap(gradient_of(context(flat_root)))
    message = nan_error(f, [4.0, 0.0])
    assert message.startswith("sqrt: made a NaN")
    assert line_of(flat_root, "sqrt") in message
    assert message.endswith("in the backward pass")
    with debug.nans():
        checked = f(tnp.asarray([4.0, 1.0]))
    check(checked, f(tnp.asarray([4.0, 1.0])))


@eager_and_compiled
def test_a_nan_in_a_slope_belongs_to_the_backward_pass(wrap):
    message = nan_error(wrap(tnp.grad(lambda y: tnp.power(-2.0, y))), 2.0)
    assert re.fullmatch("power: .* in the backward pass", message)


@in_each_context
def test_a_quotient_is_told_from_its_derivative(context):
    f = tnp.function(gradient_of(context(lambda x: tnp.where(x > 0, (x + 1) / x, x))))
    assert re.fullmatch("divide: .* in the backward pass", nan_error(f, [1.0, 0.0]))
    f = tnp.function(gradient_of(context(lambda x: tnp.sin(x / x))))
    assert re.fullmatch("divide: (?!.*backward).*", nan_error(f, [1.0, 0.0]))


@eager_and_compiled
def test_a_formula_is_told_from_its_derivative(wrap):
    assert "backward" not in nan_error(wrap(tnp.grad(tnp.std)), [INF, 1.0])
    f = wrap(tnp.grad(lambda x: 0 * special.erfinv(x) ** 0))
    assert re.fullmatch("erfinv: .* in the backward pass", nan_error(f, 1.0))


@eager_and_compiled
def test_a_nan_in_a_custom_backward_function(wrap):
    f = tnp.custom_vjp(lambda x: x)
    f.defvjp(lambda x: (x, x), lambda x, cotangent: (tnp.log(x) * cotangent,))
    assert re.fullmatch("log: .* in the backward pass", nan_error(wrap(tnp.grad(f)), -1.0))


@eager_and_compiled
def test_a_nan_in_a_tangent(wrap):
    message = nan_error(wrap(lambda x: tnp.jvp(flat_root, (x,), (tnp.ones(()),))), 0.0)
    assert line_of(flat_root, "y * x") in message
    assert "backward" not in message


def test_a_checked_loop_updates_only_what_nothing_else_needs():
    def step(i, carry):
        a, b = carry
        return a.at[i].add(b[i - 1]).at[0].set(a[i]), b.at[i].set(a.at[i].add(1).sum() + a[0])

    x = tnp.arange(4.0) + 1
    f = tnp.value_and_grad(lambda x: tnp.sum(tnp.multiply(*tnp.fori_loop(1, 4, step, (x, x)))))
    with debug.nans():
        checked = f(x)
    tnp.tree.map(check, checked, f(x))
    check(x, [1.0, 2, 3, 4])

    def cancel(x):
        return tnp.fori_loop(0, 3, lambda i, a: a.at[0].add(x[i]), x)

    assert nan_error(cancel, [1.0, INF, -INF]).startswith("at.add: ")


def test_a_function_that_was_compiled_before_is_checked_but_not_traced_again():
    f, bad = tnp.function(root), tnp.asarray([-1.0])
    assert tnp.isnan(f(bad))
    assert nan_error(f, bad).endswith(f"{line_of(root, 'sqrt')} in root")
    assert tnp.isnan(f(bad))
    assert f.trace_count == 1


@eager_and_compiled
def test_the_first_nan_is_blamed_even_if_it_is_dropped(wrap):
    def f(x):
        first, second = tnp.log(x), tnp.sqrt(x)
        return tnp.where(x > 0, second * 2 + first, 0)

    assert nan_error(wrap(f), -1.0).startswith("log:")


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "complex64"])
def test_nans_of_each_dtype(dtype):
    assert nan_error(lambda x: x / x, tnp.zeros((2, 3), dtype).T).startswith("divide:")


@eager_and_compiled
@pytest.mark.parametrize(
    ("name", "f", "x"),
    [
        ("arccosh", tnp.arccosh, [0.0]),
        ("sum", tnp.sum, [INF, -INF]),
        ("matmul", lambda x: x @ x[::-1], [INF, 0.0]),
        ("mean", tnp.mean, np.zeros(0)),
        ("std", tnp.std, [INF, 1.0]),
        ("spacing", tnp.spacing, [INF]),
        ("logit", special.logit, [2.0]),
        ("digamma", special.digamma, [-1.0]),
        ("xlogy", lambda x: special.xlogy(x, x), [-1.0]),
        ("softmax", special.softmax, [-INF, -INF]),
        ("corrcoef", tnp.corrcoef, [[1.0, 1.0], [1.0, 2.0]]),
    ],
)
def test_the_name_is_what_the_user_called(wrap, name, f, x):
    assert nan_error(wrap(f), x).startswith(f"{name}: ")


HARMLESS = {
    "gammaln": (special.gammaln, [0.3, -2.5, 40.0]),
    "erfinv": (special.erfinv, [0.0, 0.5]),
    "logaddexp": (lambda x: tnp.logaddexp(x, x), [-INF, 1.0]),
    "xlogy": (lambda x: special.xlogy(x, x), [0.0, 1.0]),
    "norm": (linalg.norm, [0.0, 0.0]),
    "std": (tnp.std, [1.0, 1.0]),
    "prod": (tnp.prod, [0.0, 2.0, 0.0]),
    "power": (lambda x: x**x, [0.0, 2.0]),
    "interp": (lambda x: tnp.interp(x, [0.0, 1.0, 1.0], [1.0, 2.0, 3.0]), [0.5, 1.0]),
    "det": (linalg.det, [[0.0, 0.0], [0.0, 1.0]]),
    "untaken": (tnp.vmap(lambda x: tnp.cond(x > 0, tnp.log, tnp.exp, x)), [-1.0, 2.0]),
}


@eager_and_compiled
@pytest.mark.parametrize(("f", "x"), HARMLESS.values(), ids=HARMLESS)
def test_no_alarm_for_a_nan_that_tnp_drops_itself(wrap, f, x):
    with debug.nans():
        results = wrap(lambda x: (f(x), gradient_of(f)(x)))(tnp.asarray(x))
    assert not any(tnp.isnan(result).any() for result in results)


def test_no_alarm_for_the_zeros_of_a_jacobian():
    with debug.nans():
        for jacobian in (tnp.jacfwd, tnp.jacrev):
            check(jacobian(tnp.sqrt)(tnp.asarray([0.0, 4.0])), [[INF, 0], [0, 0.25]])


def test_samplers_raise_no_alarm_and_draw_the_same():
    def draw():
        rng = tnp.random.default_rng(0)
        return tnp.stack([rng.gamma(0.5, size=9), rng.random(9)])

    with debug.nans(), debug.eager():
        checked = draw()
    check(checked, draw())


@eager_and_compiled
def test_no_alarm_for_a_nan_that_was_given(wrap):
    def f(x):
        masked = tnp.where(tnp.arange(2) > 0, tnp.ones(2), np.nan)
        return tnp.log(x), tnp.nanmax(x[:1]), tnp.nanstd(x), tnp.spacing(x), masked * 2

    with debug.nans():
        assert all(tnp.isnan(y).any() for y in wrap(f)(tnp.asarray([np.nan, np.nan])))


def test_checking_does_not_make_anything_trace():
    halve = tnp.custom_jvp(lambda x: x / 2 if x > 0 else x)
    halve.defjvp(lambda primals, tangents: (primals[0], tangents[0]))
    with debug.nans():
        assert halve(tnp.asarray(2.0)) == 1
        assert tnp.checkpoint(lambda x: x / 2 if x > 0 else x)(tnp.asarray(2.0)) == 1


def test_scopes_nest_inside_tapes_and_belong_to_their_thread():
    x = tnp.asarray(0.0)
    with tnp.GradientTape() as tape, debug.nans():
        tape.watch(x)
        with debug.nans():
            y = 3 * x
        with pytest.raises(FloatingPointError):
            x / x
        with concurrent.futures.ThreadPoolExecutor() as pool:
            assert pool.submit(lambda: tnp.isnan(tnp.log(-1.0))).result()
    assert tape.gradient(y, x) == 3
    assert tnp.isnan(x / x)


def test_scalars_and_writes_are_checked_and_leave_tapes_working():
    def write(x):
        x -= x

    assert nan_error(lambda x: x[0] / x[1], [0.0, 0.0]).startswith("divide: ")
    assert nan_error(write, [INF, 1.0]).startswith("subtract: ")
    assert nan_error(lambda x: x @ x.T, [[INF, 0.0], [0.0, 1.0]]).startswith("matmul: ")
    check(tnp.grad(lambda x: x[0] * x[1])(tnp.asarray([2.0, 3.0])), [3.0, 2.0])


@pytest.mark.parametrize("scope", [debug.nans, debug.eager])
def test_a_scope_inside_a_trace_is_refused(scope):
    with pytest.raises(tnp.TracerError, match="open the scope around the call"):
        tnp.function(scope()(root))(tnp.ones(2))


@in_each_context
def test_eager_mode_shows_values_and_gives_the_same(context):
    seen = []

    def f(x):
        with contextlib.suppress(tnp.TracerError):
            seen.append(x.tolist())
        return x * tnp.sin(x)

    g, x = tnp.function(lambda x: tnp.value_and_grad(lambda x: context(f)(x).sum())(x)), [1.0, 2.0]
    expected = g(tnp.asarray(x))
    assert not seen
    with debug.eager():
        for result, wanted in zip(g(tnp.asarray(x)), expected, strict=True):
            check(result, wanted)
    still_traces = [CONTEXTS[name] for name in ("vmap", "mapped cond")]
    assert set(np.ravel(seen)) == (set() if context in still_traces else {1, 2})
    assert g.trace_count == 1


def test_eager_mode_runs_each_iteration_and_only_the_branch_that_is_taken():
    seen = []

    def note(label, value):
        seen.append((label, int(value)))
        return value

    with debug.eager():
        tnp.fori_loop(2, 4, lambda i, x: x + note("i", i), 0)
        tnp.fori_loop(0, 0, lambda i, x: x + note("never", i), 0)
        tnp.scan(lambda x, row: (x, note("row", row)), 0, tnp.arange(2), reverse=True)
        assert tnp.cond(False, None, lambda x: {"a": note("else", x)}, 7) == {"a": 7}
    assert seen == [("i", 2), ("i", 3), ("row", 1), ("row", 0), ("else", 7)]


def noisy(n):
    rng = tnp.random.default_rng(1)

    def step(x, _):
        own = tnp.random.default_rng(2).random() + rng.spawn(1)[0].random()
        inner = tnp.fori_loop(0, 2, lambda _, y: y + rng.random(), x)
        return inner + own, rng.random(2)

    last, ys = tnp.scan(step, rng.random(), length=3)
    return last, ys, tnp.while_loop(lambda x: x < n, lambda x: x + rng.random(), 0.0), rng.random()


@pytest.mark.parametrize(
    "f",
    [
        noisy,
        lambda n: tnp.scan(lambda c, x: (c + x, c), 0.0, tnp.ones(3, "float32") * n),
        lambda n: tnp.scan(lambda c, x: (c, {"y": x * n}), 0.0, tnp.ones((0, 2))),
        lambda n: tnp.fori_loop(0, n, lambda i, c: (c[0] + i, 1), (tnp.int8(1), tnp.uint8(0))),
        lambda n: (n, 1.5, {"twice": [2 * n]}),
    ],
    ids=["draws", "weak carry", "no rows", "narrow carry", "numbers"],
)
def test_eager_mode_keeps_types_and_draws(f):
    compiled = tnp.jit(f)
    with debug.eager():
        plain = compiled(3)
    tnp.tree.map(check, plain, compiled(3))


@pytest.mark.parametrize(
    ("error", "f"),
    [
        (TypeError, lambda x: tnp.fori_loop(0, 2, lambda _, y: y.astype("float32"), x)),
        (TypeError, lambda x: tnp.while_loop(lambda y: y[0] < 9, lambda y: y[:1], x)),
        (TypeError, lambda x: tnp.scan(lambda c, y: ((c, c), y), x, x)),
        (IndexError, lambda x: tnp.fori_loop(0, 3, lambda i, y: y + x[i], x)),
    ],
)
def test_eager_mode_keeps_errors(error, f):
    with pytest.raises(error) as compiled:
        tnp.function(f)(tnp.ones(2))
    with pytest.raises(error) as plain, debug.eager():
        tnp.function(f)(tnp.ones(2))
    assert str(plain.value) == str(compiled.value)


def test_eager_mode_keeps_what_writes_do():
    def write(x):
        x += 1
        return x

    def step(carry, row):
        return write(carry), write(row)

    def f(x, rows):
        x[0] = 5
        seen = tnp.zeros(2)
        tnp.fori_loop(0, 2, lambda i, _: seen.__setitem__(i, i + 1), None)
        return tnp.scan(step, x, rows), tnp.cond(x[0] > 0, write, write, x), seen

    def run():
        arguments = np.zeros(2), np.ones((2, 2))
        return tnp.function(f)(*arguments), tnp.tree.map(tnp.array, arguments)

    with debug.eager():
        plain = run()
    tnp.tree.map(check, plain, run())


def test_a_nan_in_a_write():
    def f(x):
        x[1:] -= x[:-1]

    for wrap in (lambda g: g, tnp.function):
        assert line_of(f, "-=") in nan_error(wrap(lambda x: [f(x), x][1]), [INF, INF])


def test_eager_mode_finds_nans_under_the_functions_name():
    with debug.eager():
        assert nan_error(tnp.function(root), -1.0).endswith(f"{line_of(root, 'sqrt')} in root")


def test_named_scopes_nest_with_functions():
    inner = tnp.function(tnp.named_scope("core")(root))

    @tnp.function
    def model(x):
        with tnp.named_scope("first"):
            x = inner(x)
        with tnp.named_scope("second"):
            return tnp.tanh(inner(-x))

    x = tnp.ones(2)
    with tnp.named_scope("caller"):
        assert nan_error(model, x).endswith(" in caller/model/second/root/core")
    assert nan_error(model, x).endswith(" in model/second/root/core")
    assert re.search(r'tanh.*"model/second"', model.ir(x, locations=True))
    assert "model/second" in model.explain(x)
    assert (model.trace_count, inner.trace_count) == (1, 1)


def test_named_scopes_may_end_in_any_order():
    first, second = tnp.named_scope("first"), tnp.named_scope("second")
    for scope in (first, second):
        scope.__enter__()
    for scope in (first, second):
        scope.__exit__(None, None, None)
    assert nan_error(root, -1.0).endswith(line_of(root, "sqrt"))
    with pytest.raises(ValueError, match="not empty"), tnp.named_scope(""):
        pass
    with pytest.raises(TypeError, match="named_scope: needs a str, got int"), tnp.named_scope(3):
        pass


def test_a_callback_that_makes_a_nan_goes_by_its_name():
    def spoil(a):
        return a * np.nan

    def f(x):
        return tnp.pure_callback(spoil, x, x)

    for g in (f, tnp.function(f)):
        assert nan_error(g, tnp.ones(2)).startswith("spoil: made a NaN")
