"""Exported StableHLO gives tnp's results in XLA and in IREE."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import jax
import jax.extend
import numpy as np
import pytest
import suites
from backends import Tnp
from helpers import run_python, run_ranks, sample
from iree import runtime
from jax._src.interpreters import mlir
from jaxlib.mlir import ir
from table import BINARY, UNARY, operands

import tnp


def in_xla(text, *arguments):
    backend = jax.extend.backend.get_backend("cpu")
    with jax.enable_x64():
        options = jax.extend.backend.get_compile_options(num_replicas=1, num_partitions=1)
        program = backend.compile_and_load(text, backend.devices()[:1], options)
        return [np.asarray(x) for x in program.execute([jax.device_put(x) for x in arguments])]


def in_iree(text, *arguments):
    """Compiles with the command that the documentation gives."""
    page = (Path(__file__).parents[2] / "docs" / "stablehlo.md").read_text()
    command = re.search(r"```sh\n(iree-compile [^`]*)```", page)[1]
    tools = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "f.mlir").write_text(text)
        subprocess.run(
            command, shell=True, cwd=folder, env=os.environ | {"PATH": tools}, check=True
        )
        code = Path(folder, "f.vmfb").read_bytes()
    results = runtime.load_vm_flatbuffer(code, driver="local-sync").main(*arguments)
    return [x.to_host().copy() for x in (results if isinstance(results, tuple) else [results])]


def assert_exports(f, *arguments, run=in_xla, each=False):
    """Floats are compared as a whole, since sums differ in order, or else `each` by itself."""
    f = tnp.function(f)
    expected = [np.asarray(leaf) for leaf in tnp.tree.leaves(f(*arguments))]
    actual = run(f.ir(*arguments, stage="stablehlo"), *tnp.tree.leaves(arguments))
    for number, (ours, theirs) in enumerate(zip(expected, actual, strict=True)):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if ours.dtype.kind in "biu":
            np.testing.assert_array_equal(theirs, ours, err_msg=f"result {number}")
            continue
        eps = float(tnp.finfo(ours.dtype).eps)
        tolerance = min(16 * eps if each else eps**0.6, 0.02)
        ours, theirs = ours.astype("D"), theirs.astype("D")
        size = 0 if each else np.abs(ours[np.isfinite(ours)]).max(initial=0)
        np.testing.assert_allclose(
            theirs, ours, tolerance, tolerance * size, err_msg=f"result {number}"
        )


@pytest.mark.parametrize("workload", [w for w in suites.EVERY if not w.eager], ids=lambda w: w.name)
def test_benchmark_programs(workload):
    program, inputs = workload.build(Tnp()), workload.inputs()
    if workload in suites.SUITES["slices"]:
        with pytest.raises(RuntimeError, match="each extent to follow from the shapes"):
            tnp.function(program).ir(*inputs, stage="stablehlo")
    else:
        assert_exports(program, *inputs)


@pytest.mark.parametrize("run", [in_xla, in_iree])
def test_the_gradients_of_the_tour(run):
    def predict(w, x):
        return tnp.maximum(x @ w[0] + w[1], 0) @ w[2]

    def gradients(w, x, y):
        with tnp.GradientTape() as tape:
            tape.watch(w)
            loss = tnp.sum(tnp.square(predict(w, x) - y))
        return tape.gradient(loss, w)

    def tour(w, x, y):
        with tnp.GradientTape() as tape:
            tape.watch(x)
            prediction = predict(w, x)
        maps = [
            each(lambda row: gradients(w, *row), (x, y))
            for each in (tnp.vectorized_map, tnp.map_fn)
        ]
        return gradients(w, x, y), maps, tape.batch_jacobian(prediction, x)

    *w, x, y = (sample(*s, dtype="f4") - 5 for s in [(32, 64), (64,), (64, 2), (16, 32), (16, 2)])
    assert_exports(tour, w, x, y, run=run)


def test_iree_keeps_64_bits():
    assert_exports(
        lambda x, n: (x + 1e-12, n * 3), sample(4), np.array([2**40]), run=in_iree, each=True
    )


def applicable(names, *arrays):
    def takes(name):
        try:
            return getattr(tnp, name)(*arrays) is not None
        except TypeError:
            return False

    return list(filter(takes, sorted(names)))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "int64", "uint64"])
def test_integers_at_their_limits(dtype):
    x, y = operands(dtype)["x"], operands(dtype)["y"]
    names = applicable(set(BINARY) - {"power"}, x, y)
    exact = [n for n in names if tnp.tree.leaves(getattr(tnp, n)(x, y))[0].dtype.kind != "f"]

    def f(x, y):
        return [getattr(tnp, n)(x, y) for n in exact], abs(x), ~x, x ** (y & 127)

    assert_exports(f, x, y)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64", "complex128"])
def test_elementwise_functions(dtype):
    x = np.array([-2.5, -0.7, 0.3, 0.5, 1.5, 3.25]).astype(tnp.zeros((), dtype).dtype)
    x = x * (1 + 0.5j) if "complex" in dtype else np.append(x, np.array([np.nan, np.inf], x.dtype))
    y = np.roll(x, 3)

    def f(x, y):
        unary = [getattr(tnp, name)(x) for name in names]
        binary = [getattr(tnp, name)(x, y) for name in pairs]
        casts = [x.astype(t) for t in ("bool", "uint8", "int64", "float32", "complex64")]
        return unary, binary, casts, tnp.special.erf(x.real), tnp.special.erfc(x.real)

    names, pairs = applicable(UNARY, x), applicable(BINARY, x, y)
    assert_exports(f, x, y, each=True)


ROWS = np.array([[2, -1], [2, 0]])
PROGRAMS = {
    "slices": lambda x: (
        x[::-1, 1:7:2],
        x[3, ::-3],
        x[:0],
        tnp.pad(x, 2),
        tnp.vstack([x, x[:0], x]),
    ),
    "pads": tnp.grad(lambda x: tnp.sum(x[::-2, 1::3] ** 2)),
    "gathers": lambda x: (x[ROWS], x[ROWS, ROWS.T], x.at[ROWS * 9].get(mode="clip")),
    "scatters": lambda x: (
        [
            getattr(x.at[ROWS], how)(x[:4].reshape(2, 2, 8))
            for how in ("set", "add", "multiply", "min", "max")
        ]
        + [(x > 0).at[ROWS].set(x[:4].reshape(2, 2, 8) > 0)]
    ),
    "windows": lambda x: (x[tnp.ds(x.argmax(), 3)], x.at[x[0].argmin()].add(1.0)),
    "reductions": lambda x: (
        x.sum(0),
        x.prod(1),
        x.min(),
        (x > 0).any(1),
        (x > 0).sum(),
        x[:0].sum(0),
        x.astype("f2").sum(),
        (x * 1j).sum(),
    ),
    "running": lambda x: (x.cumsum(0), x.cumprod(1), x.astype(int).cumsum()),
    "order": lambda x: [
        f(tnp.where(x > 3, tnp.nan, x.round()), axis=0)
        for f in (tnp.sort, tnp.argsort, tnp.argmax, tnp.argmin, tnp.max)
    ],
    "products": lambda x: (
        x @ x,
        (x * 1j) @ x,
        tnp.einsum("ij,ij->i", x, x),
        x.astype(int) @ ROWS.repeat(4, 0),
    ),
    "fourier": lambda x: (tnp.fft.fft(x, axis=0), tnp.fft.irfft(x), tnp.fft.ifft(x, 37)),
    "systems": lambda x: (
        tnp.linalg.solve(tnp.stack([x, x.T + 1j]), x[0]),
        tnp.linalg.det(x),
        tnp.linalg.cholesky(x @ x.T),
    ),
    "products' gradients": tnp.grad(lambda x: x.prod(1).sum() + x.cumprod(0).sum()),
    "solve's gradient": tnp.grad(lambda x: tnp.linalg.solve(x, x[:, :2] ** 2).sum()),
    "branches": tnp.grad(
        lambda x: tnp.cond(x[0, 0] > 0, tnp.sin, tnp.checkpoint(tnp.cos), x).sum()
    ),
    "while": tnp.value_and_grad(
        lambda x: tnp.while_loop(lambda y: y.max() < 40, lambda y: y * 1.5, x).sum()
    ),
    "captures": lambda x: tnp.where(np.tri(8, 8, dtype=bool), x, sample(8)),
}


@pytest.mark.parametrize("f", PROGRAMS.values(), ids=PROGRAMS)
def test_each_kind_of_op(f):
    assert_exports(f, sample(8, 8) - 5)


def for_shapes(text, arguments):
    """The module with open axes, for the shapes of `arguments`."""
    with mlir.make_ir_context(), ir.Location.unknown():
        module = ir.Module.parse(text)
        main = module.body.operations[0]
        for value, argument in zip(main.arguments, arguments, strict=True):
            value.set_type(ir.RankedTensorType.get(argument.shape, value.type.element_type))
        signature = ir.FunctionType.get([each.type for each in main.arguments], main.type.results)
        main.attributes["function_type"] = ir.TypeAttr.get(signature)
        return str(mlir.refine_polymorphic_shapes(module))


WITH_OPEN_ROWS = {
    "broadcasts": lambda x: (
        tnp.exp(x) / x.sum(1, keepdims=True),
        x > 0,
        x.sum(0) / tnp.shape(x)[0],
    ),
    "slices": lambda x: (x[1:-1], x[::-2, 1:], x[-3:] + tnp.ones_like(x[:3])),
    "slices' gradients": tnp.grad(lambda x: (x[2:] * x[:-2]).sum() + (x[::-2] ** 2).sum()),
    "reshapes": lambda x: (x.ravel(), x.reshape(-1, 2, 2), tnp.concatenate([x, x[1:]])),
    "updates": lambda x: (x.at[1:].set(x[:-1]), x.at[:, ROWS % 4].add(1)),
    "gathers": lambda x: (x[:, ROWS % 4], tnp.sort(x, 0), x.argmax(1), x.cumsum(1)),
    "products": lambda x: (x @ x.T, x.T @ x, tnp.fft.fft(x)),
    "loops": lambda x: tnp.fori_loop(0, tnp.shape(x)[0], lambda i, y: y * 0.5 + i, x),
}


@pytest.mark.parametrize("f", WITH_OPEN_ROWS.values(), ids=WITH_OPEN_ROWS)
def test_open_axes_are_dynamic(f):
    g = tnp.function(f, input_signature=[tnp.Spec((None, 4), "float64")])
    module = g.ir(sample(6, 4), stage="stablehlo")
    assert "tensor<?x4xf64>" in module
    for rows in 0, 1, 7:
        assert_exports(f, sample(rows, 4), run=lambda _, x: in_xla(for_shapes(module, [x]), x))


def test_iree_takes_open_axes():
    def f(x):
        shares = tnp.exp(x) / tnp.exp(x).sum(1, keepdims=True)
        return shares[1:].T @ x[:-1], tnp.sort(shares[:, 0])

    x = sample(6, 4, dtype="float32")
    module = tnp.function(f, input_signature=[tnp.Spec((None, 4), x.dtype)]).ir(
        x, stage="stablehlo"
    )
    assert_exports(f, x[:5], run=lambda _, x: in_iree(module, x))


@pytest.mark.parametrize(
    ("f", "message"),
    [(lambda x: x[x > 0], "depends on an array's elements"), (tnp.cumsum, "axis 0 is open")],
)
def test_extents_that_it_cannot_express(f, message):
    g = tnp.function(f, input_signature=[tnp.Spec((None,), "float64")])
    with pytest.raises(RuntimeError, match=message):
        g.ir(sample(5), stage="stablehlo")


def test_exact_logarithms_and_powers_of_zero():
    def f(n, zero):
        logs = tnp.log2(2.0**n), tnp.log10(10.0 ** (n % 20))
        return [tnp.floor(x).astype(int) for x in logs], zero ** tnp.asarray([0, 2 + 3j])

    assert_exports(f, np.arange(64), np.complex128(0))


def test_each_draw_takes_a_key():
    text = tnp.function(lambda: tnp.random.rand(4000)).ir(stage="stablehlo")
    (first,), (again,), (other,) = (in_xla(text, np.int64(key)) for key in (1, 1, 2))
    assert np.array_equal(first, again)
    assert abs(first.mean() - 0.5) < 0.02
    assert abs(np.corrcoef(first, other)[0, 1]) < 0.06


CHECKED = {
    "straight": lambda x, i: x[i] * x,
    "several indices": lambda x, i: x[tnp.stack([0, -i - 1])] * 1j,
    "unused": lambda x, i: (x[i], x)[1],
    "branch": lambda x, i: tnp.cond(i > 0, lambda: x[i], lambda: x[i + 9]),
    "for": lambda x, i: tnp.fori_loop(0, 3, lambda j, y: y + y[i - j], x),
    "while": lambda x, i: tnp.while_loop(lambda y: y[0] < 50, lambda y: y + y[i], x),
    "nested": lambda x, i: tnp.fori_loop(
        0, 3, lambda j, y: tnp.cond(j == 1, lambda: y + y[i], lambda: y), x
    ),
    "singular": lambda x, i: tnp.linalg.solve(tnp.diag(x * (i != tnp.arange(1, 4))), x),
}


@pytest.mark.parametrize(
    ("name", "run"), [*((name, in_xla) for name in CHECKED), ("nested", in_iree)]
)
def test_a_failed_check_makes_floats_nan(name, run):
    f, x = tnp.function(CHECKED[name]), sample(3)
    good, bad = np.array(0 if name == "singular" else 2), np.array(3)
    assert_exports(f, x, good, run=run)
    with pytest.raises((IndexError, np.linalg.LinAlgError)):
        f(x, bad)
    (result,) = run(f.ir(x, bad, stage="stablehlo"), x, bad)
    assert np.isnan(result).all()


@pytest.mark.parametrize(("dtype", "sentinel"), [("int64", -(2**63)), ("uint8", 255)])
def test_a_failed_check_makes_integers_extreme(dtype, sentinel):
    x = np.arange(3, dtype=dtype)
    text = tnp.function(lambda x, i: x[i]).ir(x, np.int64(0), stage="stablehlo")
    assert in_xla(text, x, np.int64(1)) == [1]
    assert in_xla(text, x, np.int64(7)) == [sentinel]


def test_bools_alone_cannot_show_a_failed_check():
    x, i = np.arange(3), np.int64(7)
    with pytest.raises(RuntimeError, match="only bools"):
        tnp.function(lambda x, i: x[i] > 1).ir(x, i, stage="stablehlo")
    clipped = tnp.function(lambda x, i: tnp.take(x, i, mode="clip") > 1)
    assert in_xla(clipped.ir(x, i, stage="stablehlo"), x, i) == [True]


def test_what_it_cannot_express_is_named():
    with pytest.raises(RuntimeError, match=r"cannot express ndarray\.call lapack\.svdvals"):
        tnp.function(tnp.linalg.svdvals).ir(sample(8, 8), stage="stablehlo")


def test_ranks_become_replicas(tmp_path):
    export = """if True:
        import sys, numpy as np, tnp
        from tnp.distributed import *
        def f(x):
            slope = tnp.grad(lambda y: tnp.sum(broadcast(y, 1) ** 2))(x)
            return tnp.hstack([all_reduce(x), all_gather(x).ravel(), reduce_scatter(x), slope])
        x = tnp.arange(2.0) + 3 * rank()
        expected = all_gather(f(x))
        if rank() == 0:
            np.savez(sys.argv[1], text=tnp.function(f).ir(x, stage="stablehlo"), expected=expected)
    """
    replay = """if True:
        import sys, jax, jax.extend, numpy as np
        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_num_cpu_devices", 2)
        saved, backend = np.load(sys.argv[1]), jax.extend.backend.get_backend("cpu")
        options = jax.extend.backend.get_compile_options(num_replicas=2, num_partitions=1)
        program = backend.compile_and_load(str(saved["text"]), backend.devices(), options)
        rows = jax.NamedSharding(jax.sharding.Mesh(backend.devices(), "rank"), jax.P("rank"))
        results = program.execute_sharded([jax.device_put(np.array([0.0, 1, 3, 4]), rows)])
        (shards,) = results.disassemble_into_single_device_arrays()
        np.testing.assert_array_equal(shards, saved["expected"])
    """
    path = tmp_path / "module.npz"
    for result in [
        run_ranks(2, sys.executable, "-c", export, path),
        run_python("-c", replay, path),
    ]:
        assert result.returncode == 0, result.stderr


def test_a_product_is_redone_in_order():
    assert_exports(tnp.prod, np.array([2, 0.5] * 2000, "float32"))
