"""Keeps the lists of the public API, which may only grow. Run as a program, it adds what is new."""

import sys
from pathlib import Path

import cpp_names
import python_names

FOLDER = Path(__file__).resolve().parent
LISTS = {FOLDER / "cpp.txt": cpp_names.names, FOLDER / "python.txt": python_names.names}


def _split(line: str) -> tuple[str, list[str]]:
    head, _, parameters = line.removesuffix(")").partition(" (")
    return head, parameters.split("; ") if parameters else []


def _takes(new: str, old: str) -> bool:
    """Whether a parameter takes all that it took. In C++, an `ExtentLike` takes any integer."""
    return old in (new, new.replace("ExtentLike", "std::int64_t"))


def serves(new: str, old: str) -> bool:
    """Whether each call that `old` took still works. It may gain optional parameters."""
    (head, parameters), (old_head, old_parameters) = _split(new), _split(old)
    # Python has them go before `**kwargs`.
    if parameters[-1:] == old_parameters[-1:] == ["**kwargs"]:
        del parameters[-1], old_parameters[-1]
    added = parameters[len(old_parameters) :]
    return (
        head == old_head
        and len(parameters) >= len(old_parameters)
        and all(map(_takes, parameters, old_parameters))
        and all("=" in parameter or parameter.startswith("*") for parameter in added)
    )


def lost(frozen: set[str], current: set[str]) -> list[str]:
    return sorted(old for old in frozen - current if not any(serves(new, old) for new in current))


def main() -> None:
    for path, names in LISTS.items():
        current = names()
        if missing := lost(set(path.read_text().splitlines()), current):
            sys.exit("Programs that use these would break:\n" + "\n".join(missing))
        path.write_text("".join(f"{line}\n" for line in sorted(current)))


if __name__ == "__main__":
    main()
