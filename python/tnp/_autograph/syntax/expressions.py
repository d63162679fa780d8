"""Rewrites the expressions that could meet a traced value into calls of `runtime`.

f(x)            made(bind(f, x)())
a if c else b   choose(condition(c), lambda: a, lambda: b)
a and b         both(a, lambda: b)
a // b          binary("floordiv", a, b)
table[i]        item(table, i)
o.name = v      changed(o).name = v
"""

import ast
from collections.abc import Callable
from typing import Any, TypeVar

from tnp._autograph.syntax.liveness import Names, in_scope
from tnp._autograph.syntax.source import signature_of

# The closure variable that holds the module `runtime`. No program can have this name.
RUNTIME = "<autograph>"
# The name of what is made here. It tells that from the user's own functions.
GENERATED = "<converted>"

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and_",
    ast.BitOr: "or_", ast.BitXor: "xor", ast.MatMult: "matmul", ast.USub: "neg", ast.UAdd: "pos",
    ast.Invert: "invert",
}  # fmt: skip

_Node = TypeVar("_Node", bound=ast.AST)


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def at(place: ast.AST, node: _Node) -> _Node:
    """`node`, whose new parts have the line and the columns of `place`."""
    return ast.copy_location(node, place)


def call(place: ast.AST, function: str, *arguments: Any) -> ast.Call:
    """A call of that function of `runtime`. Any argument that is no tree is a constant."""
    given = [x if isinstance(x, ast.expr) else ast.Constant(x) for x in arguments]
    # A traceback shows the last line of an attribute that is called.
    start = at(place, ast.Pass())
    start.end_lineno, start.end_col_offset = start.lineno, start.col_offset
    target = at(start, ast.Attribute(load(RUNTIME), function, ast.Load()))
    return at(place, ast.Call(target, given, []))


def deferred(body: ast.expr, *parameters: str) -> ast.Lambda:
    # Its last parameter, which is never passed, marks it.
    arguments = signature_of([ast.arg(name) for name in parameters])
    arguments.vararg = ast.arg(GENERATED)
    return at(body, ast.Lambda(arguments, body))


def _can_be_deferred(*nodes: ast.expr) -> bool:
    """In a lambda, `:=` would bind a variable of that lambda."""
    return not any(isinstance(part, ast.NamedExpr) for part in in_scope(nodes))


class Expressions(ast.NodeTransformer):
    def __init__(self, maybe_unbound: Names, shared: Names, first_parameter: str | None) -> None:
        """`shared` has the names that are declared `global` or `nonlocal`."""
        self._maybe_unbound, self._shared, self._self = maybe_unbound, shared, first_parameter
        self._is_in_raise = self._is_in_print = False

    def test(self, node: ast.expr) -> ast.expr:
        """`node`, of which only the truth is needed."""
        if isinstance(node, ast.BoolOp) and _can_be_deferred(*node.values[1:]):
            return self._short_circuit(node, [self.test(value) for value in node.values])
        return call(node, "condition", self.visit(node))

    def raised(self, node: ast.expr) -> ast.expr:
        self._is_in_raise = True
        converted = call(node, "raised", self._message(node))
        self._is_in_raise = False
        return converted

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        return node  # It is converted when it is called.

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if isinstance(node.ctx, ast.Load) and node.id in self._maybe_unbound:
            return call(node, "bound", deferred(node), node.id)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        node.value = self.assigned(node.target.id, self.visit(node.value))
        return node

    def assigned(self, name: str, value: ast.expr) -> ast.expr:
        return call(value, "shared", value, name) if name in self._shared else value

    def _short_circuit(self, node: ast.BoolOp, values: list[ast.expr]) -> ast.expr:
        *others, result = values
        function = "both" if isinstance(node.op, ast.And) else "either"
        for value in reversed(others):
            result = call(node, function, value, deferred(result))
        return result

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        if not _can_be_deferred(*node.values[1:]):
            return self.generic_visit(node)
        return self._short_circuit(node, [self.visit(value) for value in node.values])

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        if not _can_be_deferred(node.body, node.orelse):
            return self.generic_visit(node)
        branches = [deferred(self.visit(branch)) for branch in (node.body, node.orelse)]
        return call(node, "choose", self.test(node.test), *branches)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        is_membership = isinstance(node.ops[0], ast.In | ast.NotIn)
        if len(node.ops) == 1 and is_membership:
            found = call(node, "is_in", self.visit(node.left), self.visit(node.comparators[0]))
            return found if isinstance(node.ops[0], ast.In) else call(node, "not_", found)
        right = node.comparators[0]
        is_none = isinstance(right, ast.Constant) and right.value is None
        if len(node.ops) == 1 and isinstance(node.ops[0], ast.Is | ast.IsNot) and not is_none:
            same = call(node, "is_", self.visit(node.left), self.visit(right))
            return same if isinstance(node.ops[0], ast.Is) else call(node, "not_", same)
        if len(node.ops) == 1 or not _can_be_deferred(*node.comparators):
            return self.generic_visit(node)
        links: list[ast.expr] = []
        for op, right in zip(node.ops, node.comparators, strict=True):
            compare = at(node, ast.Compare(load("<a>"), [op], [load("<b>")]))
            links += deferred(compare, "<a>", "<b>"), deferred(self.visit(right))
        return call(node, "chain", self.visit(node.left), *links)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not):
            return call(node, "not_", self.test(node.operand))
        if isinstance(node.operand, ast.Constant):
            return node
        return call(node, "unary", OPERATORS[type(node.op)], self.visit(node.operand))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        operands = self.visit(node.left), self.visit(node.right)
        return call(node, "binary", OPERATORS[type(node.op)], *operands)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = call(node, "changed", node.value)
            return node
        return call(node, "item", node.value, node.slice)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            node.value = call(node, "changed", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        return call(node, "made", self._called(node))

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        value = node.value
        node.value = self._called(value) if isinstance(value, ast.Call) else self.visit(value)
        return node

    def _called(self, node: ast.Call) -> ast.Call:
        """The call itself stays in this frame, since some functions look at their caller."""
        name = node.func.id if isinstance(node.func, ast.Name) else None
        if name == "super" and not node.args and self._self:
            # Without arguments it looks at its caller, which may now be a block.
            return at(node, ast.Call(node.func, [load("__class__"), load(self._self)], []))
        bound = self._passed(node, "bind", self._printed if name == "print" else self.visit)
        return at(node, ast.Call(bound, [], []))

    def _passed(self, node: ast.Call, function: str, visit: Callable[[Any], Any]) -> ast.Call:
        """A call of that function of `runtime` with the callee and the arguments of `node`."""
        passed = call(node, function, self.visit(node.func), *map(visit, node.args))
        passed.keywords = [self.visit(keyword) for keyword in node.keywords]
        return passed

    def _message(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Starred) or not _can_be_deferred(node):
            return self.visit(node)
        return call(node, "message", deferred(self.visit(node)), self._is_in_raise)

    def _printed(self, node: ast.expr) -> Any:
        outer, self._is_in_print = self._is_in_print, True
        converted = self._message(node)
        self._is_in_print = outer
        return converted

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        """In a `print` it is formatted only when it is printed, which may be at run time."""
        if not self._is_in_print:
            return self.generic_visit(node)
        values: dict[str, ast.expr] = {}
        for field in _fields_of(node):
            values[name := f"<{len(values)}>"] = self.visit(field.value)
            field.value = at(field.value, load(name))
        return call(node, "printed", deferred(node, *values), *values.values())

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.expr:
        text = ast.unparse(node.value) if self._is_in_raise else None
        self.generic_visit(node)
        node.value = call(node.value, "shown", node.value, text)
        return node

    def _made(self, node: ast.expr) -> ast.expr:
        self.generic_visit(node)
        is_target = isinstance(node, ast.List) and not isinstance(node.ctx, ast.Load)
        return node if is_target else call(node, "made", node)

    visit_List = visit_Dict = visit_Set = _made
    visit_ListComp = visit_DictComp = visit_SetComp = visit_GeneratorExp = _made

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        self.generic_visit(node)
        node.iter = call(node.iter, "consumed", node.iter)
        return node

    def visit_Starred(self, node: ast.Starred) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = call(node, "consumed", node.value)
        return node

    def iterable(self, node: ast.expr) -> Any:
        """What a `for` goes over. There `zip` and its kin can give something that has an index."""
        if not isinstance(node, ast.Call) or not all(keyword.arg for keyword in node.keywords):
            return self.visit(node)
        name = getattr(node.func, "id", getattr(node.func, "attr", None))
        if name not in ("count", "enumerate", "ndindex", "product", "reversed", "zip"):
            return self.visit(node)
        return self._passed(node, "iterate", self.iterable)


def _fields_of(node: ast.JoinedStr) -> list[ast.FormattedValue]:
    """In the order in which they are evaluated. A field's format may have fields too."""
    fields = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            spec = part.format_spec
            fields += [part, *(_fields_of(spec) if isinstance(spec, ast.JoinedStr) else ())]
    return fields
