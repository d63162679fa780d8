"""Which variables a statement binds, and which ones later code may still read."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

Names = frozenset[str]
NONE: Names = frozenset()

SCOPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda
COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp

# These are done with a generator when they return.
_CONSUMERS = {
    "all", "any", "dict", "extend", "fromiter", "fsum", "join", "list", "max", "min", "next",
    "prod", "set", "sorted", "sum", "tuple",
}  # fmt: skip


def in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """`nodes` and all below them, but for the insides of functions and classes."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.comprehension):  # Its target is its own.
            pending += node.iter, *node.ifs
        elif not isinstance(node, SCOPES):
            pending += ast.iter_child_nodes(node)


def _name_bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return node.id
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.MatchMapping():
            return node.rest
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


def bound_in(nodes: Iterable[ast.AST]) -> Names:
    return frozenset(filter(None, map(_name_bound_by, in_scope(nodes))))


def rebound_in(statements: Iterable[ast.AST]) -> Names:
    """Those that something other than `+=` and its kin binds."""
    nodes = list(in_scope(statements))
    updated = {node.target for node in nodes if isinstance(node, ast.AugAssign)}
    return frozenset(filter(None, (_name_bound_by(node) for node in nodes if node not in updated)))


def parameters_of(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[str]:
    given = node.args
    every = *given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg
    return [parameter.arg for parameter in every if parameter]


def _read_below(nodes: Iterable[ast.AST]) -> Names:
    return NONE.union(*map(read_by, nodes))


def read_by(node: ast.AST) -> Names:
    """The variables around `node` that it may read, now or from a closure."""
    match node:
        case ast.Name():
            return NONE if isinstance(node.ctx, ast.Store) else frozenset([node.id])
        case ast.AugAssign(target=ast.Name(id=name)):
            return read_by(node.value) | {name}
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
            body: list[ast.AST] = [*node.body] if isinstance(node.body, list) else [node.body]
            shared = {n for s in ast.walk(node) if isinstance(s, ast.Nonlocal) for n in s.names}
            own = bound_in(body).union(parameters_of(node))
            outside = _read_below([node.args, *getattr(node, "decorator_list", [])])
            return (_read_below(body) - own) | shared | outside
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            own = bound_in(part.target for part in node.generators)
            return (_read_below(ast.iter_child_nodes(node)) - own) | read_by(
                node.generators[0].iter
            )
    return _read_below(ast.iter_child_nodes(node))


def closures_in(function: ast.AST) -> list[tuple[int, Names]]:
    """The line of each closure that may be called later, and what it reads."""
    nodes = list(in_scope(ast.iter_child_nodes(function)))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    consumed = {
        id(argument)
        for call in calls
        if getattr(call.func, "id", getattr(call.func, "attr", None)) in _CONSUMERS
        for argument in call.args
    }
    return [
        (node.lineno, read_by(node))
        for node in nodes
        if isinstance(node, SCOPES)
        or (isinstance(node, ast.GeneratorExp) and id(node) not in consumed)
    ]


class Exits(NamedTuple):
    """What is live where each kind of jump goes."""

    broken: Names = NONE
    continued: Names = NONE
    # After an exception, which any statement may raise.
    handled: Names = NONE


class Liveness:
    """The usual backward analysis, on the tree."""

    def __init__(self, body: list[ast.stmt]) -> None:
        # What is live before and after each statement, and where each loop has run out.
        self.before: dict[ast.stmt, Names] = {}
        self.after: dict[ast.stmt, Names] = {}
        self.exits: dict[ast.stmt, Exits] = {}
        self.at_end: dict[ast.stmt, Names] = {}
        self._reads: dict[ast.AST, Names] = {}
        self.at_entry = self._block(body, NONE, Exits(), settles=True)

    def _read(self, *nodes: ast.AST | None) -> Names:
        for node in nodes:
            if node and node not in self._reads:
                self._reads[node] = read_by(node)
        return NONE.union(*(self._reads[node] for node in nodes if node))

    def _block(self, body: list[ast.stmt], live: Names, exits: Exits, settles: bool) -> Names:
        for statement in reversed(body):
            self.after[statement], self.exits[statement] = live | exits.handled, exits
            live = self._statement(statement, live, exits, settles) | exits.handled
            self.before[statement] = live
        return live

    def _statement(self, node: ast.stmt, live: Names, exits: Exits, settles: bool) -> Names:
        def through(body: list[ast.stmt], after: Names = live, handled: Names = NONE) -> Names:
            return self._block(
                body, after, exits._replace(handled=exits.handled | handled), settles
            )

        match node:
            case ast.Break():
                return exits.broken
            case ast.Continue():
                return exits.continued
            case ast.Return() | ast.Raise():
                return self._read(node)
            case ast.If():
                return self._read(node.test) | through(node.body) | through(node.orelse)
            case ast.For() | ast.While():
                return self._loop(node, through(node.orelse), exits._replace(broken=live), settles)
            case ast.With():  # It may swallow an exception.
                targets = bound_in(item.optional_vars for item in node.items if item.optional_vars)
                return self._read(*node.items) | (through(node.body, live, live) - targets)
            case ast.Try() | ast.TryStar():
                last = through(node.finalbody) | live
                caught = [self._read(h.type) | through(h.body, last, last) for h in node.handlers]
                return through(node.body, through(node.orelse, last, last), last.union(*caught))
            case ast.Match():
                cases = [self._read(c.pattern, c.guard) | through(c.body) for c in node.cases]
                return live.union(self._read(node.subject), *cases)
            case ast.Assign():
                return (live - bound_in(node.targets)) | self._read(node)
            case ast.AnnAssign(value=ast.expr()):
                return (live - bound_in([node.target])) | self._read(node)
            case ast.FunctionDef() | ast.ClassDef() | ast.Import() | ast.ImportFrom():
                return (live - bound_in([node])) | self._read(node)
        return live | self._read(node)

    def _loop(self, node: ast.For | ast.While, ended: Names, exits: Exits, settles: bool) -> Names:
        if isinstance(node, ast.For):
            head, first = ended | self._read(node.target), self._read(node.iter)
        else:
            head, first = self._read(node.test) | (NONE if is_endless(node) else ended), NONE
        targets = bound_in([node.target]) if isinstance(node, ast.For) else NONE
        # One pass finds what is live at the head, and a second tells the statements inside.
        head |= self._block(node.body, head, exits._replace(continued=head), False) - targets
        if settles:
            self._block(node.body, head, exits._replace(continued=head), True)
        self.at_end[node] = ended
        return head | first


def is_endless(loop: ast.While) -> bool:
    return isinstance(loop.test, ast.Constant) and bool(loop.test.value)
