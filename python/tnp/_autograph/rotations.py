"""Loops that swap their arrays, as in `u, v = v, u`, and end after an unknown number of swaps.

Carrying the arrays would make each write a `select` over all that it may reach. So the loop carries
only which array each name has now, and has a copy of its body for each such naming.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Container
from typing import Any

from tnp import _core
from tnp._autograph import aliases, numbers
from tnp._autograph.branches import choose, run_either, test_unless_jumped
from tnp._autograph.variables import Values, Variables, is_array
from tnp._core import ndarray

# For each of the names that take part, the position of its array among those that they start with.
_Naming = tuple[int, ...]

# Each costs a copy of the body. Three arrays have so many orders.
_MAX_NAMINGS = 6
# Each branch in a row may double the ways through a body.
_MAX_PATHS = 64
_NAMING, _HOLDS = "<naming>", "<holds>"


class Rotates(BaseException):
    """Ends the trace of a loop that has to be a `Rotation`."""

    def __init__(self, names: list[str], namings: list[_Naming]) -> None:
        self.names, self.namings = names, namings


def look_for(start: Values, inputs: Values, outputs: Values) -> None:
    """Raises `Rotates` if a body has written to its `inputs`, and only renamed them."""
    names = [name for name in start if is_array(inputs.get(name)) and name in outputs]
    if len(names) < 2 or not any(_core._is_written(inputs[name]) for name in names):
        return
    paths = [*itertools.islice(aliases.ways({n: outputs[n] for n in names}), _MAX_PATHS)]
    while True:
        # A variable that is dead on some path has None there.
        positions = {id(inputs[name]): position for position, name in enumerate(names)}
        kept = [n for n in names if all(p[n] is None or id(p[n]) in positions for p in paths)]
        if kept == names:
            break
        names = kept
    steps = {tuple(positions.get(id(p[n]), own) for own, n in enumerate(names)) for p in paths}
    namings = [tuple(range(len(names)))]
    for naming in namings:
        following = {tuple(naming[position] for position in step) for step in steps}
        namings += sorted(following.difference(namings)) if len(namings) <= _MAX_NAMINGS else ()
    are_distinct = len({id(start[name]) for name in names if is_array(start[name])}) == len(names)
    if 1 < len(namings) <= _MAX_NAMINGS and len(paths) < _MAX_PATHS and are_distinct:
        raise Rotates(names, namings)


class Rotation:
    """Stands between a loop and its blocks. The loop has `variables`, without the arrays."""

    def __init__(self, variables: Variables, found: Rotates) -> None:
        self._own, self._names, self._namings = variables, found.names, found.namings
        self._arrays = [variables.cells[name].cell_contents for name in found.names]
        self.variables = variables.replacing(found.names, {_NAMING: found.namings[0], _HOLDS: True})

    def _is_named(self, naming: _Naming, live: Container[str]) -> bool | ndarray:
        triples = zip(self._names, self.variables.cells[_NAMING].cell_contents, naming, strict=True)
        tests = [present == position for name, present, position in triples if name in live]
        return numbers.condition(functools.reduce(operator.and_, tests, True))

    def _name(self, arrays: list[ndarray]) -> None:
        self._own.write(dict(zip(self._names, arrays, strict=True)))

    def _run_as(self, naming: _Naming, run: Callable[[], Any], test: Any) -> None:
        self._name([self._arrays[position] for position in naming])
        run()
        holds = test_unless_jumped(self._own, test) if test else True
        ends = self._own.save(self._names)
        positions = [aliases.position_of(ends.get(name), self._arrays) for name in self._names]
        self.variables.write({_NAMING: tuple(positions), _HOLDS: holds})

    def _dispatch(self, namings: list[_Naming], run: Callable[[], Any], test: Any) -> None:
        first = functools.partial(self._run_as, namings[0], run, test)
        if len(namings) == 1:
            first()
        else:
            others = functools.partial(self._dispatch, namings[1:], run, test)
            run_either(
                self.variables.in_loop(), self._is_named(namings[0], self._names), first, others
            )

    def iterate(self, run: Callable[[Any], None], test: Any, index: Any) -> None:
        """Runs the body, and then the test of a `while`, whose outcome `holds` gives."""
        self._dispatch(self._namings, functools.partial(run, index), test)

    def holds(self) -> bool | ndarray:
        return numbers.condition(self.variables.cells[_HOLDS].cell_contents)

    def _chosen(self, namings: list[_Naming], live: Container[str]) -> Any:
        arrays = tuple(self._arrays[position] for position in namings[0])
        if len(namings) == 1:
            return arrays
        others = functools.partial(self._chosen, namings[1:], live)
        return choose(self._is_named(namings[0], live), lambda: arrays, others)

    def finish(self, has_ended: bool) -> None:
        """After a jump, the naming is right only for the variables that are still needed."""
        self._name(self._chosen(self._namings, self._own.site.after if has_ended else self._names))
