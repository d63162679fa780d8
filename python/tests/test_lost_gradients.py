"""A gradient is right, or its loss is an error: it never goes missing in silence."""

import copy
import functools
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.stats
from helpers import check, eager_and_compiled, eager_and_unconverted, unconverted

import tnp

CONVERSIONS = {
    "math": math.exp,
    "float": float,
    "complex": lambda x: complex(x).real,
    "scalar type": tnp.float64,
    "scipy": scipy.stats.norm.pdf,
    "asarray": np.asarray,
    "array of a list": lambda x: np.array([x, x])[0],
    "buffer": lambda x: np.frombuffer(memoryview(x))[0],
    "dlpack": np.from_dlpack,
    "pickle": lambda x: pickle.loads(pickle.dumps(x)),
    "cache": functools.lru_cache(lambda x: x),
    "missing function": lambda x: np.busday_count(x, x),
    "arange": lambda x: tnp.arange(x, x + 2.5).sum(),
    "mgrid": lambda x: tnp.mgrid[x : x + 2.5].sum(),
    "ddof": lambda x: tnp.var(tnp.arange(4.0), ddof=x),
    "ord": lambda x: tnp.linalg.norm(tnp.arange(3.0), ord=x),
    "rcond": lambda x: tnp.linalg.lstsq(tnp.eye(2), tnp.ones(2), x)[0].sum(),
}
conversions = pytest.mark.parametrize("convert", CONVERSIONS.values(), ids=CONVERSIONS)


def by_tape(f):
    def gradient(x):
        x = tnp.asarray(x)
        with tnp.GradientTape() as tape:
            tape.watch(x)
            y = f(x)
        return tape.gradient(y, x)

    return gradient


def by_jvp(f):
    return lambda x: tnp.jvp(f, (x,), (1.0,))[1]


derivatives = pytest.mark.parametrize("derivative", [tnp.grad, by_jvp, tnp.jacrev, by_tape])


@eager_and_unconverted
@derivatives
@conversions
def test_an_implicit_conversion_is_an_error(wrap, derivative, convert):
    # The point is a constant, so that a trace could read it.
    with pytest.raises(tnp.TracerError, match=r"being differentiated.*stop_gradient"):
        wrap(lambda: derivative(lambda x: x * convert(x))(1.0))()


@derivatives
@conversions
def test_converted_code_carries_the_gradient_or_refuses(derivative, convert):
    def f(x):
        return tnp.real(x * convert(x))

    try:
        slope = tnp.function(lambda: derivative(f)(1.0))()
    except tnp.TracerError as error:
        assert "being differentiated" in str(error)
    else:
        assert slope == pytest.approx((f(1 + 1e-6) - f(1 - 1e-6)).item() / 2e-6)


@derivatives
def test_a_python_float_carries_a_gradient_through_a_loop(derivative):
    def power(x):
        result, factor = 1.0, float(x)
        for _ in range(20):
            result *= factor
        return result

    assert derivative(lambda x: tnp.function(lambda: power(x))())(1.0) == 20
    assert tnp.function(lambda: derivative(power)(1.0))() == 20


@pytest.mark.parametrize(
    "inside",
    [
        lambda body: unconverted(body)(),
        lambda body: tnp.cond(True, body, body),
        lambda body: tnp.fori_loop(0, 2, lambda i, c: c + body(), 0.0),
        lambda body: tnp.vmap(lambda row: row * body())(tnp.ones(2)).sum(),
        lambda body: tnp.checkpoint(body)(),
    ],
)
@pytest.mark.parametrize("read", [float, lambda x: float(2 * x)])
def test_a_trace_does_not_hide_a_conversion(inside, read):
    with pytest.raises(tnp.TracerError, match="being differentiated"):
        tnp.grad(lambda x: x * inside(lambda: read(x)))(1.0)
    assert tnp.grad(lambda x: x * inside(lambda: read(tnp.stop_gradient(x))))(1.0) > 0


@pytest.mark.parametrize(
    "read", [math.exp, lambda w: np.exp(np.asarray(w)), lambda w: math.exp(w * 1)]
)
def test_a_trace_that_converted_an_array_refuses_its_gradient_later(read):
    w = tnp.asarray(0.0)
    f = tnp.function(lambda x: x * read(w))
    assert f(tnp.asarray(2.0)) == 2
    with tnp.GradientTape() as tape:
        tape.watch(w)
        with pytest.raises(tnp.TracerError, match="being differentiated"):
            f(tnp.asarray(2.0))


@eager_and_compiled
def test_values_can_still_be_logged_and_branched_on(wrap):
    def f(x):
        seen.extend([x.item(), x.numpy(), x.tolist(), int(x), bool(x), math.floor(x), round(x)])
        seen.extend([f"{x:.1f}", str(x), float(x > 0), float(tnp.stop_gradient(x))])
        return copy.deepcopy(x) * x

    seen = []
    assert wrap(lambda: tnp.grad(f)(1.5))() == 3
    assert seen == [1.5, 1.5, 1.5, 1, True, 1, 2, "1.5", "1.5", 1, 1.5]


def test_conversions_work_again_when_recording_stops():
    value, _ = tnp.value_and_grad(tnp.square)(3.0)
    x = tnp.asarray(3.0)
    with tnp.GradientTape() as tape:
        tape.watch(x)
        y = x * x
        with tape.stop_recording():
            assert float(y) == 9
    assert (float(value), np.asarray(y), float(tape.gradient(y, x))) == (9, 9, 6)


@eager_and_compiled
def test_fromiter_keeps_gradients(wrap):
    def f(v):
        return tnp.fromiter((u * u for u in v), float).sum()

    check(wrap(tnp.grad(f))(tnp.asarray([1.0, 2.0])), [2.0, 4.0])
    with pytest.raises(ValueError, match="too short"):
        tnp.fromiter(tnp.ones(2), float, 3)


@eager_and_compiled
@pytest.mark.parametrize("derivative", [tnp.grad, by_jvp, tnp.jacfwd, tnp.hessian])
def test_a_derivative_needs_a_float(wrap, derivative):
    with pytest.raises(TypeError, match="needs a float"):
        wrap(lambda: derivative(tnp.sin)(0))()


def elsewhere(f, *args):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(f, *args).result()


WORK = {
    "operator": lambda x: x * 1,
    "formula": lambda x: tnp.logaddexp(x, x),
    "compiled": tnp.function(lambda x: x * x),
    "captured": lambda x: tnp.function(lambda: x * x)(),
    "loop": lambda x: tnp.fori_loop(0, 2, lambda i, c: c * x, 1.0),
    "gradient": tnp.grad(lambda x: x**3),
}


@derivatives
@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
def test_work_on_another_thread_is_an_error(derivative, work):
    work(tnp.asarray(2.0))
    with pytest.raises(tnp.TracerError, match="another thread"):
        derivative(lambda x: x + tnp.sin(elsewhere(work, x)))(tnp.asarray(2.0))
    assert derivative(lambda x: x + elsewhere(work, tnp.stop_gradient(x)))(2.0) == 1


def test_another_thread_cannot_convert_what_grad_follows():
    with pytest.raises(tnp.TracerError, match="being differentiated"):
        tnp.grad(lambda x: x * elsewhere(math.exp, x))(1.0)
    assert tnp.grad(lambda x: x * elsewhere(x.item))(3.0) == 3


def test_other_threads_may_use_a_watched_array_for_their_own_ends():
    w = tnp.asarray(3.0)
    with tnp.GradientTape() as tape:
        tape.watch(w)
        assert elsewhere(lambda: float(w * w)) == 9
        assert elsewhere(by_tape(tnp.square), w) == 6
        y = w * w * elsewhere(tnp.ones, ())
    assert tape.gradient(y, w) == 6


@eager_and_compiled
def test_a_tape_sees_that_one_result_was_computed_from_another(wrap):
    def network(v):
        hidden = 2 * v
        return hidden, (hidden * hidden).sum()

    x = tnp.asarray([1.0, 2.0])
    with tnp.GradientTape() as tape:
        tape.watch(x)
        hidden, y = wrap(network)(x)
    check(tape.gradient(y, hidden), [4.0, 8.0])


@eager_and_compiled
@pytest.mark.parametrize("jacobian", [tnp.jacfwd, tnp.jacrev])
def test_a_jacobian_keeps_imaginary_parts(wrap, jacobian):
    check(wrap(jacobian(tnp.fft.fft))(tnp.ones(3)), np.fft.fft(np.eye(3)))
    check(wrap(jacobian(lambda z: abs(z) ** 2))(tnp.asarray(1 + 2j)), 2 + 4j)
    check(wrap(tnp.hessian(lambda t: tnp.exp(1j * t)))(tnp.asarray(1.0)), -np.exp(1j))


def test_an_integer_takes_no_tangent():
    with pytest.raises(TypeError, match="needs a float"):
        tnp.jvp(tnp.multiply, (2, 3.0), (1.0, 0.0))
    assert tnp.jvp(tnp.multiply, (2, 3.0), (0.0, 1.0))[1] == 2
