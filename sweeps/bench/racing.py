"""Racing against fixed-size evaluation, on a made-up game whose best parameters are known."""

import math
from collections.abc import Sequence
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from sweeps.bench.comparing import LUCK_OF_THE_DEAL
from sweeps.tune.method import SMALLEST_GENERATION, Sampler
from sweeps.tune.proposals import Proposer
from sweeps.tune.race import GENERATIONS, Race, Schedule, Step
from sweeps.tune.space import Parameter, Values

BUDGET = 4000
SIZES = (25, 50, 100, 200, 400)
BEST = 0.5
SPACE = {name: Parameter("float", (0, 1)) for name in "abcdef"}
_STEEPNESS = np.array([8, 4, 2, 1, 0, 0])  # Two directions have no effect.


class Hill:
    """A track on which the win rate falls from 50% at a hidden point to 5% far from it.

    Every other hill is turned, so that its parameters interact.
    """

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._top = self._rng.uniform(0.1, 0.9, len(SPACE))
        self._turn = np.linalg.qr(self._rng.standard_normal((6, 6)))[0] if seed % 2 else np.eye(6)
        self._deals = self._rng.standard_normal(10_000)

    def win_rate(self, values: Values) -> float:
        point = np.array([values.get(name, 0) for name in SPACE])
        return 0.05 + (BEST - 0.05) * math.exp(-_STEEPNESS @ (self._turn @ (point - self._top)) ** 2)

    def play(self, values: Values, deals: range) -> NDArray[np.float64]:
        luck = math.sqrt(LUCK_OF_THE_DEAL) * self._deals.take(deals, mode="wrap")
        luck += math.sqrt(1 - LUCK_OF_THE_DEAL) * self._rng.standard_normal(len(deals))
        return (luck < ndtri(self.win_rate(values))).astype(float)

    def admits(self, values: Values) -> bool:
        return True

    def cost(self, values: Values) -> float | None:
        return None

    def start(self, step: Step) -> None:
        pass

    def finish(self, step: Step) -> Sequence[NDArray[np.float64]]:
        return [self.play(candidate.values, deals) for candidate, deals in step]


def racing(sampler: Sampler, budget: int, seed: int) -> float:
    """How far the winner's true win rate is below the best."""
    hill, schedule = Hill(seed), Schedule.of(budget)
    (winner,) = Race(SPACE, schedule, Proposer(SPACE, sampler, seed, schedule.size), hill).run()
    return BEST - hill.win_rate(winner.values)


def fixed_size(sampler: Sampler, budget: int, seed: int, games: int) -> float:
    """The same, if every candidate plays the same `games` deals and the best score wins."""
    generations = min(GENERATIONS, budget // games // SMALLEST_GENERATION)
    hill, proposer = Hill(seed), Proposer(SPACE, sampler, seed, budget // games // generations)
    tried = []
    for _ in range(generations):
        scored = [(float(hill.play(values, range(games)).mean()), values) for values in proposer.ask()]
        proposer.tell([[score] for score, _ in scored])
        tried += scored
    return BEST - hill.win_rate(max(reversed(tried), key=lambda pair: pair[0])[1])


def shortfalls(sampler: Sampler = "cmaes", runs: int = 30) -> dict[str, str]:
    """Points below the best win rate: the mean of some searches, with its 95% interval."""
    found = {f"{sampler}_racing_{BUDGET}": [racing(sampler, BUDGET, seed) for seed in range(runs)]}
    for games in SIZES:
        each = [fixed_size(sampler, 3 * BUDGET, seed, games) for seed in range(runs)]
        found[f"{sampler}_fixed_{games}_each_{3 * BUDGET}"] = each
    return {
        name: f"{100 * np.mean(each):.1f} +- {196 * np.std(each, ddof=1) / math.sqrt(runs):.1f}"
        for name, each in found.items()
    }


def every_sampler() -> dict[str, str]:
    return {name: figure for sampler in get_args(Sampler) for name, figure in shortfalls(sampler).items()}
