"""The difference between two agents that played the same deals."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike, NDArray

from analysis.stats.clusters import Clusters
from analysis.stats.exact import paired_rates
from analysis.stats.spread import unseen_squares
from pandemic.errors import InputError, unknown

UNSEEN_SETUP = 0.15  # The variance of a difference in wins allows for one set-up this far from the others.


@dataclass(frozen=True)
class Difference:
    """A mean difference over some deals, its interval, and the two-sided p-value of no difference."""

    games: int
    mean: float
    low: float
    high: float
    p: float


def difference(
    first: pd.DataFrame, second: pd.DataFrame, column: str = "won", *, alpha: float = 0.05
) -> Difference:
    """`first` minus `second` in a column, on the seeds that both have. Each holds the games of one cell.

    The interval misses with probability `alpha`: among several comparisons, divide that by their number.
    """
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha!r}")
    for games in (first, second):
        if games["seed"].duplicated().any():
            raise InputError("a seed occurs twice: pass the games of one cell on each side")
    first, second = first.set_index("seed"), second.set_index("seed")
    seeds = first.index.intersection(second.index)
    if seeds.empty:
        raise InputError("the two sets of games share no seed")
    first, second = first.loc[seeds], second.loc[seeds]
    differences = numbers(first, column) - numbers(second, column)
    return estimate(differences, first.get("setup"), alpha, of_wins=column == "won")


def numbers(games: pd.DataFrame, column: str) -> NDArray[np.float64]:
    """A column that can be averaged over games."""
    if column not in games:
        raise unknown("column", column, games.columns)
    if games[column].isna().any():
        raise InputError(f"some games have no {column}, so it cannot be averaged")
    if not pd.api.types.is_numeric_dtype(games[column]):
        raise InputError(f"the column {column} does not hold numbers")
    if np.isinf(values := games[column].to_numpy(float)).any():
        raise InputError(f"some games have an infinite {column}, so it cannot be averaged")
    return values


def estimate(
    differences: ArrayLike, setups: ArrayLike | None = None, alpha: float = 0.05, *, of_wins: bool = True
) -> Difference:
    """From each deal's difference. Several set-ups are clusters, and stand for others like them."""
    values, found = np.asarray(differences, float), []
    if is_whole := np.isin(values, (-1, 0, 1)).all():
        found.append(paired_rates(int((values > 0).sum()), int((values < 0).sum()), len(values), alpha))
    if not (is_whole and of_wins):
        found.append(_student(values, np.ones(len(values)), alpha))
    if setups is not None:
        clusters = pd.factorize(np.asarray(setups), use_na_sentinel=False)[0]
        if clusters.any():  # A few set-ups may agree by luck, so this can only widen the interval.
            between = _wins_on_setups if of_wins else _student
            found.append(between(np.bincount(clusters, values), np.bincount(clusters), alpha))
    lows, highs, ps = zip(*found, strict=True)
    limit = 1.0 if of_wins else math.inf
    return Difference(
        len(values), float(values.mean()), max(min(lows), -limit), min(max(highs), limit), max(ps)
    )


def is_ahead(ahead: NDArray[Any], behind: NDArray[Any], deals: NDArray[Any], alpha: float) -> bool:
    """The test of `estimate` for wins, but far quicker, and a little stricter on several set-ups.

    It takes counts for each set-up: the deals that only the first won, that only the second won, and all.
    """
    if ahead.sum() <= behind.sum() or 2 * scipy.special.betainc(ahead.sum(), behind.sum() + 1, 0.5) >= alpha:
        return False
    if len(deals) == 1:
        return True
    # Cutting off the best set-ups errs too often at the tiny alpha of many pairs, so Student must agree.
    gaps = ahead - behind
    return _student(gaps, deals, alpha)[0] > 0 and _lowest_on_setups(Clusters(gaps, deals), alpha) > 0


def games_needed(
    gap: float, variance: float, alpha: float = 0.05, power: float = 0.8, *, of_wins: bool = True
) -> int:
    """Deals that show a true difference of `gap` with probability `power`, given one deal's variance.

    Fleiss's term allows for the exact test of wins.
    """
    return math.ceil(_needed_per_variance(gap, alpha, power) * variance + (2 / gap if of_wins else 0))


def setups_needed(
    gap: float, variance: float, alpha: float = 0.05, power: float = 0.8, *, of_wins: bool = True
) -> int:
    """The same for set-ups, given the variance of one set-up's mean. Guenther's term allows for t."""
    scale, unseen = _needed_per_variance(gap, alpha, power), UNSEEN_SETUP if of_wins else 0
    half = scale * variance / 2
    count = half + math.sqrt(half**2 + scale * unseen**2)  # It is scale * (variance + unseen**2 / count).
    return max(2, math.ceil(count) + math.ceil(scipy.special.ndtri(1 - alpha / 2) ** 2 / 2))


def _needed_per_variance(gap: float, alpha: float, power: float) -> float:
    return float((scipy.special.ndtri(1 - alpha / 2) + scipy.special.ndtri(power)) / gap) ** 2


def _student(sums: NDArray[Any], games: NDArray[Any], alpha: float) -> tuple[float, float, float]:
    """Student's interval with a variance taken between clusters, from each one's sum and size."""
    count, mean = len(sums), float(sums.sum() / games.sum())
    if count == 1:
        return -math.inf, math.inf, 1.0
    squares = (((sums - mean * games) / games.mean()) ** 2).sum() + unseen_squares(sums / games)
    error = math.sqrt(squares / (count - 1) / count)
    half = float(scipy.special.stdtrit(count - 1, 1 - alpha / 2)) * error
    return mean - half, mean + half, float(2 * scipy.special.stdtr(count - 1, -abs(mean) / error))


def _wins_on_setups(sums: NDArray[Any], games: NDArray[Any], alpha: float) -> tuple[float, float, float]:
    """The same for wins, where one more win never lowers a bound."""
    ahead, behind = Clusters(sums, games), Clusters(-sums, games)
    unseen = (UNSEEN_SETUP / ahead.worth) ** 2

    def errors_from_zero(mean: float, variance: float) -> float:
        return mean / math.sqrt(variance + unseen)

    furthest = max(ahead.best(errors_from_zero), behind.best(errors_from_zero), 0)
    p = float(2 * scipy.special.stdtr(ahead.count - 1, -furthest))
    return _lowest_on_setups(ahead, alpha), -_lowest_on_setups(behind, alpha), p


def _lowest_on_setups(setups: Clusters, alpha: float) -> float:
    t, unseen = (
        float(scipy.special.stdtrit(setups.count - 1, 1 - alpha / 2)),
        (UNSEEN_SETUP / setups.worth) ** 2,
    )
    return setups.best(lambda mean, variance: mean - t * math.sqrt(variance + unseen))
