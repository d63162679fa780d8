"""The gradient of an NPBench kernel: of the squares of its outputs, by its float arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from npbench_kernels import Kernel, as_tuple, converted

# These give integers, or take no array of floats.
NOT_DIFFERENTIABLE = {
    "compute",
    "crc16",
    "floyd_warshall",
    "mandelbrot1",
    "mandelbrot2",
    "nussinov",
}
# The input only says which bin an element goes to.
_PIECEWISE_CONSTANT = {"radius"}
# A central difference loses digits below some step, and misses the curve above. One of these fits.
_STEPS = 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-10, 1e-12


def _is_inexact(x: Any) -> bool:
    return getattr(x, "ndim", 0) > 0 and x.dtype.kind in "fc"


class Problem:
    def __init__(self, kernel: Kernel, inputs: list[Any]) -> None:
        self._inputs, self._source = inputs, kernel.version("numpy")
        pairs = enumerate(zip(kernel.info["input_args"], inputs, strict=True))
        self.positions = tuple(
            i for i, (name, x) in pairs if _is_inexact(x) and name not in _PIECEWISE_CONSTANT
        )

    def loss(self, source: Any, writes: bool) -> Callable[..., Any]:
        """The outputs are what `source` returns; or if it `writes` them instead, its arguments."""

        def squares(*args: Any) -> Any:
            outputs = [y for y in as_tuple(source(*args)) if _is_inexact(y)]
            if writes and not outputs:
                outputs = [args[i] for i in self.positions]
            return sum((y * y.conj()).real.sum() for y in outputs)

        return squares

    def error_of(self, gradients: list[Any]) -> float:
        """The relative one of the slope in a random direction, against finite differences."""
        draw = np.random.default_rng(0).standard_normal
        wide = converted(
            self._inputs,
            lambda x: x.astype(np.result_type(x, 1.0, np.float64) if _is_inexact(x) else x.dtype),
        )
        directions = {i: wide[i] * draw(wide[i].shape) for i in self.positions}
        pairs = zip(directions.values(), gradients, strict=True)
        slope = sum(np.vdot(np.asarray(gradient), direction).real for direction, gradient in pairs)

        def at(step: float) -> Any:
            moved = [x + step * directions[i] if i in directions else x for i, x in enumerate(wide)]
            return self.loss(self._source, writes=True)(*converted(moved, np.array))

        best = np.inf
        for step in _STEPS:
            estimate = (at(step) - at(-step)) / (2 * step)
            best = np.fmin(best, abs(estimate - slope) / max(abs(estimate), abs(slope), 1e-300))
            if best < 1e-5:
                break
        return float(best)
