"""Times the statements of scalar loops eagerly, beside NumPy's."""

import argparse
import time
import timeit
from types import ModuleType

import numpy as np

import tnp

ROUNDS = 25
CALLS_PER_ROUND = 2000

# The names are local to the timed function, as they are in a kernel.
SETUP = """
x, large, A = np.arange(1.0, 101), np.arange(1e6), np.arange(1e4).reshape(100, 100)
v, w, counts = np.arange(50.0), np.arange(50.0), np.arange(10, dtype="int32")
i, j, a, b, m, n, holds, scalars = 5, 40, x[3], x[4], counts[7], counts[3], x[3] < x[4], list(x)
"""
GROUPS = {
    "Reading an element": ["x[5]", "A[i, j]", "x[m]", "float(x[5])", "int(m)"],
    "Writing an element": ["x[i] = a", "large[i] = 1.0", "large[i] += 1.0", "A[i, j] -= a"],
    "Arithmetic": ["a + b", "2 * a", "a / b", "-a", "a**2", "a * m", "m + 1", "m % n", "m >> 1"],
    "Conditions": ["a < b", "a < 1", "m == 3", "bool(holds)", "max(a, b)"],
    "100 scalars": ["for each in x: pass", "np.array(scalars)"],
    "Views": ["A[i]", "A[i, :j]", "A.T", "v.reshape(5, 10)"],
    "Short vectors": ["A[i, :j] @ A[:j, i]", "v.sum()", "a * v", "v += w", "A[:50, i] = v"],
}


def nanoseconds(statement: str) -> tuple[float, float]:
    """NumPy's and tnp's best time. They take turns, so that a busy moment slows both."""

    def timer(module: ModuleType) -> timeit.Timer:
        return timeit.Timer(statement, SETUP, time.thread_time_ns, {"np": module})

    timers = timer(np), timer(tnp)
    rounds = [[each.timeit(CALLS_PER_ROUND) for each in timers] for _ in range(ROUNDS)]
    theirs, ours = np.min(rounds, axis=0) / CALLS_PER_ROUND
    return theirs, ours


def main() -> None:
    argparse.ArgumentParser(prog="./dev bench scalars", description=__doc__).parse_args()
    print("Nanoseconds per statement.\n")
    print("| | statement | NumPy | tnp | NumPy / tnp |\n| --- | --- | ---: | ---: | ---: |")
    for group, statements in GROUPS.items():
        for statement in statements:
            theirs, ours = nanoseconds(statement)
            title = group if statement == statements[0] else ""
            print(f"| {title} | `{statement}` | {theirs:.0f} | {ours:.0f} | {theirs / ours:.2f} |")


if __name__ == "__main__":
    main()
