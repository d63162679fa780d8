"""NumPy's iterators over the elements of arrays."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tnp import _core
from tnp._core import ndarray


class ndenumerate:
    """Gives the index and the value of each element of `arr`, in row-major order."""

    def __init__(self, arr: ArrayLike) -> None:
        self._array = _core.asarray(arr)
        self._indices = np.ndindex(self._array.shape)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[tuple[int, ...], ndarray]:
        index = next(self._indices)
        return index, self._array[index]


class broadcast:
    """The `shape` that arrays broadcast to, and an iterator over their elements side by side."""

    shape: tuple[int, ...]
    ndim: int
    nd: int
    size: int
    numiter: int
    iters: tuple[_core.flatiter, ...]

    def __init__(self, *arrays: "ArrayLike | broadcast") -> None:
        self._arrays: tuple[ndarray, ...] = _core.broadcast_arrays(*self._operands(arrays))
        self.shape = self._arrays[0].shape if self._arrays else ()
        self.ndim = self.nd = len(self.shape)
        self.size, self.numiter = math.prod(self.shape), len(self._arrays)
        self.reset()

    @staticmethod
    def _operands(arrays: "tuple[ArrayLike | broadcast, ...]") -> Iterator[ArrayLike]:
        for each in arrays:
            yield from each._arrays if isinstance(each, broadcast) else [each]

    @property
    def index(self) -> int:
        """The position of the next elements."""
        return self._index

    def reset(self) -> None:
        """Goes back to the first elements."""
        self.iters = tuple(x.flat for x in self._arrays)
        self._index = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[ndarray, ...]:
        if self._index == self.size:
            raise StopIteration
        self._index += 1
        return tuple(map(next, self.iters))
