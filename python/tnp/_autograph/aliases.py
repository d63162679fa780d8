"""Finds which arrays the results of a native branch or loop may be.

After `b = a if c else a + 1`, a write to `b` must show in `a` where `c` held. Native code passes on
values, so each possible alias becomes a flag that is passed on too, and then a link in the trace.
"""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tnp import _core
from tnp._autograph import effects, numbers
from tnp._autograph.snapshots import Path
from tnp._autograph.state import state
from tnp._autograph.variables import is_array
from tnp._core import ndarray


@dataclasses.dataclass(frozen=True)
class Outer:
    """An array from before the branch or the loop. Without one, it is NumPy's."""

    key: object = None
    array: ndarray | None = dataclasses.field(default=None, compare=False)


class Link(NamedTuple):
    """Says that the leaf at `path` is `source`; or unless `is_whole`, some view of it."""

    path: Path
    source: Path | Outer
    is_whole: bool


Flags = dict[Link, Any]
# When an array lies in each storage, and whether it is all of that. An inner one goes by its id.
_Origins = dict[tuple[Outer | int, bool], Any]


def _both(a: Any, b: Any) -> Any:
    return b if a is True else a if b is True else a & b


def _add(flags: dict[Any, Any], key: object, flag: Any) -> None:
    known = flags.get(key)
    flags[key] = flag if known is None else True if known is True or flag is True else known | flag


def _origins(x: ndarray, found: dict[int, _Origins]) -> _Origins:
    if id(x) in found:
        return found[id(x)]
    outer, storage = _core._outer_array(x), _core._storage_id(x)
    if outer is x:
        return {(Outer(id(x), x), True): True}
    if storage in state.tables:
        return {(Outer(), False): True}
    if outer is not None:
        has_root = type(x.base) is ndarray and _core._outer_array(x.base) is x.base
        return {(Outer(("part", storage), x.base if has_root else outer), False): True}
    is_all = x.base is None
    origins: _Origins = {(storage, is_all): True}
    for flag, source, is_whole in state.links.get(storage, ()):
        for (origin, is_wholly), inner in _origins(source, found).items():
            _add(origins, (origin, is_all and is_whole and is_wholly), _both(flag, inner))
    found[id(x)] = origins
    return origins


def _of_numpy(leaves: dict[Path, Any]) -> Flags:
    shared = [p for p, x in leaves.items() if type(x) is np.ndarray and not effects.is_fresh(x)]
    return {Link(path, Outer(), False): True for path in shared}


def before_body(leaves: dict[Path, Any]) -> Flags:
    """Those of `leaves` from outside, which are themselves."""
    arrays = {path: x for path, x in leaves.items() if is_array(x)}
    return _of_numpy(leaves) | {Link(p, Outer(id(x), x), True): True for p, x in arrays.items()}


def after_body(leaves: dict[Path, Any]) -> Flags:
    """Those of the `leaves` that a body ends with."""
    flags = _of_numpy(leaves)
    found: dict[int, _Origins] = {}
    users: dict[int, list[tuple[Path, bool, Any]]] = {}
    for path, x in sorted(leaves.items(), key=lambda item: item[0]):
        for (origin, is_whole), flag in _origins(x, found).items() if is_array(x) else ():
            if isinstance(origin, Outer):
                _add(flags, Link(path, origin, is_whole), flag)
                continue
            for other, is_all, when in users.setdefault(origin, []):
                if other != path:
                    is_same = (is_whole and is_all) or leaves[other] is x
                    _add(flags, Link(path, other, is_same), _both(flag, when))
            users[origin].append((path, is_whole, flag))
    return flags


def note_choice(results: dict[Path, ndarray], sides: list[dict[Path, Any]]) -> None:
    arrays = {path: x for path, x in results.items() if is_array(x)}
    options = [{id(x): side.get(path) for path, x in arrays.items()} for side in sides]
    state.choices |= {id(x): (x, options) for x in arrays.values()}


def ways(arrays: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """What `arrays` are on each path through the branches that have given them."""
    chosen = next((state.choices[id(x)] for x in arrays.values() if id(x) in state.choices), None)
    if chosen is None:
        yield arrays
        return
    for option in chosen[1]:
        yield from ways({name: option.get(id(x), x) for name, x in arrays.items()})


def position_of(x: Any, outer: list[ndarray]) -> Any:
    """Which of the `outer` arrays `x` is, which may be traced."""
    origins, found = _origins(x, {}) if is_array(x) else {}, 0
    for position, array in enumerate(outer):
        if (flag := origins.get((Outer(id(array)), True))) is not None:
            found = position if flag is True else numbers.selected(flag, position, found)
    return found


def connect(link: Link, flag: ndarray, leaves: dict[Path, Any], is_whole: bool) -> None:
    """Makes `link` hold between `leaves` of the present trace."""
    source = link.source.array if isinstance(link.source, Outer) else leaves[link.source]
    # No write can reach NumPy's array, and a link to a part refuses all.
    result, source = leaves[link.path], _core.zeros(1) if source is None else source
    _core._may_alias(result, flag, source, is_whole)
    state.links.setdefault(_core._storage_id(result), []).append((flag, source, is_whole))
