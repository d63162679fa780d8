"""Compiles Python's own `if`, `for` and `while`. docs/autograph.md shows how.

`syntax` rewrites a function into calls of `runtime`. Those decide while the function is traced
whether a statement stays Python's or becomes native.
"""

from collections.abc import Callable
from typing import Any

from tnp._autograph.state import state


def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Calls a function of the user's, in its converted form if a `function` is being traced."""
    if not state.is_enabled:
        return function(*args, **kwargs)
    from tnp._autograph.calls import bind  # Only a trace needs all that.

    return bind(function, *args, **kwargs)()
