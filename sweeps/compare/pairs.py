"""The pairs of cells to compare, and the games that they play."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from analysis.stats import sequential
from analysis.stats.comparison import Answer, Criteria
from pandemic.errors import InputError
from pandemic.matches.match import Match
from sweeps.compare.question import Question
from sweeps.progress import counted, say
from sweeps.running.column import Column
from sweeps.running.driver import Driver
from sweeps.running.steps import collect

MAX_PAIRS = 1000
GAMES_A_WORKER = 8

Pair = tuple[Match, Match]

_NEEDS = {
    "agents": "two different agents in one game setting, as in agent=A,B or agent.K=1,3",
    "settings": "one agent in two game settings with the same set-ups, as in epidemics=4,5",
}


class Pairs:
    def __init__(self, matches: Sequence[Match], question: Question) -> None:
        self.between = question.between or ("agents" if _groups(matches, "agents") else "settings")
        self.groups = _groups(matches, self.between)
        self.question, self.pairs = question, _pairs(self.groups, question)
        self.cells = _cells(self.pairs)
        self.round = math.lcm(*(len(cell.setting.setup_names) for cell in self.cells))  # of every set-up
        alpha = question.alpha / len(self.pairs)
        self.criteria = Criteria(question.column, question.difference, alpha, question.power)

    def play(self, driver: Driver, seeds: range, column: Column) -> list[Answer]:
        """The answer for each pair."""
        if self.question.sequential:
            return self._play_until_settled(driver, seeds, column)
        driver.request(self.cells, seeds)
        say(f"{len(self.cells)} cells on {counted(len(seeds), 'deal')}: {driver.unfinished:,} games to play.")
        games = collect(driver, self.cells, seeds, column)
        return [self.criteria.compare(games[a.id], games[b.id], is_sequential=False) for a, b in self.pairs]

    def _play_until_settled(self, driver: Driver, seeds: range, column: Column) -> list[Answer]:
        """A pair is answered at its first look that settles it, whatever else is stored or under way."""
        answers, open_pairs, requested = {}, dict(enumerate(self.pairs)), 0
        say(f"{len(self.cells)} cells play until the answer is known, on at most {len(seeds):,} deals.")
        for deals in sequential.looks(len(seeds), self.round):
            cells = _cells(open_pairs.values())
            if deals > requested:  # A large cluster plays further ahead, so that its workers have enough.
                requested = max(deals, requested + GAMES_A_WORKER * driver.workers // len(cells))
                driver.request(cells, seeds[:requested])
            games = collect(driver, cells, seeds[:deals], column)
            for number, (a, b) in list(open_pairs.items()):
                answers[number] = self.criteria.compare(games[a.id], games[b.id], is_sequential=True)
                if sequential.is_settled(answers[number].found, self.question.difference):
                    del open_pairs[number]
            if not open_pairs:
                break
        return list(answers.values())


def _groups(matches: Sequence[Match], between: str) -> list[list[Match]]:
    """The cells that are compared with each other. The intervals need them on the same set-ups."""
    groups = defaultdict(list)
    for match in matches:
        agents = [agent.identity() for agent in match.agents], match.suggestions, match.setups_id
        groups[repr(match.setting.identity() if between == "agents" else agents)].append(match)
    return [group for group in groups.values() if len(group) > 1]


def _pairs(groups: Sequence[Sequence[Match]], question: Question) -> list[Pair]:
    """In each pair, the earlier cell comes first."""
    every = question.pairs == "all"
    count = sum(math.comb(len(cells), 2) if every else len(cells) - 1 for cells in groups)
    if not count:
        wanted = [_NEEDS[question.between]] if question.between else _NEEDS.values()
        raise InputError(f"compare needs {', or '.join(wanted)}")
    if count > MAX_PAIRS:
        raise InputError(f"{count:,} pairs are more than the limit of {MAX_PAIRS:,}; try pairs=first")
    return [
        pair
        for first, *others in groups
        for pair in (combinations([first, *others], 2) if every else ((first, other) for other in others))
    ]


def _cells(pairs: Iterable[Pair]) -> list[Match]:
    return list({match.id: match for pair in pairs for match in pair}.values())
