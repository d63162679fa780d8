"""The items of `x.shape` for open axes behave as Python's integers do."""

import math

import numpy as np
import pytest
from helpers import check, sample

import tnp

MATRIX = tnp.Spec((None, None), "float32")
SHAPES = [(3, 4), (1, 1), (2, 7), (19, 2)]


def arithmetic(m, x):
    rows, columns = x.shape
    return [
        rows + 1,
        2 * rows - columns,
        -rows // 2,
        rows % columns,
        *divmod(columns, rows),
        rows / columns,
        rows**2,
        rows**-0.5,
        abs(rows - columns),
        rows << 2 | columns & 1,
        math.prod(x.shape),
        sum(x.shape),
        x.size * x.itemsize - x.nbytes,
        rows < columns,
    ]


def in_arrays(m, x):
    rows, columns = x.shape
    return [
        x / rows,
        x * columns**-0.5,
        x.astype("int8") + rows,
        x / m.sqrt(rows),
        x / np.sqrt(x.shape[0]),
        np.log(columns) + np.arange(3) * rows,
        np.maximum(rows, columns),
        m.prod(x.shape),
        m.array(x.shape),
        np.shape(x)[1] + np.size(x, 0) + m.size(x),
    ]


def as_sizes(m, x):
    rows, columns = x.shape
    return [
        m.zeros((rows + 1, 2 * columns)),
        m.ones(rows**2),
        m.full((*x.shape[:-1], 2), rows),
        m.arange(rows, rows + columns),
        m.arange(rows, dtype="float32") / rows,
        m.eye(rows, columns),
        m.zeros(m.prod(x.shape)) + x.ravel(),
        x.reshape(*x.shape[::-1], 1),
        x.reshape(rows * columns)[rows - 1 :: 2],
        x[rows // 2, columns - 1],
        m.zeros(m.broadcast_shapes(x.shape, (2, 1, 1))),
    ]


def questions(m, x):
    """No answer changes with the shape."""
    rows, columns = x.shape
    answers = [
        x.shape == (x + 1).shape,
        x.shape != x.T.T.shape,
        x.T.shape == (columns, rows),
        x.ravel().shape == (rows * columns,),
        x.shape == (rows, columns + 1),
        x[x > 4].shape == (2 * x)[x > 4].shape,
        isinstance(rows, int),
        bool(x.size >= 0),
        len(x.shape),
    ]
    return [m.array(answers)]


@pytest.mark.parametrize("program", [arithmetic, in_arrays, as_sizes, questions])
def test_one_trace_computes_with_them(program):
    f = tnp.function(lambda x: program(tnp, x), [MATRIX])
    for shape in SHAPES:
        x = sample(*shape, dtype="float32")
        for found, wanted in zip(f(x), program(np, x), strict=True):
            check(found, wanted)
    assert f.trace_count == 1


@pytest.mark.parametrize(
    ("question", "traces"),
    [
        (lambda x: x.shape == (3, 4), 2),
        (lambda x: max(x.shape), 2),
        (lambda x: 1 if x.shape[0] % 2 else 0, 2),
        (lambda x: 1 if x.size else 0, 1),
        (lambda x: len(x), 4),
        (lambda x: np.prod(x.shape), 4),
        (lambda x: math.sqrt(x.shape[1]), 4),
        (lambda x: {3: 1, 19: 2}.get(x.shape[0], 0), 4),
        (lambda x: len(f"{x.shape[0]:d}"), 4),
    ],
)
def test_an_answer_that_python_needs_costs_a_trace_where_it_changes(question, traces):
    plain, converted = (
        tnp.function(lambda x: tnp.asarray(question(x)), [MATRIX], autograph=converts)
        for converts in (False, True)
    )
    for shape in SHAPES:
        x = sample(*shape, dtype="float32")
        check(plain(x), question(x))
        check(converted(x), question(x))
    assert converted.trace_count <= plain.trace_count == traces


def test_printing_shows_those_of_the_call_and_costs_no_trace(capsys):
    def show(x):
        print(x.shape, f"{x.size + 1}", x, x[x > 1].shape)
        return x.sum()

    f = tnp.function(show, [tnp.Spec((None, 2))])
    for rows in 3, 5:
        check(f(sample(rows, 2)), sample(rows, 2).sum())
    shown = "(traced 3, 2) traced 7 traced float64[3, 2] (traced int64[],)\n"
    assert capsys.readouterr().out == shown


@pytest.mark.parametrize(
    "make",
    [tnp.zeros, tnp.eye, lambda n: tnp.linspace(0, 1, n), lambda n: tnp.tile(1.0, n)],
    ids=["zeros", "eye", "linspace", "tile"],
)
def test_a_negative_size_is_an_error_of_that_call(make):
    of_axis = tnp.function(lambda x: make(x.shape[0] - 2), [tnp.Spec((None,))])
    of_value = tnp.function(lambda x: make(x.sum().astype(int) - 2))
    for f, good, bad in (of_axis, np.ones(5), np.ones(1)), (of_value, np.ones(5), np.zeros(5)):
        check(f(good), make(3))
        with pytest.raises(ValueError, match="negative"):
            f(bad)
        assert f.trace_count == 1


def test_draws_take_them():
    def draw(x):
        rng = tnp.random.default_rng(0)
        return [
            rng.random(x.shape),
            rng.normal(x, size=(2, *x.shape)),
            rng.integers(x.shape[0], size=x.shape[1]),
            rng.permutation(x),
            rng.choice(x.shape[1], x.shape[0]),
        ]

    f = tnp.function(draw, [MATRIX])
    for shape in SHAPES:
        x = sample(*shape, dtype="float32")
        for found, wanted in zip(f(x), draw(x), strict=True):
            check(found, wanted)
    assert f.trace_count == 1


def test_a_diagonal_from_einsum_can_be_written():
    def fill(m, x):
        m.einsum("iji->ji", x)[1:] += x.shape[0]

    f = tnp.function(lambda x: fill(tnp, x), [tnp.Spec(("n", None, "n"))])
    for shape in (3, 2, 3), (0, 2, 0), (1, 4, 1):
        ours, theirs = tnp.array(sample(*shape)), sample(*shape)
        f(ours)
        fill(np, theirs)
        check(ours, theirs)
    assert f.trace_count == 1
