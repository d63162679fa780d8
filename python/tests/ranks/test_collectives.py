"""What each rank of a job sees. test_distributed.py runs this file on several numbers of ranks."""

import runpy
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from helpers import DTYPES, check, eager_and_compiled

import tnp
from tnp.distributed import all_gather, all_reduce, barrier, broadcast, reduce_scatter, send_receive

RANK, SIZE = tnp.distributed.rank(), tnp.distributed.size()
NEXT, PREVIOUS = (RANK + 1) % SIZE, (RANK - 1) % SIZE
ABOVE, BELOW = RANK + 1 if NEXT else None, RANK - 1 if RANK else None
several = pytest.mark.skipif(SIZE == 1, reason="one rank cannot disagree")


def everyones(*shape, dtype="float64", seed=0):
    """A row for each rank. Small whole numbers add exactly in any order."""
    return np.random.default_rng(seed).integers(0, 4, (SIZE, *shape)).astype(dtype)


# Each collective, and what it makes of the rows of all ranks at once.
COLLECTIVES = {
    "sum": (all_reduce, lambda xs: [xs.sum(0)] * SIZE),
    "mean": (lambda x: all_reduce(x, "mean"), lambda xs: [xs.mean(0)] * SIZE),
    "max": (lambda x: all_reduce(x, "max"), lambda xs: [xs.max(0)] * SIZE),
    "prod": (lambda x: all_reduce(x, op="prod"), lambda xs: [xs.prod(0)] * SIZE),
    "gather": (all_gather, lambda xs: [xs] * SIZE),
    "gather last": (lambda x: all_gather(x, axis=-1), lambda xs: [xs.transpose(1, 2, 0)] * SIZE),
    "gather tiled": (
        lambda x: all_gather(x, axis=1, tiled=True),
        lambda xs: [tnp.hstack(list(xs))] * SIZE,
    ),
    "scatter": (reduce_scatter, lambda xs: xs.sum(0)),
    "scatter tiled": (
        lambda x: reduce_scatter(x, "min", axis=1, tiled=True),
        lambda xs: tnp.hsplit(xs.min(0), SIZE),
    ),
    "broadcast": (lambda x: broadcast(x, SIZE - 1), lambda xs: [xs[-1]] * SIZE),
    "ring": (lambda x: send_receive(x, NEXT, PREVIOUS), lambda xs: tnp.roll(xs, 1, 0)),
    "line": (lambda x: send_receive(x, ABOVE, BELOW), lambda xs: [tnp.zeros_like(xs[0]), *xs[:-1]]),
}
each_collective = pytest.mark.parametrize(("f", "model"), COLLECTIVES.values(), ids=COLLECTIVES)
SHAPE = (SIZE, 2 * SIZE)


@eager_and_compiled
@each_collective
def test_a_tree_of_every_dtype(f, model, wrap):
    rows = {name: everyones(*SHAPE, dtype=name) for name in [*DTYPES, "int16", "complex64"]}
    rows |= {"second": everyones(*SHAPE, seed=1), "large": everyones(SIZE, 9001 * SIZE)}
    rows |= {"empty": everyones(SIZE, 0)}
    for name, actual in wrap(f)({name: xs[RANK] for name, xs in rows.items()}).items():
        expected = np.asarray(model(rows[name])[RANK])
        keeps_dtype = rows[name].dtype.kind in "iu" and expected.dtype.kind in "iu"
        check(actual, expected.astype(rows[name].dtype) if keeps_dtype else expected)


@eager_and_compiled
@each_collective
def test_derivatives_are_those_of_the_whole_job(f, model, wrap):
    xs, directions = everyones(*SHAPE) + 0.5, everyones(*SHAPE, seed=1)

    def whole(xs):
        return tnp.stack(list(model(xs)))

    def loss(x):
        return (RANK + 1) * tnp.sum(tnp.sin(f(x)))

    def total(xs):
        return sum((r + 1) * tnp.sum(tnp.sin(y)) for r, y in enumerate(whole(xs)))

    def all_orders(loss, f):
        def at(x, d):
            return tnp.jvp(f, (x,), (d,))[1], *tnp.jvp(tnp.grad(loss), (x,), (d,))

        return at

    actual = wrap(all_orders(loss, f))(xs[RANK], directions[RANK])
    for ours, theirs in zip(actual, all_orders(total, whole)(xs, directions), strict=True):
        np.testing.assert_allclose(ours, theirs[RANK], atol=1e-9)


@eager_and_compiled
@each_collective
def test_a_map_equals_stacked_calls(f, model, wrap):
    xs = everyones(5, *SHAPE)
    check(wrap(tnp.vmap(f))(xs[RANK]), np.stack([model(xs[:, i])[RANK] for i in range(5)]))


@eager_and_compiled
def test_narrow_types_and_nan(wrap):
    def f(half, brain, byte, x):
        return all_reduce(half, "mean"), *all_reduce((brain, byte)), all_reduce(x, "max")

    x = np.array([np.nan if RANK == 0 else 1.0, RANK])
    bytes_ = np.full(256, 100, "int8")
    half, brain, byte, x = wrap(f)(np.float16(60000), ml_dtypes.bfloat16(1.5), bytes_, x)
    check(half, np.float16(60000))
    assert (brain.dtype, float(brain)) == (ml_dtypes.bfloat16, 1.5 * SIZE)
    check(byte, bytes_ * np.int8(SIZE))
    check(x, [np.nan, SIZE - 1])


def test_no_result_shows_later_writes():
    x = np.ones(3)
    results = [
        all_reduce(x),
        all_gather(x)[0],
        broadcast(tnp.asarray(x)),
        all_gather(tnp.asarray(x))[0],
    ]
    x[:] = 7
    assert [float(result[0]) for result in results] == [SIZE, 1, 1, 1]


def test_order_does_not_depend_on_what_a_rank_uses():
    @tnp.function
    def f(x):
        results = [all_reduce(x), all_reduce(x), broadcast(x * 2), all_reduce(x[:2] * 3)]
        barrier()
        all_reduce({})
        tnp.fori_loop(0, 3, lambda _, y: (all_reduce(x), y)[1], x)
        return results[3 - RANK % 4][0]

    check(f(tnp.ones(3)), [3.0 * SIZE, 2.0, SIZE, SIZE][RANK % 4] * 1.0)


def test_an_update_does_not_move_a_collective():
    @tnp.function
    def f(x):
        y = x.at[0].set(5.0)
        total = all_reduce(y)
        start = broadcast(tnp.asarray(1))
        return total, (tnp.dynamic_slice(x * 1, (start,), (1,)) if RANK else x[1:2])

    total, second = f(tnp.arange(3.0))
    check(total, SIZE * np.array([5.0, 1, 2]))
    check(second, [1.0])


@eager_and_compiled
@pytest.mark.parametrize("loop", ["none", "for", "while", "cond", "checkpoint"])
def test_a_gradient_reaches_a_rank_that_ignores_what_it_receives(wrap, loop):
    def repeat(step, x):
        return {
            "none": lambda: step(step(x)),
            "for": lambda: tnp.fori_loop(0, 2, lambda _, y: step(y), x),
            "while": lambda: tnp.while_loop(
                lambda s: s[0] < 2, lambda s: (s[0] + 1, step(s[1])), (0, x)
            )[1],
            "cond": lambda: tnp.cond(tnp.all(x < 9), lambda: step(step(x)), lambda: x),
            "checkpoint": lambda: tnp.checkpoint(step)(step(x)),
        }[loop]()

    def step(x):
        received = send_receive(x, ABOVE, BELOW)
        return x * tnp.sin(received) if RANK else 2 * x

    def whole_step(xs):
        return tnp.concatenate([2 * xs[:1], xs[1:] * tnp.sin(xs[:-1])])

    xs = everyones(3) + 0.5
    expected = tnp.grad(lambda xs: repeat(whole_step, xs).sum())(xs)[RANK]
    np.testing.assert_allclose(wrap(tnp.grad(lambda x: repeat(step, x).sum()))(xs[RANK]), expected)


@eager_and_compiled
def test_a_root_that_ignores_its_broadcast(wrap):
    def loss(x):
        shared = broadcast(x * x)
        return shared if RANK else tnp.zeros(())

    check(wrap(tnp.grad(loss))(tnp.asarray(3.0)), 0.0 if RANK else 6.0 * (SIZE - 1))


@eager_and_compiled
@pytest.mark.parametrize(
    "root", [tnp.sqrt, lambda x: tnp.fori_loop(0, 1, lambda _, y: tnp.sqrt(y), x)]
)
def test_an_infinite_slope_that_no_rank_uses_makes_no_nan(wrap, root):
    def unused(x):
        broadcast(root(x))
        send_receive(root(x), NEXT, PREVIOUS)
        return 3 * x

    check(wrap(tnp.grad(unused))(tnp.zeros(())), 3.0)
    # The other ranks pass a placeholder.
    x = tnp.asarray(0.0 if RANK else 4.0)
    check(wrap(tnp.grad(lambda x: broadcast(root(x))))(x), 0.0 if RANK else SIZE / 4)


@eager_and_compiled
def test_a_report_adds_nothing_to_the_gradient(wrap):
    def loss(x):
        return tnp.sum(x * x), all_reduce(tnp.sqrt(x - 1), "mean")

    check(wrap(tnp.grad(loss, has_aux=True))(tnp.ones(2))[0], [2.0, 2.0])


@eager_and_compiled
def test_a_custom_rule_may_communicate(wrap):
    shared = tnp.custom_vjp(lambda x: x)
    shared.defvjp(lambda x: (x, None), lambda _, ct: (all_reduce(ct),))
    check(wrap(tnp.grad(lambda w: shared(w) * 3))(tnp.asarray(1.0)), 3.0 * SIZE)


def test_a_loop_that_ends_on_all_ranks_at_once():
    def halve(x):
        return tnp.while_loop(lambda y: all_reduce(y, "max") > 1, lambda y: y / 2, x)

    x = tnp.asarray(8.0 if RANK == 0 else 4.0)
    check(tnp.function(halve)(x), np.asarray(x) / 8)
    assert ("mpi." in tnp.function(halve).explain(x)) == (SIZE > 1)


def test_heat_equation_and_its_gradient():
    heat = runpy.run_path(str(Path(__file__).parents[3] / "examples/distributed/heat.py"))
    whole = np.random.default_rng(0).uniform(size=(96, 20))

    def evolved(u):
        for _ in range(3 * heat["DEPTH"]):
            p = np.pad(u, [(0, 0), (1, 1)])
            u = u + 0.2 * (np.roll(u, 1, 0) + np.roll(u, -1, 0) + p[:, :-2] + p[:, 2:] - 4 * u)
        return u

    slab = np.split(whole, SIZE)[RANK]
    check(all_gather(tnp.function(heat["advance"])(slab, 3), tiled=True), evolved(whole))
    # The step is linear and symmetric.
    slope = tnp.function(tnp.grad(heat["energy"]))(slab, 3)
    check(all_gather(slope, tiled=True), 2 * evolved(evolved(whole)))


@several
def test_small_arrays_are_one_message():
    tree = {"w": tnp.ones((8, 8)), "b": tnp.ones(8), "loss": tnp.ones(())}
    assert tnp.function(all_reduce).ir(tree).count("mpi.all_reduce") == 1


LAST = RANK == SIZE - 1
MISTAKES = {
    "size": (lambda x: all_reduce(x[:2] if LAST else x), r"rank 0 is at .*\(6,\).*\(2,\)"),
    "shape": (lambda x: all_gather(x.reshape((2, 3) if LAST else (3, 2))), r"\(3, 2\).*\(2, 3\)"),
    "dtype": (lambda x: broadcast(x.astype(int) if LAST else x), "float64.*int64"),
    "tree": (lambda x: all_reduce([x[:2], x[2:]] if LAST else [x[:3], x[3:]]), "disagree"),
    "keys": (lambda x: all_reduce({"a" if LAST else "c": x, "b": x}), "'b', 'c'.*'a', 'b'"),
    "rows": (lambda x: tnp.vmap(tnp.vmap(all_reduce))(x.reshape(2 + LAST, -1)), "2 rows of 3 rows"),
    "op": (lambda x: all_reduce(x, "mean" if LAST else "sum"), "sum.*mean"),
    "root": (lambda x: broadcast(x, RANK), "root=0.*root=1"),
    "kind": (lambda x: barrier() if LAST else send_receive(x), "send_receive.*barrier"),
    "halo": (lambda x: send_receive(x[: 2 + LAST], NEXT, PREVIOUS), "disagree"),
    "peer": (lambda x: send_receive(x, NEXT, None if LAST else PREVIOUS), "whose source is not"),
    "loop": (
        lambda x: tnp.while_loop(
            lambda y: y[0] > 0, lambda y: y + all_reduce(y[: 1 + LAST]).sum(), x
        ),
        "disagree",
    ),
}


@several
@eager_and_compiled
@pytest.mark.parametrize(("mistake", "message"), MISTAKES.values(), ids=MISTAKES)
def test_ranks_that_disagree_all_get_an_error(mistake, message, wrap):
    with pytest.raises(ValueError, match=message):
        wrap(lambda x: (mistake(x), all_reduce(x)))(tnp.ones(6))
    check(all_reduce(1), SIZE)


@several
def test_what_a_function_cannot_do_with_a_collective(tmp_path):
    with pytest.raises(tnp.TracerError, match="other ranks"):
        tnp.function(lambda: all_reduce(1).item())()
    with pytest.raises(ValueError, match="other ranks"):
        tnp.function(all_reduce).export_to(tmp_path / "sum", tnp.ones(2))
    with pytest.raises(RuntimeError, match=r"cannot express ndarray\.call mpi\.send_receive"):
        tnp.function(send_receive).ir(tnp.ones(2), stage="stablehlo")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: all_reduce(x, "median"), "op must be"),
        (lambda x: broadcast(x, SIZE), "root must be a rank"),
        (lambda x: send_receive(x, source=-1), "source must be a rank"),
        (lambda x: all_gather(x, axis=2), "axis 2"),
        (reduce_scatter, "must be the number of ranks"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(tnp.ones(7))
