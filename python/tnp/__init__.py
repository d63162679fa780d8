"""NumPy as a compiler: array code that runs eagerly, or is differentiated, mapped and compiled."""

import importlib as _importlib
import typing as _typing

from tnp import _array_api, _core
from tnp import _pickling as _pickling
from tnp import debug as debug
from tnp import distributed as distributed
from tnp import fft as fft
from tnp import linalg as linalg
from tnp import random as random
from tnp import special as special
from tnp import testing as testing
from tnp import tree as tree
from tnp._array_api import UniqueAllResult as UniqueAllResult
from tnp._array_api import UniqueCountsResult as UniqueCountsResult
from tnp._array_api import UniqueInverseResult as UniqueInverseResult
from tnp._array_api import unique_all as unique_all
from tnp._array_api import unique_counts as unique_counts
from tnp._array_api import unique_inverse as unique_inverse
from tnp._callbacks import pure_callback as pure_callback
from tnp._control import cond as cond
from tnp._control import fori_loop as fori_loop
from tnp._control import map_fn as map_fn
from tnp._control import scan as scan
from tnp._control import switch as switch
from tnp._control import while_loop as while_loop
from tnp._core import *  # noqa: F403
from tnp._core import __version__ as __version__
from tnp._custom import checkpoint as checkpoint
from tnp._custom import custom_jvp as custom_jvp
from tnp._custom import custom_vjp as custom_vjp
from tnp._debugging import named_scope as named_scope
from tnp._devices import device as device
from tnp._files import NpzFile as NpzFile
from tnp._files import fromfile as fromfile
from tnp._files import genfromtxt as genfromtxt
from tnp._files import load as load
from tnp._files import loadtxt as loadtxt
from tnp._files import save as save
from tnp._files import savetxt as savetxt
from tnp._files import savez as savez
from tnp._files import savez_compressed as savez_compressed
from tnp._function import Function as Function
from tnp._function import function as function
from tnp._function import jit as jit
from tnp._functional import apply_along_axis as apply_along_axis
from tnp._functional import apply_over_axes as apply_over_axes
from tnp._functional import fromfunction as fromfunction
from tnp._functional import frompyfunc as frompyfunc
from tnp._functional import mask_indices as mask_indices
from tnp._functional import piecewise as piecewise
from tnp._functional import vectorize as vectorize
from tnp._gradients import grad as grad
from tnp._gradients import hessian as hessian
from tnp._gradients import jacfwd as jacfwd
from tnp._gradients import jacrev as jacrev
from tnp._gradients import jvp as jvp
from tnp._gradients import stop_gradient as stop_gradient
from tnp._gradients import value_and_grad as value_and_grad
from tnp._gradients import vjp as vjp
from tnp._index_syntax import c_ as c_
from tnp._index_syntax import mgrid as mgrid
from tnp._index_syntax import ogrid as ogrid
from tnp._index_syntax import r_ as r_
from tnp._iterators import broadcast as broadcast
from tnp._iterators import ndenumerate as ndenumerate
from tnp._maps import vectorized_map as vectorized_map
from tnp._maps import vmap as vmap
from tnp._numpy import *  # noqa: F403
from tnp._printing import printoptions as printoptions
from tnp._tape import GradientTape as GradientTape

__array_api_version__ = _array_api.VERSIONS[-1]
__array_namespace_info__ = _array_api.Info

if _typing.TYPE_CHECKING:
    from tnp import ma as ma
    from tnp import polynomial as polynomial
    from tnp import typing as typing

    bfloat16: type[_typing.Any]
else:
    # Without it, `help(tnp)` would list only what this very file defines.
    __all__ = [name for name in globals() if not name.startswith("_")]

    def __getattr__(name: str) -> object:
        # Few programs need ml_dtypes or these modules, so none waits for them at start-up.
        if name in ("ma", "polynomial", "typing"):
            return _importlib.import_module(f"tnp.{name}")
        if name == "bfloat16":
            return _core.zeros((), name).dtype.type
        from tnp._absent import error

        raise error(__name__, name)

    def __dir__() -> list[str]:
        return [*globals(), "bfloat16"]
