"""A bool from another library is true for any byte but 0. Pillow's are 255."""

import io

import numpy as np
import pytest
from helpers import check, eager_and_compiled
from table import DYNAMIC, ELEMENTWISE, FORMULAS, STATIC, Call, operands
from test_table import outcome

import tnp


def with_other_bytes(a, seed=0):
    if a.dtype != bool:
        return a
    true = np.random.default_rng(seed).choice(np.uint8([1, 2, 128, 255]), a.shape)
    return np.asarray(a * true, "uint8").view(bool)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("expression", ELEMENTWISE + STATIC + DYNAMIC)
def test_no_function_tells_true_bytes_apart(expression):
    call = Call(expression)
    given = [operands("bool")[name].copy() for name in call.names]
    clean = [tnp.asarray(a) for a in given]
    raw = [tnp.asarray(with_other_bytes(a, seed)) for seed, a in enumerate(given)]

    def eager(*arrays):
        return call(tnp, arrays)

    # The long formulas start with a conversion, which the others compile too.
    for f in [eager] + [tnp.function(eager)] * (expression not in DYNAMIC + FORMULAS):
        np.testing.assert_equal(outcome(lambda f=f: f(*raw)), outcome(lambda f=f: f(*clean)))


@eager_and_compiled
@pytest.mark.parametrize(
    "f",
    [
        lambda m: m.sum(0),
        lambda m: m.argmax(1),
        lambda m: m.argmin(0),
        lambda m: m & m[::-1],
        lambda m: ~m.T,
        lambda m: m.reshape(-1)[[5, 6, 7]].sum(),
        lambda m: (m.T * 1) @ m,
    ],
)
def test_long_vectors(wrap, f):
    clean = np.random.default_rng(0).random((70, 300)) < 0.5
    check(wrap(f)(tnp.asarray(with_other_bytes(clean))), f(clean))


@eager_and_compiled
def test_control_flow_and_indices(wrap):
    def f(m):
        counted = tnp.scan(lambda count, flag: (count + flag, ~flag), 0, m)
        chosen = tnp.vmap(lambda flag: tnp.cond(flag, lambda: 1, lambda: 0))(m)
        steps = tnp.while_loop(lambda c: c[0], lambda c: (~c[0], c[1] + 1), (m[0], 0))[1]
        return *counted, chosen, steps, tnp.arange(2)[m.astype(int)], tnp.zeros(4).at[m].add(1)

    results = wrap(f)(tnp.asarray(np.uint8([254, 0, 2, 0]).view(bool)))
    ones = [1, 0, 1, 0]
    assert [x.tolist() for x in results] == [2, [False, True, False, True], ones, 1, ones, ones]


def loaded(a):
    file = io.BytesIO()
    tnp.save(file, a)
    file.seek(0)
    return tnp.load(file)


@pytest.mark.parametrize(
    "take",
    [
        tnp.asarray,
        tnp.array,
        tnp.from_dlpack,
        loaded,
        lambda a: tnp.asarray([a])[0],
        lambda a: tnp.asarray(memoryview(a)),
        lambda a: tnp.frombuffer(a.tobytes(), bool),
    ],
)
def test_each_way_in(take):
    mask = take(np.uint8([254, 0, 255, 0]).view(bool))
    assert (mask.sum().item(), tnp.arange(4)[mask].tolist()) == (2, [0, 2])
    assert (bool(mask[0]), int(mask[0]), str(mask)) == (True, 1, "[ True False  True False]")


@eager_and_compiled
def test_the_owner_may_write_such_a_byte_later(wrap):
    a = np.zeros(4, "uint8")
    mask, count = tnp.asarray(a.view(bool)), wrap(tnp.sum)
    check(count(mask), 0)
    a[:2] = 255
    check(count(mask), 2)
