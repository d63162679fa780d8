"""Installs each peer library in a virtual environment of its own, and runs Python there."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tnp-bench"

# A pinned OpenBLAS kernel would hold NumPy below its real speed, and our path could hide a package.
WITHHELD_VARIABLES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONPATH")


@dataclass(frozen=True)
class Peer:
    """A library to compare with. The first of `packages` is the library itself."""

    name: str
    packages: tuple[str, ...]

    def install(self) -> None:
        """Installs the current release, unless an earlier install ran to its end."""
        folder = CACHE / self.name
        receipt, wanted = folder / "installed", " ".join(self.packages)
        if receipt.exists() and receipt.read_text() == wanted:
            return
        print(f"Installing {wanted} in {folder}", file=sys.stderr)
        # Made from this interpreter, so that the peer can load tnp's extension module.
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        self.python("-m", "pip", "install", "--quiet", "--no-compile", *self.packages)
        receipt.write_text(wanted)

    def python(self, *args: str | Path, **variables: str) -> str:
        """Runs the peer's Python with extra environment `variables`, and returns its output."""
        inherited = {k: v for k, v in os.environ.items() if k not in WITHHELD_VARIABLES}
        return subprocess.check_output(
            [CACHE / self.name / "bin" / "python", *args],
            env=inherited | {"TF_CPP_MIN_LOG_LEVEL": "3"} | variables,
            text=True,
        )

    def version(self) -> str:
        script = f"from importlib.metadata import version; print(version({self.packages[0]!r}))"
        return self.python("-c", script).strip()


PEERS = {
    peer.name: peer
    for peer in (
        Peer("numpy", ("numpy",)),
        Peer("jax", ("jax",)),
        Peer("torch", ("torch", "numpy")),
        Peer("tensorflow", ("tensorflow-cpu",)),
        Peer("numba", ("numba",)),
        Peer("jax_gpu", ("jax", "jax[cuda13]")),
    )
}
