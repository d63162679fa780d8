"""Bounds the Python integers that a loop carries, over all its iterations.

It assumes a limit for each, and looks at how far one iteration can get beyond that. A counter gets
a fixed step beyond, so that all steps together tell whether the limit was right. What doubles in
each iteration never settles, and outgrows 64 bits.
"""

from typing import Any

from tnp._autograph import numbers
from tnp._autograph.snapshots import Path
from tnp._autograph.state import state

# What is assumed of a loop without a known count. If it runs far longer, and an integer does
# overflow, that is still an OverflowError at run time.
_USUAL_TRIPS = 2**20
# The first limit allows for steps of this size, and for that many more.
_USUAL_STEP, _SLACK = 16, 2**16


class Counters:
    def __init__(self, start: dict[Path, Any], count: Any) -> None:
        known = numbers.magnitude(count)
        self.trips = _USUAL_TRIPS if known is None else known
        bounds = {p: numbers.magnitude(x) for p, x in start.items() if numbers.is_number(x)}
        self._start = {p: b for p, b in bounds.items() if b is not None and state.can_unroll()}
        self._limits = {p: b + _USUAL_STEP * self.trips + _SLACK for p, b in self._start.items()}
        self._final: dict[Path, int] = {}

    def assume(self, inputs: dict[Path, Any]) -> None:
        for path, limit in self._limits.items():
            if numbers.is_stand_in(inputs[path]):
                numbers.bounded(inputs[path], limit)

    def settle(self, outputs: dict[Path, Any]) -> bool:
        """Whether the limits hold, given what the body makes of them. If not, it raises them."""
        holds = True
        for path, limit in self._limits.items():
            start, reached = self._start[path], numbers.magnitude(outputs.get(path))
            if reached is None:
                continue
            grown = start + self.trips * (reached - limit)
            self._final[path] = max(start, reached) if reached <= limit else grown
            if self._final[path] > limit:
                # A remainder stays at what it has reached, and a sum goes on.
                is_first = limit == start + _USUAL_STEP * self.trips + _SLACK
                self._limits[path] = reached if is_first else 2 * grown
                holds = False
        return holds

    def conclude(self, results: dict[Path, Any]) -> None:
        for path, bound in self._final.items():
            numbers.bounded(results.get(path), bound)
