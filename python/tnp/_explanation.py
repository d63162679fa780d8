"""What `explain` gives: its text, which a notebook shows as a table with bars."""

from __future__ import annotations

import html
import itertools
import re

_CELL = "text-align:{};vertical-align:top;padding:2px 8px"
_BAR = '<div style="width:{:.1f}%;min-width:1px;height:1em;background:#4c8bd6"></div>'
_NOTE = '<div style="opacity:0.7">{}</div>'


def _cells(line: bytes, ends: list[int]) -> list[str]:
    """Cuts a row where the header's words end. All but the outer columns are aligned there."""
    name, _, time = line[: ends[1]].rpartition(b" ")
    middle = [line[start:end] for start, end in itertools.pairwise(ends[1:-1])]
    return [cell.strip().decode() for cell in (name, time, *middle, line[ends[-2] :])]


def _row(cells: list[str], bar: str, notes: list[str], tag: str = "td") -> str:
    name, time, *numbers, fused = map(html.escape, cells)
    fused += "".join(_NOTE.format(html.escape(note)) for note in notes)
    left, right = _CELL.format("left"), _CELL.format("right")
    styled = [(name, left), (time, right), (bar, f"{left};width:8em")]
    styled += [*((number, right) for number in numbers), (fused, left)]
    return "<tr>" + "".join(f'<{tag} style="{s}">{text}</{tag}>' for text, s in styled) + "</tr>"


class Explanation(str):
    """The table of a function's kernels. It shows as it prints."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        # The columns are padded by bytes.
        title, header, *lines = self.encode().splitlines()
        ends = [word.end() for word in re.finditer(rb"\S+", header)]
        rows: list[tuple[list[str], list[str]]] = []
        loops = [line for line in lines if line.startswith(b"unrolled ")]
        for line in lines[: len(lines) - len(loops)]:
            # A note is indented by two spaces, and a further stage of a sweep by more.
            if re.match(rb"  \S", line):
                rows[-1][1].append(line.strip().decode())
            else:
                rows.append((_cells(line, ends), []))
        total = sum(float(cells[1] or 0) for cells, _ in rows) or 1
        body = [
            _row(cells, cells[1] and _BAR.format(100 * float(cells[1]) / total), notes)
            for cells, notes in rows
        ]
        return (
            f"<table><caption>{html.escape(title.decode())}</caption>"
            f"<thead>{_row(_cells(header, ends), '', [], 'th')}</thead>"
            f"<tbody>{''.join(body)}</tbody></table>"
            + "".join(_NOTE.format(html.escape(loop.decode())) for loop in loops)
        )
