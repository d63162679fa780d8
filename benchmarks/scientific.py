"""The scientific examples themselves, each loaded on the library that is timed."""

import runpy
import sys
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from backends import Array, Functional, Program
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


_workload = partial(Workload, dtype="float64", transforms=True)
SCIENTIFIC = [
    _workload("gaussian_process_200", gaussian_process, ((3,), (200, 1), (200,))),
    _workload("gaussian_process_1000", gaussian_process, ((3,), (1000, 3), (1000,))),
    _workload("hamiltonian", hamiltonian, ((500, 4), (500,), (16, 50, 4), (16, 50, 2))),
]
