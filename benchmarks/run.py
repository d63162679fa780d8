"""Times the workloads on one backend and prints a JSON line for each."""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
from backends import BACKENDS, Backend, Program, TnpOpen, Transforming
from results import Measurement
from scientific import SCIENTIFIC
from slices import SLICES
from suites import select
from workloads import Workload

BATCHES = 15  # enough that one of them usually escapes the machine's other load
BATCH_SECONDS = 0.02  # long enough to hide the cost of reading the clock


def seconds_for(call: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return time.perf_counter() - start


def seconds_per_call(call: Callable[[], object]) -> float:
    """The best of several batches, because other load only ever adds time."""
    count = 1
    while seconds_for(call, count) <= BATCH_SECONDS:
        count *= 2
    return min(seconds_for(call, count) for _ in range(BATCHES)) / count


def fingerprint(result: Any) -> list[float]:
    """A sum for each output that depends on every element's size, sign and position."""
    sums = []
    for output in result if isinstance(result, tuple | list) else [result]:
        values = np.asarray(output, dtype=np.float64).ravel()
        weights = np.random.default_rng(1).random(values.size)
        sums.append(float(np.sum(np.abs(values + 0.5 * np.abs(values)) * weights)))
    return sums


def program(name: str, backend: Backend, workload: Workload) -> Program | None:
    """The function to time, or None if the backend cannot run this workload."""
    if name == "numba":
        from numba_loops import LOOPS

        return LOOPS.get(workload.name)
    if workload.name in backend.cannot_run:
        return None
    if workload.transforms and not isinstance(backend, Transforming):
        return None
    if workload in SCIENTIFIC and not backend.is_scientific:
        return None
    if workload in SLICES and not backend.has_slices_in_loops:
        return None
    function = workload.build(backend)
    if isinstance(backend, TnpOpen):
        if workload.eager or workload.draw:
            return None
        return backend.compile_for(function, workload.open_shapes(), workload.dtype)
    return function if workload.eager else backend.compile(function)


def measure(name: str, backend: Backend, workload: Workload, function: Program) -> Measurement:
    inputs = [backend.array(value) for value in workload.inputs()]
    start = time.perf_counter()
    result = backend.wait(function(*inputs))
    first_call = time.perf_counter() - start
    call = seconds_per_call(lambda: backend.wait(function(*inputs)))
    return Measurement(name, workload.name, first_call, call, fingerprint(result))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=BACKENDS)
    parser.add_argument("names", nargs="*", help="only workloads whose names contain one of these")
    args = parser.parse_args()
    backend = BACKENDS[args.backend]()
    for workload in select(args.names):
        if function := program(args.backend, backend, workload):
            measurement = measure(args.backend, backend, workload, function)
            print(json.dumps(asdict(measurement)), flush=True)


if __name__ == "__main__":
    main()
