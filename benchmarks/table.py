"""Formats the results as a Markdown table."""

import statistics
from collections.abc import Iterable

from backends import LABELS
from results import Measurement, Results
from suites import EVERY

# Numba runs hand-written loops and not the same array code, so it has a ratio of its own.
RIVALS = {
    "best peer / tnp": ("tnp", ("numpy", "jax", "torch", "tensorflow")),
    "Numba / tnp": ("tnp", ("numba",)),
    "static / open": ("tnp_open", ("tnp",)),
    "JAX / tnp, GPU": ("tnp_gpu", ("jax_gpu",)),
}


def _ratio(row: dict[str, Measurement], ours: str, rivals: Iterable[str]) -> float | None:
    calls = [row[name].call for name in rivals if name in row]
    return min(calls) / row[ours].call if calls and ours in row else None


def _time(measurement: Measurement | None) -> str:
    if measurement is None:
        return ""
    microseconds = measurement.call * 1e6
    decimals = 2 if microseconds < 10 else 1 if microseconds < 100 else 0
    return f"{microseconds:,.{decimals}f} ({measurement.first_call * 1e3:,.0f})"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def markdown(results: Results) -> str:
    """A row for each workload, a column for each backend, and tnp's speed against its rivals."""
    rows = {w.name: results[w.name] for w in EVERY if w.name in results}
    backends = [name for name in LABELS if any(name in row for row in rows.values())]
    ratios = {
        title: {name: ratio for name, row in rows.items() if (ratio := _ratio(row, *rivals))}
        for title, rivals in RIVALS.items()
    }
    ratios = {title: column for title, column in ratios.items() if column}
    lines = [
        "Microseconds per call, with the first call's milliseconds in parentheses.",
        "",
        _line(["workload", *(LABELS[name] for name in backends), *ratios]),
        _line(["---", *["---:"] * (len(backends) + len(ratios))]),
    ]
    for name, row in rows.items():
        times = [_time(row.get(backend)) for backend in backends]
        speeds = [f"{column[name]:.2f}" if name in column else "" for column in ratios.values()]
        lines.append(_line([name, *times, *speeds]))
    means = [f"{statistics.geometric_mean(column.values()):.2f}" for column in ratios.values()]
    lines.append(_line(["geometric mean", *[""] * len(backends), *means]))
    return "\n".join(lines)
