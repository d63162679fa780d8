"""NumPy's assertions, which read tnp's arrays as they read any other."""

import typing as _typing

if _typing.TYPE_CHECKING:
    from numpy.testing import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module 'tnp.testing' has no attribute {name!r}")
        # It takes as long to import as NumPy itself, so no program waits for it at start-up.
        import numpy.testing

        return getattr(numpy.testing, name)
