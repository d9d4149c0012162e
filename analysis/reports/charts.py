"""An exhibit's figure, and the charts that draw a table."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from analysis.render.plotting import Axes, Figure, drawing
from analysis.render.style import COLOURS, logarithmic, percent, style
from analysis.reports.exhibits import Axis, Entry, FilledTable, Panel
from analysis.reports.games import Games

_PUBLISHED: Any = {"marker": "D", "ls": "", "mfc": "white", "mec": "black", "zorder": 5, "clip_on": False}


def draw(parts: Sequence[FilledTable | Panel], games: Games) -> Figure | None:
    panels = [part for part in parts if callable(part) or part.table.chart]
    if not panels:
        return None
    across = len(panels) if len(panels) < 4 else 2
    down = math.ceil(len(panels) / across)
    with drawing():
        figure = Figure(figsize=(7.5 if across == 1 else 11.5, 4.4 * down), layout="constrained")
        for number, panel in enumerate(panels, 1):
            shared = figure.axes[0] if figure.axes and not callable(panel) else None
            axes = figure.add_subplot(down, across, number, sharey=shared)
            if callable(panel):
                panel(axes, games)
            elif panel.table.chart:
                panel.table.chart(axes, panel)
                axes.set_title(panel.table.caption, pad=8)
            _legend(axes)
        if not callable(panels[0]):
            figure.axes[0].set_ylim(bottom=0)  # Only now, as it stops the shared axis from growing.
    return figure


def missing(label: str, is_missing: bool) -> str:
    """A series' label."""
    return f"{label} (missing)" if is_missing else label


def bars(axes: Axes, filled: FilledTable) -> None:
    """A group for each row, and a bar for each column."""
    labels = _group_labels(filled.table.rows)
    width = 0.8 / len(filled.table.columns.lines)
    for number, (label, entries) in enumerate(_series(filled)):
        at = np.arange(len(labels)) - 0.4 + (number + 0.5) * width
        values, errors = _points(entries)
        axes.bar(at, values, width, yerr=errors, color=COLOURS[number], label=label, error_kw={"lw": 0.8})
        _beside(axes, at, entries)
    axes.set_xticks(range(len(labels)), labels)
    axes.set_xlim(-0.5, len(labels) - 0.5)
    axes.grid(False, axis="x")
    _label(axes, filled)


def lines(axes: Axes, filled: FilledTable) -> None:
    """A line for each column, along the numbers that label the rows."""
    labels = [line.labels[0] for line in filled.table.rows.lines]
    xs = np.array([float(label.replace(",", "")) for label in labels])
    is_log, count = xs.max() > 50 * xs.min(), len(filled.table.columns.lines)
    for number, (label, entries) in enumerate(_series(filled)):
        shift = (number - (count - 1) / 2) * 0.012  # So that intervals don't hide each other.
        at = xs * (xs.max() / xs.min()) ** shift if is_log else xs + np.ptp(xs) * shift
        values, errors = _points(entries)
        axes.errorbar(at, values, errors, label=label, elinewidth=0.8, **style(number))
        _beside(axes, at, entries, COLOURS[number])
    if is_log:
        logarithmic(axes, "x")
    margins = np.array([-0.05, 0.05])
    ends = np.array([xs.min(), xs.max()])  # Of all rows, with games or without.
    axes.set_xlim(*(ends * (ends[1] / ends[0]) ** margins if is_log else ends + np.ptp(xs) * margins))
    axes.set_xticks(xs, [label.replace(",000", "k") for label in labels])
    _label(axes, filled)


def _group_labels(rows: Axis) -> list[str]:
    """With two levels, the first is said once, under the middle of its groups."""
    labels = [line.labels[-1].replace(" ", "\n").replace("+", "\n+") for line in rows.lines]
    firsts = [line.labels[0] for line in rows.lines] if len(rows.headings) > 1 else []
    for first in set(firsts):
        labels[firsts.index(first) + firsts.count(first) // 2] += f"\n{first} {rows.headings[0].lower()}"
    return labels


def _series(filled: FilledTable) -> Iterator[tuple[str, list[Entry | None]]]:
    for number, line in enumerate(filled.table.columns.lines):
        yield ", ".join(line.labels), [row[number] for row in filled.entries]


def _points(entries: Sequence[Entry | None]) -> tuple[Any, Any]:
    found = [entry.ours if entry else None for entry in entries]
    values, lows, highs = np.array([(x.value, x.low, x.high) if x else (math.nan,) * 3 for x in found]).T
    return values, np.maximum([values - lows, highs - values], 0)


def _beside(axes: Axes, at: Any, entries: Sequence[Entry | None], colour: str = "black") -> None:
    """Marks the published numbers that are no mere bounds, and the entries without games."""
    for x, entry in zip(at, entries, strict=True):
        for one in entry.comparisons if entry else ():
            if not one.theirs.unjudged:
                axes.plot(x, one.theirs.value, **_PUBLISHED | {"mec": colour}, gid="published")
        if entry and entry.missing and not entry.ours:
            place: Any = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "bottom"}
            axes.text(x, 0.01, "missing", rotation=90, fontsize=7, color=colour, alpha=0.7, **place)


def _label(axes: Axes, filled: FilledTable) -> None:
    axes.yaxis.set_major_formatter(percent)
    axes.set(
        xlabel=filled.table.rows.headings[-1],
        ylabel=f"{filled.table.measured}, with 95% interval",
    )


def _legend(axes: Axes) -> None:
    if any(line.get_gid() == "published" for line in axes.lines):
        axes.plot([], [], label="published", **_PUBLISHED | {"clip_on": True})
    handles, labels = axes.get_legend_handles_labels()
    if labels:
        across = max(1, min(len(labels), 70 // (max(map(len, labels)) + 5)))
        axes.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=across)
