"""Random numbers from a global seed: fresh on each call of a compiled function, and on each row."""

from collections.abc import Sequence

from tnp import _core


def seed(seed: int) -> None:
    """Restarts the stream. After the same seed, eager and compiled code draw the same numbers."""
    if not 0 <= seed < 2**64:
        raise ValueError(f"seed: needs an integer from 0 to 2**64 - 1, got {seed}")
    _core._seed(seed)


def standard_normal(size: int | Sequence[int] | None = None) -> _core.ndarray:
    """float64 samples of the standard normal distribution."""
    return _core._standard_normal(() if size is None else size)


def randn(*extents: int) -> _core.ndarray:
    """`standard_normal`, with the extents as arguments."""
    return standard_normal(extents)
