"""Eager linear algebra and transforms, and the scientific examples on each library."""

import runpy
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from backends import Array, Backend, Functional, Program
from workloads import Workload

EXAMPLES = Path(__file__).resolve().parent.parent / "examples" / "scientific"


def _load(name: str, b: Functional) -> dict[str, Any]:
    with mock.patch.dict(sys.modules, tnp=b.as_tnp()):
        return runpy.run_path(str(EXAMPLES / name))


def gaussian_process(b: Functional) -> Program:
    descend = _load("gaussian_process.py", b)["descend"]
    return lambda logs, x, y: descend(0.1 * logs, x, y)


def hamiltonian(b: Functional) -> Program:
    chain = _load("hamiltonian.py", b)["chain"]

    def chains(x: Array, y: Array, momenta: Array, normals: Array) -> Array:
        allowances = 0.5 * b.xp.sum(normals * normals, axis=-1)  # which is exponential
        return b.vmap(partial(chain, x, y > 0))(momenta, allowances)

    return chains


def _eager(name: str, f: Callable[..., Array], *shapes: tuple[int, ...]) -> Workload:
    def build(b: Backend) -> Program:
        return partial(f, b.xp)

    return Workload(name, build, shapes, "float64", eager=True)


def _there_and_back(xp: Any, x: Array) -> Array:
    return xp.fft.irfft(xp.fft.rfft(x), x.shape[-1])


_workload = partial(Workload, dtype="float64", transforms=True)
SCIENTIFIC = [
    _eager("solve_4x4", lambda xp, a, b: xp.linalg.solve(a, b), (100_000, 4, 4), (100_000, 4, 1)),
    _eager("solve_1000", lambda xp, a, b: xp.linalg.solve(a, b), (1000, 1000), (1000,)),
    _eager("qr_1000", lambda xp, a: xp.linalg.qr(a), (1000, 1000)),
    _eager("eigvalsh_1000", lambda xp, a: xp.linalg.eigvalsh(a + a.T), (1000, 1000)),
    _eager("svdvals_500", lambda xp, a: xp.linalg.svdvals(a), (500, 500)),
    _eager("fft_1048576", _there_and_back, (1 << 20,)),
    _eager("fft_100003", _there_and_back, (100_003,)),
    _eager("fft_rows", _there_and_back, (1000, 1000)),
    _workload("gaussian_process_200", gaussian_process, ((3,), (200, 1), (200,)), batched=(1, 2)),
    _workload(
        "gaussian_process_1000", gaussian_process, ((3,), (1000, 3), (1000,)), batched=(1, 2)
    ),
    _workload(
        "hamiltonian", hamiltonian, ((500, 4), (500,), (16, 50, 4), (16, 50, 2)), batched=(2, 3)
    ),
]
