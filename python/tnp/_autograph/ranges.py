"""`range` with traced bounds."""

from collections.abc import Iterator
from typing import Any

from tnp import _core
from tnp._autograph import numbers
from tnp._autograph.errors import require
from tnp._autograph.state import Dependence, dependence
from tnp._core import ndarray


class TracedRange:
    """A `for` loops over it natively. Any other use reads its bounds."""

    def __init__(self, start: Any, stop: Any, step: Any) -> None:
        self.start, self.stop, self.step = start, stop, step

    def _plain(self) -> range:
        return range(self.start, self.stop, self.step)

    def __iter__(self) -> Iterator[int]:
        return iter(self._plain())

    def __reversed__(self) -> Iterator[int]:
        return reversed(self._plain())

    def __len__(self) -> int:
        return len(self._plain())

    def __getitem__(self, position: Any) -> Any:
        return self._plain()[position]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._plain(), name)

    def __eq__(self, other: object) -> bool:
        return self._plain() == other

    def __hash__(self) -> int:
        return hash(self._plain())

    def __repr__(self) -> str:
        return repr(self._plain())


def _as_index(bound: Any) -> Any:
    if dependence(bound) == Dependence.CONSTANTS or bound.ndim or bound.dtype.kind not in "biu":
        return range(bound).stop
    return (
        numbers.as_type(bound, int)
        if numbers.is_stand_in(bound)
        else _core._weak(bound.astype(int))
    )


def make_range(*bounds: Any) -> range | TracedRange:
    if not 1 <= len(bounds) <= 3 or not any(map(dependence, bounds)):
        return range(*bounds)
    start, stop, step = map(_as_index, (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3])
    require(step != 0, ValueError("range() arg 3 must not be zero"))
    return TracedRange(start, stop, step)


def length_of(items: range | TracedRange) -> Any:
    """For traced bounds, it is negative where they are the wrong way round."""
    start, stop, step = items.start, items.stop, items.step
    if type(items) is range:
        return max(0, -((start - stop) // step))
    if type(step) is not ndarray and abs(step) == 1:
        count = stop - start if step > 0 else start - stop
    else:
        count = -((start - stop) // step)
    ends = numbers.magnitude(start), numbers.magnitude(stop)
    return numbers.bounded(count, None if None in ends else sum(filter(None, ends)))
