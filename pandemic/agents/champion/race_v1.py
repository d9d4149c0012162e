"""The deeper search of `champion_v1`. Never change what it decides.

It is as in race.py, but each line searches every turn of its own future.
"""

import numpy as np

from pandemic.agents.champion.choice import (
    EVALUATIONS_A_WIDTH,
    GREEDY,
    HALVINGS,
    HORIZON,
    Candidate,
    Choice,
    Effort,
    doubt_of,
    ranked,
    sort_first,
)
from pandemic.agents.champion.futures import FUTURES, Futures, mean_at_turn, next_future, next_point
from pandemic.agents.champion.options import draw_cards
from pandemic.agents.champion.turn import LINE, Turn, line_to, play_line, search_turn
from pandemic.agents.heuristics.evaluation import Evaluation
from pandemic.engine.deal import DEAL
from pandemic.engine.position import OVER, POSITION
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import copy_into, on_stack
from pandemic.kernels.rng import Rng, random_word, uniform

_WIDTH, _DRAWS, _GAP = 4, 16, 0.08
_NOISE = np.array([0.3, 1.2, 5, 9, 13, 17, 21, 25, 29])


@inlined
def _cost_of(halvings: int) -> int:
    """About how many evaluations a race takes that can halve its lines so often."""
    lines = 1 << halvings
    return halvings * lines * _WIDTH * EVALUATIONS_A_WIDTH


@kernel
def run_race_v1(turn: Turn, evaluation: Evaluation, effort: Effort, rng: Rng, choice: Choice) -> None:
    doubt = doubt_of(choice.candidates[0].value)
    budget, started = (effort.budget - GREEDY) * doubt, turn.evaluations
    halvings, alive = 1, choice.count
    while halvings < HALVINGS and _cost_of(halvings + 1) < budget:
        halvings += 1
    futures = on_stack(FUTURES)
    futures.point = uniform(rng)
    while turn.evaluations - started < budget:
        rounds = choice.samples[0]
        halved = int((turn.evaluations - started) / budget * halvings)
        alive = min(alive, 1 << (halvings - halved))
        least = ranked(choice, 0).score - _GAP * doubt / np.sqrt(rounds + 1.0)
        while ranked(choice, alive - 1).score < least:
            alive -= 1
        alive = min(max(alive, effort.lines), choice.count)
        if alive == 1:
            return
        horizon = min(1 + (rounds + 1) // 2, HORIZON)
        for ahead in range(horizon + 1):
            choice.samples[ahead] += 1
        futures.rng.position, futures.point = random_word(rng), next_point(futures.point)
        for number in choice.order[:alive]:
            candidate = choice.candidates[number]
            _play_on(turn, evaluation, candidate, horizon, futures)
            candidate.score = candidate.value
            for ahead in range(horizon + 1):
                candidate.score += candidate.surprises[ahead] / (choice.samples[ahead] + _NOISE[ahead])
        sort_first(choice, alive)


@kernel
def _play_on(
    turn: Turn, evaluation: Evaluation, candidate: Candidate, horizon: int, futures: Futures
) -> None:
    """Adds the surprises of one future."""
    world, deal, line, luck = on_stack(POSITION), on_stack(DEAL), on_stack(LINE), on_stack(FUTURES)
    copy_into(world, candidate.end)
    value, ahead = candidate.value, 0
    copy_into(luck, futures)
    next_future(world, deal, luck)
    end = candidate.end  # with its hands still hidden, where the rules hide them
    while True:
        candidate.surprises[ahead] += mean_at_turn(evaluation, end, futures, _DRAWS) - value
        turn.evaluations += _DRAWS
        draw_cards(world, deal)
        if world.waiting == OVER:
            return
        search_turn(turn, evaluation, world, _WIDTH)
        value, ahead = turn.nodes[turn.ends[0]].value, world.turn - candidate.end.turn
        candidate.surprises[max(ahead, 1)] += value - turn.nodes[0].value
        line_to(turn, turn.ends[0], line)
        play_line(world, line)
        if ahead == horizon or world.waiting == OVER:
            return
        end, ahead = world, ahead + 1
