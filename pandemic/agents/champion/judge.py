"""What a review measures in compiled code: the chance before and after cards, and what a line gave away."""

from typing import NewType

import numpy as np

from pandemic.agents.champion.chances import CALIBRATION, Calibration, chance_of
from pandemic.agents.champion.futures import FUTURES, next_future
from pandemic.agents.champion.lookahead import (
    CHOICE,
    EFFORT,
    Candidate,
    Choice,
    doubt_of,
    list_candidates,
    play_round,
    ranked,
    run_race,
)
from pandemic.agents.champion.options import by_rule, draw_cards, play
from pandemic.agents.champion.turn import LINE, TURN, Turn, position_key, value_with_new_guesses
from pandemic.agents.common.turns import NO_ACTION
from pandemic.agents.heuristics.evaluation import EVALUATION, Evaluation, evaluate
from pandemic.engine.deal import DEAL, Deal
from pandemic.engine.position import CHANCE, POSITION, Position
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Array, Record, copy_into, on_stack, record, record_at
from pandemic.kernels.rng import RNG, Rng, stream, uniform

_DRAWS = 400  # for a mean chance after cards
_DUEL_HORIZON = 3
_LEAST_ROUNDS, _MOST_ROUNDS = 3, 14  # of a duel: in a game that is decided, and in an even one
_LEAST_SHARE = 0.1

# `turn` is the address of a TURN.
JUDGE = record(evaluation=EVALUATION, calibration=CALIBRATION, effort=EFFORT, turn=np.int64)
Judge = NewType("Judge", Record)
# The chances with the best line and with the one that was played. The line is the best one.
VERDICT = record(best=np.float64, played=np.float64, line=LINE)


@kernel
def chance_at(judges: Array, states: Array) -> float:
    """Return the position's chance to be won, by the learned value alone and with no search.

    Where a card or a decision by rule comes next, it is the mean over what follows. So the real cards change
    it by nothing on average, however wrong the value is.
    """
    judge, state, futures = judges[0], states[0], on_stack(FUTURES)
    if state.waiting != CHANCE and by_rule(state) == NO_ACTION:
        return chance_of(evaluate(judge.evaluation, state), state, judge.calibration)
    world, deal, total = on_stack(POSITION), on_stack(DEAL), 0.0
    futures.rng.position = stream(position_key(state), 0)
    futures.point = uniform(futures.rng)
    for _ in range(_DRAWS):
        copy_into(world, state)
        next_future(world, deal, futures)
        total += chance_after_cards(judge, world, deal)
    return total / _DRAWS


@kernel
def chance_after_cards(judge: Judge, world: Position, deal: Deal) -> float:
    """Draw the deal's cards in `world` up to the next play, and return the chance to win from there."""
    play(world, by_rule(world))
    draw_cards(world, deal)
    return chance_of(evaluate(judge.evaluation, world), world, judge.calibration)


@kernel
def judge_line(judges: Array, roots: Array, ends: Array, verdicts: Array) -> None:
    """Compare the played line, from the root to the end, with the champion's own, and fill in the verdict.

    The two are compared on new futures, because those that chose the champion's line would favour it.
    """
    judge, root, end, verdict = judges[0], roots[0], ends[0], verdicts[0]
    turn, choice, rng = record_at(judge.turn, TURN, 0), on_stack(CHOICE), on_stack(RNG)
    rng.position = stream(position_key(root), 0)
    list_candidates(turn, judge.evaluation, root, judge.effort, rng, choice)
    turn.guesses.count = 0
    if choice.count > 1:
        run_race(turn, judge.evaluation, judge.effort, rng, choice)
    choice.order[1] = 0 if choice.order[0] else 1
    best, played = ranked(choice, 0), ranked(choice, 1)
    copy_into(verdict.line, best.line)
    if _are_equal(best.end, end):
        verdict.best = verdict.played = _chance(choice, best, judge.calibration)
        return
    copy_into(played.end, end)
    played.value = _value(turn, judge.evaluation, end, rng)
    best.value = _value(turn, judge.evaluation, best.end, rng) if root.hidden_cards.any() else best.value
    choice.samples[:], best.surprises[:], played.surprises[:] = 0, 0.0, 0.0
    futures = on_stack(FUTURES)
    futures.point = uniform(rng)
    for _ in range(max(int(_MOST_ROUNDS * doubt_of(best.value)), _LEAST_ROUNDS)):
        play_round(turn, judge.evaluation, rng, choice, 2, _DUEL_HORIZON, futures)
    verdict.played = _chance(choice, played, judge.calibration)
    verdict.best = max(_chance(choice, best, judge.calibration), verdict.played)


@inlined
def _are_equal(one: Position, other: Position) -> bool:
    """Return whether two positions of one turn are the same, the order of the infection deck included.

    A position's key leaves out the order of a Forecast's cards, which the champion never varies.
    """
    same = position_key(one) == position_key(other) and one.stack_count == other.stack_count
    for place in range(one.stack_count):
        same &= one.stacks[place] == other.stacks[place]
    return same


@inlined
def _value(turn: Turn, evaluation: Evaluation, end: Position, rng: Rng) -> float:
    """Return the value of `end`, averaged over guesses at any hidden hands.

    It does not advance `rng`, so every call with the same generator makes the same guesses.
    """
    own = on_stack(RNG)
    copy_into(own, rng)
    return value_with_new_guesses(turn, evaluation, end, own)


@inlined
def _chance(choice: Choice, candidate: Candidate, calibration: Calibration) -> float:
    """Convert a candidate's score to a chance to win, after keeping the score away from 0 and 1.

    A sum of surprises can pass 0 or 1, where there are no log-odds. So the score may go only most of the way
    from the value after the draws to either bound. Nor may it be many times that value, since a score keeps
    some of the value from before the draws even if they all lose.
    """
    drawn = candidate.value + candidate.surprises[0] / max(choice.samples[0], 1)
    least, most = _LEAST_SHARE * drawn, 1 - _LEAST_SHARE * (1 - drawn)
    most = min(most, max(drawn, 0.0) / _LEAST_SHARE)
    return chance_of(min(max(candidate.score, least), most), candidate.end, calibration)
