"""Eager calls take memory of the order of their operands and results, and keep none of it."""

import pytest
from helpers import run_program

# Each job is a few megabytes. An array of its next order would be hundreds.
CALLS = [
    "tnp.apply_along_axis(tnp.convolve, 1, rand(100, 2000), rand(400), mode='same')",
    "tnp.jacfwd(tnp.convolve, 1)(rand(2000), rand(200))",
    "tnp.vmap(tnp.interp, (0, None, None))(rand(10_000), tnp.arange(3e4), rand(30_000))",
    "tnp.vmap(tnp.isin, (0, None))(rand(20_000), rand(20_000))",
    "tnp.vectorize(tnp.dot, signature='(m,m),(m)->(m)')(rand(2, 1, 300, 300), rand(500, 300))",
    "tnp.choose(tnp.arange(500_000) % 100, list(range(100)))",
    "tnp.trace(tnp.broadcast_to(rand(8000), (8000, 8000)).T)",
    "tnp.broadcast_to(rand(8000), (8000, 8000)).item(5)",
]

PROGRAM = """
    import resource
    rand = tnp.random.rand
    peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    tnp.function(tnp.sin)(rand(3))
    before = peak()
    {}
    print(peak() - before)
"""


@pytest.mark.parametrize("call", CALLS)
def test_a_call_takes_as_much_as_its_job(call):
    assert int(run_program(PROGRAM.format(call))) < 150


def test_the_tables_of_many_transforms_are_not_all_kept():
    lengths = "for k in range(24): tnp.fft.rfft(tnp.ones(500_001 + 2 * k))"
    assert int(run_program(PROGRAM.format(lengths))) < 700
