"""Writes the doc comment of each function in the given headers as a C++ pair of name and text."""

import re
import sys
from pathlib import Path

# A friend is no function of the module, though it may have the name of one.
DECLARATION = re.compile(r"((?:^ */// (?!@).*\n)+)(?! *friend )[^(;{/]*?(\w+)\(", re.MULTILINE)
SUBMODULE = re.compile(r"^namespace (?:tnp::)?(distributed|fft|linalg|special) \{", re.MULTILINE)


def main(output: str, *headers: str) -> None:
    pairs = []
    for header in headers:
        source = Path(header).read_text(encoding="utf-8")
        prefix = "".join(f"{name}." for name in set(SUBMODULE.findall(source)))
        for comment, name in DECLARATION.findall(source):
            text = re.sub(r"^ */// ", "", comment.rstrip(), flags=re.MULTILINE)
            if not text.startswith("See "):
                text = text.replace("std::nullopt", "None").replace("{", "[").replace("}", "]")
                pairs.append(f'{{"{prefix}{name}", R"doc({text})doc"}},\n')
    Path(output).write_text("".join(pairs), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
