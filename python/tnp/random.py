"""Random numbers: fresh on each call of a compiled function, each trip of a loop and each row.

The functions draw from one global generator.
"""

from tnp import _core

Generator = _core._Generator

_global = _core._global_generator()
random = _global.random
uniform = _global.uniform
standard_normal = _global.standard_normal
normal = _global.normal
randint = _global.integers
permutation = _global.permutation


def default_rng(seed: int | Generator | None = None) -> Generator:
    """A new generator. Without a seed, the operating system gives one.

    One that is passed to a compiled function, or is captured by it, advances on each call.
    """
    return seed if isinstance(seed, Generator) else _core._new_generator(seed)


def seed(seed: int) -> None:
    """Restarts the stream. After the same seed, eager and compiled code draw the same numbers."""
    _core._seed(seed)


def rand(*extents: int) -> _core.ndarray:
    """`random`, with the extents as arguments."""
    return random(extents)


def randn(*extents: int) -> _core.ndarray:
    """`standard_normal`, with the extents as arguments."""
    return standard_normal(extents)
