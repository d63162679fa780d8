"""Picks workloads by name."""

from collections.abc import Sequence

from held_out import HELD_OUT
from scientific import SCIENTIFIC
from slices import SLICES
from workloads import WORKLOADS, Workload

SUITES = {"held-out": HELD_OUT, "scientific": SCIENTIFIC, "slices": SLICES}
EVERY = WORKLOADS + HELD_OUT + SCIENTIFIC + SLICES


def select(parts: Sequence[str]) -> list[Workload]:
    """The workloads whose names contain one of `parts`. The parts "held-out", "scientific" and
    "slices" stand for those whole suites, and no parts for the main one."""
    if not parts:
        return WORKLOADS
    return [w for w in EVERY if any(p in w.name or w in SUITES.get(p, []) for p in parts)]
