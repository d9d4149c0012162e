"""A filled table as a grid of text, and as the values of a CSV file."""

import math
import re
from decimal import Decimal
from string import ascii_lowercase
from typing import Any

import pandas as pd

from analysis.progress import counted
from analysis.reports.estimates import Estimate, Mean
from analysis.reports.exhibits import Check, Entry, FilledTable
from analysis.reports.measures import POINTS, Metric
from analysis.reports.verdicts import MISSING, Comparison
from analysis.stats.published import Published
from analysis.tables.markup import DAGGER, Grid, Lines, Words
from analysis.tables.mean_text import FAILED_NOTE, NO_MEAN

_LEGEND = "Ours is in bold, with its games (n) and its 95% interval."
_THEIRS = "Theirs is the published number."
_OVER_SETUPS = "Our own ten set-ups stand in for the authors', so an interval over all ten is over set-ups."
_REBUILT = "We rebuilt this agent from an incomplete text, with values of our own"
_ROUNDING_ERROR = 1e-12  # Arithmetic leaves less than this of a true 0.
_CSV_FIELDS = ("ours", "low", "high", "games", "failed", "published", "published games", "verdict", "notes")


def number(value: float, form: str) -> str:
    """Write a value in one of Python's formats, or with `p` as points of a rate.

    A small value gets up to two more places, or else an exponent, so that it does not read as 0.
    """
    if not math.isfinite(value):
        return "infinity" if value > 0 else "-infinity"
    if form.endswith("g"):
        return format(Decimal(format(value, form)), ",f")
    if form.endswith("p"):
        return number(100 * value, form.replace("p", "f")) + " points"
    if abs(value) < _ROUNDING_ERROR:
        return format(0.0, form)
    for _ in range(3):
        if re.search("[1-9]", written := format(value, form)):
            return written
        form = re.sub(r"\d", lambda places: str(int(places[0]) + 1), form)
    sign = "+" if "+" in form else ""
    return f"{100 * value:{sign}.1e}%" if form.endswith("%") else f"{value:{sign}.1e}"


def value(ours: Estimate, metric: Metric) -> str:
    return metric.words[int(ours.value)] if metric.words else number(ours.value, metric.form)


def interval(ours: Estimate, form: str) -> str:
    if math.isnan(ours.low):
        return ""
    return f"{re.sub('%| points', '', number(ours.low, form))} to {number(ours.high, form)}"


def points(bias: Estimate | None) -> str:
    return f"{number(bias.value, POINTS)} ({interval(bias, POINTS).removesuffix(' points')})" if bias else ""


def bounds(check: Check) -> str:
    """Write a check's bounds in words, as in "must be above 0"."""
    limits = {"above": check.above, "below": check.below}
    form = check.metric.form.lstrip("+")
    return "must be " + " and ".join(
        f"{word} {number(limit, form) if limit else 0}"
        for word, limit in limits.items()
        if math.isfinite(limit)
    )


def printed(theirs: Published, form: str = "") -> str:
    """Write a published number with the report's own digits, as a percentage if `form` is one."""
    if form.endswith("%"):
        return format(Decimal(theirs.printed).scaleb(2), "+f" if "+" in form else "f") + "%"
    return theirs.printed + (f" (sd {theirs.sd})" if theirs.sd else "")


def games(count: int | None) -> str:
    return f"n={count:,}" if count else ""


def our_text(entry: Entry) -> tuple[str, str, str]:
    """Return three texts for an entry: our number, its count of games, and its interval."""
    ours = entry.ours
    if not ours:
        return NO_MEAN if entry.failed else MISSING if entry.missing else "none", _failed(entry), ""
    has_sd = any(one.theirs.sd for one in entry.comparisons)
    spread = f" (sd {ours.sd:.1f})" if isinstance(ours, Mean) and ours.games > 1 and has_sd else ""
    count = ", ".join(filter(None, [games(ours.games), _failed(entry), _gaps(entry)]))
    return value(ours, entry.metric) + spread, count, interval(ours, entry.metric.form)


def _failed(entry: Entry) -> str:
    return f"{entry.failed:,} failed" if entry.failed else ""


def _gaps(entry: Entry) -> str:
    return f"{counted(entry.missing, 'cell')} missing" if entry.missing and entry.ours else ""


def _notes(entry: Entry, one: Comparison) -> list[str]:
    """Return the footnotes of one comparison, with the final full stops removed."""
    texts = (*one.remarks, one.theirs.note, _REBUILT * entry.rebuilt)
    return [text.removesuffix(".") for text in texts if text]


class Marks:
    """The footnotes of one table."""

    def __init__(self) -> None:
        self._marks: dict[str, str] = {}

    def of(self, entry: Entry, one: Comparison) -> str:
        notes = _notes(entry, one)
        for text in notes:
            rounds, letter = divmod(len(self._marks.keys() - {_REBUILT}), len(ascii_lowercase))
            self._marks.setdefault(
                text, DAGGER if text == _REBUILT else ascii_lowercase[letter] * (rounds + 1)
            )
        return ",".join(self._marks[text] for text in notes)

    @property
    def footnotes(self) -> dict[str, str]:
        return {self._marks[text]: text for text in sorted(self._marks, key=_REBUILT.__eq__)}


def grid(filled: FilledTable, title: str = "", note: str = "") -> Grid:
    """Turn a filled table into a grid of text, with its legend and footnotes.

    An entry has a line for our number, one for its interval, and two for each published number.
    """
    marks = Marks()

    def lines(entry: Entry | None) -> Lines:
        if not entry:
            return []
        ours, count, bounds = our_text(entry)
        said = [[Words(ours, "bold" if entry.ours else "plain"), Words(f" {count}".rstrip(), "small")]]
        said += [[Words(bounds)]] if bounds else []
        for one in entry.comparisons:
            theirs = Words(printed(one.theirs, entry.metric.form), "italic")
            said.append([Words("theirs "), theirs, Words(f" {games(one.theirs.games)}".rstrip())])
            raised = Words(marks.of(entry, one), "raised")
            if one.verdict == MISSING:
                said[-1].append(raised)
            else:
                said.append([Words(one.verdict, "verdict"), raised])
        return said

    entries = [list(map(lines, row)) for row in filled.entries]
    return Grid(
        title,
        filled.table.rows.headings,
        [line.labels for line in filled.table.rows.lines],
        [line.labels for line in filled.table.columns.lines],
        entries,
        " ".join(filter(None, [note, _LEGEND, *_explanations(filled)])),
        marks.footnotes,
    )


def _explanations(filled: FilledTable) -> list[str]:
    """Return the sentences under a table. Those that do not apply to it are empty."""
    has_failures = any(entry and entry.failed for row in filled.entries for entry in row)
    return [
        _OVER_SETUPS if filled.games.unit(filled.table.overrides) else "",
        _THEIRS if filled.comparisons else "",
        FAILED_NOTE if has_failures else "",
    ]


def frame(filled: FilledTable, note: str = "") -> pd.DataFrame:
    """Return a filled table for a CSV file, with a column for each value of an entry. Rates are fractions."""

    def fields(entry: Entry | None) -> dict[str, Any]:
        found: dict[str, Any] = dict.fromkeys(_CSV_FIELDS)
        if not entry:
            return found
        if (ours := entry.ours) and entry.metric.words:
            found["ours"] = value(ours, entry.metric)
        elif ours:
            numbers = {"ours": ours.value, "low": ours.low, "high": ours.high}
            found |= {name: float(f"{x:.6g}") for name, x in numbers.items()} | {"games": ours.games or None}
        found["failed"] = entry.failed if ours or entry.failed else None
        found |= {"verdict": MISSING if entry.missing and not ours else None, "notes": _gaps(entry) or None}
        for count, one in enumerate(entry.comparisons, 1):  # A report may have run one cell twice.
            notes = " ".join(f"{text}." for text in (_gaps(entry), *_notes(entry, one)) if text)
            theirs: dict[str, Any] = {"published": as_number(one.theirs.printed)}
            theirs |= {"published games": one.theirs.games, "verdict": one.verdict, "notes": notes or None}
            theirs |= {"published sd": one.theirs.sd} if one.theirs.sd else {}
            found |= {name if count == 1 else f"{name} {count}": own for name, own in theirs.items()}
        return found

    rows, columns = filled.table.rows, filled.table.columns
    labels = [list(map(_without_separators, line.labels)) for line in rows.lines]
    parts = [pd.DataFrame(labels, columns=[heading or "Measure" for heading in rows.headings], dtype=object)]
    for line, entries in zip(columns.lines, zip(*filled.entries, strict=True), strict=True):
        parts.append(
            pd.DataFrame(map(fields, entries), dtype=object).add_prefix(f"{', '.join(line.labels)}: ")
        )
    table = pd.concat(parts, axis=1)
    return table.assign(note=note) if note else table


def _without_separators(label: str) -> str:
    """Write a label such as 50,000 as 50000, which a program reads as a number."""
    return label.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", label) else label


def as_number(text: str) -> Decimal | str:
    """Turn a number's text into a Decimal, so that a CSV file does not escape its minus sign as a formula."""
    return Decimal(text) if re.fullmatch(r"-?[\d.]+", text) else text
