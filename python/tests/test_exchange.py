"""Data going in and out: what is shared, what is copied, and how long it lives."""

import array
import gc
import io
import weakref

import jax.numpy as jnp
import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import DTYPES, check, sample

import tnp

SHARING = [tnp.asarray, tnp.from_dlpack, lambda a: tnp.asarray(memoryview(a))]
EXPORTS = [np.asarray, np.from_dlpack, lambda x: x.numpy(), lambda x: np.asarray(memoryview(x))]


def read_only(a):
    a = a.copy()
    a.flags.writeable = False
    return a


def misaligned(a):
    result = np.zeros(a.nbytes + 1, "uint8")[1:].view(a.dtype).reshape(a.shape)
    result[...] = a
    assert not result.flags.aligned
    return result


def record_field(a):
    records = np.zeros(a.shape, [("value", a.dtype), ("flag", "uint8")])
    records["value"] = a
    return records["value"]


def big_endian(a):
    return a.astype(a.dtype.newbyteorder(">"))


LAYOUTS = {
    "fortran": (np.asfortranarray, True),
    "negative strides": (lambda a: a[::-1, ::-1], True),
    "gaps": (lambda a: a[1:, ::2], True),
    "broadcast": (lambda a: np.broadcast_to(a[0], a.shape), True),
    "read-only": (read_only, True),
    "big-endian": (big_endian, False),
    "misaligned": (misaligned, False),
    "misaligned strides": (record_field, False),
}


@pytest.mark.parametrize(
    "value",
    [True, 1, 1.5, [], [[], []], [True, 2], [[1, 2.5], (3, 4)], range(3), np.float32(2)],
    ids=repr,
)
def test_python_data(value):
    for make in tnp.asarray, tnp.array:
        check(make(value), np.asarray(value))
        check(make(value, dtype="float32"), np.asarray(value, dtype="float32"))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([[1, 2], [3]], "ragged|inhomogeneous"),
        ([1, [2]], "ragged|inhomogeneous"),
        ("text", r"str|U\d"),
        (["a", "b"], r"str|U\d"),
        (np.array(["a"]), r"str|U\d"),
        (np.array([1, None]), "object"),
        (None, "None|object"),
    ],
    ids=repr,
)
def test_bad_data_names_the_cause(value, cause):
    for use in tnp.asarray, tnp.array, tnp.exp:
        with pytest.raises((TypeError, ValueError), match=cause):
            use(value)


class Variable:
    """As in netCDF4, it reads as a masked array."""

    def __array__(self, dtype=None, copy=None):
        return MASKED


MASKED = np.ma.array([1, 2, 1e9], mask=[0, 0, 1])


@pytest.mark.parametrize(
    "use",
    [
        tnp.asarray,
        tnp.array,
        tnp.mean,
        lambda a: tnp.ones(3) * a,
        lambda a: tnp.concatenate([np.ones(3), a]),
        lambda a: tnp.ones(3).at[:].set(a),
        tnp.function(lambda a: a),
        tnp.grad(tnp.sum),
        tnp.vmap(tnp.sin),
    ],
)
def test_a_mask_is_never_dropped(use):
    for value in MASKED, [MASKED], (np.ones(3), [MASKED]):
        with pytest.raises(TypeError, match="masked"):
            use(value)


def test_other_ways_in_refuse_masks_too():
    with pytest.raises(TypeError, match="masked"):
        tnp.asarray(Variable())
    with pytest.raises(TypeError, match="masked"):
        tnp.asarray([1.0, np.ma.masked])
    with pytest.raises(TypeError, match="masked"):
        tnp.from_dlpack(MASKED)
    with pytest.raises(TypeError, match="masked"):
        tnp.ones(3)[MASKED > 1]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_subclass_with_its_own_arithmetic_is_no_operand(tmp_path):
    class Metres(np.ndarray):
        def __array_ufunc__(self, *_, **__):
            return NotImplemented

    a = sample(2, 2)
    for value in np.matrix(a), a.view(Metres):
        check(tnp.asarray(value), a)
        for use in tnp.sum, tnp.ones(2).__mul__, tnp.function(lambda m: m * m):
            with pytest.raises(TypeError, match="arithmetic of its own"):
                use(value)
    check(tnp.ones(2) + np.memmap(tmp_path / "zeros", "float64", "w+", shape=2), np.ones(2))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["int32", "float64"])
def test_every_layout_gives_the_clean_result(layout, dtype):
    arrange, shared = LAYOUTS[layout]
    a = arrange(sample(3, 4, dtype=dtype))
    clean = np.array(a, dtype=dtype, order="C")
    check(tnp.asarray(a), clean)
    check(tnp.array(a), clean)
    check(tnp.multiply(a, 2), clean * 2)
    check(tnp.function(lambda x: (x * 2).sum(0))(a), (clean * 2).sum(0))
    assert np.shares_memory(np.asarray(tnp.asarray(a)), a) == shared
    np.testing.assert_array_equal(a, clean)


@pytest.mark.parametrize("share", SHARING)
@pytest.mark.parametrize("dtype", DTYPES)
def test_shared_memory_shows_later_writes(share, dtype):
    a = np.zeros((2, 3), dtype)
    x = share(a.T)
    a[0, 1] = 1
    check(x, a.T)


def test_buffer_that_is_not_numpys():
    owner = array.array("d", [1, 2])
    x = tnp.asarray(owner)
    owner[0] = 5
    check(x, [5.0, 2.0])


def test_copy_false_shares_or_refuses():
    a = sample(3)
    assert np.shares_memory(np.asarray(tnp.asarray(a, copy=False)), a)
    for value, dtype in (a, "float32"), (big_endian(a), None), ([1.0], None):
        with pytest.raises(ValueError, match="copy"):
            tnp.asarray(value, dtype, copy=False)


RESULTS = {
    "array": tnp.array,
    "array of shared": lambda a: tnp.array(tnp.asarray(a)),
    "copy=True": lambda a: tnp.asarray(a, copy=True),
    "reshape": lambda a: tnp.reshape(a, (3, 2)),
    "ravel": tnp.ravel,
    "transpose": tnp.transpose,
    "squeeze": tnp.squeeze,
    "swapaxes": lambda a: tnp.swapaxes(a, 0, 1),
    "moveaxis": lambda a: tnp.moveaxis(a, 0, 1),
    "expand_dims": lambda a: tnp.expand_dims(a, 0),
    "broadcast_to": lambda a: tnp.broadcast_to(a, (2, 2, 3)),
    "astype": lambda a: tnp.astype(a, a.dtype),
    "ascontiguousarray": tnp.ascontiguousarray,
    "full": lambda a: tnp.full(a.shape, a),
    "stack": lambda a: tnp.stack([a]),
    "concatenate": lambda a: tnp.concatenate([a]),
    "sum of no axes": lambda a: tnp.sum(a, axis=()),
    "function": lambda a: tnp.function(lambda x: +x)(a),
    "jit": lambda a: tnp.jit(lambda x: x.T.copy())(a),
    "vmap": lambda a: tnp.vmap(lambda x: x)(a),
    "vectorized_map": lambda a: tnp.vectorized_map(lambda x: x, a),
    "grad": lambda a: tnp.grad(lambda x: tnp.sum(x * a))(tnp.ones(a.shape)),
}


@pytest.mark.parametrize("name", RESULTS)
def test_no_other_result_aliases_its_operand(name):
    a = sample(2, 3)
    result = RESULTS[name](a)
    before = result.tolist()
    a[...] = -1
    assert result.tolist() == before


@pytest.mark.parametrize("lend", [np.asarray, tnp.asarray], ids=["numpy", "tnp"])
def test_a_tape_copies_lent_memory_and_a_function_reads_it_anew(lend):
    a, x = np.array([2.0, 3.0]), tnp.ones(2)
    lent = lend(a)
    f = tnp.function(lambda x: x * lent)
    f(x)
    with tnp.GradientTape() as tape:
        tape.watch(x)
        y = x * lent
    a[...] = -1
    check(tape.gradient(y, x), [2.0, 3.0])
    check(f(x), [-1.0, -1.0])


@pytest.mark.parametrize("share", SHARING)
def test_owner_lives_exactly_while_shared(share):
    a = np.arange(4.0)
    owner = weakref.ref(a)
    view = np.asarray(share(a)[1:])
    del a
    gc.collect()
    assert owner() is not None
    assert view.tolist() == [1, 2, 3]
    del view
    gc.collect()
    assert owner() is None


@pytest.mark.parametrize(
    "use", [tnp.exp, tnp.array, tnp.function(tnp.copy), tnp.grad(lambda x: tnp.sum(x * x))]
)
def test_results_do_not_hold_their_operand(use):
    a = sample(3)
    owner, result = weakref.ref(a), use(a)
    del a
    gc.collect()
    assert (owner(), result.shape) == (None, (3,))


def test_unused_capsule_releases_the_owner():
    a = sample(3)
    owner = weakref.ref(a)
    tnp.asarray(a).__dlpack__(max_version=(1, 0))
    del a
    gc.collect()
    assert owner() is None


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_export_is_a_read_only_view_that_outlives_the_array(export, dtype):
    a = sample(3, 4, dtype=dtype)
    x = tnp.array(a).T[::2]
    view = export(x)
    assert np.shares_memory(view, np.asarray(x))
    assert not view.flags.writeable
    del x
    gc.collect()
    tnp.zeros((3, 4), dtype).numpy()
    np.testing.assert_array_equal(view, a.T[::2], strict=True)


@pytest.mark.parametrize("export", EXPORTS)
def test_only_dlpack_copies_a_reversed_view(export):
    a = sample(3, 4)
    x = tnp.array(a)[::-1]
    view = export(x)
    assert np.shares_memory(view, np.asarray(x)) == (export is not np.from_dlpack)
    np.testing.assert_array_equal(view, a[::-1], strict=True)


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("shape", [(), (0, 3)])
def test_export_without_axes_or_elements(export, shape):
    np.testing.assert_array_equal(export(tnp.ones(shape)), np.ones(shape), strict=True)


def test_numpy_can_ask_for_a_copy():
    x = tnp.arange(3.0)
    for copy in np.array(x), np.asarray(x, dtype="float32"), x.__array__(copy=True):
        copy[0] = 9
    check(x, np.arange(3.0))


def test_buffer_is_not_writable():
    x = tnp.array([1, 2], "uint8")
    with pytest.raises((TypeError, BufferError)):
        io.BytesIO(b"ab").readinto(x)
    assert memoryview(x).tobytes() == b"\1\2"


def test_jax_both_ways():
    theirs = jnp.arange(1024, dtype="float32")
    for share in tnp.from_dlpack, tnp.asarray:
        x = share(theirs)
        check(x, theirs)
        assert np.asarray(x).ctypes.data == theirs.unsafe_buffer_pointer()
    ours = tnp.ones(1024, "float32") + theirs
    check(ours, theirs + 1)
    assert ours.__dlpack_device__() == (1, 0)
    back = jnp.from_dlpack(ours)
    check(ours, back)
    assert back.unsafe_buffer_pointer() == np.asarray(ours).ctypes.data


def test_numpys_functions_give_numpys_values():
    a = sample(2, 3)
    x = tnp.asarray(a)
    for function in np.sum, np.mean, np.max, np.exp, np.sort, np.linalg.norm:
        assert type(function(x)) is type(function(a))
        np.testing.assert_allclose(function(x), function(a))


def test_matplotlib_draws():
    a = sample(100)
    counts, _, _ = plt.hist(tnp.asarray(a))
    plt.gcf().canvas.draw()
    plt.close()
    np.testing.assert_array_equal(counts, np.histogram(a)[0])
