"""Seeded programs of views, writes and reads, which NumPy and tnp can both run.

A program is a list of steps. Each takes a module and the list of live arrays, and may add to that.
"""

import operator
import random

import numpy as np

SHAPES = [(12,), (4, 6), (5, 5), (2, 3, 4), (1, 6), ()]
MAX_ARRAYS = 9


def _slice(rng, extent):
    if rng.random() < 0.3:
        return slice(None, None, rng.choice([1, 1, -1, 2]))
    start, stop = sorted(rng.sample(range(extent + 2), 2))
    step = rng.choice([1, 1, 1, 2, 3])
    return slice(start, stop, step) if rng.random() < 0.8 else slice(stop, start, -step)


def _basic_index(rng, shape):
    items = [
        rng.randrange(-extent, extent) if extent and rng.random() < 0.3 else _slice(rng, extent)
        for extent in shape[: rng.randint(0, len(shape))]
    ]
    if rng.random() < 0.15:
        items.insert(rng.randint(0, len(items)), None)
    return (*items, ...) if rng.random() < 0.4 else tuple(items)


def _any_index(rng, shape):
    if not shape or 0 in shape or rng.random() < 0.65:
        return _basic_index(rng, shape)
    if rng.random() < 0.4:
        return np.array([rng.random() < 0.5 for _ in range(np.prod(shape))]).reshape(shape)
    items = [_slice(rng, extent) for extent in shape]
    for axis in rng.sample(range(len(shape)), rng.randint(1, min(2, len(shape)))):
        items[axis] = [rng.randrange(-shape[axis], shape[axis]) for _ in range(3)]
    return tuple(items)


def _factors(rng, size):
    shape = []
    while len(shape) < 2 and size > 1 and rng.random() < 0.7:
        shape.append(rng.choice([n for n in range(1, size + 1) if size % n == 0]))
        size //= shape[-1]
    return (*shape, size)


def _view(rng, x):
    index, order = _basic_index(rng, x.shape), rng.sample(range(x.ndim), x.ndim)
    shape = _factors(rng, x.size)
    choices = [lambda m, a: a[index]] * 5 + [
        lambda m, a: a.T,
        lambda m, a: m.transpose(a, order),
        lambda m, a: a.reshape(shape),
        lambda m, a: a.reshape(shape),
        lambda m, a: a.ravel(),
        lambda m, a: m.squeeze(m.expand_dims(a, 0), 0),
        lambda m, a: m.broadcast_to(a, (2, *a.shape)),
        lambda m, a: a.copy(),
        lambda m, a: m.ones(a.shape, a.dtype),
        lambda m, a: a.real,
    ]
    if x.ndim > 0:
        choices += [lambda m, a: m.flip(a, -1), lambda m, a: m.array_split(a, 2)[1]]
    if x.ndim > 1:
        choices += [lambda m, a: m.rot90(a), lambda m, a: a.diagonal(1)]
    if x.dtype.kind == "c":
        choices += [lambda m, a: a.imag] * 2
    return rng.choice(choices)


def _operand(rng, live, shape, dtype):
    """A function that gives values for `shape`, often a view that overlaps their target."""
    usable = [n for n, x in enumerate(live) if np.can_cast(x.dtype, dtype) and x.size > 0]
    number = rng.choice([-1.5, 0.5, 2.0])
    if not usable or rng.random() < 0.15:
        return lambda m, arrays: number
    source = rng.choice(usable)
    for _ in range(20):
        index = _basic_index(rng, live[source].shape)
        if np.shape(live[source][index]) in (shape, shape[-1:]):
            return lambda m, arrays: arrays[source][index]
    ramp = np.linspace(0.25, 1, int(np.prod(shape))).reshape(shape)
    return lambda m, arrays: m.sin(arrays[source].real.mean()) * ramp


def _write(rng, live, target):
    x = live[target]
    index = _any_index(rng, x.shape)
    values = _operand(rng, live, np.shape(x[index]), x.dtype)
    whole = _operand(rng, live, x.shape, x.dtype)
    update = rng.choice([operator.iadd, operator.isub, operator.imul])

    def assign(m, arrays):
        # NumPy reads an operand that overlaps a fancy index's target as it goes.
        given = values(m, arrays)
        arrays[target][index] = np.copy(given) if m is np else given

    def update_items(m, arrays):
        arrays[target][index] = update(arrays[target][index], values(m, arrays))

    def update_all(m, arrays):
        assert update(arrays[target], whole(m, arrays)) is arrays[target]

    def into_out(m, arrays):
        m.subtract(whole(m, arrays), arrays[target], out=arrays[target])

    return rng.choice([assign, assign, update_items, update_items, update_all, into_out])


def random_steps(rng, live, count):
    """`count` steps for arrays like `live`, which are NumPy's, and on which it runs them."""
    steps = []
    while len(steps) < count:
        target = rng.randrange(len(live))
        if len(live) < MAX_ARRAYS and rng.random() < 0.45:
            view = _view(rng, live[target])
            if not isinstance(view(np, live[target]), np.ndarray):
                continue
            steps.append(lambda m, arrays, f=view, n=target: arrays.append(f(m, arrays[n])))
        elif live[target].flags.writeable:
            steps.append(_write(rng, live, target))
        else:
            continue
        steps[-1](np, live)
    return steps


def run(m, steps, arrays):
    """The live arrays after `steps`."""
    live = list(arrays)
    for step in steps:
        step(m, live)
    return live


class Case:
    """Some first arrays, steps that make views of them, and steps that write through all."""

    def __init__(self, seed, dtype="float64", count=10):
        rng, draws = random.Random(seed), np.random.default_rng(seed)
        self._roots = [draws.uniform(-1, 1, rng.choice(SHAPES[:n])) for n in (4, None)]
        self._roots = [
            np.array(root * (1 + 0.5j if dtype[0] == "c" else 1)) for root in self._roots
        ]
        live = self.roots(np)
        self.before = random_steps(rng, live, rng.randint(0, 4))
        self.during = random_steps(rng, live, count)
        self.after = random_steps(rng, live, 3)

    def roots(self, m):
        return [m.array(root) for root in self._roots]

    def arrays(self, m):
        return run(m, self.before, self.roots(m))
