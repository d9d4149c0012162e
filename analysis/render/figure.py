"""The figure of a sweep: win rate or another mean against N or another numeric axis, or else cell by cell."""

import math
from collections import defaultdict
from collections.abc import Sequence
from textwrap import fill
from typing import Any

import pandas as pd

from analysis.render.labels import text
from analysis.render.plotting import Axes, Figure, Line2D, drawing, ticker
from analysis.render.style import logarithmic, percent, style
from analysis.stats.summary import label_columns

MAX_LINES = 20
MAX_CELLS = 60
_PUBLISHED: Any = {"marker": "D", "markersize": 6, "mfc": "none", "ls": ""}
_NAME_WIDTH, _NAME_LINES = 90, 4  # A tuned agent has dozens of parameters.


def win_rate_figure(summary: pd.DataFrame) -> Figure:
    return _figure(summary.rename(columns={"win_rate": "mean"}), None)


def mean_figure(means: pd.DataFrame, name: str) -> Figure:
    return _figure(means.assign(published=math.nan), name)


@drawing()
def _figure(summary: pd.DataFrame, y: str | None) -> Figure:
    """`y` names what the column `mean` is the mean of, unless that is wins."""
    summary = summary[summary["games"] > 0]
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots()
    x = _numeric_axis(summary)
    handles = _plot_against(axes, summary, x, y) if x else _plot_cells(axes, summary, y)
    if summary["published"].notna().any():
        handles.append(Line2D([], [], color="0.3", label="published", **_PUBLISHED))
    if handles:
        lines = sum(str(handle.get_label()).count("\n") + 1 for handle in handles)
        figure.set_figheight(figure.get_figheight() + 0.2 * lines)
        figure.legend(handles=handles, loc="outside lower center")
    return figure


def _numeric_axis(summary: pd.DataFrame) -> str | None:
    """A parameter that is a number in every cell and leaves few enough lines: N, or that with most values."""
    keys = label_columns(summary)
    numeric = [
        key
        for key in keys
        if all(type(value) in (int, float) for value in summary[key])
        and summary[key].nunique() > 1
        and len(set(_names(summary, [other for other in keys if other != key]))) <= MAX_LINES
    ]
    return max(numeric, key=lambda key: (key == "agent.N", summary[key].nunique()), default=None)


def _names(summary: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    def name(key: str, value: object) -> str:
        is_word = isinstance(value, str) and not value[:1].isdigit() and value != "null"
        return text(value) if is_word else f"{key.removeprefix('agent.')}={text(value)}"

    return [
        ", ".join(name(key, cell[key]) for key in keys if cell[key] is not None)
        for cell in summary.to_dict("records")
    ]


def _wrapped(name: str) -> str:
    return fill(name, _NAME_WIDTH, max_lines=_NAME_LINES)


def _title(y: str | None) -> str:
    return f"Mean of {y},\nwith 95% interval" if y else "Win rate, with 95% interval"


def _error_bars(cells: pd.DataFrame) -> list[list[float]]:
    return [list(cells["mean"] - cells["low"]), list(cells["high"] - cells["mean"])]


def _plot_against(axes: Axes, summary: pd.DataFrame, x: str, y: str | None) -> list[Line2D]:
    summary = summary.sort_values(x, kind="stable")
    lines = defaultdict(list)
    for i, name in enumerate(_names(summary, [key for key in label_columns(summary) if key != x])):
        lines[name].append(i)
    values = sorted(set(summary[x]))
    is_log = values[0] > 0 and values[-1] >= 10 * values[0]
    handles = []
    for i, (name, rows) in enumerate(lines.items()):
        cells = summary.iloc[rows]
        # Lines are shifted a little, so that their intervals do not hide each other.
        shift = (i - (len(lines) - 1) / 2) * min(0.008, 0.05 / len(lines))
        at = cells[x].astype(float)
        at = at * (values[-1] / values[0]) ** shift if is_log else at + (values[-1] - values[0]) * shift
        axes.errorbar(at, cells["mean"], _error_bars(cells), elinewidth=0.8, **style(i))
        axes.plot(at, cells["published"], color=style(i)["color"], clip_on=False, **_PUBLISHED)
        if name:
            handles.append(Line2D([], [], label=_wrapped(name), **style(i)))
    if is_log:
        logarithmic(axes, "x")
    if len(values) <= 10:
        axes.set_xticks(values)
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.7g}"))
    axes.set(xlabel="N (simulations a decision)" if x == "agent.N" else x, ylabel=_title(y))
    if not y:
        axes.yaxis.set_major_formatter(percent)
        axes.set_ylim(bottom=0)
    return handles


def _plot_cells(axes: Axes, summary: pd.DataFrame, y: str | None) -> list[Line2D]:
    cells = summary
    if len(summary) > MAX_CELLS:
        cells = summary.nlargest(MAX_CELLS, "mean")
        axes.set_title(f"The {'highest' if y else 'best'} {MAX_CELLS} of {len(summary):,} cells")
    names = list(map(_wrapped, _names(cells, label_columns(cells))))
    rows = range(len(cells))
    axes.errorbar(
        cells["mean"], rows, xerr=_error_bars(cells), ls="", elinewidth=0.8, clip_on=False, **style(0)
    )
    axes.plot(cells["published"], rows, color="0.3", clip_on=False, **_PUBLISHED)
    axes.set_yticks(rows, names)
    axes.set(xlabel=_title(y), ylim=(len(cells) - 0.5, -0.5))
    if not y:
        axes.xaxis.set_major_formatter(percent)
        axes.set_xlim(left=0)
    assert isinstance(axes.figure, Figure)
    widest, lines = min(max(map(len, names)), _NAME_WIDTH), max(name.count("\n") + 1 for name in names)
    axes.figure.set_size_inches(6 + 0.08 * widest, 1.2 + (0.15 + 0.15 * lines) * len(cells))
    return []
