"""How arrays and functions are pickled. Stored pickles name `load_array`, so it must stay here."""

import copyreg
import sys
from typing import Any

import numpy as np

from tnp import _core


def load_array(values: Any) -> _core.ndarray:
    """The array whose pickle holds the NumPy array or scalar `values`."""
    array = _core.array(values)
    return array[()] if isinstance(values, np.generic) else array


def _by_value(array: _core.ndarray) -> Any:
    values = array.__array__()
    return load_array, (values[()] if np.isscalar(array) else values,)


copyreg.pickle(_core.ndarray, _by_value)


def _by_name(function: Any) -> Any:
    import pkgutil

    name: str = function.__name__
    for module in ("tnp", "tnp.distributed", "tnp.fft", "tnp.linalg", "tnp.special"):
        if getattr(sys.modules[module], name, None) is function:
            return pkgutil.resolve_name, (f"{module}:{name}",)
    # Other libraries' bindings may have this type too.
    raise TypeError(f"cannot pickle {name}")


copyreg.pickle(type(_core.sum), _by_name)
copyreg.pickle(_core.ufunc, _by_name)
