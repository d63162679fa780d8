"""Random numbers: fresh on each call of a compiled function, each trip of a loop and each row.

The functions draw from one global generator.
"""

from tnp import _core

Generator = _core._Generator


class RandomState(Generator):
    """A generator that also has the older names of NumPy's methods."""

    randint = Generator.integers
    random_sample = Generator.random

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
