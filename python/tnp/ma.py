"""NumPy's own masked arrays. They take tnp's arrays, but cannot be differentiated or compiled."""

from numpy.ma import *  # noqa: F403
