"""The names that converted code calls. syntax/ shows where."""

from tnp._autograph.branches import both, chain, choose, either, ended, if_, unless_jumped
from tnp._autograph.calls import bind, iterate
from tnp._autograph.effects import changed, consumed, entered, made, shared
from tnp._autograph.errors import handled, raised
from tnp._autograph.loops import for_, while_
from tnp._autograph.numbers import condition, not_
from tnp._autograph.operators import (
    attribute_to_update,
    binary,
    is_,
    is_in,
    item,
    item_to_update,
    matched,
    unary,
    update,
    update_shared,
)
from tnp._autograph.text import message, printed, shown
from tnp._autograph.variables import bound

__all__ = [
    "attribute_to_update", "binary", "bind", "both", "bound", "chain", "changed", "choose",
    "condition", "consumed", "either", "ended", "entered", "for_", "handled", "if_", "is_", "is_in",
    "item", "item_to_update", "iterate", "made", "matched", "message", "not_", "printed", "raised",
    "shared", "shown", "unary", "unless_jumped", "update", "update_shared", "while_",
]  # fmt: skip
