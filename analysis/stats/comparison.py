"""Judges two cells by their games on the same deals: a verdict, and how many games it would take."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.stats import paired, sequential
from analysis.stats.paired import Difference
from analysis.stats.start_up import is_start_up

WIDEST_VARIANCE = 0.5  # Of one deal's difference in wins: two unrelated agents that each win half.


class Cost(NamedTuple):
    seconds: float  # Of CPU time, for a game.
    left_out: int  # Games in which a worker imported or compiled.


def cost(games: pd.DataFrame) -> Cost:
    slow = is_start_up(games["cpu_seconds"].to_numpy(), games["decisions"].to_numpy())
    return Cost(games["cpu_seconds"][~slow].mean(), int(slow.sum()))


@dataclass(frozen=True)
class Answer:
    means: tuple[float, float]
    costs: tuple[Cost, Cost]
    found: Difference
    verdict: str
    needed: tuple[int, str] | None  # So many of "deal" or "set-up". None if the games did not vary.


@dataclass(frozen=True)
class Criteria:
    column: str
    difference: float  # The smallest that matters.
    alpha: float  # For one pair.
    power: float

    @property
    def of_wins(self) -> bool:
        return self.column == "won"

    @property
    def gap(self) -> str:
        if self.of_wins:
            return f"{100 * self.difference:g} points"
        return f"{self.difference:g} {self.column}"

    @property
    def most_deals_needed(self) -> int:
        return paired.games_needed(self.difference, WIDEST_VARIANCE, self.alpha, self.power)

    def compare(self, first: pd.DataFrame, second: pd.DataFrame, *, is_sequential: bool) -> Answer:
        """Each agent's games, in the same order. A sequential interval holds however often one looks."""
        a, b = paired.numbers(first, self.column), paired.numbers(second, self.column)
        if is_sequential:
            found, setups = sequential.estimate(b - a, self.difference, self.alpha), None
        else:
            setups = first["setup"].to_numpy()
            found = paired.estimate(b - a, setups, self.alpha, of_wins=self.of_wins)
        costs = cost(first), cost(second)
        return Answer((a.mean(), b.mean()), costs, found, self._verdict(found), self._needed(b - a, setups))

    def _verdict(self, found: Difference) -> str:
        if found.low > 0 or found.high < 0:
            return f"{'B' if found.low > 0 else 'A'} is {'better' if self.of_wins else 'higher'}"
        return f"within {self.gap}" if sequential.is_settled(found, self.difference) else "undecided"

    def _needed(self, differences: np.ndarray, setups: np.ndarray | None) -> tuple[int, str] | None:
        """What it would take to show the difference that matters, if the games varied as these did."""
        gap, of_wins = self.difference, self.of_wins
        if setups is not None and len(means := pd.Series(differences).groupby(setups).mean()) > 1:
            return paired.setups_needed(gap, means.var(), self.alpha, self.power, of_wins=of_wins), "set-up"
        # Two agents cannot differ by `gap` in wins unless at least that share of the deals divides them.
        variance = max(differences.var(), gap * (1 - gap) if self.of_wins else 0)
        if not variance:
            return None
        return paired.games_needed(gap, variance, self.alpha, self.power, of_wins=of_wins), "deal"
