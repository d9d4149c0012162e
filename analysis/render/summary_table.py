"""A summary as a table on the terminal."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from analysis.render.labels import text
from analysis.stats.summary import label_columns

MAX_ROWS = 200
CPU_HEADING = "CPU ms/game"


def print_table(labels: pd.DataFrame, figures: Mapping[str, Sequence[str]]) -> None:
    """Print each cell's labels and figures, on one line however narrow the terminal is."""
    names = [Column(Text(str(key).removeprefix("agent.")), no_wrap=True) for key in labels.columns]
    numbers = [Column(heading, justify="right", no_wrap=True) for heading in figures]
    table = Table(
        *names, *numbers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for i, row in enumerate(labels.head(MAX_ROWS).itertuples(index=False)):
        table.add_row(*(Text(text(value)) for value in row), *(column[i] for column in figures.values()))
    Console(width=10_000, height=1).print(table)  # Without a height, TERM=dumb makes the width 80.
    if len(labels) > MAX_ROWS:
        print(f"... and {len(labels) - MAX_ROWS:,} more cells")


def decimal_places(means: Iterable[float]) -> int:
    """As many as show four digits of the largest mean."""
    largest = max((abs(mean) for mean in means if math.isfinite(mean)), default=0)
    return max(0, 3 - math.floor(math.log10(largest or 1)))


def milliseconds(seconds: float) -> str:
    """With three digits, or all before the point."""
    if not seconds > 0:
        return "0" if seconds == 0 else ""
    return f"{1000 * seconds:,.{max(0, -1 - math.floor(math.log10(seconds)))}f}"


def print_summary(summary: pd.DataFrame) -> None:
    print_table(summary[label_columns(summary)], summary_figures(summary))


def summary_figures(summary: pd.DataFrame) -> dict[str, list[str]]:
    """A summary's statistics as text, by their headings."""
    rows: list[Any] = list(summary.itertuples())
    places = 1 if summary["games"].max() < 10_000 else 2 if summary["games"].max() < 10**6 else 3
    figures = {
        "games": [f"{row.games:,}" for row in rows],
        "win rate": [f"{row.win_rate:.{places}%}" if row.games else "" for row in rows],
        "95% interval": [_interval(row.low, row.high, places) if row.games else "" for row in rows],
        "cures": [f"{row.cures:.2f}" if row.games else "" for row in rows],
        "depth": [f"{row.depth:.1f}" if row.games else "" for row in rows],
    }
    if summary["published"].notna().any():
        figures["published"] = [_published(row.published, row.published_games) for row in rows]
    return figures


def _interval(low: float, high: float, places: int) -> str:
    """Rounded outwards, so that it never looks narrower than it is."""
    steps = 10 ** (places + 2)
    low, high = math.floor(low * steps) / steps, math.ceil(high * steps) / steps
    return f"{low * 100:.{places}f}-{high:.{places}%}"


def _published(rate: float, games: float) -> str:
    if pd.isna(rate):
        return ""
    return f"{rate * 100:.3g}%" + (f" of {games:,.0f}" if games > 0 else "")
