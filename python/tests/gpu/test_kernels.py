"""The GPU's kernels against the CPU's, on every GPU that there is."""

import ast
import contextlib
import re

import numpy as np
import pytest
from helpers import eager_and_compiled
from programs import PROGRAMS, digits
from table import DYNAMIC, ELEMENTWISE, STATIC, Call, operands

import tnp

every_gpu = pytest.mark.parametrize("gpu", tnp.list_logical_devices("GPU"), ids=str)


@every_gpu
@eager_and_compiled
@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_the_cpu(gpu, wrap, name):
    f, *arguments = PROGRAMS[name]
    expected = tnp.tree.leaves(f(*map(tnp.asarray, arguments)))
    results = wrap(f)(*(tnp.asarray(x, device=gpu) for x in arguments))
    for actual, wanted in zip(tnp.tree.leaves(results), expected, strict=True):
        assert (actual.device, actual.dtype) == (gpu, wanted.dtype)
        if name in ("softmax", "layer norm", "random"):
            np.testing.assert_allclose(actual, wanted, rtol=1e-5, atol=1e-6)
        else:
            np.testing.assert_array_equal(actual, wanted)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("expression", ELEMENTWISE + STATIC + DYNAMIC)
@pytest.mark.parametrize("dtype", ["float64", "bool"])
def test_results_follow_the_scope_or_the_operands(expression, dtype):
    gpu, whole = tnp.Device("GPU:0"), ast.parse(expression, mode="eval").body
    for part in map(ast.unparse, whole.elts if isinstance(whole, ast.Tuple) else [whole]):
        call = Call(part)
        arrays = [tnp.asarray(operands(dtype)[name]) for name in call.names]
        with contextlib.suppress(IndexError, OverflowError, TypeError, ValueError):
            with tnp.device(gpu):
                results = [call(tnp, arrays)]
            if Call(re.sub(r"\w\.dtype", "None", part)).names:
                results.append(call(tnp, [x.to_device(gpu) for x in arrays]))
            made = [x for x in tnp.tree.leaves(results) if isinstance(x, tnp.ndarray)]
            # One expression of the table passes its operand by.
            assert " if " in part or {x.device for x in made} <= {gpu}, part


@eager_and_compiled
def test_repeated_indices_add_up_in_their_order(wrap):
    rng = np.random.default_rng(0)
    places, terms = rng.integers(0, 7, 3000), rng.standard_normal(3000).astype("float32")
    expected = np.zeros(7, "float32")
    np.add.at(expected, places, terms)
    with tnp.device("GPU:0"):
        actual = wrap(lambda i, u: tnp.zeros(7, "float32").at[i].add(u))(places, terms)
    np.testing.assert_array_equal(actual, expected)


@eager_and_compiled
@pytest.mark.parametrize("size", [5, 20_000])
def test_the_first_failure_is_raised(wrap, size):
    def f(x, i, j):
        return x[i].sum() + x[j].sum()

    with tnp.device("GPU:0"):
        x, good = tnp.arange(3.0), tnp.zeros(size, int)
        with pytest.raises(IndexError, match="index: 7 "):
            wrap(f)(x, good.at[2].set(7).at[4].set(8), good + 9)
        assert wrap(f)(x, good, good + 1) == size


@pytest.mark.parametrize("size", [5, 20_000])
def test_no_argument_is_written_after_a_failure(size):
    def f(a, x, i):
        a[:] = x[i]

    with tnp.device("GPU:0"):
        a, i = tnp.arange(float(size)), tnp.zeros(size, int).at[2].set(7)
        with pytest.raises(IndexError, match="index: 7 "):
            tnp.function(f)(a, tnp.full(3, -1.0), i)
        assert a.tolist() == list(range(size))


@pytest.mark.parametrize("size", [3, 50_000])
def test_a_failure_ends_an_endless_loop(size):
    def f(x, i):
        return tnp.while_loop(lambda c: c[1] >= 0, lambda c: (c[0] + c[0][c[1]], c[1] + 1), (x, i))

    with tnp.device("GPU:0"), pytest.raises(IndexError, match=f"index: {size} "):
        tnp.function(f)(tnp.zeros(size), tnp.asarray(size - 2))


def test_a_function_of_many_arrays_fits_its_launches():
    rows = [tnp.asarray(row, device="GPU:0") for row in digits(700, 3)]
    np.testing.assert_array_equal(tnp.function(sum)(rows), digits(700, 3).sum(0))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_halves_take_tensor_cores_and_float32_never_does(dtype):
    halves, singles = tnp.zeros((64, 64), dtype), tnp.zeros((64, 64), "float32")
    product = tnp.function(tnp.matmul)
    assert "mma.sync" in product.ir(halves, halves, stage="ptx")
    assert "mma" not in product.ir(singles, singles, stage="ptx")


@pytest.mark.parametrize(
    "name", ["softmax", "layer norm", "tiny loop", "small loop", "small while"]
)
def test_is_one_launch(name):
    f, *arguments = PROGRAMS[name]
    assert tnp.function(f).ir(*map(tnp.asarray, arguments), stage="ptx").count(".entry") == 1


def test_products_keep_their_blocks():
    x = tnp.zeros((128, 128), "float32")
    assert tnp.function(lambda x: (x @ x + 1) @ x).ir(x, stage="ptx").count(".entry") == 2


def test_explain_gives_the_threads_of_each_launch():
    with tnp.device("GPU:0"):
        table = tnp.function(lambda x: x * 2).explain(tnp.ones(4096, "float32"))
    _, _, calls, threads, *_, lanes, fused = table.splitlines()[2].split()
    assert (calls, threads, lanes, fused) == ("1", "1024", "4", "multiply")


def checked_loop(arrays):
    def body(i, total):
        for x in arrays:
            total = total + x[i * i]
        return total

    return tnp.fori_loop(0, 2, body, tnp.zeros((), "float32"))


@every_gpu
@pytest.mark.parametrize(
    ("f", "shape"),
    [
        (lambda arrays: sum(arrays) / len(arrays), (40, 128)),
        (lambda arrays: tnp.mean(tnp.stack(arrays), 0), (8,)),
        (checked_loop, (2,)),
    ],
    ids=["sum", "stack", "loop"],
)
def test_more_operands_than_a_launch_has_parameters(gpu, f, shape):
    arrays = digits(560, *shape)
    compiled = tnp.function(f)
    for given in arrays, -arrays:
        actual = compiled([tnp.asarray(x, device=gpu) for x in given])
        np.testing.assert_array_equal(actual, f([tnp.asarray(x) for x in given]))
