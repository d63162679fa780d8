"""Random views, writes and reads leave each live array as NumPy's, however they are run."""

import os

import numpy as np
import pytest
from random_writes import Case, run

import tnp

# A longer search: TNP_WRITE_SEEDS=100 multiplies the number of seeds.
SCALE = int(os.environ.get("TNP_WRITE_SEEDS", "1"))


def seeds(count):
    return pytest.mark.parametrize("seed", range(count * SCALE))


def dtype_for(seed):
    return "complex128" if seed % 5 == 0 else "float64"


def assert_equal(actual, expected):
    assert len(actual) == len(expected)
    for position, (x, y) in enumerate(zip(actual, expected, strict=True)):
        assert x.shape == y.shape
        np.testing.assert_allclose(np.asarray(x), y, rtol=1e-11, atol=1e-12, err_msg=str(position))


def assert_same_course(case, arrays, middle):
    """`middle` does the steps `during`. The later ones show which arrays share their elements."""
    expected = case.arrays(np)
    for _ in range(2):
        wanted, found = run(np, case.during, expected), middle(arrays)
        assert_equal(found, wanted)
        assert_equal(run(tnp, case.after, found), run(np, case.after, wanted))
        assert_equal(arrays, expected)


@seeds(100)
def test_eagerly(seed):
    case = Case(seed, dtype_for(seed), count=25)
    actual, expected, kept = case.roots(tnp), case.roots(np), []
    for step in case.before + case.during + case.after:
        step(tnp, actual)
        step(np, expected)
        assert_equal(actual, expected)
        if len(kept) < seed % 4:
            kept.append((np.asarray(actual[-1]), expected[-1].copy()))
    assert_equal([view for view, _ in kept], [values for _, values in kept])


@seeds(30)
def test_on_numpys_memory(seed):
    case = Case(seed, dtype_for(seed), count=15)
    owners = case.arrays(np)
    if tnp.zeros(1).device.device_type == "GPU":
        owners = case.arrays(tnp)
    assert_same_course(case, list(map(tnp.asarray, owners)), lambda x: run(tnp, case.during, x))
    assert_equal(owners, [np.asarray(x) for x in map(tnp.asarray, owners)])


@seeds(25)
def test_as_arguments(seed):
    case = Case(1000 + seed, dtype_for(seed))
    compiled = tnp.function(lambda *arrays: run(tnp, case.during, arrays))
    assert_same_course(case, case.arrays(tnp), lambda arrays: compiled(*arrays))


@seeds(12)
def test_as_numpy_arguments(seed):
    case = Case(2000 + seed)
    compiled = tnp.function(lambda *arrays: run(tnp, case.during, arrays))
    assert_same_course(case, case.arrays(np), lambda arrays: compiled(*arrays))


@seeds(12)
def test_as_captures_of_nested_functions(seed):
    case = Case(3000 + seed, dtype_for(seed))
    arrays = case.arrays(tnp)
    inner = tnp.function(lambda first: run(tnp, case.during, [first, *arrays[1:]]))
    outer = tnp.function(lambda: inner(arrays[0]))
    assert_same_course(case, arrays, lambda _: outer())


def in_control_flow(seed, case, arrays):
    def body(*_):
        run(tnp, case.during, arrays)

    if seed % 3 == 0:
        tnp.fori_loop(0, 2, body, None)
    elif seed % 3 == 1:
        tnp.while_loop(lambda i: i < 2, lambda i: body() or i + 1, 0)
    else:
        tnp.fori_loop(0, 3, lambda i, _: tnp.cond(i != 1, body, lambda: None), None)


@seeds(24)
def test_in_loops_and_branches(seed):
    case = Case(4000 + seed, count=6)
    actual, expected = case.arrays(tnp), case.arrays(np)
    wrap = tnp.function if seed % 2 else lambda f: f
    wrap(lambda *arrays: in_control_flow(seed, case, arrays))(*actual)
    for _ in range(2):
        run(np, case.during, expected)
    assert_equal(actual, expected)


def loss_of(m, arrays):
    return sum((m.cos(x) * np.arange(1, x.size + 1).reshape(x.shape)).sum() for x in arrays)


def slope_along(loss, roots, directions):
    def at(step):
        return loss(np, [np.array(x + step * d) for x, d in zip(roots, directions, strict=True)])

    return (at(1e-6) - at(-1e-6)) / 2e-6


def by_tape(loss, roots):
    with tnp.GradientTape() as tape:
        tape.watch(roots)
        target = loss(tnp, roots)
    return tape.gradient(target, roots, unconnected_gradients="zero")


def by_grad(loss, roots):
    return tnp.grad(lambda given: loss(tnp, given))(roots)


def by_compiled_grad(loss, roots):
    return tnp.function(lambda given: by_grad(loss, given))(roots)


def by_tape_around_function(loss, roots):
    compiled = tnp.function(lambda given: loss(tnp, given))
    return by_tape(lambda _, given: compiled(given), roots)


@seeds(40)
def test_gradients_agree_with_finite_differences(seed):
    case = Case(5000 + seed, count=7)

    def loss(m, roots):
        arrays = run(m, case.before, roots)
        if seed % 10 < 8:
            return loss_of(m, run(m, case.during, arrays))
        if m is tnp:
            in_control_flow(seed, case, arrays)
        for _ in range(2 if m is np else 0):
            run(np, case.during, arrays)
        return loss_of(m, arrays)

    way = [by_tape, by_grad, by_compiled_grad, by_tape_around_function][seed % 4]
    gradients, roots = way(loss, case.roots(tnp)), case.roots(np)
    directions = [np.random.default_rng(seed).normal(size=x.shape) for x in roots]
    slope = sum((np.asarray(g) * d).sum() for g, d in zip(gradients, directions, strict=True))
    assert slope == pytest.approx(slope_along(loss, roots, directions), rel=1e-5, abs=1e-5)


@seeds(8)
def test_under_a_map(seed):
    case = Case(6000 + seed)
    steps = case.before + case.during
    batches = [np.stack([x, 0.5 * x]) for x in case.roots(np)]
    given = list(map(tnp.array, batches))
    found = tnp.vmap(lambda *roots: run(tnp, steps, map(tnp.asarray, roots)))(*given)
    assert_equal(given, batches)
    for row in range(2):
        expected = run(np, steps, [np.array(x[row]) for x in batches])
        assert_equal([x[row] for x in found], expected)
