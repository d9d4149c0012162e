"""The difference between two agents that played the same deals."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from pandemic.errors import InputError, unknown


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
    setups = first.get("setup")
    return estimate(numbers(first, column) - numbers(second, column), setups, alpha)


def numbers(games: pd.DataFrame, column: str) -> NDArray[np.float64]:
    """A column that can be averaged over games."""
    if column not in games:
        raise unknown("column", column, games.columns)
    if games[column].isna().any():
        raise InputError(f"some games have no {column}, so it cannot be averaged")
    if not pd.api.types.is_numeric_dtype(games[column]):
        raise InputError(f"the column {column} does not hold numbers")
    return games[column].to_numpy(float)


def estimate(differences: ArrayLike, setups: ArrayLike | None = None, alpha: float = 0.05) -> Difference:
    """From each deal's difference. Several set-ups are clusters, and stand for others like them."""
    values = np.asarray(differences, float)
    of_wins = np.isin(values, (-1, 0, 1)).all()
    found = [_score(values, alpha) if of_wins else _student(values, np.arange(len(values)), alpha)]
    if setups is not None:
        clusters = pd.factorize(np.asarray(setups), use_na_sentinel=False)[0]
        if clusters.any():  # A few set-ups may agree by luck, so this can only widen the interval.
            found.append(_student(values, clusters, alpha))
    lows, highs, ps = zip(*found, strict=True)
    limit = 1 if of_wins else math.inf
    return Difference(
        len(values), float(values.mean()), max(min(lows), -limit), min(max(highs), limit), max(ps)
    )


def games_needed(gap: float, variance: float, alpha: float = 0.05, power: float = 0.8) -> int:
    """Deals that show a true difference of `gap` with probability `power`, given one deal's variance."""
    return math.ceil((ndtri(1 - alpha / 2) + ndtri(power)) ** 2 * variance / gap**2)


def setups_needed(gap: float, variance: float, alpha: float = 0.05, power: float = 0.8) -> int:
    """The same for set-ups, given the variance of one set-up's mean. Guenther's term allows for t."""
    return max(2, games_needed(gap, variance, alpha, power) + math.ceil(ndtri(1 - alpha / 2) ** 2 / 2))


def _score(values: NDArray[np.float64], alpha: float) -> tuple[float, float, float]:
    """Tango's score interval for paired proportions, which agrees with McNemar's test."""
    from scipy.optimize import brentq  # Late: it takes half a second, and every command imports this module.

    games, z = len(values), ndtri(1 - alpha / 2)

    def lowest(ahead: int, behind: int) -> float:
        def excess(gap: float) -> float:
            # `rate` is the likeliest chance of a deal that only the second wins, if `gap` is the truth.
            b = (2 * games - ahead + behind) * gap - ahead - behind
            rate = (math.sqrt(max(b * b + 8 * games * behind * gap * (1 - gap), 0)) - b) / (4 * games)
            return ahead - behind - games * gap - z * math.sqrt(max(games * (2 * rate + gap * (1 - gap)), 0))

        if behind == games:
            return -1.0
        return float(brentq(excess, -1, (ahead - behind) / games - 1e-12))

    ahead, behind = int((values > 0).sum()), int((values < 0).sum())
    p = 2 * ndtr(-abs(ahead - behind) / math.sqrt(max(ahead + behind, 1)))
    return lowest(ahead, behind), -lowest(behind, ahead), float(p)


def _student(
    values: NDArray[np.float64], clusters: NDArray[np.intp], alpha: float
) -> tuple[float, float, float]:
    """Student's interval with a variance taken between clusters."""
    count, mean = int(clusters.max()) + 1, float(values.mean())
    if count == 1:
        return -math.inf, math.inf, 1.0
    error = math.sqrt(count / (count - 1) * (np.bincount(clusters, values - mean) ** 2).sum()) / len(values)
    half = float(stdtrit(count - 1, 1 - alpha / 2)) * error
    p = 2 * stdtr(count - 1, -abs(mean) / error) if error else mean == 0
    return mean - half, mean + half, float(p)
