"""Some workloads as explicit loops for Numba: what a user writes when array code is too slow."""

from collections.abc import Callable
from typing import Any

import numpy as np
from backends import Program
from numba import njit, prange
from numpy.typing import NDArray
from slices import SLICES

serial: Callable[[Program], Program] = njit(fastmath=True, error_model="numpy")
parallel: Callable[[Program], Program] = njit(fastmath=True, error_model="numpy", parallel=True)


def sigmoid(y: NDArray[Any]) -> NDArray[Any]:
    out = np.empty_like(y)
    one = np.float32(1)
    for i in prange(y.size):
        out[i] = one / (one + np.exp(-y[i]))
    return out


@parallel
def softmax(x: NDArray[Any]) -> NDArray[Any]:
    out = np.empty_like(x)
    for i in prange(x.shape[0]):
        top, total = x[i].max(), np.float32(0)
        for j in range(x.shape[1]):
            out[i, j] = np.exp(x[i, j] - top)
            total += out[i, j]
        for j in range(x.shape[1]):
            out[i, j] /= total
    return out


@serial
def column_variance(x: NDArray[Any]) -> NDArray[Any]:
    rows, columns = x.shape
    mean, spread = np.zeros(columns), np.zeros(columns)
    for i in range(rows):
        for j in range(columns):
            mean[j] += x[i, j]
    mean /= rows
    for i in range(rows):
        for j in range(columns):
            spread[j] += (x[i, j] - mean[j]) ** 2
    spread /= rows
    return spread


@parallel
def n_body(position: NDArray[Any], mass: NDArray[Any]) -> NDArray[Any]:
    x, y, z = position[:, 0].copy(), position[:, 1].copy(), position[:, 2].copy()
    out = np.empty_like(position)
    for i in prange(mass.size):
        ax = ay = az = 0.0
        for j in range(mass.size):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            squared = dx * dx + dy * dy + dz * dz + 0.01
            pull = mass[j] * mass[j] / (squared * np.sqrt(squared))
            ax, ay, az = ax + dx * pull, ay + dy * pull, az + dz * pull
        out[i, 0], out[i, 1], out[i, 2] = ax, ay, az
    return out


@parallel
def nearest_centroid(points: NDArray[Any], centroids: NDArray[Any]) -> NDArray[Any]:
    out = np.empty(points.shape[0], np.int64)
    for i in prange(points.shape[0]):
        low, nearest = np.float32(1e38), 0
        for j in range(centroids.shape[0]):
            distance = np.float32(0)
            for k in range(points.shape[1]):
                offset = points[i, k] - centroids[j, k]
                distance += offset * offset
            if distance < low:
                low, nearest = distance, j
        out[i] = nearest
    return out


@parallel
def diffuse(old: NDArray[Any], new: NDArray[Any]) -> None:
    for i in prange(len(old) - 2):
        up, here, down, target = old[i, 1:], old[i + 1], old[i + 2, 1:], new[i + 1, 1:]
        for j in range(len(here) - 2):
            target[j] = 0.2 * (here[j + 1] + up[j] + down[j] + here[j] + here[j + 2])


@serial
def heat_equation(u: NDArray[Any]) -> NDArray[Any]:
    grids = np.zeros((2, u.shape[0] + 2, u.shape[1] + 2))
    grids[0, 1:-1, 1:-1] = u
    for step in range(50):
        diffuse(grids[step % 2], grids[1 - step % 2])
    return grids[0, 1:-1, 1:-1]


@serial
def gauss_seidel(grid: NDArray[Any]) -> NDArray[Any]:
    u = grid.copy()
    for i in range(1, len(u) - 1):
        above, row, below = u[i - 1], u[i], u[i + 1]
        for j in range(1, len(row) - 1):
            row[j] = 0.25 * (above[j] + below[j] + row[j - 1] + row[j + 1])
    return u


@serial
def csr_product(
    starts: NDArray[Any], columns: NDArray[Any], values: NDArray[Any], x: NDArray[Any]
) -> NDArray[Any]:
    y = np.empty(len(starts) - 1)
    for i in range(len(y)):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total
    return y


@serial
def dot(x: NDArray[Any], y: NDArray[Any], count: int) -> float:
    total = 0.0
    for k in range(count):
        total += x[k] * y[k]
    return total


@serial
def cholesky(matrix: NDArray[Any]) -> NDArray[Any]:
    a = matrix.copy()
    for i in range(len(a)):
        for j in range(i):
            a[i, j] = (a[i, j] - dot(a[i], a[j], j)) / a[j, j]
        a[i, i] = np.sqrt(a[i, i] - dot(a[i], a[i], i))
    return a


@serial
def forward_substitution(lower: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    x = np.empty_like(y)
    for i in range(len(x)):
        x[i] = (y[i] - dot(lower[i], x, i)) / lower[i, i]
    return x


@serial
def lu(matrix: NDArray[Any]) -> NDArray[Any]:
    a = matrix.copy()
    for i in range(len(a)):
        for j in range(i):
            a[i, j] = (a[i, j] - dot(a[i], a[:, j], j)) / a[j, j]
        for j in range(i, len(a)):
            a[i, j] -= dot(a[i], a[:, j], i)
    return a


@serial
def elimination(matrix: NDArray[Any]) -> NDArray[Any]:
    a = matrix.copy()
    for k in range(len(a)):
        for i in range(k + 1, len(a)):
            a[i, k] /= a[k, k]
            factor, row, pivots = a[i, k], a[i, k + 1 :], a[k, k + 1 :]
            for j in range(len(row)):
                row[j] -= factor * pivots[j]
    return a


LOOPS: dict[str, Program] = {
    **{f"sigmoid_{n}": serial(sigmoid) for n in (1, 32, 1024)},
    **{f"sigmoid_{n}": parallel(sigmoid) for n in (2**15, 2**20)},
    **{f.__name__: f for f in (softmax, column_variance, n_body, nearest_centroid)},
    **{f.__name__: f for f in (heat_equation, gauss_seidel)},
    **{workload.name: globals()[workload.build.__name__] for workload in SLICES},
}
