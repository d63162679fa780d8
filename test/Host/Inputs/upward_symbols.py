"""Lists the symbols that a layer takes from a higher one, and fails if there are any.

Usage: upward_symbols.py LIB_FOLDER LAYER..., with the lowest layer first.
"""

import itertools
import subprocess
import sys
from pathlib import Path

# As nm spells them. Inline functions and templates are weak, and belong to no layer.
UNDEFINED, DEFINED = "U", "BDRT"


def symbols(archive: Path, kinds: str) -> set[str]:
    """The names in `archive` of one of those kinds."""
    listing = subprocess.check_output(["nm", "--portability", archive], text=True)
    rows = (line.split() for line in listing.splitlines())
    return {row[0] for row in rows if len(row) > 1 and row[1] in kinds}


def main() -> None:
    """Compares each pair of layers."""
    folder, *layers = sys.argv[1:]
    archives = {layer: Path(folder, layer, f"libTnp{layer}.a") for layer in layers}
    needed = {layer: symbols(archive, UNDEFINED) for layer, archive in archives.items()}
    defined = {layer: symbols(archive, DEFINED) for layer, archive in archives.items()}
    upward = [
        f"{lower} needs {name} from {higher}"
        for lower, higher in itertools.combinations(layers, 2)
        for name in sorted(needed[lower] & defined[higher])
    ]
    if upward:
        sys.exit("\n".join(upward))


if __name__ == "__main__":
    main()
