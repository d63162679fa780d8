"""`explain` says where the time goes, and `TNP_PROFILER` tells perf and gdb."""

import pickle
import re
import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import run, run_program, run_python, sample

import tnp


def defined(source, file="/somewhere/model.py"):
    """The function `f` of `source`, whose first line is line 1 of `file`."""
    names = {"tnp": tnp}
    exec(compile(source.lstrip("\n"), file, "exec"), names)
    return tnp.function(names["f"])


def notes_by_kernel(table):
    """Each kernel's name, with the lines of text under it."""
    blocks = re.findall(r"^(\w+) .*\n(?:   .*\n)*((?:  \S.*\n)*)", table, re.MULTILINE)
    return [(name, [note.strip() for note in notes.splitlines()]) for name, notes in blocks[1:-1]]


def test_columns():
    class Model:
        @tnp.function
        def run(self, x):
            return tnp.sort(tnp.exp(x) + 1)

    table = Model().run.explain(sample(4, 1000))
    title, header, *rows, others = (line for line in table.splitlines() if line[0] != " ")
    kernel, sort = sorted(rows)
    assert re.fullmatch(r"run: \d+\.\d us", title)
    assert " ".join(header.split()) == "kernel us calls threads bytes largest lanes fused"
    assert re.fullmatch(r"kernel0 +[\d.]+ +1 +\d+ +64000 +\(4, 1000\) +\d+ +exp add", kernel)
    assert re.fullmatch(r"sort +[\d.]+ +1 +64000 +\(4, 1000\).*", sort)
    assert others.startswith("others")


def test_the_slowest_comes_first():
    f = tnp.function(lambda *xs: [tnp.sort(tnp.sin(x)) for x in xs])
    table = f.explain(sample(300), sample(20_000), sample(3000))
    times = [float(time) for time in re.findall(r"^(?!others)\w+ +([\d.]+)", table, re.MULTILINE)]
    assert len(times) == 6
    assert times == sorted(times, reverse=True)


TWICE = """
def f(x):
    a = tnp.exp(x)
    a = a + 1
    b = tnp.sort(a)

    c = tnp.exp(b)
    c = c + 1
    return tnp.sort(c)
"""


def test_equal_kernels_have_their_own_lines():
    stored = "stores add (1000,) of model.py:{}: what reads it needs the whole array at once"
    assert sorted(notes_by_kernel(defined(TWICE).explain(sample(1000)))) == [
        ("kernel0", ["from model.py:2-3", stored.format(3)]),
        ("kernel0", ["from model.py:6-7", stored.format(7)]),
        ("sort", ["from model.py:4"]),
        ("sort", ["from model.py:8"]),
    ]


def test_functions_of_one_structure_have_their_own_lines():
    x = sample(1000)
    assert "from model.py:4\n" in defined(TWICE).explain(x)
    assert "from other.py:5\n" in defined("#" + TWICE, "other.py").explain(x)


def test_scopes_and_the_backward_pass():
    source = """
@tnp.function
def loss(x):
    with tnp.named_scope("layer"):
        y = tnp.sin(x)
    return tnp.sum(y * y)
def f(x):
    return tnp.grad(loss)(x)
"""
    table = defined(source).explain(sample(1000))
    assert "  from model.py:4 in f/loss/layer\n" in table
    assert "  from model.py:4 in f/loss/layer, backward\n" in table
    assert "  from model.py:5 in f/loss, backward\n" in table


def test_a_time_sweep_has_the_lines_of_its_body():
    source = """
def step(i, u):
    return u.at[1:-1].set(0.5 * (u[2:] + u[:-2]))
def f(u):
    return tnp.fori_loop(0, 40, step, u)
"""
    notes = dict(notes_by_kernel(defined(source).explain(sample(1024, 1024))))
    assert re.fullmatch(r"from model.py:2(,4)?", notes["sweep0"][0])


@pytest.mark.parametrize(
    ("f", "store", "reason"),
    [
        (lambda x: x - x.max(1, keepdims=True), "reduce (64,)", "is not computed twice"),
        (lambda x: tnp.exp(x) @ x, "exp (64, 64)", "reads each element many times"),
        (lambda x: (x @ x).sum(0), "(64, 64)", "a matrix product"),
        (lambda x: tnp.cumsum(x, 0) + 1, "(64, 64)", "such as cumsum"),
    ],
)
def test_reasons_for_stores(f, store, reason):
    table = tnp.function(f).explain(sample(64, 64))
    assert re.search(rf"stores .*{re.escape(store)} of test_explain.py:\d+: .*{reason}", table)


def test_what_fuses_is_not_listed_as_stored():
    assert "stores" not in tnp.function(lambda x: tnp.sum(tnp.exp(x) * x)).explain(sample(1000))


def test_a_notebook_gets_a_table_with_bars():
    def softmax(x):
        e = tnp.exp(x - x.max(1, keepdims=True))
        return tnp.sort(e / e.sum(1, keepdims=True))

    softmax.__name__ = "<b>&é"
    text = tnp.function(softmax).explain(sample(512, 1000))
    assert isinstance(text, str)
    assert repr(text) == text == pickle.loads(pickle.dumps(text))
    table = ElementTree.fromstring(text._repr_html_())
    assert " ".join(table.itertext()).split() == text.split()
    assert {len(row) for row in table.iter("tr")} == {9}
    rows = {row[0].text: [cell.text for cell in row] for row in table.iter("tr")}
    assert rows["sort"][3:8] == ["1", None, "8192000", "(512, 1000)", None]
    assert rows[None][7].isdigit()  # A further stage of the sweep has only lanes and primitives.
    widths = re.findall(r'"width:([\d.]+)%', text._repr_html_())
    assert len(widths) == 3
    assert sum(map(float, widths)) == pytest.approx(100, abs=0.2)


def test_explain_needs_values():
    with pytest.raises(tnp.TracerError, match="explain runs the function"):
        tnp.function(lambda x: tnp.function(tnp.exp).explain(x))(sample(3))


# It prints the symbols of what gdb would find: a list of object files, at a name in libtnp.
PROFILED = """
    import ctypes, re

    def {name}(x):
        return tnp.sort(tnp.exp(x) @ x)

    x = tnp.asarray(np.linspace(0, 1, 10_000).reshape(100, 100))
    assert np.allclose(tnp.function({name})(x), np.sort(np.exp(x) @ np.asarray(x)))
    assert np.allclose(tnp.floor(x + 0.5), np.floor(np.asarray(x) + 0.5))

    word = lambda address: ctypes.c_uint64.from_address(address).value
    library = next(line for line in open("/proc/self/maps") if "libtnp" in line)
    entry = word(int(library.partition("-")[0], 16) + {descriptor} + 16)
    while entry:
        image = ctypes.string_at(word(entry + 16), word(entry + 24))
        print(*(name.decode() for name in re.findall(rb"\\0(\\w+\\.\\w+)(?=\\0)", image)))
        entry = word(entry)
"""


def names_for_perf(folder):
    """Those in the records of loaded code in a jitdump file."""
    (path,) = folder.glob(".debug/jit/*/jit-*.dump")
    dump, offset, names = path.read_bytes(), 40, set()
    while offset < len(dump):
        kind, size = struct.unpack_from("II", dump, offset)
        if kind == 0:
            names.add(dump[offset + 56 : offset + size].partition(b"\0")[0].decode())
        offset += size
    return names


def test_perf_and_gdb_are_told_the_names(tmp_path):
    maps = Path("/proc/self/maps").read_text().splitlines()
    symbols = run("nm", next(line for line in maps if "libtnp" in line).split()[-1]).stdout
    descriptor = "0x" + symbols.partition(" __jit_debug_descriptor")[0].rsplit(None, 2)[1]
    cache = tmp_path / "cache"

    def names(name, profiler):
        settings = {"TNP_CACHE_DIR": str(cache), "JITDUMPDIR": str(tmp_path / name)}
        source = PROFILED.format(name=name, descriptor=descriptor)
        return set(run_program(source, TNP_PROFILER=profiler, **settings).split())

    assert names("unprofiled", "0") == set()
    assert not (tmp_path / "unprofiled").exists()
    # The code is now in the cache, from a function of another name.
    entries = set(cache.rglob("*"))
    expected = {"model.tnp_entry", "model.kernel0", "floor.tnp_entry"}
    assert names("model", "1") >= expected
    assert names_for_perf(tmp_path / "model") >= expected
    assert set(cache.rglob("*")) == entries != set()


@pytest.mark.parametrize(
    ("value", "message"), [("yes", "must be 0 or 1, got 'yes'"), ("1", "set JITDUMPDIR")]
)
def test_a_profiler_that_cannot_start(value, message, tmp_path):
    (tmp_path / "file").touch()
    program = "import tnp; tnp.function(tnp.exp)(tnp.ones(3))"
    result = run_python("-c", program, TNP_PROFILER=value, JITDUMPDIR=str(tmp_path / "file"))
    assert result.returncode == 1
    assert re.search(f"Error: TNP_PROFILER.*{message}", result.stderr)
