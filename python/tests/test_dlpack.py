"""DLPack and the buffer protocol: each keyword and flag, as their specifications have them."""

import ctypes
import hashlib
import io
import itertools

import jax.numpy as jnp
import numpy as np
import pytest
from helpers import IS_COPIED, READ_ONLY, Foreign, check, dlpack_flags, eager_and_compiled, sample

import tnp


class PyBuffer(ctypes.Structure):
    _fields_ = (
        *[(name, ctypes.c_void_p) for name in ("buf", "obj")],
        *[(name, ctypes.c_ssize_t) for name in ("len", "itemsize")],
        *[(name, ctypes.c_int) for name in ("readonly", "ndim")],
        ("format", ctypes.c_char_p),
        *[(name, ctypes.POINTER(ctypes.c_ssize_t)) for name in ("shape", "strides", "suboffsets")],
        ("internal", ctypes.c_void_p),
    )


def request(exporter, flags):
    """The fields of the buffer and its first element's bytes, or None if it is refused."""
    view = PyBuffer()
    try:
        ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(exporter), ctypes.byref(view), flags)
    except BufferError:
        return None
    axes = [field[: view.ndim] if field else None for field in (view.shape, view.strides)]
    fields = view.len, view.itemsize, view.readonly, view.ndim, view.format, axes
    first = ctypes.string_at(view.buf, view.itemsize)
    ctypes.pythonapi.PyBuffer_Release(ctypes.byref(view))
    return fields, first


@pytest.mark.parametrize("index", ["", ".T", "[:, ::2]", "[::-1]", "[1]", "[1, 2, ...]"])
def test_each_buffer_request_is_answered_as_python_would(index):
    a = sample(3, 4)
    x = eval("x" + index, {"x": tnp.array(a)})
    model = memoryview(eval("a" + index)).toreadonly()
    simple, nd, strides, c, fortran, either, indirect = 0, 0x8, 0x18, 0x38, 0x58, 0x98, 0x118
    for layout, writable, typed in itertools.product(
        [simple, nd, strides, c, fortran, either, indirect], [0, 1], [0, 4]
    ):
        if layout != simple or not typed:  # A memoryview refuses that pair, which others allow.
            flags = layout | writable | typed
            assert request(x, flags) == request(model, flags), hex(flags)


@pytest.mark.parametrize("dtype", ["bool", "float64", "bfloat16"])
def test_a_file_takes_the_bytes_of_any_rank(dtype, tmp_path):
    for x in (
        tnp.arange(6).reshape(2, 3).astype(dtype),
        tnp.ones((2, 3), dtype),
        tnp.ones((), dtype),
    ):
        with open(tmp_path / "raw", "wb") as file:
            assert file.write(x) == x.nbytes
        assert (tmp_path / "raw").read_bytes() == x.tobytes()
        assert hashlib.sha256(x).digest() == hashlib.sha256(x.tobytes()).digest()
    with pytest.raises(BufferError, match="ascontiguousarray"):
        io.BytesIO().write(tnp.arange(6).reshape(2, 3).T)


def test_the_buffer_of_a_constant_lasts_as_long_as_its_array():
    # NumPy releases the buffer at once, and keeps the array.
    a = np.ndarray(1000, buffer=tnp.full(1000, 7.0))
    x = tnp.asarray(a)
    tnp.arange(1000.0)
    assert a.min() == a.max() == 7
    del a
    tnp.arange(1000.0)
    check(x, np.full(1000, 7.0))


def test_a_copy_that_was_asked_for_is_the_consumers_own():
    x = tnp.arange(3.0)
    a = np.from_dlpack(x, copy=True)
    shared = tnp.asarray(a)
    later = shared * 1
    a[0] = 9
    check(shared, [9.0, 1, 2])
    for unchanged in x, later:
        check(unchanged, [0.0, 1, 2])


def test_flags():
    x = tnp.arange(3.0)
    assert dlpack_flags(x) == dlpack_flags(x, copy=False) == READ_ONLY
    assert dlpack_flags(x, copy=True) == IS_COPIED
    assert dlpack_flags(x[::-1]) == READ_ONLY | IS_COPIED
    for version, name in (None, "dltensor"), ((0, 8), "dltensor"), ((2, 0), "dltensor_versioned"):
        assert f'"{name}"' in repr(x.__dlpack__(max_version=version))
    with pytest.raises(BufferError, match="dl_device"):
        x.__dlpack__(dl_device=(2, 0))


@pytest.mark.parametrize("x", [tnp.arange(4.0)[::-1], tnp.ones(4)], ids=["reversed", "repeated"])
def test_copy_false_never_copies(x):
    assert np.shares_memory(tnp.from_dlpack(x, copy=False), x)
    assert not np.shares_memory(tnp.from_dlpack(x, copy=True), x)
    for consume in np.from_dlpack, lambda y, copy: tnp.from_dlpack(Foreign(y), copy=copy):
        with pytest.raises(BufferError, match="copy"):
            consume(x, copy=False)


def test_a_producer_of_the_first_version():
    a = sample(3)

    class Old:
        def __dlpack__(self, stream=None):
            return a.__dlpack__()

    for x in tnp.from_dlpack(Old()), tnp.asarray(Old()):
        assert np.shares_memory(x, a)
    check(tnp.function(tnp.negative)(Old()), -a)


def test_a_capsule_serves_once():
    capsule = sample(3).__dlpack__(max_version=(1, 0))

    class Stuck:
        def __dlpack__(self, **_):
            return capsule

    check(tnp.from_dlpack(Stuck()), sample(3))
    with pytest.raises(BufferError, match="unused capsule"):
        tnp.from_dlpack(Stuck())


@eager_and_compiled
def test_operands_and_arguments_come_through_dlpack(wrap):
    a = sample(2, 3)
    check(
        wrap(lambda x, y: tnp.sum(x) + tnp.ones(3) * y["a"])(Foreign(a), {"a": Foreign(a)}),
        a.sum() + a,
    )
    check(wrap(tnp.asarray)([Foreign(a), Foreign(a)]), [a, a])
    check(wrap(tnp.grad(lambda x: tnp.sum(x * x)))(Foreign(a)), 2 * a)
    check(wrap(tnp.vmap(tnp.sum))(Foreign(a)), a.sum(1))


def test_what_dlpack_cannot_describe_comes_through_numpy():
    class Sharded:
        def __dlpack__(self, **_):
            raise BufferError("it is on several devices")

        def __array__(self, dtype=None, copy=None):
            return np.ones(2)

    check(tnp.asarray(Sharded()), np.ones(2))
    with pytest.raises(BufferError, match="several devices"):
        tnp.from_dlpack(Sharded())


def test_dtypes_that_numpy_cannot_import():
    check(tnp.from_dlpack(jnp.ones(2, "bfloat16")).astype("float32"), np.ones(2, "float32"))
    with pytest.raises(TypeError, match="no dtype"):
        tnp.from_dlpack(jnp.ones(2, "float8_e4m3fn"))
