"""Holds a function that is traced once against NumPy, for many arguments."""

import numpy as np
import pytest
from helpers import check

import tnp

# Every axis of each argument is open, or none is.
static_and_open = pytest.mark.parametrize("is_open", [False, True], ids=["static", "open"])


def traced_once(function, example, is_open):
    if not is_open:
        return tnp.function(function)
    specs = [tnp.Spec((None,) * np.ndim(x), np.asarray(x).dtype) for x in example]
    return tnp.function(function, input_signature=specs)


def agrees(function, calls, is_open=True, reference=None):
    """`function(module, *arrays)` gives, writes and raises the same with tnp as with NumPy."""
    calls = [[np.array(x) for x in call] for call in calls]
    compiled = traced_once(lambda *arrays: function(tnp, *arrays), calls[0], is_open)
    for call in calls:
        given = [tnp.array(x) for x in call]
        try:
            expected = (reference or function)(np, *call)
        except (IndexError, ValueError) as error:
            with pytest.raises(type(error)):
                compiled(*given)
            continue
        actual = compiled(*given)
        leaves = tnp.tree.leaves([actual, given]), tnp.tree.leaves([expected, call])
        for found, wanted in zip(*leaves, strict=True):
            check(found, wanted)
    assert compiled.trace_count == 1


def differences(function, x, *others):
    """The gradient of `function(np, x, *others)`, by complex steps."""
    gradient = np.zeros_like(x)
    for position in np.ndindex(x.shape):
        moved = x.astype(complex)
        moved[position] += 1e-30j
        gradient[position] = np.imag(function(np, moved, *others)) / 1e-30
    return gradient


def gradient_agrees(function, calls, is_open=True):
    def gradient(m, x, *others):
        return tnp.grad(lambda y: function(m, y, *others))(x)

    agrees(gradient, calls, is_open, lambda _, *arrays: differences(function, *arrays))
