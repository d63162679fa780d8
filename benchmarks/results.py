"""What the benchmark measures, and how its rounds are merged and its answers compared."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

TOLERANCE = 1e-3  # the libraries add float32 numbers in different orders


@dataclass
class Measurement:
    """One backend on one workload. Times are in seconds."""

    backend: str
    workload: str
    first_call: float
    call: float
    fingerprint: list[float]

    def agrees_with(self, other: "Measurement") -> bool:
        return len(self.fingerprint) == len(other.fingerprint) and all(
            math.isclose(a, b, rel_tol=TOLERANCE)
            for a, b in zip(self.fingerprint, other.fingerprint, strict=True)
        )


Results: TypeAlias = dict[str, dict[str, Measurement]]  # by workload, then by backend


def best_of_rounds(measurements: Iterable[Measurement]) -> Results:
    """Keeps the fastest call, and the first round's first call: later ones may find a cache."""
    results: Results = {}
    for new in measurements:
        best = results.setdefault(new.workload, {}).setdefault(new.backend, new)
        best.call = min(best.call, new.call)
    return results


def disagreements(measurements: Iterable[Measurement]) -> list[str]:
    """Describes each answer, of any round, that differs from the first one to its workload."""
    firsts: dict[str, Measurement] = {}
    found = set()
    for new in measurements:
        first = firsts.setdefault(new.workload, new)
        if not new.agrees_with(first):
            found.add(
                f"{new.workload}: {new.backend} gives {new.fingerprint}, "
                f"but {first.backend} gives {first.fingerprint}"
            )
    return sorted(found)
