"""What the test files share."""

import ctypes
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import tnp

DTYPES = ["bool", "uint8", "int32", "int64", "float32", "float64"]
IMPORT_ROOT = str(Path(tnp.__file__).parent.parent)


def sample(*shape, dtype="float64"):
    """Seeded NumPy values between 0.5 and 9."""
    return np.random.default_rng(shape).uniform(0.5, 9, shape).astype(dtype)


def check(actual, expected):
    """Asserts that `actual` is a tnp array with the shape, dtype and values of `expected`."""
    assert isinstance(actual, tnp.ndarray)
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "fc":
        tolerance = 64 * np.finfo(expected.dtype).eps
        np.testing.assert_allclose(np.asarray(actual), expected, rtol=tolerance)
    else:
        np.testing.assert_array_equal(np.asarray(actual), expected)


class Foreign:
    """Like a PyTorch tensor on a GPU, it gives the memory of `array` through DLPack alone."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self._array = array

    def __dlpack__(self, **keywords):
        return self._array.__dlpack__(**keywords)

    def __array__(self, dtype=None, copy=None):
        raise TypeError("copy the tensor to the host first")


READ_ONLY, IS_COPIED = 1, 2


def capsule_address(capsule, name):
    unwrap = ctypes.pythonapi.PyCapsule_GetPointer
    unwrap.restype, unwrap.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    return unwrap(capsule, name)


def dlpack_flags(x, **keywords):
    """The flags of the versioned tensor that `x` exports."""
    capsule = x.__dlpack__(max_version=(1, 0), **keywords)
    return ctypes.c_uint64.from_address(capsule_address(capsule, b"dltensor_versioned") + 24).value


def run(*command, **variables):
    """A Python that it starts imports this tnp. The timeout only turns a hang into an error."""
    path = os.pathsep.join(filter(None, [IMPORT_ROOT, os.environ.get("PYTHONPATH")]))
    return subprocess.run(
        list(map(str, command)),
        env={**os.environ, "PYTHONPATH": path, **variables},
        capture_output=True,
        text=True,
        timeout=300,
    )


def run_python(*arguments, **variables):
    return run(sys.executable, *arguments, **variables)


def run_ranks(count, *command, launcher="openmpi", **variables):
    """Runs `command` under mpirun, over shared memory alone."""
    options = ["--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"]
    options += ["--mca", "pml", "ob1", "--mca", "oob_tcp_if_include", "lo"]
    return run(
        f"mpirun.{launcher}", *options * (launcher == "openmpi"), "-n", count, *command, **variables
    )


def run_program(source, **variables):
    """Runs `source` in a new interpreter, which must end cleanly, and returns what it printed."""
    result = run_python("-c", "import numpy as np, tnp\n" + textwrap.dedent(source), **variables)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


eager_and_compiled = pytest.mark.parametrize(
    "wrap", [lambda f: f, tnp.function], ids=["eager", "compiled"]
)


def unconverted(f):
    """`f` compiled, but with Python's own conditions and conversions."""
    return tnp.function(f, autograph=False)


eager_and_unconverted = pytest.mark.parametrize(
    "wrap", [lambda f: f, unconverted], ids=["eager", "compiled"]
)
