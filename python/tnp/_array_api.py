"""What the Python array API standard asks for beyond NumPy's functions."""

import sys
from types import ModuleType
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from tnp import _core
from tnp._core import Device, ndarray

VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
_DTYPES = ["bool", "float32", "float64", "complex64", "complex128"]
_DTYPES += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def namespace(version: str | None) -> ModuleType:
    if version not in (None, *VERSIONS):
        raise ValueError(f"tnp follows the versions {', '.join(VERSIONS)}, not {version!r}")
    return sys.modules["tnp"]


class Info:
    """What the namespace offers, by the standard's own names."""

    def capabilities(self) -> dict[str, bool | int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        return _core.zeros(()).device

    def devices(self) -> tuple[Device, ...]:
        return tuple(_core.list_logical_devices())

    def default_dtypes(self, *, device: Device | str | None = None) -> dict[str, np.dtype[Any]]:
        examples = {"real floating": 0.0, "complex floating": 0j, "integral": 0, "indexing": 0}
        return {kind: _core.asarray(x, device=device).dtype for kind, x in examples.items()}

    def dtypes(
        self, *, device: Device | str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, np.dtype[Any]]:
        wanted = [name for name in _DTYPES if kind is None or _core.isdtype(name, kind)]
        return {name: _core.zeros((), name, device=device).dtype for name in wanted}


class UniqueAllResult(NamedTuple):
    """What `unique_all` returns."""

    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    """What `unique_counts` returns."""

    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    """What `unique_inverse` returns."""

    values: ndarray
    inverse_indices: ndarray


def _unique(x: ArrayLike, *wanted: bool) -> tuple[ndarray, ...]:
    return cast(tuple[ndarray, ...], _core.unique(x, *wanted, equal_nan=False))


# Pickles name a class by its module, which must then be one that stays.
UniqueAllResult.__module__ = UniqueCountsResult.__module__ = UniqueInverseResult.__module__ = "tnp"


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """The distinct elements, each NaN among them, with their indices, the inverse and counts."""
    return UniqueAllResult(*_unique(x, True, True, True))


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The values and the counts of `unique_all`."""
    return UniqueCountsResult(*_unique(x, False, False, True))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The values and the inverse indices of `unique_all`."""
    return UniqueInverseResult(*_unique(x, False, True))
