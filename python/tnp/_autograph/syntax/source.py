"""Finds the syntax tree of a function, and compiles a tree as if it stood in that one's place."""

import __future__

import ast
import copy
import dis
import functools
import linecache
import types
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

FunctionNode = ast.FunctionDef | ast.Lambda

# These depend on the rest of the file, as the way to call a function of an imported module does.
_INCIDENTAL = {"COPY_FREE_VARS", "EXTENDED_ARG", "MAKE_CELL", "NOP", "PUSH_NULL", "RESUME"}
_NAMED = {*dis.hasconst, *dis.hasname, *dis.haslocal, *dis.hasfree}


class Source(NamedTuple):
    node: FunctionNode
    # The innermost class around it, whose name the compiler puts before private ones.
    owner: str | None

    def mangled(self, name: str) -> str:
        """`name` as the compiler spells it."""
        prefix = (self.owner or "").lstrip("_")
        is_private = prefix and name.startswith("__") and not name.endswith("__")
        return f"_{prefix}{name}" if is_private else name


@functools.lru_cache(8)
def _functions_in(text: str) -> dict[tuple[str, int], list[Source]]:
    """Those of a file, by their names and first lines."""
    found: dict[tuple[str, int], list[Source]] = {}
    with warnings.catch_warnings(action="ignore"):  # The import has shown them.
        pending: list[tuple[ast.AST, str | None]] = [(ast.parse(text), None)]
    while pending:
        node, owner = pending.pop()
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(Source(node, owner))
        elif isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            found.setdefault((node.name, first), []).append(Source(node, owner))
        owner = node.name if isinstance(node, ast.ClassDef) else owner
        pending += [(child, owner) for child in ast.iter_child_nodes(node)]
    return found


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    return (constant for constant in code.co_consts if isinstance(constant, types.CodeType))


def fingerprint(code: types.CodeType, skipped_lines: frozenset[int] = frozenset()) -> Any:
    """What `code` does, line by line, in a form that is equal for two compiles of one source."""

    def operand(step: dis.Instruction) -> Any:
        if isinstance(step.argval, types.CodeType):
            return fingerprint(step.argval, skipped_lines)
        if step.opcode in _NAMED:
            return repr(step.argval) if not isinstance(step.argval, frozenset) else step.argval
        return None if step.opcode in dis.hasjrel else step.argrepr

    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], [
        (step.opname.replace("METHOD", "ATTR"), operand(step), line)
        for step in dis.get_instructions(code)
        if step.opname not in _INCIDENTAL
        and (line := step.positions and step.positions.lineno) not in skipped_lines
    ]


def compile_like(source: Source, code: types.CodeType, *more_cells: str) -> types.CodeType:
    """The code of `source`, which sees the closure variables that `code` sees."""
    node: Any = copy.copy(source.node)
    inner: ast.stmt = node if isinstance(node, ast.FunctionDef) else ast.Expr(node)
    # Whatever runs when the function is defined could hold other functions.
    node.decorator_list, node.returns, node.args = [], None, _bare(node.args)
    name = getattr(node, "name", "<lambda>")
    cells = [ast.arg(cell) for cell in (*code.co_freevars, *more_cells)]
    scope: list[ast.stmt] = [] if name in code.co_freevars else [ast.Global([name])]
    outer: ast.stmt = define("<outer>", cells, [*scope, inner])
    if source.owner:
        outer = ast.ClassDef(source.owner, [], [], [outer], [])
    module = ast.fix_missing_locations(ast.Module([outer], []))
    flags = code.co_flags & __future__.annotations.compiler_flag
    with warnings.catch_warnings(action="ignore"):
        made: types.CodeType = compile(module, code.co_filename, "exec", flags, dont_inherit=True)
    for _ in range(3 if source.owner else 2):
        (made,) = nested_code(made)
    return made


def _bare(parameters: ast.arguments) -> ast.arguments:
    """`parameters`, without their defaults and annotations."""

    def plain(given: Any) -> Any:
        return [*map(plain, given)] if isinstance(given, list) else given and ast.arg(given.arg)

    positional, keywords = parameters.args, parameters.kwonlyargs
    return ast.arguments(
        plain(parameters.posonlyargs), plain(positional), plain(parameters.vararg),
        plain(keywords), [None for _ in keywords], plain(parameters.kwarg), [],
    )  # fmt: skip


def signature_of(parameters: list[ast.arg]) -> ast.arguments:
    return ast.arguments([], parameters, None, [], [], None, [])


def define(name: str, parameters: list[ast.arg], body: list[ast.stmt]) -> ast.FunctionDef:
    return ast.FunctionDef(name, signature_of(parameters), body or [ast.Pass()], [])


def lines_of_asserts(node: ast.AST) -> frozenset[int]:
    """pytest compiles those in a way of its own."""
    asserts = [part for part in ast.walk(node) if isinstance(part, ast.Assert)]
    return frozenset(n for a in asserts for n in range(a.lineno, (a.end_lineno or a.lineno) + 1))


def source_of(code: types.CodeType) -> Source | None:
    """Nothing if there is no source, or if the file has changed since `code` was compiled."""
    linecache.checkcache(code.co_filename)
    try:
        functions = _functions_in("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return None
    for source in functions.get((code.co_name, code.co_firstlineno), []):
        try:
            fresh = compile_like(source, code)
        except (SyntaxError, RecursionError):  # It may declare a `nonlocal` that the old one lacks.
            continue
        skipped = lines_of_asserts(source.node)
        if fresh == code or fingerprint(fresh, skipped) == fingerprint(code, skipped):
            return source
    return None
