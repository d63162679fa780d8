"""What compiled code does to the buffers that it writes, and how little of them it touches."""

import re

import numpy as np
import pytest
from helpers import check, sample

import tnp

SHAPE = 64, 4096


def element_of_row(a, i):
    a[i][i] *= 2


def part_of_row(a, i):
    a[i][1:5] += a[i][2:6]


def transposed(a, i):
    a.T[i][3] *= 2
    a.T[1:3, 2:5] += a.T[i, 3]


def flat(a, i):
    a.reshape(-1)[i] *= 2
    a.reshape(-1)[4094:4099] *= 3


def strided(a, i):
    a[::2, ::-1][i, 2] *= 2
    a[i, 1::2][i] += 1


WRITES = [element_of_row, part_of_row, transposed, flat, strided]


def in_loop(write):
    def f(a):
        tnp.fori_loop(0, 20, lambda i, _: write(a, i) or 0, 0)

    return f


def bytes_touched(f, *args):
    """For each kernel and copy that runs: how often it does, and its bytes each time."""
    rows = re.findall(r"^\w+ +[\d.]+ +(\d+) +(?:\d+ +)?(\d+) +\(", str(f.explain(*args)), re.M)
    return [(int(calls), int(size)) for calls, size in rows]


@pytest.mark.parametrize("write", WRITES)
def test_a_write_through_a_view_touches_only_its_elements(write):
    expected = sample(*SHAPE)
    a, f = tnp.array(expected), tnp.function(in_loop(write))
    for i in range(20):
        write(expected, i)
    f(a)
    check(a, expected)
    assert all(size < a.nbytes / 50 for _, size in bytes_touched(f, a))


@pytest.mark.parametrize("write", WRITES)
def test_the_backward_pass_of_such_a_write_does_too(write):
    def loss(a):
        a = a.copy()
        in_loop(write)(a)
        return (a * a).sum()

    a = tnp.ones(SHAPE)
    kernels = bytes_touched(tnp.function(tnp.grad(loss)), a)
    assert {calls for calls, size in kernels if size >= a.nbytes / 50} == {1}


@pytest.mark.parametrize("size", [1001, 70_003])
def test_no_element_is_updated_twice(size):
    def f(a, b):
        a *= 2
        a += b
        b[1:] += 1

    a, b = sample(size), sample(size) + 1
    x, y = tnp.array(a), tnp.array(b)
    f(a, b)
    tnp.function(f)(x, y)
    check(x, a)
    check(y, b)


def test_explain_leaves_the_arguments_alone():
    def f(a):
        a += 1

    a = tnp.arange(1000.0)
    tnp.function(f).explain(a)
    check(a, np.arange(1000.0))


def test_a_failure_leaves_no_intermediate_value():
    def f(a, i):
        other = tnp.zeros_like(a)
        other[3] = 1
        other[i] = 2
        a[:] = other

    a = tnp.arange(1000.0)
    with pytest.raises(IndexError):
        tnp.function(f)(a, tnp.asarray(1000))
    check(a, np.arange(1000.0))
