"""`if` and its kin. A known condition stays Python's, and a traced one becomes a `cond`."""

import contextlib
import functools
from collections.abc import Callable, Collection
from typing import Any

from tnp import _core
from tnp._autograph import aliases, effects, errors, numbers, tapes
from tnp._autograph.layouts import Again, Layout
from tnp._autograph.snapshots import VALUE, Path, Snapshot, are_same
from tnp._autograph.state import Dependence, Region, dependence, refuse, state, unavoidable
from tnp._autograph.syntax.sites import JUMP, RESULT, RETURNED, RUNNING
from tnp._autograph.variables import Values, Variables
from tnp._core import ndarray

Block = Callable[[], Any]
# Runs one side from the start, and gives the values that it ends with.
_Side = Callable[[], Values]
# The variable that has the outcome of the test of a `while`.
_GOES_ON = "<goes on>"


class _Raised(BaseException):
    """Ends the trace of a `cond`, one of whose sides only leads to an error."""

    def __init__(self, side: int, error: Exception, has_actions: bool) -> None:
        self.side, self.error, self.has_actions = side, error, has_actions


class _Cond:
    def __init__(self, sides: list[_Side], before: Values, fixed: Collection[Path]) -> None:
        self._sides, self._fixed = sides, fixed
        self._ends: dict[int, Snapshot] = {}
        self._flags: dict[int, aliases.Flags] = {}
        self._before = Snapshot(before, fixed)
        self._layout = Layout(self._before)
        # Most often the second side leaves these as they are. Knowing that saves a trace.
        self._layout.links += aliases.before_body(self._before.numeric)

    def _trace(self, side: int) -> list[ndarray]:
        state.regions[-1].fresh, actions = {}, state.actions
        try:
            values = self._sides[side]()
        except Exception as error:
            if errors.can_defer(error):
                raise _Raised(side, error, state.actions > actions) from None
            raise
        end = self._ends[side] = Snapshot(values, self._fixed)
        if side:
            self._rule_out_none()
            self._ends[0].require_like(end)
        flags = self._flags[side] = aliases.after_body(end.numeric)
        if not self._layout.admit(end, flags) and side:
            raise Again
        return self._layout.encode(end, flags, self._before.leaves)

    def _rule_out_none(self) -> None:
        """A search that returns nothing where it finds nothing compiles, but fails in that case."""
        results = [self._ends[side].values.get(RESULT) for side in range(2)]
        for side, end in self._ends.items():
            gives_none = are_same(end.values.get(JUMP), RETURNED) and results[side] is None
            if gives_none and results[1 - side] is not None and not state.is_avoidable():
                message = (
                    f"{state.name}: a function gives None in this case and a value in others, "
                    "which compiled code cannot; return a value such as -1 or nan"
                )
                raise _Raised(side, TypeError(message), has_actions=False)

    def run(self, test: ndarray) -> list[ndarray]:
        while True:
            with contextlib.suppress(Again):
                return _core._converted_cond(test, lambda: self._trace(0), lambda: self._trace(1))

    def join(self, results: list[ndarray]) -> Values:
        """What both sides agree on stays as it is. So does what only one has, if it is constant."""
        ends = self._ends.values()
        kept = {}
        for path in self._layout.slots:
            first, *others = [end.numeric[path] for end in ends if path in end.numeric]
            if are_same(first, others[0]) if others else type(first) in (bool, int, float, complex):
                kept[path] = first
        possible = self._flags[0].keys() | self._flags[1].keys()
        leaves = self._layout.decode(results, self._layout.slots.keys() - kept.keys(), possible)
        tapes.note_results(leaves.values())
        aliases.note_choice(leaves, [end.numeric for end in ends])
        for path in leaves:
            bounds = [numbers.magnitude(end.numeric[path]) for end in ends if path in end.numeric]
            numbers.bounded(leaves[path], numbers.largest(*bounds))
        joined = {}
        for name in self._ends[0].values | self._ends[1].values:
            having = [end for end in ends if name in end.values]
            if len(having) == 2 and having[0].values[name] is having[1].values[name]:
                joined[name] = having[0].values[name]
                continue
            if (
                len(having) == 2
                and state.is_avoidable()
                and any(end.shared(name) for end in having)
            ):
                refuse(f"its index chooses which list or dict {name} is")
            joined[name] = having[0].rebuilt(name, leaves | kept)
            for end in having:
                end.entangle(name, joined[name])
        return joined


def _record_actions(test: ndarray, side: _Side) -> None:
    """Keeps the prints and the checks that come before the error."""

    def until_raised() -> list[ndarray]:
        with contextlib.suppress(Exception):
            side()
        return []

    _core._converted_cond(test, until_raised, list)


def _branch(
    test: ndarray, sides: list[_Side], before: Values, fixed: Collection[Path]
) -> Values | _Side:
    """The values that it ends with; or if one side only raises, the other, to run as it is."""
    region = Region(is_optional=False, is_on_data=dependence(test) == Dependence.DATA)
    with unavoidable("branch"), effects.native(region):
        try:
            cond = _Cond(sides, before, fixed)
            results = cond.run(test)
        except _Raised as raised:
            is_avoided = test if raised.side else ~test
            if raised.has_actions:
                _record_actions(~is_avoided, sides[raised.side])
            errors.require(is_avoided, raised.error)
            return sides[1 - raised.side]
        return cond.join(results)


def run_either(variables: Variables, test: bool | ndarray, on_true: Block, on_false: Block) -> None:
    if type(test) is bool:
        (on_true if test else on_false)()
        return
    saved, live = variables.save(variables.site.assigned), variables.site.after

    def side(block: Block) -> Values:
        variables.restore(saved)
        block()
        return variables.read(live)

    sides: list[_Side] = [functools.partial(side, block) for block in (on_true, on_false)]
    try:
        values = _branch(test, sides, variables.read(live), variables.updated_arrays())
    finally:
        variables.restore(saved)
    variables.write(values() if callable(values) else values)


def if_(site: tuple[Any, ...], test: bool | ndarray, on_true: Block, on_false: Block) -> None:
    if type(test) is bool:
        (on_true if test else on_false)()
    else:
        run_either(Variables(site, on_true), test, on_true, on_false)


def unless_jumped(site: tuple[Any, ...], block: Block) -> None:
    variables = Variables(site, block)
    run_either(variables, numbers.condition(variables.is_running()), block, lambda: None)


def test_unless_jumped(variables: Variables, test: Callable[[], Any]) -> bool | ndarray:
    """Whether a `while` goes on."""
    is_running = numbers.condition(variables.is_running())
    if type(is_running) is bool:
        return is_running and test()
    # The test may bind variables, so it is a block, with one more for its result.
    outcome = variables.in_loop(**{_GOES_ON: False})
    run_either(outcome, is_running, lambda: outcome.write({_GOES_ON: test()}), lambda: None)
    return numbers.condition(outcome.cells[_GOES_ON].cell_contents)


def ended(jump: Any, reached: int) -> Any:
    """The value of `jump` where those of the kind `reached` have come to their target."""
    if type(jump) is int:
        return RUNNING if jump == reached else jump
    return numbers.selected(jump == reached, RUNNING, jump)


def choose(test: bool | ndarray, on_true: Block, on_false: Block) -> Any:
    if type(test) is bool:
        return on_true() if test else on_false()
    sides: list[_Side] = [lambda: {VALUE: on_true()}, lambda: {VALUE: on_false()}]
    values = _branch(test, sides, {}, ())
    return (values() if callable(values) else values)[VALUE]


def both(first: Any, second: Block) -> Any:
    return choose(numbers.condition(first), second, lambda: first)


def either(first: Any, second: Block) -> Any:
    return choose(numbers.condition(first), lambda: first, second)


def chain(left: Any, compare: Callable[[Any, Any], Any], operand: Block, *rest: Any) -> Any:
    """`a < b < c`, given as `a` and then each comparison with its right side."""
    right = operand()
    result = compare(left, right)
    return both(result, lambda: chain(right, *rest)) if rest else result
