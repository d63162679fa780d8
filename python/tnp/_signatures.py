"""Reads the parameters of a compiled function, for `inspect` and for errors about keywords."""

from __future__ import annotations

import ast
import inspect
import re
from typing import Any

_Parameter = inspect.Parameter


def _parameters(function: Any) -> list[inspect.Parameter]:
    """Reads nanobind's `def` of the function, in which `\\3` stands for the default at index 3."""
    # nanobind puts a `__new__` without parameters, for unpickling, before a class's own.
    text, _, defaults = function.__nb_signature__[-1 if function.__name__ == "__new__" else 0]
    definition: Any = ast.parse(re.sub(r"\\=?(\d+)", r"_[\1]", text) + ": ...").body[0]
    arguments: ast.arguments = definition.args

    def value_of(default: ast.expr | None) -> Any:
        if isinstance(default, ast.Subscript):
            return defaults[ast.literal_eval(default.slice)]
        return _Parameter.empty if default is None else ast.literal_eval(default)

    required = len(arguments.posonlyargs) + len(arguments.args) - len(arguments.defaults)
    groups: list[tuple[list[ast.arg], Any]] = [
        (arguments.posonlyargs, _Parameter.POSITIONAL_ONLY),
        (arguments.args, _Parameter.POSITIONAL_OR_KEYWORD),
        ([arguments.vararg] if arguments.vararg else [], _Parameter.VAR_POSITIONAL),
        (arguments.kwonlyargs, _Parameter.KEYWORD_ONLY),
        ([arguments.kwarg] if arguments.kwarg else [], _Parameter.VAR_KEYWORD),
    ]
    optional = [*arguments.posonlyargs, *arguments.args][required:] + arguments.kwonlyargs
    default_of = dict(zip(optional, [*arguments.defaults, *arguments.kw_defaults], strict=True))
    return [
        _Parameter(name.arg, kind, default=value_of(default_of.get(name)))
        for names, kind in groups
        for name in names
    ]


def signature_of(function: Any) -> inspect.Signature:
    """Like NumPy's, it has no annotations. The docstring and the stubs have the types."""
    is_bound = hasattr(function, "__self__")
    return inspect.Signature(_parameters(function)[is_bound:])


def keyword_complaint(function: Any, keywords: tuple[str, ...]) -> str | None:
    """What is wrong with the first of `keywords` that `function` does not take, if any."""
    parameters = _parameters(function)
    if any(p.kind is p.VAR_KEYWORD for p in parameters):
        return None
    by_name = (_Parameter.POSITIONAL_OR_KEYWORD, _Parameter.KEYWORD_ONLY)
    known = [p.name for p in parameters if p.kind in by_name and p.name not in ("self", "cls")]
    path = function.__qualname__.removesuffix(".__init__").removesuffix(".__new__")
    name = path.rpartition(".")[2]
    for keyword in keywords:
        if keyword not in known:
            listed = " and ".join(filter(None, [", ".join(known[:-1]), *known[-1:]]))
            return f"{name}: takes no keyword {keyword}; it takes {listed or 'none'}"
    return None
