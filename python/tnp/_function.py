"""`function` and `jit`: decide which leaves of a call are traced, and which are static."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from tnp import _core, tree
from tnp._core import ndarray

_P = ParamSpec("_P")
_Q = ParamSpec("_Q")
_R = TypeVar("_R")
_KEYWORDS = -1  # The position under which all keyword arguments arrive, as one dict.


def _is_array(leaf: object) -> bool:
    kind = type(leaf)
    return hasattr(kind, "__array__") and not issubclass(kind, str | bytes)


def _static_key(leaf: object) -> Hashable:
    """Tells 1 from 1.0 and True, and 0.0 from -0.0."""
    kind: Any = type(leaf)
    if isinstance(leaf, float | complex):
        return kind, repr(leaf)
    if kind.__eq__ is object.__eq__ and kind.__weakrefoffset__:
        # A trace must not keep alive the instance of a method.
        return weakref.ref(leaf)
    return kind, leaf


class Function(_core._Compiled, Generic[_P, _R]):
    """A function that is traced once for each signature, and runs as compiled code."""

    def __init__(self, fn: Callable[_P, _R], static: frozenset[int | str] | None) -> None:
        """Numbers are static in the `static` positions and keywords; everywhere if it is None."""
        self.__name__: str = getattr(fn, "__name__", type(fn).__name__)
        super().__init__(self.__name__)
        functools.update_wrapper(self, fn, updated=())
        self._fn: Callable[..., _R] = fn
        self._static = static

    if TYPE_CHECKING:

        def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...

    @overload
    def __get__(self, instance: None, owner: type, /) -> Self: ...
    @overload
    def __get__(
        self: Function[Concatenate[Any, _Q], _R], instance: object, owner: type, /
    ) -> Function[_Q, _R]: ...
    def __get__(self, instance: object, owner: type | None = None, /) -> Any:
        return self if instance is None else _Method(self, instance)

    def ir(self, *args: Any, stage: str = "ndarray", **kwargs: Any) -> str:
        """The program for these arguments at one `stage`: "ndarray", "linalg" or "llvm"."""
        return self._ir(stage, args, kwargs)

    def _flatten(self, position: int, argument: Any) -> tuple[list[Any], list[bool], Any]:
        """The leaves of one argument, whether each is traced, and its structure."""
        leaves, structure = tree.flatten(argument)
        parts = sorted(argument.items()) if position == _KEYWORDS else [(position, argument)]
        traced: list[bool] = []
        for name, part in parts:
            numbers = self._static is not None and name not in self._static
            traced += [
                _is_array(leaf) or (numbers and type(leaf) in (bool, int, float))
                for leaf in (tree.leaves(part) if position == _KEYWORDS else leaves)
            ]
        return leaves, traced, structure

    def _describe(self, position: int, argument: Any) -> tuple[Hashable, list[ndarray]]:
        """All but the arrays of an argument that is no tnp array, and those arrays."""
        leaves, traced, structure = self._flatten(position, argument)
        pairs = list(zip(leaves, traced, strict=True))
        arrays = [_core._operand(leaf) for leaf, is_traced in pairs if is_traced]
        if structure.kind is None and arrays:
            return None, arrays
        statics = tuple([None if is_traced else _static_key(leaf) for leaf, is_traced in pairs])
        key = (position == _KEYWORDS, structure, statics)
        try:
            hash(key)
        except TypeError as error:
            where = "a keyword argument" if position == _KEYWORDS else f"argument {position}"
            raise TypeError(
                f"{self.__name__}: {where} holds a value that is neither an array nor hashable "
                f"({error}); register its class with tnp.tree.register"
            ) from None
        return key, arrays

    def _trace(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], arrays: list[ndarray]
    ) -> tuple[list[ndarray], Callable[[list[ndarray]], Any] | None]:
        """Calls the function on `arrays`. Gives its arrays, and what builds its result of them."""
        remaining = iter(arrays)

        def substitute(position: int, argument: Any) -> Any:
            leaves, traced, structure = self._flatten(position, argument)
            pairs = zip(leaves, traced, strict=True)
            return tree.unflatten(structure, [next(remaining) if t else leaf for leaf, t in pairs])

        positional = [substitute(*numbered) for numbered in enumerate(args)]
        leaves, structure = tree.flatten(self._fn(*positional, **substitute(_KEYWORDS, kwargs)))
        rebuild = functools.partial(tree.unflatten, structure) if structure.kind else None
        return [_core._operand(leaf) for leaf in leaves], rebuild


class _Method(functools.partial[Any]):
    """A `Function` bound to an instance. All instances share its traces' table."""

    def ir(self, *args: Any, **kwargs: Any) -> Any:
        return self.func.ir(*self.args, *args, **kwargs)  # type: ignore[attr-defined]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.func, name)


def function(fn: Callable[_P, _R]) -> Function[_P, _R]:
    """Compiles `fn`, whose arguments and result are trees. It can decorate a method.

    `fn` is traced once for each signature: the trees' structure, each array's shape and dtype, and
    the exact value of everything else, Python numbers included. Arrays that it closes over are
    captured as they are at that time.
    """
    return Function(fn, None)


def jit(
    fn: Callable[_P, _R],
    static_argnums: int | Iterable[int] = (),
    static_argnames: str | Iterable[str] = (),
) -> Function[_P, _R]:
    """Like `function`, but Python numbers are traced, except in the arguments that are named."""
    positions = [static_argnums] if isinstance(static_argnums, int) else list(static_argnums)
    names = [static_argnames] if isinstance(static_argnames, str) else list(static_argnames)
    static: set[int | str] = {*positions, *names}
    if static:
        import inspect  # Slow to import, and seldom needed.

        # An argument is static whether it is passed by position or by name.
        parameters = inspect.signature(fn).parameters.values()
        ordered = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
        for position, name in enumerate(ordered):
            if static & {position, position - len(ordered), name}:
                static |= {position, name}
    return Function(fn, frozenset(static))
