"""The gradient of an NPBench kernel: of the squares of its outputs, by its float arrays."""

from collections.abc import Callable, Sequence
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
# This input only says which bin an element goes to.
_PIECEWISE_CONSTANT = "radius"
# The potential energy takes the root of each body's distance from itself, whose slope is infinite.
_FIRST_OUTPUT_ONLY = "nbody"
# A central difference loses digits below some step, and misses the curve above. One of these fits.
_STEPS = 10 ** -np.arange(3, 13, 0.5)
# Many inputs have rank 1, where a wrong gradient could vanish. Noise of this size avoids that.
_JITTER = 1e-2


def is_inexact(x: Any) -> bool:
    return getattr(x, "ndim", 0) > 0 and x.dtype.kind in "fc"


class Problem:
    def __init__(self, kernel: Kernel, inputs: list[Any]) -> None:
        self._inputs, self._kernel = inputs, kernel
        pairs = enumerate(zip(kernel.info["input_args"], inputs, strict=True))
        self.positions = tuple(
            i for i, (name, x) in pairs if is_inexact(x) and name != _PIECEWISE_CONSTANT
        )

    def loss(self, source: Any) -> Callable[..., Any]:
        """The outputs are what `source` returns; or if that is nothing, its arguments."""
        count = 1 if self._kernel.info["module_name"] == _FIRST_OUTPUT_ONLY else None

        def squares(*args: Any) -> Any:
            returned = [y for y in as_tuple(source(*args))[:count] if is_inexact(y)]
            outputs = returned or [args[i] for i in self.positions]
            return sum((y * y.conj()).real.sum() for y in outputs)

        return squares

    def _loss_in_numpy(self, point: list[Any]) -> Any:
        wide = converted(point, lambda x: x * np.float64(1) if is_inexact(x) else x.copy())
        try:
            with np.errstate(all="ignore"):
                return self.loss(self._kernel.version("numpy"))(*wide)
        except np.linalg.LinAlgError:
            return np.nan

    def _moved(self, point: list[Any], step: float, direction: dict[int, Any]) -> list[Any]:
        return [x + step * direction[i] if i in direction else x for i, x in enumerate(point)]

    def is_right(self, gradient: Callable[..., Sequence[Any]]) -> bool:
        """Whether its slope in a random direction is that of NumPy's finite differences."""
        draw, inputs = np.random.default_rng(0).standard_normal, self._inputs
        scales = {i: abs(inputs[i]) if inputs[i].any() else 1 for i in self.positions}
        noise, direction = ({i: s * draw(inputs[i].shape) for i, s in scales.items()} for _ in "ab")

        # Some kernels round to float32 themselves, and the orbits of `nbody` are chaotic.
        tolerance = 1e-2 if any(inputs[i].dtype == np.float32 for i in scales) else 1e-3

        def agrees_at(wide: list[Any]) -> bool:
            pairs = zip(wide, inputs, strict=True)
            point = [x.astype(like.dtype) if is_inexact(x) else x for x, like in pairs]
            if not np.isfinite(self._loss_in_numpy(point)):
                return False
            parts = zip(gradient(*point), direction.values(), strict=True)
            slope = sum(np.vdot(np.asarray(part), along).real for part, along in parts)
            for step in _STEPS if slope else ():
                above, below = (self._moved(point, h, direction) for h in (step, -step))
                estimate = (self._loss_in_numpy(above) - self._loss_in_numpy(below)) / (2 * step)
                if abs(estimate - slope) < tolerance * abs(slope):
                    return True
            return False

        # The noise may leave a kernel's domain, and a softmax of large inputs has no slope.
        zeros = [0 * x if i in scales else x for i, x in enumerate(inputs)]
        near, small = (self._moved(point, _JITTER, noise) for point in (inputs, zeros))
        return any(map(agrees_at, (near, inputs, small)))
