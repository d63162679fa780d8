"""Times the heat equation on one rank and on two, and collectives beside MPI's own calls."""

import functools
import json
import os
import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import tnp
from tnp import distributed

HEAT = Path(__file__).resolve().parent.parent / "examples" / "distributed" / "heat.py"
SIDE, ROUNDS, REPEATS = 2048, 16, 5


def best_seconds(calls: dict[str, Callable[[], object]], each: int) -> dict[str, float]:
    """The calls take turns, so that other load falls on all alike. The slowest rank counts."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(2 * REPEATS):
        for name, call in calls.items():
            distributed.barrier()
            start = time.perf_counter()
            for _ in range(each):
                call()
            seconds = distributed.all_reduce((time.perf_counter() - start) / each, "max")
            best[name] = min(best[name], float(seconds))
    return best


def on_rank() -> None:
    from mpi4py import MPI

    slab = tnp.random.default_rng(0).uniform(size=(SIDE // distributed.size(), SIDE)).astype("f4")
    advance = tnp.function(runpy.run_path(str(HEAT))["advance"])
    times = best_seconds({"heat": lambda: advance(slab, ROUNDS)}, 1)
    for label, count, each in [("16 MB", 4 << 20, 5), ("4 B", 1, 2000)]:
        x, out = tnp.ones(count, "f4") + 1, np.empty(count, "f4")
        sent = np.array(x)
        calls = {
            f"tnp {label}": functools.partial(distributed.all_reduce, x),
            f"MPI {label}": functools.partial(MPI.COMM_WORLD.Allreduce, sent, out),
        }
        times |= best_seconds(dict(calls), each)
    if distributed.rank() == 0:
        print(json.dumps(times))


def launch(ranks: int) -> dict[str, float]:
    options = ["--allow-run-as-root", "--use-hwthread-cpus", "-n", str(ranks)]
    command = ["mpirun.openmpi", *options, sys.executable, __file__, "--rank"]
    output = subprocess.check_output(command, env={**os.environ, "TNP_NUM_THREADS": "1"})
    times: dict[str, float] = json.loads(output)
    return times


def main() -> None:
    runs = [(launch(1), launch(2)) for _ in range(REPEATS)]
    one, two = ({key: min(run[i][key] for run in runs) for key in runs[0][i]} for i in (0, 1))
    print(f"heat equation: one rank {1e3 * one['heat']:.1f} ms, two {1e3 * two['heat']:.1f} ms,")
    print(f"  {one['heat'] / two['heat']:.2f} times as fast")
    for label in ("16 MB", "4 B"):
        ours, bare = two[f"tnp {label}"], two[f"MPI {label}"]
        print(f"all_reduce of {label}: {1e6 * ours:.1f} us, MPI's {1e6 * bare:.1f} us,")
        print(f"  {ours / bare:.2f} times as long")


if __name__ == "__main__":
    on_rank() if "--rank" in sys.argv else main()
