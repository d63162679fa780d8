"""NumPy as a compiler: array code that runs eagerly, or is differentiated, mapped and compiled."""

from numpy import bool as bool
from numpy import bool_ as bool_
from numpy import e as e
from numpy import float32 as float32
from numpy import float64 as float64
from numpy import inf as inf
from numpy import int32 as int32
from numpy import int64 as int64
from numpy import nan as nan
from numpy import newaxis as newaxis
from numpy import pi as pi
from numpy import uint8 as uint8

from tnp import _pickling as _pickling
from tnp import random as random
from tnp import tree as tree
from tnp._core import *  # noqa: F403
from tnp._core import __version__ as __version__
from tnp._function import Function as Function
from tnp._function import function as function
from tnp._function import jit as jit
from tnp._gradients import GradientTape as GradientTape
from tnp._gradients import grad as grad
from tnp._gradients import value_and_grad as value_and_grad
from tnp._maps import vectorized_map as vectorized_map
from tnp._maps import vmap as vmap
