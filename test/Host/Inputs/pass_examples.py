"""Runs the example in the description of each pass of the given .td files.

A description holds pairs of `mlir` blocks: an input, and what the pass makes of it. An input may
start with `// tnp-opt FLAGS`, to give options. In an output, whitespace and comments do not count,
values may have names of their own, and `...` stands for any text.
"""

import json
import re
import shlex
import subprocess
import sys
import textwrap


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


def problems(name: str, description: str) -> list[str]:
    blocks = [textwrap.dedent(b) for b in re.findall(r"```mlir\n(.*?)```", description, re.DOTALL)]
    if not blocks or len(blocks) % 2:
        return [f"{name}: its description needs an example of IR before and after"]
    found = []
    for before, after in zip(blocks[::2], blocks[1::2], strict=True):
        command = re.match(r"// tnp-opt (.*)", before)
        output = run("tnp-opt", *shlex.split(command[1] if command else f"-{name}"), given=before)
        output = re.sub(r"^module \{\n(.*)^\}", r"\1", output, flags=re.DOTALL | re.MULTILINE)
        if not re.fullmatch(pattern(after), " ".join(tokens(output)) + " "):
            found.append(f"{name}: its example now gives\n{output}")
    return found


def main() -> None:
    headers = run("llvm-config-22", "--includedir").strip()
    found = []
    for path in sys.argv[1:]:
        records = json.loads(run("llvm-tblgen-22", "--dump-json", "-I", headers, path))
        for name in records["!instanceof"]["PassBase"]:
            found += problems(records[name]["argument"], records[name]["description"])
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
