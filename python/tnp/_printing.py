"""Print options for the length of a block."""

import contextlib
from collections.abc import Iterator
from typing import Any

from tnp import _core


@contextlib.contextmanager
def printoptions(*args: Any, **kwargs: Any) -> Iterator[dict[str, Any]]:
    """`set_printoptions` until the `with` block ends. It gives the options then in force."""
    before = _core.get_printoptions()
    _core.set_printoptions(*args, **kwargs)
    try:
        yield _core.get_printoptions()
    finally:
        _core.set_printoptions(**before)
