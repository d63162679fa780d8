"""Reads and sets the variables of a converted function, through the closure of a block."""

import contextlib
import copy
import types
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from tnp import _core
from tnp._autograph.errors import require
from tnp._autograph.state import refuse
from tnp._autograph.syntax.sites import JUMP, RETURNED, RUNNING, Site
from tnp._core import ndarray

Values = dict[str, Any]
# After a name, it makes that of a bool: whether the variable has a value.
_IS_BOUND = "?"


class _Maybe(NamedTuple):
    """What a variable holds that has a value only where a traced condition holds."""

    value: Any
    is_bound: ndarray


def _unbound(name: str) -> UnboundLocalError:
    return UnboundLocalError(
        f"cannot access local variable {name!r} where it is not associated with a value"
    )


def bound(read: Callable[[], Any], name: str) -> Any:
    """The value of a variable that may have none."""
    try:
        value = read()
    except NameError:
        raise _unbound(name) from None
    if type(value) is not _Maybe:
        return value
    require(value.is_bound, _unbound(name))
    return value.value


def variable_of(name: str) -> str:
    """The variable of that name, or the one that the flag of that name is about."""
    return name.removesuffix(_IS_BOUND)


def is_array(value: object) -> bool:
    """Whether it is one of tnp's arrays that can be written to, and no scalar."""
    return type(value) is ndarray and not _core._is_scalar(value)


class Variables:
    """Those that a branch or a loop may bind."""

    def __init__(self, site: tuple[Any, ...], block: Any) -> None:
        self.site = Site(*site)
        self.cells = dict(zip(block.__code__.co_freevars, block.__closure__, strict=True))

    def is_running(self) -> Any:
        """Whether no jump is under way."""
        return self.cells[JUMP].cell_contents == RUNNING

    def save(self, names: Iterable[str]) -> Values:
        values = {}
        for name in sorted(names):
            with contextlib.suppress(ValueError):  # It has none.
                values[name] = self.cells[name].cell_contents
        return values

    def restore(self, saved: Values) -> None:
        for name in self.site.assigned:
            if name in saved:
                self.cells[name].cell_contents = saved[name]
            else:
                del self.cells[name].cell_contents

    def read(self, names: frozenset[str]) -> Values:
        """The values of those `names` that still matter. Each may come with a flag."""
        jump = self.cells[JUMP].cell_contents
        if type(jump) is int and jump == RETURNED:
            names &= self.site.after_return
        elif type(jump) is int and jump == self.site.broken != RUNNING:
            names &= self.site.after_break
        values = self.save(names)
        for name in sorted(names & (self.site.maybe_unbound | self.site.must_be_bound)):
            if type(value := values.get(name)) is _Maybe:
                values[name], values[name + _IS_BOUND] = value
            else:
                values[name + _IS_BOUND] = name in values
        return values

    def write(self, values: Values) -> None:
        """Takes what `read` gives."""
        for name in self.site.assigned:
            is_bound = values.get(name + _IS_BOUND, name in values)
            if is_bound is True:
                self.cells[name].cell_contents = values[name]
            elif name not in values or is_bound is False:
                if name + _IS_BOUND in values:
                    del self.cells[name].cell_contents
            elif name in self.site.must_be_bound:
                refuse(f"a closure reads {name}, which may have no value", "give it one before")
            else:
                self.cells[name].cell_contents = _Maybe(values[name], is_bound)

    def in_loop(self, **more: Any) -> "Variables":
        """Those of a part of this loop, after which it may go on. It can have `more` of them."""
        part = self.replacing((), more)
        part.site = part.site._replace(after=part.site.before | part.site.after)
        return part

    def replacing(self, names: Iterable[str], more: Values) -> "Variables":
        """Those of a loop that carries `more` in the place of those `names`."""
        other, site = copy.copy(self), self.site
        other.cells = self.cells | {name: types.CellType(value) for name, value in more.items()}
        live = "before", "after", "after_return", "after_break"
        sets = {part: getattr(site, part).difference(names).union(more) for part in live}
        other.site = site._replace(assigned=site.assigned.union(more), **sets)
        return other

    def updated_arrays(self) -> set[tuple[str, int]]:
        """The paths of the arrays that stay the same objects, since they are only written to."""
        return {(name, 0) for name, x in self.save(self.site.updated).items() if is_array(x)}
