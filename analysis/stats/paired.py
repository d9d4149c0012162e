"""The difference between two agents that played the same deals."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike, NDArray

from analysis.results.columns import unknown_column
from analysis.stats import intervals
from analysis.stats.failed import has_failed, worst_and_best
from analysis.stats.means import as_numbers
from analysis.stats.wilson import Floats
from pandemic.errors import InputError, unknown


@dataclass(frozen=True)
class Difference:
    """A mean difference over pairs of games, its interval, and the two-sided p-value of no difference.

    If the differences do not vary, the interval may be infinite. If failed games leave no mean, it is NaN,
    as are `mean` and `p`.
    """

    games: int
    mean: float
    low: float
    high: float
    p: float
    failed: int = 0
    """The games of either side that did not finish. The interval holds however they would have ended."""
    unit: str | None = None
    """The column over whose values the interval is. None stands for the set-ups that were played."""


def difference(
    first: pd.DataFrame,
    second: pd.DataFrame,
    column: str = "won",
    *,
    alpha: float = 0.05,
    unit: str | None = None,
) -> Difference:
    """Estimate the mean of `first` minus `second` in a column, on the deals that both played.

    See `analysis.difference` for the arguments.
    """
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha!r}")
    return of_pairs(*paired_games(first, second, unit), column, alpha, unit)


def paired_games(
    first: pd.DataFrame, second: pd.DataFrame, unit: str | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return both sides' games on their shared deals, paired row by row, each with its value of `unit`.

    A side that lacks the unit, as a fixed agent lacks a training seed, meets every unit of the other side.
    """
    has_unit = [unit in games and bool(games[unit].notna().any()) for games in (first, second)]
    if unit is not None and not any(has_unit):
        if unit in first or unit in second:
            raise InputError(f"no game has a {unit}, so it cannot be the unit")
        raise unknown("unit", unit, first.columns.union(second.columns))
    places = []
    for games, has_it in zip((first, second), has_unit, strict=True):
        keys = games[["seed"]].assign(unit=games[unit].astype(object) if has_it else None)
        _check_one_cell_a_unit(games, keys, unit)
        places.append(keys.assign(row=np.arange(len(games))))
    shared = pd.merge(*places, on=["seed", "unit"] if all(has_unit) else "seed")
    if len(unmatched := np.setdiff1d(np.intersect1d(first["seed"], second["seed"]), shared["seed"])):
        raise InputError(f"the two sides differ in {unit} on seed {unmatched[0]}, so it cannot be the unit")
    if shared.empty:
        raise InputError("the two sets of games share no seed")
    first, second = (
        games.iloc[shared[rows]].reset_index(drop=True)
        for games, rows in ((first, "row_x"), (second, "row_y"))
    )
    if unit is None:
        return first, second
    labels = {unit: (first if has_unit[0] else second)[unit]}
    return first.assign(**labels), second.assign(**labels)


def _check_one_cell_a_unit(games: pd.DataFrame, keys: pd.DataFrame, unit: str | None) -> None:
    """Refuse one side's games unless they are of one cell, or of one cell for each value of `unit`."""
    advice = "pass the games of one cell on each side" + (f", or of one for each {unit}" if unit else "")
    if keys.duplicated().any():
        raise InputError(f"a seed occurs twice: {advice}")
    if "cell" not in games or games["cell"].nunique() < 2:
        return
    if keys.assign(cell=games["cell"])[["unit", "cell"]].drop_duplicates()["unit"].duplicated().any():
        raise InputError(f"one side has the games of {games['cell'].nunique()} cells: {advice}")
    if unit not in ("agent", "team"):
        names = [name for name in games if name in ("agent", "team") or str(name).endswith("source_hash")]
        if mixed := [name for name in names if name != unit and games[name].nunique() > 1]:
            raise InputError(f"the games of one side differ in {mixed[0]} as well as in {unit}: {advice}")


def of_pairs(
    first: pd.DataFrame, second: pd.DataFrame, column: str, alpha: float, unit: str | None = None
) -> Difference:
    """Estimate the mean of `first` minus `second` in a column. Row by row, they are games on one deal."""
    seeds = first["seed"].to_numpy()
    units = None if unit is None else first[unit]

    def method(gaps: Floats) -> Difference:
        return estimate(
            gaps, units, alpha, of_wins=column == "won", seeds=seeds, are_setups=unit in intervals.SETUPS
        )

    return replace(allowing_for_failures(first, second, column, method), unit=unit)


def allowing_for_failures(
    first: pd.DataFrame, second: pd.DataFrame, column: str, method: Callable[[Floats], Difference]
) -> Difference:
    """Estimate the pairs' difference with `method`, widened to hold however the failed games would end."""
    failed = count_failed(first) + count_failed(second)
    own, theirs = extremes(first, column), extremes(second, column)
    if own is None or theirs is None:
        return Difference(len(first), math.nan, math.nan, math.nan, math.nan, failed)
    least = method(own[0] - theirs[1])
    if not failed:
        return least
    most = method(own[1] - theirs[0])
    p = least.p if least.mean > 0 else most.p if most.mean < 0 else 1.0
    return Difference(len(first), float(np.mean(own[0] - theirs[0])), least.low, most.high, p, failed)


def extremes(games: pd.DataFrame, column: str) -> tuple[Floats, Floats] | None:
    """Return a column with the failed games at their worst and at their best, or None if it has no mean."""
    failed, values = _failed(games), np.zeros(len(games))
    values[~failed] = numbers(games[~failed] if failed.any() else games, column)
    return worst_and_best(column, values, failed)


def count_failed(games: pd.DataFrame) -> int:
    """Count the failed games. A game that is paired with several others counts once."""
    failed = games[_failed(games)]
    return len(failed.drop_duplicates(["cell", "seed"]) if "cell" in failed else failed)


def _failed(games: pd.DataFrame) -> NDArray[np.bool_]:
    return has_failed(games) if "outcome" in games else np.zeros(len(games), bool)


def numbers(games: pd.DataFrame, column: str) -> Floats:
    """Return a column's values as floats. Refuse a column that is missing or cannot be averaged."""
    if column not in games:
        raise unknown_column(column, games.columns)
    if games[column].isna().any():
        raise InputError(f"some games have no {column}, so it cannot be averaged")
    return as_numbers(games[column], column)


def estimate(
    differences: ArrayLike,
    units: ArrayLike | None = None,
    alpha: float = 0.05,
    *,
    of_wins: bool = True,
    seeds: ArrayLike | None = None,
    are_setups: bool = False,
) -> Difference:
    """Estimate the mean of some differences, with its confidence interval and p-value.

    Each difference comes from a separate deal, unless `seeds` says otherwise.
    Without `units`, the interval describes the set-ups that were played. With them, it is over those units.
    """
    values = np.asarray(differences, float)
    deals = np.arange(len(values)) if seeds is None else np.asarray(seeds, np.int64)
    labels = np.full(len(values), intervals.NO_UNIT) if units is None else pd.factorize(np.asarray(units))[0]
    found = intervals.of_differences(
        values, intervals.Layout(deals, labels, are_setups), alpha, of_wins=of_wins
    )
    return Difference(len(values), float(values.mean()), *found)


def games_needed(
    gap: float, spread: float, alpha: float = 0.05, power: float = 0.8, *, of_wins: bool = True
) -> int:
    """Return how many deals it takes to detect a true difference of `gap` with probability `power`.

    `spread` is the standard deviation of one deal's difference. Fleiss's term allows for the exact test.
    """
    return max(2, math.ceil(_needed_by_normal(gap, spread, alpha, power) + (2 / gap if of_wins else 0)))


def units_needed(
    gap: float, spread: float, alpha: float = 0.05, power: float = 0.8, *, reach: float = 0
) -> int:
    """Return how many units it takes to detect a true difference of `gap` with probability `power`.

    `spread` is the standard deviation of one unit's mean. Guenther's term allows for Student's t. An interval
    over set-ups allows for one unseen set-up that lies `reach` away, so it takes some more set-ups to
    outweigh that one.
    """
    more = math.log(2 / alpha) * (reach / gap + 0.5) if reach else scipy.special.ndtri(1 - alpha / 2) ** 2 / 2
    return max(2, math.ceil(_needed_by_normal(gap, spread, alpha, power)) + math.ceil(more))


def _needed_by_normal(gap: float, spread: float, alpha: float, power: float) -> float:
    return float((scipy.special.ndtri(1 - alpha / 2) + scipy.special.ndtri(power)) * (spread / gap)) ** 2
