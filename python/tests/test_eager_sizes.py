"""Eager calls compile nothing for a new size, and give the same bits once a size is compiled."""

import numpy as np
import pytest
from helpers import check, run_program, sample

import tnp

CALLS = {
    "fft": "tnp.fft.fft(x)",
    "rfft": "tnp.fft.irfft(tnp.fft.rfft(x))",
    "gamma": "tnp.random.gamma(x)",
    "poisson": "tnp.random.poisson(10 * x)",
    "solve": "tnp.linalg.solve(tnp.diag(x), x)",
    "small solves": "tnp.linalg.solve(x[:, None, None] * tnp.eye(3), tnp.ones(3))",
    "grad": "tnp.grad(lambda x: tnp.sum(tnp.tanh(x[1:]) * x[:-1]) / x.max())(x)",
    "jvp": "tnp.jvp(lambda x: tnp.mean(x * x), (x,), (x,))",
}


@pytest.mark.parametrize("name", CALLS)
def test_a_new_size_runs_no_pass(name, tmp_path):
    # Each run of the compiler leaves files in the folder. A transform has code for each radix.
    printed = run_program(
        f"""
        import os

        def files_after(sizes):
            for size in sizes:
                x = tnp.linspace(1, 2, size)
                {CALLS[name]}
            return len(os.listdir({str(tmp_path)!r}))

        print(files_after(range(20, 130)), files_after(range(131, 160)))
        """,
        TNP_DUMP_DIR=str(tmp_path),
        TNP_CACHE_DIR="",
    )
    before, after = map(int, printed.split())
    assert 0 < before == after


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("shape", [(1,), (7,), (60,), (3, 128, 2), (1, 211, 1), (2, 4620, 1)])
def test_a_transform_has_the_bits_of_the_compiled_one(shape, dtype):
    x = tnp.asarray((sample(*shape) + 1j / sample(*shape)).astype(dtype))
    for transform in tnp.fft.fft, tnp.fft.ifft:

        def along_the_middle(x, transform=transform):
            return transform(x, axis=len(shape) // 2)

        assert along_the_middle(x).tobytes() == tnp.function(along_the_middle)(x).tobytes()


def test_a_size_that_keeps_coming_keeps_its_bits():
    x = tnp.asarray(sample(3, 90))
    assert len({tnp.fft.rfft(x).tobytes() for _ in range(50)}) == 1
    assert len({tnp.random.default_rng(1).gamma(x).tobytes() for _ in range(50)}) == 1


LOSSES = {
    "shifted": lambda x: tnp.sum(tnp.tanh(x[1:]) * x[:-1]),
    "mean": lambda x: tnp.mean(x**2) * tnp.var(x, 0).sum(),
    "products": lambda x: tnp.trace(tnp.sin(x @ x.T)) + tnp.prod(x / 5, 0).sum(),
    "joined": lambda x: tnp.sum(tnp.concatenate([x, 2 * x[:2]]).cumsum(0) ** 2),
    "reshaped": lambda x: tnp.sum(x.ravel()[::2] ** 3) + tnp.sum(tnp.pad(x, 1)[::-1] ** 2),
    "picked": lambda x: tnp.sum(tnp.sort(x, 0)[-1] * x[x.argmax(0)]),
}


@pytest.mark.parametrize("name", LOSSES)
def test_derivatives_of_many_sizes_are_those_of_each(name):
    loss = LOSSES[name]
    for shape in (4, 3), (5, 3), (6, 3), (7, 3), (3, 3), (2, 2), (1, 3), (9, 5), (8, 8), (5, 1):
        x = tnp.asarray(sample(*shape))
        # A trace differentiates for its own extents, and reading its value compiles nothing.
        expected = []
        tnp.function(lambda x=x, found=expected: found.append(tnp.grad(loss)(x).numpy())).ir()
        check(tnp.grad(loss)(x), expected[0])
        np.testing.assert_allclose(tnp.jvp(loss, (x,), (x,))[1], np.vdot(expected[0], x), 1e-11)
