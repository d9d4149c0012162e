"""How a report is declared: exhibits made of tables and figure panels, and claims made of checks.

A setting is a cell's overrides in one string. A table's entry joins the table's, its row's and its column's.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from analysis.reports.games import Games
from analysis.reports.metrics import Metric

if TYPE_CHECKING:
    from analysis.reports.results import Grid

# Agents that we rebuilt from an incomplete text, with values of our own.
REBUILT = ("simple", "base_tactic", "dynamic", "lookahead", "combined", "montecarlo", "utility", "baseline")


@dataclass(frozen=True)
class Line:
    """A row or a column."""

    labels: tuple[str, ...]
    setting: str = ""
    metric: Metric | None = None


@dataclass(frozen=True)
class Axis:
    """`a + b` is the lines of both, and `a * b` is each of a with each of b."""

    headings: tuple[str, ...]
    lines: tuple[Line, ...]

    def __add__(self, other: "Axis") -> "Axis":
        return Axis(self.headings, self.lines + other.lines)

    def __mul__(self, other: "Axis") -> "Axis":
        lines = (
            Line(a.labels + b.labels, f"{a.setting} {b.setting}", a.metric or b.metric)
            for a in self.lines
            for b in other.lines
        )
        return Axis(self.headings + other.headings, tuple(lines))

    @property
    def settings(self) -> list[str]:
        return [line.setting for line in self.lines]


def named(heading: str, settings: Mapping[str, str]) -> Axis:
    return Axis((heading,), tuple(Line((label,), setting) for label, setting in settings.items()))


def labels(heading: str, *names: str) -> Axis:
    """Lines that change no setting."""
    return named(heading, dict.fromkeys(names, ""))


def axis(heading: str, key: str, values: Sequence[int | str], label: str = "{}") -> Axis:
    """A line for each value of a key."""
    return named(heading, {label.format(f"{v:,}" if isinstance(v, int) else v): f"{key}={v}" for v in values})


def measures(*metrics: Metric, heading: str = "") -> Axis:
    return Axis((heading,), tuple(Line((metric.label,), metric=metric) for metric in metrics))


@dataclass(frozen=True)
class Table:
    setting: str
    rows: Axis
    columns: Axis
    # For the entries whose row and column name none: a metric, or a function of their labels that gives it.
    metric: Metric | Callable[..., Metric] | None = None
    _: KW_ONLY
    caption: str = ""
    chart: Callable[[Axes, "Grid"], None] | None = None  # Draws the table as a panel of the exhibit's figure.
    measured: str = "Win rate"  # What the chart's values are.
    sparse: bool = False  # Leaves blank the entries that the report does.


def numbers(setting: str, *metrics: Metric, caption: str = "") -> Table:
    """A list of numbers about one setting."""
    return Table(setting, measures(*metrics), labels("", "Value"), caption=caption)


Panel = Callable[[Axes, Games], None]


class Exhibit:
    """Its figure has a panel for each `Panel`, and for each table with a chart."""

    def __init__(
        self, name: str, title: str, *parts: Table | Panel, note: str = "", reason: str = ""
    ) -> None:
        self.name, self.title, self.parts, self.note = name, title, parts, note
        self.reason = reason  # Why no program can regenerate it, if none can.


@dataclass(frozen=True)
class Check:
    """It holds if a number's whole interval lies between two bounds, and fails if all of it lies outside."""

    label: str
    setting: str
    metric: Metric
    above: float = -math.inf
    below: float = math.inf


class Claim:
    """It holds if all of its checks do."""

    def __init__(self, text: str, *checks: Check) -> None:
        self.text, self.checks = text, checks


@dataclass(frozen=True)
class Report:
    name: str  # Also that of its sweep.
    credit: str  # As in published.csv.
    citation: str
    note: str
    exhibits: Sequence[Exhibit]
    claims: Sequence[Claim] = ()  # The report's own, in our words.
    questions: Sequence[Claim] = ()  # What more games or the corrected code can tell.
