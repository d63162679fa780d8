"""Plots the sigmoid's time against its size, eager and compiled."""

from pathlib import Path

import matplotlib
from backends import LABELS
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from results import Results
from workloads import SIGMOID_SIZES

PANELS = {"Eager": "sigmoid_eager_{}", "Compiled": "sigmoid_{}"}

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLORS = {
    "numpy": "#0072b2",
    "jax": "#009e73",
    "torch": "#cc79a7",
    "tensorflow": "#e69f00",
    "numba": "#56b4e9",
    "tnp": "#000000",
}


def _draw(axes: Axes, results: Results, pattern: str) -> None:
    rows = {size: results.get(pattern.format(size), {}) for size in SIGMOID_SIZES}
    for backend, color in COLORS.items():
        if times := {size: row[backend].call * 1e6 for size, row in rows.items() if backend in row}:
            axes.plot(
                list(times),
                list(times.values()),
                label=LABELS[backend],
                color=color,
                linewidth=2.5 if backend == "tnp" else 1.25,
                marker="o",
                markersize=4,
            )
    axes.set(xscale="log", yscale="log", xlabel="elements (float32)")
    axes.set_xticks(SIGMOID_SIZES, [f"{size:,}" for size in SIGMOID_SIZES])
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)


def plot_sigmoid(results: Results, path: Path) -> None:
    """Writes the plot, provided that every sigmoid workload was timed."""
    if any(p.format(size) not in results for p in PANELS.values() for size in SIGMOID_SIZES):
        return
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    figure.suptitle("1 / (1 + exp(-x)), called from Python")
    panels = figure.subplots(1, len(PANELS), sharey=True)
    for axes, (title, pattern) in zip(panels, PANELS.items(), strict=True):
        _draw(axes, results, pattern)
        axes.set_title(title)
    panels[0].set_ylabel("µs per call")
    figure.legend(handles=panels[-1].lines, loc="outside right center", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Without a date or random ids, the same times give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tnp"}):
        figure.savefig(path, metadata={"Date": None})
