"""`input_signature` and `Spec`: one trace for every extent of the axes that are left open."""

import pickle

import numpy as np
import pytest
from helpers import check, sample

import tnp

VECTOR, ROWS = tnp.Spec((None,)), tnp.Spec((None, 3))


def test_one_trace_serves_every_extent():
    f = tnp.function(lambda x, w: tnp.tanh(x @ w).sum(0), [ROWS, tnp.Spec((3, 2))])
    for rows in 4, 0, 1, 2, 1001:
        x, w = sample(rows, 3), sample(3, 2)
        check(f(x, w), np.tanh(x @ w).sum(0))
    assert f.trace_count == 1


def test_decorates_methods_and_takes_keywords_and_defaults():
    class Model:
        scale = 2.0

        @tnp.function(input_signature=[VECTOR, tnp.Spec(())])
        def apply(self, x, shift=1.0):
            return x * self.scale + shift

    model = Model()
    check(model.apply(sample(2)), sample(2) * 2 + 1)
    check(model.apply(shift=3, x=sample(5)), sample(5) * 2 + 3)
    check(model.apply([1, 2, 3], 0), [2.0, 4, 6])
    assert model.apply.trace_count == 1


def test_trees_of_specs():
    f = tnp.function(lambda batch: batch["x"] @ batch["w"], [{"x": ROWS, "w": tnp.Spec((3, None))}])
    for rows, columns in (2, 5), (7, 1):
        x, w = sample(rows, 3), sample(3, columns)
        check(f({"x": x, "w": w}), x @ w)
        check(f({"w": w, "x": x}), x @ w)


@pytest.mark.parametrize(
    ("argument", "error", "text"),
    [
        (np.ones((2, 4)), ValueError, r"float64\(any, 3\).*\(2, 4\)"),
        (np.ones(3), ValueError, r"got shape \(3,\)"),
        (np.ones((2, 3), "float32"), TypeError, r"got float32\(2, 3\); use astype"),
    ],
)
def test_a_call_that_does_not_fit_is_an_error(argument, error, text):
    f = tnp.function(tnp.sin, [ROWS])
    for _ in "before", "after":
        with pytest.raises(error, match=text):
            f(argument)
        check(f(np.ones((2, 3))), np.sin(np.ones((2, 3))))


def test_a_wrong_signature_is_an_error():
    with pytest.raises(TypeError, match=r"must be a list with a tnp.Spec"):
        tnp.function(tnp.sin, [(None, 3)])
    with pytest.raises(TypeError, match="has 2 arrays, and the call has 1"):
        tnp.function(lambda *xs: xs, [VECTOR, VECTOR])(sample(2))
    with pytest.raises(ValueError, match="write None"):
        tnp.Spec((-1, 3))


def test_a_name_ties_axes_together():
    f = tnp.function(lambda x, y: (x.sum(), y.sum()), [tnp.Spec(("n", 2)), tnp.Spec(("n",))])
    for _ in "before", "after":
        with pytest.raises(ValueError, match=r'"n".*\(3, 2\) and \(4,\)'):
            f(sample(3, 2), sample(4))
        check(f(sample(3, 2), sample(3))[1], sample(3).sum())


def test_a_bound_limits_an_axis():
    f = tnp.function(tnp.sum, [tnp.Spec((tnp.OpenAxis(bound=8),))])
    check(f(sample(8)), sample(8).sum())
    with pytest.raises(ValueError, match=r"at most 8 along axis 0, got shape \(9,\)"):
        f(sample(9))


def test_extents_that_disagree_are_an_error_with_both_shapes():
    f = tnp.function(lambda x, y: x + y, [ROWS, ROWS])
    check(f(sample(2, 3), sample(2, 3)), 2 * sample(2, 3))
    for rows in 4, 1:  # An open axis does not broadcast.
        with pytest.raises(ValueError, match=rf"\(5, 3\).*\({rows}, 3\)"):
            f(sample(5, 3), sample(rows, 3))
    check(f(sample(5, 3), sample(5, 3)), 2 * sample(5, 3))
    assert f.trace_count == 1


def test_a_shape_holds_traced_integers():
    def describe(x):
        n = x.shape[0]
        return x.sum(0) / n, tnp.arange(2 * n), tnp.eye(n), x.reshape(n * 3)[n // 2 :], x.size

    f = tnp.function(describe, [ROWS])
    for rows in 3, 1, 8:
        for found, wanted in zip(f(sample(rows, 3)), describe(sample(rows, 3)), strict=True):
            check(found, wanted)
    assert f.trace_count == 1


def test_a_branch_on_an_extent_needs_a_trace_for_each_answer():
    f = tnp.function(lambda x: x.max() if x.shape[0] > 4 else x.min(), [VECTOR])
    for n in 2, 7, 3, 9, 4, 5:
        check(f(sample(n)), sample(n).max() if n > 4 else sample(n).min())
    assert f.trace_count == 2


def test_an_extent_that_is_read_needs_a_trace_for_each_value():
    f = tnp.function(lambda x: x * float(str(int(x.shape[0]))), [VECTOR])
    for n in 2, 3, 2, 3:
        check(f(sample(n)), sample(n) * n)
    assert f.trace_count == 2
    with pytest.warns(match="needs the extent of an open axis as a number"):
        for n in range(4, 9):
            check(f(sample(n)), sample(n) * n)


def test_writes_to_an_argument_and_returns_its_views():
    def halve_tail(x):
        x[1:] /= 2
        return x[::2]

    f = tnp.function(halve_tail, [VECTOR])
    for n in 5, 0, 1, 8:
        ours, theirs = tnp.array(sample(n)), sample(n)
        f(ours)[...] += 1
        halve_tail(theirs)[...] += 1
        check(ours, theirs)
    assert f.trace_count == 1


def test_inside_other_transformations():
    f = tnp.function(lambda x: tnp.sum(x[1:] * x[:-1]), [VECTOR])
    outer = tnp.function(lambda x: f(x) + f(x[1:]), [VECTOR])
    for n in 4, 7:
        x = sample(n)
        check(tnp.grad(f)(x), np.append(x[1:], 0) + np.append(0, x[:-1]))
        check(tnp.vmap(f)(sample(2, n)), (sample(2, n)[:, 1:] * sample(2, n)[:, :-1]).sum(1))
        check(outer(x), x[1:] @ x[:-1] + x[2:] @ x[1:-1])
    assert outer.trace_count == 1


def test_specs_compare_print_and_pickle():
    spec = tnp.Spec((None, "n", tnp.OpenAxis("m", 8), 3), "float32")
    assert spec.shape == (None, "n", tnp.OpenAxis("m", 8), 3)
    assert repr(spec) == "Spec((None, 'n', OpenAxis('m', 8), 3), 'float32')"
    assert pickle.loads(pickle.dumps(spec)) == spec != tnp.Spec(spec.shape)
    assert len({spec, tnp.Spec(spec.shape, spec.dtype)}) == 1


def test_ir_takes_open_specs():
    assert "tensor<?x3xf64" in tnp.function(tnp.sin).ir(ROWS)
