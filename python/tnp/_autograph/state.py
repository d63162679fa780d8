"""What a thread knows while it runs converted code, and how a native statement is given up."""

import contextlib
import dataclasses
import enum
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn

from tnp import _core
from tnp._core import ndarray


class Dependence(enum.IntEnum):
    """What a value follows from. Each includes those before it."""

    CONSTANTS = 0
    OPEN_AXES = 1
    # The indices of native loops, and the plain numbers that those carry.
    COUNTERS = 2
    DATA = 3


def dependence(value: object) -> int:
    return _core._dependence(value) if type(value) is ndarray else Dependence.CONSTANTS


class Mode(enum.Flag):
    """What an earlier attempt at the same trace has shown to be needed."""

    NONE = 0
    # NumPy's new arrays become tnp's, so that they can take traced values.
    PROMOTED = enum.auto()
    # Loops are native only where they have to be.
    UNROLLED = enum.auto()


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def here() -> Place:
    """The line of the user's code that is running."""
    frame = sys._getframe(1)
    while frame.f_back and _core._is_library(frame.f_globals):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno)


@dataclasses.dataclass
class Region:
    """A branch or a loop that is being traced. Its Python code runs once for all cases."""

    # Whether it is a loop that could be unrolled instead.
    is_optional: bool
    # Whether it would stay native even if all loops were unrolled.
    is_on_data: bool
    # The objects that its body has made, by their ids. To change one is no side effect.
    fresh: dict[int, object] = dataclasses.field(default_factory=dict)


class _State(threading.local):
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.is_enabled = False
        # The name of the `function`, and the package that it belongs to.
        self.name = self.package = ""
        self.regions: list[Region] = []
        # For each `try` that is under way, what gives the classes that it catches.
        self.handlers: list[Callable[[], Any]] = []
        # The exception of the latest `raise` statement.
        self.raised: BaseException | None = None
        self.mode = Mode.NONE
        # Whether the trace has met a NumPy array where only one of tnp's will do.
        self.needs_promotion = False
        # For each object that it has changed, by its id: what undoes that.
        self.journal: dict[int, Callable[[], object] | None] = {}
        # Whether text may be formatted when the program runs.
        self.formats_later = False
        # Whether a tape has started, and what native regions have given since, by the ids.
        self.has_tape = False
        self.taped_results: dict[int, object] = {}
        # For a traced integer, by its id: itself, and what its magnitude never exceeds.
        self.magnitudes: dict[int, tuple[ndarray, int]] = {}
        # For the storage of an array that a condition chose: when it is which other array.
        self.links: dict[int, list[tuple[ndarray, ndarray, bool]]] = {}
        # For an array that a branch has given, by its id: itself, and for each side what it and the
        # other results were there, by their ids.
        self.choices: dict[int, tuple[ndarray, list[dict[int, Any]]]] = {}
        # For an array that has come out of a padded one, by its id: itself, and that one.
        self.buffers: dict[int, tuple[ndarray, ndarray]] = {}
        # The storages that stand for NumPy's arrays, where those have a traced index.
        self.tables: set[int] = set()
        # The lists and dicts that may be one object at run time, by their ids.
        self.entangled: dict[int, object] = {}
        # How often converted code has computed with arrays, and recorded a print or a check.
        self.array_uses = self.actions = 0
        # How many copies of the running code the short loops around it make.
        self.copies = 1
        # Why each loop was unrolled.
        self.unrolled: dict[Place, str] = {}

    @property
    def promotes(self) -> bool:
        return Mode.PROMOTED in self.mode

    def can_unroll(self) -> bool:
        """Whether a loop around the running code would be unrolled if that failed."""
        return any(region.is_optional for region in self.regions)

    def is_avoidable(self) -> bool:
        """Whether unrolling would do away with the innermost region."""
        return self.can_unroll() and not self.regions[-1].is_on_data


state = _State()


class Refusal(BaseException):
    """Gives up the innermost loop that can be unrolled. No handler of the user's catches it."""

    def __init__(self, reason: str, remedy: str, is_mismatch: bool) -> None:
        """`is_mismatch` says that a variable has two types."""
        self.reason, self.remedy, self.place = reason, remedy, here()
        self.is_mismatch = is_mismatch


def refuse(reason: str, remedy: str = "", is_mismatch: bool = False) -> NoReturn:
    """Says that the running code cannot be native, since it does what `reason` says."""
    if state.regions:
        raise Refusal(reason, remedy, is_mismatch)
    raise _core.TracerError(f"{state.name}: cannot compile {here()}, since {reason}; {remedy}")


@contextlib.contextmanager
def unavoidable(statement: str) -> Iterator[None]:
    """The scope of a `statement` that has to be native, unless a loop around it is unrolled."""
    try:
        yield
    except Refusal as refusal:
        if state.regions:
            raise
        place = here()
        where = "" if refusal.place == place else f" at {refusal.place}"
        raise _core.TracerError(
            f"{state.name}: cannot compile the {statement} at {place}, which depends on a traced "
            f"value, since{where} {refusal.reason}; {refusal.remedy}"
        ) from None
