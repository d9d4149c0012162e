"""A row for each cell: its games, win rate and interval, cures, depth and published win rate."""

import math
import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa

from analysis.folder.catalogue import Parameters, read_parameters
from analysis.folder.datasets import Seeds, within
from analysis.folder.names import GAMES
from analysis.folder.places import local_folder
from analysis.folder.setups import scan_folder
from analysis.stats.intervals import clustered
from analysis.stats.published import published_win_rate
from analysis.stats.varying import varying_parameters

_RATES = ("games", "wins", "win_rate", "low", "high")
STATISTICS = (*_RATES, "cures", "depth", "cpu_seconds", "published", "published_games")
_SUMMED = ("won", "cures", "decisions", "cpu_seconds")


def summarize(folder: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each cell with games in the folder, indexed by cell id.

    The first columns are the parameters that tell the cells apart. `low` and `high` bound the 95% interval of
    `win_rate`; `cures`, `depth` (decisions) and `cpu_seconds` are means per game.
    """
    folder = local_folder(folder)
    counts = read_totals(folder)
    cells = read_parameters(folder, counts)
    return summary_of({cell: parameters for cell, parameters in cells.items() if cell in counts}, counts)


def read_totals(folder: Path, seeds: Seeds | None = None) -> dict[str, list[list[float]]]:
    """For each cell and each of its set-ups: the number of games, then their sums. Reads a file at a time."""
    sums: dict[tuple[str, object], list[float]] = defaultdict(lambda: [0] * (1 + len(_SUMMED)))
    for rows in scan_folder(folder, GAMES, ["setup", *_SUMMED]):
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
    labels = varying_parameters(cells)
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


def label_columns(summary: pd.DataFrame) -> list[str]:
    return [column for column in summary.columns if column not in (*STATISTICS, "mean")]
