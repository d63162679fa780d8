"""Continues a text with GPT-2, greedily. It needs huggingface_hub, safetensors and tokenizers."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import tnp

HEAD_SIZE = 64
Weights = dict[str, tnp.ndarray]
Cache = list[tnp.ndarray]  # the keys and the values of each layer, by position and head


def linear(w: Weights, name: str, x: tnp.ndarray) -> tnp.ndarray:
    return x @ w[f"{name}.weight"] + w[f"{name}.bias"]


def normalize(w: Weights, name: str, x: tnp.ndarray) -> tnp.ndarray:
    x = x - x.mean(-1, keepdims=True)
    x /= tnp.sqrt(tnp.mean(x * x, -1, keepdims=True) + 1e-5)
    return x * w[f"{name}.weight"] + w[f"{name}.bias"]


def gelu(x: tnp.ndarray) -> tnp.ndarray:
    return 0.5 * x * (1 + tnp.tanh((2 / tnp.pi) ** 0.5 * (x + 0.044715 * x**3)))


@tnp.function
def step(
    w: Weights, cache: Cache, tokens: tnp.ndarray, start: tnp.ndarray
) -> tuple[tnp.ndarray, Cache]:
    """Reads `tokens`, the first of which is at `start`, and gives the likeliest one after them."""
    positions = start + tnp.arange(len(tokens))
    x, updated = w["wte.weight"][tokens] + w["wpe.weight"][positions], []
    for layer, past in enumerate(cache):
        h = f"h.{layer}"
        parts = linear(w, f"{h}.attn.c_attn", normalize(w, f"{h}.ln_1", x))
        parts = parts.reshape(len(tokens), 3, -1, HEAD_SIZE)
        updated.append(past := past.at[positions].set(parts[:, 1:]))
        scores = tnp.einsum("qhd,khd->hqk", parts[:, 0], past[:, 0]) / HEAD_SIZE**0.5
        scores = tnp.where(tnp.arange(len(past)) <= positions[:, None], scores, -tnp.inf)
        mixed = tnp.einsum("hqk,khd->qhd", tnp.special.softmax(scores, -1), past[:, 1])
        x += linear(w, f"{h}.attn.c_proj", mixed.reshape(x.shape))
        hidden = gelu(linear(w, f"{h}.mlp.c_fc", normalize(w, f"{h}.ln_2", x)))
        x += linear(w, f"{h}.mlp.c_proj", hidden)
    return tnp.argmax(w["wte.weight"] @ normalize(w, "ln_f", x[-1]), keepdims=True), updated


def generate(w: Weights, prompt: list[int], count: int) -> Iterator[int]:
    longest, width = w["wpe.weight"].shape
    if not 0 < len(prompt) <= longest - count:
        raise ValueError(f"needs a prompt, and at most {longest} tokens with those to come")
    empty = tnp.zeros((len(prompt) + count, 2, width // HEAD_SIZE, HEAD_SIZE), tnp.float32)
    cache = [empty for name in w if name.endswith("ln_1.bias")]
    tokens, start = tnp.asarray(prompt), tnp.asarray(0)
    for _ in range(count):
        (tokens, cache), start = step(w, cache, tokens, start), start + len(tokens)
        yield int(tokens[0])


def fetch(model: str, name: str) -> str:
    from huggingface_hub import hf_hub_download

    return str(Path(model, name) if Path(model).is_dir() else hf_hub_download(model, name))


def load_weights(model: str) -> Weights:
    from safetensors.numpy import load_file

    stored = load_file(fetch(model, "model.safetensors"))
    return {name.removeprefix("transformer."): tnp.asarray(x) for name, x in stored.items()}


def main() -> None:
    from tokenizers import Tokenizer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text")
    parser.add_argument("--tokens", type=int, default=60)
    parser.add_argument("--model", default="openai-community/gpt2", help="on the hub, or a folder")
    args = parser.parse_args()
    tokenizer = Tokenizer.from_file(fetch(args.model, "tokenizer.json"))
    prompt = tokenizer.encode(args.text).ids
    print(tokenizer.decode([*prompt, *generate(load_weights(args.model), prompt, args.tokens)]))


if __name__ == "__main__":
    main()
