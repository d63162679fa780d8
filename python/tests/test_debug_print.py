"""`debug.print` and `debug.callback` run once each time that the program gets to them."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled

import tnp


class Log(list):
    """The numbers that its calls have shown. A call gives its argument back."""

    def __call__(self, x):
        tnp.debug.callback(lambda value: self.append(value.item()), x)
        return x


@eager_and_compiled
def test_prints_in_order_on_each_call(wrap, capsys):
    def noisy(x):
        tnp.debug.print("start")
        tnp.debug.print("{} {word} {mean:.2f} {{}}", x, word="has", mean=x.mean())
        tnp.debug.print("{} {}", {"first": x[0]}, x[1] / 10)
        return x

    f = wrap(noisy)
    for _ in range(2):
        f(tnp.asarray([0.0, 1.0], "float32"))
        lines = ["start", "[0. 1.] has 0.50 {}", "{'first': array(0., dtype=float32)} 0.1"]
        assert capsys.readouterr().out.splitlines() == lines


def test_mistakes_are_errors():
    with pytest.raises(TypeError, match="needs a format first, got ndarray"):
        tnp.debug.print(tnp.ones(2))
    with pytest.raises(TypeError, match=r"debug\.callback: needs a function first, got str"):
        tnp.debug.callback("{}", 1)
    with pytest.raises(IndexError, match=r"debug\.print: needs an argument for the field \{1\}"):
        tnp.function(lambda x: tnp.debug.print("{} {}", x))(tnp.ones(2))


def test_a_format_applies_to_each_element(capsys):
    tnp.function(lambda x: tnp.debug.print("{:.2f}", x / 3))(tnp.asarray([[1.0, 2.0], [3.0, 4.0]]))
    assert capsys.readouterr().out == "[[0.33 0.67]\n [1.00 1.33]]\n"


@eager_and_compiled
def test_prints_come_before_a_later_error_and_not_after_it(wrap):
    log = Log()
    with pytest.raises(IndexError):
        wrap(lambda i: log(tnp.arange(3)[log(i)]))(tnp.asarray(7))
    assert log == [7]


def with_jvp(f):
    custom = tnp.custom_jvp(f)
    custom.defjvp(lambda p, t: (custom(*p), 2 * p[0] * t[0]))
    return custom


def until_large(f):
    return lambda x: tnp.while_loop(lambda y: y < 50, f, x)


# Each squares its argument one or more times with `f`, which shows the numbers that follow.
PROGRAMS = {
    "plain": (lambda f: f, [2]),
    "unused": (lambda f: lambda x: (f(x), tnp.checkpoint(f)(x), x * x)[2], [2, 2]),
    "cond": (lambda f: lambda x: tnp.cond(x > 0, f, lambda y: f(-y), x), [2]),
    "checkpoint": (lambda f: tnp.checkpoint(lambda x: tnp.checkpoint(f)(f(x))), [2, 4]),
    "for": (lambda f: lambda x: f(tnp.fori_loop(0, 2, lambda _, y: f(y), x)), [2, 4, 16]),
    "while": (until_large, [2, 4, 16]),
    "custom": (with_jvp, [2]),
    "nest": (
        lambda f: tnp.checkpoint(
            until_large(lambda x: tnp.scan(lambda y, _: (with_jvp(f)(y), y), x, length=2)[0])
        ),
        [2, 4, 16, 256],
    ),
}
DERIVATIVES = {
    "none": lambda f: f,
    "grad": tnp.grad,
    "jvp": lambda f: lambda x: tnp.jvp(f, (x,), (x,))[1],
    "hessian": tnp.hessian,
}


@eager_and_compiled
@pytest.mark.parametrize("derivative", DERIVATIVES.values(), ids=DERIVATIVES)
@pytest.mark.parametrize(("program", "shown"), PROGRAMS.values(), ids=PROGRAMS)
def test_a_derivative_neither_repeats_nor_notices_a_print(wrap, derivative, program, shown):
    log, x = Log(), tnp.asarray(2.0)
    result = wrap(derivative(program(lambda x: log(x) * x)))(x)
    assert log == shown
    check(result, derivative(program(lambda x: x * x))(x))


@eager_and_compiled
@pytest.mark.parametrize("around", [lambda f: f, tnp.checkpoint, until_large])
def test_a_rule_shows_each_pass_once(wrap, around):
    forward, backward = Log(), Log()
    square = tnp.custom_vjp(lambda x: x * x)
    square.defvjp(lambda x: (x * x, forward(x)), lambda x, g: (2 * x * backward(g),))
    check(wrap(tnp.grad(lambda x: 3 * around(square)(x)))(tnp.asarray(8.0)), 48.0)
    assert (forward, backward) == ([8], [3])


@eager_and_compiled
def test_what_is_only_shown_needs_no_derivative(wrap):
    log = Log()
    step = tnp.checkpoint(lambda x: (log(tnp.pure_callback(np.negative, x, x)), x * x)[1])
    check(wrap(tnp.grad(step))(tnp.asarray(3.0)), 6.0)
    assert log == [-3]


@eager_and_compiled
@pytest.mark.parametrize("derivative", [lambda f: f, tnp.grad], ids=["plain", "grad"])
def test_a_map_prints_for_each_row_that_gets_there(wrap, derivative):
    log = Log()

    def row(x):
        log(tnp.asarray(0))
        y = tnp.cond(x > 1, lambda: log(tnp.asarray(-1.0)) * log(-x), lambda: x)
        return tnp.while_loop(lambda y: y < 4, lambda y: 2 * log(y), y)

    x = np.array([1.0, 2.0, 5.0])
    expected = [0, 0, 0, -1, -1, -2, -5, 1, 2, 2]
    wrap(tnp.vmap(derivative(row)))(x)
    assert log == expected
    wrap(derivative(lambda x: tnp.vmap(row)(x).sum()))(x)
    assert log == expected * 2
    wrap(tnp.vmap(derivative(row)))(x[:0])
    assert log == expected * 2


def test_a_print_does_not_hide_a_constant_from_the_trace():
    log = Log()
    f = tnp.function(lambda x: x[: int(tnp.fori_loop(0, 2, lambda i, n: n + log(i), 1))])
    check(f(np.ones(5)), np.ones(2))
    assert log == [0, 1]
