"""A traced Python integer gives Python's result or an OverflowError, and never wraps."""

import itertools
import operator

import numpy as np
import pytest

import tnp

LOWEST, HIGHEST = -(2**63), 2**63 - 1
EDGES = [LOWEST, LOWEST + 1, -(2**32), -3037000500, -2, -1, 1, 2, 2**31, 3037000499, 2**32, HIGHEST]
PAIRS = list(itertools.product(EDGES, EDGES))
EXPONENTS = list(itertools.product([0, *EDGES], [0, 1, 2, 31, 62, 63, 64, 2000]))
OPERANDS = {
    operator.add: PAIRS,
    operator.sub: PAIRS,
    operator.mul: PAIRS,
    operator.floordiv: PAIRS,
    operator.pow: EXPONENTS,
    operator.lshift: EXPONENTS,
    operator.neg: [(x,) for x in EDGES],
    operator.abs: [(x,) for x in EDGES],
}


@pytest.mark.parametrize("op", OPERANDS, ids=lambda op: op.__name__)
def test_each_operator_at_the_edges(op):
    compiled = tnp.jit(lambda *operands: op(*operands))
    for operands in OPERANDS[op]:
        if LOWEST <= op(*operands) <= HIGHEST:
            assert compiled(*operands).item() == op(*operands)
        else:
            with pytest.raises(OverflowError, match="64 bits"):
                compiled(*operands)


@pytest.mark.parametrize("f", [lambda n: n + 1, lambda n: 2 * n, lambda n: n**2, lambda n: -2 - n])
def test_beside_a_literal(f):
    assert tnp.jit(f)(5).item() == f(5)
    with pytest.raises(OverflowError):
        tnp.jit(f)(HIGHEST)


def test_a_carry():
    factorial = tnp.jit(lambda n: tnp.fori_loop(1, n + 1, lambda i, product: product * i, 1))
    assert factorial(20).item() == 2432902008176640000
    with pytest.raises(OverflowError):
        factorial(21)


def test_arrays_wrap():
    assert tnp.jit(lambda n: n * n)(np.int64(2**32)).item() == 0
    assert tnp.jit(lambda n: tnp.multiply(n, n))(2**32).item() == 0


def test_indices_and_counters_need_no_check():
    def f(x):
        def row(i, total):
            return tnp.fori_loop(0, 4, lambda j, part: part + x[4 * i + j], total)

        count, _ = tnp.while_loop(lambda c: c[1] < 9, lambda c: (c[0] + 1, c[1] * 2), (0, x[1]))
        return tnp.fori_loop(0, 4, row, 0.0), count

    x = np.arange(16.0)
    assert [y.item() for y in tnp.function(f)(x)] == [120, 4]
    assert "ndarray.check" not in tnp.function(f).ir(x, stage="ndarray")
