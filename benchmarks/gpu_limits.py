"""Times large kernels on the first GPU beside what bounds them: a bare copy, and bare cuBLAS."""

import argparse
import ctypes
from collections.abc import Callable
from ctypes import byref, c_float, c_longlong, c_size_t, c_void_p
from ctypes.util import find_library
from typing import Any

from run import seconds_per_call

import tnp

CALLS = 10  # between two waits, so that the GPU's time shows and not the host's
BLAS_TYPES = {"float32": 0, "float16": 2}
BLAS_COMPUTE_32F = 68


class Library:
    """NVIDIA's functions, each of which returns a status."""

    def __init__(self, name: str) -> None:
        self.library = ctypes.CDLL(name)

    def __call__(self, function: str, *arguments: Any) -> None:
        if status := getattr(self.library, function)(*arguments):
            raise SystemExit(f"{function} has failed with status {status}")

    def make(self, function: str, *arguments: Any) -> c_void_p:
        made = c_void_p()
        self(function, byref(made), *arguments)
        return made


def address_of(x: tnp.ndarray) -> c_void_p:
    """That is the first field of a DLPack tensor."""
    unwrap = ctypes.pythonapi.PyCapsule_GetPointer
    unwrap.restype, unwrap.argtypes = c_void_p, [ctypes.py_object, ctypes.c_char_p]
    capsule = x.block_until_ready().__dlpack__(stream=-1, copy=False)
    return c_void_p(c_void_p.from_address(unwrap(capsule, b"dltensor")).value)


def seconds_of(call: Callable[[], object], wait: Callable[[], object]) -> float:
    def batch() -> None:
        for _ in range(CALLS):
            call()
        wait()

    batch()
    return seconds_per_call(batch) / CALLS


def softmax(x: tnp.ndarray) -> tnp.ndarray:
    powers = tnp.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


class Limits:
    def __init__(self) -> None:
        self.driver = Library("libcuda.so.1")
        self.context = self.driver.make("cuDevicePrimaryCtxRetain", 0)
        self.driver("cuCtxPushCurrent_v2", self.context)
        self.stream = self.driver.make("cuStreamCreate", 1)

    def bare(self, call: Callable[[], object]) -> float:
        return seconds_of(call, lambda: self.driver("cuStreamSynchronize", self.stream))

    def bandwidth(self, x: tnp.ndarray) -> None:
        target = tnp.array(x)
        ends = address_of(target), self.context, address_of(x), self.context
        copy = self.bare(
            lambda: self.driver("cuMemcpyPeerAsync", *ends, c_size_t(x.nbytes), self.stream)
        )
        print(f"copy: {2 * x.nbytes / copy / 1e9:,.0f} GB/s")
        programs: dict[str, Callable[[tnp.ndarray], tnp.ndarray]] = {
            "sigmoid": lambda x: 1 / (1 + tnp.exp(-x)),
            "sum": tnp.sum,
            "row sums": lambda x: x.sum(1),
            "column sums": lambda x: x.sum(0),
            "softmax": softmax,
        }
        for name, program in programs.items():
            f = tnp.function(program)
            share = (x.nbytes + f(x).nbytes) / (2 * x.nbytes) * copy / ours(f, x)
            print(f"{name}: {share:.0%} of the copy's bandwidth")

    def product(self, x: tnp.ndarray) -> None:
        blas = Library(find_library("cublas") or "libcublas.so.13")
        handle, target, n = blas.make("cublasCreate_v2"), tnp.array(x), len(x)
        blas("cublasSetStream_v2", handle, self.stream)
        a, c = ((address_of(m), BLAS_TYPES[x.dtype.name], n, c_longlong(0)) for m in (x, target))
        arguments = (handle, 0, 0, n, n, n, byref(c_float(1)), *a, *a, byref(c_float(0)), *c)
        gemm = self.bare(
            lambda: blas("cublasGemmStridedBatchedEx", *arguments, 1, BLAS_COMPUTE_32F, -1)
        )
        share = gemm / ours(tnp.function(lambda x: x @ x), x)
        print(f"{x.dtype} product: {share:.0%} of cuBLAS's {2 * n**3 / gemm / 1e12:,.1f} TFLOP/s")


def ours(f: Callable[[tnp.ndarray], object], x: tnp.ndarray) -> float:
    return seconds_of(lambda: f(x), x.block_until_ready)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench gpu", description=__doc__)
    parser.add_argument("--side", type=int, default=4096, help="of a matrix (default: 4096)")
    side = parser.parse_args().side
    with tnp.device("GPU:0"):
        limits = Limits()
        limits.bandwidth(tnp.random.randn(8 * side, side).astype("float32"))
        for dtype in BLAS_TYPES:
            limits.product(tnp.random.randn(side, side).astype(dtype))


if __name__ == "__main__":
    try:
        main()
    except (tnp.DeviceError, OSError) as error:
        raise SystemExit(str(error)) from None
