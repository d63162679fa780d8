"""The ways to spell a call that users of TensorFlow and JAX reach for first."""

import copy
import pickle

import numpy as np
import pytest
from helpers import check

import tnp


def test_decorators_with_parentheses():
    @tnp.jit(static_argnames="n")
    def repeat(x, n):
        return tnp.full(n, x)

    check(repeat(1.5, 2), [1.5, 1.5])
    check(tnp.function()(tnp.negative)(tnp.ones(1)), [-1.0])


def test_methods_export_and_clear(tmp_path):
    class Scale:
        factor = 2

        @tnp.function
        def apply(self, x):
            return self.factor * x

    scale, x = Scale(), tnp.ones(1)
    scale.apply.export_to(tmp_path / "scale", x)
    assert (tmp_path / "scale.h").exists()
    scale.factor = 5
    Scale.apply.clear_cache()
    check(scale.apply(x), [5.0])


def test_keys_and_sets_are_static_by_type():
    first = tnp.function(lambda items: tnp.asarray(next(iter(items))))
    for make in (lambda key: {key: None}, lambda key: frozenset([key])):
        assert [first(make(key)).dtype.kind for key in (1, 1.0, True)] == ["i", "f", "b"]


def test_output_gradients_follow_the_target():
    x = tnp.asarray(1.0)
    with tnp.GradientTape(persistent=True) as tape:
        tape.watch(tensor=x)
        target = {"p": 2 * x, "q": 3 * x}
    check(tape.gradient(target, x, {"p": None, "q": 10.0}), 32.0)
    with pytest.raises(TypeError, match="output_gradients"):
        tape.gradient(target, x, {"a": 1.0, "z": 1.0})


def test_a_custom_rule_on_a_method():
    class Layer:
        slope = 7.0
        apply = tnp.custom_jvp(lambda self, x: x, nondiff_argnums=(0,))
        apply.defjvp(lambda self, primals, tangents: (primals[0], self.slope * tangents[0]))

    check(tnp.grad(fun=Layer().apply)(1.0), 7.0)
    with pytest.raises(ValueError, match="from the end"):
        tnp.custom_vjp(max, nondiff_argnums=(-1,))


def test_map_fn_broadcasts():
    check(tnp.map_fn(sum, (tnp.ones(1), tnp.arange(2.0))), [1.0, 2.0])


def test_generators_keep_their_class():
    state = tnp.random.RandomState(0)
    check(copy.deepcopy(state).randn(2), state.randn(2))
    assert type(state.spawn(1)[0]) is tnp.random.RandomState


def test_a_stored_device_opens():
    assert pickle.loads(b"ctnp._core\nDevice\n(V/device:CPU:0\ntR.") == tnp.Device("CPU")


def test_functions_and_devices_pickle():
    for value in (tnp.sum, tnp.special.erf, tnp.linalg.inv, tnp.fft.fft, tnp.Device("CPU")):
        assert pickle.loads(pickle.dumps(value)) == value


def test_names_that_are_checked_or_forgiven():
    assert tnp.list_physical_devices("cpu") == [tnp.Device("CPU")]
    with pytest.raises(ValueError, match="kind"):
        tnp.sort(np.ones(2), kind="bogus")
    with pytest.raises(TypeError):
        tnp.zeros(2, None, "C", "cpu")
