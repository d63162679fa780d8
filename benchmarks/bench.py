"""Times tnp beside its peers, checks that all answers agree, and prints the table."""

import argparse
import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from backends import LABELS
from exchange import LIBRARIES
from peers import CACHE, PEERS, Peer
from plot import plot_sigmoid
from results import Measurement, best_of_rounds, disagreements
from suites import EVERY, select
from table import markdown

import tnp

HERE = Path(__file__).resolve().parent
HAS_GPU = bool(tnp.list_logical_devices("GPU"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=f"Peers are installed in {CACHE} on first use. Delete it to get newer releases.",
    )
    parser.add_argument("names", nargs="*", help=select.__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the best round counts (default: 3)")
    parser.add_argument(
        "--peers", nargs="*", choices=PEERS, default=list(PEERS), help="(default: all of them)"
    )
    parser.add_argument(
        "--open",
        action="store_true",
        help="also time tnp with the leading axis open, as `input_signature` leaves it",
    )
    parser.add_argument(
        "--plot",
        type=Path,
        default=HERE.parent / "build" / "sigmoid.svg",
        help="written if all sigmoid workloads run (default: build/sigmoid.svg)",
    )
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    for name in args.names:
        if not select([name]):
            parser.error(f"{name!r} is in none of: {', '.join(w.name for w in EVERY)}")
    return args


def run_round(peers: list[Peer], ours: list[str], names: list[str]) -> Iterator[Measurement]:
    """Gives every library one turn, so that a busy spell does not fall on one of them alone."""
    outputs = [peer.python(HERE / "run.py", peer.name, *names) for peer in peers]
    # With an empty cache, the first call's time includes the whole compile.
    for backend in ours:
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, str(HERE / "run.py"), backend, *names]
            environment = os.environ | {"TNP_CACHE_DIR": cache}
            outputs.append(subprocess.check_output(command, env=environment, text=True))
    return (Measurement(**json.loads(line)) for line in "".join(outputs).splitlines())


def describe_setup(peers: list[Peer]) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    versions = ", ".join(
        [
            f"Python {platform.python_version()}",
            *(f"{LABELS[peer.name]} {peer.version()}" for peer in peers),
            f"tnp {tnp.__version__}",
        ]
    )
    cpu = model[1] if model else platform.machine()
    return f"{cpu}, {tnp.get_num_threads()} threads.\n{versions}."


def main() -> int:
    args = parse_arguments()
    peers = [peer for name, peer in PEERS.items() if name in args.peers]
    peers = [peer for peer in peers if HAS_GPU or peer.name != "jax_gpu"]
    for peer in peers:
        peer.install()
        if peer.name in LIBRARIES:
            print(f"Exchanging arrays with {LABELS[peer.name]}", file=sys.stderr)
            path = Path(tnp.__file__).parent.parent
            peer.python(HERE / "exchange.py", peer.name, PYTHONPATH=str(path))
    setup = describe_setup(peers)
    ours = ["tnp"] + ["tnp_open"] * args.open + ["tnp_gpu"] * HAS_GPU
    measurements: list[Measurement] = []
    for number in range(1, args.rounds + 1):
        print(f"Round {number} of {args.rounds}", file=sys.stderr)
        measurements += run_round(peers, ours, args.names)
    results = best_of_rounds(measurements)
    print(markdown(results), setup, sep="\n\n")
    plot_sigmoid(results, args.plot)
    wrong = disagreements(measurements)
    for description in wrong:
        print(f"Answers differ on {description}", file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"Failed with status {error.returncode}: {shlex.join(map(str, error.cmd))}")
