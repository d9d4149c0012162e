"""A filled table as text: the parts that all formats share, then Markdown, LaTeX and CSV."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from string import ascii_lowercase
from typing import Any, NamedTuple

import pandas as pd

from analysis.render import tables
from analysis.render.tables import DAGGER, Grid, Lines, Words
from analysis.reports.estimates import Estimate, Mean
from analysis.reports.exhibits import Check, Entry, FilledTable
from analysis.reports.metrics import POINTS, Metric
from analysis.reports.verdicts import MISSING, Comparison
from analysis.stats.published import Published

LEGEND = (
    "An entry gives our number, its 95% interval and its games (n); then any published number, its games, "
    "and the verdict on ours."
)
_REBUILT = "We rebuilt this agent from an incomplete text, with values of our own"
_CSV_FIELDS = ("ours", "low", "high", "games", "published", "published games", "verdict")


def number(value: float, form: str) -> str:
    """In a format of Python's, or `p` for points. A small value gets more places, so as not to read as 0."""
    if not math.isfinite(value):
        return "infinity" if value > 0 else "-infinity"
    if form.endswith("g"):
        return format(Decimal(format(value, form)), ",f")
    if form.endswith("p"):
        return number(100 * value, form.replace("p", "f")) + " points"
    for _ in range(2):
        if value and not re.search("[1-9]", format(value, form)):
            form = re.sub(r"\d", lambda places: str(int(places[0]) + 1), form)
    return format(value + 0.0, form)


def value(ours: Estimate, metric: Metric) -> str:
    return metric.words[int(ours.value)] if metric.words else number(ours.value, metric.form)


def interval(ours: Estimate, form: str) -> str:
    if math.isnan(ours.low):
        return ""
    return f"{re.sub('%| points', '', number(ours.low, form))} to {number(ours.high, form)}"


def points(bias: Estimate | None) -> str:
    return f"{number(bias.value, POINTS)} ({interval(bias, POINTS).removesuffix(' points')})" if bias else ""


def bounds(check: Check) -> str:
    limits = {"above": check.above, "below": check.below}
    form = check.metric.form.lstrip("+")
    return "must be " + " and ".join(
        f"{word} {number(limit, form) if limit else 0}"
        for word, limit in limits.items()
        if math.isfinite(limit)
    )


def printed(theirs: Published, form: str = "") -> str:
    """A published number with its own digits."""
    if form.endswith("%"):
        return format(Decimal(theirs.printed).scaleb(2), "+f" if "+" in form else "f") + "%"
    return theirs.printed + (f" (sd {theirs.sd})" if theirs.sd else "")


class PublishedText(NamedTuple):
    text: str
    verdict: str
    marks: str


class EntryText(NamedTuple):
    """An entry in words."""

    ours: str = ""
    detail: str = ""
    theirs: tuple[PublishedText, ...] = ()


def our_text(entry: Entry) -> EntryText:
    """Our side of an entry."""
    ours = entry.ours
    if not ours:
        return EntryText(MISSING if entry.missing else "none")
    has_sd = isinstance(ours, Mean) and ours.games > 1 and any(one.theirs.sd for one in entry.comparisons)
    details = (
        interval(ours, entry.metric.form),
        f"n={ours.games:,}" if ours.games else "",
        f"{entry.missing} cells missing".replace("1 cells", "1 cell") if entry.missing else "",
    )
    spread = f" (sd {ours.sd:.1f})" if has_sd and isinstance(ours, Mean) else ""
    return EntryText(value(ours, entry.metric) + spread, ", ".join(filter(None, details)))


@dataclass(frozen=True)
class Layout:
    """A table as every format lays it out."""

    headings: tuple[str, ...]  # Of the row labels.
    head: list[
        list[tuple[str, int]]
    ]  # For each level of column labels: a label and the columns that it spans.
    rows: list[tuple[list[str], list[EntryText]]]
    notes: dict[str, str]  # The mark of each footnote.


def lay_out(filled: FilledTable) -> Layout:
    notes: dict[str, str] = {}

    def marks(entry: Entry, one: Comparison) -> str:
        texts = [text.removesuffix(".") for text in (*one.remarks, one.theirs.note) if text]
        for text in texts:
            notes.setdefault(text, ascii_lowercase[len(notes.keys() - {_REBUILT})])
        if entry.rebuilt:
            texts.append(_REBUILT)
            notes[_REBUILT] = DAGGER
        return ",".join(notes[text] for text in texts)

    def said(entry: Entry | None) -> EntryText:
        if not entry:
            return EntryText()
        theirs = (
            PublishedText(
                printed(one.theirs, entry.metric.form)
                + (f", n={one.theirs.games:,}" if one.theirs.games else ""),
                "" if one.verdict == MISSING else one.verdict,
                marks(entry, one),
            )
            for one in entry.comparisons
        )
        return our_text(entry)._replace(theirs=tuple(theirs))

    rows, columns = filled.table.rows, filled.table.columns
    head = tables.spans([line.labels for line in columns.lines])
    labels = tables.unrepeated([line.labels for line in rows.lines])
    body = [(own, list(map(said, entries))) for own, entries in zip(labels, filled.entries, strict=True)]
    return Layout(rows.headings, head, body, notes)


def markdown(filled: FilledTable, title: str, note: str = "") -> str:
    return tables.markdown(_grid(filled, title, note))


def latex(filled: FilledTable, title: str, note: str = "") -> str:
    return tables.latex(_grid(filled, title, note))


def _grid(filled: FilledTable, title: str, note: str) -> Grid:
    def lines(said: EntryText) -> Lines:
        ours = [[words] for words in (Words(said.ours, "bold"), Words(said.detail)) if words.text]
        return ours + [
            [Words(text, "italic"), Words(f" {verdict}".rstrip()), Words(marks, "raised")]
            for text, verdict, marks in said.theirs
        ]

    layout = lay_out(filled)
    return Grid(
        title,
        layout.headings,
        [line.labels for line in filled.table.rows.lines],
        [line.labels for line in filled.table.columns.lines],
        [list(map(lines, entries)) for _, entries in layout.rows],
        f"{note} {LEGEND}".strip(),
        {mark: text for text, mark in layout.notes.items()},
    )


def frame(filled: FilledTable) -> pd.DataFrame:
    """The table's rows, with each column spread into plain numbers. Rates are fractions."""

    def fields(entry: Entry | None) -> list[Any]:
        if not entry:
            return [None] * len(_CSV_FIELDS)
        ours, theirs = entry.ours, entry.comparisons
        own: list[Any] = [None] * 4
        if ours and entry.metric.words:
            own[0] = value(ours, entry.metric)
        elif ours:
            own = [*(float(f"{x:.6g}") for x in (ours.value, ours.low, ours.high)), ours.games or None]
        published = ([one.theirs.printed, str(one.theirs.games or ""), one.verdict] for one in theirs)
        joined: list[Any] = [as_number("; ".join(texts)) for texts in zip(*published, strict=True)]
        return [*own, *(joined or [None, None, MISSING if entry.missing else None])]

    rows, columns = filled.table.rows, filled.table.columns
    names = [f"{', '.join(line.labels)}: {field}" for line in columns.lines for field in _CSV_FIELDS]
    body = [
        [*line.labels, *(field for entry in entries for field in fields(entry))]
        for line, entries in zip(rows.lines, filled.entries, strict=True)
    ]
    return pd.DataFrame(
        body, columns=[*(heading or "Measure" for heading in rows.headings), *names], dtype=object
    )


def as_number(text: str) -> Decimal | str:
    """So that a negative number isn't taken for text that could be a formula."""
    return Decimal(text) if re.fullmatch(r"-?[\d.]+", text) else text
