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
from tnp._control import cond as cond
from tnp._control import fori_loop as fori_loop
from tnp._control import map_fn as map_fn
from tnp._control import scan as scan
from tnp._control import while_loop as while_loop
from tnp._core import *  # noqa: F403
from tnp._core import __version__ as __version__
from tnp._custom import checkpoint as checkpoint
from tnp._custom import custom_jvp as custom_jvp
from tnp._custom import custom_vjp as custom_vjp
from tnp._function import Function as Function
from tnp._function import function as function
from tnp._function import jit as jit
from tnp._gradients import grad as grad
from tnp._gradients import hessian as hessian
from tnp._gradients import jacfwd as jacfwd
from tnp._gradients import jacrev as jacrev
from tnp._gradients import jvp as jvp
from tnp._gradients import stop_gradient as stop_gradient
from tnp._gradients import value_and_grad as value_and_grad
from tnp._gradients import vjp as vjp
from tnp._maps import vectorized_map as vectorized_map
from tnp._maps import vmap as vmap
from tnp._tape import GradientTape as GradientTape
