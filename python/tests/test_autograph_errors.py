"""What converted code raises, and what it says where it cannot compile."""

import math
import traceback

import numpy as np
import pytest
from helpers import check, run_python, sample
from random_control import define

import tnp

X = sample(20)


class Diverged(Exception):
    def __init__(self, step, *, limit):
        super().__init__(f"over {limit} at {step}")
        self.limit = limit


def test_a_raise_under_a_traced_condition_happens_at_run_time():
    @tnp.function
    def f(x):
        for i in range(20):
            assert x[i] > 0, f"x[{i}] is {x[i]:.2f}"
            if x[i] > 10:
                raise Diverged("some step", limit=10)
        return x.sum()

    check(f(X), X.sum())
    with pytest.raises(AssertionError, match=r"x\[\{i\}\] is \{x\[i\]\}"):
        f(-X)
    with pytest.raises(Diverged, match="over 10 at some step") as raised:
        f(10 * X)
    assert raised.value.limit == 10
    assert f.trace_count == 1


def unbound(x):
    if x[0] > 0:
        y = x[1]
    return y


RUN_TIME = [
    (ValueError, lambda x: math.sqrt(x[0])),
    (ValueError, lambda x: math.log(x[0])),
    (OverflowError, lambda x: math.exp(-1000 * x[0])),
    (ZeroDivisionError, lambda x: 1 / float(x[0] > 0)),
    (ZeroDivisionError, lambda x: 7 % int(x[0] > 0)),
    (ValueError, lambda x: 1 << int(np.sign(x[0]))),
    (IndexError, lambda x: x[0] if x[0] > 0 else x[99]),
    (KeyError, lambda x: x[0] if x[0] > 0 else {}["missing"]),
    (UnboundLocalError, unbound),
]


@pytest.mark.parametrize(("kind", "f"), RUN_TIME)
def test_pythons_errors_are_raised_only_where_it_would(kind, f):
    compiled = tnp.function(f)
    check(compiled(X), f(X))
    for run in f, compiled:
        with pytest.raises(kind):
            run(-X)


def test_a_search_that_would_give_none_fails_only_then():
    @tnp.function
    def find(x):
        for i in range(20):
            if x[i] > 0:
                return i

    assert find(np.arange(20) - 6) == 7
    with pytest.raises(TypeError, match=r"gives None in this case.*return a value"):
        find(-X)


def test_a_try_still_catches_what_a_loop_raises():
    def around(x):
        try:
            for i in range(30):
                x[i] += 1 / (25 - i)
        except IndexError:
            return x * i

    def inside(x):
        for i in range(20):
            try:
                x[i] += 1 / (i - 9)
            except ZeroDivisionError:
                x[i] = 0
        return x

    for f in around, inside:
        check(tnp.function(f)(X.copy()), f(X.copy()))


def appends(x, log=[]):  # noqa: B006
    if x[0] > 0:
        log.append(1)


def changes_shape(x):
    while x[0] > 0:
        x = tnp.concatenate([x, x]) - 1


def changes_dtype(x):
    if x[0] > 0:
        x = x.astype(int)
    return x


def may_stay_none(x):
    found = None
    if x[0] > 0:
        found = x
    return found


def names_a_case(x):
    label = "up" if x[0] > 0 else "down"
    return len(label)


def leaves_an_iterator(x):
    for i in iter(range(20)):
        if x[i] > 0:
            break


def catches(x):
    try:
        if x[0] > 0:
            raise KeyError
    except KeyError:
        return x


def changes_a_chosen_list(x):
    items = [x]
    other = items if x[0] > 0 else [-x]
    other.append(x)


@pytest.mark.parametrize(
    ("f", "line", "reason", "remedy"),
    [
        (appends, 1, "changes a list from outside", "move that out"),
        (changes_shape, 1, r"x is float64\[40\] in one case and float64\[80\]", "one shape"),
        (changes_dtype, 1, r"x is int64\[20\] in one case and float64\[20\]", "astype"),
        (may_stay_none, 2, "found is an array or a number in one case and None", "nan"),
        (names_a_case, 1, "its value is a str in one case and another", "only arrays and numbers"),
        (leaves_an_iterator, 1, "over an iterator", "loop over a range"),
        (catches, 2, "KeyError at run time, which a `try` around it catches", "with `if`"),
        (changes_a_chosen_list, 3, "a list that a traced value has chosen", "copy that"),
    ],
)
def test_an_error_names_the_line_the_reason_and_the_remedy(f, line, reason, remedy):
    place = f"test_autograph_errors.py:{f.__code__.co_firstlineno + line}"
    with pytest.raises(tnp.TracerError, match=f"^{f.__name__}: .*{place}.*{reason}.*; .*{remedy}"):
        tnp.function(f)(X)


def test_a_generator_says_that_it_is_not_converted():
    def positives(x):
        for value in x:
            if value > 0:
                yield value

    with pytest.raises(tnp.TracerError, match=r":\d+, in positives, is not converted.*generator"):
        tnp.function(lambda x: sum(positives(x)))(X)


def test_a_condition_in_a_builtin_has_the_line_of_its_call():
    with pytest.raises(tnp.TracerError, match=r"tnp\.where.*errors.py:\d+, in <lambda>, is not"):
        tnp.function(lambda x: sorted(x))(X)


SOURCE = """
def f(x):
    for _ in range(20):
        x = x + 1
    return x

def g(x):
    return x if x[0] > 0 else -x
"""


def test_a_function_without_source_is_traced_as_it_is():
    scope = {}
    exec(SOURCE, scope)
    assert tnp.function(scope["f"]).ir(X).count("ndarray.add") == 20
    with pytest.raises(tnp.TracerError, match="is not converted, since its source"):
        tnp.function(scope["g"])(X)


def test_a_notebooks_cell_has_source():
    check(tnp.function(define(SOURCE, "<cell 1>")["g"])(-X), X)


def test_a_file_that_has_changed_is_not_trusted(tmp_path):
    (tmp_path / "model.py").write_text(SOURCE)
    main = tmp_path / "main.py"
    main.write_text(
        "import model, pathlib, tnp\n"
        "path = pathlib.Path(model.__file__)\n"
        "path.write_text(path.read_text().replace('x + 1', 'x + 100'))\n"
        "print(tnp.function(model.f)(tnp.zeros(())), tnp.function(model.g)(-tnp.ones(1)))\n"
    )
    assert run_python(main).stdout == "20.0 [1.]\n"


def inner(x, i):
    if x[i] > 0:
        return x.missing


def outer(x):
    for i in range(20):
        if i >= 0:
            inner(x, i)


def test_a_traceback_has_the_users_own_lines():
    with pytest.raises(AttributeError) as raised:
        tnp.function(outer)(X)
    entries = traceback.extract_tb(raised.value.__traceback__)
    own = [(entry.name, entry.line) for entry in entries if entry.filename == __file__]
    assert own[1:] == [("outer", "inner(x, i)"), ("inner", "return x.missing")]
    assert not any("tnp/_autograph" in entry.filename for entry in entries)
    assert raised.value.__context__ is None


def test_operations_have_the_users_own_lines():
    @tnp.function
    def f(x, positions):
        for i in positions:
            if i > 0:
                x[0] += tnp.sqrt(x[i])

    number = f.__wrapped__.__code__.co_firstlineno + 4
    text = f.ir(X, np.arange(20), locations=True)
    assert f'{__file__}":{number}' in next(op for op in text.splitlines() if "ndarray.sqrt" in op)
    with pytest.raises(IndexError) as raised:
        f(X.copy(), np.arange(5, 25))
    assert f"{__file__}:{number} in f" in raised.value.__notes__[0]


def test_explain_lists_the_unrolled_loops():
    @tnp.function
    def f(x):
        steps = []
        for _ in range(20):
            steps.append(x := x + 1)
        for _ in range(20):
            x = x * 2
        for _ in range(3):
            x = x - 1
        for axis in range(10):
            x = x + x.sum(axis % 1)
        return x

    first, table = f.__wrapped__.__code__.co_firstlineno, f.explain(X)
    notes = [line for line in table.splitlines() if line.startswith("unrolled")]
    assert [note.split(": ")[0] for note in notes] == [
        f"unrolled test_autograph_errors.py:{first + line}" for line in (3, 7, 9)
    ]
    assert "20 iterations, since it changes a list from outside" in notes[0]
    assert "it is short" in notes[1]
    assert "as a size, an axis or a count" in notes[2]
    assert "it is short" in table._repr_html_()
