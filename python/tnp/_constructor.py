"""What calling the class `ndarray` does."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import tnp


def new(
    shape: int | Sequence[int],
    dtype: Any = float,
    buffer: Any = None,
    offset: int = 0,
    strides: Sequence[int] | None = None,
    order: Any = None,
) -> tnp.ndarray:
    """`empty(shape, dtype)`, or an array on the memory of `buffer`."""
    if buffer is None and strides is None:
        return tnp.empty(shape, dtype, order=order)
    return tnp.asarray(np.ndarray(shape, dtype, buffer, offset, strides, order), copy=False)
