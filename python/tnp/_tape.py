"""`GradientTape`, on trees."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, Literal, Self

from tnp import _core, _flat, _nodes, _paths
from tnp._core import ndarray

_Unconnected = Literal["none", "zero"]


def _arrays_of(function: str, sources: Any) -> tuple[list[ndarray], _nodes.Node]:
    leaves, structure = _nodes.flatten(sources)
    for leaf in leaves:
        if not isinstance(leaf, ndarray):
            raise TypeError(
                f"GradientTape.{function}: needs tnp arrays, got {type(leaf).__name__}; "
                "convert it with tnp.asarray before you compute with it"
            )
    return leaves, structure


def _wants_zeros(function: str, unconnected_gradients: _Unconnected) -> bool:
    if unconnected_gradients not in ("none", "zero"):
        raise ValueError(
            f"GradientTape.{function}: unconnected_gradients must be 'none' or 'zero', "
            f"got {unconnected_gradients!r}"
        )
    return unconnected_gradients == "zero"


def _or_zeros(
    found: list[ndarray | None], sources: list[ndarray], leading: tuple[int, ...] = ()
) -> list[ndarray | None]:
    return [
        _core.zeros_like(source, shape=leading + source.shape) if derivative is None else derivative
        for derivative, source in zip(found, sources, strict=True)
    ]


class GradientTape:
    """Records what its thread computes from the watched arrays inside a `with` block.

    It gives one gradient or Jacobian, unless it is `persistent`. A source that is unconnected or no
    float gets None, or with `unconnected_gradients="zero"`, zeros. Tapes nest, and work around and
    inside `function`.
    """

    def __init__(self, persistent: bool = False) -> None:
        self._tape = _core._Tape(persistent)
        self._tape.pause()
        self._recording = False

    def __enter__(self) -> Self:
        if self._recording:
            raise ValueError("GradientTape: this tape is recording already; make another to nest")
        self._tape.resume()
        self._recording = True
        return self

    def __exit__(self, *_: object) -> None:
        self._recording = False
        self._tape.pause()

    @contextlib.contextmanager
    def stop_recording(self) -> Iterator[None]:
        """A context in which this tape records nothing."""
        if not self._recording:
            raise ValueError("GradientTape.stop_recording: the tape is not recording")
        self._pause = self._tape.stop_recording()
        self._recording = False
        try:
            yield
        finally:
            del self._pause  # Its end resumes the tape.
            self._recording = True

    def watch(self, tensor: Any) -> None:
        """Starts to follow each array of the tree `tensor`."""
        self._tape.watch(_arrays_of("watch", tensor)[0])

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: _Unconnected = "none",
    ) -> Any:
        """The gradient of the sum of all of `target` for each array of `sources`.

        `output_gradients`, a tree like `target`, weights its elements. None in it stands for ones.
        """
        leaves, structure = _arrays_of("gradient", sources)
        wants_zeros = _wants_zeros("gradient", unconnected_gradients)
        targets, like = _flat.flatten(target)
        seeds = None
        if output_gradients is not None:
            filled = _flat.filled(output_gradients, target, _core.ones_like)
            seeds = _flat.arrays_like(filled, like, "GradientTape.gradient: output_gradients")
        try:
            found = self._tape.gradient(targets, self._tape.sources(leaves), seeds)
        except ValueError as error:
            _paths.name_leaf(error, "output_gradients", like)
            raise
        return _nodes.unflatten(structure, _or_zeros(found, leaves) if wants_zeros else found)

    def jacobian(
        self, target: ndarray, sources: Any, unconnected_gradients: _Unconnected = "none"
    ) -> Any:
        """For each array of `sources`, the derivatives of `target`: its axes, then the source's."""
        leaves, structure = _arrays_of("jacobian", sources)
        wants_zeros = _wants_zeros("jacobian", unconnected_gradients)
        target = _core._operand(target)
        found = self._tape.jacobian(target, self._tape.sources(leaves))
        if wants_zeros:
            found = _or_zeros(found, leaves, target.shape)
        return _nodes.unflatten(structure, found)

    def batch_jacobian(
        self, target: ndarray, source: ndarray, unconnected_gradients: _Unconnected = "none"
    ) -> ndarray | None:
        """The Jacobian of each row of `target` for that row of `source`, on which alone it depends.

        (b, m) by (b, n) gives (b, m, n). A row that depends on another is a ValueError.
        """
        (array,), _ = _arrays_of("batch_jacobian", source)
        wants_zeros = _wants_zeros("batch_jacobian", unconnected_gradients)
        target = _core._operand(target)
        found = self._tape.batch_jacobian(target, *self._tape.sources([array]))
        if found is None and wants_zeros:
            return _core.zeros_like(array, shape=target.shape + array.shape[1:])
        return found
