"""Foreign calls, memory and `explain`, on extents that are known only at run time."""

import numpy as np
import pytest
from helpers import check, sample

import tnp


def with_signature(f, *shapes):
    return tnp.function(f, input_signature=[tnp.Spec(shape) for shape in shapes])


def test_a_callback_gets_the_shapes_of_each_call():
    def f(x):
        chosen = x[x[:, 0] > 4]
        whole = tnp.pure_callback(np.flipud, x, x)
        flat = tnp.pure_callback(np.ravel, tnp.Spec((chosen.size,)), chosen)
        return whole + flat.sum(), flat

    compiled = with_signature(f, (None, 3))
    for rows in 9, 0, 1, 200:
        x = sample(rows, 3)
        whole, flat = compiled(x)
        check(flat, x[x[:, 0] > 4].ravel())
        check(whole, x[::-1] + x[x[:, 0] > 4].sum())
    assert compiled.trace_count == 1


def test_a_callback_sees_each_slice_of_a_loop():
    seen = []

    def f(x):
        def step(i, _):
            tnp.debug.callback(lambda part: seen.append(part.tolist()), x[:i])

        tnp.fori_loop(0, x.shape[0], step, None)

    with_signature(f, (None,))(np.arange(3.0))
    assert seen == [[], [0], [0, 1]]


def test_a_callback_must_return_the_shape_of_this_call():
    f = with_signature(lambda x: tnp.pure_callback(lambda y: y[:2], x, x), (None,))
    assert f(np.ones(2)).tolist() == [1, 1]
    with pytest.raises(ValueError, match=r"must be float64\(5,\), got float64\(2,\)"):
        f(np.ones(5))


def test_lapack_takes_open_sizes_and_batches():
    def f(a, b):
        return tnp.linalg.solve(a, b), tnp.linalg.cholesky(a), tnp.linalg.eigvalsh(a)

    compiled = with_signature(f, ("batch", "n", "n"), ("batch", "n", 2))
    for batch, n in (2, 9), (0, 3), (3, 0), (1, 1), (2, 40):
        root, b = sample(batch, n, n), sample(batch, n, 2)
        a = root @ root.mT + 50 * np.eye(n)
        expected = np.linalg.solve(a, b), np.linalg.cholesky(a), np.linalg.eigvalsh(a)
        for actual, wanted in zip(compiled(a, b), expected, strict=True):
            np.testing.assert_allclose(actual, wanted, rtol=1e-9, atol=1e-12, strict=True)
    assert compiled.trace_count == 1
    with pytest.raises(np.linalg.LinAlgError):
        compiled(np.zeros((1, 8, 8)), np.ones((1, 8, 2)))


def test_lapack_takes_computed_sizes():
    def minors(a):
        return tnp.fori_loop(
            0, 9, lambda i, dets: dets.at[i].set(tnp.linalg.det(a[:i, :i])), tnp.zeros(9)
        )

    a = sample(9, 9) + 20 * np.eye(9)
    np.testing.assert_allclose(
        tnp.function(minors)(a), [np.linalg.det(a[:i, :i]) for i in range(9)]
    )


def test_memory_follows_the_true_extents_and_not_their_bounds():
    """The bound of the product is eight terabytes."""

    def f(x, k):
        def step(i, total):
            return total + tnp.sort(tnp.outer(x[:i], x[i:k]))[:, :1].sum()

        return tnp.fori_loop(0, k, step, 0.0)

    x = sample(1 << 20)
    expected = sum(np.sort(np.outer(x[:i], x[i:30]))[:, :1].sum() for i in range(30))
    for compiled in tnp.function(f), tnp.function(f, reduce_retracing=True):
        for size in x.size, x.size - 1:
            np.testing.assert_allclose(compiled(x[:size], tnp.asarray(30)), expected)


@pytest.mark.parametrize(
    "f",
    [lambda k: tnp.ones((k, k)), lambda k: tnp.sort(tnp.arange(k)[:, None] + tnp.ones(k))[0]],
    ids=["result", "intermediate"],
)
def test_a_computed_size_that_cannot_be_had_is_a_memory_error(f):
    compiled = tnp.function(f)
    for k in 1 << 24, 1 << 32, 1 << 40:
        with pytest.raises(MemoryError):
            compiled(tnp.asarray(k))
    assert compiled(tnp.asarray(3)).shape[-1] == 3


@pytest.mark.parametrize("f", [lambda x: x @ x.T, lambda x: tnp.sort(x @ x.T).sum()])
def test_an_open_size_that_cannot_be_had_is_a_memory_error(f):
    compiled = with_signature(f, (None, None))
    assert not compiled(np.ones((3, 0))).any()
    for rows in 1 << 24, 1 << 32:
        with pytest.raises(MemoryError):
            compiled(np.ones((rows, 0)))


def test_explain_shows_the_sizes_of_the_call():
    f = with_signature(lambda x: (tnp.exp(x), x[x[:, 0] > 4]), (None, 3))
    f(sample(5, 3))
    table = str(f.explain(sample(700, 3)))
    assert "(700, 3)" in table and "n0" not in table
    assert f.trace_count == 1
