"""What exhibits measure. A metric's name is the one that published.csv uses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.reports.estimates import Estimate, average, combine
from analysis.reports.games import Games
from analysis.stats import paired
from pandemic.board import COLOURS, CUBES

Column = str | Callable[[pd.DataFrame], Any]  # A result column, or a function of a cell's games.

PERCENT, POINTS = ".1%", "+.1p"


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    measure: Callable[[Games, str], Estimate | None]  # From the games and a cell's overrides.
    form: str = ".2f"
    words: Sequence[str] = ()  # If the value is a code, the word for each.

    def called(self, label: str, name: str | None = None) -> "Metric":
        return replace(self, label=label, name=name or self.name)


def values(column: Column, games: pd.DataFrame) -> Any:
    return games[column] if isinstance(column, str) else column(games)


def mean(name: str, label: str, of: Column, form: str = ".2f", per: Column | None = None) -> Metric:
    """A mean or a rate. `per` is a condition on the games, or what to divide the total by."""

    def measure(games: Games, overrides: str) -> Estimate | None:
        rows = games.of(overrides)
        if rows.empty:
            return None
        return average(values(of, rows), None if per is None else values(per, rows), rows["setup"])

    return Metric(name, label, measure, form)


def exact(name: str, label: str, value: float, form: str = ".1f") -> Metric:
    return Metric(name, label, lambda games, overrides: Estimate(value), form)


def derived(
    name: str,
    label: str,
    function: Callable[..., Any],
    metric: Metric,
    changes: Sequence[str],
    form: str = ".2f",
) -> Metric:
    """A function of a metric in several cells, each named by the overrides that it adds."""

    def measure(games: Games, overrides: str) -> Estimate | None:
        return combine(function, *(metric.measure(games, f"{overrides} {change}") for change in changes))

    return Metric(name, label, measure, form)


def times(name: str, label: str, metric: Metric, other: str) -> Metric:
    return derived(name, label, lambda own, other: own / other, metric, ["", other], ".1f")


def gain(name: str, label: str, metric: Metric, other: str) -> Metric:
    return derived(name, label, lambda own, other: own / other - 1, metric, ["", other], "+.0%")


def drop(name: str, label: str, metric: Metric, other: str) -> Metric:
    return derived(name, label, lambda own, other: 1 - own / other, metric, ["", other], ".0%")


def gap(
    first: str, second: str, across: Sequence[str] = ("",), of: Column = "won", form: str = POINTS
) -> Metric:
    """`first` less `second` on the same deals, averaged over those of `across` that have both."""

    def by_seed(games: Games, overrides: str) -> pd.Series:
        rows = games.of(overrides)
        return pd.Series(values(of, rows).to_numpy(float), rows["seed"])

    def measure(games: Games, overrides: str) -> Estimate | None:
        gaps = [
            (
                by_seed(games, f"{overrides} {one} {first}") - by_seed(games, f"{overrides} {one} {second}")
            ).dropna()
            for one in across
        ]
        if not (found := [one for one in gaps if len(one)]):
            return None
        deals = pd.concat(found, axis=1).dropna().mean(axis=1)  # A seed's games in all cells are one sample.
        if deals.empty:
            return None
        result = paired.estimate(deals, of_wins=of == "won")
        return Estimate(result.mean, result.low, result.high, result.games)

    return Metric("gap", "Difference", measure, form)


def ended(outcome: str) -> Column:
    return lambda games: games["outcome"] == outcome


def lost(games: pd.DataFrame) -> pd.Series:
    return ~games["won"]


def cubes_left(games: pd.DataFrame) -> pd.Series:
    """In the supply, of all colours together."""
    left = sum(np.maximum(CUBES - games[f"{colour}_cubes"].to_numpy(), 0) for colour in COLOURS)
    return pd.Series(left, games.index)


LOSSES = ("outbreaks", "cubes", "deck")

WIN_RATE = mean("win_rate", "Won", "won", PERCENT)
CURES = mean("cures", "Cures", "cures")
TURNS = mean("turns", "Turns", "turns", ".1f")
SECONDS = mean("seconds", "CPU seconds a game", "cpu_seconds", ".2g")
LOST_TO = {loss: mean(f"lost_to_{loss}", f"Lost: {loss}", ended(loss), PERCENT) for loss in LOSSES}
