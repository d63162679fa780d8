"""Random numbers: fresh on each call of a compiled function, each iteration of a loop and each row.

The functions draw from one global generator.
"""

import typing as _typing

from tnp import _core


class Generator(_core._Generator):
    """A stream of random numbers. Make one with `default_rng`."""

    def spawn(self, n_children: int) -> list[_typing.Self]:  # type: ignore[override]
        """That many new generators, independent of this one and of each other."""
        return [type(self)(child) for child in super().spawn(n_children)]

    def __copy__(self) -> _typing.Self:
        """As in NumPy, it shares the stream."""
        return type(self)(self)

    def __deepcopy__(self, _: object) -> _typing.Self:
        return type(self)(self._clone())


class RandomState(Generator):
    """A generator that also has the older names of NumPy's methods."""

    randint = _core._Generator.integers
    random_sample = _core._Generator.random

    def rand(self, *extents: int) -> _core.ndarray:
        """`random`, with the extents as arguments."""
        return self.random(extents)

    def randn(self, *extents: int) -> _core.ndarray:
        """`standard_normal`, with the extents as arguments."""
        return self.standard_normal(extents)


def default_rng(seed: int | Generator | None = None) -> Generator:
    """A new generator. Without a seed, the operating system gives one.

    One that is passed to a compiled function, or is captured by it, advances on each call.
    """
    return seed if isinstance(seed, Generator) else Generator(seed)


_global = _core._global_generator()
beta = _global.beta
binomial = _global.binomial
choice = _global.choice
exponential = _global.exponential
gamma = _global.gamma
multivariate_normal = _global.multivariate_normal
normal = _global.normal
permutation = _global.permutation
poisson = _global.poisson
randint = _global.integers
random = _global.random
seed = _global.seed
standard_normal = _global.standard_normal
uniform = _global.uniform


def rand(*extents: int) -> _core.ndarray:
    """`random`, with the extents as arguments."""
    return random(extents)


def randn(*extents: int) -> _core.ndarray:
    """`standard_normal`, with the extents as arguments."""
    return standard_normal(extents)


if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.NoReturn:
        from tnp._absent import error

        raise error(__name__, name)
