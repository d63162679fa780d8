"""Random numbers are fresh wherever code repeats, and the same wherever it is replayed."""

import copy

import numpy as np
import pytest
import scipy.special
from helpers import check, eager_and_compiled

import tnp


def assert_distinct(*arrays):
    values = np.concatenate([np.ravel(array) for array in arrays])
    assert len(np.unique(values)) == len(values)


@eager_and_compiled
def test_fresh_on_each_call_iteration_and_row(wrap):
    def row(_):
        def iteration(state):
            draws = tnp.map_fn(lambda _: tnp.random.rand(), tnp.zeros(2))
            return state[0] + 1, state[1].at[state[0]].set(draws)

        return tnp.while_loop(lambda state: state[0] < 3, iteration, (0, tnp.zeros((3, 2))))[1]

    f = wrap(tnp.vmap(row))
    assert_distinct(f(tnp.zeros(4)), f(tnp.zeros(4)))


@eager_and_compiled
@pytest.mark.parametrize(
    "run",
    [
        lambda f, x: tnp.checkpoint(f)(x),
        lambda f, x: tnp.cond(x > 0, f, f, x),
        lambda f, x: tnp.fori_loop(0, 3, lambda _, y: f(y), x),
        lambda f, x: tnp.fori_loop(0, 50 * x.astype(int), lambda _, y: f(y), x),
    ],
)
def test_derivative_reuses_the_draws(wrap, run):
    both = tnp.value_and_grad(lambda x: run(lambda y: y * (0.5 + tnp.random.rand()), x))
    value, gradient = wrap(both)(tnp.asarray(1.0))
    check(gradient, value)


def test_generators_advance_without_a_retrace():
    captured = tnp.random.default_rng(1)
    f = tnp.function(lambda rng: tnp.stack([rng["a"].normal(), captured.random()]))
    first, second = tnp.random.default_rng(2), tnp.random.default_rng(3)
    drawn = [f({"a": rng}) for rng in (first, second, first)]
    assert f.trace_count == 1
    captured, first, second = map(tnp.random.default_rng, (1, 2, 3))
    for rng, pair in zip((first, second, first), drawn, strict=True):
        check(pair, [rng.normal(), captured.random()])


@eager_and_compiled
def test_spawn(wrap):
    f = wrap(lambda rng: [child.random(2) for child in rng.spawn(3)])
    rng = tnp.random.default_rng(0)
    first = f(rng)
    assert_distinct(*first, *f(rng), rng.random(2))
    check(tnp.random.default_rng(0).spawn(2)[1].random(2), first[1])


def test_generator_made_in_a_function_starts_anew():
    f = tnp.function(lambda: tnp.random.default_rng(5).random(3))
    for _ in range(2):
        check(f(), tnp.random.default_rng(5).random(3))


def test_distributions():
    rng, count = tnp.random.default_rng(0), 100_000
    for drawn, mean, deviation in [
        (rng.uniform(2, 5, count), 3.5, 0.866),
        (rng.normal(1, 2, count), 1, 2),
        (rng.integers(-1, 3, count), 0.5, 1.118),
    ]:
        np.testing.assert_allclose([np.mean(drawn), np.std(drawn)], [mean, deviation], atol=0.02)
    shuffled = rng.permutation(50).tolist()
    assert sorted(shuffled) == list(range(50)) != shuffled
    with pytest.raises(ValueError, match="range is empty"):
        rng.integers(3, 3)


@eager_and_compiled
@pytest.mark.parametrize("mean", [0, 0.3, 9.9, 10, 64.5])
def test_poisson_has_its_distribution(wrap, mean):
    count = 100_000
    drawn = wrap(lambda lam: tnp.random.default_rng(0).poisson(lam, count))(tnp.asarray(mean))
    expected = np.exp(-mean) * np.cumprod([1, *(mean / np.arange(1, 150))]) * count
    assert np.all(abs(np.bincount(drawn, minlength=150) - expected) <= 4.5 * np.sqrt(expected + 1))


@eager_and_compiled
def test_choice(wrap):
    p, rng = np.array([0.1, 0, 0.6, 0.3]), tnp.random.RandomState(1)
    drawn, distinct, columns = wrap(
        lambda p: (
            rng.choice(4, 50_000, p=p),
            rng.choice(4, 3, False, p),
            rng.choice([[1, 2]], 5, axis=1),
        )
    )(p)
    np.testing.assert_allclose(np.bincount(drawn) / 50_000, p, atol=0.01)
    assert (sorted(distinct.tolist()), columns.shape) == ([0, 2, 3], (1, 5))
    for bad in [{"p": [0.5, 0.6]}, {"p": [1.0]}, {"size": 3, "replace": False}]:
        with pytest.raises(ValueError, match="choice"):
            rng.choice(2, **bad)


def test_dtypes_and_the_whole_range():
    rng = tnp.random.default_rng(0)
    assert set(rng.integers(254, 255, 99, "uint8", endpoint=True).tolist()) == {254, 255}
    assert rng.integers(0, 2**64 - 1, 99, "uint64", endpoint=True).max() > 2**63
    narrow = rng.random(100_000, "float32")
    assert (narrow.dtype, bool(narrow.max() < 1), round(float(narrow.mean()), 2)) == (
        "f",
        True,
        0.5,
    )
    with pytest.raises(ValueError, match="does not hold"):
        rng.integers(300, dtype="uint8")


def test_a_deep_copy_draws_the_same_numbers():
    rng = tnp.random.default_rng()
    check(copy.deepcopy(rng).random(3), rng.random(3))


INSIDE = pytest.mark.parametrize(
    "inside",
    [
        lambda f: tnp.function(f)(),
        lambda f: tnp.fori_loop(0, 2, lambda _, x: f(), tnp.zeros(())),
        lambda f: tnp.cond(tnp.asarray(True), f, f),
        lambda f: tnp.vmap(lambda _: f())(tnp.zeros(2))[1],
    ],
    ids=["function", "loop", "branch", "map"],
)


@INSIDE
def test_a_generator_from_outside_is_not_seeded_or_copied_while_tracing(inside):
    rng = tnp.random.default_rng(0)
    for act in [lambda: tnp.random.seed(0), lambda: rng.seed(1), lambda: copy.deepcopy(rng)]:
        with pytest.raises(tnp.TracerError, match="do it outside"):
            inside(lambda act=act: (act(), rng.random())[1])
    check(rng.random(), tnp.random.default_rng(0).random())


@INSIDE
def test_a_generator_from_inside_is_seeded_and_copied_as_eagerly(inside):
    def f():
        rng = tnp.random.default_rng(1)
        child, first = rng.spawn(1)[0], rng.random()
        rng.seed(2)
        child.seed(3)
        return first + 2 * copy.deepcopy(rng).random() + 4 * rng.random() + 8 * child.random()

    check(inside(f), f())


def test_seeding_from_the_system_is_fresh_on_each_call():
    def f():
        rng = tnp.random.default_rng(1)
        rng.seed()
        return rng.random(), tnp.random.default_rng().random()

    compiled = tnp.function(f)
    assert_distinct(*compiled(), *compiled())


def test_a_generator_seeded_in_a_trace_ends_with_it():
    kept = []
    tnp.function(lambda: kept.append(tnp.random.default_rng(0)))()
    with pytest.raises(tnp.TracerError, match="after its trace"):
        kept[0].random()


@eager_and_compiled
def test_choice_from_more_integers_than_memory_holds(wrap):
    def f():
        rng = tnp.random.default_rng(0)
        return rng.choice(10**15, 10, replace=False), rng.choice(10**15, 10)

    drawn = np.stack(wrap(f)())
    assert_distinct(drawn)
    assert drawn.min() >= 0 and 10**14 < drawn.max() < 10**15
    check(tnp.stack(f()), drawn)


def test_a_few_choices_are_distinct_and_even():
    rng, count, wanted = tnp.random.default_rng(0), 96, 5
    drawn = np.asarray(tnp.vmap(lambda _: rng.choice(count, wanted, False))(tnp.zeros(200_000)))
    assert np.diff(np.sort(drawn)).all()
    for column in [*drawn.T, drawn.ravel()]:
        counts = np.bincount(column, minlength=count)
        chi_square = np.sum((counts - counts.mean()) ** 2) / counts.mean()
        assert scipy.special.chdtrc(count - 1, chi_square) > 1e-3


@eager_and_compiled
def test_choice_prefers_a_subnormal_probability_to_none(wrap):
    drawn = wrap(lambda p: tnp.random.default_rng(0).choice(4, 2, False, p))(
        np.array([0, 0, 5e-324, 1])
    )
    assert drawn.tolist() == [3, 2]
