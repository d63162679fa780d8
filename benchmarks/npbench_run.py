"""Times one version of one NPBench kernel, and prints the outcome as JSON."""

import importlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from npbench_gradients import Problem, is_inexact
from npbench_kernels import Kernel, as_tuple, converted

Outcome = dict[str, Any]
_SECONDS = 0.3


def measure(call: Callable[..., Any], arguments: Callable[[], list[Any]]) -> tuple[Outcome, Any]:
    """The times, and the results and the arguments of the first call. Each gets new arguments."""
    times: list[float] = []
    outputs, deadline = None, np.inf
    while len(times) < 3 or time.perf_counter() < deadline:
        args = arguments()
        start = time.perf_counter()
        result = call(*args)
        times.append(time.perf_counter() - start)
        if outputs is None:
            outputs, deadline = (*as_tuple(result), *args), time.perf_counter() + _SECONDS
    return {"first": times[0], "best": min(times[1:])}, outputs


def run_kernel(kernel: Kernel, library: str, inputs: list[Any]) -> Outcome:
    source, convert = kernel.version("numpy" if library == "tnp" else library), np.array
    if source is None:
        return {}
    if library != "tnp":
        return measure(source, lambda: converted(inputs, convert))[0]
    tnp = importlib.import_module("tnp")
    # NumPy would compute a kernel that takes no array while tracing, and leave nothing to time.
    with mock.patch.dict(source.__globals__, np=tnp):
        outcome, found = measure(tnp.function(source), lambda: converted(inputs, tnp.array))
    args = converted(inputs, np.array)
    pairs = zip((*as_tuple(source(*args)), *args), found, strict=True)
    return outcome | {"is_right": all(kernel.is_close(*pair) for pair in pairs)}


def run_gradient(kernel: Kernel, library: str, inputs: list[Any]) -> Outcome:
    problem = Problem(kernel, inputs)
    if library == "tnp":
        tnp = importlib.import_module("tnp")
        ours = tnp.function(tnp.grad(problem.loss(kernel.version("numpy")), problem.positions))
        args = converted(inputs, tnp.array)
        return measure(ours, lambda: args)[0] | {"is_right": problem.is_right(ours)}
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    if (source := kernel.version(library)) is None:
        return {}
    if not any(map(is_inexact, as_tuple(source(*converted(inputs, jax.numpy.array))))):
        return {}  # It keeps to itself what NumPy's source writes to its arguments.
    numbers = [i for i, x in enumerate(inputs) if not isinstance(x, np.ndarray)]
    gradient = jax.grad(problem.loss(source), problem.positions)
    compiled, args = jax.jit(gradient, static_argnums=numbers), converted(inputs, jax.numpy.array)
    return measure(lambda *given: jax.block_until_ready(compiled(*given)), lambda: args)[0]


if __name__ == "__main__":
    checkout, name, preset, library, kind = sys.argv[1:]
    chosen = Kernel(Path(checkout), name)
    run = run_gradient if kind == "gradient" else run_kernel
    print(json.dumps(run(chosen, library, chosen.inputs(preset))))
