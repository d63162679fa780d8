"""NumPy's .npy and .npz files, and text files."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from tnp import _core

_Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class _Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


class NpzFile(Mapping[str, _core.ndarray]):
    """An open .npz file. It maps the names in `files` to arrays, and reads each on demand."""

    files: list[str]

    def __init__(self, archive: _core._Archive) -> None:
        self._archive: _core._Archive | None = archive
        self.files = archive.files()
        # As in NumPy, an array also goes by the name of its member.
        self._names = {f"{name}.npy": name for name in self.files} | {n: n for n in self.files}

    def __getitem__(self, name: str) -> _core.ndarray:
        archive = self._archive
        if archive is None:
            raise ValueError("load: the archive is closed")
        return archive.read(self._names[name])

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __repr__(self) -> str:
        return f"NpzFile with keys: {', '.join(self.files)}"

    def close(self) -> None:
        """Closes the file, unless it came as a file object. The arrays already read stay valid."""
        self._archive = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def load(
    file: _Path | _Readable,
    mmap_mode: None = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: str = "ASCII",
    *,
    max_header_size: int = 10000,
) -> Any:
    """The array of a .npy file, or the `NpzFile` of a .npz file.

    Nothing is ever unpickled or evaluated, so the arguments after `mmap_mode` change nothing.
    """
    if mmap_mode is not None:
        raise TypeError("load: tnp has no mmap_mode; use tnp.asarray(np.load(file, mmap_mode))")
    content = _core._load(file)
    return NpzFile(content) if isinstance(content, _core._Archive) else content


def save(file: _Path | _Writable, arr: ArrayLike, allow_pickle: bool = True) -> None:
    """Writes an array in the .npy format. A path gets ".npy" appended, unless it ends so."""
    _core._save(file, _core.asarray(arr))


def savez(
    file: _Path | _Writable, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike
) -> None:
    """Writes arrays in the .npz format. Those given by position are named arr_0, arr_1, ...

    A path gets ".npz" appended, unless it ends so.
    """
    _core._savez(file, _named(args, kwds))


def savez_compressed(
    file: _Path | _Writable, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike
) -> None:
    """`savez`, with each array deflated."""
    _core._savez_compressed(file, _named(args, kwds))


def _adopted(table: Any) -> Any:
    holds_numbers = type(table) is np.ndarray and table.dtype.kind in "biufc"
    return _core.array(table) if holds_numbers else table


def loadtxt(fname: Any, *args: Any, **kwargs: Any) -> Any:
    """What `numpy.loadtxt` reads, as a tnp array. Strings and records stay in NumPy's arrays."""
    return _adopted(np.loadtxt(fname, *args, **kwargs))


def genfromtxt(fname: Any, *args: Any, **kwargs: Any) -> Any:
    """What `numpy.genfromtxt` reads, as `loadtxt` gives it."""
    return _adopted(np.genfromtxt(fname, *args, **kwargs))


def fromfile(file: Any, *args: Any, **kwargs: Any) -> Any:
    """What `numpy.fromfile` reads, as `loadtxt` gives it."""
    return _adopted(np.fromfile(file, *args, **kwargs))


def savetxt(fname: Any, X: ArrayLike, *args: Any, **kwargs: Any) -> None:
    """Writes an array as text, with `numpy.savetxt`."""
    np.savetxt(fname, X.numpy() if isinstance(X, _core.ndarray) else np.asarray(X), *args, **kwargs)


def _named(
    args: tuple[ArrayLike, ...], kwds: dict[str, ArrayLike]
) -> list[tuple[str, _core.ndarray]]:
    pairs = [*kwds.items(), *((f"arr_{i}", array) for i, array in enumerate(args))]
    return [(name, _core.asarray(array)) for name, array in pairs]
