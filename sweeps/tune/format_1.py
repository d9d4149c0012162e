"""The race of release 0.1.0, which finishes the searches that it began. Never change what it decides.

All candidates play the same first deals. The best third climb a ladder, with twice as many deals on each
rung, and the best of those meet in a final, where each round drops half.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence

from sweeps.tune.method import Method
from sweeps.tune.proposals import OptunaProposer
from sweeps.tune.race import ON_FRONT, Race, Schedule, Step, Track, usual_candidates
from sweeps.tune.space import Space
from sweeps.tune.surface import Candidate, Surface


class LadderRace(Race):
    def __init__(self, space: Space, method: Method, deals: int, track: Track) -> None:
        candidates = method.candidates or usual_candidates(deals)
        generations = max(1, min(12, candidates // 6))
        size = candidates // generations
        schedule = Schedule(deals, (size,) * generations, int(0.5 * deals / (generations * size + 1)))
        super().__init__(space, [{}], schedule, OptunaProposer(space, [], method, size), track)

    def run(self, on_generation: Callable[[int], None] = lambda _: None) -> list[Candidate]:
        entrants, heat = self._start_heat(0)
        ladder: Step = []
        for generation in range(len(self.schedule.sizes)):
            on_generation(generation)
            self._finish(heat)
            self._proposer.tell(entrants, self._estimate(Surface))
            if generation + 1 < len(self.schedule.sizes):
                entrants, heat = self._start_heat(generation + 1)
            self._finish(ladder)
            ladder = self._start_ladder()
        self._finish(ladder)
        self._check_entries()
        rivals = [self.candidates[0], *self._ranked(self.candidates[1:])[:15]]
        places = 1 if rivals[0].cost is None else ON_FRONT
        for rounds_left in range(max(1, math.ceil(math.log2(len(rivals) / places))), 0, -1):
            deals = _affordable(rivals, (self.schedule.deals - self.spent) // rounds_left)
            self._finish(self._bring_up([(rival, deals) for rival in rivals]))
            rivals = self._ranked(rivals)[: max(places, math.ceil(len(rivals) / 2))]
        return self._front(rivals)

    def _start_heat(self, generation: int) -> tuple[list[Candidate | None], Step]:
        entrants = self._enter(self._proposer.ask(self.schedule.sizes[0]), generation)
        new = [candidate for candidate in self.candidates if candidate.generation == generation]
        return entrants, self._bring_up([(candidate, self.schedule.heat) for candidate in new])

    def _start_ladder(self) -> Step:
        """From each rung, the best that still wait, until a third of those who reached it have gone on."""
        climbs = []
        order = self._ranked(self._judged())
        for rung in (1, 0):
            reached = [candidate for candidate in order if candidate.rung >= rung]
            waiting = [candidate for candidate in reached if candidate.rung == rung]
            for candidate in waiting[: len(reached) // 3 - (len(reached) - len(waiting))]:
                candidate.rung += 1
                climbs.append((candidate, self.schedule.heat << candidate.rung))
        return self._bring_up(climbs)

    def _bring_up(self, targets: Sequence[tuple[Candidate, int]]) -> Step:
        step = [(one, range(one.deals, deals)) for one, deals in targets if deals > one.deals]
        self.spent += sum(len(deals) for _, deals in step)
        self._track.start(step)
        return step

    def _finish(self, step: Step) -> None:
        super()._finish(step)
        for candidate, _ in step:
            candidate.blocks.clear()
        self._estimate(Surface)


def _affordable(rivals: Sequence[Candidate], budget: int) -> int:
    """The most deals that all the rivals can be brought up to."""
    played = [rival.deals for rival in rivals]
    options = range(max(played) + budget + 1)
    return bisect_right(options, budget, key=lambda deals: sum(max(deals - own, 0) for own in played)) - 1
