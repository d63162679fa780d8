"""NumPy's ways to apply a function to the parts of an array."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from tnp import _autograph, _core
from tnp._core import ndarray
from tnp._purity import is_pure


def _giving_an_array(fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Callable[..., ndarray]:
    return lambda *first: _core._owned(_autograph.call(fn, *first, *args, **kwargs))


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: ArrayLike, *args: Any, **kwargs: Any
) -> ndarray:
    """The results of `func1d` on each vector along `axis`. It is mapped as by `vectorize`."""
    on_one = _giving_an_array(func1d, *args, **kwargs)
    return _core._apply_along_axis(on_one, axis, arr, is_pure(func1d, args, kwargs))


def apply_over_axes(func: Callable[..., Any], a: ArrayLike, axes: int | Sequence[int]) -> ndarray:
    """`a = func(a, axis)` for each of `axes`. An axis that it drops comes back with extent 1."""
    return _core._apply_over_axes(_giving_an_array(func), a, axes)


def fromfunction(
    function: Callable[..., Any], shape: Sequence[int], *, dtype: DTypeLike = float, **kwargs: Any
) -> Any:
    """`function` of the coordinates of each element of `shape`, an array for each axis."""
    return function(*_core.indices(shape, dtype), **kwargs)


def mask_indices(n: int, mask_func: Callable[..., Any], k: int = 0) -> tuple[ndarray, ...]:
    """The index of what `mask_func(matrix, k)` keeps of `n` rows and columns."""
    return _core._mask_indices(n, _giving_an_array(mask_func), k)


def piecewise(
    x: ArrayLike, condlist: Any, funclist: Iterable[Any], *args: Any, **kwargs: Any
) -> ndarray:
    """For each element, the function or the number of the last condition that holds.

    One more is for where none does. Each function gets the elements for which its condition holds.
    If that is traced, it gets all, and must then work element by element.
    """
    listed = isinstance(condlist, list | tuple) and _core.ndim(condlist[0]) >= min(_core.ndim(x), 1)
    pieces = [
        _giving_an_array(f, *args, **kwargs) if callable(f) else _giving_an_array(lambda _, c: c, f)
        for f in funclist
    ]
    several = listed or _core.ndim(condlist) > _core.ndim(x)
    return _core._piecewise(x, condlist if several else [condlist], pieces)


def _as_python_numbers(x: ndarray) -> ndarray:
    if x.dtype == "uint64":
        return x
    wide = "complex128" if x.dtype.kind == "c" else "int64" if x.dtype.kind in "biu" else "float64"
    return x.astype(wide, copy=False)


def _narrowed(y: ndarray, like: ndarray) -> ndarray:
    """`y` in the dtype of `like`, unless that would cut off fractions or imaginary parts."""
    fits = y.dtype.kind in "biu" or _core.can_cast(y.dtype, like.dtype, "same_kind")
    return y.astype(like.dtype, copy=False) if fits else y


class vectorize:
    """`pyfunc`, broadcast over the elements of its arguments, but for those that are `excluded`.

    With a `signature` such as "(m,n),(n)->(m)", it is broadcast over their leading axes. It is
    mapped as by `vmap`, or called for each element if it reads values or may have side effects.
    `otypes` are the dtypes of its results. Without `pyfunc`, this is a decorator.
    """

    def __init__(
        self,
        pyfunc: Callable[..., Any] | None = None,
        otypes: str | Sequence[DTypeLike] | None = None,
        doc: str | None = None,
        excluded: Collection[int | str] | None = None,
        cache: bool = False,
        signature: str | None = None,
    ) -> None:
        self.pyfunc, self.otypes, self.signature = pyfunc, otypes, signature
        self.excluded, self.cache = set(excluded or ()), cache
        if pyfunc is not None:
            functools.update_wrapper(self, pyfunc, updated=())
        self.__doc__ = doc or self.__doc__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if (pyfunc := self.pyfunc) is None:
            return vectorize(args[0], self.otypes, None, self.excluded, self.cache, self.signature)
        given: dict[Any, Any] = {**dict(enumerate(args)), **kwargs}
        mapped = [key for key in given if key not in self.excluded]

        def on_one(elements: Sequence[ndarray]) -> list[ndarray]:
            own = given | dict(zip(mapped, elements, strict=True))
            positional = [own.pop(position) for position in range(len(args))]
            result = _autograph.call(pyfunc, *positional, **own)
            return [_core._owned(y) for y in (result if isinstance(result, tuple) else (result,))]

        arrays = [_core.asarray(given[key]) for key in mapped]
        pure = is_pure(pyfunc, [given[key] for key in given if key in self.excluded])
        # NumPy passes Python's numbers, which are wide. It finds the results' dtypes by one more
        # call, on its own scalars, and the calls after that show its effects.
        wide = arrays if self.signature else [_as_python_numbers(x) for x in arrays]
        is_narrow = any(x is not y for x, y in zip(arrays, wide, strict=True))
        needs_a_probe = is_narrow if pure else not (self.cache or self.signature)
        probed = []
        if self.otypes is None and needs_a_probe and arrays and all(x.size for x in arrays):
            probed = on_one([x[(0,) * x.ndim] for x in arrays])
        results = _core._map_elements(on_one, wide, self.signature or "", pure)
        if self.otypes is not None:
            results = tuple(y.astype(t) for y, t in zip(results, self.otypes, strict=True))
        elif probed and is_narrow:
            results = tuple(map(_narrowed, results, probed))
        return results[0] if len(results) == 1 else results


def frompyfunc(
    func: Callable[..., Any], /, nin: int, nout: int, *, identity: complex | None = None
) -> _core.ufunc:
    """A ufunc that applies `func`, of `nin` elements and `nout` results, as `vectorize` does.

    Its results are arrays of numbers, where NumPy's hold objects.
    """
    mapped = vectorize(func, cache=True)

    def on_arrays(operands: Sequence[ndarray]) -> list[ndarray]:
        # The methods of a ufunc call it on one element after another.
        results = (mapped if any(x.ndim for x in operands) else func)(*operands)
        return [_core.asarray(y) for y in (results if nout > 1 else [results])]

    name = f"{getattr(func, '__name__', '?')} (vectorized)"
    made = _core._make_ufunc(name, on_arrays, nin, nout, identity)
    # This tells `is_pure` what it calls.
    vars(made)["__wrapped__"] = func
    return made
