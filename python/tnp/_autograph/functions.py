"""Makes the converted form of a function, which shares its globals and its closure."""

import functools
import linecache
import sys
import traceback
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from tnp import _core
from tnp._autograph.errors import BLOCK
from tnp._autograph.state import state
from tnp._autograph.syntax import source, statements
from tnp._autograph.syntax.expressions import GENERATED, RUNTIME

# It gets the module `runtime`, which itself needs this one.
runtime_cell = types.CellType()

_COMPREHENSIONS = {"<dictcomp>", "<genexpr>", "<listcomp>", "<setcomp>"}
# Beyond this part of the stack, a function that has called itself so often is not converted.
_SHARE_OF_STACK, _MAX_RECURSION = 8, 8


class _Conversion(NamedTuple):
    code: types.CodeType
    # The original's comprehensions, which it stands for too.
    comprehensions: list[types.CodeType]


def _parts_of(code: types.CodeType) -> Iterator[types.CodeType]:
    """The code in `code`, but not that inside of the functions and classes that it defines."""
    for part in source.nested_code(code):
        yield part
        if part.co_name in _COMPREHENSIONS:
            yield from _parts_of(part)


def _identity(code: types.CodeType) -> object:
    # One line may have several lambdas.
    columns = frozenset(code.co_positions()) if code.co_name == "<lambda>" else None
    return code.co_name, code.co_firstlineno, code.co_freevars, columns


def _disguised(code: types.CodeType, original: types.CodeType, name: str) -> types.CodeType:
    """`code`, with the names of `original`, and with the functions that that one defines."""
    defined = {_identity(part): part for part in _parts_of(original)}

    def restored(part: Any) -> Any:
        if not isinstance(part, types.CodeType):
            return part
        is_made = part.co_name.startswith(GENERATED) or GENERATED in part.co_varnames
        if is_made or part.co_name in _COMPREHENSIONS:
            return _disguised(part, original, original.co_qualname + BLOCK)
        return defined.get(_identity(part), part)

    constants = tuple(map(restored, code.co_consts))
    made = code.replace(co_name=original.co_name, co_qualname=name, co_consts=constants)
    _core._hide_code(made)
    return made


@functools.lru_cache(1024)
def _convert(code: types.CodeType, _file: str) -> _Conversion | str:
    """Or else why it cannot be converted. Code from two files may compare equal."""
    found = source.source_of(code)
    if found is None:
        return "its source is not to be found, or has changed since it was loaded"
    if obstacle := statements.obstacle_in(found.node):
        return obstacle
    try:
        made = source.compile_like(statements.convert(found), code, RUNTIME)
    except RecursionError:
        return "its syntax is nested too deeply"
    comprehensions = [part for part in _parts_of(code) if part.co_name in _COMPREHENSIONS]
    return _Conversion(_disguised(made, code, code.co_qualname), comprehensions)


def package_of(scope: dict[str, Any]) -> str:
    return str(scope.get("__name__")).partition(".")[0]


def is_users(scope: dict[str, Any]) -> bool:
    """Whether those are the globals of the user's code, which may be an installed package."""
    return _core._is_users(scope) or (
        package_of(scope) == state.package and not _core._is_library(scope)
    )


def _is_deep_recursion(code: types.CodeType) -> bool:
    """Converted code takes several frames for each call, which a deep recursion cannot spare."""
    try:
        sys._getframe(sys.getrecursionlimit() // _SHARE_OF_STACK)
    except ValueError:
        return False
    callers = (frame.f_code for frame, _ in traceback.walk_stack(sys._getframe()))
    return sum(caller.co_qualname == code.co_qualname for caller in callers) > _MAX_RECURSION


def obstacle_in(frame: types.FrameType) -> str | None:
    """Why a condition in `frame` was not converted, if that is the user's."""
    code = frame.f_code
    if not is_users(frame.f_globals):
        return None
    if RUNTIME in code.co_freevars:
        return "conversion leaves out `match`, `:=` in a condition, and what a library asks"
    found = _convert(code, code.co_filename)
    if isinstance(found, str):
        return found
    return "a library or an operator has called it, or a recursion that a traced value ends"


def convert(function: types.FunctionType) -> types.FunctionType:
    """The converted form of `function`, which is about to be called; or else itself."""
    code, scope = function.__code__, function.__globals__
    if not state.is_enabled or not is_users(scope) or _is_deep_recursion(code):
        return function
    linecache.lazycache(code.co_filename, scope)
    conversion = _convert(code, code.co_filename)
    if isinstance(conversion, str):
        return function
    # The guards go by what the original reads.
    for part in code, *conversion.comprehensions:
        _core._note_run(part, scope)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells.get(name, runtime_cell) for name in conversion.code.co_freevars)
    made = types.FunctionType(conversion.code, scope, None, function.__defaults__, closure)
    made.__kwdefaults__, made.__qualname__ = function.__kwdefaults__, function.__qualname__
    return made
