"""Derivatives of functions, on trees. They nest to any order."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tnp import _autograph, _core, _flat, _nodes, _paths, tree

Argnums = int | Sequence[int]


class _Partial:
    """A call of `fun`, as a function of the arrays of the arguments at `argnums`."""

    def __init__(
        self, fun: Callable[..., Any], argnums: Argnums, has_aux: bool, args: Any, kwargs: Any
    ) -> None:
        positions = [argnums] if isinstance(argnums, int) else list(argnums)
        if not all(-len(args) <= position < len(args) for position in positions):
            raise TypeError(
                f"grad: argnums is {argnums}, but there are {len(args)} arguments; it counts only "
                "those that are passed by position"
            )
        if len({position % len(args) for position in positions}) < len(positions):
            raise ValueError(f"grad: argnums names an argument twice: {argnums}")
        self._single = isinstance(argnums, int)
        self.sources, self._structure = _flat.flatten(tuple([args[i] for i in positions]))
        self._call = fun, positions, has_aux, args, kwargs

    def __call__(self, arrays: _flat.Arrays) -> Any:
        fun, positions, has_aux, args, kwargs = self._call
        arguments = list(map(_flat.private, args))
        # An array without axes comes back from libtnp as a scalar, which `+=` would only rebind.
        arrays = [
            x if x.ndim or _core._is_scalar(source) else _core.asarray(x)
            for x, source in zip(arrays, self.sources, strict=True)
        ]
        for position, value in zip(
            positions, _nodes.unflatten(self._structure, arrays), strict=True
        ):
            arguments[position] = value
        if kwargs:
            kwargs = {name: _flat.private(value) for name, value in kwargs.items()}
        result = _autograph.call(fun, *arguments, **kwargs)
        if has_aux:
            result, self.aux = _split_aux(result)
        return result

    def like_sources(self, arrays: _flat.Arrays) -> Any:
        trees = _nodes.unflatten(self._structure, arrays)
        return trees[0] if self._single else trees


def _split_aux(result: Any) -> Any:
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise TypeError(
            "with has_aux, the function must return a pair of its value and anything else, got "
            + _paths.sketch(_nodes.flatten(result)[1])
        )
    return result


def _loss(result: Any) -> _core.ndarray:
    """What the function of `grad` returned, which must not be a container."""
    if not isinstance(result, _core.ndarray) and (node := _nodes.flatten(result)[1]).kind:
        remedy = "return (loss, rest) and pass has_aux=True, or use jacrev"
        if result is None:
            remedy = "end it with a return statement"
        elif isinstance(result, tuple | list) and len(result) == 2:
            remedy = "pass has_aux=True to differentiate the first item, and keep the second"
        raise TypeError(
            f"grad: the function must return a float scalar, got {_paths.sketch(node)}; {remedy}"
        )
    return _core._owned(result)


def value_and_grad(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., tuple[Any, Any]]:
    """Like `grad`, but the result is a pair of what `fun` returns and the gradient."""
    if not callable(fun):
        raise TypeError(
            f"grad: needs a function, got {type(fun).__name__}; write grad(f)(x) for grad(f(x)), "
            "or use GradientTape"
        )

    @functools.wraps(fun, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        call = _Partial(fun, argnums, has_aux, args, kwargs)
        value, arrays = _core._value_and_gradient(lambda x: _loss(call(x)), call.sources)
        return (value, call.aux) if has_aux else value, call.like_sources(arrays)

    return differentiated


def grad(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """The gradient of `fun`, which returns a float scalar, for the arguments at `argnums`.

    With `has_aux`, `fun` returns a pair, and its second item comes back after the gradient.
    """
    both = value_and_grad(fun, argnums, has_aux)

    @functools.wraps(fun, updated=())
    def gradient(*args: Any, **kwargs: Any) -> Any:
        value, gradients = both(*args, **kwargs)
        return (gradients, value[1]) if has_aux else gradients

    return gradient


def _jacobian(
    fun: Callable[..., Any], argnums: Argnums, has_aux: bool, forward: bool
) -> Callable[..., Any]:
    @functools.wraps(fun, updated=())
    def jacobian(*args: Any, **kwargs: Any) -> Any:
        call = _Partial(fun, argnums, has_aux, args, kwargs)
        flat = _flat.Flattened(call, _nodes.flatten(call.sources)[1])
        rows = _core._jacobians(flat, call.sources, forward)
        blocks = flat.rebuild([call.like_sources(row) for row in rows])
        return (blocks, call.aux) if has_aux else blocks

    return jacobian


def jacfwd(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """The Jacobian of `fun`: for each array of its result, a tree like the arguments at `argnums`.

    Each block has the result's axes, and then the argument's. Forward mode costs as much as a call
    for each element of the arguments.
    """
    return _jacobian(fun, argnums, has_aux, forward=True)


def jacrev(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """As `jacfwd`, in reverse mode: it costs a gradient for each element of the result."""
    return _jacobian(fun, argnums, has_aux, forward=False)


def hessian(
    fun: Callable[..., Any], argnums: Argnums = 0, has_aux: bool = False
) -> Callable[..., Any]:
    """The second derivatives of `fun`: the Jacobian of its Jacobian."""
    return jacfwd(jacrev(fun, argnums, has_aux), argnums, has_aux)


def _of_all(
    fun: Callable[..., Any], primals: Any, has_aux: bool
) -> tuple[_Partial, _flat.Flattened]:
    call = _Partial(fun, range(len(primals)), has_aux, primals, {})
    return call, _flat.Flattened(call, _nodes.flatten(call.sources)[1])


def jvp(
    fun: Callable[..., Any], primals: Sequence[Any], tangents: Sequence[Any], has_aux: bool = False
) -> tuple[Any, ...]:
    """Forward mode: `fun(*primals)`, its derivative in the direction of `tangents`, and any aux."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError(
            "jvp: the primals and the tangents must be tuples, with an item to each argument"
        )
    call, flat = _of_all(fun, primals, has_aux)
    structure = _nodes.flatten(tuple(primals))[1]
    seeds = _flat.arrays_like(tuple(tangents), structure, "jvp: the tuple of tangents")
    try:
        values, slopes = _core._value_and_tangents(flat, call.sources, seeds)
    except ValueError as error:
        _paths.name_leaf(error, "the tangents", structure)
        raise
    return flat.rebuild(values), flat.rebuild(slopes), *([call.aux] if has_aux else [])


def vjp(fun: Callable[..., Any], *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """Reverse mode: `fun(*primals)`, its pullback, and any aux.

    The pullback takes a cotangent of the result to a tuple of those of `primals`.
    """
    call, flat = _of_all(fun, primals, has_aux)
    values, backward = _core._value_and_pullback(flat, call.sources)

    def pullback(cotangent: Any) -> Any:
        seeds = _flat.arrays_like(cotangent, flat.result, "vjp: the cotangent")
        try:
            return call.like_sources(backward(list(seeds)))
        except ValueError as error:
            _paths.name_leaf(error, "the cotangents", flat.result)
            raise

    return flat.rebuild(values), pullback, *([call.aux] if has_aux else [])


def stop_gradient(x: Any) -> Any:
    """The tree `x`, as a constant to every derivative."""
    return tree.map(lambda leaf: _core._stop_gradient(_core._owned(leaf)), x)
