"""Calls Python from a program as it runs: `pure_callback`, and what `tnp.debug` is made of."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from tnp import _core, _nodes
from tnp._core import Spec, ndarray
from tnp._function import _is_array

_ARRAY = object()  # Marks the place of an array among the leaves.
# Each function that programs can call, by the stand-in that libtnp holds for it.
_functions: weakref.WeakKeyDictionary[object, object] = weakref.WeakKeyDictionary()


def _stand_in(f: Callable[..., object]) -> Callable[..., object]:
    """Calls `f`, which lives as long as the result does, though that does not refer to it.

    The collector cannot see libtnp's references. One from a trace to a function, and so to the
    globals that hold the trace, would keep those from being finalized at exit: a log file among
    them would never be flushed.
    """
    _core._note_kept(f)
    stand_in = functools.partial(weakref.proxy(f))
    _functions[stand_in] = f
    return stand_in


def split(
    tree: Any, is_array: Callable[[Any], bool] = _is_array
) -> tuple[list[ndarray], Callable[[Sequence[Any]], Any]]:
    """The arrays of `tree`, and what builds it again around others. That holds none of them."""
    leaves, structure = _nodes.flatten(tree)
    others = [_ARRAY if is_array(leaf) else leaf for leaf in leaves]

    def rebuild(arrays: Sequence[Any]) -> Any:
        remaining = iter(arrays)
        return _nodes.unflatten(structure, [next(remaining) if x is _ARRAY else x for x in others])

    return [_core._operand(leaf) for leaf in leaves if is_array(leaf)], rebuild


def _name_of(caller: str, f: object) -> str:
    if not callable(f):
        raise TypeError(f"{caller}: needs a function first, got {type(f).__name__}")
    return str(getattr(f, "__name__", "") or type(f).__name__)


def _spec_of(leaf: Any) -> Spec:
    if not (hasattr(leaf, "shape") and hasattr(leaf, "dtype")) or isinstance(leaf, type):
        raise TypeError(
            f"pure_callback: result_specs must be a tree of specs or of arrays, got {leaf!r} "
            "in it; write tnp.Spec(shape, dtype)"
        )
    return Spec(leaf.shape, leaf.dtype)


def _as_result(value: Any, spec: Spec, name: str, position: int) -> np.ndarray[Any, Any]:
    """`value` as a row-major array of `spec`. A Python number adapts, as it does in arithmetic."""
    dtype, shape = spec.dtype, spec.shape
    is_weak = (
        type(value) in (bool, int, float, complex) and _core.result_type(value, dtype) == dtype
    )
    array = np.asarray(value, dtype if is_weak else None, order="C")
    if array.dtype == dtype and array.shape == shape:
        return array
    got = f"{array.dtype}{array.shape}" if array.dtype != object else type(value).__name__
    kind, remedy = (TypeError, "astype") if array.dtype != dtype else (ValueError, "reshape")
    raise kind(
        f"pure_callback: result {position} of {name} must be {dtype}{shape}, got {got}; "
        f"convert it with {remedy}, or change result_specs"
    )


def pure_callback(
    f: Callable[..., Any],
    result_specs: Any,
    /,
    *args: Any,
    vmap_method: Literal["sequential", "broadcast_all"] = "sequential",
    **kwargs: Any,
) -> Any:
    """`f(*args, **kwargs)` on NumPy arrays, computed when the program runs, eager or compiled.

    The arguments are trees. `f` gets copies of their arrays, and all other leaves as they are.
    `result_specs` is a tree like its result, with a `Spec` or an example for each array.

    `f` must be pure: a call may be dropped or repeated. `custom_jvp` and `custom_vjp` give it a
    derivative. A map calls it for each row; or with `vmap_method="broadcast_all"` once, with a
    leading axis on all its arrays and results.
    """
    name = _name_of("pure_callback", f)
    if vmap_method not in ("sequential", "broadcast_all"):
        raise ValueError(
            f'pure_callback: vmap_method must be "sequential" or "broadcast_all", '
            f"got {vmap_method!r}"
        )
    examples, structure = _nodes.flatten(result_specs)
    arrays, rebuild = split((args, kwargs))

    def on_values(values: Sequence[Any], specs: Sequence[Spec]) -> list[Any]:
        positional, named = rebuild(values)
        result = f(*positional, **named)
        leaves = _nodes.leaves_like(result, structure)
        if leaves is None:
            raise TypeError(
                f"pure_callback: {name} must return {structure}, as result_specs says, "
                f"got {_nodes.flatten(result)[1]}"
            )
        return [_as_result(leaves[i], spec, name, i) for i, spec in enumerate(specs)]

    specs = [_spec_of(example) for example in examples]
    takes_batch = vmap_method == "broadcast_all"
    results = _core._call_back(name, _stand_in(on_values), arrays, specs, takes_batch=takes_batch)
    return _nodes.unflatten(structure, results)


def observe(name: str, f: Callable[..., object], args: Any, kwargs: Any) -> None:
    """Has the program call `f` with NumPy's arrays, each time that it gets here."""
    _name_of(name, f)
    arrays, rebuild = split((args, kwargs))

    def on_values(values: Sequence[Any], _: object) -> list[Any]:
        positional, named = rebuild(values)
        f(*positional, **named)
        return []

    _core._call_back(name, _stand_in(on_values), arrays, [], is_observer=True)
