"""Checks that arrays pass between tnp and one peer unchanged, and contiguous ones uncopied."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from backends import Array
from numpy.typing import NDArray

import tnp

DTYPES = ("bool", "uint8", "int32", "int64", "float32", "float64")
ALIGNMENT = 64  # of tnp's own buffers, in bytes; JAX and TensorFlow share none with less


class Library(NamedTuple):
    """How a peer makes an array from NumPy's values, and how it takes one of tnp's."""

    array: Callable[[NDArray[Any]], Array]
    from_dlpack: Callable[[Array], Array]


def load_jax() -> Library:
    import jax

    jax.config.update("jax_enable_x64", True)
    return Library(jax.numpy.array, jax.numpy.from_dlpack)


def load_torch() -> Library:
    import torch

    return Library(torch.tensor, torch.from_dlpack)


def load_tensorflow() -> Library:
    import tensorflow as tf

    # TensorFlow takes the capsule and not the array.
    return Library(tf.constant, lambda x: tf.experimental.dlpack.from_dlpack(x.__dlpack__()))


LIBRARIES = {"jax": load_jax, "torch": load_torch, "tensorflow": load_tensorflow}


def assert_equal(actual: NDArray[Any], expected: NDArray[Any], case: str) -> None:
    np.testing.assert_array_equal(actual, expected, err_msg=case, strict=True)


def assert_shared(actual: NDArray[Any], owner: NDArray[Any], case: str) -> None:
    assert actual.ctypes.data == owner.ctypes.data, f"{case}: the array was copied"


def check_into_tnp(peer: Library, values: NDArray[Any]) -> None:
    theirs = peer.array(values)
    for take in (tnp.asarray, tnp.from_dlpack):
        case = f"{values.dtype} into tnp.{take.__name__}"
        ours = np.asarray(take(theirs))
        assert_equal(ours, values, case)
        assert_shared(ours, np.from_dlpack(theirs), case)


def check_out_of_tnp(peer: Library, values: NDArray[Any]) -> None:
    case = f"{values.dtype} out of tnp"
    ours = tnp.asarray(values.tolist(), dtype=values.dtype)
    assert np.asarray(ours).ctypes.data % ALIGNMENT == 0, f"{case}: the buffer is misaligned"
    theirs = np.from_dlpack(peer.from_dlpack(ours))
    assert_equal(theirs, values, case)
    assert_shared(theirs, np.asarray(ours), case)


def check_views_out_of_tnp(peer: Library, values: NDArray[Any]) -> None:
    ours = tnp.asarray(values.tolist(), dtype=values.dtype)
    shape = (2, *values.shape)
    for layout, view, expected in (
        ("transposed", ours.T, values.T),
        ("reversed", ours[::-1, ::-1], values[::-1, ::-1]),
        ("broadcast", tnp.broadcast_to(ours, shape), np.broadcast_to(values, shape)),
    ):
        theirs = np.from_dlpack(peer.from_dlpack(view))
        assert_equal(theirs, expected, f"{layout} {values.dtype} out of tnp")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=LIBRARIES)
    peer = LIBRARIES[parser.parse_args().peer]()
    for dtype in DTYPES:
        # The scattered zeros give the booleans, too, a pattern that a wrong order would change.
        values = (np.arange(24).reshape(4, 6) % 7).astype(dtype)
        check_into_tnp(peer, values)
        check_out_of_tnp(peer, values)
        check_views_out_of_tnp(peer, values)


if __name__ == "__main__":
    main()
