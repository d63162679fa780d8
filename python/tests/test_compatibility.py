"""What a release has offered stays, and what it has stored opens."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from update import LISTS, lost

import tnp

STORED = sorted(Path(__file__).with_name("data").glob("stored-by-*"))
DTYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES += ["bool", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"]


@pytest.mark.parametrize("path", LISTS, ids=lambda path: path.stem)
def test_no_public_name_or_signature_disappears(path):
    frozen, current = set(path.read_text().splitlines()), LISTS[path]()
    assert lost(frozen, current) == []
    assert sorted(current - frozen) == [], "if these are meant to be public, run ./dev docs"


@pytest.mark.parametrize(
    ("new", "is_lost"),
    [
        ("f (a; b=1; c=2)", False),
        ("f (a; b=1; c)", True),
        ("f (a; b=2)", True),
        ("g (a; b=1)", True),
    ],
)
def test_a_signature_may_only_gain_what_is_optional(new, is_lost):
    assert bool(lost({"f (a; b=1)"}, {new})) == is_lost


@pytest.mark.parametrize(
    ("new", "is_lost"),
    [("f (a; b=1; **kwargs)", False), ("f (a; b; **kwargs)", True), ("f (a; b=1)", True)],
)
def test_a_keyword_may_go_before_the_other_keywords(new, is_lost):
    assert bool(lost({"f (a; **kwargs)"}, {new})) == is_lost


def contents():
    """What each release's files hold. The .npy file has the array "matrix"."""
    arrays = {name: tnp.asarray([0, 1, 100]).astype(name) for name in DTYPES}
    others = {
        "matrix": [[1.5, -0.0, np.nan], [np.inf, 5e-324, 6.0]],
        "scalar": 1 - 2j,
        "empty": [[]],
    }
    return arrays | {name: tnp.asarray(values) for name, values in others.items()}


def described(arrays):
    assert all(isinstance(x, tnp.ndarray) for x in arrays.values())
    return {name: (x.dtype, x.shape, x.tobytes()) for name, x in arrays.items()}


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_stored_files_open_whole(folder):
    expected = described(contents())
    assert described({"matrix": tnp.load(folder / "matrix.npy")})["matrix"] == expected["matrix"]
    assert described(tnp.load(folder / "arrays.npz")) == expected
    assert described(tnp.load(folder / "compressed.npz")) == expected
    assert described(pickle.loads((folder / "arrays.pickle").read_bytes())) == expected


@pytest.mark.parametrize(
    "make", [tnp.unique_all, tnp.unique_counts, tnp.unique_inverse, tnp.linalg.eigh]
)
def test_named_results_are_pickled_by_public_names(make):
    result = make(tnp.eye(2))
    assert "._" not in type(result).__module__
    assert type(pickle.loads(pickle.dumps(result))) is type(result)


def test_this_version_has_stored_its_files():
    assert f"stored-by-{tnp.__version__}" in [folder.name for folder in STORED]
