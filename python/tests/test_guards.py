"""A compiled function sees the current value of all that its code read, and seldom traces again."""

import argparse
import array
import collections
import concurrent.futures
import contextvars
import cProfile
import dataclasses
import enum
import fractions
import functools
import gc
import heapq
import itertools
import operator
import pstats
import queue
import sys
import threading
import types
import weakref

import numpy as np
import pytest

import tnp

X = tnp.asarray([1.0, 2.0])


def same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), np.asarray(expected), strict=True)


def module_of(source, name="settings", **attributes):
    module = types.ModuleType(name)
    vars(module).update(attributes)
    exec(source, vars(module))
    return module


class Holder:
    def __init__(self, **attributes):
        vars(self).update(attributes)


# Each place gives a function that reads a value from somewhere, and one that puts a value there.
PLACES = []


def place(make):
    PLACES.append(make)
    return make


def attribute(owner, name="v"):
    return functools.partial(setattr, owner, name)


def item(container, key):
    return functools.partial(operator.setitem, container, key)


@place
def global_variable():
    module = module_of("def f(x): return x * v")
    return module.f, attribute(module)


@place
def global_of_a_callee():
    module = module_of("def g(): return v\ndef f(x): return x * g()")
    return module.f, attribute(module)


@place
def global_of_a_function_made_while_tracing():
    module = module_of("def f(x): return [(lambda: x * v)() for _ in range(1)][0]")
    return module.f, attribute(module)


@place
def global_by_a_computed_name():
    module = module_of("def f(x, name='v'): return x * globals()[name]")
    return module.f, attribute(module)


@place
def global_in_eval():
    module = module_of("def f(x): return x * eval('v')")
    return module.f, attribute(module)


@place
def global_among_hundreds():
    names = [f"n{i}" for i in range(300)]
    module = module_of(f"def f(x): return ({' + '.join(names)}) + x * v", **dict.fromkeys(names, 0))
    return module.f, attribute(module)


@place
def cell():
    v = None

    def put(value):
        nonlocal v
        v = value

    return lambda x: x * v, put


@place
def cell_in_a_loop_body():
    read, put = cell()
    return lambda x: tnp.fori_loop(0, 1, lambda _, y: read(y), x), put


@place
def cell_under_transformations():
    read, put = cell()
    return tnp.vmap(tnp.grad(tnp.checkpoint(lambda x: read(x).sum() * x))), put


@place
def cell_of_a_custom_rule():
    read, put = cell()
    identity = tnp.custom_vjp(lambda x: x)
    identity.defvjp(lambda x: (x, None), lambda _, cotangent: (read(cotangent),))
    return tnp.grad(lambda x: (identity(x) * x).sum()), put


@place
def default_argument():
    def f(x, v=None):
        return x * v

    return f, lambda value: setattr(f, "__defaults__", (value,))


@place
def keyword_default():
    def f(x, *, v=None):
        return x * v

    return f, item(f.__kwdefaults__, "v")


@place
def attribute_of_a_function():
    def f(x):
        return x * f.v

    return f, attribute(f)


@place
def attribute_of_a_module():
    config = module_of("")
    return lambda x: x * config.v, attribute(config)


@place
def attribute_of_a_callable():
    class Model:
        def __call__(self, x):
            return x * self.v

    model = Model()
    return model, attribute(model)


@place
def attribute_of_self():
    class Model:
        def apply(self, x):
            return x * self.v

    model = Model()
    return model.apply, attribute(model)


@place
def attribute_through_locals():
    layer = Holder()
    model = Holder(layers=[Holder(v=1.0), layer])

    def f(x):
        for each in model.layers:
            x = x * each.v
        return x

    return f, attribute(layer)


@place
def attribute_of_a_class():
    class Base:
        pass

    class Model(Base):
        pass

    model = Model()
    return lambda x: x * model.v, attribute(Base)


@place
def attribute_behind_super():
    class Base:
        def scale(self):
            return Base.v

    class Model(Base):
        def scale(self):
            return super().scale()

    model = Model()
    return lambda x: x * model.scale(), attribute(Base)


@place
def attribute_in_class_and_static_methods():
    class Model:
        @classmethod
        def scale(cls):
            return cls.inner()

        @staticmethod
        def inner():
            return holder.v

    holder = Holder()
    return lambda x: x * Model.scale(), attribute(holder)


@place
def slot():
    class Model:
        __slots__ = ("v",)

    model = Model()
    return lambda x: x * model.v, attribute(model)


@place
def behind_a_property():
    class Model:
        @property
        def scale(self):
            return self._v

    model = Model()
    return lambda x: x * model.scale, attribute(model, "_v")


@place
def behind_getattr_hook():
    class Config:
        def __init__(self):
            self.items = {}

        def __getattr__(self, name):
            return self.items[name]

    config = Config()
    return lambda x: x * config.v, item(config.items, "v")


@place
def behind_an_operator():
    class Scale:
        def __matmul__(self, x):
            return x * self.v

    scale = Scale()
    return lambda x: scale @ x, attribute(scale)


@place
def behind_a_special_method_that_a_library_wraps():
    read, put = cell()

    class Model:
        __call__ = tnp.checkpoint(lambda _, x: read(x))

    return Model(), put


@place
def behind_a_generator():
    holder = Holder()

    def scales():
        yield holder.v

    return lambda x: x * next(scales()), attribute(holder)


@place
def behind_a_decorator():
    read, put = cell()

    @functools.wraps(read)
    def wrapper(*args):
        return read(*args)

    return wrapper, put


@place
def behind_singledispatch():
    read, put = cell()
    dispatch = functools.singledispatch(lambda x: x)
    dispatch.register(tnp.ndarray, read)
    return dispatch, put


@place
def in_a_function_that_a_library_keeps():
    read, put = cell()
    registry = queue.Queue()
    registry.put(read)
    return lambda x: (registry.put(f := registry.get()), f(x))[1], put


@place
def behind_weak_references():
    holder = Holder()
    parent = weakref.proxy(holder)
    holder.children = weakref.WeakValueDictionary(only=(child := Holder()))
    return lambda x: x * parent.children["only"].v, lambda v, _=holder: attribute(child)(v)


@place
def by_getattr_with_a_constant():
    holder = Holder()
    return lambda x: x * getattr(holder, "v", 1.0), attribute(holder)


@place
def by_getattr_with_a_computed_name():
    class Model:
        def __call__(self, x):
            return x * getattr(self, f"v{x.ndim}")

    model = Model()
    return model, attribute(model, "v1")


@place
def by_vars():
    holder = Holder()
    return lambda x: x * sum(vars(holder).values()), attribute(holder)


@place
def by_the_instance_dict():
    holder = Holder()
    return lambda x: x * holder.__dict__["v"], attribute(holder)


@place
def by_attrgetter():
    holder, get = Holder(), operator.attrgetter("v")
    return lambda x: x * get(holder), attribute(holder)


@place
def by_a_class_pattern():
    holder = Holder()

    def f(x):
        match holder:
            case Holder(v=scale):
                return x * scale

    return f, attribute(holder)


@place
def attribute_of_a_namespace():
    options = argparse.Namespace(inner=types.SimpleNamespace())
    return lambda x: x * options.inner.v, attribute(options.inner)


@place
def in_a_namespace_that_is_replaced():
    holder = Holder()
    return lambda x: x * holder.state.v, lambda v: attribute(holder, "state")(
        types.SimpleNamespace(v=v)
    )


@dataclasses.dataclass
class State:
    v: object


Pair = collections.namedtuple("Pair", ["u", "v"])


@place
def in_a_dataclass_that_is_replaced():
    holder = Holder()
    return lambda x: x * holder.state.v, lambda v: attribute(holder, "state")(State(v))


@place
def in_a_dataclass_that_is_taken_apart():
    state = State(None)
    return lambda x: x * tnp.tree.leaves(state)[0], attribute(state)


@place
def in_a_named_tuple_that_is_replaced():
    holder = Holder()
    return lambda x: x * holder.pair.v, lambda v: attribute(holder, "pair")(Pair(0, v))


@place
def in_a_tree_that_is_replaced():
    holder = Holder()

    def f(x):
        return x * tnp.tree.leaves(holder.tree)[0]

    return f, lambda v: attribute(holder, "tree")({"layers": [(v, 1)]})


@place
def item_of_a_list():
    values = [0, None]
    return lambda x: x * values[-1], item(values, 1)


@place
def item_at_a_computed_position():
    values = [0, None]
    return lambda x: x * values[x.ndim], item(values, 1)


@place
def item_of_a_dict():
    config = {"model": {}}
    return lambda x: x * config["model"]["v"], item(config["model"], "v")


@place
def item_by_get():
    config = {}
    return lambda x: x * config.get("v", 1.0), item(config, "v")


@place
def item_by_a_bound_method():
    config = {}
    get = config.get
    return lambda x: x * get("v"), item(config, "v")


@place
def item_of_a_subclass_of_dict():
    class Config(dict):
        __getattr__ = dict.__getitem__

    config = Config()
    return lambda x: x * config.v, item(config, "v")


@place
def item_of_library_containers():
    inner = {}
    maps = collections.deque([collections.ChainMap(types.MappingProxyType(inner))])
    config = collections.UserDict(maps=maps)
    return lambda x: x * config["maps"][0]["v"], item(inner, "v")


@place
def keyword_of_a_partial():
    f = functools.partial(lambda x, v: x * v, v=None)
    return f, item(f.keywords, "v")


@place
def argument_of_a_partial_that_is_replaced():
    holder = Holder()
    return lambda x: holder.f(x), lambda v: attribute(holder, "f")(
        functools.partial(operator.mul, v)
    )


@place
def context_variable():
    variable = contextvars.ContextVar("v")
    return lambda x: x * variable.get(), variable.set


@place
def thread_local():
    local = threading.local()
    return lambda x: x * local.v, attribute(local)


@place
def in_a_compiled_callee():
    read, put = cell()
    inner = tnp.function(read)
    return lambda x: inner(x), put


@place
def in_a_compiled_callee_whose_trace_is_reused():
    read, put = cell()
    inner = tnp.function(read)

    def put_and_trace(value):
        put(value)
        inner(X)

    return lambda x: inner(x), put_and_trace


@place
def in_a_compiled_method_whose_trace_is_reused():
    class Layer:
        @tnp.function
        def __call__(self, x):
            return x * self.v

    layer = Layer()

    def put_and_trace(value):
        layer.v = value
        layer(X)

    return lambda x: layer(x), put_and_trace


@pytest.mark.parametrize("make", PLACES)
def test_another_number_makes_a_trace_and_an_equal_one_does_not(make):
    f, put = make()
    compiled = tnp.function(f)
    for text, traces in [("2.5", 1), ("2.5", 1), ("3.5", 2), ("2.5", 2)]:
        put(float(text))
        same(compiled(X), f(X))
        assert compiled.trace_count == traces


@pytest.mark.parametrize("make", PLACES)
def test_another_array_needs_no_trace_and_gets_its_gradient(make):
    f, put = make()
    compiled = tnp.function(f)
    for start in 3.0, 5.0:
        v = tnp.asarray([start, start + 1])
        put(v)
        same(compiled(X), f(X))

    def gradient(function):
        with tnp.GradientTape() as tape:
            tape.watch(v)
            y = function(X)
        return tape.gradient(y, v)

    same(gradient(compiled), gradient(f))
    assert compiled.trace_count == 1


class Linear:
    def __init__(self):
        self.w = tnp.asarray([1.0, 2.0])

    @tnp.function
    def __call__(self, x):
        return (self.w * x).sum()


def test_a_training_loop_that_replaces_its_weights_traces_once():
    model = Linear()

    def loss(w):
        model.w = w
        return model(X) ** 2

    w, expected = model.w, np.array([1.0, 2.0])
    for _ in range(8):
        w = w - 0.01 * tnp.grad(loss)(w)
        expected = expected - 0.01 * 2 * (expected @ np.asarray(X)) * np.asarray(X)
    np.testing.assert_allclose(w, expected, rtol=1e-14)
    assert model.__call__.trace_count == 1


def test_the_weights_may_be_values_of_a_trace_around_the_call():
    model = Linear()
    model(X)

    def apply(w):
        model.w = w
        return model(X)

    same(tnp.vmap(apply)(tnp.eye(2)), X)
    same(tnp.function(apply)(X), 5.0)
    same(apply(tnp.ones(2)), 3.0)


def test_a_function_that_rebinds_what_it_read_fails_on_its_next_call():
    holder = Holder(w=tnp.ones(2))

    @tnp.function
    def step(x):
        holder.w = holder.w - x
        return x

    step(X)
    with pytest.raises(tnp.TracerError):
        step(X)


@pytest.mark.parametrize("wrap", [tnp.function, tnp.jit])
@pytest.mark.parametrize(
    "pack",
    [
        lambda f, model: f(model),
        lambda f, model: f(m=model),
        lambda f, model: f({"models": [model]}),
        lambda f, model: f(State(model)),
    ],
)
def test_attributes_of_an_argument(wrap, pack):
    f = wrap(lambda m: X * tnp.tree.leaves(m)[0].v)
    model = Holder()
    for v in tnp.ones(2), tnp.zeros(2), 3.0:
        model.v = v
        same(pack(f, model), X * v)
    assert f.trace_count == 2


def test_an_argument_that_equals_an_earlier_one_gives_its_own_attributes():
    class Named(Holder):
        def __eq__(self, other):
            return self.name == other.name

        def __hash__(self):
            return hash(self.name)

    f = tnp.function(lambda model: X * model.v)
    for v in tnp.ones(2), tnp.zeros(2), 3.0:
        same(f(Named(name="a", v=v)), X * v)
    assert f.trace_count == 2


def test_functions_methods_and_static_fields_among_the_arguments():
    @dataclasses.dataclass
    class Job:
        x: object
        options: object = dataclasses.field(metadata={"static": True})
        bias = 0.0

    class Model(Holder):
        def scale(self):
            return self.v

    read, put = cell()
    model, options = Model(), Holder()
    f = tnp.function(lambda g, method, job: g(job.x) * method() * job.options.v + job.bias)
    changes = put, attribute(model), attribute(options), attribute(Job, "bias")
    for change in changes:
        change(2.0)
    for change in changes:
        change(3.0)
        same(
            f(read, model.scale, Job(X, options)), f.__wrapped__(read, model.scale, Job(X, options))
        )


class Mode(enum.Enum):
    A = 1
    B = 2


@pytest.mark.parametrize(
    ("make_old", "new"),
    [
        (lambda: 1, 1.0),
        (lambda: 1, True),
        (lambda: float("0"), -0.0),
        (lambda: float("nan"), 1.0),
        (lambda: complex("0j"), complex(0, -0.0)),
        (lambda: 10 ** len("x" * 30), 10**30 + 1),
        (lambda: "".join("relu"), "tanh"),
        (lambda: None, 0),
        (lambda: tuple([1, (2, 3)]), (1, (2, 3.0))),
        (lambda: [1, 2], [1, 2, 3]),
        (lambda: [], [1]),
        (lambda: [1, 2], (1, 2)),
        (lambda: {"a": 1, "b": 2}, {"b": 2, "a": 1}),
        (lambda: {1, 2}, {1, 3}),
        (lambda: range(0), range(1, 1)),
        (lambda: slice(1, 2), slice(1, 3)),
        (lambda: np.float32(0), np.float32(-0.0)),
        (lambda: np.dtype("float32"), np.dtype("int32")),
        (lambda: fractions.Fraction(1, 2), fractions.Fraction(1, 3)),
        (lambda: Mode.A, Mode.B),
        (lambda: tnp.sin, tnp.cos),
        (lambda: np.arange(3), np.arange(3).view("float64")),
        (lambda: np.array([1, "a"], object), np.array([1, "b"], object)),
        (lambda: bytearray(b"ab"), bytearray(b"ac")),
        (lambda: array.array("d", [1]), array.array("d", [2])),
    ],
)
def test_what_counts_as_a_change(make_old, new):
    holder = Holder()
    f = tnp.function(lambda: tnp.asarray(len(repr(holder.v))))
    for value, traces in (make_old(), 1), (make_old(), 1), (new, 2):
        holder.v = value
        assert f() == len(repr(value))
        assert f.trace_count == traces


def test_another_shape_or_dtype_makes_a_trace():
    holder = Holder()
    used = tnp.function(lambda: holder.v + 1)
    measured = tnp.function(lambda: tnp.zeros(holder.v.shape, holder.v.dtype))
    for v, traces in (X, 1), (tnp.ones(3), 2), (tnp.ones(3, "int8"), 3), (X * 2, 3):
        holder.v = v
        same(used(), v + 1)
        same(measured(), tnp.zeros_like(v))
        assert used.trace_count == measured.trace_count == traces


def test_an_array_whose_values_were_read_makes_a_trace():
    holder = Holder()
    f = tnp.function(lambda x: x[holder.mask])
    for mask in [True, False], [False, True], [True, True]:
        holder.mask = tnp.asarray(mask)
        same(f(X), X[holder.mask])


def test_names_that_shared_an_array_may_part_and_meet_again():
    holder = Holder(a=X, b=X)
    f = tnp.function(lambda: holder.a - 2 * holder.b)
    for a, b in (X, X), (X + 1, X), (X, X + 1), (X, X):
        holder.a, holder.b = a, b
        same(f(), a - 2 * b)
    shared = {"v": X}
    holder.a = holder.b = shared
    g = tnp.function(lambda: holder.a["v"] - 2 * holder.b["v"])
    same(g(), -X)
    holder.b = {"v": X + 1}
    same(g(), -X - 2)


def test_a_write_goes_to_the_array_that_the_name_has_now():
    holder = Holder(total=tnp.zeros(2))

    @tnp.function
    def add(x):
        holder.total += x
        return x

    first = holder.total
    add(X)
    holder.total = tnp.ones(2)
    add(X)
    same(first, X)
    same(holder.total, X + 1)
    assert add.trace_count == 1


def test_code_that_is_replaced():
    module = module_of("def g(x): return x\ndef f(x): return abs(g(x))")
    f = tnp.function(module.f)
    same(f(X), X)
    module.g = lambda x: 2 * x
    same(f(X), 2 * X)
    module.g.__code__ = (lambda x: 3 * x).__code__
    same(f(X), 3 * X)
    module.abs = operator.neg
    same(f(X), -3 * X)
    del module.g
    with pytest.raises(NameError):
        f(X)


def test_methods_that_are_replaced_or_hidden():
    class Base:
        rate = 1.0

        def __call__(self, x):
            return self.apply(x)

        def apply(self, x):
            return x * self.rate

    class Model(Base):
        pass

    model = Model()
    f = tnp.function(lambda x: model(x))
    for change in (
        lambda: None,
        lambda: setattr(model, "rate", 2.0),
        lambda: setattr(Model, "apply", lambda self, x: x + self.rate),
        lambda: setattr(model, "apply", operator.neg),
        lambda: setattr(Base, "__call__", lambda _, x: x * x),
    ):
        change()
        same(f(X), model(X))


def test_a_special_method_that_a_subclass_gets_later():
    class Base:
        def __call__(self, x):
            return x

    class Model(Base):
        pass

    model = Model()
    f = tnp.function(model)
    same(f(X), X)
    Model.__call__ = lambda _, x: -x
    same(f(X), -X)


def test_attributes_that_come_and_go():
    holder = Holder()

    def by_handler(x):
        try:
            return x + holder.bias
        except AttributeError:
            return x

    for plain in by_handler, lambda x: x + 1 if hasattr(holder, "bias") else x:
        f = tnp.function(plain)
        same(f(X), X)
        holder.bias = 1.0
        same(f(X), X + 1)
        del holder.bias
        same(f(X), X)


def test_records_that_are_compared_by_identity():
    first, second = State(1), State(1)
    holder = Holder(mode=second)
    f = tnp.function(lambda x: x if holder.mode is first else -x)
    same(f(X), -X)
    holder.mode = first
    same(f(X), X)


def test_a_module_that_the_function_imports(tmp_path, monkeypatch):
    (tmp_path / "guarded_package").mkdir()
    (tmp_path / "guarded_package" / "settings.py").write_text("rate = 2.0")
    (tmp_path / "guarded_package" / "__init__.py").write_text(
        "def f(x):\n    from .settings import rate\n    return x * rate"
    )
    monkeypatch.syspath_prepend(tmp_path)
    f = tnp.function(__import__("guarded_package").f)
    same(f(X), 2 * X)
    same(f(X), 2 * X)
    assert f.trace_count == 1
    sys.modules["guarded_package.settings"].rate = 3.0
    same(f(X), 3 * X)


@pytest.mark.parametrize(
    ("name", "file"), [("layers", "/env/site-packages/layers.py"), ("code", "/project/code.py")]
)
def test_installed_packages_and_modules_with_standard_names(name, file):
    package = module_of("def scale(x): return x * rate", name, __file__=file, rate=2.0)
    f = tnp.function(lambda x: package.scale(x))
    same(f(X), 2 * X)
    package.rate = 3.0
    same(f(X), 3 * X)


def test_code_that_runs_on_another_thread():
    holder = Holder(v=2.0)

    def f(x):
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            return x * pool.submit(lambda: holder.v).result()

    compiled = tnp.function(f)
    same(compiled(X), 2 * X)
    holder.v = 3.0
    same(compiled(X), 3 * X)


def test_what_was_not_read_may_change():
    config = {"rate": 2.0, "step": 0}
    model, log, data = Holder(v=1.0, step=0), [], np.zeros((2, 3))
    rows = [1, 2]
    f = tnp.function(lambda x: x * config["rate"] * model.v / len(rows) + data.shape[1])
    for step in range(3):
        config["step"] = model.step = rows[0] = data[0, 0] = step
        config[step] = log
        same(f(X), X + 3)
    assert f.trace_count == 1


def test_a_signature_keeps_eight_traces():
    holder = Holder()
    f = tnp.function(lambda x: x * holder.v)
    with pytest.warns(RuntimeWarning):
        for holder.v in [*range(9), *range(1, 9), 0]:
            f.ir(X)
    assert f.trace_count == 10


def test_a_flag_that_toggles_keeps_both_traces():
    model = Holder()
    f = tnp.function(lambda x: x * 2 if model.training else x)
    for step in range(20):
        model.training = step % 2 == 0
        same(f(X), X * (2 - step % 2))
    assert f.trace_count == 2


@pytest.mark.parametrize(
    ("read", "change", "message"),
    [
        ("rate", "rate = i", "`rate` keeps changing; keep a number that varies in a tnp array"),
        ("model.layers[0].p", "model.layers[0].p = i", r"`model.layers\[0\].p` keeps changing"),
        ("config['lr']", "config['lr'] = i", r"`config\['lr'\]` keeps changing"),
        ("table", "table[0] = i", "`table` keeps changing; make it a tnp array"),
    ],
)
def test_the_warning_names_what_keeps_changing(read, change, message):
    model = Holder(layers=[Holder()])
    module = module_of(f"def f(x): return x * {read}", model=model, config={}, table=np.ones(2))
    f = tnp.function(module.f)
    with pytest.warns(
        RuntimeWarning, match=f"f: traced again 5 times, because {message}"
    ) as caught:
        for module.i in range(12):
            exec(change, vars(module))
            same(f(X), module.f(X))
    assert len(caught) == 1


def test_the_warning_names_the_parameter():
    f, model = tnp.function(lambda x, net: x * net.rate), Holder()
    with pytest.warns(RuntimeWarning, match="`net.rate` keeps changing"):
        for model.rate in range(6):
            f(X, model)


@pytest.mark.parametrize(
    "view",
    [
        lambda a: a,
        lambda a: a.T,
        lambda a: a[::-1, 1::2],
        lambda a: a[:, 1:],
        lambda a: np.broadcast_to(a[-1], (5, 4)),
    ],
)
@pytest.mark.parametrize("read", [lambda a: tnp.sum(a * X[0]), lambda a: X[0] * np.sum(a)])
def test_a_numpy_array_is_guarded_by_its_contents(view, read):
    base = np.arange(12.0).reshape(3, 4)
    table = view(base)
    table.flags.writeable = table is base
    f = tnp.function(lambda: read(table))
    same(f(), read(table))
    base[-1, -1] = 100
    same(f(), read(table))
    same(f(), read(table))
    assert f.trace_count == 2


def test_immutable_memory_is_guarded_by_identity(tmp_path):
    holder = Holder()
    f = tnp.function(lambda: X * holder.table[0])
    for value in 2.0, 3.0:
        np.save(tmp_path / f"{value}.npy", [value])
        mapped = np.load(tmp_path / f"{value}.npy", mmap_mode="r")
        for holder.table in mapped, np.frombuffer(np.float64(value).tobytes()):
            same(f(), X * value)


def test_numpy_writes_to_a_captured_array_on_each_call():
    total = np.zeros(2)

    @tnp.function
    def f(x):
        total[0] += 1
        return x * total

    for calls in 1, 2, 3:
        same(f(X), [calls, 0.0])
    total[0] = 0
    f(X)
    assert total[0] == 1


def test_a_write_through_tnp_goes_to_the_numpy_array_that_the_name_has_now():
    holder = Holder()

    @tnp.function
    def f(x):
        tnp.asarray(holder.out)[...] = x

    for _ in range(2):
        holder.out = np.zeros(2)
        f(X)
        same(holder.out, X)


SIDE_EFFECTS = {
    "global n; n += 1": 0,
    "global n; n = n + 1": 0,
    "state.calls += 1": 0,
    "counts['calls'] += 1": 0,
    "counts['calls'] = counts.get('calls', 0) + 1": 0,
    "log.append(x)": 0,
    "log.append(len(log))": 0,
    "record(x.shape)": 0,
    "state.last = x": 0,
    "state.h = x + 1; x = state.h - 1": 0,
    "state.kept = [x]; state.kept.append(-x); x = state.kept[0]": 0,
    "state.calls = len(x); x = x * (state.calls / len(x))": 0,
    "x = x + 0 * generator.normal()": 0,
    "print(end='')": 0,
    "state.flag = not state.flag": 1,
    "heapq.heappush(log, 1)": 2,
    "x = x * cache.setdefault(len(x), np.ones(len(x)))": 2,
    "if len(x) not in cache: cache[len(x)] = Holder(v=1.0)\n    x = x * cache[len(x)].v": 2,
}


@pytest.mark.parametrize(("statement", "extra_traces"), SIDE_EFFECTS.items())
def test_side_effects_do_not_make_each_call_trace(statement, extra_traces):
    log = []
    module = module_of(
        f"def f(x):\n    {statement}\n    return x",
        **{"n": 0, "state": Holder(calls=0, flag=False), "counts": {"calls": 0}, "cache": {}},
        **{"log": log, "record": log.append, "generator": np.random.default_rng(0)},
        **{"heapq": heapq, "np": np, "Holder": Holder},
    )
    f = tnp.function(module.f)
    for _ in range(5):
        for x in X, tnp.ones(3):
            same(f(x), x)
    assert f.trace_count <= 2 + extra_traces


def test_plain_calls_between_compiled_ones_make_no_traces():
    class Net:
        calls = 0

        def forward(self, x):
            self.calls += 1
            log.append(x)
            self.h = tnp.tanh(x)
            self.activations = [x, self.h]
            return sum(self.activations)

    log, net = [], Net()
    net.forward(X)
    f = tnp.function(net.forward)
    for _ in range(4):
        same(f(X), net.forward(X))
    assert f.trace_count == 1


def test_a_counter_that_is_read_and_set_from_outside():
    holder = Holder(t=1)

    @tnp.function
    def f(x):
        holder.t += 1
        return x * holder.t

    same(f(X), X * 2)
    same(f(X), X * 2)
    holder.t = 10
    same(f(X), X * 11)


def test_a_flag_that_the_function_resets():
    holder = Holder()

    @tnp.function
    def f(x):
        is_first, holder.is_first = holder.is_first, False
        return x * is_first

    for _ in range(2):
        holder.is_first = True
        same(f(X), X)
        same(f(X), X * 0)


@pytest.mark.parametrize(
    ("create", "weights"),
    [
        ("if m.w is None: m.w = new()", "m.w"),
        ("if not hasattr(m, 'u'): m.u = new()", "m.u"),
        ("if not m.built: m.built, m.u = True, new()", "m.u"),
        ("if not m.layers: m.layers.append(new())", "m.layers[0]"),
        ("m.params.setdefault('w', new())", "m.params['w']"),
        ("pass", "m.lazy"),
    ],
)
def test_weights_that_are_made_on_first_use(create, weights):
    def new():
        return tnp.asarray(np.ones(2))

    class Model(Holder):
        @functools.cached_property
        def lazy(self):
            return new()

    m = Model(w=None, built=False, layers=[], params={})
    module = module_of(f"def f(x):\n    {create}\n    return x * {weights}", m=m, new=new, tnp=tnp)
    f = tnp.function(module.f)
    same(f(X), X)
    exec(f"{weights}[0] = 5", vars(module))
    same(f(X), [5.0, 2.0])
    exec(f"{weights} = tnp.zeros(2)", vars(module))
    same(f(X), X * 0)
    assert f.trace_count == 2


def test_a_callback_appends_to_the_list_that_the_name_has_now():
    holder = Holder()

    @tnp.function
    def f(x):
        tnp.debug.callback(holder.log.append, x)
        return x

    for traces in 1, 2:
        holder.log = []
        for _ in range(3):
            f(X)
        assert (len(holder.log), f.trace_count) == (3, traces)


@dataclasses.dataclass
class Scale:
    v: object

    def apply(self, a):
        return a * np.asarray(self.v)


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize(
    "callback_of", [lambda scale: scale.apply, lambda scale: (lambda v: Scale(v).apply)(scale.v)]
)
def test_a_callback_holds_no_object_that_has_been_replaced(callback_of, is_nested):
    holder = Holder()
    inner = tnp.function(lambda x: tnp.pure_callback(callback_of(holder.scale), x, x))
    f = tnp.function(lambda x: inner(x)) if is_nested else inner
    for v in X, X + 1:
        holder.scale = Scale(v)
        inner(X)
        same(f(X), X * v)


def test_a_method_as_a_callback_does_not_tie_the_trace_to_the_weights():
    class Model(Holder):
        def record(self, loss):
            self.losses.append(float(loss))

        @tnp.function
        def step(self):
            tnp.debug.callback(self.record, self.w.sum())

    model = Model(losses=[])
    for model.w in X, X + 1:
        model.step()
    assert (model.losses, model.step.trace_count) == ([3, 5], 1)


def test_large_tables_that_were_replaced_are_not_kept_for_long():
    table = np.zeros(2**20 + 1)
    f = tnp.function(lambda: X * table.max())
    for table[-1] in 1, 2, 1:
        same(f(), X * table[-1])
    assert f.trace_count == 3


def test_a_default_argument_keeps_a_snapshot():
    rate = 2.0
    f = tnp.function(lambda x, rate=rate: x * rate)
    f(X)
    rate = 3.0
    same(f(X), X * 2)


class Slotted:
    __slots__ = ("w",)


@pytest.mark.parametrize("kind", [Holder, Slotted, types.SimpleNamespace])
@pytest.mark.parametrize("convert", [tnp.asarray, lambda memory: memory])
def test_a_trace_keeps_no_model_and_no_array_alive(kind, convert):
    holder = Holder(model=kind())
    memory = np.ones(2)
    holder.model.w, alive = convert(memory), weakref.ref(memory)
    f = tnp.function(lambda x: x * holder.model.w)
    same(f(X), X)
    del memory, holder.model
    assert alive() is None


def test_a_trace_keeps_no_argument_alive():
    f = tnp.function(lambda model: model.w * 2)
    memory = np.ones(2)
    model, alive = Holder(w=tnp.asarray(memory)), weakref.ref(memory)
    f(model)
    del memory, model
    assert alive() is None


def test_a_function_and_its_globals_are_collected():
    scope = {"tnp": tnp, "model": Holder(v=2.0)}
    exec("@tnp.function\ndef f(x): return x * model.v", scope)
    scope["f"](X)
    alive = weakref.ref(scope["model"])
    del scope
    gc.collect()
    assert alive() is None


def test_cycles_and_long_chains():
    first = last = Holder(v=2.0)
    for _ in range(20_000):
        last.next = last = Holder(v=2.0)
    last.next, nested = first, []
    nested.append(nested)

    def f(x):
        return x * first.next.v * len(list(nested))

    compiled = tnp.function(f)
    same(compiled(X), 2 * X)
    first.next.v = 3.0
    same(compiled(X), 3 * X)


def test_checks_run_no_property():
    class Model:
        reads = 0

        @property
        def v(self):
            Model.reads += 1
            return 2.0

    model = Model()
    f = tnp.function(lambda x: x * model.v)
    for _ in range(3):
        f(X)
    assert Model.reads == 1


def test_a_profiler_and_a_tracer_see_the_traced_code():
    read, put = cell()
    events = collections.Counter()

    def note(frame, event, _):
        # Converted code is another object, with the same name and lines.
        code = frame.f_code
        events[event, frame.f_lineno] += code.co_qualname == read.__code__.co_qualname
        return note

    put(2.0)
    f = tnp.function(read)
    hooks = sys.getprofile(), sys.gettrace()
    sys.setprofile(note), sys.settrace(note)
    try:
        f(X)
        assert sys.getprofile() is sys.gettrace() is note
        read(X)
    finally:
        sys.setprofile(hooks[0]), sys.settrace(hooks[1])
    first, last = (
        read.__code__.co_firstlineno,
        max(line for *_, line in read.__code__.co_lines() if line),
    )
    assert (events["call", first], events["line", last]) == (4, 2)
    assert sum(count for (event, _), count in events.items() if event == "return") == 4
    put(3.0)
    with cProfile.Profile() as profile:
        same(f(X), 3 * X)
    assert any(line == read.__code__.co_firstlineno for _, line, _ in pstats.Stats(profile).stats)


def test_a_profiler_that_starts_and_stops_while_tracing():
    read, put = cell()

    @tnp.function
    def f(x):
        with cProfile.Profile():
            return read(x)

    for value in 2.0, 3.0, 3.0:
        put(value)
        same(f(X), value * X)
    assert f.trace_count == 2


def test_a_call_at_the_prompt_of_a_debugger():
    read, put = cell()
    put(2.0)
    f, outer = tnp.function(read), sys.gettrace()
    sys.settrace(lambda *_: f(X) is None or None)
    try:
        (lambda: None)()
    finally:
        sys.settrace(outer)
    assert f.trace_count == 1
    put(3.0)
    same(f(X), 3 * X)


def test_an_error_leaves_no_hook_behind():
    before = sys.getprofile()
    with pytest.raises(ZeroDivisionError):
        tnp.function(lambda x: x + 1 // 0)(X)
    assert sys.getprofile() is before


@pytest.mark.parametrize("make", [cell, attribute_of_self, item_of_a_dict, global_variable])
def test_a_change_by_another_thread_during_the_trace_is_no_side_effect(make):
    read, put = make()
    put(2.0)
    has_read, has_changed = threading.Event(), threading.Event()

    @tnp.function
    def f(x):
        y = read(x)
        has_read.set()
        has_changed.wait()
        return y

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        first = pool.submit(f, X)
        has_read.wait()
        put(3.0)
        has_changed.set()
    same(first.result(), 2 * X)
    same(f(X), 3 * X)


def test_threads_share_traces_and_each_sees_its_own_values():
    local = threading.local()
    f = tnp.function(lambda x: x * local.w * local.rate)

    def work(number):
        for step in range(200):
            local.w, local.rate = X + step, float(number % 2)
            same(f(X), X * (X + step) * (number % 2))

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert f.trace_count == 2


def test_calls_while_another_thread_replaces_the_weights():
    holder = Holder(pair=(X, -X))
    f = tnp.function(lambda: holder.pair[0] + holder.pair[1])
    f()

    def replace():
        for step in range(2000):
            holder.pair = X + step, -(X + step)

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        done = pool.submit(replace)
        while not done.done():
            same(f(), X * 0)
    assert f.trace_count == 1


def test_an_array_that_offers_only_dlpack_is_compared():
    memory = np.ones(2)

    class Tensor(itertools.repeat):  # Like PyTorch's, it keeps its memory where no guard looks.
        def __dlpack__(self, **keywords):
            return next(self).__dlpack__(**keywords)

    tensor = Tensor(memory)
    f = tnp.function(lambda x: x * tensor)
    assert [f(tnp.ones(2)).tolist() for _ in range(2)] == [[1, 1]] * 2
    assert f.trace_count == 1
    memory[0] = 5
    assert f(tnp.ones(2)).tolist() == [5, 1]
