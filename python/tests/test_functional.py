"""The functions that apply the user's: each call of it has the effects that it has in NumPy."""

import functools
import itertools
import math
import random

import numpy as np
import pytest
from helpers import check, eager_and_compiled, sample

import tnp


def by_pieces(module, x, f, threshold):
    return module.piecewise(x, [threshold < 3, threshold > 6], [f, lambda v: -v, 7])


NOT_ELEMENTWISE = [
    lambda v: v - v.mean(),
    lambda v: v.cumsum(),
    lambda v: v[::-1],
    lambda v: v / len(v),
    lambda v: v * np.arange(len(v)),
    lambda v: v - v[0],
    lambda v: np.sort(v),
    lambda v: np.roll(v, 1),
]


@eager_and_compiled
@pytest.mark.parametrize("f", NOT_ELEMENTWISE)
def test_piecewise_gives_each_function_its_own_elements(wrap, f):
    x = sample(4, 5)
    check(wrap(lambda v: by_pieces(tnp, v, f, x))(tnp.array(x)), by_pieces(np, x, f, x))


@pytest.mark.parametrize("f", NOT_ELEMENTWISE)
def test_a_traced_condition_refuses_a_function_that_is_not_elementwise(f):
    with pytest.raises(tnp.TracerError, match="element by element"):
        tnp.function(lambda v: by_pieces(tnp, v, f, v))(sample(4, 5))


@pytest.mark.parametrize(
    "f",
    [
        lambda v: np.sqrt(v) * np.float64(2),
        lambda v: np.polyval([1, 2, 3], v),
        lambda v: np.interp(v, [0, 2, 9], [1, 5, 2]),
        lambda v: np.exp(v[:, None] * np.arange(3.0)).sum(1),
    ],
)
def test_a_traced_condition_takes_an_elementwise_function(f):
    x = sample(4, 5)
    check(tnp.function(lambda v: by_pieces(tnp, v, f, v))(x), by_pieces(np, x, f, x))


class Sampler:
    def __init__(self):
        self.generator = np.random.default_rng(0)

    def __call__(self, x):
        return x + self.generator.normal()


def with_effects():
    """New functions, each at the start of its state."""
    generator, counter, own = np.random.default_rng(0), itertools.count(), random.Random(0)
    log, total = [], 0
    np.random.seed(0)

    def logs(x):
        log.append(1)
        return x * len(log)

    def counts(x):
        nonlocal total
        total += 1
        return x * total

    return [
        lambda x: x + generator.normal(),
        lambda x: x + np.random.rand(),
        lambda x: x + own.gauss(),
        lambda x: x + next(counter),
        functools.partial(lambda draw, x: x + draw(), np.random.default_rng(1).random),
        Sampler(),
        logs,
        counts,
    ]


@eager_and_compiled
@pytest.mark.parametrize("index", range(len(with_effects())))
@pytest.mark.parametrize(
    "apply",
    [
        lambda m, f, x: m.vectorize(f)(x),
        lambda m, f, x: m.vectorize(f, otypes="d")(x),
        lambda m, f, x: m.vectorize(f, signature="(n)->(n)")(x),
        lambda m, f, x: m.apply_along_axis(f, 0, x),
    ],
)
def test_a_function_with_effects_is_called_as_often_as_in_numpy(wrap, apply, index):
    x = sample(2, 3)
    expected = apply(np, with_effects()[index], x)
    check(wrap(lambda v: apply(tnp, with_effects()[index], v))(x), expected)


class Model:
    def __init__(self):
        self.weights = {"slope": np.float64(2), "offsets": [1, 2]}

    def predict(self, x):
        return self.weights["slope"] * x + sum(self.weights["offsets"])


@pytest.mark.parametrize(
    "f",
    [
        tnp.sin,
        lambda x: np.sin(x) * math.pi + abs(x),
        lambda x: x + tnp.random.rand(),
        tnp.grad(lambda x: tnp.special.erf(x)),
        tnp.function(lambda x: x * x),
        Model().predict,
    ],
)
def test_a_pure_function_is_mapped(f):
    def lines(size):
        return tnp.function(tnp.vectorize(f)).ir(tnp.ones(size)).count("\n")

    assert lines(10) == lines(100)


@eager_and_compiled
@pytest.mark.parametrize(
    ("f", "x"),
    [
        (lambda p: (p + p) / 2, np.uint8([200, 3])),
        (lambda p: p * p // 255, np.uint8([200, 3])),
        (lambda p: p * p / p, np.float16([1, 300])),
        (lambda p: p > 1, np.float32([1, 3])),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_vectorize_computes_in_pythons_wide_numbers(wrap, f, x):
    check(wrap(tnp.vectorize(f))(x), np.vectorize(f)(x))


@eager_and_compiled
@pytest.mark.parametrize(("x", "expected"), [([0.0, 4.0], np.log(4)), ([0.0, -1.0], 0.0)])
def test_what_a_piece_captures_gets_no_slope_from_outside_it(wrap, x, expected):
    def f(scale, x):
        return tnp.piecewise(x, [x > 0], [lambda v: tnp.log(v) * scale, 0]).sum()

    check(wrap(tnp.grad(f))(tnp.asarray(2.0), tnp.asarray(x)), expected)
