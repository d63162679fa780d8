"""Runs the examples of IR in the given .td and .md files.

A pass's description holds pairs of `mlir` blocks: an input, and what the pass makes of it. An input
may start with `// tnp-opt FLAGS`, to give options. On a page, each input is followed by outputs
that start with such a line. In an output, whitespace and comments do not count, values may have
names of their own, and `...` stands for any text.
"""

import json
import re
import shlex
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path


def run(*command: str, given: str = "") -> str:
    return subprocess.run(
        command, input=given, text=True, stdout=subprocess.PIPE, check=True
    ).stdout


def tokens(ir: str) -> list[str]:
    return re.findall(r"%\w+|\.\.\.|\w+|\S", re.sub(r"//.*", "", ir))


def pattern(expected: str) -> str:
    """Matches tokens that are joined by spaces, with one value for each name in `expected`."""
    names: dict[str, str] = {}
    parts = []
    for token in tokens(expected):
        if token == "...":
            parts.append(r"(?:\S+ )*?")
        elif token in names:
            parts.append(f"(?P={names[token]}) ")
        elif token.startswith("%"):
            names[token] = f"value{len(names)}"
            parts.append(rf"(?P<{names[token]}>%\w+) ")
        else:
            parts.append(re.escape(token) + " ")
    return "".join(parts)


def blocks_of(text: str) -> list[str]:
    return [textwrap.dedent(block) for block in re.findall(r"```mlir\n(.*?)```", text, re.DOTALL)]


def flags_of(block: str) -> str | None:
    command = re.match(r"// tnp-opt (.*)", block)
    return command[1] if command else None


def compare(name: str, flags: str, before: str, after: str) -> Iterator[str]:
    output = run("tnp-opt", *shlex.split(flags), given=before)
    output = re.sub(r"^module \{\n(.*)^\}", r"\1", output, flags=re.DOTALL | re.MULTILINE)
    if not re.fullmatch(pattern(after), " ".join(tokens(output)) + " "):
        yield f"{name}: tnp-opt {flags} now gives\n{output}"


def problems_of_passes(path: Path) -> Iterator[str]:
    headers = run("llvm-config-22", "--includedir").strip()
    records = json.loads(
        run("llvm-tblgen-22", "--dump-json", "-I", headers, "-I", str(path.parent), str(path))
    )
    for record in records["!instanceof"]["PassBase"]:
        name, blocks = records[record]["argument"], blocks_of(records[record]["description"])
        if not blocks or len(blocks) % 2:
            yield f"{name}: its description needs an example of IR before and after"
        for before, after in zip(blocks[::2], blocks[1::2], strict=False):
            yield from compare(name, flags_of(before) or f"-{name}", before, after)


def problems_of_page(path: Path) -> Iterator[str]:
    before = ""
    for block in blocks_of(path.read_text()):
        if flags := flags_of(block):
            yield from compare(path.name, flags, before, block)
        else:
            before = block


def main() -> None:
    found: list[str] = []
    for path in map(Path, sys.argv[1:]):
        found += problems_of_page(path) if path.suffix == ".md" else problems_of_passes(path)
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
