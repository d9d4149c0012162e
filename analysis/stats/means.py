"""The one way from games to a mean. Every table, figure, page and exhibit is made from `means`."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.stats import intervals
from analysis.stats.failed import has_failed, worst_and_best
from analysis.stats.wilson import Floats, Integers
from pandemic.errors import InputError

Flags = NDArray[np.bool_]

# The ends of the interval over set-ups, where it stands beside the usual one.
OVER_SETUPS = ("low_over_setups", "high_over_setups")


def means(
    games: pd.DataFrame,
    column: str,
    by: str | None = None,
    *,
    unit: str | None = None,
    counts: str | None = None,
    with_intervals: bool = True,
) -> pd.DataFrame:
    """Return the `mean` of a column, its 95% interval (`low`, `high`), `games` and `failed` for each group.

    `games` needs the columns `seed` and `outcome` too. Each value or category of the column `by` is a group,
    and labels a row. Without `by` there is one row.

    The interval describes the set-ups that were played. With `unit`, it describes other values of that column
    like those that were played, so a group with only one of them has no interval.

    A finished game without a value, such as that of an agent with no tree, does not count. A failed game
    always counts, and `analysis.stats.failed` says what it is worth.

    A column of true and false is a rate. If each row stands for several games of one cell, `counts` names the
    column that says how many. Only a rate can then have intervals.
    """
    groups = pd.Categorical(games[by] if by else np.zeros(len(games), int), None if by else [0])
    values, failed = as_numbers(games[column], column), has_failed(games)
    counted = failed | ~np.isnan(values)
    sizes = games[counts].to_numpy(np.int64) if counts else np.ones(len(games), np.int64)
    no_mean = np.where(failed, math.nan, values)
    worst, best = worst_and_best(column, values, failed) or (no_mean, no_mean)

    def total(each: Floats | Flags) -> NDArray[Any]:
        return np.bincount(groups.codes[counted], (each * sizes)[counted], len(groups.categories))

    played, lost = total(counted).astype(int), total(failed).astype(int)
    mean, low, high = np.full((3, len(played)), math.nan)
    np.divide(total(worst), played, out=mean, where=played > 0)

    if with_intervals:
        units = pd.factorize(games[unit])[0] if unit else np.full(len(games), intervals.NO_UNIT)
        seeds = games["seed"].to_numpy(np.int64)
        layout = intervals.Layout(seeds, units, unit in intervals.SETUPS, sizes if counts else None)
        is_rate = pd.api.types.is_bool_dtype(games[column])

        def ends(each: Floats, chosen: Flags) -> Floats:
            """Return the ends of the chosen groups' intervals, if the games have these values."""
            own = counted & chosen[groups.codes]
            numbers = (np.cumsum(chosen) - 1)[groups.codes[own]]
            return intervals.of_groups(each[own], numbers, layout.of(own), is_rate=is_rate)

        has_interval = ~np.isnan(mean) & ~_has_one_unit(units[counted], groups.codes[counted], len(mean))
        if has_interval.any():
            low[has_interval], high[has_interval] = ends(worst, has_interval).T
        if (has_failures := has_interval & (lost > 0)).any():
            high[has_failures] = ends(best, has_failures)[:, 1]

    columns = {"mean": mean, "low": low, "high": high, "games": played, "failed": lost}
    return pd.DataFrame(columns, index=groups.categories)


def as_numbers(column: pd.Series, name: str) -> NDArray[np.float64]:
    """Return a column's values, with NaN where a game has none."""
    if not (column.isna().all() or pd.api.types.is_numeric_dtype(column.dropna().infer_objects())):
        raise InputError(f"the column {name} does not hold numbers")
    values = column.to_numpy(float, na_value=math.nan)
    if np.isinf(values).any():
        raise InputError(f"some games have an infinite {name}, so it cannot be averaged")
    return values


def _has_one_unit(units: Integers, groups: NDArray[Any], count: int) -> Flags:
    """Tell for each of `count` groups whether all of its games have the same unit."""
    some_unit = np.full(count, intervals.NO_UNIT)
    some_unit[groups] = units
    others = np.bincount(groups, units != some_unit[groups], count)
    return np.asarray((some_unit != intervals.NO_UNIT) & (others == 0))
