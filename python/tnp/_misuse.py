"""The remedy for each way of reading a traced value. It is imported only for an error."""

from __future__ import annotations

import dis
import sys
import types

_COMPILE_IT = "use tnp's function of that name, or wrap the call in tnp.pure_callback"

# For each conversion of an array: what the value was for, and how to do without it.
_USES = {
    "bool": (
        "as a condition",
        "choose with tnp.where or tnp.cond, loop with tnp.while_loop, and write &, |, ~, "
        "tnp.maximum and tnp.minimum for and, or, not, max and min",
    ),
    "index": (
        "as a size, an axis or a count",
        "take sizes from shapes, loop with tnp.fori_loop, and slice a tnp array, not a list",
    ),
    "format": ("to format it", 'print it with tnp.debug.print("{:.2f}", x), or return it'),
    "item": (
        "to take it out of its array",
        "leave it an array, print it with tnp.debug.print, or pass it to Python with "
        "tnp.pure_callback",
    ),
    "hash": ("as a key", "look it up in a tnp array, or choose with tnp.switch"),
    "int": ("as a Python int", "write x.astype(int)"),
    "float": (
        "as a Python float",
        "write x.astype(float) for float(x) and tnp.sin for math.sin, and print with "
        "tnp.debug.print",
    ),
    "complex": ("as a Python complex", "write x.astype(complex), and tnp.exp for cmath.exp"),
    **{
        name: ("as a Python int", f"write tnp.{name}(x).astype(int)")
        for name in ("round", "trunc", "floor", "ceil")
    },
}


def step_of(frame: types.FrameType) -> str:
    """The name of the bytecode instruction that `frame` is running."""
    steps = [step for step in dis.get_instructions(frame.f_code) if step.offset <= frame.f_lasti]
    # From Python 3.14 on, a subscript is one of the binary operators.
    return "BINARY_SUBSCR" if steps[-1].argrepr == "[]" else steps[-1].opname


def _library_called(frame: types.FrameType) -> str | None:
    """The function of SciPy or NumPy that the user's code called, if `frame` is inside one."""
    called = None
    inner: types.FrameType | None = frame
    while inner and (path := inner.f_globals.get("__name__", "")).startswith(("scipy.", "numpy.")):
        public = path.partition("._")[0]
        # A decorator's wrapper has no name that the user knows.
        if "<locals>" not in inner.f_code.co_qualname:
            called = f"{public}.{inner.f_code.co_name}"
        inner = inner.f_back
    return called


def use_of(conversion: str) -> tuple[str, str]:
    """What the running line wanted a traced value for, and the remedy."""
    frame = sys._getframe(1)
    if called := _library_called(frame):
        return f"for {called}", _COMPILE_IT
    step = step_of(frame)
    # NumPy, lists and tuples ask an index for its value. Only the bytecode shows that it is one.
    if step == "BINARY_SUBSCR" and conversion in ("index", "numpy.asarray"):
        return (
            "to index a NumPy array or a list",
            "convert that table first: tnp.asarray(table)[index]",
        )
    if step == "STORE_SUBSCR" and conversion != "hash":
        return "to write to a NumPy array or a list", "make that a tnp array, as with tnp.zeros"
    if conversion == "numpy.asarray":
        return (
            "as a NumPy array",
            "write tnp.asarray or tnp.stack for NumPy's, and wrap a call of another library in "
            "tnp.pure_callback",
        )
    return _USES.get(conversion) or (f"for {conversion}", "wrap the call in tnp.pure_callback")
