"""Plays a race's steps, and then the confirmation, on the sweep's workers and store."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from analysis.stats import paired
from pandemic.errors import InputError
from pandemic.matches.match import Match
from sweeps.running.column import Column
from sweeps.running.driver import Driver
from sweeps.running.steps import collect
from sweeps.tune.race import Step
from sweeps.tune.record import Confirmation
from sweeps.tune.search import Search
from sweeps.tune.space import Values
from sweeps.tune.surface import Floats


class GameTrack:
    def __init__(self, search: Search, objective: Column, driver: Driver) -> None:
        self._search, self._objective, self._driver = search, objective, driver
        self._matches: dict[tuple[object, ...], list[Match]] = {(): search.sweep.matches}

    def admits(self, values: Values) -> bool:
        return self._search.admits(values)

    def cost(self, values: Values) -> float | None:
        return self._search.cost(values)

    def start(self, step: Step) -> None:
        self._check_files()
        for deals, matches in self._by_deals(step).items():
            self._driver.request(matches, self._search.seeds(deals))

    def finish(self, step: Step) -> list[Floats]:
        column = self._search.method.objective
        games = {
            deals: collect(self._driver, matches, self._search.seeds(deals), self._objective)
            for deals, matches in self._by_deals(step).items()
        }
        return [
            self._search.method.sign
            * np.mean([paired.numbers(games[deals][cell.id], column) for cell in self._cells(one.values)], 0)
            for one, deals in step
        ]

    def request(self, agents: Sequence[Values], deals: int) -> None:
        """Start on the first fresh deals, which the race has not seen."""
        self._check_files()
        self._driver.request([cell for values in agents for cell in self._cells(values)], self._fresh(deals))

    def compare(self, start: Values, winner: Values, deals: int, alpha: float) -> Confirmation:
        """Wait for two agents' requested fresh deals."""
        column, agents = self._search.method.objective, [self._cells(start), self._cells(winner)]
        games = collect(self._driver, [*agents[0], *agents[1]], self._fresh(deals), self._objective)
        before, after = (np.array([paired.numbers(games[cell.id], column) for cell in own]) for own in agents)
        # The settings share their seeds, so a seed's mean over them is one observation.
        setups = np.sum([games[cell.id]["setup"].fillna("").to_numpy(object) for cell in agents[0]], axis=0)
        gain = paired.estimate((after - before).mean(axis=0), setups, alpha, of_wins=column == "won")
        return Confirmation(before.mean(axis=1).tolist(), after.mean(axis=1).tolist(), gain)

    def _fresh(self, deals: int) -> range:
        first = self._search.sweep.options.seeds.start
        return range(first, first + deals)

    def _cells(self, values: Values) -> list[Match]:
        if (key := tuple(values.items())) not in self._matches:
            self._matches[key] = self._search.matches(values)
            for match, point in zip(self._matches[key], self._search.points(values), strict=True):
                self._search.sweep.points.setdefault(match.id, point)  # For the command of a failed game.
        return self._matches[key]

    def _by_deals(self, step: Step) -> dict[range, list[Match]]:
        grouped: dict[range, list[Match]] = defaultdict(list)
        for candidate, deals in step:
            grouped[deals] += self._cells(candidate.values)
        return grouped

    def _check_files(self) -> None:
        """Each candidate reads the user's files anew, and must find what the starting point found."""
        if [match.id for match in self._search.matches({})] != [match.id for match in self._matches[()]]:
            raise InputError("a file that the agent or the set-ups come from was changed during the search")
