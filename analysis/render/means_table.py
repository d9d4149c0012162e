"""Means as a DataFrame, as a grid of text, and on the terminal."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd
from rich.markup import escape

from analysis.render.keys import WON
from analysis.render.labels import heading, listing, named, text
from analysis.render.means import Means, distinct
from analysis.render.summary_table import decimal_places, print_table
from analysis.render.tables import Grid, Lines, Words


class Said(NamedTuple):
    mean: str = ""
    low: str = ""
    high: str = ""

    @property
    def interval(self) -> str:
        return f"{self.low.removesuffix('%')} to {self.high}" if self.low else ""


def in_words(means: Means, name: str, fewer_digits: int = 0) -> list[Said]:
    """Each group's mean and interval. The interval is rounded outwards, so that it never looks too narrow."""
    numbers = means.numbers[name]
    if name == WON:
        scale, unit, places = 100, "%", 1 if numbers["games"].max() < 10_000 else 2
        places -= fewer_digits * bool(numbers["mean"].max() >= 0.1)
    else:
        smallest = numbers["mean"].abs().replace(0, math.nan).min()  # It keeps two digits.
        scale, unit = 1, ""
        places = max(
            decimal_places(numbers["mean"]) - fewer_digits, min(decimal_places([smallest]) - 2, 9), 0
        )

    def said(value: float, rounded: Any) -> str:
        if math.isnan(value):
            return ""
        return f"{rounded(round(value * scale * 10**places, 6)) / 10**places:.{places}f}{unit}"

    return [
        Said(said(mean, round), said(low, math.floor), said(high, math.ceil))
        for mean, low, high in numbers[["mean", "low", "high"]].to_numpy()
    ]


def _columns(means: Means) -> pd.DataFrame:
    """For `won`, the columns are `won`, `won_low`, `won_high` and `won_games`."""
    parts = [
        own.add_prefix(f"{name}_").rename(columns={f"{name}_mean": name})
        for name, own in means.numbers.items()
    ]
    return pd.concat(parts, axis=1)


def flat(means: Means) -> pd.DataFrame:
    """A row for each group."""
    return pd.concat([means.groups[means.labels(means.groups)], _columns(means)], axis=1)


def _split(means: Means, columns: Iterable[str]) -> tuple[list[str], list[str]]:
    across = means.labels(columns)
    return [name for name in means.labels(means.groups) if name not in across], across


def pivoted(means: Means, columns: Sequence[str]) -> pd.DataFrame:
    """As `pandas.pivot_table` would give it, but in the order of the groups."""

    def index(labels: list[tuple[Any, ...]], names: Sequence[str | None]) -> pd.Index:
        if len(names) > 1:
            return pd.MultiIndex.from_tuples(labels, names=names)
        return pd.Index([own[0] for own in labels], name=names[0]) if names else pd.RangeIndex(1)

    down, across = _split(means, columns)
    (rows, row), (heads, head) = distinct(means.groups, down), distinct(means.groups, across)
    numbers = _columns(means)
    table = pd.DataFrame(numbers.set_axis(pd.MultiIndex.from_arrays([row, head])).unstack())
    table.index = index(rows, down)
    table.columns = index([(name, *own) for name in numbers for own in heads], [None, *across])
    return table


def grid(means: Means, columns: Sequence[str], caption: str | None) -> Grid:
    down, across = _split(means, columns)
    (rows, row), (heads, head) = distinct(means.groups, down), distinct(means.groups, across)
    count, sizes = len(means.numbers), {n for own in means.numbers.values() for n in own["games"] if n}
    entries: list[list[Lines]] = [[[] for _ in range(len(heads) * count)] for _ in rows]
    for number, (name, own) in enumerate(means.numbers.items()):
        for i, j, said, games in zip(row, head, in_words(means, name), own["games"], strict=True):
            detail = ", ".join(filter(None, [said.interval, f"n={games:,}" * (games > 0 and len(sizes) > 1)]))
            entries[i][j * count + number] = [[Words(line)] for line in (said.mean, detail) if line]
    legend = "Under each number is its 95% confidence interval"
    legend += ", and its games (n)." if len(sizes) > 1 else f". Games for each number: {max(sizes):,}."
    title = listing([heading(name) for name in means.numbers])
    return Grid(
        text(caption or (f"{title}, by {listing([*down, *across])}" if down or across else title)),
        tuple(map(text, down)),
        [tuple(text(value) or "n/a" for value in own) for own in rows],  # A blank means "as above".
        [
            (*(named([key], [value]) for key, value in zip(across, own, strict=True)), heading(name))[
                : len(across) + (count > 1 or not across)
            ]
            for own in heads
            for name in means.numbers
        ],
        entries,
        " ".join([legend, *means.notes]),
    )


def print_means(means: Means) -> None:
    figures: dict[str, list[str]] = {}
    for number, (name, own) in enumerate(means.numbers.items()):
        said, apart = in_words(means, name), " " * number  # The headings repeat, and a dict's keys cannot.
        games = [f"{games:,}" for games in own["games"]]
        if games not in figures.values():
            figures[f"{apart}games"] = games
        figures[escape("win rate" if name == WON else text(name))] = [one.mean for one in said]
        figures[f"{apart}95% interval"] = [one.interval for one in said]
    print_table(means.groups[means.labels(means.groups)].astype(object), figures)
    for note in means.notes:
        print(note)
