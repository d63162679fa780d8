"""Runs tnp's function in the place of NumPy's, for arrays that are traced or differentiated."""

import dis
import functools
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

import tnp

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

_METHODS: dict[tuple[np.ufunc, str], Callable[..., Any]] = {
    (np.add, "reduce"): tnp.sum,
    (np.multiply, "reduce"): tnp.prod,
    (np.maximum, "reduce"): tnp.max,
    (np.minimum, "reduce"): tnp.min,
    (np.logical_and, "reduce"): tnp.all,
    (np.logical_or, "reduce"): tnp.any,
    (np.add, "accumulate"): tnp.cumsum,
    (np.multiply, "accumulate"): tnp.cumprod,
}


def _counterpart(function: Any) -> Any:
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


def call(function: Any, method: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """tnp's result for `function.method(*args, **kwargs)`, or NotImplemented if it has none."""
    if (out := kwargs.get("out")) is not None:
        # NumPy's `@=` adds `axes`.
        is_operator = method == "__call__" and function in OPERATORS
        if is_operator and out[0] is args[0] and kwargs.keys() <= {"out", "axes"}:
            result = _in_place(function, *args)
            return NotImplemented if _needs_a_write(args[0], sys._getframe(1)) else result
        return NotImplemented
    if along_an_axis := _METHODS.get((function, method)):
        return along_an_axis(*args, **{"axis": 0, **kwargs})
    if (own := _counterpart(function)) is None:
        return NotImplemented
    if method == "outer":
        rows, columns = map(tnp.asarray, args)
        return own(rows.reshape(rows.shape + (1,) * columns.ndim), columns, **kwargs)
    return own(*args, **kwargs) if method == "__call__" else NotImplemented
