"""Errors are Python's own, point to the user's line, and leave the library working."""

import traceback

import numpy as np
import pytest
from helpers import check

import tnp

RUNNERS = {
    "eager": lambda f: f,
    "function": tnp.function,
    "jit": tnp.jit,
    "grad": tnp.grad,
    "vmap": tnp.vmap,
    "vectorized_map": lambda f: lambda x: tnp.vectorized_map(f, x),
    "nested": lambda f: tnp.function(tnp.vmap(tnp.grad(f))),
}


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda: tnp.ones(2) + tnp.ones(3), ValueError),
        (lambda: tnp.ones(6).reshape(4, -1), ValueError),
        (lambda: tnp.zeros(-1), ValueError),
        (lambda: tnp.zeros((1,) * 33), ValueError),
        (lambda: tnp.sum(tnp.ones(2), axis=1), ValueError),
        (lambda: tnp.stack([]), ValueError),
        (lambda: tnp.zeros(2.5), TypeError),
        (lambda: tnp.add(1), TypeError),
        (lambda: tnp.sum(tnp.ones(2), axes=0), TypeError),
        (lambda: -tnp.asarray([True]), TypeError),
        (lambda: tnp.ones(2)[2], IndexError),
        (lambda: tnp.ones(2, "uint8") + 256, OverflowError),
        (lambda: tnp.ones(2, "int32") * 2**31, OverflowError),
        (lambda: tnp.asarray([300], "uint8"), OverflowError),
        (lambda: tnp.asarray(2**63, "int64"), OverflowError),
        (lambda: tnp.ones(2, "int64") + 2**70, OverflowError),
        (lambda: tnp.exp(tnp.broadcast_to(1.0, (2**55,))), MemoryError),
    ],
)
def test_kind_of_error(mistake, error):
    with pytest.raises(error) as caught:
        mistake()
    assert caught.traceback[-1].frame.code.raw is mistake.__code__


def test_tracer_error_is_a_runtime_error():
    assert issubclass(tnp.TracerError, RuntimeError)


@pytest.mark.parametrize("runner", RUNNERS)
def test_traceback_ends_at_the_users_line(runner):
    def model(x):
        return tnp.matmul(x, tnp.ones((64, 2)))

    with pytest.raises(ValueError, match=r"matmul: inner sizes differ.*\(64, 2\)") as caught:
        RUNNERS[runner](model)(tnp.ones((2, 3)))
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.name, last.line) == ("model", "return tnp.matmul(x, tnp.ones((64, 2)))")


@pytest.mark.parametrize("runner", RUNNERS)
@pytest.mark.parametrize("kind", [type("Mine", (Exception,), {}), KeyboardInterrupt])
def test_users_exception_passes_through(runner, kind):
    error = kind("mine")
    pending = [error]

    def flaky(x):
        if pending:
            raise pending.pop()
        return tnp.sum(x * x)

    f, x = RUNNERS[runner](flaky), tnp.ones((2, 3))
    with pytest.raises(kind) as caught:
        f(x)
    assert caught.value is error
    check(x + x, np.full((2, 3), 2.0))
    check(f(x), RUNNERS[runner](lambda x: tnp.sum(x * x))(x))


def test_tape_lets_exceptions_out():
    with pytest.raises(KeyError), tnp.GradientTape():
        raise KeyError
