"""Every op knows the line that it comes from, through transformations, caches and the pipeline."""

import functools
import gc
import re
import textwrap
import weakref
from pathlib import Path

import numpy as np
import pytest
from helpers import run_python
from table import smooth_operands
from test_table_transformations import MAPPABLE, as_function, is_smooth

import tnp

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

X = tnp.arange(1.0, 5.0)
OP = re.compile(r'^ *(?:%[^=]*= )?"?(\w+\.[\w.]+)\b.* loc\((.*)\)$', re.MULTILINE)


def lines_of(f, op, *arguments, stage="ndarray"):
    """For each `op` of `f`: the names around its location, and then the source text of its line."""
    text = f.ir(*arguments, stage=stage, locations=True)
    return sorted(
        (*re.findall(r'"([^"]*)"\(', location), source_of(location))
        for name, location in OP.findall(text)
        if name == op
    )


def source_of(location):
    file, line = re.search(r'"([^"]*)":(\d+):0', location).groups()
    return Path(file).read_text().splitlines()[int(line) - 1].strip()


def small(x):
    y = tnp.sin(x)
    return tnp.sum(y * x)


SIN, PRODUCT = "y = tnp.sin(x)", "return tnp.sum(y * x)"


def test_an_op_has_its_line_and_its_function():
    f = tnp.function(small)
    assert lines_of(f, "ndarray.sin", X) == [("small", SIN)]
    assert lines_of(f, "ndarray.multiply", X) == [("small", PRODUCT)]
    assert lines_of(f, "math.sin", X, stage="linalg") == [("sin", "small", SIN)]


@pytest.mark.parametrize("stage", ["ndarray", "linalg", "llvm", "stablehlo"])
def test_they_show_only_on_request(stage):
    f = tnp.function(small)
    assert Path(__file__).name not in f.ir(X, stage=stage)
    assert Path(__file__).name in f.ir(X, stage=stage, locations=True)


def test_frames_of_tnp_do_not_count():
    def f(x):
        return tnp.vectorize(tnp.sin)(x)

    assert lines_of(tnp.function(f), "ndarray.sin", X) == [
        ("f", "return tnp.vectorize(tnp.sin)(x)")
    ]


def test_reverse_mode_marks_its_backward_pass():
    f = tnp.function(tnp.grad(small))
    assert [found[-1] for found in lines_of(f, "ndarray.cos", X)] == [SIN]
    products = {(found[0], found[-1]) for found in lines_of(f, "ndarray.multiply", X)}
    assert ("backward", SIN) in products
    assert "backward" not in lines_of(f, "ndarray.sin", X)[0]


def test_forward_mode():
    def f(x, dx):
        return tnp.jvp(small, (x,), (dx,))[1]

    f = tnp.function(f)
    assert lines_of(f, "ndarray.cos", X, X) == [("f", SIN)]
    assert lines_of(f, "ndarray.multiply", X, X) == [("f", PRODUCT), ("f", PRODUCT), ("f", SIN)]


def test_a_map():
    def f(xs):
        return tnp.vmap(small)(xs)

    f, xs = tnp.function(f), tnp.ones((3, 4))
    assert lines_of(f, "ndarray.sin", xs) == [("f", SIN)]
    assert lines_of(f, "ndarray.reduce", xs) == [("f", PRODUCT)]


def test_a_loop_and_its_backward_pass():
    def step(carry, x):
        return tnp.sqrt(carry + x), None

    def loss(xs):
        return tnp.scan(step, 1.0, xs)[0]

    def f(xs):
        return tnp.grad(loss)(xs)

    f, root = tnp.function(f), "return tnp.sqrt(carry + x), None"
    assert lines_of(f, "ndarray.sqrt", X) == [("f", root)]
    assert ("backward", "f", root) in lines_of(f, "ndarray.multiply", X) + lines_of(
        f, "ndarray.divide", X
    )
    loop = "return tnp.scan(step, 1.0, xs)[0]"
    assert lines_of(f, "ndarray.yield", X) == [("backward", "f", loop), ("f", loop)]


def test_a_branch_under_a_map():
    def choose(x):
        def high():
            return tnp.exp(x)

        def low():
            return tnp.log(x)

        return tnp.cond(x > 2, high, low)

    def f(xs):
        return tnp.vmap(choose)(xs)

    f = tnp.function(f)
    assert lines_of(f, "ndarray.exp", X) == [("f", "return tnp.exp(x)")]
    assert lines_of(f, "ndarray.log", X) == [("f", "return tnp.log(x)")]
    assert ("f", "return tnp.cond(x > 2, high, low)") in lines_of(f, "ndarray.select", X)


def test_a_custom_rule_keeps_its_own_lines():
    @tnp.custom_vjp
    def scaled(x):
        return 2 * x

    def backward(_, cotangent):
        return (tnp.tanh(cotangent),)

    scaled.defvjp(lambda x: (scaled(x), None), backward)

    def f(x):
        return tnp.vjp(scaled, x)[1](x)

    assert lines_of(tnp.function(f), "ndarray.tanh", X) == [
        ("backward", "f", "return (tnp.tanh(cotangent),)")
    ]


def test_a_trace_that_is_reused_takes_the_scope_of_each_caller():
    @tnp.function
    def inner(x):
        return tnp.fori_loop(0, 3, lambda _, y: tnp.sin(y), x)

    def first(x):
        return inner(x)

    def second(x):
        return inner(x)

    for f, scope in [(first, "first/inner"), (second, "second/inner")]:
        assert lines_of(tnp.function(f), "ndarray.sin", X)[0][0] == scope
    assert lines_of(inner, "ndarray.sin", X)[0][0] == "inner"
    assert inner.trace_count == 1


def test_a_trace_does_not_keep_the_line_of_its_first_caller():
    sine = tnp.function(tnp.sin)
    sine(X)
    assert lines_of(sine, "ndarray.sin", X) == [("sin", "sine = tnp.function(tnp.sin)")]


@pytest.mark.parametrize(
    "transform",
    [tnp.grad, tnp.vmap, lambda f: lambda x: tnp.jvp(f, (x,), (x,))],
    ids=["grad", "vmap", "jvp"],
)
def test_a_cached_transformation_gives_each_caller_its_lines(transform, monkeypatch, tmp_path):
    def one_line(x):
        return tnp.sum(tnp.sinh(tnp.cbrt(x)))

    def two_lines(x):
        root = tnp.cbrt(x)
        return tnp.sum(tnp.sinh(root))

    def lines(f):
        found = lines_of(tnp.function(transform(f)), "ndarray.cbrt", X)
        return [location[-1] for location in found]

    assert lines(one_line) == ["return tnp.sum(tnp.sinh(tnp.cbrt(x)))"]
    monkeypatch.setenv("TNP_DUMP_DIR", str(tmp_path))
    assert lines(two_lines) == ["root = tnp.cbrt(x)"]
    assert lines(one_line) == ["return tnp.sum(tnp.sinh(tnp.cbrt(x)))"]
    # A transformation that ran again would have left a dump.
    assert {path.stem.rpartition("-to-")[2] for path in tmp_path.iterdir()} == {"ndarray"}


def test_the_disk_cache_ignores_them_and_holds_no_path(tmp_path):
    source = textwrap.dedent("""
        import tnp
        def loss(x, i):
            return tnp.fori_loop(0, 3, lambda _, y: tnp.sin(y), x)[i]
        tnp.function(tnp.grad(loss))(tnp.ones(4), tnp.asarray(1))
        """)
    cache = tmp_path / "cache"

    def entries_after(name, text):
        (tmp_path / name).write_text(text)
        assert run_python(tmp_path / name, TNP_CACHE_DIR=str(cache)).returncode == 0
        return {(path, path.stat().st_ino) for path in cache.glob("llvmcache-*")}

    entries = entries_after("secret_model.py", source)
    assert entries
    assert entries_after("moved.py", "\n\n" + source) == entries
    assert not any(b"secret_model" in path.read_bytes() for path, _ in entries)


def test_a_long_function_and_a_file_name_that_is_no_unicode():
    lines = ["def f(x):", *["    x = x + x"] * 500, "    return tnp.sin(x)"]
    names = {"tnp": tnp}
    exec(compile("\n".join(lines), "caf\udce9.py", "exec"), names)
    assert re.search(
        r'ndarray.sin .*"caf\\\\udce9.py":502:0', tnp.function(names["f"]).ir(X, locations=True)
    )


def test_code_that_was_traced_can_be_freed():
    f = eval("lambda x: x * x")
    tnp.grad(f)(1.0)
    code = weakref.ref(f.__code__)
    del f
    gc.collect()
    assert code() is None


def floats_of(f, *arrays):
    return [y for y in f(*arrays) if is_smooth(y)]


def pulled_back(f, *arrays):
    values, pullback = tnp.vjp(functools.partial(floats_of, f), *arrays)
    return pullback(values)


def pushed_forward(f, *arrays):
    return tnp.jvp(functools.partial(floats_of, f), arrays, arrays)


def mapped(f, *arrays):
    return tnp.vmap(f)(*(tnp.stack([x, x + x]) for x in arrays))


def looped(f, *arrays):
    return tnp.map_fn(lambda row: f(*row), [tnp.stack([x, x + x]) for x in arrays])


def looped_and_pulled_back(f, *arrays):
    return pulled_back(functools.partial(looped, f), *arrays)


TRANSFORMS = [pulled_back, pushed_forward, mapped, looped, looped_and_pulled_back]
_rng = np.random.default_rng(0)
TABLE = [
    (expression, dtype, _rng.choice(TRANSFORMS if dtype == "float64" else [mapped, looped]))
    for expression, dtype in MAPPABLE
]
SAMPLE = [TABLE[row] for row in _rng.choice(len(TABLE), 24, replace=False)]


def transformed(expression, dtype, transform):
    names, f = as_function(expression)
    arrays = [smooth_operands(dtype)[name] for name in names]
    return tnp.function(functools.partial(transform, f)), arrays


def assert_all_are_located(text):
    """Each location has a line, and none is a line of tnp."""
    assert not re.findall(r"^.*loc\(unknown\).*$", text, re.MULTILINE)
    files = set(re.findall(r'"([^"]*)":\d+:0', text))
    assert files
    assert not [file for file in files if file != "<table>" and "tests" not in Path(file).parts]


@pytest.mark.parametrize(("expression", "dtype", "transform"), TABLE)
def test_the_table_under_transformations(expression, dtype, transform):
    f, arrays = transformed(expression, dtype, transform)
    text = f.ir(*arrays, locations=True)
    assert_all_are_located(text)
    assert [name for name, location in OP.findall(text) if '":' not in location] == []


@pytest.mark.parametrize(("expression", "dtype", "transform"), SAMPLE)
def test_the_table_at_each_stage(expression, dtype, transform, monkeypatch, tmp_path):
    f, arrays = transformed(expression, dtype, transform)
    monkeypatch.setenv("TNP_DUMP_DIR", str(tmp_path))
    f.ir(*arrays, stage="llvm")
    assert list(tmp_path.glob("*-to-llvm.mlir"))
    for path in tmp_path.iterdir():
        assert_all_are_located(path.read_text())
