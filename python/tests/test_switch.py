"""`switch`."""

import numpy as np
import pytest
from helpers import check, eager_and_compiled

import tnp

BRANCHES = [lambda x: 2 * x, tnp.sin, lambda x: x * x, tnp.exp, tnp.log]
SLOPES = [lambda _: 2.0, np.cos, lambda x: 2 * x, np.exp, lambda x: 1 / x]


def choose(i, x):
    return tnp.switch(i, BRANCHES, x)


@eager_and_compiled
def test_values_and_gradients_with_a_clamped_index(wrap):
    f, x = wrap(tnp.value_and_grad(choose, 1)), tnp.asarray(0.5)
    for i in range(-2, 7):
        value, slope = f(tnp.asarray(i), x)
        taken = min(max(i, 0), 4)
        check(value, BRANCHES[taken](x))
        check(slope, SLOPES[taken](0.5))


@eager_and_compiled
def test_each_row_takes_its_own_branch(wrap):
    indices, xs = [4, 0, 2, 9, 1], [2.0, -1.0, 0.0, 3.0, -2.0]
    slopes = wrap(tnp.vmap(tnp.grad(choose, 1)))(tnp.asarray(indices), tnp.asarray(xs))
    check(slopes, [SLOPES[min(i, 4)](x) for i, x in zip(indices, xs, strict=True)])


def test_trees_numbers_and_a_sole_branch():
    branches = (lambda a, b: {"p": a, "q": 1}, lambda a, b: {"q": b[0], "p": 2.5})
    result = tnp.switch(0, iter(branches), tnp.float32(3), [tnp.int8(4)])
    check(result["p"], np.float32(3))
    check(result["q"], np.int8(1))
    check(tnp.switch(7, [tnp.negative], 2.0), -2.0)


@pytest.mark.parametrize("index", [np.int8(127), np.uint64(2**64 - 1), np.int64(-(2**63))])
def test_any_integer_is_an_index(index):
    assert tnp.switch(index, [lambda n=n: n for n in range(300)]) == min(max(int(index), 0), 299)


def test_a_branch_that_is_not_taken_raises_nothing():
    f = tnp.function(lambda i, x: tnp.switch(i, [lambda: x[0], lambda: x[i + 5], lambda: x[1]]))
    assert f(tnp.asarray(2), tnp.arange(2)) == 1
    with pytest.raises(IndexError):
        f(tnp.asarray(1), tnp.arange(2))


def test_the_depth_of_the_search_is_logarithmic():
    branches = [lambda x, n=n: tnp.sin(x) * n for n in range(2, 66)]
    text = tnp.function(lambda i, x: tnp.switch(i, branches, x)).ir(tnp.asarray(0), tnp.ones(2))
    depths = {len(line) - len(line.lstrip()) for line in text.splitlines() if ".cond" in line}
    assert len(depths) == 6


@pytest.mark.parametrize(
    ("error", "message", "index", "branches"),
    [
        (ValueError, "at least one branch", 0, []),
        (TypeError, "needs integers", 0.0, BRANCHES),
        (TypeError, "must have no axes", [0], BRANCHES),
        (TypeError, "dtype and shape", 0, [tnp.sin, tnp.cos, tnp.sum]),
        (TypeError, "branch 2", 0, [tnp.sin, tnp.cos, lambda x: (x, x)]),
    ],
)
def test_errors(error, message, index, branches):
    with pytest.raises(error, match=f"switch: .*{message}"):
        tnp.switch(index, branches, tnp.ones(2))
