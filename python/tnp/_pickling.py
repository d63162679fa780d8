"""How arrays are pickled. Stored pickles name `load_array`, so it must stay where it is."""

import copyreg
from typing import Any

from tnp import _core


def load_array(values: Any) -> _core.ndarray:
    """The array whose pickle holds the NumPy array `values`."""
    return _core.array(values)


copyreg.pickle(_core.ndarray, lambda array: (load_array, (array.numpy(),)))
