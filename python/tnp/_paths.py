"""Names the leaves of trees for errors, by paths such as `params['layers'][0].w`."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tnp import _core, _nodes
from tnp._nodes import Node

_MAX_NAMES = 3  # A loss depends on every parameter, and a list of all would hide the remedy.


def of_leaves(structure: Node, root: str = "") -> list[str]:
    """The path of each leaf."""
    if structure.kind is None:
        return [root]
    pairs = zip(structure.steps(), structure.children, strict=True)
    return [path for step, child in pairs for path in of_leaves(child, root + step)]


def sketch(node: Node) -> str:
    """The container at the top of a tree."""
    if node.kind is None or node.kind is type(None):
        return "None" if node.kind else "an array"
    if issubclass(node.kind, dict):
        return f"a {node.kind.__name__} with the keys {list(node.details[0])}"
    return f"a {node.kind.__name__} of {len(node.children)}"


def difference(tree: Any, structure: Node, path: str = "") -> str:
    """The first place where `tree` departs from `structure`; or nothing, if there is none."""
    children = _nodes.children_like(tree, structure)
    if children is not None:
        parts = zip(children, structure.children, structure.steps(), strict=True)
        found = (difference(child, node, path + step) for child, node, step in parts)
        return next(filter(None, found), "")
    given = _nodes.flatten(tree)[1]
    if given.kind is None and structure.kind is None:
        return ""
    needed, got = sketch(structure), sketch(given)
    place = f" at {path}" if path else ""
    return f"needs {needed}{place}, got {'one with other static values' if got == needed else got}"


def name_leaf(error: Exception, root: str, structure: Node) -> None:
    """libtnp sees lists of arrays, and says "leaf 2 of `root`". This puts the path there."""
    if error.args and (found := re.search(rf"leaf (\d+) of {root}", str(error.args[0]))):
        paths = of_leaves(structure, root)
        if int(found[1]) < len(paths):
            error.args = (found.string.replace(found[0], paths[int(found[1])]), *error.args[1:])


def _listed(names: list[str]) -> str:
    if len(names) > _MAX_NAMES:
        names = [*names[: _MAX_NAMES - 1], f"{len(names) - _MAX_NAMES + 1} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def name_sources(arrays: Sequence[_core.ndarray], **roots: Node) -> None:
    """Tells the innermost trace that `arrays` are the leaves of the trees with these names."""

    def describe(positions: list[int]) -> tuple[str, str]:
        paths = [path for root, node in roots.items() for path in of_leaves(node, f"the {root}")]
        return _listed([paths[position] for position in positions]), ""

    _core._name_sources(arrays, describe)


def _parameter_names(fn: Callable[..., Any], count: int) -> list[str | None]:
    """Those of the first `count` parameters of `fn`, as far as they have any."""
    import inspect  # Slow to import, and seldom needed.

    try:
        parameters = list(inspect.signature(fn).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    names = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    return [*names, *[None] * count][:count]


def of_arguments(fn: Callable[..., Any], call: Node) -> list[tuple[str, int | str]]:
    """For each leaf of a pair of `args` and `kwargs`: its path, and its parameter or position."""
    args, kwargs = call.children
    names = [*_parameter_names(fn, len(args.children)), *kwargs.details[0]]
    return [
        (path, name or position)
        for position, (name, node) in enumerate(
            zip(names, args.children + kwargs.children, strict=True)
        )
        for path in of_leaves(node, f"argument {name or position}")
    ]


def _describe_arguments(
    fn: Callable[..., Any],
    arrays: Sequence[_core.ndarray],
    call: Any,
    original: Any,
    positions: list[int],
) -> tuple[str, str]:
    leaves, structure = _nodes.flatten(call)
    wanted = {id(arrays[position]) for position in positions}
    found = [number for number, leaf in enumerate(leaves) if id(leaf) in wanted]
    if not found:  # The function has taken it out of its container.
        return "an argument", ""
    described = of_arguments(fn, structure)
    names = _listed([described[number][0] for number in found])
    given = _nodes.leaves(original)
    if len(given) != len(leaves) or not all(
        issubclass(type(given[number]), int | float | complex | np.generic) for number in found
    ):
        return names, ""
    static = tuple(dict.fromkeys(described[number][1] for number in found))
    keyword = "static_argnames" if all(isinstance(p, str) for p in static) else "static_argnums"
    value = static[0] if len(static) == 1 else static
    return names, f"jit traces Python's numbers and bools unless you pass it {keyword}={value!r}"


def name_arguments(
    fn: Callable[..., Any], arrays: Sequence[_core.ndarray], call: Any, original: Any = None
) -> None:
    """Tells the innermost trace that `arrays` are leaves of `call`, a pair of `args` and `kwargs`.

    `original` is the pair for which they stand in, if its numbers could be made static.
    """
    _core._name_sources(arrays, functools.partial(_describe_arguments, fn, arrays, call, original))
