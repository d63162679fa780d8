"""How arrays and functions are pickled. Stored pickles name `load_array`, so it must stay here."""

import copyreg
from typing import Any

from tnp import _core


def load_array(values: Any) -> _core.ndarray:
    """The array whose pickle holds the NumPy array `values`."""
    return _core.array(values)


copyreg.pickle(_core.ndarray, lambda array: (load_array, (array.numpy(),)))


def _by_name(function: Any) -> str:
    # Other libraries' bindings may have this type too.
    name: str = function.__name__
    if vars(_core).get(name) is not function:
        raise TypeError(f"cannot pickle {name}")
    return name


copyreg.pickle(type(_core.sum), _by_name)
