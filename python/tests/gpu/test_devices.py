"""Where arrays are, and how they get there."""

import concurrent.futures
import copy
import ctypes
import io
import pickle

import numpy as np
import pytest
from helpers import (
    IS_COPIED,
    READ_ONLY,
    Foreign,
    capsule_address,
    check,
    dlpack_flags,
    eager_and_compiled,
    run_program,
    sample,
)

import tnp

CPU, GPU = tnp.Device("CPU"), tnp.Device("GPU")


def test_lists_and_names():
    gpus = tnp.list_logical_devices("GPU")
    assert tnp.list_logical_devices() == tnp.list_physical_devices() == [CPU, *gpus]
    assert [(d.name, d.device_type) for d in (CPU, gpus[0])] == [
        ("/device:CPU:0", "CPU"),
        ("/device:GPU:0", "GPU"),
    ]
    for name in ("gpu:0", "/gpu:0", "cuda:0", "/job:localhost/replica:0/task:0/device:GPU:0"):
        assert tnp.Device(name) == gpus[0]
    for name in (f"GPU:{len(gpus)}", "GPU:-1", "CPU:1", "TPU", "", "GPU:" + "9" * 100_000):
        with pytest.raises(tnp.DeviceError, match="/device:CPU:0, /device:GPU:0"), tnp.device(name):
            pass


def test_scopes_nest_and_belong_to_a_thread():
    x = tnp.ones(3)
    with tnp.device("GPU:0"):
        y = x + 1
        with tnp.device(CPU):
            assert (y + y).device == CPU
        assert [z.device for z in (y, tnp.zeros(2), tnp.asarray(x), tnp.asarray([1]))] == [GPU] * 4
        with concurrent.futures.ThreadPoolExecutor() as pool:
            assert pool.submit(tnp.zeros, 1).result().device == CPU
    assert [z.device for z in (x + 1, x + y, tnp.ones_like(y, shape=2))] == [CPU, GPU, GPU]


def test_scopes_may_end_in_any_order():
    first, second = tnp.device(GPU), tnp.device(CPU)
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
    assert tnp.ones(1).device == CPU
    second.__exit__(None, None, None)
    assert tnp.ones(1).device == CPU


def test_an_operand_that_is_only_read_places_the_result_too():
    x, two = tnp.arange(3), tnp.asarray(2, device=GPU)
    assert [tnp.roll(x, two).device, tnp.repeat(x, two).device] == [GPU, GPU]


def test_copy_moves_only_what_is_elsewhere():
    source = sample(4, 5)
    with tnp.device(GPU):
        there = tnp.copy(tnp.asarray(source, device=CPU).T[::-1])
        assert (there.device, tnp.copy(there).strides) == (GPU, there.strides)
        assert tnp.copy(there.T).strides == there.T.strides
    with tnp.device(CPU):
        back = tnp.copy(there)
    assert (back.device, there.to_device("cpu").device) == (CPU, CPU)
    check(back, source.T[::-1])


def test_a_broadcast_travels_once():
    assert tnp.broadcast_to(tnp.ones(3), (2**40, 3)).to_device(GPU).strides == (0, 0)


def test_every_way_of_reading():
    source = sample(3, 4)
    x, file = tnp.asarray(source, device=GPU).T, io.BytesIO()
    tnp.save(file, x)
    file.seek(0)
    for values in (np.asarray(x), x.tolist(), np.load(file), pickle.loads(pickle.dumps(x))):
        np.testing.assert_array_equal(values, source.T)
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), source.T)
    assert (str(x), float(x[1, 2]), copy.copy(x).device) == (str(source.T), source[2, 1], GPU)
    assert x.block_until_ready() is x
    with pytest.raises(BufferError, match="GPU"):
        memoryview(x)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(x, copy=False)
    with pytest.raises(ValueError, match="copy"):
        tnp.asarray(source, device=GPU, copy=False)


def test_dlpack_shares_the_memory_of_a_gpu():
    x = tnp.arange(6.0, device=GPU).reshape(2, 3)
    assert x.__dlpack_device__() == (2, 0)
    shared = tnp.from_dlpack(x, copy=False)
    del x
    assert shared.device == GPU
    check(tnp.from_dlpack(shared.T) + tnp.ones(2, device=GPU), np.arange(1.0, 7).reshape(2, 3).T)
    with pytest.raises(BufferError, match="copy"):
        shared.T.__dlpack__(copy=False)
    with pytest.raises(ValueError, match="stream"):
        shared.__dlpack__(stream=0)


def test_dlpack_from_a_gpu_is_versioned():
    x = tnp.arange(6.0, device=GPU).reshape(2, 3)
    assert dlpack_flags(x) == dlpack_flags(x.T, copy=False) == READ_ONLY
    assert dlpack_flags(x, copy=True) == dlpack_flags(x, copy=True, dl_device=(1, 0)) == IS_COPIED
    assert dlpack_flags(x, dl_device=(1, 0)) == READ_ONLY | IS_COPIED
    with pytest.raises(BufferError, match="copy"):
        dlpack_flags(x, dl_device=(1, 0), copy=False)


def test_another_librarys_tensor_is_an_operand_on_its_gpu():
    a = np.arange(6.0).reshape(2, 3)
    tensor = Foreign(tnp.asarray(a, device=GPU))
    for result, expected in [
        (tnp.function(lambda x: x * 2)(tensor), a * 2),
        (tnp.ones(3) + tensor, a + 1),
        (tnp.sum(tensor, 0), a.sum(0)),
        (tnp.asarray([tensor, tensor]), [a, a]),
        (tnp.grad(lambda x: tnp.sum(x * x))(tensor), a * 2),
    ]:
        assert result.device == GPU
        check(result, expected)


def test_a_tape_and_a_trace_copy_the_lent_memory_of_a_gpu():
    owner = tnp.arange(6.0, device=GPU).reshape(2, 3)

    class Stranger(Foreign):
        def __dlpack__(self, stream):
            capsule = self._array.__dlpack__(stream=stream)
            # Without its deleter, tnp does not know the tensor for its own.
            ctypes.c_void_p.from_address(capsule_address(capsule, b"dltensor") + 56).value = None
            return capsule

    def loss(x):
        return sum(tnp.sum(x * Stranger(owner)) for _ in range(3))

    for f in tnp.grad(loss), tnp.function(tnp.grad(loss)):
        check(f(tnp.ones(3)), [9.0, 15, 21])
    # The owner itself, and one copy for all three strangers.
    assert f.ir(tnp.ones(3)).split("->")[0].count("2x3") == 2


def test_a_function_is_traced_for_each_device_and_scope():
    weights = tnp.ones(3, device=GPU)
    double, weigh, x = (
        tnp.function(lambda x: x * 2),
        tnp.function(lambda x: x * weights),
        tnp.ones(3),
    )
    assert [y.device for y in (double(x), double(weights), weigh(x))] == [CPU, GPU, GPU]
    with tnp.device(CPU):
        assert [y.device for y in (double(weights), weigh(x))] == [CPU, CPU]
    assert (double.trace_count, weigh.trace_count) == (3, 2)


@pytest.mark.parametrize(
    "transform",
    [tnp.function, tnp.vmap, lambda f: lambda x: tnp.fori_loop(0, 1, lambda _, y: f(y), x)],
)
def test_a_scope_inside_places_all_that_is_traced(transform):
    def on(device, x):
        with tnp.device(device):
            return x * 2

    y = transform(lambda x: on(GPU, x))(tnp.ones(3))
    assert (y.device, y.tolist()) == (GPU, [2, 2, 2])
    with pytest.raises(tnp.DeviceError, match="one device"):
        transform(lambda x: on(CPU, on(GPU, x)))(tnp.ones(3))
    with pytest.raises(tnp.DeviceError, match="one device"):
        transform(lambda x: on(CPU, x + y))(y)


@eager_and_compiled
def test_gradients_cross_devices(wrap):
    def loss(x, unused):
        return (x.to_device(GPU) ** 2).sum()

    gradients = wrap(tnp.grad(loss, (0, 1)))(tnp.arange(3.0), tnp.ones(2, device=GPU))
    assert [(g.device, g.tolist()) for g in gradients] == [(GPU, [0, 2, 4]), (GPU, [0, 0])]
    assert wrap(tnp.grad(tnp.sum))(tnp.ones(3, device=GPU)).device == GPU


def test_threads_share_a_gpu():
    step = tnp.function(lambda x: (x - x.mean()).cumsum())

    def work(seed):
        with tnp.device(GPU):
            return [float(step(tnp.arange(3001.0) * seed + n)[0]) for n in range(5)]

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [[-1500.0 * seed] * 5 for seed in range(8)]


def test_without_the_toolkit_only_its_functions_are_missing():
    program = """
        with tnp.device("GPU"):
            print(tnp.sqrt(tnp.exp(tnp.zeros(2))))
            try:
                tnp.sin(tnp.zeros(2))
            except tnp.DeviceError as error:
                print(error)
    """
    printed = run_program(program, CUDA_HOME="/nowhere", TNP_CACHE_DIR="")
    assert printed.startswith("[1. 1.]\n")
    assert "sin needs libdevice.10.bc" in printed


@pytest.mark.parametrize(("home", "scope"), [("CPU", "GPU:0"), ("GPU:0", "CPU")])
def test_a_view_in_another_scope_writes_back(home, scope):
    with tnp.device(home):
        a = tnp.arange(6.0).reshape(2, 3)
    with tnp.device(scope):
        row, column = a[0], tnp.flipud(a).T[1]
        row += 10
    column[0] = -1
    row[[2]] *= 2
    tnp.function(lambda x: x.__imul__(2))(row[:1])
    assert (row.device, column.device, a.device) == tuple(map(tnp.Device, (scope, scope, home)))
    assert (a.tolist(), column.tolist()) == ([[20, 11, 24], [3, -1, 5]], [-1, 11])
