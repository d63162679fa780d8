"""The note that says which line an error of compiled code comes from."""

import numpy as np
import pytest
from helpers import eager_and_compiled

import tnp


def body_line(f, offset=1):
    return f"at {__file__}:{f.__code__.co_firstlineno + offset}"


def note_of(error, f, *args):
    with pytest.raises(error) as caught:
        f(*map(tnp.asarray, args))
    (note,) = caught.value.__notes__
    assert __file__ not in str(caught.value)
    return note


def pick(x, i):
    return x[i] * x[0]


def pick_elsewhere(x, i):
    return x[i] * x[0]


CONTEXTS = {
    "function": tnp.function,
    "loop": lambda f: lambda x, i: tnp.fori_loop(0, 2, lambda _, y: y + f(x, i), 0.0),
    "cond": lambda f: lambda x, i: tnp.cond(i > 0, f, lambda x, _: x[0], x, i),
    "vmap": lambda f: lambda x, i: tnp.vmap(lambda j: f(x, j))(tnp.stack([0 * i, i])).sum(),
    "mapped loop": lambda f: (
        lambda x, i: tnp.vmap(
            lambda n: tnp.fori_loop(0, n, lambda j, y: y + f(x, j), 0.0),
        )(tnp.stack([0 * i, i])).sum()
    ),
}


@eager_and_compiled
@pytest.mark.parametrize("context", CONTEXTS.values(), ids=CONTEXTS)
@pytest.mark.parametrize("transform", [lambda f: f, tnp.grad], ids=["value", "grad"])
def test_each_caller_of_shared_code_gets_its_own_line(wrap, context, transform):
    for f in (pick, pick_elsewhere):
        assert body_line(f) in note_of(IndexError, wrap(transform(context(f))), [1.0, 2.0], 5)


def test_each_check_has_its_own_line_and_scope():
    def model(x, i):
        tnp.check(x[0] > 0, "must be positive")
        with tnp.named_scope("lookup"):
            return x[i]

    f = tnp.function(model)
    assert note_of(ValueError, f, [-1.0], 0).endswith(f"{body_line(model)} in model")
    with tnp.named_scope("step"):
        note = note_of(IndexError, f, [1.0], 1)
    assert note.endswith(f"{body_line(model, 3)} in step/model/lookup")


@eager_and_compiled
def test_an_error_in_a_backward_pass(wrap):
    def backward(_, cotangent):
        tnp.check(cotangent > 0, "must be positive")
        return (cotangent,)

    f = tnp.custom_vjp(lambda x: x)
    f.defvjp(lambda x: (x, None), backward)
    note = note_of(ValueError, wrap(tnp.grad(lambda x: -f(x))), 1.0)
    assert body_line(backward) in note
    assert note.endswith("in the backward pass")


@pytest.mark.parametrize("size", [2, 20])
def test_an_error_of_lapack(size):
    def invert(a):
        return tnp.linalg.inv(a)

    singular = np.zeros((size, size))
    assert body_line(invert) in note_of(np.linalg.LinAlgError, tnp.function(invert), singular)


@eager_and_compiled
def test_an_exception_of_a_callback(wrap):
    def refuse(_):
        raise KeyError("no")

    def step(_, x):
        return tnp.pure_callback(refuse, tnp.Spec((), "float64"), x)

    assert body_line(step) in note_of(KeyError, wrap(lambda x: tnp.fori_loop(0, 2, step, x)), 1.0)


def test_an_error_with_a_traceback_of_its_own_gets_no_note():
    with pytest.raises(IndexError) as caught:
        pick(tnp.ones(2), tnp.asarray(5))
    assert not hasattr(caught.value, "__notes__")
