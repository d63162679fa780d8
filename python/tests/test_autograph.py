"""Python's own control flow compiles, and gives what the plain call gives."""

import cmath
import collections
import dataclasses
import functools
import itertools
import math

import numpy as np
import pytest
import random_control
from helpers import check, sample

import tnp


def copies(args):
    return [tnp.array(x) if isinstance(x, np.ndarray) else x for x in args]


def agree(f, *calls, loops=None):
    """Compares results and arguments with the plain call's. `loops` counts the native ones."""
    compiled = tnp.function(f)
    for args in calls:
        plain, given = copies(args), copies(args)
        expected, found = f(*plain), compiled(*given)
        pairs = zip(
            tnp.tree.leaves([found, given]), tnp.tree.leaves([expected, plain]), strict=True
        )
        for ours, theirs in pairs:
            check(tnp.asarray(ours), theirs)
    assert compiled.trace_count == 1
    if loops is not None:
        text = compiled.ir(*copies(calls[0]))
        assert text.count("ndarray.for") + text.count("ndarray.while") == loops


X, Y = sample(20), sample(20) - 5
BOTH = [(X,), (Y,), (-X,)]


@pytest.mark.parametrize("first", range(0, 240, 40))
def test_random_programs_give_what_the_plain_call_gives(first):
    for seed in range(first, first + 40):
        random_control.compare(seed)


def elif_chain(x):
    if x[0] > 4:
        y = x * 2
    elif x[0] > -1:
        y = x + 1
    else:
        y = -x
    return y


def early_returns(x):
    if x.min() > 0:
        return x.sum(), 1
    if x.max() < 0:
        return 0.0 * x[0], 2
    return x[0], 3


def logic(x):
    first, last = x[0], x[-1]
    return first > 0 and last > 0, not (first > 0 or last > 0), 0 < first < last, first or last


def short_circuit(x):
    k = int(x[0] * 10)
    return x[k] if 0 <= k < len(x) and x[k] > 0 else x[0]


def newton(x):
    a, root, steps = abs(x[0]), 1.0, 0
    while abs(root * root - a) > 1e-9:
        root = (root + a / root) / 2
        steps += 1
    return root, steps


def search(x):
    for i, value in enumerate(x):
        if value < 0:
            continue
        x[i] = 0
        if value > 3:
            break
    else:
        i = -1
    return i


def find_pair(x):
    for i in range(len(x)):
        for j in range(i):
            if x[i] + x[j] > 7:
                return i, j
    return -1, -1


def endless(x):
    x = abs(x)
    while True:
        x = x / 2
        if x.max() < 0.01:
            return x


def counted(x):
    for n in itertools.count(1):
        if abs(x[0]) * n > 100:
            return n


def walrus(x):
    x = abs(x)
    while (largest := x.max()) > 1:
        x = x / largest**0.5 - 0.01
    return x, largest


def tuples(x):
    best = -math.inf, {"at": 0}
    for i in range(len(x)):
        if x[i] > best[0]:
            best = x[i], {"at": i}
    return best


def starts_from_none(x):
    best = None
    for value in x:
        if best is None or value < best:
            best = value
    return best


def insertion_sort(x):
    for i in range(1, len(x)):
        value, j = x[i], i - 1
        while j >= 0 and x[j] > value:
            x[j + 1] = x[j]
            j -= 1
        x[j + 1] = value


def shrinking(x):
    total = 0.0
    while len(x) > 3:
        x = x[x > x.mean()]
        total += x.sum()
    return total, x.sum()


def recursive(x, depth=3):
    if depth == 0:
        return x
    return recursive(x - 1, depth - 1) if x[0] > 0 else x * depth


def closures(x):
    def scaled(v):
        return v * scale if v > 0 else v

    scale = 1.0
    for i in range(len(x)):
        scale += 1
        x[i] = scaled(x[i])
    return scaled(x[0])


def builtins(x):
    total = 0.0
    for value in x:
        total += min(value, 1) + max(abs(value), 2.5, float(round(value))) + int(value) % 3
        total += divmod(int(value), 4)[1] + pow(float(value), 2) + bool(value > 0)
    return (
        total,
        min(range(5), key=lambda k: x[k]),
        max(x),
        min(x),
        any(x > 8),
        all(v > 0 for v in x[:2]),
    )


def cleanup(x):
    for i in range(len(x)):
        try:
            if x[i] < 0:
                return i
        finally:
            x[i] = 0
    return -1


@pytest.mark.parametrize(
    "f",
    [
        *(elif_chain, early_returns, logic, short_circuit, newton, search, find_pair, endless),
        *(counted, walrus, tuples, starts_from_none, insertion_sort, shrinking, recursive),
        *(closures, builtins, cleanup),
    ],
)
def test_conditions_on_data(f):
    agree(f, *BOTH)


ITERABLES = {
    "range": lambda x: range(2, 19, 2),
    "downwards": lambda x: range(19, 0, -1),
    "list": lambda x: [3, 1, 4, 1, 5, 9, 2, 6, 5, 3],
    "NumPy's array": lambda x: np.arange(15)[::-1],
    "traced bounds": lambda x: range(int(x[0] > 0), x.argmax()),
    "traced step": lambda x: range(3, 17, 1 + x.argmax()),
}


@pytest.mark.parametrize("name", ITERABLES)
def test_loops_over_integers_are_native(name):
    def f(x):
        positions = ITERABLES[name](x)
        for i in positions:
            x[i] += x[i - 1]
        for n, i in enumerate(reversed(positions), 1):
            x[i] *= n

    agree(f, *BOTH, loops=2)


def test_rows_are_views():
    def f(a, b):
        for k, (row, other) in enumerate(zip(a, reversed(b), strict=True)):
            row += other * k
        for i, j in np.ndindex(a.shape):
            a[i, j] -= i * j
        for i, j in itertools.product(range(1, 9), range(3)):
            b[i, j] = b[i - 1, 2 - j]

    agree(f, (sample(12, 3), sample(12, 3) + 1), loops=3)


def test_ten_times_the_iterations_make_no_more_code():
    def f(a):
        for i in range(len(a)):
            for j in range(i):
                a[i, j] -= a[i, :j] @ a[j, :j]

    small, large = (tnp.function(f).ir(tnp.ones((n, n))) for n in (30, 300))
    assert small.count("\n") == large.count("\n")


MATH = ["acosh", "asinh", "atan", "cbrt", "ceil", "cos", "cosh", "degrees", "erf", "erfc", "exp"]
MATH += ["expm1", "fabs", "floor", "isfinite", "lgamma", "log", "log10", "log1p", "log2", "radians"]
MATH += ["sin", "sinh", "sqrt", "tan", "tanh", "trunc"]


@pytest.mark.parametrize("name", MATH)
def test_math_takes_traced_values_and_carries_gradients(name):
    function, x = getattr(math, name), tnp.array(1.7)
    check(tnp.function(lambda x: function(x))(x), function(1.7))
    slope = tnp.function(tnp.grad(lambda x: x * function(x)))(x)
    above, below = (v * function(v) for v in (1.7 + 1e-6, 1.7 - 1e-6))
    assert slope == pytest.approx((above - below) / 2e-6, rel=1e-6)


def test_math_of_several_arguments():
    def f(x):
        a, b = abs(x[0]), abs(x[1])
        z = cmath.exp(complex(a, b))
        results = math.atan2(a, b), math.hypot(a, b, 1), math.pow(a, b), math.log(a, b)
        return *results, math.fmod(a, b), math.gcd(int(a * 9), 12), math.isclose(a, b), z

    agree(f, *BOTH)


def test_a_python_float_leaves_float32_narrow():
    def f(x):
        t = 0.1
        for i in range(20):
            x[i] *= t
            t += math.sin(i)
        return x * float(x[0]) * t

    agree(f, (X.astype("float32"),), loops=1)


def test_a_carry_that_changes_its_dtype_keeps_it_for_the_first_iteration():
    def f(narrow, wide):
        t, out = 0.1, tnp.zeros(20)
        for i in range(20):
            out[i] = t * narrow[i]
            t = t + wide[i]
        return out

    args = tnp.array(X, "float32"), tnp.array(Y)
    assert tnp.function(f)(*args).tolist() == f(*args).tolist()
    agree(f, (X.astype("float32"), Y), loops=1)


def test_integers_do_not_wrap():
    def f(x):
        power, hashed, count = 1, 7, 0
        for _ in range(100):
            power *= 3
            x += power % 7
        for i in range(100):
            hashed = (hashed * 1103515245 + i) % 2**31
            count += i * i
            x += hashed % 5
        return x * (count**9 % 1000) + len(str(power))

    agree(f, (X,), loops=1)


def test_a_counter_is_pythons_own_after_its_loop():
    def f(x):
        t, steps = 0.0, 0
        while t < 1:
            x = x * 0.99
            t += 0.01
            steps += 1
        assert (type(t), type(steps), f"{steps}") == (float, int, "100")
        return x[: steps // 10] * t

    agree(f, (X,), loops=1)


@pytest.mark.parametrize("steps", [20, 21])
def test_swapped_arrays_keep_their_identities(steps):
    def counted(u, v):
        for _ in range(steps):
            v[1:-1] = (u[2:] + u[:-2]) / 2
            u, v = v, u
        u[0] = 7

    def converging(u, v):
        while True:
            v[1:-1] = (u[2:] + u[:-2]) / 2
            if abs(u - v)[1:-1].max() < 1 / steps:
                break
            u, v = v, u
        u[0] = 7

    agree(counted, (X, Y), loops=1)
    agree(converging, (X, X), (Y, Y), (2 * X, 2 * X), loops=1)


def test_a_loop_that_swaps_until_it_is_done_writes_only_its_elements():
    def f(old, u, new):
        for _ in range(1000):
            for i in range(1, len(u) - 1):
                new[i] = (u[i - 1] + u[i + 1] + old[i]) / 4
            if new[5] < 0.1:
                break
            old, u, new = u, new, old
        u[0] = 7
        return new[1]

    agree(f, *[(k * X, X + 1, X + 2) for k in (1, 2, 3, 5, 8)])
    text = tnp.function(f).ir(X, X + 1, X + 2)
    inside = [line for line in text.splitlines() if line.startswith(" " * 8)]
    assert not any("ndarray.select" in line and "20xf64" in line for line in inside)


def test_aliases_are_those_of_the_plain_call():
    def stepping(u):
        for _ in range(20):
            previous = u
            u += 1
            u[0] = (u - previous).sum()

    def chosen(a, b):
        c = a if a[0] > 0 else b
        c[1] = 100
        b[2] = -100
        return c + 0

    def last_row(a):
        previous = a[0]
        for row in a:
            row += previous
            previous = row
        previous[:] = 0

    agree(stepping, (X,), loops=1)
    agree(chosen, (X, Y), (-X, Y))
    agree(last_row, (sample(20, 3),))


def test_a_branch_may_write_to_either_end_of_an_alias():
    def f(a, b):
        c = a + b
        for _ in range(12):
            if a[0] > 0:
                c[1:] = b[:-1] + 1
            else:
                b += 1
            b = c
        return b + 0

    agree(f, (X, Y), (-X, Y), loops=1)


def view_after_a_while(a):
    k = 0
    while k < 20:
        row = a[k:]
        a[0] += row.sum()
        k += 1
    row[:] = 7


def view_of_numpys_array(x):
    table, k = np.ones((20, 3)), 0
    while k < 20:
        row, own = table[k], np.ones(3)
        x += (row + own).sum()
        k += 1
    row[:] = 7
    return x + table.sum() + (type(own) is np.ndarray)


def dict_that_the_index_chooses(x):
    early, late = {"rate": 0.1}, {"rate": 0.01}
    chosen = early
    for i in range(20):
        x *= 1 - chosen["rate"]
        if i == 10:
            chosen = late
    chosen["rate"] = 5.0
    return x * late["rate"]


def closure_from_further_down(x):
    read = None
    for _ in range(2):
        for i in range(20):
            k = x[0] + i
            x += 1
        x += read() if read else 0
        k = -1.0
        read = lambda: k  # noqa: B023, E731
    return x


def lazy_generator(x):
    k = 1.0
    terms = map(float, (k * j for j in range(3)))
    if x[0] > 0:
        k = 2.0
    return x * sum(terms)


def asks_what_it_has(x):
    for i in range(20):
        t, is_even = i * 0.1, i % 2 == 0
        x += hasattr(t, "__len__") + 2 * isinstance(t, tnp.ndarray) + getattr(t, "size", 7)
        x += 100 * (is_even is True)
    for i in range(20):
        match i % 2 == 0:
            case True:
                x += 1


def large_integers(x):
    for i in range(20):
        x += math.prod([i + 1] * 30) % 11 + sum([2**62, 2**62, i]) % 3
    for i in range(20):
        x += (2**60 + 1 if i > 3 else 0.5) % 2


def writes_through_libraries(x):
    table, counts = np.ones(3), collections.defaultdict(int)
    for _ in range(20):
        table.cumsum(0, None, table)
        x += 1
    for _ in range(20):
        x += len(counts) + counts["missing"]
    return x + table.sum()


def sum_of_one_array_that_changes(x):
    return sum(x.__iadd__(1) for _ in range(3))


def total_becomes_a_vector(x):
    total = 0
    while abs(x).max() > 1:
        x = x / 2
        total = total + x
    return total


@pytest.mark.parametrize(
    "f",
    [
        *(view_after_a_while, view_of_numpys_array, dict_that_the_index_chooses, lazy_generator),
        *(closure_from_further_down, asks_what_it_has, large_integers, writes_through_libraries),
        *(sum_of_one_array_that_changes, total_becomes_a_vector),
    ],
)
def test_corners_of_python(f):
    agree(f, *BOTH)


def test_round_goes_by_decimal_digits():
    values = [2.675, 0.125, 1.005, -0.285, 0.045, -1e-9, 1e300, math.inf, *np.arange(200) * 0.005]

    def f(x):
        for i in range(len(x)):
            x[i] = round(float(x[i]), 2)
        return x

    assert repr(tnp.function(f)(np.array(values)).tolist()) == repr(
        [round(float(v), 2) for v in values]
    )


def test_max_gives_its_gradient_to_the_first_of_a_tie():
    check(tnp.function(tnp.grad(lambda x: max(x)))(np.array([3.0, 3, np.nan])), [1.0, 0, 0])


def test_a_tape_reaches_the_values_inside_a_loop():
    def f(x):
        with tnp.GradientTape() as tape:
            tape.watch(x)
            y = x
            for _ in range(20):
                h = y * 1.1
                y = h + 1
            total = y.sum()
        return tape.gradient(total, h)

    agree(f, (X,))


def test_a_callback_may_hold_the_index():
    seen = []

    @tnp.function
    def f(x):
        for i in range(12):
            x += 1
            tnp.debug.callback(lambda _, k=i: seen.append(k), x)

    f(tnp.ones(1))
    assert seen == list(range(12))


def test_stablehlo_gets_a_loop_over_growing_slices_unrolled():
    def f(x):
        total = 0.0
        for i in range(1, 12):
            total += x[:i].sum()
        return total

    assert "stablehlo.reduce" in tnp.function(f).ir(X, stage="stablehlo")


def test_side_effects_happen_once_for_each_iteration(capsys):
    log, theirs = [], np.random.default_rng(0)

    class Counter:
        count = 0

        @property
        def next(self):
            self.count += 1
            return self.count

    def f(x):
        counter, table, letters, calls = Counter(), {}, iter("abcdefghijklmnopqrst"), 0

        def count():
            nonlocal calls
            calls += 1

        for i in range(20):
            x += i
            log.append(i)
        for _ in range(20):
            x += theirs.random()
        for _ in range(20):
            x += counter.next
        for i in range(20):
            table[0] = table.get(0, 0) + i
            x += 1
        for _ in range(20):
            x += ord(next(letters))
        for _ in range(20):
            x += 1
            count()
        for i in range(20):
            x += 1
            if i % 10 == 0:
                print("step", i)
        return x + table[0] + calls

    expected = f(tnp.zeros(2))
    log.clear()
    theirs = np.random.default_rng(0)
    check(tnp.function(f)(tnp.zeros(2)), expected)
    assert log == list(range(20))
    assert capsys.readouterr().out == "step 0\nstep 10\n" * 2


def test_a_body_may_change_what_it_has_made():
    @dataclasses.dataclass
    class Point:
        x: object

    class Box:
        def __init__(self, value):
            self.value = value

    def f(x):
        for i in range(20):
            parts = [Point(x[i]).x]
            parts.append(Box(x[i - 1]).value)
            scale = np.ones(2)
            scale[0] = 2
            x[i] = sum(map(abs, parts)) * scale[0]

    agree(f, (X,), loops=1)


def test_a_print_under_a_condition_on_data_happens_on_each_call(capsys):
    @tnp.function
    def f(x):
        for i in range(20):
            if x[i] > 1:
                print(f"x[{i}] is {x[i]:.1f}", "or %.2f" % x[i], "at " + str(i))  # noqa: UP031
        return x

    for position in 3, 17:
        f(2 * tnp.eye(20)[position])
    assert capsys.readouterr().out == "x[3] is 2.0 or 2.00 at 3\nx[17] is 2.0 or 2.00 at 17\n"


def test_draws_are_those_of_the_plain_call():
    def f(x):
        for i in range(20):
            x[i] = tnp.random.normal() if x[i] > 4 else 0.0
        while x[0] < 3:
            x[0] += tnp.random.uniform()
        return tnp.random.uniform()

    outcomes = []
    for run in f, tnp.function(f):
        tnp.random.seed(1)
        x = tnp.array(X)
        outcomes.append([run(x).item(), *x.tolist(), tnp.random.uniform().item()])
    assert outcomes[0] == outcomes[1]


def test_numpys_own_arrays_take_traced_values():
    weights = np.linspace(0, 1, 20)

    def f(x):
        out, grid = np.zeros(len(x)), np.linspace(0, 1, len(x)) * 2
        for i in range(1, len(x)):
            out[i] = out[i - 1] + weights[i] * np.float64(x[i])
            grid[i] += np.array([x[i], i]).dot(weights[:2])
        np.add(out, x, out=out)
        return out, grid, weights.dot(np.asarray(x))

    agree(f, *BOTH, loops=1)


def test_tracing_again_for_numpys_arrays_repeats_no_side_effect():
    log, counts, theirs = [], np.zeros(2), np.random.default_rng(0)

    def f(x):
        log.append(1)
        counts[:] += 1
        out = np.zeros(20)
        out[:] = x + theirs.random(20) + np.random.rand(20)
        return out

    np.random.seed(0)
    found = tnp.function(f)(X)
    np.random.seed(0)
    check(found, X + np.random.default_rng(0).random(20) + np.random.rand(20))
    assert (log, counts.tolist()) == ([1], [1, 1])


def test_an_update_of_numpys_array_shows_under_all_its_names():
    def add(total, x):
        total += x

    def f(x):
        total = np.zeros(20)
        add(total, x)
        return total

    agree(f, *BOTH)


def test_a_loop_on_numpys_values_stays_numpys():
    table = sample(50, 7)

    def f(x):
        total, v = 0.0, np.ones(7)
        for row in table:
            total += np.exp(row).sum()
        for i in range(50):
            v = np.sin(v) + i
        assert type(total) is np.float64 and type(v) is np.ndarray
        return x * total + v.sum()

    agree(f, (X,), loops=0)


class Model:
    __rate = 0.5

    def __init__(self):
        self.u = tnp.ones(20)

    def clip(self, v):
        return v if v < 3 else 3.0

    def __call__(self, v):
        return self.clip(v) * self.__rate


class Heat(Model):
    def clip(self, v):
        for __k in range(10):
            v = super().clip(v) + __k / 10
        return v

    def run(self, x):
        for i in range(20):
            self.u[i] = self(x[i])
            self.u += 1
        return self.u + 0


def test_follows_calls_of_methods():
    expected, model = Heat().run(tnp.array(X)), Heat()
    check(tnp.function(model.run)(X), expected)
    check(model.u, expected)
    assert tnp.function(Heat().run).ir(X).count("ndarray.for") == 2


def huber(v, width=1.0):
    if abs(v) < width:
        return v * v / 2
    return width * (abs(v) - width / 2)


TRANSFORMED = {
    "vmap": lambda x: tnp.vmap(huber)(x),
    "vectorized_map": lambda x: tnp.vectorized_map(huber, x),
    "map_fn": lambda x: tnp.map_fn(huber, x),
    "vectorize": lambda x: tnp.vectorize(huber)(x),
    "scan": lambda x: tnp.scan(lambda c, v: (c, v * v / 2 if abs(v) < 1 else huber(v)), 0, x)[1],
    "partial": lambda x: tnp.vmap(functools.partial(huber, width=1.0))(x),
    "checkpoint": lambda x: tnp.vmap(tnp.checkpoint(huber))(x),
    "jvp": lambda x: tnp.vmap(lambda v: tnp.jvp(huber, (v,), (v,))[0])(x),
    "tree.map": lambda x: tnp.stack(tnp.tree.map(huber, list(x))),
    "map": lambda x: tnp.stack(list(map(huber, x))),
    "nested function": lambda x: tnp.vmap(tnp.function(huber))(x),
}


@pytest.mark.parametrize("name", TRANSFORMED)
def test_follows_the_functions_that_transformations_are_given(name):
    check(tnp.function(TRANSFORMED[name])(Y), [huber(v) for v in Y])


@pytest.mark.parametrize("f", [newton, insertion_sort, closures, tuples, endless, shrinking])
def test_gradients_agree_with_the_eager_ones(f):
    def loss(x):
        x = x * 1
        first = tnp.tree.leaves(f(x))[:1]
        return (x * tnp.arange(20)).sum() + sum(tnp.sum(y**2) for y in first)

    check(tnp.function(tnp.grad(loss))(Y), tnp.grad(loss)(tnp.array(Y)))


def test_a_changed_global_is_seen_through_converted_code():
    settings = {"rate": 1.0}

    def step(v):
        return sum([v * settings["rate"] for _ in range(2)]) if v > 0 else v

    @tnp.function
    def f(x):
        for i in range(20):
            x[i] = step(x[i])
        return x.sum()

    for settings["rate"] in 1.0, 3.0:
        assert f(tnp.ones(20)) == 40 * settings["rate"]


def test_loops_over_open_axes_need_one_trace():
    def f(x):
        total = 0
        for i in range(len(x)):
            total += x[i] * i
        for value in reversed(x):
            total = total / 2 + value
        return total * 1.0

    compiled = tnp.function(f, input_signature=[tnp.Spec((None,))])
    for n in 0, 1, 2, 37:
        check(compiled(sample(n)), f(sample(n)))
    assert compiled.trace_count == 1


def test_jit_compiles_conditions_on_its_numbers():
    f = tnp.jit(lambda x, n, train: sum_of(x, n) / 2 if train else sum_of(x, n))

    def sum_of(x, n):
        total = 0.0
        for i in range(n):
            total += x[i]
        return total

    for n, train in (3, True), (20, False), (0, True):
        check(f(X, n, train), X[:n].sum() / (1 + train))
    assert f.trace_count == 1


def test_a_deep_recursion_still_fits():
    def depth(n):
        if n == 0:
            return 0
        return 1 + depth(n - 1)

    assert tnp.function(lambda x: x + depth(750))(tnp.zeros(())) == 750


def test_can_be_turned_off():
    def f(x):
        for _ in range(20):
            x = tnp.sin(x)
        return x

    assert tnp.function(f, autograph=False).ir(X).count("ndarray.sin") == 20
    with pytest.raises(tnp.TracerError, match="as a condition"):
        tnp.jit(autograph=False)(huber)(1.0)
