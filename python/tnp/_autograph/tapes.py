"""A tape sees a native branch or loop as one operation, and not the values inside it."""

from collections.abc import Iterable
from typing import Any

from tnp import _nodes
from tnp._autograph import journal
from tnp._autograph.state import Mode, refuse, state


def is_tape(value: Any) -> bool:
    # Its module needs this package.
    return hasattr(type(value), "batch_jacobian")


def note_results(results: Iterable[Any]) -> None:
    """They come out of a native region, in which other results may have been computed from them."""
    if state.has_tape:
        state.taped_results |= {id(result): result for result in results}


def vet(method: str, args: tuple[Any, ...]) -> None:
    """Looks at a call of a tape's `method`."""
    if method == "watch":
        for leaf in _nodes.leaves(args):
            state.taped_results.pop(id(leaf), None)
    elif any(id(source) in state.taped_results for source in _nodes.leaves(args[1:2])):
        if Mode.UNROLLED not in state.mode:
            journal.start_again(Mode.UNROLLED)
        refuse(
            "the source of a gradient was computed under a traced condition",
            "compute it before the branch or the loop",
        )
