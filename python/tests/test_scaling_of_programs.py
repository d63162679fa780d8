"""Ten times the program gives ten times the code, and none that LLVM needs quadratic time for."""

import re

import numpy as np
import pytest
from helpers import check, sample

import tnp


def identity(arrays):
    return arrays


def rotate(arrays):
    return [x / 2 + y for x, y in zip(arrays, arrays[1:] + arrays[:1], strict=True)]


def carries(arrays):
    return tnp.fori_loop(0, 3, lambda _, arrays: rotate(arrays), arrays)


def in_numpy(f, arrays):
    return arrays if f is identity else rotate(rotate(rotate(arrays)))


def longest(pieces, count):
    return max(map(count, pieces))


@pytest.mark.parametrize("size", [3, 100])
@pytest.mark.parametrize("f", [identity, carries])
def test_many_arrays(f, size):
    arrays = list(sample(500, size))
    tnp.tree.map(check, tnp.function(f)(arrays), in_numpy(f, arrays))
    code = tnp.function(f).ir(arrays, stage="llvm")
    assert longest(re.findall("^define .*", code, re.MULTILINE), lambda line: line.count(",")) < 50
    blocks = re.split(r"\n\n", code)
    assert longest(blocks, lambda block: len(re.findall(r" (load|store|call) ", block))) < 100
    assert longest(blocks, lambda block: len(re.findall(r"phi (ptr|\{)", block))) < 10


def test_a_deep_nest_of_branches():
    def nest(x, depth):
        if depth == 0:
            return x
        return tnp.cond(x > depth, lambda: nest(x - 1, depth - 1), lambda: x * depth)

    def lines_at(depth):
        return tnp.function(nest).ir(np.array(0.0), depth, stage="linalg").count("\n")

    assert lines_at(100) <= 12 * lines_at(10)
    assert [float(tnp.function(nest)(np.array(x), 100)) for x in (7.0, 500.0)] == [700, 400]
