"""Traces the body of a Python loop once, as that of a native loop.

It starts from a guess at what the loop carries: the arrays and numbers that its variables hold now.
Each time the body ends with something that does not fit, it widens the guess and traces again.
"""

import contextlib
import functools
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tnp import _core
from tnp._autograph import aliases, effects, numbers, rotations, tapes
from tnp._autograph.branches import test_unless_jumped
from tnp._autograph.counters import Counters
from tnp._autograph.layouts import Again, Layout
from tnp._autograph.rotations import Rotation
from tnp._autograph.snapshots import Path, Snapshot
from tnp._autograph.state import Dependence, Region, dependence, refuse, state
from tnp._autograph.syntax.sites import JUMP, RUNNING
from tnp._autograph.variables import Values, Variables, is_array, variable_of
from tnp._core import ndarray

# Each trace settles one more thing about the carries, and no real loop needs so many.
_MAX_TRACES = 12
# The most iterations that one native iteration makes, until swapped arrays are back in place.
_MAX_PERIOD = 6


class Trips(NamedTuple):
    """The iterations that are left."""

    # Runs one, given its number from 0.
    run: Callable[[Any], None]
    # Their number, unless that is unlimited.
    count: Any
    # The test of a `while`.
    test: Callable[[], Any] | None
    # Whether the first one runs.
    enters: bool | ndarray
    # Whether the body may leave by a jump.
    stops: bool
    # Whether they could be unrolled instead.
    is_optional: bool
    # Whether to leave them to Python if they compute with no arrays.
    is_cheap: bool
    # Whether none has come before them.
    is_first: bool


def _is_sole(cell: Any) -> bool:
    """Whether only that variable refers to its array. A view would, and so would a link."""
    with contextlib.suppress(ValueError):
        if is_array(cell.cell_contents) and cell.cell_contents.base is None:
            is_linked = _core._storage_id(cell.cell_contents) in state.links
            is_outer = _core._outer_array(cell.cell_contents) is not None
            return sys.getrefcount(cell.cell_contents) == 2 and not is_linked and not is_outer
    return False


def _known(leaf: ndarray, like: Any) -> Any:
    """The number that a loop has computed from constants, as plain code would have it."""
    if dependence(leaf) == Dependence.CONSTANTS and _core._known(leaf) is not None:
        with contextlib.suppress(_core.TracerError):  # It is being differentiated.
            number = numbers.type_of(leaf)(leaf)
            return number if numbers.is_stand_in(leaf) else type(like)(number)
    return leaf


class NativeLoop:
    def __init__(self, variables: Variables, trips: Trips, rotation: Rotation | None) -> None:
        site, self._rotation = variables.site, rotation
        self._variables, self._trips = variables, trips
        self._sole = {(name, 0) for name in site.assigned if _is_sole(variables.cells[name])}
        self._saved = variables.save(site.assigned)
        self._fixed = variables.updated_arrays()
        self._is_counted = not trips.stops and trips.test is None and trips.count is not None
        self._is_static = self._is_counted and type(trips.count) is int
        # What only later code reads can come from last iterations that are unrolled.
        results = site.after - site.before - ({JUMP} if not trips.stops else set())
        self._tail, self._period = int(self._is_static and bool(results)), 1
        self._carried = site.before | (frozenset() if self._tail else results)
        # The first iteration binds the others anew, if it runs.
        self._initial = variables.read(site.before if trips.enters is True else self._carried)
        self._uses = state.array_uses
        self._guess()

    def _guess(self) -> None:
        self._start = self._end = Snapshot(self._initial, self._fixed)
        shared = {p: x for p, x in self._start.numeric.items() if p not in self._sole}
        self._start_flags = self._end_flags = aliases.before_body(shared)
        self._layout = Layout(self._start)
        self._layout.admit(self._start, self._start_flags)
        if self._trips.stops and JUMP not in self._initial:
            self._layout.admit(Snapshot({JUMP: RUNNING}, ()), {})
        self._counters = Counters(self._start.numeric, self._trips.count)

    def _values(self, leaves: dict[Path, Any], names: frozenset[str]) -> Values:
        """The variables of those `names`, with their flags."""
        sources = {name: self._end for name in self._end.values}
        sources |= {name: self._start for name in self._start.values}
        return {n: own.rebuilt(n, leaves) for n, own in sources.items() if variable_of(n) in names}

    def _iterate(self, index: ndarray, arrays: Sequence[ndarray]) -> list[ndarray]:
        """The body of the native loop."""
        variables, trips, layout = self._variables, self._trips, self._layout
        state.regions[-1].fresh = {}
        inputs = layout.decode(arrays, layout.slots, layout.links)
        self._counters.assume(inputs)
        variables.restore(self._saved | {JUMP: RUNNING})
        given = self._values(inputs, variables.site.before)
        variables.write(given)
        numbers.bounded(index, self._counters.trips if trips.count is not None else None)
        for phase in range(self._period):
            trips.run(
                numbers.binary("add", numbers.binary("mul", index, self._period), phase)
                if self._period > 1
                else index
            )
        goes_on = [] if self._is_counted else [self._goes_on(index)]
        end = Snapshot(variables.read(self._carried), self._fixed)
        self._start.require_like(end)
        self._prefer_unrolling(end)
        self._fix_cycles(inputs, end)
        if self._rotation is None:
            carried = {name: inputs.get((name, 0)) for name in given if is_array(given[name])}
            rotations.look_for(self._start.values, carried, end.values)
        self._end, self._end_flags, self._inputs = end, aliases.after_body(end.numeric), inputs
        self._unchanged = {name for name in given if end.values.get(name) is given[name]}
        self._keep_identities(goes_on)
        suffices = layout.admit(end, self._end_flags)
        if not (self._counters.settle(end.numeric) and suffices):
            raise Again
        return [*layout.encode(end, self._end_flags, inputs), *goes_on]

    def _goes_on(self, index: ndarray) -> ndarray:
        variables, trips = self._variables, self._trips
        flag = numbers.condition(variables.is_running())
        if trips.test:
            flag = test_unless_jumped(variables, trips.test)
        elif trips.count is not None:
            flag = flag & (index + 1 < trips.count)
        return _core._weak(_core._operand(flag))

    def _prefer_unrolling(self, end: Snapshot) -> None:
        """Refuses where running the first iteration in Python is more exact, or cheaper."""
        trips, start = self._trips, self._start.numeric
        if trips.enters is not True or not trips.is_optional:
            return
        has_arrays = any(type(leaf) is ndarray for leaf in start.values())
        if trips.is_cheap and state.array_uses == self._uses and not has_arrays:
            refuse("it computes only with Python's numbers")
        for path in start.keys() & end.numeric.keys():
            before, after = (self._layout.slot_for(own, path) for own in (self._start, end))
            # NumPy's scalars may be all that it computes with, and that is for NumPy to do.
            is_numpys = trips.is_first and issubclass(type(start[path]), np.generic)
            if is_numpys or not before.has_type_of(after):
                refuse(f"{end.describe(path)} changes from {before} to {after}")

    def _fix_cycles(self, inputs: dict[Path, Any], end: Snapshot) -> None:
        """Finds the arrays that only change their names, as in `u, v = v, u`, and keeps them."""
        paths = {id(x): path for path, x in inputs.items() if is_array(x)}
        moves = {path: paths[id(x)] for path, x in end.numeric.items() if id(x) in paths}
        fixed, period = set(), self._period
        for first in moves:
            path, length = moves[first], 1
            while path != first and path in moves and length < _MAX_PERIOD:
                path, length = moves[path], length + 1
            longer = math.lcm(period, length * self._period)
            if path == first and (length == 1 or (self._is_static and longer <= _MAX_PERIOD)):
                fixed.add(first)
                period = longer
        if fixed:
            self._fixed, self._period = self._fixed | fixed, period
            self._guess()
            raise Again

    def _keep_identities(self, goes_on: list[ndarray]) -> None:
        """Only an unrolled iteration can leave later code a view or a shared list to change."""
        live = self._variables.site.after - self._unchanged
        views = [
            f for link, f in self._end_flags.items() if link.path[0] in live and not link.is_whole
        ]
        if self._is_static and not self._tail and any(flag is True for flag in views):
            self._tail = 1
            raise Again
        if (
            not state.can_unroll()
            or max(map(dependence, [self._trips.count, *goes_on])) == Dependence.DATA
        ):
            return
        if any(
            dependence(flag) < Dependence.DATA and not (flag is True and self._tail)
            for flag in views
        ):
            refuse("later code uses a view that it has chosen")
        if any(id(part) not in state.entangled for name in live for part in self._end.shared(name)):
            refuse("later code uses a list or a dict that it has chosen")
        if any(path[0] in live and type(x) is np.ndarray for path, x in self._end.numeric.items()):
            refuse("later code uses a NumPy array that it has made")

    def _run_native(self) -> Sequence[ndarray]:
        trips = self._trips
        initial = self._layout.encode(self._start, self._start_flags, {})
        if self._is_counted:
            count = (trips.count - self._tail) // self._period if self._is_static else trips.count
            if self._is_static and count < 1:
                refuse("it is short")
            return _core._converted_for(
                _core._operand(0), _core._operand(count), self._iterate, initial
            )

        def iterate(arrays: Sequence[ndarray]) -> list[ndarray]:
            done, *carries, _ = arrays
            # With its range spelled out, the index proves as much as that of a `for`.
            last = numbers.LIMIT // 2 if trips.count is None else trips.count - 1
            index = _core._weak(_core.maximum(_core.minimum(done, last), 0))
            return [done + 1, *self._iterate(index, carries)]

        first = [_core._operand(0), *initial, _core._weak(_core._operand(trips.enters))]
        return _core._converted_while(lambda arrays: arrays[-1], iterate, first)[1:-1]

    def record(self) -> None:
        for _ in range(_MAX_TRACES):
            try:
                self._results = self._run_native()
                return
            except Again:
                pass
            finally:
                self._variables.restore(self._saved)
        refuse("its arrays keep growing", "write their elements into arrays of a fixed size")

    def finish(self) -> range:
        """Sets the variables. The caller has to run the iterations that this returns."""
        count, period = self._trips.count, self._period
        left = (
            range((count - self._tail) // period * period, count) if self._is_static else range(0)
        )
        live = self._carried if left else self._carried & self._variables.site.after
        self._variables.write(self._final_values(live))
        if self._rotation:
            self._rotation.finish(has_ended=not left)
        return left

    def _final_values(self, live: frozenset[str]) -> Values:
        start, end, enters = self._start, self._end, self._trips.enters is True
        kept = {p: x for p, x in start.numeric.items() if end.numeric.get(p) is self._inputs[p]}
        if enters:
            kept |= {p: x for p, x in end.numeric.items() if type(x) in (bool, int, float, complex)}
        wanted = {p for p in self._layout.slots if p not in kept and variable_of(p[0]) in live}
        leaves = self._layout.decode(
            self._results, wanted, self._end_flags if enters else self._layout.links
        )
        self._counters.conclude(leaves)
        for path, leaf in leaves.items():
            like = start.numeric.get(path)
            if path[0] != JUMP and (
                numbers.is_stand_in(leaf) or issubclass(type(like), np.generic)
            ):
                leaves[path] = _known(leaf, like)
        tapes.note_results(leaves.values())
        values = self._values(leaves | kept, live)
        for name, value in values.items():
            if name in self._unchanged and name in start.values:
                values[name] = start.values[name]
            elif end.shared(name) or not enters:
                start.entangle(name, value)
                end.entangle(name, value)
        return values


def trace(variables: Variables, trips: Trips) -> NativeLoop:
    """Records `trips` as a native loop, or raises and leaves no mark."""
    is_on_data = max(dependence(trips.count), dependence(trips.enters)) == Dependence.DATA
    with contextlib.ExitStack() as scopes:
        scopes.enter_context(effects.native(Region(trips.is_optional, is_on_data)))
        if trips.is_optional:
            scopes.enter_context(contextlib.closing(_core._Rolling()))
        try:
            loop = NativeLoop(variables, trips, None)
            loop.record()
        except rotations.Rotates as found:
            rotation = Rotation(variables, found)
            run = functools.partial(rotation.iterate, trips.run, trips.test)
            rotating = trips._replace(run=run, test=trips.test and rotation.holds)
            loop = NativeLoop(rotation.variables, rotating, rotation)
            loop.record()
    return loop
