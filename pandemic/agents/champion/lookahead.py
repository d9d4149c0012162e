"""The deeper search: the best lines of a turn race on the same sampled futures.

In each round every line meets new draws and is played on for some turns, more in later rounds. Each of those
turns has its surprise: what its search finds beyond the value before it, with the luck of the cards averaged
out. A line's score is its value plus its mean surprises, each shrunk by how noisy it is. The worse half of
the lines is dropped at even shares of the budget.

A partner's turn is played by its model. A quick model plays it after each of the draws that are averaged, so
that its own chance is averaged out with theirs. A stand-in's turn has no surprise, since the value knows
better what to expect of the real partner. The turns and draws after it still correct the value.
"""

from typing import NewType

import numpy as np

from pandemic.agents.champion.futures import FUTURES, Futures, mean_after_draws, next_future, next_point
from pandemic.agents.champion.hidden_hands import guess_hands
from pandemic.agents.champion.models import SEARCHING, guess_models, play_by_model
from pandemic.agents.champion.options import draw_cards
from pandemic.agents.champion.turn import LINE, MAX_WIDTH, Turn, line_to, play_line, position_of, search_turn
from pandemic.agents.heuristics.evaluation import Evaluation, evaluate
from pandemic.engine.deal import DEAL
from pandemic.engine.position import OVER, POSITION, Position
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Record, copy_into, on_stack, record
from pandemic.kernels.rng import Rng, random_word, stream, uniform

GREEDY = 2000  # evaluations; up to this budget the search ends with the turn
HIDDEN_HANDS_COST = 4  # Each position then takes many evaluations, so the beam is this many times narrower.

_HALVINGS = 5
_CANDIDATES = 1 << _HALVINGS
_EVALUATIONS_A_WIDTH = 60  # about what a search of a turn takes
_WIDTH = 4  # of the searches in a future
_DRAWS = 16  # for a mean after draws
# The evaluations that a scripted turn counts as: three for each draw after which a quick model plays. A
# stand-in plays only once, but the value is slower beside a partner of no known kind.
_SCRIPTED_TURN = 3 * _DRAWS
_GAP = 0.08  # a line this far behind the best gets no first round

# By the turns ahead, from 0 for the draws alone: the samples at which a surprise counts half. Each is the
# variance of one sample over that of the true surprise, as measured for the first four.
_NOISE = np.array([0.3, 1.2, 5, 9, 13, 17, 21, 25, 29])
_HORIZON = len(_NOISE) - 1

EFFORT = record(budget=np.int64, lines=np.int64)  # at least `lines` lines stay in the race to its end
Effort = NewType("Effort", Record)

# Surprises and samples are by the turns ahead.
CANDIDATE = record(
    line=LINE, end=POSITION, value=np.float64, score=np.float64, surprises=(np.float64, _HORIZON + 1)
)
Candidate = NewType("Candidate", Record)
CHOICE = record(
    count=np.int64,
    order=(np.int64, _CANDIDATES),
    samples=(np.int64, _HORIZON + 1),
    candidates=(CANDIDATE, _CANDIDATES),
)
Choice = NewType("Choice", Record)


@kernel
def width_of(budget: int) -> int:
    """Return how many lines the search of a turn keeps, with open hands."""
    return min(budget, GREEDY + budget // 50) // _EVALUATIONS_A_WIDTH


@kernel
def list_candidates(
    turn: Turn, evaluation: Evaluation, root: Position, effort: Effort, rng: Rng, choice: Choice
) -> None:
    """Search the turn from `root`, and fill `choice` with the best lines in the order of their values.

    The guesses at any hidden hands stay in `turn`, for other lines from `root`. Clear them before a race.
    """
    guess_hands(turn.guesses, root, rng)
    width = width_of(effort.budget) // (HIDDEN_HANDS_COST if turn.guesses.count else 1)
    search_turn(turn, evaluation, root, min(max(width, effort.lines), MAX_WIDTH))
    choice.count, choice.samples[:] = min(turn.end_count, _CANDIDATES), 0
    for number in range(choice.count):
        candidate, choice.order[number] = choice.candidates[number], number
        line_to(turn, turn.ends[number], candidate.line)
        position_of(turn, turn.ends[number], candidate.end)
        candidate.score = candidate.value = turn.nodes[turn.ends[number]].value
        candidate.surprises[:] = 0.0


@inlined
def ranked(choice: Choice, rank: int) -> Candidate:
    """Return the candidate at this place in the ranking, where 0 is the best."""
    return choice.candidates[choice.order[rank]]


@inlined
def doubt_of(value: float) -> float:
    """Return how open a game with this chance to win is: 0 if it is decided, and 1 if it is even."""
    return 2 * np.sqrt(max(value * (1 - value), 0.0))


@inlined
def sort_first(choice: Choice, count: int) -> None:
    """Sort the first `count` lines of the choice by their scores, the best first."""
    for end in range(1, count):
        for rank in range(end, 0, -1):
            if ranked(choice, rank).score > ranked(choice, rank - 1).score:
                choice.order[rank], choice.order[rank - 1] = choice.order[rank - 1], choice.order[rank]


@inlined
def _cost_of(halvings: int) -> int:
    """Estimate how many evaluations a race takes that halves its lines `halvings` times."""
    lines = 1 << halvings
    return halvings * lines * _WIDTH * _EVALUATIONS_A_WIDTH


@kernel
def run_race(turn: Turn, evaluation: Evaluation, effort: Effort, rng: Rng, choice: Choice) -> None:
    """Rank the candidates, best first, by playing them on in sampled futures and dropping the worse ones.

    A game that is nearly decided gets little of the budget.
    """
    doubt = doubt_of(choice.candidates[0].value)
    budget, started = (effort.budget - GREEDY) * doubt, turn.evaluations
    halvings, alive = 1, choice.count
    while halvings < _HALVINGS and _cost_of(halvings + 1) < budget:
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
        if turn.models.are_guessed:
            guess_models(turn.models, choice.candidates[0].end.players, rng)
        play_round(turn, evaluation, rng, choice, alive, min(1 + (rounds + 1) // 2, _HORIZON), futures)
        sort_first(choice, alive)


@kernel
def play_round(
    turn: Turn, evaluation: Evaluation, rng: Rng, choice: Choice, alive: int, horizon: int, futures: Futures
) -> None:
    """Play the best `alive` candidates on for `horizon` turns in one new future, and update their scores."""
    for ahead in range(horizon + 1):
        choice.samples[ahead] += 1
    futures.rng.position, futures.point = random_word(rng), next_point(futures.point)
    for number in choice.order[:alive]:
        candidate = choice.candidates[number]
        _play_on(turn, evaluation, candidate, horizon, futures)
        candidate.score = candidate.value
        for ahead in range(horizon + 1):
            candidate.score += candidate.surprises[ahead] / (choice.samples[ahead] + _NOISE[ahead])


@kernel
def _play_on(
    turn: Turn, evaluation: Evaluation, candidate: Candidate, horizon: int, futures: Futures
) -> None:
    """Play one future on from the candidate's end for `horizon` turns, and add up each turn's surprise."""
    world, deal, line, luck = on_stack(POSITION), on_stack(DEAL), on_stack(LINE), on_stack(FUTURES)
    copy_into(world, candidate.end)
    value, ahead = candidate.value, 0
    copy_into(luck, futures)
    next_future(world, deal, luck)
    end = candidate.end  # with its hands still hidden, where the rules hide them
    while True:
        candidate.surprises[ahead] += _mean_at_turn(turn, evaluation, end, futures) - value
        turn.evaluations += _DRAWS
        draw_cards(world, deal)
        if world.waiting == OVER:
            return
        model, ahead = turn.models.seats[world.decider], world.turn - candidate.end.turn
        if model.player == SEARCHING:
            search_turn(turn, evaluation, world, _WIDTH)
            value = turn.nodes[turn.ends[0]].value
            candidate.surprises[max(ahead, 1)] += value - turn.nodes[0].value
            line_to(turn, turn.ends[0], line)
            play_line(world, line)
        else:
            is_scripted = model.is_quick or model.is_stand_in
            before = 0.0 if is_scripted else evaluate(evaluation, world)
            play_by_model(model, world, stream(futures.rng.position, -world.turn))
            value = evaluate(evaluation, world)
            candidate.surprises[max(ahead, 1)] += 0.0 if is_scripted else value - before
            turn.evaluations += _SCRIPTED_TURN if is_scripted else _WIDTH * _EVALUATIONS_A_WIDTH
        if ahead == horizon or world.waiting == OVER:
            return
        end, ahead = world, ahead + 1


@kernel
def _mean_at_turn(turn: Turn, evaluation: Evaluation, end: Position, futures: Futures) -> float:
    """Return the mean value after the draws that follow `end`, as `mean_after_draws` does.

    Ends at the same point of a turn get the same draws, whatever came before.
    """
    own = on_stack(FUTURES)
    own.rng.position = stream(futures.rng.position, 2 * end.turn + (end.draws_left == 0))
    own.point = uniform(own.rng)
    return mean_after_draws(evaluation, turn.models, end, own, _DRAWS, 0.0)
