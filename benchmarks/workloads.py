"""The benchmark programs, each written once against a `Backend`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from backends import Array, Backend, Program, Transforming
from numpy.typing import NDArray


@dataclass(frozen=True)
class Workload:
    """A program and its inputs. `build` takes a backend and returns the function to time."""

    name: str
    build: Callable[[Any], Program]
    shapes: tuple[tuple[int, ...], ...]
    dtype: str = "float32"
    eager: bool = False  # time it op by op instead of compiled
    transforms: bool = False  # needs a `Transforming` backend
    batched: tuple[int, ...] = (0,)  # the inputs whose leading axis is the batch, or the rows
    draw: Callable[[np.random.Generator], list[NDArray[Any]]] | None = None  # in place of `shapes`

    def inputs(self) -> list[NDArray[Any]]:
        """Drawn from a fixed seed, so that every backend computes on the same numbers."""
        rng = np.random.default_rng(0)
        if self.draw:
            return self.draw(rng)
        return [rng.standard_normal(shape).astype(self.dtype) for shape in self.shapes]

    def open_shapes(self) -> list[tuple[int | None, ...]]:
        """The shapes, with None for the leading axis of each input that is `batched`."""
        return [(None, *s[1:]) if i in self.batched else s for i, s in enumerate(self.shapes)]


def sigmoid(b: Backend) -> Program:
    return lambda y: 1.0 / (1.0 + b.xp.exp(-y))


def _dense_loss(b: Backend) -> Program:
    def loss(weights: tuple[Array, ...], inputs: Array, labels: Array) -> Array:
        w1, bias, w2 = weights
        hidden = b.relu(inputs @ w1 + bias)
        return b.xp.sum(b.xp.square(hidden @ w2 - labels))

    return loss


def dense_gradients(b: Transforming) -> Program:
    gradient = b.grad(_dense_loss(b))
    return lambda w1, bias, w2, inputs, labels: gradient((w1, bias, w2), inputs, labels)


def per_example_gradients(b: Transforming) -> Program:
    gradient = b.grad(_dense_loss(b))

    def run(w1: Array, bias: Array, w2: Array, inputs: Array, labels: Array) -> Array:
        return b.vmap(lambda x, y: gradient((w1, bias, w2), x[None], y[None]))(inputs, labels)

    return run


def _softmax(b: Backend, x: Array) -> Array:
    e = b.xp.exp(x - b.max_last(x))
    return e / b.xp.sum(e, axis=-1, keepdims=True)


def _layer_norm(b: Backend, x: Array) -> Array:
    centered = x - b.xp.mean(x, axis=-1, keepdims=True)
    return centered / b.xp.sqrt(b.xp.mean(centered * centered, axis=-1, keepdims=True) + 1e-5)


def _gelu(b: Backend, x: Array) -> Array:
    return 0.5 * x * (1.0 + b.xp.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def softmax(b: Backend) -> Program:
    return lambda x: _softmax(b, x)


def layer_norm_gradients(b: Transforming) -> Program:
    gradient = b.grad(lambda p, up: b.xp.sum((_layer_norm(b, p[0]) * p[1] + p[2]) * up))
    return lambda x, gain, shift, up: gradient((x, gain, shift), up)


def column_variance(b: Backend) -> Program:
    return lambda x: b.xp.mean(b.xp.square(x - b.xp.mean(x, axis=0)), axis=0)


def matmul(b: Backend) -> Program:
    return lambda x, y: x @ y


def transformer_block_gradients(b: Transforming) -> Program:
    xp = b.xp

    def heads(x: Array) -> Array:
        return xp.swapaxes(xp.reshape(x, (-1, 128, 4, 64)), 1, 2)

    def loss(weights: tuple[Array, ...], x: Array) -> Array:
        wq, wk, wv, wo, up, down = (w * 0.05 for w in weights)
        h = _layer_norm(b, x)
        scores = heads(h @ wq) @ xp.swapaxes(heads(h @ wk), 2, 3) * 0.125
        mixed = xp.swapaxes(_softmax(b, scores) @ heads(h @ wv), 1, 2)
        x = x + xp.reshape(mixed, (-1, 128, 256)) @ wo
        return xp.mean(xp.square(x + _gelu(b, _layer_norm(b, x) @ up) @ down))

    gradient = b.grad(loss)
    return lambda x, *weights: gradient(weights, x)


def n_body(b: Backend) -> Program:
    def accelerations(position: Array, mass: Array) -> Array:
        offset = position[None, :, :] - position[:, None, :]
        squared = b.xp.sum(offset * offset, axis=-1) + 0.01
        pull = (mass * mass)[None, :] / (squared * b.xp.sqrt(squared))
        return b.xp.sum(offset * pull[:, :, None], axis=1)

    return accelerations


def nearest_centroid(b: Backend) -> Program:
    def assign(points: Array, centroids: Array) -> Array:
        offset = points[:, None, :] - centroids[None, :, :]
        return b.xp.argmin(b.xp.sum(offset * offset, axis=-1), axis=1)

    return assign


def heat_equation(b: Backend) -> Program:
    def step(_: Array, u: Array) -> Array:
        p = b.pad1(u)
        return 0.2 * (u + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:])

    return lambda u: b.fori_loop(0, 50, step, u)


def oscillator_gradient(b: Transforming) -> Program:
    """Eight damped pendulums, differentiated through 2,000 steps of the midpoint rule."""

    def energy(parameters: tuple[Array], angle: Array, speed: Array) -> Array:
        def force(q: Array, v: Array) -> Array:
            return -b.xp.sin(q) - 0.1 * parameters[0] * parameters[0] * v

        def step(_: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
            q, v = state
            halfway = q + 0.0025 * v, v + 0.0025 * force(q, v)
            return q + 0.005 * halfway[1], v + 0.005 * force(*halfway)

        q, v = b.fori_loop(0, 2000, step, (angle, speed))
        return b.xp.sum(q * q + v * v)

    gradient = b.grad(energy)
    return lambda damping, angle, speed: gradient((damping,), angle, speed)


def gauss_seidel(b: Backend) -> Program:
    """A sweep that writes one element at a time."""

    def relax(i: Array, j: Array, u: Array) -> Array:
        return b.set(u, (i, j), 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]))

    def relax_row(i: Array, u: Array) -> Array:
        return b.fori_loop(1, u.shape[1] - 1, lambda j, v: relax(i, j, v), u)

    return lambda grid: b.fori_loop(1, grid.shape[0] - 1, relax_row, grid + 0.0)


def embedding_gradient(b: Transforming) -> Program:
    tokens = b.array(np.random.default_rng(2).integers(0, 5000, 8192))
    gradient = b.grad(lambda p, up: b.xp.sum(b.xp.tanh(b.rows(p[0], tokens)) * up))
    return lambda table, up: gradient((table,), up)


def laplacian(b: Backend) -> Program:
    return lambda u: u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4.0 * u[1:-1, 1:-1]


def standardize(b: Backend) -> Program:
    def run(x: Array) -> Array:
        centered = x - b.xp.mean(x, axis=0)
        return centered / b.xp.sqrt(b.xp.mean(centered * centered, axis=0))

    return run


def add_transpose(b: Backend) -> Program:
    return lambda x: x + x.T


_DENSE = ((32, 64), (64,), (64, 2))
_BLOCK = ((4, 128, 256), *[(256, 256)] * 4, (256, 1024), (1024, 256))
SIGMOID_SIZES = (2**0, 2**5, 2**10, 2**15, 2**20)

WORKLOADS = [
    *(Workload(f"sigmoid_eager_{n}", sigmoid, ((n,),), eager=True) for n in SIGMOID_SIZES),
    *(Workload(f"sigmoid_{n}", sigmoid, ((n,),)) for n in SIGMOID_SIZES),
    Workload("laplacian_eager", laplacian, ((300, 300),), "float64", eager=True),
    Workload("standardize_eager", standardize, ((1000, 20),), "float64", eager=True),
    Workload("add_transpose_eager", add_transpose, ((1000, 1000),), eager=True),
    Workload("sort_rows_eager", lambda b: b.sort, ((100, 5000),), eager=True),
    Workload(
        "dense_gradients_eager",
        dense_gradients,
        (*_DENSE, (512, 32), (512, 2)),
        eager=True,
        transforms=True,
    ),
    Workload(
        "dense_gradients",
        dense_gradients,
        (*_DENSE, (512, 32), (512, 2)),
        transforms=True,
        batched=(3, 4),
    ),
    Workload(
        "per_example_gradients",
        per_example_gradients,
        (*_DENSE, (128, 32), (128, 2)),
        transforms=True,
        batched=(3, 4),
    ),
    Workload("softmax", softmax, ((1024, 1000),)),
    Workload(
        "layer_norm_gradients",
        layer_norm_gradients,
        ((2048, 768), (768,), (768,), (2048, 768)),
        transforms=True,
        batched=(0, 3),
    ),
    Workload("column_variance", column_variance, ((20000, 100),), "float64"),
    Workload("matmul_64", matmul, ((64, 64),) * 2),
    Workload("matmul_1024", matmul, ((1024, 1024),) * 2),
    Workload("matmul_500_f64", matmul, ((500, 500),) * 2, "float64"),
    Workload("transformer_block_gradients", transformer_block_gradients, _BLOCK, transforms=True),
    Workload("n_body", n_body, ((1024, 3), (1024,)), "float64", batched=(0, 1)),
    Workload("nearest_centroid", nearest_centroid, ((20000, 16), (32, 16))),
    Workload("heat_equation", heat_equation, ((512, 512),), "float64"),
    Workload(
        "oscillator_gradient",
        oscillator_gradient,
        ((8,),) * 3,
        "float64",
        transforms=True,
        batched=(0, 1, 2),
    ),
    Workload("gauss_seidel", gauss_seidel, ((300, 300),), "float64"),
    Workload("embedding_gradient", embedding_gradient, ((5000, 128), (8192, 128)), transforms=True),
]
