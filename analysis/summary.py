"""A row for each cell: its games, win rate and interval, cures, depth and published win rate."""

import math
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pyarrow as pa

from analysis.folder import Parameters, Seeds, read_catalogue, scan, within
from analysis.intervals import clustered
from analysis.published import published_win_rate

_RATES = ("games", "wins", "win_rate", "low", "high")
STATISTICS = (*_RATES, "cures", "depth", "cpu_seconds", "published", "published_games")
_SUMMED = ("won", "cures", "decisions", "cpu_seconds")


def summarize(folder: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each cell with games in the folder, indexed by cell id.

    The first columns are the parameters that tell the cells apart. `low` and `high` bound the 95% interval of
    `win_rate`; `cures`, `depth` (decisions) and `cpu_seconds` are means per game.
    """
    counts = tally(Path(folder))  # Before the catalogue, which a live run writes ahead of the games.
    cells = {cell: entry["parameters"] for cell, entry in read_catalogue(Path(folder)).items()}
    return summary_of({cell: parameters for cell, parameters in cells.items() if cell in counts}, counts)


def tally(folder: Path, seeds: Seeds | None = None) -> dict[str, list[list[float]]]:
    """For each cell and each of its set-ups: the number of games, then their sums. Reads a file at a time."""
    sums: dict[tuple[str, object], list[float]] = defaultdict(lambda: [0] * (1 + len(_SUMMED)))
    for rows in scan(folder / "games", ["cell", "seed", "setup", *_SUMMED]):
        if seeds is not None:
            rows = within(rows, seeds)
        rows = rows.set_column(rows.column_names.index("won"), "won", rows["won"].cast(pa.int64()))
        measures = [("seed", "count"), *((column, "sum") for column in _SUMMED)]
        for group in rows.group_by(["cell", "setup"], use_threads=False).aggregate(measures).to_pylist():
            total = sums[group["cell"], group["setup"]]
            for i, (column, function) in enumerate(measures):
                total[i] += group[f"{column}_{function}"] or 0
    counts = defaultdict(list)
    for (cell, _), total in sums.items():
        counts[cell].append(total)
    return dict(counts)


def summary_of(cells: Mapping[str, Parameters], counts: Mapping[str, list[list[float]]]) -> pd.DataFrame:
    labels = label_table(cells)
    rows = [_statistics(parameters, counts.get(cell, [])) for cell, parameters in cells.items()]
    return labels.join(pd.DataFrame(rows, index=labels.index, columns=list(STATISTICS)))


def _statistics(parameters: Parameters, setups: list[list[float]]) -> tuple[float, ...]:
    published = published_win_rate(parameters) or (math.nan, math.nan)
    if not setups:
        return (0, 0, *[math.nan] * 6, *published)
    games, wins, *others = zip(*setups, strict=True)
    played = sum(games)
    means = (sum(column) / played for column in others)
    return (played, sum(wins), sum(wins) / played, *clustered(wins, games), *means, *published)


def label_table(cells: Mapping[str, Parameters]) -> pd.DataFrame:
    """The parameters that tell the cells apart, indexed by cell id."""
    settings = list(cells.values())
    keys = _varying(settings) or ["agent" if all(p.get("agent") for p in settings) else "team"]
    rows = [tuple(_label(parameters, key) for key in keys) for parameters in settings]
    labels = pd.DataFrame(rows, index=pd.Index(list(cells), name="cell"), columns=keys, dtype=object)
    if len(set(rows)) < len(rows):  # The same parameters under different versions.
        labels["id"] = list(cells)
    return labels


def _label(parameters: Parameters, key: str) -> object:
    """A parameter set to null, such as a limit that is off, must not look like one that the cell lacks."""
    return "null" if key in parameters and parameters[key] is None else parameters.get(key)


def _varying(settings: Sequence[Parameters]) -> list[str]:
    """Keys that vary, less those that only follow from the choice of rules or agent."""
    values: dict[str, dict[object, set[object]]] = defaultdict(lambda: defaultdict(set))
    for parameters in settings:
        for key, value in parameters.items():
            values[key][parameters.get(_owner(key))].add(value)
    mixed = len({parameters.get("agent") is None for parameters in settings}) > 1
    return [
        key
        for key, by_owner in values.items()
        if any(len(seen) > 1 for seen in by_owner.values()) or (mixed and key in ("agent", "team"))
    ]


def _owner(key: str) -> str:
    """The key whose value brings this one's default."""
    if key in ("rules", "agent", "team"):
        return ""
    group, dot, _ = key.partition(".")
    return group if dot else "rules"


def label_columns(summary: pd.DataFrame) -> list[str]:
    return [column for column in summary.columns if column not in STATISTICS]


def text(value: object) -> str:
    """A parameter's value as tables and figures show it."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and math.isfinite(value):
        short, fraction = f"{value:.6g}", Fraction(value).limit_denominator(12)
        return str(fraction) if float(short) != value == float(fraction) else short
    return "".join(letter if letter.isprintable() else " " for letter in str(value))
