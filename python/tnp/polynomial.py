"""NumPy's own polynomial classes and modules. They take tnp's arrays, and give NumPy's."""

import sys as _sys

from numpy.polynomial import *  # noqa: F403

# For `from tnp.polynomial.legendre import leggauss`.
for _name in ("chebyshev", "hermite", "hermite_e", "laguerre", "legendre", "polynomial"):
    _sys.modules[f"{__name__}.{_name}"] = globals()[_name]
