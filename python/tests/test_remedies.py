"""An error names its cause, and says what to write instead."""

import collections
import dataclasses
import functools
import inspect
import math
import pydoc
import re

import numpy as np
import pytest
import scipy.linalg
import scipy.special
from helpers import check, unconverted

import tnp
from tnp import _absent

TABLE = np.arange(5.0)


def message(error, f, *args, **kwargs):
    with pytest.raises(error) as caught:
        f(*args, **kwargs)
    return str(caught.value)


def store(x):
    np.zeros(3)[:] = x


@pytest.mark.parametrize(
    ("use", "purpose", "remedy"),
    [
        (lambda x: TABLE[x[0].astype(int)], "to index a NumPy array", "tnp.asarray(table)[index]"),
        (lambda x: TABLE[x.astype(int)], "to index a NumPy array", "tnp.asarray(table)[index]"),
        (lambda x: [1, 2][x[0].astype(int)], "or a list", "tnp.asarray(table)[index]"),
        (store, "to write to a NumPy array", "tnp.zeros"),
        (lambda x: scipy.special.j0(x), "for j0", "tnp.pure_callback"),
        (lambda x: scipy.linalg.sqrtm(x * x[:, None]), "for scipy.linalg.", "tnp.pure_callback"),
        (lambda x: f"{x[0]:.2f}", "to format it", "tnp.debug.print"),
        (lambda x: x if x[0] > 0 else -x, "as a condition", "tnp.where"),
        (lambda x: max(x[0], x[1]), "as a condition", "tnp.maximum"),
        (lambda x: range(x[0].astype(int)), "as a size", "tnp.fori_loop"),
        (lambda x: x.sum(x[0].astype(int)), "an axis", "from shapes"),
        (lambda x: math.sin(x[0]), "as a Python float", "tnp.sin"),
        (lambda x: int(x[0]), "as a Python int", "astype(int)"),
        (lambda x: math.floor(x[0]), "as a Python int", "tnp.floor"),
        (lambda x: x[0].item(), "out of its array", "tnp.debug.print"),
        (lambda x: x.tolist(), "out of its array", "tnp.pure_callback"),
        (lambda x: {1.0: 2}[x[0]], "as a key", "tnp.switch"),
        (lambda x: np.array([x[0], x[1]]), "as a NumPy array", "tnp.stack"),
    ],
)
def test_each_use_of_a_traced_value_has_its_remedy(use, purpose, remedy):
    def model(unused, weights):
        return use(weights["w"] + 1)

    text = message(tnp.TracerError, unconverted(model), tnp.ones(2), {"w": tnp.ones(3)})
    cause, remedies = text.split("; ", 1)
    assert cause.startswith("model: cannot read a traced value ")
    assert cause.endswith("since it depends on argument weights['w']")
    assert purpose in cause
    assert remedy in remedies
    assert "static" not in text


def test_a_bool_argument_of_jit():
    def model(x, train=False):
        return {False: -x, True: x}[train]

    x = tnp.ones(1)
    for call in (lambda f: f(x, True), lambda f: f(x, train=True)):
        text = message(tnp.TracerError, call, tnp.jit(model))
        assert re.match(r"model: .* depends on argument train; .*static_argnames='train'", text)
        check(call(tnp.jit(model, static_argnames="train")), [1.0])
    assert "static_argnums=1" in message(tnp.TracerError, tnp.jit(lambda *a: model(*a)), x, True)


def test_static_is_no_remedy_if_an_array_has_a_part():
    text = message(
        tnp.TracerError, tnp.jit(lambda x, tol: (x.sum() > tol).item()), tnp.ones(2), 0.1
    )
    assert "depends on argument x and argument tol; " in text
    assert "static" not in text


def test_many_sources_are_counted():
    text = message(tnp.TracerError, tnp.function(lambda p: sum(p).item()), [tnp.ones(())] * 9)
    assert "depends on argument p[0], argument p[1] and 7 more; " in text


@pytest.mark.parametrize(
    ("body", "function", "source"),
    [
        (lambda x: tnp.fori_loop(0, 2, lambda i, c: int(i), x), "fori_loop in f", "the index"),
        (
            lambda x: tnp.while_loop(lambda c: bool(c["n"]), lambda c: c, {"m": x, "n": x[0]}),
            "while_loop in f",
            "the carry['n']",
        ),
        (
            lambda x: tnp.scan(lambda c, row: float(row[1]), 0.0, (x, x)),
            "scan in f",
            "the row[1]",
        ),
        (lambda x: tnp.vmap(lambda a, b: int(b))(x, x), "vectorized_map in f", "argument b"),
        (lambda x: tnp.vectorized_map(int, x), "vectorized_map in f", "the row"),
        (lambda x: tnp.fori_loop(0, 2, lambda i, c: int(x[0]), x), "f", "argument x"),
        (lambda x: tnp.cond(x[0], int, int, x[1]), "f", "argument x"),
        (lambda x: float(tnp.random.uniform() + x[0]), "f", "a random draw"),
    ],
)
def test_the_source_of_a_traced_value(body, function, source):
    @unconverted
    def f(x):
        return body(x)

    text = message(tnp.TracerError, f, tnp.ones(3))
    assert text.startswith(f"{function}: ")
    assert f"depends on {source}; " in text


def test_a_source_that_was_written_to():
    @tnp.function
    def f(y, x):
        x += 1
        return x[0].item()

    assert "depends on argument x; " in message(tnp.TracerError, f, tnp.ones(3), tnp.ones(3))


Pair = collections.namedtuple("Pair", "position speed")


@dataclasses.dataclass
class State:
    step: object
    pair: object


def shortened(state):
    return State(state.step, Pair(state.pair.position, state.pair.speed[:1]))


def with_a_short_tangent(x):
    f = tnp.custom_jvp(lambda x: {"y": x})
    f.defjvp(lambda primals, tangents: ({"y": primals[0]}, {"y": tangents[0][:1]}))
    return tnp.jvp(f, [x], [x])


def with_a_short_cotangent(x):
    f = tnp.custom_vjp(lambda p: p["w"].sum())
    f.defvjp(lambda p: (p["w"].sum(), None), lambda _, g: ({"w": g[None]},))
    return tnp.grad(f)({"w": x})


def with_a_short_seed(x):
    with tnp.GradientTape() as tape:
        tape.watch(x)
    return tape.gradient({"y": x}, x, {"y": x[:1]})


def state():
    return State(0, Pair(tnp.ones(3), tnp.ones(3)))


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        (lambda: tnp.fori_loop(0, 2, lambda i, c: shortened(c), state()), "the carry.pair.speed;"),
        (lambda: tnp.while_loop(lambda c: True, shortened, state()), "the carry.pair.speed;"),
        (lambda: tnp.scan(lambda c, x: (shortened(c), x), state(), length=2), "carry.pair.speed;"),
        (lambda: tnp.fori_loop(0, 2, lambda i, c: c[:1], tnp.ones(2)), "(1,) for the carry;"),
        (lambda: tnp.cond(True, lambda s: s, shortened, state()), "the result.pair.speed;"),
        (lambda: tnp.switch(0, [lambda s: s, shortened], state()), "the result.pair.speed;"),
        (
            lambda: tnp.fori_loop(0, 2, lambda i, c: [{"a": 1}], [{"a": 1, "b": 2}]),
            "needs a dict with the keys ['a', 'b'] at [0], got a dict with the keys ['a']",
        ),
        (lambda: tnp.fori_loop(0, 2, lambda i, c: None, 1.0), "needs an array, got None"),
        (
            lambda: tnp.tree.map(max, {"a": 1, "b": [1, 2]}, {"a": 1, "b": (1, 2)}),
            "needs a list of 2 at ['b'], got a tuple of 2",
        ),
        (
            lambda: tnp.jvp(lambda s: s.step, [state()], [shortened(state())]),
            "the tangents[0].pair.speed must have shape (3,)",
        ),
        (
            lambda: tnp.vjp(lambda x: {"y": x}, tnp.ones(2))[1]({"y": tnp.ones(3)}),
            "the cotangents['y'] must have shape (2,)",
        ),
        (
            lambda: tnp.vmap(lambda w, s: w)(tnp.ones(4), state().pair),
            "got 4 for argument w and 3 for argument s.speed",
        ),
        (lambda: tnp.vmap(lambda s: s)(state()), "argument s.step has none"),
        (lambda: tnp.vmap(max, (0,))(TABLE, TABLE), "needs a tuple of 2, got a tuple of 1"),
        (lambda: with_a_short_tangent(tnp.ones(2)), "the rule's tangents['y'] must be"),
        (lambda: with_a_short_cotangent(tnp.ones(2)), "the rule's cotangents[0]['w'] must be"),
        (lambda: with_a_short_seed(tnp.ones(2)), "output_gradients['y'] must have shape"),
        (lambda: tnp.function(lambda x: (x, {"tag": "a"}))(TABLE), "got a str at [1]['tag']"),
        (lambda: tnp.grad(len)({"w": 1.0, "name": "a"}), "got a str at [0]['name']"),
    ],
)
def test_a_mismatch_names_its_leaf(mistake, expected):
    assert expected in message((TypeError, ValueError), mistake)


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        (lambda: tnp.grad(lambda x: (x, x))(1.0), "a tuple of 2; pass has_aux=True"),
        (lambda: tnp.value_and_grad(lambda x: (x, {"a": x}))(1.0), "pass has_aux=True"),
        (lambda: tnp.grad(lambda x: (x, x, x))(1.0), "return (loss, rest) and pass has_aux"),
        (lambda: tnp.grad(lambda x: None)(1.0), "got None; end it with a return"),
        (lambda: tnp.grad(lambda x: x)(tnp.ones(2)), "sum it"),
        (lambda: tnp.grad(lambda x: x, has_aux=True)(1.0), "must return a pair"),
        (lambda: tnp.grad(tnp.ones(2).sum()), "write grad(f)(x)"),
        (lambda: tnp.grad(lambda x: x)(x=1.0), "passed by position"),
        (lambda: tnp.cond(True, 1.0, 2.0), "choose between arrays with where"),
        (lambda: tnp.scan(lambda c, x: c + x, 0.0, TABLE), "return (carry, None)"),
        (lambda: bool(tnp.ones(2) > 0), "ambiguous; use any() or all()"),
        (lambda: tnp.zeros(6 / 2), "cannot be interpreted as an integer"),
    ],
)
def test_a_newcomers_mistake(mistake, expected):
    assert expected in message((TypeError, ValueError), mistake)


def look_up(path):
    return functools.reduce(getattr, path.split("."), tnp)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("Variable", "writable"),
        ("constant", "tnp.asarray"),
        ("lax", "tnp.scan"),
        ("reduce_mean", "tnp.mean"),
        ("random.PRNGKey", "default_rng"),
        ("busday_count", "numpy.busday_count"),
    ],
)
def test_a_name_that_tnp_lacks(name, advice):
    assert advice in message(AttributeError, look_up, name)
    module, _, last = f"tnp.{name}".rpartition(".")
    assert advice in message(ImportError, exec, f"from {module} import {last}", {})


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        (lambda: tnp.sum(TABLE, dim=0), "sum: takes no keyword dim; it takes a, axis, dtype, "),
        (lambda: tnp.ones(2).sum(axis=0, keepdim=True), "sum: takes no keyword keepdim"),
        (lambda: tnp.ones(2).reshape(dims=2), "no keyword dims; it takes order and copy"),
        (lambda: tnp.asarray(TABLE, grad=True), "asarray: takes no keyword grad"),
        (lambda: tnp.linalg.norm(TABLE, p=2), "norm: takes no keyword p"),
        (lambda: tnp.random.normal(shape=2), "no keyword shape; it takes loc, scale and size"),
        (lambda: tnp.Spec(2, kind="f"), "Spec: takes no keyword kind; it takes shape and dtype"),
        (lambda: tnp.release_memory(all=True), "no keyword all; it takes none"),
        (lambda: tnp.finfo(kind="f"), "finfo: takes no keyword kind; it takes dtype"),
        (lambda: tnp.sum(TABLE, axis="x"), "cannot be interpreted as an integer"),
    ],
)
def test_a_wrong_keyword(mistake, expected):
    assert expected in message(TypeError, mistake)


def test_an_unknown_name_gets_pythons_own_message():
    assert message(AttributeError, look_up, "xyz") == "module 'tnp' has no attribute 'xyz'"


def test_advice_is_for_absent_names_and_gives_present_ones():
    for name, advice in _absent._ADVICE.items():
        assert advice in message(AttributeError, look_up, name)
        for path in re.findall(r"tnp\.([\w.]*\w)", advice):
            look_up(path)


def functions_and_methods():
    owners = [tnp, tnp.fft, tnp.linalg, tnp.random, tnp.special, tnp.distributed, tnp.tree]
    owners += [tnp.ndarray, tnp.ones(2), tnp.ones(2).at[0], tnp.random.default_rng(0)]
    for owner in owners:
        for name in dir(owner):
            value = None if name.startswith(("_", "mT")) else getattr(owner, name, None)
            is_numpys = value is getattr(np, name, None)
            if callable(value) and not isinstance(value, type) and not is_numpys:
                yield value


def test_every_function_and_method_has_a_signature():
    assert len([inspect.signature(f) for f in functions_and_methods()]) > 500


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        (tnp.moveaxis, "(a, source, destination)"),
        (tnp.stack, "(arrays, axis=0, "),
        (tnp.meshgrid, "(*xi, copy=True, sparse=False, indexing='xy')"),
        (tnp.linalg.solve, "(a, b)"),
        (tnp.ndarray.swapaxes, "(self, axis1, axis2)"),
        (tnp.ones(2).swapaxes, "(axis1, axis2)"),
        (tnp.random.normal, "(loc=0.0, scale=1.0, size=None)"),
    ],
)
def test_signatures_and_help(f, expected):
    assert str(inspect.signature(f)).startswith(expected)
    assert f"\n{f.__name__}{expected}" in pydoc.plain(pydoc.render_doc(f))


def test_a_shortcut_has_the_signature_of_its_general_form():
    for general in tnp._core._shadowed:
        assert inspect.signature(getattr(tnp, general.__name__)) == inspect.signature(general)


def test_help_lists_the_functions_and_shows_no_cpp():
    assert {"moveaxis", "scan"} <= set(tnp.__all__)
    assert inspect.isroutine(tnp.moveaxis)
    pages = [pydoc.plaintext.document(f) for f in functions_and_methods()]
    cpp = re.compile(r"[a-z]::[a-z]|C\+\+|nanobind|`Array|\{\.\w|\{\{|Throws")
    assert [page for page in pages if cpp.search(page)] == []


def test_compiled_functions_do_not_bind():
    class Holder:
        f = tnp.moveaxis

    assert Holder().f is tnp.moveaxis
