"""`GradientTape` and `grad`, on trees."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, Self

from tnp import _core, tree
from tnp._core import ndarray


def _arrays_of(function: str, sources: Any) -> tuple[list[ndarray], tree.Structure]:
    leaves, structure = tree.flatten(sources)
    for leaf in leaves:
        if not isinstance(leaf, ndarray):
            raise TypeError(
                f"GradientTape.{function}: needs tnp arrays, got {type(leaf).__name__}; "
                "convert it with tnp.asarray before you compute with it"
            )
    return leaves, structure


class GradientTape:
    """Records what its thread computes from the watched arrays inside a `with` block.

    Tapes nest, and work around and inside `function`.
    """

    def __init__(self) -> None:
        self._tape = _core._Tape()
        self._tape.pause()
        self._entered = False

    def __enter__(self) -> Self:
        if self._entered:
            raise ValueError("GradientTape: this tape is recording already; make another to nest")
        self._tape.resume()
        self._entered = True
        return self

    def __exit__(self, *_: object) -> None:
        self._entered = False
        self._tape.pause()

    def watch(self, sources: Any) -> None:
        """Starts to follow each array of the tree `sources`."""
        self._tape.watch(_arrays_of("watch", sources)[0])

    def gradient(self, target: ndarray, sources: Any) -> Any:
        """The gradient of the sum of `target` for each array of `sources`, in their structure.

        A source that is unconnected or no float gets None. This spends the tape.
        """
        leaves, structure = _arrays_of("gradient", sources)
        return tree.unflatten(structure, self._tape.gradient(_core._operand(target), leaves))


def value_and_grad(
    fn: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """Like `grad`, but the result is a pair of what `fn` returns and the gradient."""
    positions = [argnums] if isinstance(argnums, int) else list(argnums)

    @functools.wraps(fn, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        if not all(-len(args) <= position < len(args) for position in positions):
            raise TypeError(f"grad: argnums is {argnums}, but there are {len(args)} arguments")
        if len({position % len(args) for position in positions}) < len(positions):
            raise ValueError(f"grad: argnums names an argument twice: {argnums}")
        leaves, structure = tree.flatten(tuple([args[position] for position in positions]))
        aux = None

        def scalar(watched: list[ndarray]) -> ndarray:
            nonlocal aux
            arguments = list(args)
            for position, source in zip(positions, tree.unflatten(structure, watched), strict=True):
                arguments[position] = source
            result = fn(*arguments, **kwargs)
            if has_aux:
                if not isinstance(result, tuple | list) or len(result) != 2:
                    raise TypeError("grad: with has_aux, the function must return a pair")
                result, aux = result
            return _core._owned(result)

        value, arrays = _core._value_and_gradient(scalar, [_core._owned(x) for x in leaves])
        gradients = tree.unflatten(structure, arrays)
        return (
            (value, aux) if has_aux else value,
            gradients[0] if isinstance(argnums, int) else gradients,
        )

    return differentiated


def grad(
    fn: Callable[..., Any], argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """The gradient of `fn`, which returns a float scalar, for the arguments at `argnums`.

    With `has_aux`, `fn` returns a pair, and its second item comes back after the gradient.
    """
    both = value_and_grad(fn, argnums, has_aux)

    @functools.wraps(fn, updated=())
    def gradient(*args: Any, **kwargs: Any) -> Any:
        value, gradients = both(*args, **kwargs)
        return (gradients, value[1]) if has_aux else gradients

    return gradient
