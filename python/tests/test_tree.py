"""`tnp.tree`."""

from collections import OrderedDict, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest
from helpers import check, eager_and_compiled, sample

import tnp


class Pair(NamedTuple):
    left: object
    right: object


@dataclass(frozen=True)
class Layer:
    weight: object
    bias: object


class Tagged:
    def __init__(self, tag, value):
        self.tag, self.value = tag, value

    def __repr__(self):
        return f"Tagged({self.tag!r}, {self.value!r})"


tnp.tree.register(Tagged, lambda t: ([t.value], t.tag), lambda tag, values: Tagged(tag, *values))


@pytest.mark.parametrize(
    ("tree", "leaves"),
    [
        (1, [1]),
        ("text", ["text"]),
        (None, []),
        ([(), {}, None], []),
        ((1, [2, (3,)]), [1, 2, 3]),
        (Pair(1, {"a": 2}), [1, 2]),
        (Layer(1, [2, None]), [1, 2]),
        (OrderedDict(b=1, a=2), [1, 2]),
        (defaultdict(list, a=1), [1]),
        (Tagged("a", (1, 2)), [1, 2]),
    ],
    ids=repr,
)
def test_round_trip(tree, leaves):
    flat, structure = tnp.tree.flatten(tree)
    assert flat == tnp.tree.leaves(tree) == leaves
    assert repr(tnp.tree.unflatten(structure, flat)) == repr(tree)
    assert structure == tnp.tree.flatten(tnp.tree.map(str, tree))[1]
    with pytest.raises(ValueError):
        tnp.tree.unflatten(structure, [*flat, 0])


def test_dicts_go_by_sorted_keys():
    assert tnp.tree.leaves({"b": 1, "a": 2}) == [2, 1]
    pairs = tnp.tree.map(lambda x, y: (x, y), {"b": 1, "a": 2}, {"a": 3, "b": 4})
    assert pairs == {"a": (2, 3), "b": (1, 4)}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([1], [1, 2]),
        ([1], (1,)),
        ({"a": 1}, {"b": 1}),
        (Pair(1, 2), (1, 2)),
        (Tagged("a", 1), Tagged("b", 1)),
    ],
    ids=repr,
)
def test_map_needs_one_structure(first, second):
    with pytest.raises(ValueError):
        tnp.tree.map(max, first, second)


def test_ravel():
    weight, bias = sample(2, 3), sample(2, dtype="float32")
    vector, unravel = tnp.tree.ravel(Layer(tnp.asarray(weight), bias))
    check(vector, np.concatenate([weight.ravel(), bias]))
    layer = unravel(vector * 2)
    check(layer.weight, weight * 2)
    check(layer.bias, bias * 2)
    with pytest.raises(ValueError):
        unravel(vector[1:])


def test_classes_pass_through_transformations():
    a = sample(3)
    f = tnp.function(tnp.grad(lambda t: tnp.sum(t.value.weight * t.value.bias.left)))
    for tag in "a", "b", "a":
        gradient = f(Tagged(tag, Layer(a, Pair(a * 2, None))))
        assert gradient.tag == tag
        check(gradient.value.weight, a * 2)
        check(gradient.value.bias.left, a)
    assert f.trace_count == 2


def test_depth_limit():
    def nested(depth):
        return [nested(depth - 1)] if depth else 1

    cycle = []
    cycle.append(cycle)
    assert tnp.tree.leaves(nested(200)) == [1]
    for tree in nested(201), cycle:
        for use in tnp.tree.leaves, tnp.function(lambda t: t):
            with pytest.raises(ValueError, match="200"):
                use(tree)
        with pytest.raises(ValueError):
            tnp.asarray(tree)


def test_dataclass_keeps_what_is_no_field():
    @dataclass
    class Scaled:
        value: object

        def __post_init__(self):
            self.twice = self.value * 2

    check(tnp.function(lambda s: s.twice + s.value)(Scaled(tnp.ones(2))), [3.0, 3.0])


def test_keys_must_be_sortable():
    with pytest.raises(TypeError, match="sortable"):
        tnp.tree.leaves({1: 0, "a": 0})


def test_a_structure_is_opaque():
    _, structure = tnp.tree.flatten({"b": [1, 2], "a": None})
    assert (structure.num_leaves, tnp.tree.leaves(structure)) == (2, [structure])
    assert repr(structure) == "Structure(dict(NoneType(), list(array, array)) of ('a', 'b'))"


def test_static_fields_of_a_dataclass():
    @dataclass
    class Layer:
        w: object
        act: str = field(metadata={"static": True})

    slope = tnp.function(tnp.grad(lambda layer: getattr(tnp, layer.act)(layer.w)))
    results = [slope(Layer(tnp.asarray(0.0), act)) for act in ("sin", "cos")]
    assert [(float(r.w), r.act) for r in results] == [(1, "sin"), (0, "cos")]


def in_order(tree):
    """Its value depends on the order of the dict."""
    total = 0.0
    for value in tree.values():
        total = total * 10 + value
    return total


def rows(tree):
    return tnp.tree.map(lambda x: x[None], tree)


def custom(f):
    wrapped = tnp.custom_jvp(f)
    wrapped.defjvp(lambda primals, tangents: tnp.jvp(f, primals, tangents))
    return wrapped


def stacked(mapped):
    return lambda f: lambda tree: tnp.tree.map(lambda y: y[0], mapped(f, rows(tree)))


TRANSFORMED = {
    "function": tnp.function,
    "keywords": lambda f: lambda t: tnp.jit(lambda z, a: f(z))(z=t, a=0),
    "vmap": stacked(lambda f, t: tnp.vmap(f)(t)),
    "vectorized_map": stacked(tnp.vectorized_map),
    "map_fn": stacked(tnp.map_fn),
    "scan": stacked(lambda f, t: tnp.scan(lambda c, x: (c, f(x)), 0, t)[1]),
    "carry": lambda f: lambda t: tnp.scan(lambda c, _: (f(c), None), t, length=1)[0],
    "fori_loop": lambda f: lambda t: tnp.fori_loop(0, 1, lambda _, c: f(c), t),
    "cond": lambda f: lambda t: tnp.cond(False, f, f, t),
    "jvp": lambda f: lambda t: tnp.jvp(f, (t,), (t,))[0],
    "vjp": lambda f: lambda t: tnp.vjp(f, t)[0],
    "custom": lambda f: tnp.function(custom(f)),
    "checkpoint": lambda f: tnp.function(tnp.checkpoint(f)),
}
KEYS = [("w2", "w10", "w1"), (3, "a", None), (frozenset("b"), frozenset("a"), frozenset())]


def numbered(keys, make=dict):
    return make({key: tnp.asarray(float(number)) for number, key in enumerate(keys, 1)})


def items(tree):
    return [(key, value.item()) for key, value in tree.items()]


@pytest.mark.parametrize("keys", KEYS, ids=["strings", "unsortable", "partly ordered"])
@pytest.mark.parametrize("name", TRANSFORMED)
def test_a_dict_keeps_the_callers_order(name, keys):
    def f(tree):
        result = tree.copy()
        result.update({key: value + in_order(tree) for key, value in tree.items()})
        return result

    transformed = TRANSFORMED[name](f)
    for order in keys, keys[::-1]:
        for tree in numbered(order), numbered(order, lambda given: defaultdict(int, given)):
            assert items(transformed(tree)) == items(f(tree))


@eager_and_compiled
@pytest.mark.parametrize("keys", KEYS)
def test_gradients_come_in_the_callers_order(wrap, keys):
    gradient = wrap(tnp.grad(in_order))(numbered(keys))
    assert items(gradient) == list(zip(keys, [100, 10, 1], strict=True))


@eager_and_compiled
@pytest.mark.parametrize("keys", KEYS)
def test_dicts_in_other_orders_match_by_key(wrap, keys):
    def turned(tree):
        return {key: tree[key] * 2 for key in reversed(keys)}

    def f(tree):
        axes = dict.fromkeys(reversed(keys), 0) | {keys[0]: None}
        return [
            tnp.fori_loop(0, 1, lambda _, carry: turned(carry), tree),
            tnp.while_loop(lambda carry: carry[keys[0]] < 2, turned, tree),
            tnp.scan(lambda carry, _: (turned(carry), None), tree, length=1)[0],
            tnp.cond(tree[keys[0]] < 0, lambda given: given, turned, tree),
            tnp.jvp(lambda given: given, (tree,), (turned(tree),))[1],
            tnp.vjp(lambda given: given, tree)[1](turned(tree))[0],
            tnp.tree.map(lambda _, y: y, tree, turned(tree)),
            tnp.tree.map(
                lambda y: y[0], tnp.vmap(turned, (axes,))(rows(tree) | {keys[0]: tree[keys[0]]})
            ),
        ]

    results = wrap(f)(numbered(keys))
    assert [tuple(carry) for carry in results[:3]] == [keys[::-1]] * 3
    for result in results:
        assert dict(items(result)) == dict(zip(keys, [2, 4, 6], strict=True))


LOOPS = {
    "fori_loop": lambda body, tree: tnp.fori_loop(0, 3, lambda _, carry: body(carry), tree),
    "while_loop": lambda body, tree: tnp.while_loop(
        lambda carry: carry[0] < 3, lambda carry: (carry[0] + 1, body(carry[1])), (0, tree)
    )[1],
    "scan": lambda body, tree: tnp.scan(lambda c, x: (body(c), x), tree, tnp.ones(3))[0],
}


@eager_and_compiled
@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("keys", KEYS)
def test_later_iterations_see_the_order_that_the_body_returns(wrap, loop, keys):
    def body(tree):
        return {key: tree[key] + in_order(tree) for key in reversed(keys)}

    expected = body(body(body(numbered(keys))))
    assert items(wrap(lambda tree: LOOPS[loop](body, tree))(numbered(keys))) == items(expected)


@pytest.mark.parametrize("loop", LOOPS)
def test_a_carry_that_is_reordered_keeps_weak_numbers_and_gradients(loop):
    def f(x):
        return LOOPS[loop](lambda c: {"b": c["b"] + c["a"], "a": c["a"] * x}, {"a": 1, "b": 0})["b"]

    value, slope = tnp.value_and_grad(f)(np.float32(2))
    assert (value.dtype, value.item(), slope.item()) == (np.float32, 7, 5)


@pytest.mark.parametrize("loop", LOOPS)
def test_an_order_that_never_settles_is_refused(loop):
    with pytest.raises(TypeError, match="reorders them each time"):
        LOOPS[loop](lambda tree: dict(reversed(tree.items())), numbered(KEYS[0]))


def test_structures_and_exports_ignore_the_order_of_keys():
    first, second = {"b": tnp.ones(2), "a": tnp.ones(3)}, {"a": tnp.ones(3), "b": tnp.ones(2)}
    assert len({tnp.tree.flatten([tree])[1] for tree in (first, second)}) == 1
    f = tnp.function(lambda tree: tree)
    assert f.ir(first, stage="stablehlo") == f.ir(second, stage="stablehlo")


def test_details_that_are_equal_but_not_the_same_get_traces_of_their_own():
    @dataclass
    class Scaled:
        tag: tuple = field(metadata={"static": True})
        value: object

    x = tnp.ones((), "int8")
    for make in Scaled, Tagged:
        f = tnp.function(lambda tree: tree.value * tree.tag[0])
        for factor in 1, 1.0, 0.0, -0.0:
            assert repr(f(make((factor,), x))) == repr(x * factor)


def test_a_dataclass_keeps_the_order_of_its_fields():
    @dataclass
    class Layer:
        act: str = field(metadata={"static": True})
        w: object

    assert list(vars(tnp.tree.map(abs, Layer("sin", 1)))) == ["act", "w"]
