"""Python loops over single elements: what the compiler makes of them, and that no bit changes."""

import re

import numpy as np
import pytest
from helpers import sample

import tnp


def scale_and_add(x, y):
    for i in range(len(x)):
        y[i] = 0.3 * x[i] + y[i]


def from_three_before(x, y):
    for i in range(3, len(x)):
        y[i] = y[i - 3] / 2 + x[i]


def from_the_next(x, y):
    for i in range(len(x) - 1):
        y[i] = y[i + 1] * x[i]


def around_the_end(x, y):
    for i in range(len(x)):
        y[i] = x[i - 5] - y[i - 40]


def running_sum(x, y):
    for i in range(len(x)):
        y[0] += x[i] / 7


def triangle(x, y):
    for i in range(len(x)):
        for j in range(i + 1, len(x)):
            y[j] -= x[j - i] * y[i] / 1000


def only_the_larger(x, y):
    for i in range(len(x)):
        if x[i] > y[i] / 2 + 2:
            y[i] = x[i] / 3


LOOPS = [
    scale_and_add,
    from_three_before,
    from_the_next,
    around_the_end,
    running_sum,
    triangle,
    only_the_larger,
]


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("loop", LOOPS)
def test_a_loop_gives_the_bits_of_the_plain_one(loop, is_open):
    vector = tnp.Spec((None,), "float64")
    compiled = tnp.function(loop, input_signature=[vector, vector] if is_open else None)
    for size in (41, 203):
        x, expected = sample(size), np.cos(sample(size))
        actual = tnp.array(expected)
        loop(x, expected)
        compiled(x, actual)
        np.testing.assert_array_equal(actual, expected)


def test_a_loop_of_several_blocks_visits_each_element_once():
    vector = tnp.Spec((None,), "float64")
    compiled = tnp.function(scale_and_add, input_signature=[vector, vector])
    for size in (0, 1, 4095, 4096, 4097, 70_001):
        y = tnp.ones(size)
        compiled(np.arange(size, dtype=float), y)
        np.testing.assert_array_equal(y, 0.3 * np.arange(size) + 1)


@pytest.mark.parametrize("loop", [scale_and_add, triangle])
def test_independent_iterations_share_vectors(loop):
    code = tnp.function(loop).ir(tnp.ones(500), tnp.ones(500), stage="llvm")
    assert re.search(r"fmul <\d+ x double>", code)


def test_an_index_that_has_been_checked_is_not_clamped():
    def count(labels, counts):
        for label in labels:
            counts[label] += 1

    code = tnp.function(count).ir(tnp.zeros(500, int), tnp.zeros(77, int), stage="llvm")
    assert not re.search(r"@llvm\.[su]min.*76", code)


def test_many_loops_in_one_function_stay_scalar():
    def f(x, y):
        for _ in "a" * 20:
            tnp.fori_loop(0, 500, lambda i, _: y.__setitem__(i, y[i] * x[i]), None)

    code = tnp.function(f, autograph=False).ir(tnp.ones(500), tnp.ones(500), stage="llvm")
    assert code.count("fmul double") == 20
    assert "x double>" not in code
