"""What the runtime asks of the driver. Only the stand-in counts that, and has two small GPUs."""

import ctypes
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import check, run_program, run_ranks, sample
from programs import COMPUTED, compile_open

import tnp

DRIVER = ctypes.CDLL("libcuda.so.1")
DRIVER.standInCount.restype = ctypes.c_long
FIRST, SECOND = tnp.list_logical_devices("GPU")


def calls(work, *names):
    """How often `work` calls each of those functions."""
    before = [DRIVER.standInCount(name.encode()) for name in names]
    work()
    return [DRIVER.standInCount(name.encode()) - n for name, n in zip(names, before, strict=True)]


def repeat(f, *arguments):
    def work():
        for _ in range(10):
            f(*arguments)

    work()
    return work


def test_eager_work_neither_waits_nor_allocates_nor_loads_again():
    work = repeat(lambda x: (x * x).sum(), tnp.arange(1000.0, device=FIRST))
    names = ["cuLaunchKernel", "cuStreamSynchronize", "cuMemAlloc_v2", "cuModuleLoadDataEx"]
    assert calls(work, *names) == [20, 0, 0, 0]


def test_a_new_shape_loads_nothing():
    def work(n):
        x = tnp.arange(n * n * 1.0, device=FIRST).reshape(n, n)
        return lambda: (x @ x, x.sum(0), x.cumsum(1), tnp.sort(x), x[x.argmax(0) % 2])

    work(20)()
    assert calls(work(33), "cuModuleLoadDataEx") == [0]


def histogram(bins):
    def f(x):
        return tnp.zeros(bins, x.dtype).at[x.astype("int64")].add(x, mode="clip")

    return f


@pytest.mark.parametrize(
    ("f", "shape", "dtype", "launches"),
    [
        pytest.param(tnp.sort, (3, 2048), "float32", 1, id="short rows sort in shared memory"),
        pytest.param(tnp.sort, (2, 5000), "float32", 4 * 3, id="a pass for each byte"),
        pytest.param(tnp.argsort, (5000,), "int8", 3, id="one byte"),
        pytest.param(tnp.cumsum, (7000,), "float32", 1, id="a scan of one chunk"),
        pytest.param(tnp.cumsum, (50_000,), "float32", 3, id="a scan of several"),
        # The zeros, the places, three launches for each byte of a place, and the sums.
        pytest.param(histogram(256), (5000,), "float32", 2 + 3 + 1, id="256 places"),
        pytest.param(histogram(257), (5000,), "float32", 2 + 6 + 1, id="257 places"),
    ],
)
def test_launches_of_sorts_scans_and_scatters(f, shape, dtype, launches):
    x = tnp.asarray(np.ones(shape, dtype), device=FIRST)
    assert calls(lambda: tnp.function(f)(x), "cuLaunchKernel") == [launches]


def test_a_function_is_one_graph_launch():
    def f(x):
        return tnp.fori_loop(0, 3, lambda _, y: tnp.roll(y, 1) - y.max(), x)

    work = repeat(tnp.function(f), tnp.arange(9000.0, device=FIRST))
    assert calls(work, "cuGraphLaunch", "cuLaunchKernel", "cuStreamSynchronize") == [10, 0, 0]


def test_only_buffers_that_come_again_get_a_graph():
    f = tnp.function(lambda x: x - x.max())
    inputs, results = [tnp.arange(9000.0, device=FIRST) * n for n in range(10)], []
    names = ["cuGraphInstantiateWithFlags", "cuGraphExecUpdate_v2", "cuGraphLaunch"]
    assert calls(lambda: results.extend(map(f, inputs)), *names) == [4, 0, 4]
    assert [float(y[0]) for y in results] == [-8999.0 * n for n in range(10)]
    assert calls(lambda: [float(f(inputs[-1])[0]) for _ in range(3)], *names) == [0, 1, 2]


def test_a_loop_longer_than_a_graph():
    x = tnp.fori_loop(0, 2100, lambda i, y: tnp.roll(y, 1) + i, tnp.zeros(1100, int, device=FIRST))
    check(x, np.full(1100, 2100 * 2099 // 2))


@pytest.mark.parametrize("wrap", [lambda f: f, tnp.function])
@pytest.mark.parametrize(("size", "count"), [(100, 0), (256, 1)])
def test_only_large_products_go_to_cublas(wrap, size, count):
    x = tnp.asarray(sample(size, size), device=FIRST)
    assert calls(lambda: wrap(tnp.matmul)(x, x), "cublasGemmStridedBatchedEx") == [count]


def test_an_open_product_goes_to_cublas_when_it_is_large():
    f, (large, *small) = compile_open("large product")
    with tnp.device(FIRST):
        assert calls(lambda: f(*large), "cublasGemmStridedBatchedEx") == [1]
        assert calls(lambda: [f(*x) for x in small], "cublasGemmStridedBatchedEx") == [0]


@pytest.mark.parametrize("name", ["map", "softmax", "scans", "sorts"])
def test_nothing_is_launched_for_no_elements(name):
    f, (first, empty, *_) = compile_open(name)
    with tnp.device(FIRST):
        f(*first)
        assert calls(lambda: f(*empty), "cuLaunchKernel", "cuGraphLaunch") == [0, 0]


def launches_and_fetches(name):
    f, *arguments = COMPUTED[name]
    arrays = [tnp.asarray(x, device=FIRST) for x in arguments]
    compiled = tnp.function(f)  # Unloading its code waits too.
    return calls(lambda: compiled(*arrays), "cuLaunchKernel", "cuStreamSynchronize")


def test_the_host_fetches_only_extents_that_come_from_data():
    assert launches_and_fetches("large triangle")[1] == 0
    assert launches_and_fetches("large sparse product")[1] >= 4


@pytest.mark.parametrize("name", ["small triangle", "small sparse product"])
def test_a_loop_over_extents_with_small_bounds_stays_on_the_gpu(name):
    launches, fetches = launches_and_fetches(name)
    assert launches <= 2 and fetches <= 1


def test_two_gpus():
    x = tnp.arange(1000.0, device=FIRST) * 2
    y = x.to_device(SECOND) + 1
    assert [z.device for z in (y, x + y, y + x)] == [SECOND, FIRST, SECOND]
    with tnp.device(SECOND):
        check(tnp.function(tnp.subtract)(y + y, x * 2), np.full(1000, 2.0))
    assert ".target sm_75" in tnp.function(tnp.negative).ir(y, stage="ptx")


def test_the_hosts_context_stays_current():
    tnp.arange(3, device=SECOND).sum().item()
    context = ctypes.c_void_p(1)
    assert (DRIVER.cuCtxGetCurrent(ctypes.byref(context)), context.value) == (0, None)


def test_dlpack_makes_the_consumers_stream_wait():
    x = tnp.arange(3, device=FIRST)
    for stream, waits in [(None, 1), (2, 1), (-1, 0)]:
        assert calls(lambda s=stream: x.__dlpack__(stream=s), "cuStreamWaitEvent") == [waits]


def test_exported_memory_is_not_reused_under_its_reader():
    stream, context, seen = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_double()
    a = tnp.ones(1, device=FIRST)
    DRIVER.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    DRIVER.cuCtxPushCurrent_v2(context)
    DRIVER.cuStreamCreate(ctypes.byref(stream), 1)
    capsule = (a + 1).__dlpack__(stream=stream.value)
    unwrap = ctypes.pythonapi.PyCapsule_GetPointer
    unwrap.restype, unwrap.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    address = ctypes.c_uint64.from_address(unwrap(capsule, b"dltensor"))
    DRIVER.cuMemcpyDtoHAsync_v2(ctypes.byref(seen), address, ctypes.c_size_t(8), stream)
    del capsule
    [(a * 77).block_until_ready() for _ in range(4)]
    DRIVER.cuStreamSynchronize(stream)
    DRIVER.cuCtxPopCurrent_v2(ctypes.byref(context))
    assert seen.value == 2


def test_updates_and_pads_do_not_wait():
    work = repeat(lambda x: tnp.pad(x.at[3].set(1.0), 1), tnp.arange(9.0, device=FIRST))
    assert calls(work, "cuStreamSynchronize") == [0]


def test_memory_runs_out_only_once_the_pool_is_empty():
    def fill(megabytes):
        return tnp.array(tnp.zeros(megabytes << 16, "complex128", device=SECOND))

    fill(10)
    assert calls(lambda: fill(10), "cuMemAlloc_v2") == [0]
    with pytest.raises(MemoryError, match="on the GPU"):
        fill(2000)
    assert calls(lambda: fill(10), "cuMemAlloc_v2") != [0]


def test_release_memory_empties_the_pool_of_each_gpu():
    def fill():
        return [tnp.array(tnp.ones(1000, device=device)) for device in (FIRST, SECOND)]

    kept = fill()
    fill()
    assert calls(fill, "cuMemAlloc_v2") == [0]
    tnp.release_memory()
    assert calls(tnp.release_memory, "cuMemFree_v2") == [0]
    assert calls(fill, "cuMemAlloc_v2")[0] >= 2
    assert [x.sum().item() for x in kept] == [1000, 1000]


def test_a_fault_is_a_device_error_with_the_drivers_words():
    program = """
        import ctypes
        capsule = tnp.ones(1, device="GPU:0").__dlpack__()
        pointer = ctypes.pythonapi.PyCapsule_GetPointer
        pointer.restype, pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
        ctypes.c_uint64.from_address(pointer(capsule, b"dltensor")).value += 1 << 30

        class Astray:
            __dlpack__ = lambda self, stream: capsule
            __dlpack_device__ = lambda self: (2, 0)

        try:
            print(-tnp.from_dlpack(Astray()))
        except tnp.DeviceError as error:
            print(error)
        print(tnp.ones(1) + tnp.ones(1, device="GPU:1"))
    """
    printed = run_program(program)
    assert "CUDA_ERROR_ILLEGAL_ADDRESS (700)" in printed
    assert printed.endswith("[2.]\n")


def test_collectives_take_arrays_on_gpus():
    tests = Path(__file__).parents[1] / "ranks" / "test_collectives.py"
    options = [
        "-qx",
        "-p",
        "no:cacheprovider",
        "--device=GPU:0",
        "-k",
        "ring or sum or order or halo",
    ]
    result = run_ranks(2, sys.executable, "-B", "-m", "pytest", *options, tests)
    assert (result.returncode, result.stdout.count(" passed")) == (0, 2), result.stdout


def test_a_forked_child_has_the_cpu_alone():
    program = """
        import os
        f, x = tnp.function(lambda x: x * x), tnp.arange(3.0, device="GPU:0")
        f(x + 1).block_until_ready()
        if os.fork() == 0:
            uses = lambda: x + 1, lambda: f(x), x.tolist, lambda: tnp.arange(9, device="GPU:1")
            for use in uses:
                try:
                    use()
                except tnp.DeviceError as error:
                    print("child of a fork" in str(error))
            del x
            print(f(tnp.arange(3)))
        else:
            print(os.wait()[1], f(x))
    """
    assert run_program(program) == "True\n" * 4 + "[0 1 4]\n0 [0. 1. 4.]\n"


def test_a_child_that_is_forked_before_any_use_has_the_gpus():
    program = """
        import os
        if os.fork() == 0:
            print(tnp.arange(3, device="GPU:0") + 1)
        else:
            print(os.wait()[1])
    """
    assert run_program(program) == "[1 2 3]\n0\n"
