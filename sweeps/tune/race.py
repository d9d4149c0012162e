"""Candidates race on shared deals, and only the better ones play on. No clock or file is involved.

Each generation plays a short heat, which the sampler learns from. The best third climb a ladder, playing
twice as many deals on each rung. The best of those meet in a final, where each round drops half. Candidates
are judged by their estimates on the `Surface`.

A heat and a ladder step are always under way together: while one is waited for and judged, the other keeps
the workers busy. They are judged in a fixed order, so the outcome depends on the games alone.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from pandemic.errors import InputError
from sweeps.tune.method import MAX_CANDIDATES, SMALLEST_GENERATION
from sweeps.tune.proposals import Proposer
from sweeps.tune.space import Space, Values
from sweeps.tune.surface import Candidate, Floats, Surface

GENERATIONS = 12
HEAT_SHARE = 0.5  # Of the budget. The ladder takes 5/9 of that again, and the final the rest.
RUNGS = 2
ONE_IN = 3
FINALISTS = 16
ON_FRONT = 6


@dataclass(frozen=True)
class Schedule:
    """It follows from the budget alone, never from the number of workers."""

    deals: int  # The budget: a candidate on a seed, in every game setting, is one.
    generations: int
    size: int
    heat: int

    @classmethod
    def of(cls, deals: int, candidates: int | None = None) -> "Schedule":
        candidates = candidates or min(round(2.5 * math.sqrt(deals)), MAX_CANDIDATES)
        generations = max(1, min(GENERATIONS, candidates // SMALLEST_GENERATION))
        size = candidates // generations
        return cls(deals, generations, size, int(HEAT_SHARE * deals / (generations * size + 1)))


Step = list[tuple[Candidate, range]]  # Deals are numbered from 0, and are the same for all.


class Track(Protocol):
    """Where the games are played."""

    def admits(self, values: Values) -> bool: ...

    def cost(self, values: Values) -> float | None: ...

    def start(self, step: Step) -> None: ...

    def finish(self, step: Step) -> Sequence[Floats]:
        """Wait for a step, and give each candidate's scores on its deals."""


class Race:
    """Candidate 0 is the starting point, which changes no value."""

    def __init__(self, space: Space, schedule: Schedule, proposer: Proposer, track: Track) -> None:
        self._space, self._schedule, self._proposer, self._track = space, schedule, proposer, track
        self.candidates = [Candidate({}, 0, track.cost({}))]
        self.estimates: dict[Candidate, float] = {}
        self.spent = 0
        self._known: dict[tuple[object, ...], Candidate] = {(): self.candidates[0]}

    def run(self, on_generation: Callable[[int], None] = lambda _: None) -> list[Candidate]:
        """The winner; or, where candidates have a cost, those on the front, the strongest first."""
        entrants, heat = self._start_heat(0)
        ladder: Step = []
        for generation in range(self._schedule.generations):
            on_generation(generation)
            self._finish(heat)
            self._proposer.tell([self._scores(entrant) if entrant else None for entrant in entrants])
            if generation + 1 < self._schedule.generations:
                entrants, heat = self._start_heat(generation + 1)
            self._finish(ladder)
            ladder = self._start_ladder()
        self._finish(ladder)
        return self._final()

    def _start_heat(self, generation: int) -> tuple[list[Candidate | None], Step]:
        """A repeated proposal keeps the games that it has, and costs nothing."""
        entrants = []
        for values in self._proposer.ask():
            key = tuple(values.items())
            if key not in self._known and self._track.admits(values):
                self._known[key] = Candidate(values, generation, self._track.cost(values))
                self.candidates.append(self._known[key])
            entrants.append(self._known.get(key))
        new = [candidate for candidate in self.candidates if candidate.generation == generation]
        return entrants, self._start([(candidate, self._schedule.heat) for candidate in new])

    def _scores(self, candidate: Candidate) -> list[float]:
        return [self.estimates[candidate], *([] if candidate.cost is None else [-candidate.cost])]

    def _start_ladder(self) -> Step:
        """From each rung, the best that still wait, until a third of those who reached it have gone on."""
        climbs = []
        order = self._ranked(list(self.estimates))
        for rung in reversed(range(RUNGS)):
            reached = [candidate for candidate in order if candidate.rung >= rung]
            waiting = [candidate for candidate in reached if candidate.rung == rung]
            for candidate in waiting[: len(reached) // ONE_IN - (len(reached) - len(waiting))]:
                candidate.rung += 1
                climbs.append((candidate, self._schedule.heat << candidate.rung))
        return self._start(climbs)

    def _final(self) -> list[Candidate]:
        start, *others = self.candidates
        if not others:
            raise InputError("the agent refused every candidate: narrow the space")
        rivals = [start, *self._ranked(others)[: FINALISTS - 1]]
        places = 1 if start.cost is None else ON_FRONT
        for rounds_left in range(max(1, math.ceil(math.log2(len(rivals) / places))), 0, -1):
            deals = _affordable(rivals, (self._schedule.deals - self.spent) // rounds_left)
            self._finish(self._start([(rival, deals) for rival in rivals]))
            rivals = self._ranked(rivals)[: max(places, math.ceil(len(rivals) / 2))]
        rivals.sort(key=lambda rival: (-self.estimates[rival], rival.cost))
        return [
            rival
            for place, rival in enumerate(rivals)
            if all((rival.cost or 0) < (stronger.cost or 0) for stronger in rivals[:place])
        ]

    def _ranked(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """The best first.

        With costs, the others count by their lead over the best one that costs no more, so that every part of
        the front stays in the race.
        """
        order = sorted(candidates, key=lambda candidate: -self.estimates[candidate])
        if not order or order[0].cost is None:
            return order

        def lead(one: Candidate) -> float:
            cheaper = (other for other in order if other is not one and (other.cost or 0) <= (one.cost or 0))
            return self.estimates[one] - self.estimates[next(cheaper, one)]

        return [order[0], *sorted(order[1:], key=lambda candidate: -lead(candidate))]

    def _start(self, targets: Sequence[tuple[Candidate, int]]) -> Step:
        step = [(one, range(one.deals, deals)) for one, deals in targets if deals > one.deals]
        self.spent += sum(len(deals) for _, deals in step)
        self._track.start(step)
        return step

    def _finish(self, step: Step) -> None:
        for (candidate, _), scores in zip(step, self._track.finish(step), strict=True):
            candidate.deals += len(scores)
            candidate.total += math.fsum(scores)
            candidate.squares += math.fsum(scores * scores)
        if step:
            self.estimates = Surface(self._space, self.candidates).estimates


def _affordable(rivals: Sequence[Candidate], budget: int) -> int:
    """The most deals that all the rivals can be brought up to."""
    played = [rival.deals for rival in rivals]
    options = range(max(played) + budget + 1)
    return bisect_right(options, budget, key=lambda deals: sum(max(deals - own, 0) for own in played)) - 1
