"""`pandemic report FOLDER y=...`: each cell's mean of a column or a metric, as a table and a figure."""

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.folder.catalogue import read_parameters
from analysis.folder.names import MEANS
from analysis.metrics.frames import is_metric, load
from analysis.metrics.metric import load_metric
from analysis.render.csv_file import write_csv
from analysis.render.figure import mean_figure
from analysis.render.labels import text
from analysis.render.plotting import save
from analysis.render.summary_table import decimal_places, print_table
from analysis.stats import paired
from analysis.stats.intervals import clustered
from analysis.stats.summary import label_columns
from analysis.stats.varying import varying_parameters
from pandemic.errors import InputError


def report_means(folder: Path, y: str, out: Path, setups: str | None) -> None:
    source = {"metric_hash": load_metric(y).source_hash} if is_metric(y) else {}
    table = means(folder, y, setups)
    rows = list(table[["games", "mean"]].itertuples(index=False))
    places = decimal_places(table["mean"])
    number, steps = f"{{:.{places}f}}".format, 10.0**places
    # Intervals are rounded outwards.
    ends = zip(np.floor(table["low"] * steps) / steps, np.ceil(table["high"] * steps) / steps, strict=True)
    figures = {
        "games": [f"{games:,}" for games, _ in rows],
        text(y): [number(mean) if games else "" for games, mean in rows],
        "95% interval": ["" if math.isnan(low) else f"{number(low)} to {number(high)}" for low, high in ends],
    }
    print_table(table[label_columns(table)], figures)
    (out / MEANS).mkdir(parents=True, exist_ok=True)
    name = re.sub(r"[^\w.-]+", "-", Path(y).name)
    write_csv(table.assign(**source), csv := out / MEANS / f"{name}.csv")
    save(mean_figure(table, text(y)), figure := out / MEANS / f"{name}.png")
    print(f"\nTable:  {csv}\nFigure: {figure}")


def means(folder: Path, y: str, setups: str | None) -> pd.DataFrame:
    """A row for each cell. Games without a value, such as those of an agent with no tree, do not count."""
    games = load(folder, columns=["cell", "setup", y], setups=setups)
    if games.empty:
        raise InputError(f"{folder} has no games yet")
    played, games = set(games["cell"]), games.dropna(subset=y).infer_objects()
    if games.empty:
        raise InputError(f"no game in {folder} has a {y}")
    games = games.assign(y=paired.numbers(games, y))
    is_rate = games["y"].isin((0, 1)).all()
    found = {
        cell: (len(own), own["y"].mean(), *(_rate_interval if is_rate else _interval)(own))
        for cell, own in games.groupby("cell")
    }
    cells = {cell: own for cell, own in read_parameters(folder, played).items() if cell in played}
    rows = [found.get(cell, (0, math.nan, math.nan, math.nan)) for cell in cells]
    labels = varying_parameters(cells)
    return labels.join(pd.DataFrame(rows, labels.index, ["games", "mean", "low", "high"]))


def _rate_interval(games: pd.DataFrame) -> tuple[float, float]:
    setups = games.groupby("setup", dropna=False)["y"]
    return clustered(setups.sum().tolist(), setups.size().tolist())


def _interval(games: pd.DataFrame) -> tuple[float, float]:
    """A mean is its difference from 0. One game gives no interval."""
    found = paired.estimate(games["y"], games["setup"], of_wins=False)
    return (found.low, found.high) if np.isfinite(found.low) else (math.nan, math.nan)
