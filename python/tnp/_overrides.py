"""Runs tnp's function in the place of NumPy's, for arrays that are recorded or written to."""

import dis
import functools
import inspect
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

import tnp

_Args = tuple[Any, ...]
_Keywords = dict[str, Any]

_OPERATOR_NAMES = [
    "add", "subtract", "multiply", "divide", "floor_divide", "remainder", "divmod", "power",
    "matmul", "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift",
    "less", "less_equal", "equal", "not_equal", "greater", "greater_equal",
]  # fmt: skip
# The ufuncs behind Python's binary operators, with tnp's function for each.
OPERATORS = {getattr(np, name): getattr(tnp, name) for name in _OPERATOR_NAMES}

_MODULES = {
    "numpy": tnp,
    "numpy.fft": tnp.fft,
    "numpy.linalg": tnp.linalg,
    "scipy.special": tnp.special,
}

# The functions that write to their first argument, with the name of that.
_WRITERS: dict[Callable[..., Any], str] = {
    np.copyto: "dst",
    np.fill_diagonal: "a",
    np.nan_to_num: "x",
    np.place: "arr",
    np.put: "a",
    np.put_along_axis: "arr",
    np.putmask: "a",
}


@functools.cache
def written_parameter(function: Callable[..., Any]) -> tuple[str, int]:
    """The name and the position of the parameter that `function` may write to."""
    if function in _WRITERS:
        return _WRITERS[function], 0
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Before NumPy 2.4, its C functions have no signature.
        return "out", sys.maxsize
    positional = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    return "out", positional.index("out") if "out" in positional else sys.maxsize


def counterpart(function: Any) -> Any:
    name = getattr(function, "__name__", "")
    for theirs, ours in _MODULES.items():
        if getattr(sys.modules.get(theirs), name, None) is function:
            return getattr(ours, "digamma" if name == "psi" else name, None)
    return None


@functools.lru_cache(256)
def _discards_result(code: types.CodeType, call: int) -> bool:
    """Whether the call at that offset is a statement."""
    following = (step for step in dis.get_instructions(code) if step.offset > call)
    return next(step for step in following if step.opname != "CALL").opname == "POP_TOP"


def _needs_a_write(target: np.ndarray, caller: types.FrameType) -> bool:
    """Whether it is certain that rebinding a name would leave the update where nobody sees it."""
    # The view and this call hold one reference each.
    is_view_of_another = target.base is not None and sys.getrefcount(target.base) > 2
    return is_view_of_another or _discards_result(caller.f_code, caller.f_lasti)


def _in_place(ufunc: np.ufunc, target: np.ndarray, operand: Any) -> tnp.ndarray:
    """What `target += operand` and its kin would leave in `target`. Python rebinds the name."""
    result: tnp.ndarray = OPERATORS[ufunc](target, operand)
    if result.shape != target.shape:
        raise ValueError(f"{ufunc.__name__}: a result of {result.shape} cannot be {target.shape}")
    if not tnp.can_cast(result.dtype, target.dtype, "same_kind"):
        raise TypeError(f"{ufunc.__name__}: a result of {result.dtype} cannot be {target.dtype}")
    return result.astype(target.dtype)


def _targets(function: Any, args: _Args, kwargs: _Keywords, written: Any) -> list[Any]:
    """The arrays that the call writes to."""
    if function is np.nan_to_num and kwargs.get("copy", (*args, True, True)[1]):
        return []
    return [x for x in (written if isinstance(written, tuple) else [written]) if x is not None]


def _call_own(own: Any, method: str, args: _Args, kwargs: _Keywords) -> Any:
    if not isinstance(own, tnp.ufunc) and isinstance(out := kwargs.get("out"), tuple):
        kwargs = kwargs | {"out": out[0]}
    if isinstance(own, tnp.ufunc) or method == "__call__":
        return getattr(own, method)(*args, **kwargs)
    if method != "outer":
        return NotImplemented
    rows, columns = map(tnp.asarray, args)
    return own(rows.reshape(rows.shape + (1,) * columns.ndim), columns, **kwargs)


def call(function: Any, method: str, args: _Args, kwargs: _Keywords, written: Any) -> Any:
    """tnp's result for `function.method(*args, **kwargs)`, or NotImplemented if it has none."""
    targets = _targets(function, args, kwargs, written)
    if not all(isinstance(target, tnp.ndarray) for target in targets):
        # NumPy's `@=` adds `axes`.
        is_operator = method == "__call__" and function in OPERATORS
        if is_operator and targets[0] is args[0] and kwargs.keys() <= {"out", "axes"}:
            result = _in_place(function, *args)
            return NotImplemented if _needs_a_write(args[0], sys._getframe(1)) else result
        return NotImplemented
    own = counterpart(function)
    return NotImplemented if own is None else _call_own(own, method, args, kwargs)


def write(function: Any, method: str, args: _Args, kwargs: _Keywords, written: Any) -> Any:
    """`function.method(*args, **kwargs)`, which may write to tnp's arrays, and reads none that is
    recorded."""
    targets = _targets(function, args, kwargs, written)
    own = counterpart(function)
    if targets and (isinstance(own, tnp.ufunc) or function in _WRITERS):
        return _call_own(own, method, args, kwargs)
    # Otherwise NumPy's function writes to copies, which then go back.
    ours = [x for x in targets or [written] if isinstance(x, tnp.ndarray)]
    copies = [np.array(x) for x in ours]

    def swapped(value: Any, old: list[Any], new: list[Any]) -> Any:
        if type(value) is tuple:
            return tuple(swapped(item, old, new) for item in value)
        return next((y for x, y in zip(old, new, strict=True) if x is value), value)

    keywords = {name: swapped(value, ours, copies) for name, value in kwargs.items()}
    result = getattr(function, method)(*swapped(args, ours, copies), **keywords)
    for target, copy in zip(ours, copies, strict=True) if targets else []:
        target[...] = copy
    return swapped(result, copies, ours)
