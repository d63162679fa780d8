"""The names of `numpy.typing`, for annotations."""

import typing as _typing

from numpy.typing import ArrayLike as ArrayLike
from numpy.typing import DTypeLike as DTypeLike

from tnp import _core

if _typing.TYPE_CHECKING:
    from typing_extensions import TypeAliasType as _TypeAliasType

    # The class of tnp's arrays does not say what their dtype is, so a checker drops the argument.
    _Element = _typing.TypeVar("_Element")
    NDArray = _TypeAliasType("NDArray", _core.ndarray, type_params=(_Element,))
else:
    NDArray = _core.ndarray
