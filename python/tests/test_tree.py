"""`tnp.tree`."""

from collections import OrderedDict, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pytest
from helpers import check, sample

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
