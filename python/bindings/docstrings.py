"""Writes the doc comment of each function in the given headers as a C++ pair of name and text."""

import re
import sys
from pathlib import Path

DECLARATION = re.compile(r"((?:^ */// (?!@).*\n)+)[^(;{/]*?(\w+)\(", re.MULTILINE)


def main(output: str, *headers: str) -> None:
    pairs = []
    for header in headers:
        for comment, name in DECLARATION.findall(Path(header).read_text(encoding="utf-8")):
            text = re.sub(r"^ */// ", "", comment.rstrip(), flags=re.MULTILINE)
            if not text.startswith("See "):
                pairs.append(f'{{"{name}", R"doc({text.replace("std::nullopt", "None")})doc"}},\n')
    Path(output).write_text("".join(pairs), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
