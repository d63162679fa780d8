"""One adapter for each library, so that workloads.py reads the same on all of them."""

from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = Any  # the libraries' array types have no common base
Program: TypeAlias = Callable[..., Any]


class Backend:
    """NumPy, and the defaults that the other adapters override."""

    xp: Any = np
    cannot_run: tuple[str, ...] = ()  # workloads that it lacks the means for, or would unroll
    is_scientific = True  # whether it has NumPy's `linalg` and `fft`
    has_slices_in_loops = True  # whether a slice's length may depend on a loop's index

    def array(self, value: NDArray[Any]) -> Array:
        return self.xp.asarray(value)

    def compile(self, function: Program) -> Program:
        return function

    def wait(self, result: Any) -> Any:
        return result

    def relu(self, x: Array) -> Array:
        return self.xp.maximum(x, 0.0)

    def max_last(self, x: Array) -> Array:
        return self.xp.max(x, axis=-1, keepdims=True)

    def pad1(self, x: Array) -> Array:
        return self.xp.pad(x, ((1, 1), (1, 1)), mode="constant")

    def rows(self, table: Array, indices: Array) -> Array:
        return table[indices]

    def sort(self, x: Array) -> Array:
        return self.xp.sort(x, axis=-1)

    def set(self, x: Array, index: tuple[Any, ...], value: Array) -> Array:
        x[index] = value
        return x

    def fori_loop(self, lower: int, upper: int, body: Program, state: Any) -> Any:
        for i in range(lower, upper):
            state = body(i, state)
        return state


class Transforming(Backend):
    """A library that compiles, differentiates and maps functions, which NumPy does not."""

    grad: Callable[[Program], Program]
    vmap: Callable[[Program], Program]
    jit: Callable[[Program], Program]
    has_slices_in_loops = False

    def compile(self, function: Program) -> Program:
        return self.jit(function)


class Functional(Transforming):
    """A library whose arrays are immutable, and whose loops are compiled."""

    loop: Callable[[int, int, Program, Any], Any]

    def set(self, x: Array, index: tuple[Any, ...], value: Array) -> Array:
        return x.at[index].set(value)

    def fori_loop(self, lower: int, upper: int, body: Program, state: Any) -> Any:
        return self.loop(lower, upper, body, state)

    def as_tnp(self) -> Any:
        """What a program that imports tnp gets instead."""
        return self.xp


class Tnp(Functional):
    has_slices_in_loops = True

    def __init__(self) -> None:
        import tnp

        self.xp, self.loop = tnp, tnp.fori_loop
        self.jit, self.grad, self.vmap = tnp.function, tnp.grad, tnp.vmap


class TnpOpen(Tnp):
    """Compiles once for every extent of the axes that are None."""

    def compile_for(
        self, function: Program, shapes: Iterable[tuple[int | None, ...]], dtype: str
    ) -> Program:
        signature = [self.xp.Spec(shape, dtype) for shape in shapes]
        compiled: Program = self.xp.function(function, input_signature=signature)
        return compiled


class TnpOnGpu(Tnp):
    def __init__(self) -> None:
        super().__init__()
        self.scope = self.xp.device("GPU:0")
        self.scope.__enter__()  # for the rest of the process

    def wait(self, result: Any) -> Any:
        (result[0] if isinstance(result, tuple | list) else result).block_until_ready()
        return result


class Jax(Functional):
    def __init__(self, platform: str = "cpu") -> None:
        import jax

        jax.config.update("jax_platforms", platform)
        jax.config.update("jax_default_matmul_precision", "highest")  # no TF32, as in tnp
        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_cpu_enable_async_dispatch", False)  # the lowest latency per call
        self.xp, self.loop = jax.numpy, jax.lax.fori_loop
        self.jit, self.grad, self.vmap = jax.jit, jax.grad, jax.vmap

    def as_tnp(self) -> Any:
        import jax.scipy.linalg

        linalg = SimpleNamespace(**vars(jax.scipy.linalg) | vars(self.xp.linalg))
        others = {"linalg": linalg, "grad": self.grad, "fori_loop": self.loop, "scan": jax.lax.scan}
        return SimpleNamespace(**vars(self.xp) | others)

    def wait(self, result: Any) -> Any:
        (result[0] if isinstance(result, tuple) else result).block_until_ready()
        return result


class TensorFlow(Transforming):
    cannot_run = ("gauss_seidel",)
    is_scientific = False

    def __init__(self) -> None:
        import tensorflow as tf

        def grad(loss: Program) -> Program:
            def gradient(weights: tuple[Array, ...], *rest: Array) -> tuple[Array, ...]:
                with tf.GradientTape() as tape:
                    tape.watch(weights)
                    value = loss(weights, *rest)
                return tuple(map(tf.convert_to_tensor, tape.gradient(value, weights)))

            return gradient

        def vmap(function: Program) -> Program:
            return lambda *rows: tf.vectorized_map(lambda row: function(*row), rows)

        self.tf, self.xp = tf, tf.experimental.numpy
        self.xp.experimental_enable_numpy_behavior()
        self.jit, self.grad, self.vmap = tf.function, grad, vmap

    def rows(self, table: Array, indices: Array) -> Array:
        return self.tf.gather(table, indices)

    def fori_loop(self, lower: int, upper: int, body: Program, state: Any) -> Any:
        return self.tf.while_loop(
            lambda i, _: i < upper, lambda i, carry: (i + 1, body(i, carry)), (lower, state)
        )[1]


class Torch(Transforming):
    is_scientific = False
    cannot_run = (
        "gauss_seidel",
        "oscillator_gradient",
        "julia_set",
        "reaction_diffusion",
        "recurrent_network",
        "shortest_paths",
    )

    def __init__(self) -> None:
        import torch

        def jit(function: Program) -> Any:
            torch.compiler.reset()  # workloads share code, and would reach the recompile limit
            return torch.compile(function, dynamic=False)

        self.xp = torch
        self.jit, self.grad, self.vmap = jit, torch.func.grad, torch.func.vmap

    def relu(self, x: Array) -> Array:
        return self.xp.relu(x)

    def max_last(self, x: Array) -> Array:
        return self.xp.amax(x, dim=-1, keepdim=True)

    def pad1(self, x: Array) -> Array:
        return self.xp.nn.functional.pad(x, (1, 1, 1, 1))

    def sort(self, x: Array) -> Array:
        return self.xp.sort(x).values


BACKENDS: dict[str, Callable[[], Backend]] = {
    "numpy": Backend,
    "jax": Jax,
    "torch": Torch,
    "tensorflow": TensorFlow,
    "numba": Backend,  # numba_loops.py brings programs that are compiled already
    "tnp": Tnp,
    "tnp_open": TnpOpen,
    "jax_gpu": lambda: Jax("cuda"),
    "tnp_gpu": TnpOnGpu,
}

LABELS = {
    "numpy": "NumPy",
    "jax": "JAX",
    "torch": "PyTorch",
    "tensorflow": "TensorFlow",
    "numba": "Numba",
    "tnp": "tnp",
    "tnp_open": "tnp, open",
    "jax_gpu": "JAX, GPU",
    "tnp_gpu": "tnp, GPU",
}
