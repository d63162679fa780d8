"""`reduce_retracing` saves traces, and changes nothing else."""

import math
import warnings

import numpy as np
import pytest
from helpers import check, sample

import tnp


def test_opens_the_axes_that_have_changed():
    f = tnp.function(lambda x: x - x.mean(0), reduce_retracing=True)
    for shape, traces in [((4, 3), 1), ((5, 3), 2), ((99, 3), 2), ((6, 2), 3), ((7, 9), 3)]:
        check(f(sample(*shape)), tnp.function(f.__wrapped__)(sample(*shape)))
        assert f.trace_count == traces


def test_jit_takes_it_too():
    f = tnp.jit(lambda x, scale: x * scale, reduce_retracing=True)
    for n in range(2, 12):
        check(f(sample(n), n), sample(n) * n)
    assert f.trace_count == 2


def test_the_warning_about_many_traces_names_it():
    f = tnp.function(tnp.sin)
    with pytest.warns(match="reduce_retracing"):
        for n in range(7):
            f(sample(n))


def caught(x, y):
    try:
        return x + y[1:]
    except ValueError:
        return x


# Each is code that was written for Python's own integers.
PROGRAMS = {
    "broadcast": lambda x, y: x + y,
    "caught error": caught,
    "squeeze": lambda x, y: tnp.squeeze(x),
    "len": lambda x, y: x * len(y),
    "range": lambda x, y: sum((x[i] for i in range(x.shape[0])), tnp.zeros(())),
    "rows": lambda x, y: tnp.array([0.0, *x]),
    "table": lambda x, y: x * {0: 3, 1: 4, 2: 5}.get(x.shape[0], 6),
    "equal shapes": lambda x, y: x if x.shape == y.shape else -x,
    "isinstance": lambda x, y: x * isinstance(x.shape[0], int),
    "type": lambda x, y: x * (type(x.size) is int),
    "text": lambda x, y: x * len(f"{x.shape} {10 ** x.shape[0]} {y.size:3d}"),
    "math": lambda x, y: x * math.sqrt(x.shape[0]) * math.factorial(y.shape[0]),
    "large integer": lambda x, y: x * (7 ** (9 * x.shape[0]) % 11),
    "shift": lambda x, y: x * ((1 << (20 * x.shape[0])) % 11),
    "bit_length": lambda x, y: x * x.shape[0].bit_length(),
    "division": lambda x, y: x.sum() * (1 / x.shape[0]) + 7 // y.shape[0] + 7 % y.shape[0],
    "narrow": lambda x, y: x.astype("float32") / x.shape[0] * x.shape[0] ** -0.5,
    "too large for int8": lambda x, y: x.astype("int8") + 40 * x.shape[0],
    "NumPy's own": lambda x, y: x * np.arange(x.shape[0]) + np.ones(x.shape).cumsum(),
    "NumPy's draws": lambda x, y: x * np.random.default_rng(0).random(x.shape),
    "draws": lambda x, y: x * tnp.random.default_rng(0).standard_normal(x.shape),
    "repeated list": lambda x, y: tnp.array([1.0] * x.shape[0] + [2.0]),
    "reshape": lambda x, y: x.reshape(-1, 2),
    "max": lambda x, y: x.max() + y[2],
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_never_changes_a_result_or_adds_an_error(name):
    program = PROGRAMS[name]
    reduced = tnp.function(program, reduce_retracing=True)
    warnings.filterwarnings("ignore", ".*traced again")
    for m, n in (2, 2), (3, 3), (4, 1), (1, 4), (0, 0), (3, 4), (6, 6):
        x, y = tnp.asarray(sample(m)), tnp.asarray(sample(n))
        try:
            expected = program(x, y)
        except Exception as error:
            with pytest.raises(type(error)):
                reduced(x, y)
        else:
            check(reduced(x, y), expected)


def layer_norm(x, gain, bias):
    centred = x - np.mean(x, axis=-1, keepdims=True)
    return gain * centred / np.sqrt(np.var(x, axis=-1, keepdims=True) + 1e-5) + bias


def softmax(x):
    e = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return e / np.sum(e, axis=-1, keepdims=True)


def attend(x, layer, heads):
    mask = (1 - np.tri(x.shape[0], dtype=x.dtype)) * -1e10
    parts = [np.split(part, heads, axis=-1) for part in np.split(x @ layer["qkv"], 3, axis=-1)]
    mixed = [
        softmax(q @ k.T / np.sqrt(q.shape[-1]) + mask) @ v for q, k, v in zip(*parts, strict=True)
    ]
    return np.hstack(mixed) @ layer["mix"]


def gpt2(tokens, model, heads):
    x = model["tokens"][tokens] + model["positions"][range(len(tokens))]
    for layer in model["layers"]:
        x = x + attend(layer_norm(x, *layer["first"]), layer, heads)
        h = layer_norm(x, *layer["second"]) @ layer["up"]
        x = x + 0.5 * h * (1 + np.tanh(np.sqrt(2 / np.pi) * (h + 0.044715 * h**3))) @ layer["down"]
    return x @ model["tokens"].T


def test_a_language_model_in_plain_numpy_compiles_twice():
    draw, width = np.random.default_rng(0).standard_normal, 8
    shapes = {"qkv": (width, 3 * width), "mix": (width, width), "up": (width, 16)}
    shapes |= {"down": (16, width), "first": (2, width), "second": (2, width)}
    layers = [{name: draw(shape) for name, shape in shapes.items()} for _ in range(2)]
    model = {"tokens": draw((50, width)), "positions": 5 * draw((128, width)), "layers": layers}
    compiled, tokens = tnp.function(gpt2, reduce_retracing=True), np.array([3])
    for _ in range(100):
        expected = gpt2(tokens, model, 2)
        np.testing.assert_allclose(compiled(tokens, model, 2), expected, rtol=1e-9, atol=1e-9)
        tokens = np.append(tokens, expected[-1].argmax())
    assert compiled.trace_count == 2
