"""Products, factorizations and their gradients form no array of a higher order than the job."""

import math
import re

import numpy as np
import pytest
from helpers import eager_and_compiled, run_program, sample

import tnp
from tnp import linalg


def gradient(f, count):
    return tnp.grad(lambda *xs: tnp.sum(f(*xs) ** 2), tuple(range(count)))


def largest_array(f, *arguments):
    """In elements. Eager code stores each array of the program."""
    text = tnp.function(f).ir(*arguments, stage="ndarray")
    return max(math.prod(map(int, x.split("x"))) for x in re.findall(r"tensor<([\dx]+)x", text))


JOBS = {
    "tall lstsq": (lambda a, b: linalg.lstsq(a, b)[0], (800, 2), (800,)),
    "wide lstsq": (lambda a, b: linalg.lstsq(a, b)[0], (2, 800), (2,)),
    "tall pinv": (linalg.pinv, (800, 2)),
    "wide pinv": (linalg.pinv, (2, 800)),
    "polyfit": (lambda x, y: tnp.polyfit(x, y, 1), (800,), (800,)),
    "solve": (linalg.solve, (1, 40, 40), (50, 40, 1)),
    "solves": (linalg.solve, (2, 1, 40, 40), (50, 40, 1)),
    "triangles": (linalg.solve_triangular, (2, 40, 40), (50, 1, 40, 1)),
    "matmul": (tnp.matmul, (40, 40), (50, 40, 1)),
    "matvec": (tnp.matvec, (3, 1, 40, 40), (3, 50, 40)),
    "vecmat": (tnp.vecmat, (50, 40), (1, 40, 40)),
    "vecdot": (tnp.vecdot, (50, 1, 40), (60, 40)),
    "einsum": (lambda a, b: tnp.einsum("...ij,...j->...i", a, b), (1, 40, 40), (50, 40)),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_gradient_is_as_large_as_the_job(name):
    f, *shapes = JOBS[name]
    operands = [sample(*shape) for shape in shapes]
    size = f(*operands).size + sum(x.size for x in operands)
    assert largest_array(gradient(f, len(shapes)), *operands) <= 2 * size


@eager_and_compiled
@pytest.mark.parametrize(
    ("name", "left", "right"),
    [
        ("matmul", (4, 1, 3, 9, 8), (5, 3, 8, 2)),
        ("matmul", (5, 1, 2, 8), (1, 4, 8, 9)),
        ("vecdot", (3, 1, 5, 9), (3, 4, 1, 9)),
        ("linalg.solve", (3, 1, 8, 8), (2, 1, 4, 8, 2)),
        ("linalg.solve", (1, 2, 3, 3), (4, 1, 3, 2)),
        ("linalg.solve", (1, 8, 8), (0, 8, 2)),
    ],
)
def test_shared_operands_give_numpys_values(wrap, name, left, right):
    a, b = sample(*left), sample(*right)
    actual, expected = wrap(eval(f"tnp.{name}"))(a, b), eval(f"np.{name}")(a, b)
    np.testing.assert_allclose(actual, expected, rtol=1e-10, strict=True)


def test_einsum_takes_the_vector_first():
    operands = np.empty((300, 600)), np.empty((600, 300)), np.empty(300)
    assert tnp.einsum_path("ij,jk,k", *operands)[0][1] == (1, 2)


def test_eager_gradients_of_long_operands():
    program = """
        import resource
        def grown(f, *shapes):
            before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            operands = map(np.random.default_rng(0).random, shapes)
            tnp.grad(lambda *xs: f(*xs).sum(), (0, 1))(*operands)
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        print(grown(lambda x, y: tnp.polyfit(x, y, 1), 8000, 8000) < 300_000)
        print(grown(tnp.convolve, 8000, 8000) < 300_000)
    """
    assert run_program(program).split() == ["True", "True"]
