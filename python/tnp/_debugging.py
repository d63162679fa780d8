"""Scopes that name a part of a program, or run it in a way that shows what it does."""

import contextlib
from collections.abc import Iterator

from tnp._core import _Scope


@contextlib.contextmanager
def named_scope(name: str) -> Iterator[None]:
    """Adds `name` to the locations of the operations in the scope. It can decorate a function.

    Errors, `explain` and `ir(locations=True)` show it. It changes no result, and no machine code.
    """
    if not isinstance(name, str):
        raise TypeError(f"named_scope: needs a str, got {type(name).__name__}")
    with contextlib.closing(_Scope.named(name)):
        yield


@contextlib.contextmanager
def nans() -> Iterator[None]:
    """A scope in which the first operation that makes a NaN from operands with none raises.

    The FloatingPointError has its name, its source line, and whether it was in a backward pass.
    Compiled functions and loops run one operation at a time, and so are slow.
    """
    with contextlib.closing(_Scope.nans()):
        yield


@contextlib.contextmanager
def eager() -> Iterator[None]:
    """A scope in which functions, branches and loops run as plain Python.

    `print` and `pdb` then see values. A vectorized map still traces.
    """
    with contextlib.closing(_Scope.eager()):
        yield
