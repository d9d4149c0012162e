"""The deeper search: the best lines of a turn race on the same sampled futures.

In each round every line meets new draws and is played on for some turns, more in later rounds. Each of those
turns has its surprise: what its best line is worth beyond the value before it, with the luck of the cards
averaged out. A line's score is its value plus its mean surprises, each shrunk by how noisy it is. The worse
half of the lines is dropped at even shares of the budget.

The lines go through a future side by side. One of them searches each turn, and all try what it and earlier
searches found. That is cheap, and no line wins only because its search was luckier.
"""

from typing import NewType

import numpy as np

from pandemic.agents.champion.book import BOOK, Book, note_line, try_line
from pandemic.agents.champion.choice import (
    CANDIDATES,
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
from pandemic.agents.heuristics.evaluation import Evaluation, evaluate
from pandemic.engine.deal import DEAL, Deal
from pandemic.engine.position import AN_ACTION, OVER, POSITION
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Record, copy_into, on_stack, record
from pandemic.kernels.rng import Rng, random_word, uniform

# These were tuned together, on tuning seeds of the hardest settings.
_WIDTH = 2  # of the searches in a future
_DRAWS = 8  # for a mean after draws
_FIRST_SAMPLES = 3  # of the draws alone, which are cheap, for all lines before the first round
_FIRST_GAP, _GAP = 0.1, 0.05  # a line this far behind the best gets no such samples, or no first round
_ROUND_COST = 100  # about how many evaluations a line takes in the first round
_MEMORY = 3  # rounds for which a line of a book is tried
# By the turns ahead: the samples at which a surprise counts half.
_NOISE = np.array([0.6, 1.8, 7.5, 13.5, 19.5, 25.5, 31.5, 37.5, 43.5])

_UNSEARCHED = -np.inf

# A candidate in a future. `line` is its best for the next decision, and `before` that decision's own value.
_RUNNER = record(world=POSITION, line=LINE, value=np.float64, before=np.float64, ahead=np.int64, running=bool)
_Runner = NewType("_Runner", Record)
RACE = record(
    futures=FUTURES,
    round=np.int64,
    first_turn=np.int64,
    horizon=np.int64,
    deal=DEAL,
    runners=(_RUNNER, CANDIDATES),
    books=(BOOK, HORIZON + 2),  # by the turns ahead
)
Race = NewType("Race", Record)


@kernel
def run_race(turn: Turn, evaluation: Evaluation, effort: Effort, rng: Rng, choice: Choice) -> None:
    """Orders the candidates best first. A game that is all but decided gets little of the budget."""
    race, doubt = on_stack(RACE), doubt_of(choice.candidates[0].value)
    budget, started = (effort.budget - GREEDY) * doubt, turn.evaluations
    if budget <= 0:
        return
    alive = _within(choice, choice.count, _FIRST_GAP * doubt, effort.lines)
    start_race(turn, evaluation, rng, choice, alive, race)
    sort_first(choice, alive)
    halvings = 1
    while halvings < HALVINGS and (halvings + 1) * (2 << halvings) * _ROUND_COST < budget:
        halvings += 1
    while turn.evaluations - started < budget:
        halved = int((turn.evaluations - started) / budget * halvings)
        alive = min(alive, 1 << (halvings - halved))
        alive = _within(choice, alive, _GAP * doubt / np.sqrt(race.round + 1.0), effort.lines)
        if alive == 1:
            return
        play_round(turn, evaluation, rng, choice, alive, min(1 + (race.round + 1) // 2, HORIZON), race)
        sort_first(choice, alive)


@inlined
def _within(choice: Choice, alive: int, gap: float, least: int) -> int:
    while ranked(choice, alive - 1).score < ranked(choice, 0).score - gap:
        alive -= 1
    return min(max(alive, least), choice.count)


@kernel
def start_race(turn: Turn, evaluation: Evaluation, rng: Rng, choice: Choice, alive: int, race: Race) -> None:
    """Scores the first candidates afresh, by their draws alone."""
    race.round, race.first_turn = 0, choice.candidates[0].end.turn
    race.futures.point, race.futures.rng.position = uniform(rng), random_word(rng)
    for book in race.books:
        book.count = 0
    choice.samples[:] = 0
    choice.samples[0] = _FIRST_SAMPLES
    for rank in range(alive):
        candidate = ranked(choice, rank)
        candidate.surprises[:] = 0.0
        if candidate.end.waiting != OVER:
            mean = mean_at_turn(evaluation, candidate.end, race.futures, _FIRST_SAMPLES * _DRAWS)
            candidate.surprises[0] = _FIRST_SAMPLES * (mean - candidate.value)
            turn.evaluations += _FIRST_SAMPLES * _DRAWS
        _score(choice, candidate)


@kernel
def play_round(
    turn: Turn, evaluation: Evaluation, rng: Rng, choice: Choice, alive: int, horizon: int, race: Race
) -> None:
    """Adds the surprises of one more future to the scores of the first candidates."""
    race.round, race.horizon = race.round + 1, horizon
    race.futures.rng.position, race.futures.point = random_word(rng), next_point(race.futures.point)
    for ahead in range(horizon + 1):
        choice.samples[ahead] += 1
    for rank in range(alive):
        _set_out(ranked(choice, rank), race.runners[rank], race.futures, race.deal)
    running = True
    while running:
        for rank in range(alive):
            runner = race.runners[rank]
            _reach_actions(turn, evaluation, ranked(choice, rank), runner, race)
            if runner.running:
                book = race.books[runner.world.turn - race.first_turn]
                is_new = not book.count or book.first_round == race.round
                if is_new or (rank + race.round + runner.world.turn) % alive == 0:
                    _search_for_all(turn, evaluation, runner, book, race.round)
                else:
                    runner.value, runner.before = _UNSEARCHED, evaluate(evaluation, runner.world)
                    turn.evaluations += 1
        running = False
        for rank in range(alive):
            runner = race.runners[rank]
            if runner.running:
                _consult(
                    turn, evaluation, runner, race.books[runner.world.turn - race.first_turn], race.round
                )
                _play_on(ranked(choice, rank), runner, race)
                running |= runner.running
    for rank in range(alive):
        _score(choice, ranked(choice, rank))


@inlined
def _score(choice: Choice, candidate: Candidate) -> None:
    candidate.score = candidate.value
    for ahead in range(HORIZON + 1):
        candidate.score += candidate.surprises[ahead] / (choice.samples[ahead] + _NOISE[ahead])


@inlined
def _set_out(candidate: Candidate, runner: _Runner, futures: Futures, deal: Deal) -> None:
    """Each runner gets the same deal, and any hidden hands from it."""
    own = on_stack(FUTURES)
    copy_into(own, futures)
    copy_into(runner.world, candidate.end)
    next_future(runner.world, deal, own)
    runner.value, runner.ahead, runner.running = candidate.value, 0, candidate.end.waiting != OVER


@kernel
def _reach_actions(
    turn: Turn, evaluation: Evaluation, candidate: Candidate, runner: _Runner, race: Race
) -> None:
    """Draws cards, and decides the discards and events between them, until actions come next."""
    while runner.running:
        # The candidate's own end still has its hands hidden, where the rules hide them.
        end = runner.world if runner.ahead else candidate.end
        candidate.surprises[runner.ahead] += (
            mean_at_turn(evaluation, end, race.futures, _DRAWS) - runner.value
        )
        turn.evaluations += _DRAWS
        draw_cards(runner.world, race.deal)
        runner.running = runner.world.waiting != OVER
        if not runner.running or runner.world.waiting == AN_ACTION:
            return
        _search(turn, evaluation, runner)
        _play_on(candidate, runner, race)


@kernel
def _search(turn: Turn, evaluation: Evaluation, runner: _Runner) -> None:
    search_turn(turn, evaluation, runner.world, _WIDTH)
    runner.value, runner.before = turn.nodes[turn.ends[0]].value, turn.nodes[0].value
    line_to(turn, turn.ends[0], runner.line)


@kernel
def _search_for_all(turn: Turn, evaluation: Evaluation, runner: _Runner, book: Book, round: int) -> None:
    line = on_stack(LINE)
    _search(turn, evaluation, runner)
    for end in turn.ends[: turn.end_count]:
        line_to(turn, end, line)
        note_line(book, line, round)


@kernel
def _consult(turn: Turn, evaluation: Evaluation, runner: _Runner, book: Book, round: int) -> None:
    """Gives the runner the book's best line, if that is better than its own."""
    end = on_stack(POSITION)
    for number in range(book.count):
        if round - book.rounds[number] <= _MEMORY:
            copy_into(end, runner.world)
            if try_line(end, book.lines[number]):
                turn.evaluations += 1
                value = evaluate(evaluation, end)
                if value > runner.value:
                    runner.value = value
                    copy_into(runner.line, book.lines[number])
    if runner.value == _UNSEARCHED:
        _search(turn, evaluation, runner)
    note_line(book, runner.line, round)


@kernel
def _play_on(candidate: Candidate, runner: _Runner, race: Race) -> None:
    ahead = runner.world.turn - race.first_turn
    candidate.surprises[max(ahead, 1)] += runner.value - runner.before
    play_line(runner.world, runner.line)
    runner.ahead, runner.running = ahead + 1, ahead < race.horizon and runner.world.waiting != OVER
