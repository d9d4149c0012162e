"""Draws means as a figure of lines, points or bars. A sweep's own figure is one of these."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.cells.labels import named, text, wrapped_apart
from analysis.cells.splitting import told_by_labels
from analysis.figures import marks
from analysis.figures.layout import MAX_LABELS, Layout, for_cells
from analysis.figures.panels import (
    COLUMN,
    FONT_SIZE,
    LETTER,
    LINE,
    Panels,
    axis_labels,
    axis_title,
    longest,
    with_interval,
)
from analysis.figures.plotting import Axes, Figure, Line2D, Patch, drawing, fix_layout, percent, style
from analysis.progress import counted
from analysis.stats.summary import label_columns, win_rates
from analysis.tables.groups import Means, categorical, distinct
from analysis.tables.request_keys import WON

_PAGE = 7.0  # Inches.
_CELLS_LISTED = 20  # By a sweep's figure, if it has no room for all. Its table has the others.


def win_rate_figure(summary: pd.DataFrame, *, on_same_deals: bool = False) -> Figure:
    """Draw a sweep's own figure from its summary. Only cells that played the same deals may be ranked."""
    summary = summary[summary["games"] > 0].reset_index(drop=True)
    labels = told_by_labels(summary[label_columns(summary)])
    groups = pd.DataFrame({name: categorical(labels[name]) for name in labels.columns})
    numbers = win_rates(summary).assign(published=summary["published"])
    layout = replace(for_cells(labels, WON), may_rank=on_same_deals)
    means = Means(groups, {WON: numbers})
    if layout.is_a_list and len(groups) > MAX_LABELS:
        means = _shortened(means, layout, _CELLS_LISTED)
    figure = draw(layout, means, _PAGE)
    fix_layout(figure)
    return figure


@drawing(FONT_SIZE)
def draw(layout: Layout, means: Means, width: float = COLUMN) -> Figure:
    """Draw the means as lines, points or bars, in a figure that is `width` inches wide if they fit."""
    if layout.is_a_list and len(means.groups) > MAX_LABELS:
        means = _shortened(means, layout, MAX_LABELS)
    has_scale = layout.has_scale(means.groups)
    colours, colour = distinct(means.groups, layout.hue)
    names = [named(layout.hue, own) for own in colours]
    labels: list[str] = []
    if has_scale and layout.x[0] in means.numbers:
        at = means.numbers[layout.x[0]]["mean"].to_numpy(float)
    elif has_scale:
        at = means.groups[layout.x[0]].astype(object).to_numpy(float, na_value=math.nan)
    else:
        labels, at = axis_labels(means, layout.x, int(0.45 * width / LETTER) if layout.is_turned else 24)

    lines = max((label.count("\n") + 1 for label in labels), default=1)
    height = 0.6 + len(labels) * LINE * max(lines + 0.3, 0.7 * len(names)) if layout.is_turned else 0.0
    narrowest = 1.2 if layout.is_turned else max(0.9, len(labels) * max(LINE * lines, 0.05 * len(names)))
    side = 0.5 + (LETTER * longest(labels) if layout.is_turned else 0)
    panels = Panels(layout, means, width, side, narrowest, height)
    for axes, inside in panels:
        members = [np.flatnonzero(inside & (colour == number)) for number in range(len(names))]
        _draw_panel(axes, layout, means, at, labels, [own[np.argsort(at[own])] for own in members])
        if has_scale:
            _tick_each(axes, np.unique(at[~np.isnan(at)]), panels.width)
    if labels and not layout.is_turned:
        panels.fit_labels(labels)

    first = panels.figure.axes[0]
    if layout.value == WON:
        (first.xaxis if layout.is_turned else first.yaxis).set_major_formatter(percent)
        first.set(**{"xlim" if layout.is_turned else "ylim": (0, None)})
    titles = axis_title(means, layout.x), with_interval(means, layout.value)
    panels.name_axes(*(titles[::-1] if layout.is_turned else titles))
    unplaced = [bool(np.isnan(at[colour == number]).all()) for number in range(len(names))]
    _legend(panels, layout, means, names, unplaced)
    return panels.finished()


def _shortened(means: Means, layout: Layout, count: int) -> Means:
    """Keep the highest groups of a long list, or the first ones if they cannot be ranked."""
    numbers = means.numbers[layout.value]
    kept = (numbers.nlargest(count, "mean") if layout.may_rank else numbers.head(count)).index
    which = "highest" if layout.may_rank else "first"
    shown = f"Only the {which} {count} of {len(means.groups):,} are shown."
    if failed := means.failed.drop(kept).sum():
        shown += f" In the others, {counted(failed, 'game')} failed."
    return replace(
        means,
        groups=means.groups.loc[kept],
        numbers={name: own.loc[kept] for name, own in means.numbers.items()},
        notes=[*means.notes, shown],
    )


def _draw_panel(
    axes: Axes, layout: Layout, means: Means, at: Any, labels: Sequence[str], members: Sequence[Any]
) -> None:
    """Draw one panel's means, intervals, failed games and published numbers.

    `at` has each group's place along `x`. `members` has, for each colour, the groups in this panel.
    """
    numbers = means.numbers[layout.value]
    values = numbers[["mean", "low", "high"]].to_numpy(float)
    measured = None if labels else means.numbers.get(layout.x[0])
    ends = None if measured is None else measured[["low", "high"]].to_numpy(float)
    series = [marks.Series("", at[own], values[own], None if ends is None else ends[own]) for own in members]
    if not labels:
        places = marks.lines(axes, series, at[~np.isnan(at)], joined=layout.kind == "line")
    elif layout.kind == "bar":
        places = marks.bars(axes, series, labels, turned=layout.is_turned)
        played = np.concatenate([at[own][numbers["games"].to_numpy()[own] > 0] for own in members])
        marks.absent(axes, np.setdiff1d(np.arange(len(labels)), played), turned=layout.is_turned)
    else:
        places = marks.points(axes, series, labels, joined=layout.kind == "line", turned=layout.is_turned)
    for number, (own, place) in enumerate(zip(members, places, strict=True)):
        for unplaced in own[np.isnan(place) & ~np.isnan(values[own, 0])]:
            marks.level(axes, number, *values[unplaced])
        marks.failed(axes, place, values[own, 0], numbers["failed"].to_numpy()[own], turned=layout.is_turned)
        if "published" in numbers:
            theirs = numbers["published"].to_numpy(float)[own]
            x, y = (theirs, place) if layout.is_turned else (place, theirs)
            marks.published(axes, x, y, style(number)["color"])


def _tick_each(axes: Axes, values: Any, width: float) -> None:
    """Put a tick at each value that was played, if the values are short and the axis has room."""
    places = np.log(values) if axes.get_xscale() == "log" else values
    digits = max(len(f"{value:g}") for value in values)
    if len(values) == 1 or (
        digits < 7 and np.diff(places).min() / np.ptp(places) * width > digits * LETTER * 1.3
    ):
        axes.xaxis.set_ticks(values)


def _legend(panels: Panels, layout: Layout, means: Means, names: list[str], unplaced: list[bool]) -> None:
    """Name the colours above the panels. An `unplaced` one has no x value, and is a dashed line."""

    def handle(number: int) -> Any:
        if layout.kind == "bar":
            return Patch(**marks.bar_style(number))
        if unplaced[number]:
            return Line2D([], [], color=style(number)["color"], ls="--")
        return Line2D([], [], ls="-" if layout.kind == "line" else "", **style(number))

    entries = [(handle(number), name) for number, name in enumerate(names) if name]
    if means.numbers[layout.value].get("published", pd.Series()).notna().any():
        entries.append((Line2D([], [], **marks.PUBLISHED), "published"))
    if not entries:
        return
    room = int(panels.figure.get_figwidth() / LETTER)
    labels = wrapped_apart([name for _, name in entries], room - 8)
    across = max(1, min(len(labels), room // (longest(labels) + 6)))
    is_clear = len(layout.hue) != 1 or layout.hue[0] == "agent" or "=" in names[-1]
    legend = panels.figure.legend(
        [one for one, _ in entries],
        ["?"] * len(labels),  # Matplotlib would leave out a label that starts with `_`.
        loc="outside upper center",
        ncols=across,
        columnspacing=1,
        handletextpad=0.5,
        title=None if is_clear else text(layout.hue[0]),
    )
    for shown, label in zip(legend.get_texts(), labels, strict=True):
        shown.set_text(label)
    lines = math.ceil(sum(label.count("\n") + 1 for label in labels) / across) + (not is_clear)
    panels.grow(1.3 * LINE * lines)
