"""Rewrites `if`, `while` and `for` into calls of `runtime`, with a function for each block.

    while error > limit:          def test(): return condition(error > limit)
        x = step(x)               def body():
        if x.max() > 9:               nonlocal x, jump
            break                     x = step(x)
                                      def then():
                                          nonlocal jump
                                          jump = BREAK
                                      if_(site, condition(x.max() > 9), then, nothing)
                                  while_(site, test, body)
                                  jump = 0

The variables stay those of the function, and `runtime` reaches them through the blocks' closures.
A jump sets the variable `jump`, and what follows it runs only while that is 0.
"""

import ast
import copy
import itertools
from collections.abc import Callable

from tnp._autograph.syntax import liveness
from tnp._autograph.syntax.expressions import (
    GENERATED,
    OPERATORS,
    Expressions,
    at,
    call,
    deferred,
    load,
)
from tnp._autograph.syntax.jumps import (
    blocks_of,
    depth_of,
    jumps_out_of,
    nest_remainders,
    never_ends,
)
from tnp._autograph.syntax.liveness import NONE, Names, bound_in, in_scope
from tnp._autograph.syntax.sites import JUMP, RESULT, RETURNED, RUNNING, Site
from tnp._autograph.syntax.source import FunctionNode, Source, define

# These look at the variables of their caller, which a block does not all have.
_INTROSPECTIVE = {"breakpoint", "dir", "eval", "exec", "locals", "vars"}


def obstacle_in(function: FunctionNode) -> str | None:
    """Why `function` cannot be converted, if it cannot."""
    for node in in_scope(ast.iter_child_nodes(function)):
        match node:
            case ast.Yield() | ast.YieldFrom():
                return "it is a generator"
            case ast.Call(func=ast.Name(id=name)) if name in _INTROSPECTIVE and (
                name in ("eval", "exec") or not node.args
            ):
                return f"it calls {name}()"
            case ast.Try() | ast.TryStar() if jumps_out_of(node.finalbody):
                return "it jumps out of a `finally`"
    return None


def _assign(place: ast.AST, name: str, value: ast.expr | int) -> ast.stmt:
    given = value if isinstance(value, ast.expr) else ast.Constant(value)
    return at(place, ast.Assign([ast.Name(name, ast.Store())], given))


class _Rewriter:
    def __init__(self, function: ast.FunctionDef, mangled: Callable[[str], str]) -> None:
        self._mangled, self._serials = mangled, itertools.count()
        nodes = list(in_scope(function.body))
        self._globals = {name for n in nodes if isinstance(n, ast.Global) for name in n.names}
        self._nonlocals = {name for n in nodes if isinstance(n, ast.Nonlocal) for name in n.names}
        self._shared = frozenset(self._globals | self._nonlocals)
        self._locals = bound_in(function.body) - self._shared
        self._live = liveness.Liveness(function.body)
        self._closures = liveness.closures_in(function)
        parameters = liveness.parameters_of(function)
        deleted = bound_in(node for node in nodes if isinstance(node, ast.Delete))
        self._maybe_unbound = (self._live.at_entry.difference(parameters) | deleted) & self._locals
        first = parameters[0] if parameters else None
        self._expressions = Expressions(self._maybe_unbound, self._shared, first)
        # The number of loops around the present statement, and their last line.
        self._depth = self._end_of_loops = 0

    def function_body(self, function: ast.FunctionDef) -> list[ast.stmt]:
        # An annotation makes a variable local, and leaves it unbound.
        declared = [
            ast.AnnAssign(ast.Name(name, ast.Store()), ast.Constant(None), None, 1)
            for name in sorted(self._locals | {RESULT})
        ]
        start = *self._declarations(NONE), *declared, _assign(function, JUMP, RUNNING)
        return [*start, *self._block(function.body), at(function, ast.Return(load(RESULT)))]

    def _declarations(self, assigned: Names) -> list[ast.stmt]:
        outer = sorted(self._nonlocals | assigned)
        declared = ast.Global(sorted(self._globals)), ast.Nonlocal(outer)
        return [statement for statement in declared if statement.names]

    def _site(self, statements: list[ast.stmt], after: Names, before: Names = NONE) -> Site:
        """What `runtime` needs to know of `statements`, which it is about to run."""
        first, jumps = statements[0], jumps_out_of(statements)
        exits = self._live.exits[first]
        after |= exits.broken if ast.Break in jumps else NONE
        after |= exits.continued if ast.Continue in jumps else NONE
        # In a loop, a closure from further down may be there already.
        later = range((statements[-1].end_lineno or 0) + 1, self._end_of_loops + 1)
        captured = NONE.union(
            *(n for line, n in self._closures if line < first.lineno or line in later)
        )
        flags = {JUMP, RESULT} if ast.Return in jumps else {JUMP}
        own = bound_in(statements) - self._shared
        return Site(
            assigned=own | flags,
            updated=own - liveness.rebound_in(statements),
            before=(before | captured) & own,
            after=((after | captured) & own) | flags,
            after_return=((exits.handled | captured) & own) | flags,
            after_break=((exits.broken | exits.handled | captured) & own) | flags,
            broken=2 * self._depth,
            maybe_unbound=(self._maybe_unbound - captured) & own,
            must_be_bound=self._maybe_unbound & captured & own,
            depth=depth_of(first),
        )

    def _define(
        self, place: ast.AST, site: Site, body: list[ast.stmt], *parameters: str
    ) -> tuple[ast.stmt, ast.expr]:
        """A block as a function, and its name."""
        name = f"{GENERATED}{next(self._serials)}"
        whole = [*self._declarations(site.assigned), *body]
        return at(place, define(name, [*map(ast.arg, parameters)], whole)), load(name)

    def _run(self, place: ast.AST, function: str, site: Site, *arguments: object) -> list[ast.stmt]:
        """Defines the blocks among `arguments`, and calls `function` of `runtime`."""
        pairs = [x if isinstance(x, tuple) else (None, x) for x in arguments]
        fields = [x if isinstance(x, int) else frozenset(map(self._mangled, x)) for x in site]
        run = call(place, function, tuple(fields), *(value for _, value in pairs))
        return [*(block for block, _ in pairs if block), at(place, ast.Expr(run))]

    def _block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        converted: list[ast.stmt] = []
        for position, node in enumerate(body):
            rest = body[position + 1 :]
            jumps, is_last = jumps_out_of([node]), never_ends([node])
            converted += self._statement(node)
            if is_last:
                break
            if jumps and rest:
                return converted + self._unless_jumped(rest)
        return converted

    def _unless_jumped(self, body: list[ast.stmt]) -> list[ast.stmt]:
        if not body:
            return []
        # A jump that was taken keeps what its target needs.
        exits = self._live.exits[body[0]]
        kept = exits.broken | exits.continued
        site = self._site(body, self._live.after[body[-1]] | kept)
        block = self._define(body[0], site, self._block(body))
        return self._run(body[0], "unless_jumped", site, block)

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        visit = self._expressions.visit
        match node:
            case ast.If():
                return self._if(node)
            case ast.For() | ast.While():
                return self._loop(node)
            case ast.Break() | ast.Continue():
                return [_assign(node, JUMP, 2 * self._depth + isinstance(node, ast.Continue))]
            case ast.Return():
                value = visit(node.value) if node.value else ast.Constant(None)
                return [_assign(node, RESULT, value), _assign(node, JUMP, RETURNED)]
            case ast.Assert():
                return self._assert(node)
            case ast.Raise(exc=ast.expr() as error):
                cause = node.cause and visit(node.cause)
                return [at(node, ast.Raise(self._expressions.raised(error), cause))]
            case ast.AugAssign():
                return [self._update(node)]
            case ast.AnnAssign(value=ast.expr() as value):  # A nonlocal takes no annotation.
                return self._statement(at(node, ast.Assign([node.target], value)))
            case ast.AnnAssign() | ast.Global() | ast.Nonlocal():
                return []
            case ast.Try() | ast.TryStar():
                return self._try(node)
            case ast.With() | ast.Match():
                return self._compound(node)
        effects = [
            at(node, ast.Expr(call(node, "shared", None, name)))
            for name in sorted(bound_in([node]) & self._shared)
        ]
        return [*effects, node if isinstance(node, liveness.SCOPES) else visit(node)]

    def _update(self, node: ast.AugAssign) -> ast.stmt:
        visit, target = self._expressions.visit, node.target
        operation = ast.Constant(OPERATORS[type(node.op)]), visit(node.value)
        if isinstance(target, ast.Name):
            name, old = target.id, visit(at(target, load(target.id)))
            if name in self._shared:
                return _assign(node, name, call(node, "update_shared", name, old, *operation))
            return _assign(node, name, call(node, "update", old, *operation))
        if isinstance(target, ast.Subscript):
            loaded = call(target, "item_to_update", visit(target.value), visit(target.slice))
        else:
            name = self._mangled(target.attr)
            loaded = call(target, "attribute_to_update", visit(target.value), name)
        return at(node, ast.Expr(at(node, ast.Call(loaded, [*operation], []))))

    def _if(self, node: ast.If) -> list[ast.stmt]:
        site = self._site([node], self._live.after[node])
        test = self._expressions.test(node.test)
        blocks = [self._define(node, site, self._block(body)) for body in blocks_of(node)]
        return self._run(node.test, "if_", site, test, *blocks)

    def _assert(self, node: ast.Assert) -> list[ast.stmt]:
        message = [node.msg] if node.msg else []
        error = self._expressions.raised(at(node, ast.Call(load("AssertionError"), message, [])))
        site = self._site([node], self._live.after[node])
        blocks = (
            self._define(node, site, []),
            self._define(node, site, [at(node, ast.Raise(error, None))]),
        )
        checked = self._run(node, "if_", site, self._expressions.test(node.test), *blocks)
        return [at(node, ast.If(load("__debug__"), checked, []))]

    def _loop(self, node: ast.For | ast.While) -> list[ast.stmt]:
        jumps, orelse = jumps_out_of(node.body), node.orelse
        alone = copy.copy(node)
        alone.orelse, self._live.exits[alone] = [], self._live.exits[node]
        before = self._live.before[node.body[0]]
        if isinstance(node, ast.For):
            before = (before - bound_in([node.target])) | liveness.read_by(node.target)
        site = self._site([alone], self._live.at_end[node] | self._live.after[node], before)
        self._depth += 1
        self._end_of_loops = max(self._end_of_loops, node.end_lineno or 0)
        broken = 2 * self._depth
        body = self._block(node.body)
        self._depth -= 1
        stops = bool(jumps - {ast.Continue})
        if ast.Continue in jumps:
            body.append(self._resume(node, broken + 1, stops))
        if isinstance(node, ast.While):
            test = self._define(node.test, site, [ast.Return(self._expressions.test(node.test))])
            converted = self._run(
                node.test, "while_", site, stops, test, self._define(node, site, body)
            )
        else:
            items = self._expressions.iterable(node.iter)
            body[:0] = self._statement(at(node.target, ast.Assign([node.target], load("<item>"))))
            block = self._define(node, site, body, "<item>")
            converted = self._run(node.iter, "for_", site, stops, items, block)
        leaves = ast.Return in jumps or bool(jumps_out_of(orelse))
        if stops and orelse:  # A `break` skips them, and keeps what is live after them.
            self._live.exits[orelse[0]] = (exits := self._live.exits[orelse[0]])._replace(
                broken=exits.broken | self._live.after[node]
            )
        converted += self._unless_jumped(orelse) if stops else self._block(orelse)
        return [*converted, self._resume(node, broken, leaves)] if ast.Break in jumps else converted

    def _resume(self, place: ast.stmt, jump: int, has_others: bool) -> ast.stmt:
        """Ends that `jump`, which has reached its target."""
        return _assign(
            place, JUMP, call(place, "ended", load(JUMP), jump) if has_others else RUNNING
        )

    def _try(self, node: ast.Try | ast.TryStar) -> list[ast.stmt]:
        has_jumps = bool(jumps_out_of(node.body))
        node.body = self._block(node.body)
        if node.handlers:
            caught = [handler.type or load("BaseException") for handler in node.handlers]
            scope = call(node, "handled", deferred(at(node, ast.Tuple([*caught], ast.Load()))))
            node.body = [at(node, ast.With([ast.withitem(scope)], node.body))]
        for handler in node.handlers:
            # The exception may have come from the cleanup after a jump.
            handler.body = [_assign(handler, JUMP, RUNNING), *self._block(handler.body)]
        node.orelse = self._unless_jumped(node.orelse) if has_jumps else self._block(node.orelse)
        if node.finalbody:
            # It runs after a jump too, and its own loops must not take that for theirs.
            name = f"<jump at {node.lineno}>"
            saved = _assign(node, name, load(JUMP)), _assign(node, JUMP, RUNNING)
            node.finalbody = [*saved, *self._block(node.finalbody), _assign(node, JUMP, load(name))]
        return [node]

    def _compound(self, node: ast.With | ast.Match) -> list[ast.stmt]:
        visit = self._expressions.visit
        for block in blocks_of(node):
            block[:] = self._block(block) or [ast.Pass()]
        if isinstance(node, ast.Match):
            node.subject = call(node.subject, "matched", visit(node.subject))
            for case in node.cases:
                case.guard = case.guard and visit(case.guard)
        else:
            for item in node.items:
                item.context_expr = call(item.context_expr, "entered", visit(item.context_expr))
        return [node]


def convert(source: Source) -> Source:
    """A function with the parameters of `source`, which stays as it is."""
    node = copy.deepcopy(source.node)
    body: list[ast.stmt]
    body = node.body if isinstance(node.body, list) else [at(node.body, ast.Return(node.body))]
    if not never_ends(body):
        body.append(at(body[-1], ast.Return(None)))
    nest_remainders(body)
    function = at(node, ast.FunctionDef(getattr(node, "name", "<lambda>"), node.args, body, []))
    function.body = _Rewriter(function, source.mangled).function_body(function)
    return source._replace(node=function)
