"""Docstrings, type stubs, and the samples in the docs."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import IMPORT_ROOT, run_python

import tnp

GOOD = """\
import numpy as np

import tnp


@tnp.function
def loss(w: tnp.ndarray, x: tnp.ndarray) -> tnp.ndarray:
    return tnp.sum(tnp.square(tnp.maximum(x @ w, 0) - 1.0), axis=None)


w = tnp.asarray(np.ones((3, 2)), dtype=tnp.float32)
x = tnp.random.randn(4, 3)
shape: tuple[int, ...] = (2 * x[0, ::-1, None]).T.shape
value: float = float(loss(w, x))
traces: int = loss.trace_count
step: tnp.ndarray = w - 0.1 * tnp.grad(loss)(w, x)
with tnp.GradientTape() as tape:
    tape.watch(w)
"""
MISTAKES = [
    "text: str = tnp.exp(x)",
    "name: str = x.ndim",
    "tnp.sum(x, axis='rows')",
    "tnp.matmul(x)",
    "tnp.no_such_function(x)",
    "result: str = loss(w, x)",
]


@pytest.mark.parametrize(
    "owner",
    [
        *(
            tnp,
            tnp.debug,
            tnp.Spec,
            tnp.distributed,
            tnp.fft,
            tnp.linalg,
            tnp.random,
            tnp.special,
            tnp.tree,
        ),
        *(tnp.ndarray, tnp.GradientTape, type(tnp.function(abs))),
    ],
    ids=lambda owner: owner.__name__,
)
def test_every_public_name_has_a_docstring(owner):
    def has_prose(name, value):
        lines = (value.__doc__ or "").splitlines()
        return any(line.strip() and not line.startswith(f"{name}(") for line in lines)

    names = getattr(owner, "__all__", None) or [n for n in dir(owner) if not n.startswith("_")]
    members = {name: getattr(owner, name) for name in names}
    ours = {
        name: value
        for name, value in members.items()
        if not isinstance(value, float | None) and value is not getattr(np, name, None)
    }
    assert ours
    assert [name for name, value in ours.items() if not has_prose(name, value)] == []


def test_mypy_accepts_a_right_program_and_rejects_each_mistake(tmp_path):
    def mypy(name, source):
        path = tmp_path / name
        path.write_text(source)
        options = ["--strict", "--config-file=", f"--cache-dir={tmp_path / 'cache'}"]
        return run_python("-m", "mypy", *options, path, MYPYPATH=IMPORT_ROOT)

    good = mypy("good.py", GOOD)
    assert good.returncode == 0, good.stdout + good.stderr
    bad = mypy("bad.py", GOOD + "\n".join(MISTAKES))
    lines = {int(line) for line in re.findall(r"bad\.py:(\d+): error", bad.stdout)}
    assert lines == {GOOD.count("\n") + 1 + i for i in range(len(MISTAKES))}, bad.stdout


def test_samples_in_the_docs_print_what_follows_them(tmp_path):
    root = Path(__file__).parents[2]
    text = "".join(page.read_text() for page in [root / "README.md", *root.glob("docs/*.md")])
    samples = re.findall(r"```python\n([^`]*)```\n\n```text\n([^`]*)```", text)
    assert len(samples) == text.count("```python") > 0, "each sample needs its output after it"
    for code, expected in samples:
        (tmp_path / "model.py").write_text(code)
        result = run_python(tmp_path / "model.py")
        assert (result.stdout.replace(f"{tmp_path}/", ""), result.stderr) == (expected, ""), code
