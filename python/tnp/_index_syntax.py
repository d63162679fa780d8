"""The objects that make an array of what stands in their brackets."""

from typing import Any

from tnp import _core
from tnp._core import ndarray


def _range(key: slice) -> ndarray:
    return _core._ogrid((key,))[0]


class _Grid:
    """`grid[start:stop:step, ...]` has the coordinates of each point, for each axis.

    An imaginary step is a number of points, the last of which is `stop`.
    """

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if not isinstance(key, tuple):
            return _range(key)
        return tuple(_core._ogrid(key)) if self._sparse else _core._mgrid(key)


def _with_axes(x: ndarray, ndmin: int, start: int) -> ndarray:
    """`x` with at least `ndmin` axes, among which its own begin at `start`."""
    added = max(ndmin - x.ndim, 0)
    before = range(added + 1)[start] if added and x.ndim else added
    return x.reshape((1,) * before + x.shape + (1,) * (added - before))


class _Joiner:
    """`r_[a, 0, 1:5]` joins arrays, numbers and ranges along the first axis, and `c_` as columns.

    A range is as in `mgrid`. A first item such as "axis", "axis,ndmin" or "axis,ndmin,start" gives
    the axis, the least number of axes of an item, and where among those its own begin.
    """

    def __init__(self, name: str, axis: int, ndmin: int, start: int) -> None:
        self._name, self._layout = name, (axis, ndmin, start)

    def _layout_from(self, directive: str) -> tuple[int, ...]:
        try:
            given = tuple(map(int, directive.split(",")))[:3]
        except ValueError:
            raise ValueError(
                f'{self._name}: needs a directive such as "0,2", got {directive!r}; '
                "tnp has no matrix class"
            ) from None
        return given + self._layout[len(given) :]

    def __getitem__(self, key: Any) -> ndarray:
        items = list(key) if isinstance(key, tuple) else [key]
        has_directive = bool(items) and isinstance(items[0], str)
        axis, ndmin, start = self._layout_from(items.pop(0)) if has_directive else self._layout
        if any(isinstance(item, str) for item in items):
            raise ValueError(f"{self._name}: a directive must be the first item")
        arrays = [_range(x) if isinstance(x, slice) else _core._operand(x) for x in items]
        dtype = _core.result_type(*arrays) if arrays else None
        parts = [_with_axes(_core.asarray(x, dtype), ndmin, start) for x in arrays]
        return _core.concatenate(parts, axis)


mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)
r_, c_ = _Joiner("r_", axis=0, ndmin=1, start=-1), _Joiner("c_", axis=-1, ndmin=2, start=0)
