"""Times `tnp.function` of NPBench's unchanged NumPy kernels, or their gradients, beside peers."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from npbench_gradients import NOT_DIFFERENTIABLE
from npbench_kernels import Kernel
from peers import WITHHELD_VARIABLES

import tnp

# For each column, the suffixes of its sources. The fastest counts.
PEERS = {
    "kernel": {"NumPy": ["numpy"], "Numba": ["numba_n", "numba_np", "numba_npr"]},
    "gradient": {"JAX": ["jax", "jax_lib"]},
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench npbench", description=__doc__)
    parser.add_argument("checkout", type=Path, help="a clone of github.com/spcl/npbench")
    parser.add_argument("names", nargs="*", help="(default: all kernels)")
    parser.add_argument("--gradients", action="store_true", help="compare those, with JAX's")
    parser.add_argument("--preset", choices=["S", "M", "L", "paper"], default="S")
    parser.add_argument("--limit", type=float, default=60, help="seconds for each process")
    parser.add_argument("--alone", action="store_true", help="time and check tnp, and no peer")
    args = parser.parse_intermixed_args()
    known = Kernel.names_in(args.checkout)
    if unknown := set(args.names) - set(known) or not known:
        parser.error(
            f"{args.checkout} lacks NPBench's kernels {'' if unknown is True else unknown}"
        )
    args.kind = "gradient" if args.gradients else "kernel"
    skipped = NOT_DIFFERENTIABLE if args.gradients else ()
    args.names = [name for name in args.names or known if name not in skipped]
    return args


def run(args: argparse.Namespace, name: str, library: str) -> dict[str, Any]:
    """Nothing if that version is missing, fails or takes too long."""
    script = str(Path(__file__).with_name("npbench_run.py"))
    command = [sys.executable, script, str(args.checkout), name, args.preset, library, args.kind]
    variables = {k: v for k, v in os.environ.items() if k not in WITHHELD_VARIABLES}
    variables |= {"TNP_CACHE_DIR": "", "PYTHONPATH": str(Path(tnp.__file__).parents[1])}
    errors = None if library == "tnp" else subprocess.DEVNULL
    try:
        output = subprocess.check_output(command, env=variables, stderr=errors, timeout=args.limit)
    except subprocess.SubprocessError:
        return {}
    return dict(json.loads(output.splitlines()[-1]))


def main() -> int:
    args = parse_arguments()
    peers = {} if args.alone else PEERS[args.kind]
    print("Milliseconds per call, with tnp's first call in parentheses.\n")
    print("| kernel |", *(f"{peer} |" for peer in peers), "tnp | best peer / tnp |")
    print("| --- |" + " ---: |" * (len(peers) + 2))
    ratios, firsts, wrong = [], [], []
    for name in args.names:
        ours = run(args, name, "tnp")
        if not ours.get("is_right"):
            wrong.append(f"{name} {ours}")
            continue
        columns = [[run(args, name, suffix) for suffix in sources] for sources in peers.values()]
        times = [min((o["best"] for o in column if o), default=0) for column in columns]
        ratio = min(filter(None, times), default=0) / ours["best"]
        cells = [f"{time * 1e3:.2f}" if time else "" for time in times]
        cells.append(f"{ours['best'] * 1e3:.2f} ({ours['first'] * 1e3:.0f})")
        print("|", " | ".join([name, *cells, f"{ratio:.2f}" if ratio else ""]), "|", flush=True)
        ratios += [ratio] if ratio else []
        firsts.append(ours["first"])
    if ratios:
        print(f"\nGeometric mean of {len(ratios)}: {statistics.geometric_mean(ratios):.2f}.")
    if firsts:
        print(
            f"First calls: median {statistics.median(firsts):.2f} s, at most {max(firsts):.2f} s."
        )
    for description in wrong:
        print(f"tnp fails or differs on {description}", file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
