"""Lists the public C++ API, from Clang's syntax tree of the headers."""

import json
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


def _function(node: Node, name: str) -> str:
    whole = node["type"]["qualType"]
    parameters = [
        p["type"]["qualType"] + " =" * ("init" in p) for p in _children(node, "ParmVarDecl")
    ]
    is_const = " const" in whole.rpartition(")")[2]
    result = whole.partition("(")[0].strip()
    return f"{name}{' const' * is_const} -> {result} ({'; '.join(parameters)})"


def _record(node: Node, name: str) -> Iterator[str]:
    is_public, fields = node["tagUsed"] == "struct", []
    for member in node.get("inner", []):
        if member["kind"] == "AccessSpecDecl":
            is_public = member["access"] == "public"
        elif is_public and member["kind"] == "FieldDecl":
            # Any field can be left out of an initializer, but none can change its place.
            fields.append(f"{member['type']['qualType']} {member['name']} =")
        elif is_public:
            yield from _declarations(member, name + "::")
    yield f"{name} ({'; '.join(fields)})"


def _declarations(node: Node, scope: str) -> Iterator[str]:
    kind, name = node.get("kind"), scope + node.get("name", "")
    if node.get("isImplicit") or node.get("explicitlyDeleted") or name.endswith("::detail"):
        return
    if kind in ("NamespaceDecl", "EnumDecl", "FriendDecl"):
        for child in node.get("inner", []):
            yield from _declarations(child, name if kind == "FriendDecl" else name + "::")
    elif kind in TEMPLATES:
        yield from _declarations(_children(node, "CXXRecordDecl", "VarDecl", *FUNCTIONS)[0], scope)
    elif kind == "CXXRecordDecl" and node.get("completeDefinition"):
        yield from _record(node, name)
    elif kind in FUNCTIONS and not (kind == "CXXMethodDecl" and "previousDecl" in node):
        yield _function(node, name)
    elif kind in NAMES:
        yield f"{name} ()"


def names() -> set[str]:
    """A line for each declaration. One that can be left out of a call ends in "="."""
    command = ["clang++-22", "-std=c++20", "-fsyntax-only", f"-I{INCLUDE}", "-I/usr/include/eigen3"]
    command += ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=tnp", "-xc++", "-"]
    source = "#include <tnp/tnp.h>\n#include <tnp/eigen.h>\n"
    text = subprocess.check_output(command, input=source, text=True)
    namespaces = json.loads("[" + text.replace("\n}\n{", "\n},\n{") + "]")
    return {
        line for node in namespaces if node["name"] == "tnp" for line in _declarations(node, "")
    }
