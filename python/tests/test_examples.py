"""The scientific examples find what their data was made from."""

import re
from pathlib import Path

import gpt2
import numpy as np
import pytest
from helpers import run_python
from scipy.special import softmax

import tnp


def numbers_from(example, *arguments):
    result = run_python(Path(gpt2.__file__).with_name(example), *arguments)
    assert result.returncode == 0, result.stderr
    return np.array(re.findall(r"-?\d+\.\d+", result.stdout), float)


def test_gaussian_process():
    _, length, noise, error = numbers_from("gaussian_process.py")
    assert (0.5 < length < 1.5, abs(noise - 0.1) < 0.015, error < 0.15) == (True,) * 3


def test_hamiltonian_monte_carlo():
    truth, low, high = numbers_from("hamiltonian.py").reshape(4, 3).T
    assert np.all((low < truth) & (truth < high) & (high - low < 1))


def test_ode_fit(tmp_path):
    rates = numbers_from("fit_ode.py", tmp_path / "fit.png")
    np.testing.assert_allclose(rates, [1.2, 0.8, 0.9, 1.1], atol=0.03)
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")


def random_weights(layers=2, width=128, words=211):
    shapes = {"wte.weight": (words, width), "wpe.weight": (32, width)}
    modules = {"ln_f": (width,)}
    for h in range(layers):
        modules |= {
            f"h.{h}.ln_1": (width,),
            f"h.{h}.ln_2": (width,),
            f"h.{h}.attn.c_attn": (width, 3 * width),
            f"h.{h}.attn.c_proj": (width, width),
            f"h.{h}.mlp.c_fc": (width, 4 * width),
            f"h.{h}.mlp.c_proj": (4 * width, width),
        }
    for name, shape in modules.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    rng = np.random.default_rng(0)
    return {
        name: rng.normal(len(shape) == 1 and "weight" in name, 0.1, shape).astype("float32")
        for name, shape in shapes.items()
    }


def next_token(w, tokens):
    """The whole text again, in NumPy, with no cache."""

    def linear(name, x):
        return x @ w[f"{name}.weight"] + w[f"{name}.bias"]

    def normalize(name, x):
        unit = (x - x.mean(1)[:, None]) / np.sqrt(x.var(1)[:, None] + 1e-5)
        return unit * w[f"{name}.weight"] + w[f"{name}.bias"]

    x = (w["wte.weight"][tokens] + w["wpe.weight"][: len(tokens)]).astype(float)
    future = np.triu(np.full((len(tokens),) * 2, -np.inf), 1)
    for h in "h.0", "h.1":
        parts = np.split(linear(f"{h}.attn.c_attn", normalize(f"{h}.ln_1", x)), 6, 1)
        heads = [softmax(q @ k.T / 8 + future, 1) @ v for q, k, v in (parts[::2], parts[1::2])]
        x += linear(f"{h}.attn.c_proj", np.hstack(heads))
        y = linear(f"{h}.mlp.c_fc", normalize(f"{h}.ln_2", x))
        x += linear(f"{h}.mlp.c_proj", y / (1 + np.exp(-1.5957691216 * (y + 0.044715 * y**3))))
    return int(np.argmax(w["wte.weight"] @ normalize("ln_f", x)[-1]))


def test_gpt2_with_its_cache_writes_what_it_would_without():
    weights, text = random_weights(), [3, 141, 59]
    ours = list(gpt2.generate(tnp.tree.map(tnp.asarray, weights), text, 20))
    for _ in ours:
        text.append(next_token(weights, text))
    assert (ours, gpt2.step.trace_count) == (text[3:], 2)
    assert len(set(ours)) > 5
    with pytest.raises(ValueError, match="at most 32 tokens"):
        next(gpt2.generate(weights, text, 20))
