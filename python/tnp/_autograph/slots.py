"""The type in which a native branch or loop passes on one leaf, whichever value that has."""

import math
from typing import Any, NamedTuple

import numpy as np

from tnp import _core
from tnp._autograph import numbers
from tnp._autograph.state import Dependence, dependence, refuse, state
from tnp._core import Spec, ndarray

_LEVELS = {"b": 0, "i": 1, "u": 1, "f": 2, "V": 2, "c": 3}
# Python's own arithmetic is that of these.
_WIDE = {np.dtype(kind) for kind in (bool, int, float, complex)}
# Any dtype holds these exactly, and sums and products start from them.
_NEUTRAL = 0, 1, -1, math.inf, -math.inf
# A float holds the integers up to this.
_MAX_EXACT = 2**53


def _is_computed(extent: Any) -> bool:
    return dependence(extent) > Dependence.OPEN_AXES


def _are_equal(a: Any, b: Any) -> bool:
    return numbers.condition(a == b) is True


class Slot(NamedTuple):
    spec: Spec
    is_weak: bool
    is_scalar: bool
    # The axes whose extents the body computes. Such an array goes as a padded one and its extents,
    # and `spec` has the size of that.
    ragged: frozenset[int] = frozenset()

    @staticmethod
    def of(leaf: Any, earlier: Any, label: str) -> "Slot":
        """`earlier` is the leaf that stood there before the body ran, if there was one."""
        if numbers.is_number(leaf):
            return Slot(Spec((), numbers.type_of(leaf)), True, True)
        is_scalar = (
            _core._is_scalar(leaf) if type(leaf) is ndarray else type(leaf) is not np.ndarray
        )
        shape, ragged = list(leaf.shape), set()
        outer = earlier.shape if type(earlier) is ndarray and earlier.ndim == len(shape) else None
        for axis, extent in enumerate(shape):
            if _is_computed(extent) and not (outer and _are_equal(extent, outer[axis])):
                ragged.add(axis)
                shape[axis] = _capacity(extent, label)
        return Slot(Spec(shape, leaf.dtype), False, is_scalar, frozenset(ragged))

    @property
    def _python_type(self) -> type:
        return type(self.spec.dtype.type().item())

    def __str__(self) -> str:
        if self.is_weak:
            return f"a Python {self._python_type.__name__}"
        shape = [
            "?" if axis in self.ragged or type(extent) is not int else str(extent)
            for axis, extent in enumerate(self.spec.shape)
        ]
        return f"{self.spec.dtype}[{', '.join(shape)}]"

    def has_type_of(self, other: "Slot") -> bool:
        return self.is_weak == other.is_weak and self.spec.dtype == other.spec.dtype

    def _gives_way_to(self, other: "Slot") -> bool:
        own, theirs = self.spec.dtype, other.spec.dtype
        return (
            _LEVELS[own.kind] <= _LEVELS[theirs.kind] if self.is_weak else self.has_type_of(other)
        )

    def joined(self, other: "Slot", label: str) -> "Slot":
        """The slot for the values of both. It is this very one if that suffices."""
        typed = self if other._gives_way_to(self) else other if self._gives_way_to(other) else None
        ours, theirs, ragged = self.spec.shape, other.spec.shape, self.ragged | other.ragged
        fits = len(ours) == len(theirs) and all(
            axis in ragged or _are_equal(ours[axis], theirs[axis]) for axis in range(len(ours))
        )
        if typed is None or not fits:
            refuse(
                f"{label} is {self} in one case and {other} in the other",
                "give it one dtype and one shape, as with astype or broadcast_to",
                is_mismatch=True,
            )
        shape, has_grown = list(ours), False
        for axis in ragged:
            capacity, needed = _capacity(ours[axis], label), _capacity(theirs[axis], label)
            grows = numbers.condition(needed > capacity) is True
            shape[axis], has_grown = needed if grows else capacity, has_grown or grows
        is_scalar = self.is_scalar and other.is_scalar
        if typed is self and not has_grown and (is_scalar, ragged) == self[2:]:
            return self
        return Slot(Spec(shape, typed.spec.dtype), typed.is_weak, is_scalar, ragged)

    def _buffer(self, *leaves: Any) -> ndarray:
        """That of one of `leaves`, if it fits. To fill a new one may cost more than the body."""
        used = [state.buffers[id(leaf)][1] for leaf in leaves if id(leaf) in state.buffers]
        fitting = [x for x in used if Spec(x.shape, x.dtype) == self.spec]
        return fitting[0] if fitting else _core.zeros(self.spec.shape, self.spec.dtype)

    def blank(self, earlier: Any) -> list[ndarray]:
        """What goes in the place of a leaf that nobody will read."""
        buffer, extents = self._buffer(earlier), [_core.zeros((), int) for _ in self.ragged]
        return [_core._weak(buffer) if self.is_weak else buffer, *extents]

    def encode(self, leaf: Any, earlier: Any, label: str) -> list[ndarray]:
        dtype = self.spec.dtype
        if (
            dtype.kind in "fc"
            and numbers.is_number(leaf)
            and state.is_avoidable()
            and (numbers.magnitude(leaf) or 0) > _MAX_EXACT
        ):
            refuse(f"{label} is a large integer in one case and a float in the other")
        if self.is_weak:
            return [_core._operand(numbers.as_type(leaf, self._python_type))]
        if numbers.is_number(leaf):
            is_exact = dtype in _WIDE or (type(leaf) is not ndarray and leaf in _NEUTRAL)
            if not is_exact and state.is_avoidable():
                refuse(f"{label} is a Python number in one case and {self} in the other")
            return [_core.asarray(leaf, dtype)]
        array = leaf if type(leaf) is ndarray else _core.array(leaf)
        if not self.ragged:
            return [array]
        padded = self._buffer(leaf, earlier).at[tuple(map(slice, array.shape))].set(array)
        # They are not weak, or the loop would take them for counters.
        return [padded, *(_core.array(array.shape[axis], int) for axis in sorted(self.ragged))]

    def decode(self, array: ndarray, *extents: ndarray) -> ndarray:
        if self.ragged:
            cuts = [slice(None)] * array.ndim
            for axis, extent in zip(sorted(self.ragged), extents, strict=True):
                # A bound that may be negative makes a far more complex extent.
                cuts[axis] = slice(_core.maximum(extent, 0))
            leaf = array[tuple(cuts)].copy()
            state.buffers[id(leaf)] = leaf, array
            return leaf
        return array if self.is_scalar or array.ndim else _core.array(array)


def _capacity(extent: Any, label: str) -> Any:
    """What `extent` never exceeds."""
    if not _is_computed(extent):
        return extent
    bound = _core._bound(extent)
    if bound is None or (dependence(extent) < Dependence.DATA and state.can_unroll()):
        refuse(f"the shape of {label} changes", "write its elements into an array of a fixed size")
    return bound
