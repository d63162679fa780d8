"""Functions whose shape NumPy takes from values, which a trace cannot read."""

import numpy as np
import pytest
from helpers import check

import tnp


def test_polymul_refuses_a_leading_zero_that_it_cannot_drop():
    p, q = np.array([2.0, 1]), np.array([0.0, 1, 3])
    check(tnp.polymul(p, q), np.polymul(p, q))
    check(tnp.function(lambda p: tnp.polymul(p, q))(p), np.polymul(p, q))
    check(tnp.function(tnp.polymul)(p, q[::-1]), np.polymul(p, q[::-1]))
    check(tnp.function(tnp.polymul)(p, q[:1]), np.polymul(p, q[:1]))
    with pytest.raises(ValueError, match=r"polymul.*convolve"):
        tnp.function(tnp.polymul)(p, q)
    with pytest.raises(ValueError, match=r"polymul.*convolve"):
        tnp.vmap(tnp.polymul, (0, None))(np.stack([q + 1, q]), p)


def test_lstsq_gives_no_number_for_residuals_that_numpy_leaves_out():
    full, deficient, b = np.vander([1.0, 2, 4], 2), np.ones((3, 2)), np.array([1.0, 3, 2])
    compiled = tnp.function(tnp.linalg.lstsq)
    check(compiled(full, b)[1], np.linalg.lstsq(full, b)[1])
    check(tnp.linalg.lstsq(deficient, b)[1], np.zeros(0))
    solution, residuals, *_ = compiled(deficient, b)
    check(solution, [1.0, 1])
    check(residuals, [np.nan])
