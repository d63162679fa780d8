"""Runs the tour's compiled gradient with an installed tnp, and checks the wheel that it came from.

check.py [WHEEL]
"""

import sys
from pathlib import Path

import numpy as np

import tnp

MAX_BYTES = 40_000_000
BUNDLED = ("libtnp", "libsleef", "libzip", "libhwy")


def loss(w: tnp.ndarray, x: tnp.ndarray) -> tnp.ndarray:
    return tnp.sum(tnp.square(tnp.maximum(x @ w, 0)))


def check_wheel(wheel: Path) -> None:
    assert wheel.stat().st_size < MAX_BYTES, f"{wheel} has {wheel.stat().st_size} bytes"
    mapped = {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
    for name in BUNDLED:
        paths = [path for path in mapped if path.name.startswith(name)]
        assert paths and all(path.is_relative_to(sys.prefix) for path in paths), (name, paths)


if __name__ == "__main__":
    gradient = tnp.function(tnp.grad(loss))(np.array([1.0, -1.0]), np.array([[3.0, 1], [1, 2]]))
    assert gradient.tolist() == [12, 4], gradient
    np.testing.assert_allclose(tnp.sin(1.0), np.sin(1.0))
    for argument in sys.argv[1:]:
        check_wheel(Path(argument))
    print(f"tnp {tnp.__version__} works from {Path(tnp.__file__).parent}")
