"""Runs clang-tidy on each source file of a finished build that has not passed as it stands.

    tidy.py BUILD_FOLDER

A pass is remembered under a hash of the file's command and of everything that it includes, with
the checkout's own path left out, so that all clones share what is known. The plugin beside this
script makes clang-tidy several times as fast.
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parents[2]
PLUGIN = Path(__file__).resolve().with_name("skip_system_headers.cpp")
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tnp-lint"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).digest()


def inputs_by_source(build: Path) -> dict[Path, list[Path]]:
    """What the compiler read for each source file, as Ninja recorded it."""
    found = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        paths = [(build / line.strip()).resolve() for line in record.splitlines()[1:]]
        # A precompiled header's bytes differ from clone to clone; its sources are listed too.
        paths = [path for path in paths if path.suffix != ".pch"]
        found.update({path: paths for path in paths if path.suffix in (".c", ".cpp")})
    return found


def build_plugin(build: Path) -> Path:
    library = build / PLUGIN.with_suffix(".so").name
    headers = output_of("llvm-config-22", "--includedir").strip()
    flags = ["-std=c++20", "-DNDEBUG", "-shared", "-fPIC", "-isystem", headers]
    subprocess.run(["clang++-22", *flags, PLUGIN, "-o", library], check=True)
    return library


def main(build: Path) -> int:
    inputs = inputs_by_source(build)
    version = output_of(CLANG_TIDY, "--version").splitlines()[0]
    plugin = build_plugin(build)
    PASSED.mkdir(parents=True, exist_ok=True)

    def passes(entry: dict[str, str]) -> bool:
        source = Path(entry["file"]).resolve()
        configs = [path for folder in source.parents for path in folder.glob(".clang-tidy")]
        key = hashlib.sha256((version + entry["command"].replace(str(ROOT), "")).encode())
        for part in sorted(map(digest, [PLUGIN, *configs, *inputs[source]])):
            key.update(part)
        mark = PASSED / key.hexdigest()
        if mark.exists():
            return True
        command = [CLANG_TIDY, f"--load={plugin}", "--quiet", "-p", str(build), entry["file"]]
        result = subprocess.run(command, check=False, capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
            return False
        mark.touch()
        return True

    entries = json.loads((build / "compile_commands.json").read_text())
    listed = output_of("git", "-C", ROOT, "ls-files", "--cached", "--others", "--exclude-standard")
    ours = {ROOT / name for name in listed.splitlines()}
    written = [entry for entry in entries if Path(entry["file"]).resolve() in ours]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, written)).count(False)
    print(f"clang-tidy: {failures} of {len(written)} files have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
