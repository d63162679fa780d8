"""Lists the public C++ API, from Clang's syntax tree of the headers."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

INCLUDE = Path(__file__).resolve().parents[2] / "include"
FUNCTIONS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl"}
NAMES = {"ConceptDecl", "EnumConstantDecl", "TypeAliasDecl", "UsingDecl", "VarDecl"}
TEMPLATES = {"ClassTemplateDecl", "FunctionTemplateDecl", "VarTemplateDecl"}
Node = dict[str, Any]


def _children(node: Node, *kinds: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child.get("kind") in kinds]


def _default(node: Node, source: bytes) -> str:
    """The initializer of a parameter or a field, as it is written."""
    text = source[
        node["loc"]["offset"] : node["range"]["end"]["offset"] + node["range"]["end"]["tokLen"]
    ]
    return " ".join(text.decode().partition("=")[2].split())


def _function(node: Node, name: str, source: bytes) -> str:
    whole = node["type"]["qualType"]
    parameters = [
        p["type"]["qualType"] + (f" = {_default(p, source)}" if "init" in p else "")
        for p in _children(node, "ParmVarDecl")
    ]
    is_const = " const" in whole.rpartition(")")[2]
    result = re.sub(r"\((?:[^()]|\([^()]*\))*\)[^()]*$", "", whole).strip()
    return f"{name}{' const' * is_const} -> {result} ({'; '.join(parameters)})"


def _record(node: Node, name: str, source: bytes) -> Iterator[str]:
    is_public, fields = node["tagUsed"] == "struct", []
    for member in node.get("inner", []):
        if member["kind"] == "AccessSpecDecl":
            is_public = member["access"] == "public"
        elif is_public and member["kind"] == "FieldDecl":
            # Any field can be left out of an initializer, but none can change its place.
            default = _default(member, source) or "{}"
            fields.append(f"{member['type']['qualType']} {member['name']} = {default}")
        elif is_public:
            yield from _declarations(member, name + "::", source)
    yield f"{name} ({'; '.join(fields)})"


def _declarations(node: Node, scope: str, source: bytes) -> Iterator[str]:
    kind, name = node.get("kind"), scope + node.get("name", "")
    if node.get("isImplicit") or node.get("explicitlyDeleted") or name.endswith("::detail"):
        return
    if kind in ("NamespaceDecl", "EnumDecl", "FriendDecl"):
        for child in node.get("inner", []):
            yield from _declarations(child, name if kind == "FriendDecl" else name + "::", source)
    elif kind in TEMPLATES:
        yield from _declarations(
            _children(node, "CXXRecordDecl", "VarDecl", *FUNCTIONS)[0], scope, source
        )
    elif kind == "CXXRecordDecl" and node.get("completeDefinition"):
        yield from _record(node, name, source)
    elif kind in FUNCTIONS and not (kind == "CXXMethodDecl" and "previousDecl" in node):
        yield _function(node, name, source)
    elif kind in NAMES or kind == "CXXRecordDecl":
        yield f"{name} ()"


def names() -> set[str]:
    """A line for each declaration, with the default of what can be left out of a call."""
    clang = ["clang++-22", "-std=c++20", f"-I{INCLUDE}", "-I/usr/include/eigen3", "-xc++", "-"]
    # In one text, the tree's offsets need no file beside them.
    headers = b"#include <tnp/tnp.h>\n#include <tnp/eigen.h>\n"
    source = subprocess.check_output([*clang, "-E"], input=headers)
    dump = ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=tnp"]
    text = subprocess.check_output([*clang, *dump], input=source).decode()
    namespaces = json.loads("[" + text.replace("\n}\n{", "\n},\n{") + "]")
    ours = [node for node in namespaces if node["name"] == "tnp"]
    return {line for node in ours for line in _declarations(node, "", source)}
