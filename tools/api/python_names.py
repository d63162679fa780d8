"""Lists the public Python API, from the imported module."""

import ast
import inspect
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import tnp

# Only tnp's functions make these.
WITHOUT_CONSTRUCTOR = {
    "DynamicSlice",
    "Function",
    "NpzFile",
    "Selection",
    "Structure",
    "ufunc",
    "ndarray",
}
# A plain C function stands before each of these, and has no signature.
SHADOWED = {function.__name__: function for function in vars(tnp._core)["_shadowed"]}
# Python's own machinery, which comes and goes with its version.
HOUSEKEEPING = re.compile(r"__(class_getitem|get|getnewargs|new|reduce|deepcopy|repr|replace)__")


def _parameters(arguments: ast.arguments) -> str:
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    # No name of a positional-only parameter matters.
    for argument in arguments.posonlyargs:
        argument.arg = "_"
    return re.sub(r", (?![^()]*\))", "; ", ast.unparse(arguments))


def _signatures(function: Any) -> Iterator[str]:
    if hasattr(function, "__nb_signature__"):
        texts = [
            re.sub(r"\\=?(\d+)", r"{\1!r}", text).format(*defaults or ())
            for text, _, defaults in function.__nb_signature__
        ]
    else:
        signature = inspect.signature(function)
        plain = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
        texts = [re.sub(r"<class '(\w+)'>", r"\1", f"def f{inspect.Signature(plain)}")]
    for text in texts:
        definition = ast.parse(text + ": ...").body[0]
        assert isinstance(definition, ast.FunctionDef)
        yield _parameters(definition.args)


def _is_ours(value: object) -> bool:
    return (getattr(value, "__module__", None) or "").split(".")[0] in ("tnp", "nanobind")


def _members(cls: type) -> dict[str, Any]:
    members = {
        n: v for base in reversed(cls.__mro__) if _is_ours(base) for n, v in vars(base).items()
    }
    if cls.__name__ in WITHOUT_CONSTRUCTOR:
        del members["__init__"]
    return {
        name: member
        for name, member in members.items()
        if not name.startswith("_")
        or (name.endswith("__") and callable(member) and not HOUSEKEEPING.match(name))
    }


def _lines(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, ModuleType) and value.__name__.startswith("tnp"):
        for name in dir(value):
            if not name.startswith("_") or name.startswith(("__array_", "__version__")):
                yield from _lines(f"{path}.{name}", getattr(value, name))
    elif isinstance(value, type) and _is_ours(value):
        yield f"{path} ()"
        yield from (f"{path}.{name} ()" for name in inspect.get_annotations(value))
        for name, member in _members(value).items():
            yield from _lines(f"{path}.{name}", member)
    elif inspect.ismethod(value):
        yield from _lines(path, value.__func__)
    elif inspect.isbuiltin(value) and value.__name__ in SHADOWED:
        yield from _lines(path, SHADOWED[value.__name__])
    elif (
        hasattr(value, "__nb_signature__") or inspect.isfunction(value) or type(value) is tnp.ufunc
    ):
        yield from (f"{path} ({signature})" for signature in _signatures(value))
    else:
        yield f"{path} ()"


def names() -> set[str]:
    """A line for each public name, and for each of its signatures."""
    return set(_lines("tnp", tnp))
