"""Extents that are known only at run time, on a GPU. `PROGRAMS` has those that are computed."""

import numpy as np
import pytest
from programs import OPEN, compile_open, digits

import tnp

GPU = tnp.Device("GPU:0")


@pytest.mark.parametrize("name", OPEN)
def test_one_trace_agrees_with_the_cpu_at_each_size(name):
    compiled, calls = compile_open(name)
    for arguments in calls:
        expected = tnp.tree.leaves(OPEN[name][0](*map(tnp.asarray, arguments)))
        results = compiled(*(tnp.asarray(x, device=GPU) for x in arguments))
        for actual, wanted in zip(tnp.tree.leaves(results), expected, strict=True):
            assert (actual.device, actual.shape) == (GPU, wanted.shape)
            if name.startswith(("softmax", "transform")):
                np.testing.assert_allclose(actual, wanted, rtol=1e-5, atol=1e-5)
            else:
                np.testing.assert_array_equal(actual, wanted)
    assert compiled.trace_count == 1


@pytest.mark.parametrize("name", ["softmax", "map"])
def test_is_one_launch(name):
    compiled, calls = compile_open(name)
    assert compiled.ir(*map(tnp.asarray, calls[0]), stage="ptx").count(".entry") == 1


@pytest.mark.parametrize("size", [50, 50_000])
def test_nothing_runs_on_extents_that_disagree(size):
    f = tnp.function(lambda x, y, i, j: x[:i] * 2 + tnp.cumsum(y[:j]))
    with tnp.device(GPU):
        x, y = tnp.asarray(digits(size)), tnp.ones(9, "float32")
        with pytest.raises(ValueError, match=rf"\({size},\).*\(3,\)"):
            f(x, y, tnp.asarray(size), tnp.asarray(3))
        assert f(x, y, tnp.asarray(2), tnp.asarray(2)).tolist() == list(
            digits(size)[:2] * 2 + [1, 2]
        )


def test_an_index_error_shows_the_open_extent():
    specs = [tnp.Spec((None,), "float32"), tnp.Spec((None,), "int64")]
    f = tnp.function(lambda x, i: x[i], input_signature=specs)
    with tnp.device(GPU):
        for size in 5, 0:
            with pytest.raises(IndexError, match=rf"index: 7 .*\b{size}\b"):
                f(tnp.zeros(size, "float32"), tnp.full(3000, 7))
