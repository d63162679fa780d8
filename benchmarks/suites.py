"""Picks workloads by name."""

from collections.abc import Sequence

from held_out import HELD_OUT
from workloads import WORKLOADS, Workload

EVERY = WORKLOADS + HELD_OUT


def select(parts: Sequence[str]) -> list[Workload]:
    """The workloads whose names contain one of `parts`. The part "held-out" stands for that whole
    suite, and no parts for the main one."""
    if not parts:
        return WORKLOADS
    named = [w for w in EVERY if any(part in w.name for part in parts)]
    return [w for w in EVERY if w in named or ("held-out" in parts and w in HELD_OUT)]
