"""The best lines of a turn, as candidates for a deeper search."""

from typing import NewType

import numpy as np

from pandemic.agents.champion.hidden_hands import guess_hands
from pandemic.agents.champion.turn import LINE, MAX_WIDTH, Turn, line_to, position_of, search_turn
from pandemic.agents.heuristics.evaluation import Evaluation
from pandemic.engine.position import POSITION, Position
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Record, record
from pandemic.kernels.rng import Rng

GREEDY = 2000  # evaluations; up to this budget the search ends with the turn
EVALUATIONS_A_WIDTH = 60  # about what a search of a turn takes
HALVINGS = 5
CANDIDATES = 1 << HALVINGS
HORIZON = 8  # the most turns that a line is played on

EFFORT = record(budget=np.int64, lines=np.int64)  # so many lines race to the end
Effort = NewType("Effort", Record)

# Surprises and samples are by the turns ahead, from 0 for the draws alone.
CANDIDATE = record(
    line=LINE, end=POSITION, value=np.float64, score=np.float64, surprises=(np.float64, HORIZON + 1)
)
Candidate = NewType("Candidate", Record)
CHOICE = record(
    count=np.int64,
    order=(np.int64, CANDIDATES),
    samples=(np.int64, HORIZON + 1),
    candidates=(CANDIDATE, CANDIDATES),
)
Choice = NewType("Choice", Record)


@kernel
def list_candidates(
    turn: Turn, evaluation: Evaluation, root: Position, effort: Effort, rng: Rng, choice: Choice
) -> None:
    """In the order of their values."""
    width = min(effort.budget, GREEDY + effort.budget // 50) // EVALUATIONS_A_WIDTH
    guess_hands(turn.guesses, root, rng)
    width //= 4 if turn.guesses.count else 1  # each of its positions then costs many evaluations
    search_turn(turn, evaluation, root, min(max(width, effort.lines), MAX_WIDTH))
    turn.guesses.count = 0  # a sampled future has its own
    choice.count, choice.samples[:] = min(turn.end_count, CANDIDATES), 0
    for number in range(choice.count):
        candidate, choice.order[number] = choice.candidates[number], number
        line_to(turn, turn.ends[number], candidate.line)
        position_of(turn, turn.ends[number], candidate.end)
        candidate.score = candidate.value = turn.nodes[turn.ends[number]].value
        candidate.surprises[:] = 0.0


@inlined
def ranked(choice: Choice, rank: int) -> Candidate:
    return choice.candidates[choice.order[rank]]


@inlined
def doubt_of(value: float) -> float:
    """From 0 for a game that is decided to 1 for an even one."""
    return 2 * np.sqrt(max(value * (1 - value), 0.0))


@inlined
def sort_first(choice: Choice, count: int) -> None:
    for end in range(1, count):
        for rank in range(end, 0, -1):
            if ranked(choice, rank).score > ranked(choice, rank - 1).score:
                choice.order[rank], choice.order[rank - 1] = choice.order[rank - 1], choice.order[rank]
