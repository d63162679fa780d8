"""In-place operators, `out=` and operators on temporaries compute straight into a buffer."""

import functools
import itertools
import operator

import numpy as np
import pytest
from table import DTYPES, special_values

import tnp

BINARY = """add subtract multiply divide maximum minimum floor_divide remainder bitwise_and
    bitwise_or bitwise_xor left_shift right_shift arctan2 hypot copysign"""
UNARY = "negative abs sqrt exp log sin cos tanh floor ceil trunc rint expm1 log1p"
LARGE = 100_003


def address(x):
    return np.asarray(x).ctypes.data


@pytest.mark.parametrize("dtype", [d for d in DTYPES if d[-2:] != "16" and d != "complex64"][::2])
def test_out_agrees_with_dispatch(dtype):
    values = special_values(dtype)

    def outcome(name):
        x, y = tnp.array(values), tnp.array(np.roll(values, 3))
        try:
            getattr(tnp, name)(*[x, y][: 1 if name in UNARY.split() else 2], out=x)
        except TypeError as error:
            return str(error)
        return repr(x.tolist())

    for name in f"{BINARY} {UNARY}".split():
        with tnp.GradientTape():  # Under a tape, the result is computed first and then stored.
            expected = outcome(name)
        assert outcome(name) == expected, name


@pytest.mark.parametrize("dtype", ["int8", "float64"])
def test_each_element_is_updated_once(dtype):
    shapes = [(n,) for n in [*range(1, 70), 257, 1031, LARGE]]
    shapes += [(3, 5), (37, 67), (300, 301), (5, 9, 33)]
    for shape in shapes:
        for view in (lambda a: a, lambda a: a[..., 1:], lambda a: a[..., ::-2], lambda a: a.T):
            ours, theirs = tnp.array(np.ones(shape, dtype)), np.ones(shape, dtype)
            for library, whole in ((tnp, ours), (np, theirs)):
                part = view(whole)
                part += 1
                part *= library.array(np.full(part.shape[::-1], 3, dtype)).T
                part += part
            np.testing.assert_array_equal(ours, theirs)


def test_an_overlapping_operand_is_read_first():
    parts = [np.s_[:40], np.s_[1:41], np.s_[40:80], np.s_[:80:2], np.s_[39::-1], np.s_[5:6]]
    for target, first, second in itertools.product(parts[:-1], parts, parts):
        for lent in (False, True):
            theirs = np.arange(81.0)
            ours = (tnp.asarray if lent else tnp.array)(theirs.copy())
            for library, x in ((tnp, ours), (np, theirs)):
                library.subtract(x[first], x[second], out=x[target])
                x[target] *= x[first]
                x += x[3, ...]
            np.testing.assert_array_equal(ours, theirs)


def test_an_update_stays_in_its_buffer_and_spares_a_copy():
    x = tnp.array(np.ones(LARGE))
    before = address(x)
    x += 1
    x[1:] *= 2
    tnp.sqrt(x, out=x)
    assert address(x) == before
    kept = x.copy()
    x += 1
    x[5] = 0
    assert (kept[5], x[5], x[6]) == (2, 0, 3)


def made(addresses, dtype="float64"):
    x = tnp.array(np.ones(LARGE, dtype))
    addresses.append(address(x))
    return x


def test_a_temporary_is_reused():
    seen = []
    left, right = made(seen) * 2 + 1, 3 - made(seen)
    assert [address(left), address(right)] == seen
    assert (left == 3).all()
    assert (right == 2).all()


def test_a_temporary_of_another_spec_is_not_reused():
    assert (made([], "float32") + tnp.ones(LARGE)).dtype == "float64"
    assert (made([], "int64") / 2)[-1] == 0.5
    assert (made([]) + tnp.ones((2, 1))).shape == (2, LARGE)


def test_an_array_that_can_still_be_seen_is_not_reused():
    x = made([])
    memory = np.ones(LARGE)
    exported = []

    def exporting():
        y = made([])
        exported.append(np.asarray(y))
        return y

    results = x + 1, x[:] + 1, x.copy() + 1, tnp.asarray(memory) + 1, exporting() + 1
    assert all(result[0] == 2 for result in results)
    assert x[0] == memory[0] == exported[0][0] == 1


def test_an_array_that_only_c_code_holds_is_not_reused():
    pair = made([]), 1
    operator.add(*pair)
    assert pair[0][0] == 1

    objects = np.empty(1, object)
    objects[0] = made([])
    assert (objects + 1)[0][0] == 2
    assert objects[0][0] == 1

    class Forwarding:
        __add__ = staticmethod(functools.partial(operator.add, made([])))
        __sub__ = made([]).__sub__

    assert [(Forwarding() + 1)[0], (Forwarding() - 1)[0]] * 2 == [
        result[0] for _ in range(2) for result in (Forwarding() + 1, Forwarding() - 1)
    ]


def test_gradients_flow_through_temporaries():
    gradient = tnp.grad(lambda x: (tnp.exp(x) * 2 * x).sum())(tnp.zeros(LARGE))
    assert (gradient == 2).all()
