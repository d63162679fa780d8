"""`function` and `jit`: decide which leaves of a call are traced, and which are static."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import types
import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    ParamSpec,
    Protocol,
    Self,
    TypeVar,
    overload,
)

import numpy as np

from tnp import _core, _flat, _nodes, _objects, _paths
from tnp._core import ndarray
from tnp.random import Generator

_P = ParamSpec("_P")
_Q = ParamSpec("_Q")
_R = TypeVar("_R")
_KEYWORDS = -1  # The position under which all keyword arguments arrive, as one dict.


def _is_array(leaf: object) -> bool:
    kind = type(leaf)
    return (hasattr(kind, "__array__") or hasattr(kind, "__dlpack__")) and not issubclass(
        kind, str | bytes
    )


def _with_examples(*arguments: Any) -> Any:
    """`arguments`, with an array in the place of each `Spec`."""
    leaves, structure = _nodes.flatten(arguments)
    return _nodes.unflatten(
        structure,
        [x._example() if isinstance(x, _core.Spec) else x for x in leaves],
    )


def _specs_in(name: str, input_signature: Sequence[Any]) -> list[_core.Spec]:
    leaves = _nodes.leaves(input_signature)
    if not isinstance(input_signature, list | tuple) or not all(
        isinstance(leaf, _core.Spec) for leaf in leaves
    ):
        raise TypeError(
            f"{name}: input_signature must be a list with a tnp.Spec, or a tree of them, for each "
            f"argument, got {input_signature!r}"
        )
    return leaves


def _is_instance(argument: object) -> bool:
    return not (
        _is_array(argument) or isinstance(argument, int | float | complex | list | tuple | dict)
    )


def _as_declared(argument: Any, declared: Any) -> Any:
    """`argument`, with an array for each number or list that stands where a `Spec` does."""
    if isinstance(declared, _core.Spec):
        return argument if _is_array(argument) else _core.asarray(argument, declared.dtype)
    leaves, structure = _nodes.flatten(argument)
    specs = _nodes.leaves(declared)
    if len(leaves) != len(specs) or all(map(_is_array, leaves)):
        return argument
    return _nodes.unflatten(structure, list(map(_as_declared, leaves, specs)))


def _goes_by_identity(leaf: object) -> bool:
    kind: Any = type(leaf)
    return kind.__eq__ is object.__eq__ and bool(kind.__weakrefoffset__)


def _static_key(leaf: object) -> Hashable:
    """Tells 1 from 1.0 and True, and 0.0 from -0.0. It keeps no plain object alive."""
    kind: Any = type(leaf)
    if isinstance(leaf, float | complex | np.inexact):
        return kind, repr(leaf)
    if isinstance(leaf, frozenset):
        return kind, frozenset(map(_static_key, leaf))
    if issubclass(kind, Generator):
        return (kind,)  # Any other one can take its place.
    if isinstance(leaf, types.MethodType):
        return _static_key(leaf.__self__), leaf.__func__
    return weakref.ref(leaf) if _goes_by_identity(leaf) else (kind, leaf)


class Function(_core._Compiled, Generic[_P, _R]):
    """What `function` and `jit` give: it is traced once for each signature, and then compiled."""

    def __init__(
        self,
        fn: Callable[_P, _R],
        static: frozenset[int | str] | None,
        input_signature: Sequence[Any] | None = None,
        reduce_retracing: bool = False,
        autograph: bool = True,
    ) -> None:
        """Numbers are static in the `static` positions and keywords; everywhere if it is None."""
        self.__name__: str = getattr(fn, "__name__", type(fn).__name__)
        specs = None if input_signature is None else _specs_in(self.__name__, input_signature)
        super().__init__(self.__name__, specs, bool(reduce_retracing))
        functools.update_wrapper(self, fn, updated=())
        self._fn: Callable[..., _R] = fn
        self._static = static
        self._input_signature = input_signature
        self._reduce_retracing, self._autograph = reduce_retracing, autograph
        # Why each loop that a trace has unrolled is no native one.
        self._unrolled: dict[Any, str] = {}
        self._instances: weakref.WeakKeyDictionary[Any, Function[_P, _R]]
        self._instances = weakref.WeakKeyDictionary()

    if TYPE_CHECKING:

        def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> _R: ...

    @overload
    def __get__(self, instance: None, owner: type, /) -> Self: ...
    @overload
    def __get__(
        self: Function[Concatenate[Any, _Q], _R], instance: object, owner: type, /
    ) -> Function[_Q, _R]: ...
    def __get__(self, instance: object, owner: type | None = None, /) -> Any:
        if instance is None:
            return self
        if not _goes_by_identity(instance):
            return _Method(self, instance)
        # An instance has traces of its own, which end when it does.
        if instance not in self._instances:
            self._instances.setdefault(instance, Function(*self._settings()))
        return _Method(self._instances[instance], instance)

    def _settings(self) -> tuple[Any, ...]:
        return (
            self._fn,
            self._static,
            self._input_signature,
            self._reduce_retracing,
            self._autograph,
        )

    def __reduce__(self) -> Any:
        """By name, as for a plain function, if a decorator has put it in the place of one."""
        name = getattr(self, "__qualname__", "")
        found: Any = sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        return name if found is self else (Function, self._settings())

    def clear_cache(self) -> None:
        """Forgets every trace and what it captured. A class's method does so for all instances."""
        super().clear_cache()
        self._unrolled.clear()
        for own in list(self._instances.values()):
            own.clear_cache()

    def ir(self, *args: Any, stage: str = "ndarray", locations: bool = False, **kwargs: Any) -> str:
        """The program for these arguments at one `stage`.

        The stages are "ndarray", "linalg", "llvm", "ptx" and "stablehlo". None needs a GPU.
        `locations` shows which file and line each operation comes from. A `Spec` can stand for an
        array.
        """
        call: Any = stage, bool(locations), *_with_examples(args, kwargs)
        try:
            return self._ir(*call)
        except RuntimeError:
            if stage != "stablehlo" or not self._autograph:
                raise
            # StableHLO has no extents that change with a loop's index, but unrolling fixes those.
            with contextlib.suppress(RuntimeError):
                return Function(self._fn, self._static, self._input_signature, autograph=False)._ir(
                    *call
                )
            raise

    def explain(self, *args: Any, **kwargs: Any) -> str:
        """Runs the function a few times, and gives a table of its kernels for people to read.

        The slowest comes first. Each has its time, its threads and vector lanes, the bytes that it
        moves, its source lines, and why it stores each intermediate array. Below it are the
        loops that were unrolled, and why.
        """
        from tnp._explanation import Explanation  # It needs modules that few programs do.

        table = self._explain(args, kwargs)
        loops = [
            f"unrolled {os.path.basename(file)}:{line}: {reason}"
            for (file, line), reason in sorted(self._unrolled.items())
        ]
        return Explanation("\n".join([table.rstrip("\n"), *loops, ""]) if loops else table)

    def export_to(
        self,
        path: str | os.PathLike[str],
        *args: Any,
        name: str = "",
        triple: str = "",
        cpu: str = "",
        **kwargs: Any,
    ) -> None:
        """Writes `path` with ".o" and with ".h": an object file and a C header, which need no tnp.

        The arguments' arrays only lend their shapes and dtypes, and a `Spec` can stand for one.
        Without arguments, it takes the `input_signature`. `name` is that of the C function,
        `triple` may be "aarch64-linux-gnu", and `cpu` a level such as "x86-64-v3".
        """
        if not args and not kwargs:
            args = tuple(self._input_signature or ())
        self._export_to(os.fsencode(path), name, triple, cpu, *_with_examples(args, kwargs))

    def _conform(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The arguments in the order of the `input_signature`, and with its dtypes."""
        specs = list(self._input_signature or ())
        # A method's signature leaves out `self`.
        is_method = bool(args) and _is_instance(args[0])
        if kwargs or len(args) - is_method < len(specs):
            import inspect  # Slow to import, and seldom needed.

            bound = inspect.signature(self._fn).bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
        if is_method and len(args) > len(specs):
            specs.insert(0, None)
        return (*map(_as_declared, args, specs), *args[len(specs) :]), kwargs

    def _flatten(self, position: int, argument: Any) -> tuple[list[Any], list[bool], Any]:
        """The leaves of one argument, whether each is traced, and its structure."""
        leaves, structure = _nodes.flatten(argument)
        parts = sorted(argument.items()) if position == _KEYWORDS else [(position, argument)]
        traced: list[bool] = []
        for name, part in parts:
            own = _nodes.leaves(part) if position == _KEYWORDS else leaves
            if self._static is None:
                traced += map(_is_array, own)
            elif name in self._static:
                traced += [_is_array(x) and not issubclass(type(x), np.generic) for x in own]
            else:
                traced += [
                    _is_array(leaf) or type(leaf) in (bool, int, float, complex) for leaf in own
                ]
        return leaves, traced, structure

    def _describe(
        self, position: int, argument: Any
    ) -> tuple[Hashable, list[ndarray], list[Generator]]:
        """For an argument that is no tnp array: all but its arrays, those, and its generators."""
        leaves, traced, structure = self._flatten(position, argument)
        pairs = list(zip(leaves, traced, strict=True))
        arrays = [_core._operand(leaf) for leaf, is_traced in pairs if is_traced]
        if structure.kind is None and arrays:
            return None, arrays, []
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
        return key, arrays, [leaf for leaf in leaves if isinstance(leaf, Generator)]

    def _static_objects(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[_objects.Named, _objects.Named]:
        """The static objects in a call: those that its signature fixes, and the others."""
        found: tuple[_objects.Named, _objects.Named] = [], []
        arguments: list[tuple[int | str, Any]] = [*enumerate(args), *sorted(kwargs.items())]
        for key, argument in arguments:
            if type(argument) is not ndarray:
                leaves, structure = _nodes.flatten(argument)
                static = [leaf for leaf in leaves if not _is_array(leaf)]
                name = key if isinstance(key, str) else _objects.parameter_name(self._fn, key)
                _objects.sort(name, [*static, *_objects.in_structure(structure)], *found)
        return found

    def _trace(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], arrays: list[ndarray], retrace: Any
    ) -> tuple[list[ndarray], Callable[[list[ndarray]], Any] | None]:
        """Calls the function on `arrays`. Gives its arrays, and what builds its result of them."""
        remaining = iter(arrays)

        def substitute(position: int, argument: Any) -> Any:
            leaves, traced, structure = self._flatten(position, argument)
            pairs = zip(leaves, traced, strict=True)
            return _nodes.unflatten(
                structure, [next(remaining) if t else leaf for leaf, t in pairs]
            )

        positional = [substitute(*numbered) for numbered in enumerate(args)]
        named = substitute(_KEYWORDS, kwargs)
        _paths.name_arguments(self._fn, arrays, (positional, named), (args, kwargs))
        from tnp._autograph.tracing import trace  # Eager code does not need it.

        settings = bool(self._autograph), retrace, self._unrolled
        run = functools.partial(trace, self.__name__, self._fn, (positional, named), *settings)
        leaves, structure = _nodes.flatten(_core._watch(self._fn, run))
        rebuild = functools.partial(_nodes.unflatten, structure) if structure.kind else None
        return _flat.operands(leaves, structure), rebuild


class _Decorator(Protocol):
    def __call__(self, fn: Callable[_P, _R], /) -> Function[_P, _R]: ...


class _Method(functools.partial[Any]):
    """A `Function` bound to an instance."""

    def __init__(self, function: Function[..., Any], instance: object) -> None:
        self.__doc__ = function.__doc__
        self.__wrapped__ = types.MethodType(function._fn, instance)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Method) and self.__wrapped__ == other.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def ir(self, *args: Any, **kwargs: Any) -> Any:
        return self.func.ir(*self.args, *args, **kwargs)  # type: ignore[attr-defined]

    def explain(self, *args: Any, **kwargs: Any) -> Any:
        return self.func.explain(*self.args, *args, **kwargs)  # type: ignore[attr-defined]

    def export_to(self, path: Any, *args: Any, **kwargs: Any) -> Any:
        return self.func.export_to(path, *self.args, *args, **kwargs)  # type: ignore[attr-defined]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.func, name)


@overload
def function(
    func: Callable[_P, _R],
    input_signature: Sequence[Any] | None = None,
    *,
    reduce_retracing: bool = False,
    autograph: bool = True,
) -> Function[_P, _R]: ...
@overload
def function(
    *,
    input_signature: Sequence[Any] | None = None,
    reduce_retracing: bool = False,
    autograph: bool = True,
) -> _Decorator: ...
def function(
    func: Callable[..., Any] | None = None,
    input_signature: Sequence[Any] | None = None,
    *,
    reduce_retracing: bool = False,
    autograph: bool = True,
) -> Any:
    """Compiles `func`, whose arguments and result are trees. It can decorate a method.

    It is traced once for each signature: the trees' structure, each array's shape and dtype, and
    the exact value of everything else, Python numbers included. Each call sees the current value of
    the globals, closures and attributes that it reads. A new tnp array there needs no new trace.

    `input_signature` has a `Spec`, or a tree of them, for each argument. One trace serves all
    extents of its open axes. `reduce_retracing` opens each axis whose extent has changed
    between calls.

    With `autograph`, Python's own `if`, `for` and `while` compile, also in the functions that it
    calls. Without, a traced condition is an error, and every loop is unrolled.
    """
    if func is None:
        return lambda later: Function(later, None, input_signature, reduce_retracing, autograph)
    return Function(func, None, input_signature, reduce_retracing, autograph)


def _by_position_and_name(
    fn: Callable[..., Any], static: frozenset[int | str]
) -> frozenset[int | str]:
    """An argument is static whether it is passed by position or by name."""
    import inspect  # Slow to import, and seldom needed.

    try:
        parameters = inspect.signature(fn).parameters
    except ValueError:  # A builtin that declares none.
        return static
    kinds = {parameter.kind for parameter in parameters.values()}
    ordered = [name for name, p in parameters.items() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    both = set(static)
    for given in static:
        if isinstance(given, str):
            exists = given in parameters or inspect.Parameter.VAR_KEYWORD in kinds
            both.update([ordered.index(given)] if given in ordered else [])
        elif exists := -len(ordered) <= given < len(ordered):
            both.update([given % len(ordered), ordered[given]])
        else:
            exists = given >= 0 and inspect.Parameter.VAR_POSITIONAL in kinds
        if not exists:
            raise ValueError(f"jit: the function has no parameter {given!r} to make static")
    return frozenset(both - {_KEYWORDS})


@overload
def jit(
    fn: Callable[_P, _R],
    static_argnums: int | Iterable[int] = (),
    static_argnames: str | Iterable[str] = (),
    *,
    reduce_retracing: bool = False,
    autograph: bool = True,
) -> Function[_P, _R]: ...
@overload
def jit(
    *,
    static_argnums: int | Iterable[int] = (),
    static_argnames: str | Iterable[str] = (),
    reduce_retracing: bool = False,
    autograph: bool = True,
) -> _Decorator: ...
def jit(
    fn: Callable[..., Any] | None = None,
    static_argnums: int | Iterable[int] = (),
    static_argnames: str | Iterable[str] = (),
    *,
    reduce_retracing: bool = False,
    autograph: bool = True,
) -> Any:
    """Like `function`, but Python numbers are traced, except in the arguments that are named.

    Without `fn` it gives a decorator: `@jit(static_argnums=0)`.
    """
    if fn is None:
        return lambda later: jit(
            later,
            static_argnums,
            static_argnames,
            reduce_retracing=reduce_retracing,
            autograph=autograph,
        )
    positions = [static_argnums] if isinstance(static_argnums, int) else list(static_argnums)
    names = [static_argnames] if isinstance(static_argnames, str) else list(static_argnames)
    static: frozenset[int | str] = frozenset([*positions, *names])
    return Function(
        fn,
        _by_position_and_name(fn, static) if static else static,
        None,
        reduce_retracing,
        autograph,
    )
