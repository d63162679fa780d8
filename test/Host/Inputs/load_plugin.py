"""Loads the plugin that the argument names, runs a trial in it, and unloads it. Twice."""

import _ctypes
import ctypes
import sys

for _ in range(2):
    plugin = ctypes.CDLL(sys.argv[1])
    assert plugin.trial(b"threads") == 0
    _ctypes.dlclose(plugin._handle)
