"""Where `break`, `continue` and `return` go, and a form of the code that needs few flags."""

import ast
from collections.abc import Iterable, Iterator

from tnp._autograph.syntax.liveness import is_endless

Jumps = set[type[ast.stmt]]


def blocks_of(node: ast.stmt) -> Iterator[list[ast.stmt]]:
    """The lists of statements directly in `node`, unless it defines a function or a class."""
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield from (getattr(node, f) for f in ("body", "orelse", "finalbody") if hasattr(node, f))
        yield from (part.body for f in ("handlers", "cases") for part in getattr(node, f, ()))


def jumps_out_of(statements: Iterable[ast.stmt]) -> Jumps:
    """The kinds of jump that can leave `statements`."""
    found: Jumps = set()
    for node in statements:
        if isinstance(node, ast.Break | ast.Continue | ast.Return):
            found.add(type(node))
        elif isinstance(node, ast.For | ast.While):
            found |= (jumps_out_of(node.body) & {ast.Return}) | jumps_out_of(node.orelse)
        else:
            found = found.union(*map(jumps_out_of, blocks_of(node)))
    return found


def depth_of(node: ast.stmt) -> int:
    """That of the deepest nest of loops in `node`."""
    inner = max((depth_of(part) for block in blocks_of(node) for part in block), default=0)
    return inner + isinstance(node, ast.For | ast.While)


def never_ends(body: list[ast.stmt]) -> bool:
    """Whether control surely leaves `body` by a jump or an exception."""
    match body[-1] if body else None:
        case ast.Break() | ast.Continue() | ast.Return() | ast.Raise():
            return True
        case ast.If() as node:
            return never_ends(node.body) and never_ends(node.orelse)
        case ast.For() | ast.While() as node if ast.Break not in jumps_out_of(node.body):
            return never_ends(node.orelse) or (isinstance(node, ast.While) and is_endless(node))
        case ast.Try(handlers=handlers) as node:
            return never_ends(node.body + node.orelse) and all(never_ends(h.body) for h in handlers)
    return False


def nest_remainders(body: list[ast.stmt]) -> None:
    """Moves what follows an `if` into one branch, where the other one always jumps.

        if x < 0:              if x < 0:
            return 0     ->        return 0
        return f(x)            else:
                                   return f(x)

    A traced condition then needs one `cond`, and no second one that tests whether it has jumped.
    """
    for position, node in enumerate(body):
        rest = body[position + 1 :]
        if isinstance(node, ast.If) and rest:
            for jumping, other in (node.body, node.orelse), (node.orelse, node.body):
                if never_ends(jumping) and jumps_out_of(jumping):
                    other += rest
                    del body[position + 1 :]
                    break
        for block in blocks_of(node):
            nest_remainders(block)
