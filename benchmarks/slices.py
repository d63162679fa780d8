"""Sparse and triangular algorithms, as loops over slices whose bounds change in each iteration."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from backends import Array, Backend, Program
from numpy.typing import NDArray
from workloads import Workload


def _each(b: Backend, lower: Any, upper: Any) -> Callable[[Program], None]:
    """Decorates the body of a loop that carries nothing, and runs the loop."""
    return lambda body: b.fori_loop(lower, upper, lambda i, _: body(i), None)


def csr_product(b: Backend) -> Program:
    def product(starts: Array, columns: Array, values: Array, x: Array) -> Array:
        y = b.xp.zeros(starts.shape[0] - 1)

        @_each(b, 0, y.shape[0])
        def _(i: Array) -> None:
            row = slice(starts[i], starts[i + 1])
            y[i] = values[row] @ x[columns[row]]

        return y

    return product


def cholesky(b: Backend) -> Program:
    def factor(matrix: Array) -> Array:
        a = matrix.copy()

        @_each(b, 0, a.shape[0])
        def _(i: Array) -> None:
            @_each(b, 0, i)
            def _(j: Array) -> None:
                a[i, j] = (a[i, j] - a[i, :j] @ a[j, :j]) / a[j, j]

            a[i, i] = b.xp.sqrt(a[i, i] - a[i, :i] @ a[i, :i])

        return a

    return factor


def forward_substitution(b: Backend) -> Program:
    def solve(lower: Array, y: Array) -> Array:
        x = b.xp.zeros_like(y)

        @_each(b, 0, x.shape[0])
        def _(i: Array) -> None:
            x[i] = (y[i] - lower[i, :i] @ x[:i]) / lower[i, i]

        return x

    return solve


def lu(b: Backend) -> Program:
    def factor(matrix: Array) -> Array:
        a = matrix.copy()

        @_each(b, 0, a.shape[0])
        def _(i: Array) -> None:
            @_each(b, 0, i)
            def _(j: Array) -> None:
                a[i, j] = (a[i, j] - a[i, :j] @ a[:j, j]) / a[j, j]

            @_each(b, i, a.shape[0])
            def _(j: Array) -> None:
                a[i, j] -= a[i, :i] @ a[:i, j]

        return a

    return factor


def elimination(b: Backend) -> Program:
    def factor(matrix: Array) -> Array:
        a = matrix.copy()

        @_each(b, 0, a.shape[0])
        def _(k: Array) -> None:
            @_each(b, k + 1, a.shape[0])
            def _(i: Array) -> None:
                a[i, k] /= a[k, k]
                a[i, k + 1 :] -= a[i, k] * a[k, k + 1 :]

        return a

    return factor


def _sparse(rows: int, mean_length: int, rng: np.random.Generator) -> list[NDArray[Any]]:
    starts = np.concatenate([[0], rng.poisson(mean_length, rows).cumsum()])
    columns = rng.integers(0, rows, starts[-1])
    return [starts, columns, rng.standard_normal(starts[-1]), rng.standard_normal(rows)]


def _definite(n: int, vectors: int, rng: np.random.Generator) -> list[NDArray[Any]]:
    half = rng.standard_normal((n, n))
    return [half + half.T + 4 * n * np.eye(n), *rng.standard_normal((vectors, n))]


def _workload(build: Callable[[Backend], Program], size: str, draw: Program) -> Workload:
    return Workload(f"{build.__name__}_{size}", build, (), "float64", draw=draw)


SLICES = [
    *(
        _workload(csr_product, f"{rows}x{length}", partial(_sparse, rows, length))
        for rows, length in [(4096, 2), (4096, 16), (4096, 256), (131072, 16)]
    ),
    *(_workload(cholesky, str(n), partial(_definite, n, 0)) for n in (16, 100, 1000)),
    *(_workload(forward_substitution, str(n), partial(_definite, n, 1)) for n in (100, 2000)),
    *(_workload(f, str(n), partial(_definite, n, 0)) for f in (lu, elimination) for n in (60, 500)),
]
