"""Random numbers: fresh on each call of a compiled function, each iteration of a loop and each row.

The functions draw from one global generator.
"""

import collections.abc as _abc
import sys as _sys
import typing as _typing

import numpy as _np
import numpy.typing as _npt

from tnp import _core

if _typing.TYPE_CHECKING:
    from numpy.random import SeedSequence as SeedSequence
else:

    def __getattr__(name: str) -> object:
        # Few programs need numpy.random, so none waits for it at start-up.
        if name == "SeedSequence":
            return _np.random.SeedSequence
        if name == "mtrand":  # Where NumPy defines `RandomState` and the functions.
            return _sys.modules[__name__]
        from tnp._absent import error

        raise error(__name__, name)

    def __dir__() -> list[str]:
        return [*globals(), "SeedSequence"]


# Marks a state as tnp's, since NumPy's have the same form.
_STATE_NAME = "tnp"


def _other_than_numbers(items: object) -> _npt.NDArray[_typing.Any] | None:
    """`items` as a NumPy array, if they are strings, records or other objects."""
    first = items
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if isinstance(first, _core.ndarray | int | float | complex | range):
        return None
    is_listed = isinstance(items, list | tuple | _np.ndarray)
    if is_listed and ((array := _np.asarray(items)).dtype.kind in "OSUMm" or array.dtype.names):
        return array
    return None


class Generator(_core._Generator):
    """A stream of random numbers. Make one with `default_rng`."""

    def choice(
        self,
        a: _typing.Any,
        size: int | _abc.Sequence[int] | None = None,
        replace: bool = True,
        p: _npt.ArrayLike | None = None,
        axis: int = 0,
    ) -> _typing.Any:
        """Draws from `a` along `axis`, or from `arange(a)`, with the probabilities `p`.

        Strings and other objects come in NumPy's arrays, so their draws cannot be compiled.
        """
        if (items := _other_than_numbers(a)) is None:
            return super().choice(a, size, replace, p, axis)
        return items.take(super().choice(_np.size(items, axis), size, replace, p), axis)

    def permutation(self, x: _typing.Any, axis: int = 0) -> _typing.Any:
        """The slices of `x` along `axis`, or `arange(x)`, in random order. See `choice`."""
        if (items := _other_than_numbers(x)) is None:
            return super().permutation(x, axis)
        return items.take(super().permutation(_np.size(items, axis)), axis)

    def get_state(self, legacy: bool = True) -> _typing.Any:
        """Where the stream stands, for `set_state` of this release: a tuple, or else a dict."""
        state = self._get_state()
        return (_STATE_NAME, state) if legacy else {"bit_generator": _STATE_NAME, "state": state}

    def set_state(self, state: _typing.Any) -> None:
        """Moves the stream to where `get_state` found one."""
        match state:
            case (name, key) | {"bit_generator": name, "state": key} if name == _STATE_NAME:
                self._set_state(key)
            case _:
                raise ValueError("set_state: needs what tnp's get_state gave")

    def shuffle(
        self,
        x: _npt.NDArray[_typing.Any] | _core.ndarray | _abc.MutableSequence[_typing.Any],
        axis: int = 0,
    ) -> None:
        """Puts the slices of `x` along `axis`, or the items of a list, in random order."""
        if isinstance(x, _core.ndarray):
            self._shuffle(x, axis)
        elif isinstance(x, _np.ndarray):
            # Its dtype may be one that tnp lacks.
            x[...] = x.take(self.permutation(_np.size(x, axis)).numpy(), axis)
        elif axis != 0:
            raise NotImplementedError("shuffle: only an array has an axis other than 0")
        else:
            for position, item in enumerate([x[i] for i in self.permutation(len(x)).tolist()]):
                x[position] = item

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


def default_rng(
    seed: "int | _abc.Sequence[int] | SeedSequence | Generator | None" = None,
) -> Generator:
    """A new generator. Without a seed, the operating system gives one.

    One that is passed to a compiled function, or is captured by it, advances on each call.
    """
    return seed if isinstance(seed, Generator) else Generator(seed)


_global = RandomState(_core._global_generator())
beta = _global.beta
binomial = _global.binomial
choice = _global.choice
exponential = _global.exponential
gamma = _global.gamma
get_state = _global.get_state
multivariate_normal = _global.multivariate_normal
normal = _global.normal
permutation = _global.permutation
poisson = _global.poisson
randint = _global.integers
random = random_sample = ranf = sample = _global.random
seed = _global.seed
set_state = _global.set_state
shuffle = _global.shuffle
standard_normal = _global.standard_normal
uniform = _global.uniform


def rand(*extents: int) -> _core.ndarray:
    """`random`, with the extents as arguments."""
    return random(extents)


def randn(*extents: int) -> _core.ndarray:
    """`standard_normal`, with the extents as arguments."""
    return standard_normal(extents)
