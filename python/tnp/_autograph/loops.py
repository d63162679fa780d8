"""`for` and `while`: decides between a native loop and unrolling.

A loop that cannot be native from its start may be after an iteration or two, once its variables
have their final types. So each failed attempt is followed by one iteration in Python.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from tnp import _core
from tnp._autograph import effects, errors, iterables, numbers, rolling
from tnp._autograph.branches import run_either, test_unless_jumped
from tnp._autograph.operators import binary
from tnp._autograph.state import (
    Dependence,
    Mode,
    Refusal,
    dependence,
    here,
    refuse,
    state,
    unavoidable,
)
from tnp._autograph.variables import Variables

_MAX_ATTEMPTS = 3
# Unrolled code fuses across iterations, and has constant indices. That is worth the longer compile
# up to so many iterations, and so many copies of the innermost body of a nest.
_MAX_SHORT, _MAX_COPIES = 8, 64
# Python gets through so many iterations on its own numbers in the time that a compile takes.
_MAX_CHEAP = 10_000
_END = object()


class _Loop:
    """One run of a loop statement."""

    def __init__(self, site: tuple[Any, ...], body: Any, stops: bool) -> None:
        self.variables, self._stops = Variables(site, body), stops
        # The number of iterations that Python has run.
        self.position, self._has_insisted = 0, False
        self._attempts, self._uses, self._reason = 0, state.array_uses, ""

    def is_running(self) -> Any:
        return not self._stops or numbers.condition(self.variables.is_running())

    def decline(self, reason: str) -> None:
        self._attempts, self._reason = _MAX_ATTEMPTS, reason

    def wants_attempt(self, count: Any) -> bool:
        if self._attempts == 0 and errors.catches_run_time_errors():
            self.decline("a `try` around it catches what it may raise")
        if Mode.UNROLLED in state.mode:
            self.decline("a tape needs the values inside it")
        has_arrays = state.array_uses > self._uses
        return self._attempts < _MAX_ATTEMPTS and (
            self.position == 0 or has_arrays or not self._is_cheap(count)
        )

    def _is_cheap(self, count: Any) -> bool:
        size = self.position if count is None else count
        return type(size) is int and size <= _MAX_CHEAP and not state.regions

    def _trips(self, run: Any, count: Any, test: Any, enters: Any, optional: bool) -> rolling.Trips:
        is_cheap, is_first = self._is_cheap(count), self.position == 0
        return rolling.Trips(run, count, test, enters, self._stops, optional, is_cheap, is_first)

    def attempt(self, run: Any, count: Any, test: Any, enters: Any) -> bool:
        """Runs the rest natively, if it can. There are `count` more, or as many as `test` says."""
        self._attempts += 1
        uses, trips = state.array_uses, self._trips(run, count, test, enters, True)
        try:
            native = rolling.trace(self.variables, trips)
        except Refusal as refusal:
            place = "" if refusal.place == here() else f" at line {refusal.place.line}"
            self._reason = refusal.reason + place
        except Exception as error:
            # Unrolling raises it again, unless it came from a traced index.
            problem = str(error).partition(";")[0]
            if isinstance(error, _core.TracerError):
                self._reason = f"a native loop fails: {problem.split(': ', 1)[-1]}"
            else:
                self._reason = f"a native loop raises {type(error).__name__}: {problem}"
        else:
            for k in native.finish():
                run(k)
            self._reason = ""
            return True
        state.array_uses = uses
        return False

    def insist(self, run: Any, count: Any, test: Any, enters: Any) -> bool:
        """Runs the rest natively, since a traced value says how far. Or else it runs the first."""
        self._reason, trips = "", self._trips(run, count, test, enters, False)
        is_on_data = max(dependence(count), dependence(enters)) == Dependence.DATA
        with unavoidable("loop"):
            try:
                native = rolling.trace(self.variables, trips)
            except Refusal as refusal:
                if (
                    self._has_insisted
                    or (state.can_unroll() and not is_on_data)
                    or not refusal.is_mismatch
                ):
                    raise
                # A total that starts as 0 and becomes a vector has one type only if the loop runs.
                message = f"{state.name}: a loop has to run at least once, since {refusal.reason}"
                errors.require(enters, TypeError(f"{message}; {refusal.remedy}"))
            else:
                native.finish()
                return True
        self._has_insisted = True
        self.step(True, functools.partial(run, 0))
        return False

    def step(self, is_running: Any, block: Callable[[], Any]) -> None:
        """Runs one iteration in Python, unless an earlier one has jumped."""
        if is_running is True:
            block()
        else:
            run_either(self.variables.in_loop(), is_running, block, lambda: None)
        self.position += 1

    def run_in_python(self, items: Iterator[Any], body: Callable[[Any], None], count: Any) -> None:
        """Runs iterations for as long as there is nothing to decide, which is the fast way."""
        if self._stops or self.wants_attempt(count):
            return
        is_settled, uses = self._attempts == _MAX_ATTEMPTS, state.array_uses
        for item in items:
            body(item)
            self.position += 1
            if not is_settled and state.array_uses > uses:
                break

    def note_unrolled(self) -> None:
        if self._reason and state.array_uses > self._uses and self.position > 1:
            state.unrolled[here()] = f"{self.position} iterations, since {self._reason}"


def _roll_rest(loop: _Loop, items: iterables.Indexed, body: Callable[[Any], None]) -> bool:
    """Runs the iterations that are left as a native loop, if it can or has to."""
    total, first, is_running = items.length(), loop.position, loop.is_running()
    count = total if total is None or not first else binary("sub", total, first)
    is_left = True if count is None else count > 0
    if type(is_left) is not bool and (decided := _core._decided(is_left)) is not None:
        is_left = decided
    if is_left is False or is_running is False:
        return True

    def run(k: Any) -> None:
        body(items.at(iterables.stepped(first, 1, k) if first else k))

    enters = is_left if is_running is True else is_running & is_left
    if dependence(count) > Dependence.OPEN_AXES or (count is None and is_running is not True):
        return loop.insist(run, count, None, enters) or _roll_rest(loop, items, body)
    return loop.wants_attempt(count) and loop.attempt(run, count, None, enters)


def _run_for(loop: _Loop, items: Any, indexed: Any, body: Callable[[Any], None]) -> None:
    iterator = None
    while not (indexed and _roll_rest(loop, indexed, body)):
        if (is_running := loop.is_running()) is False:
            break
        if is_running is not True and not iterables.is_finite(items):
            refuse(
                "a traced condition leaves a loop over an iterator, which may never end",
                "loop over a range, an array or a list",
            )
        # An iterator would read an open extent, which the next attempt may not need.
        if (
            iterator is None
            and indexed
            and dependence(indexed.length())
            and loop.wants_attempt(None)
        ):
            item = indexed.at(loop.position) if indexed.length() > loop.position else _END
        else:
            iterator = iterator or itertools.islice(items, loop.position, None)
            item = next(iterator, _END)
        if item is _END:
            break
        loop.step(is_running, functools.partial(body, item))
        if iterator and not dependence(indexed and indexed.length()):
            loop.run_in_python(iterator, body, indexed and indexed.length())
    loop.note_unrolled()


def _is_short(count: int, depth: int) -> bool:
    """The loops inside are taken to be as long as this one."""
    return count <= 1 or (count <= _MAX_SHORT and state.copies * count**depth <= _MAX_COPIES)


def for_(site: tuple[Any, ...], stops: bool, items: Any, body: Callable[[Any], None]) -> None:
    loop, indexed = _Loop(site, body, stops), iterables.indexed(effects.consumed(items))
    count, copies = indexed and indexed.length(), state.copies
    if indexed is None:
        loop.decline("it does not go over a range, an array or a list of numbers")
    elif type(count) is int and _is_short(count, loop.variables.site.depth):
        loop.decline("it is short")
        indexed, state.copies = None, copies * max(count, 1)
    try:
        _run_for(loop, items, indexed, body)
    finally:
        state.copies = copies


def while_(site: tuple[Any, ...], stops: bool, test: Callable[[], Any], body: Any) -> None:
    loop = _Loop(site, body, stops)

    def run(_: Any) -> None:
        body()

    while (enters := test_unless_jumped(loop.variables, test)) is not False:
        if enters is not True:
            if loop.insist(run, None, test, enters):
                return
        elif loop.wants_attempt(None) and loop.attempt(run, None, test, True):
            return
        else:
            loop.step(True, body)
    loop.note_unrolled()
