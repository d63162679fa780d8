"""Ways to tell differentiation what to do: rules of one's own, and checkpoints."""

from __future__ import annotations

import functools
import types
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

from tnp import _autograph, _callbacks, _core, _flat, _nodes, _paths
from tnp._flat import Arrays

_P = ParamSpec("_P")
_R = TypeVar("_R")
_F = TypeVar("_F", bound=Callable[..., Any])


class _Custom:
    """A function with a rule. Its arguments are trees, but for those at `nondiff_argnums`."""

    def __init__(self, fun: Callable[..., Any], nondiff_argnums: Sequence[int] = ()) -> None:
        if any(position < 0 for position in nondiff_argnums):
            raise ValueError(f"nondiff_argnums cannot count from the end, got {nondiff_argnums}")
        functools.update_wrapper(self, fun, updated=())
        self._fun, self._static = fun, sorted(nondiff_argnums)
        self._rules: tuple[Callable[..., Any], ...] = ()

    def __get__(self, instance: object, owner: type | None = None, /) -> Any:
        """On a method, the instance is the first argument."""
        return self if instance is None else types.MethodType(self, instance)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        name = type(self).__name__
        if not self._rules:
            raise AttributeError(f"{name}: give the function its rule first, with def{name[-3:]}")
        args = self._positional(args, kwargs)
        statics = [args[position] for position in self._static]
        arrays, structure = _flat.flatten(self._without_statics(args))
        flat = _flat.Flattened(
            lambda rest: _autograph.call(self._fun, *self._all(statics, rest)), structure
        )

        def rule(primals: Arrays, tangents: Arrays) -> tuple[Arrays, Arrays]:
            return self._rule(statics, _nodes.unflatten(structure, primals), tangents, flat.result)

        identity = id(self), structure, *map(id, statics)
        try:
            results, like = _core._with_jvp(
                name, identity, arrays, lambda x: (flat(x), flat.result), rule
            )
        except TypeError as error:
            _paths.name_leaf(error, "the rule's cotangents", structure)
            for root in "the rule's results", "the rule's tangents":
                _paths.name_leaf(error, root, getattr(flat, "result", _nodes.LEAF))
            raise
        assert isinstance(like, _nodes.Node)
        return _nodes.unflatten(like, results)

    def _rule(
        self, statics: list[Any], primals: Any, tangents: Arrays, result: _nodes.Node
    ) -> tuple[Arrays, Arrays]:
        raise NotImplementedError

    def _positional(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """A rule takes every argument by position, defaults included."""
        if not kwargs and not getattr(self._fun, "__defaults__", None):
            return args
        import inspect  # Slow to import, and seldom needed.

        bound = inspect.signature(self._fun).bind(*args, **kwargs)
        bound.apply_defaults()
        if bound.kwargs:
            raise TypeError(f"{type(self).__name__}: takes no keyword-only argument")
        return bound.args

    def _without_statics(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(value for position, value in enumerate(args) if position not in self._static)

    def _all(self, statics: list[Any], rest: Sequence[Any]) -> list[Any]:
        args = list(rest)
        for position, value in zip(self._static, statics, strict=True):
            args.insert(position, value)
        return args


class custom_jvp(_Custom):
    """A decorator that gives a function a derivative of its own, for both modes."""

    def defjvp(self, jvp: _F) -> _F:
        """`jvp(*nondiff, primals, tangents)` gives the result and its tangent.

        That must be linear in `tangents`. The rule may call the function itself.
        """
        self._rules = (jvp,)
        return jvp

    def _rule(
        self, statics: list[Any], primals: Any, tangents: Arrays, result: _nodes.Node
    ) -> tuple[Arrays, Arrays]:
        seeds = _nodes.unflatten(_nodes.flatten(primals)[1], tangents)
        value, tangent = _autograph.call(self._rules[0], *statics, primals, seeds)
        return (
            _flat.arrays_like(value, result, "custom_jvp: the rule's result"),
            _flat.arrays_like(tangent, result, "custom_jvp: the rule's tangent"),
        )


class custom_vjp(_Custom):
    """A decorator that gives a function a rule of its own for reverse mode."""

    def defvjp(self, fwd: Callable[..., Any], bwd: Callable[..., Any]) -> None:
        """`fwd(*args)` gives the result and any residuals.

        `bwd(*nondiff, residuals, cotangent)` gives a tuple with the cotangent of each other
        argument, or None for zero.
        """
        self._rules = fwd, bwd

    def _rule(
        self, statics: list[Any], primals: Any, tangents: Arrays, result: _nodes.Node
    ) -> tuple[Arrays, Arrays]:
        fwd, bwd = self._rules
        value, residuals = _autograph.call(fwd, *self._all(statics, primals))
        results = _flat.arrays_like(value, result, "custom_vjp: the result of fwd")

        def backward(kept: Any, cotangents: Arrays) -> Arrays:
            given = _autograph.call(bwd, *statics, kept, _nodes.unflatten(result, cotangents))
            if not isinstance(given, tuple | list) or len(given) != len(primals):
                raise TypeError(f"custom_vjp: bwd must return a tuple of {len(primals)} items")
            filled = _flat.filled(tuple(given), primals, _core.zeros_like)
            return _flat.arrays_like(
                filled, _nodes.flatten(primals)[1], "custom_vjp: the result of bwd"
            )

        def adjoint(transpose: Callable[[Any, Arrays], Arrays]) -> tuple[Arrays, Arrays]:
            bound = functools.partial(transpose, residuals)
            return results, _core._adjoint("custom_vjp", tangents, results, bound)

        # Only a traced `bwd` serves forward mode, and maps without a loop. One that reads its
        # cotangents has to wait for them, which an eager derivative can afford.
        try:
            return adjoint(backward)
        except _core.TracerError:
            if not _core._is_in_eager_rule():
                raise
        return adjoint(functools.partial(_on_values, backward, tangents))


def _on_values(
    backward: Callable[[Any, Arrays], Arrays], like: Arrays, residuals: Any, cotangents: Arrays
) -> Arrays:
    """`backward(residuals, cotangents)`, run in the backward pass. It gives arrays `like` those."""
    specs = [_core.Spec(x.shape, x.dtype) for x in like]
    arrays, rebuild = _callbacks.split((residuals, cotangents), _is_own_array)

    def bwd(*values: Any) -> Arrays:
        given = backward(*rebuild([_core.asarray(value) for value in values]))
        return _core._conform_cotangents("custom_vjp", given, specs)

    results: Arrays = _callbacks.pure_callback(bwd, specs, *arrays)
    return results


def _is_own_array(leaf: object) -> bool:
    return isinstance(leaf, _core.ndarray)


def checkpoint(fun: Callable[_P, _R]) -> Callable[_P, _R]:
    """`fun`, whose values reverse mode computes again instead of keeping them."""

    @functools.wraps(fun, updated=())
    def recomputed(*args: _P.args, **kwargs: _P.kwargs) -> Any:
        flat = _flat.Flattened(
            lambda _: _autograph.call(fun, *args, **kwargs), _nodes.flatten(None)[1]
        )
        return flat.rebuild(_core._checkpoint(lambda: flat([])))

    return recomputed
