"""Whole games between compiled players: one for each seat, or one for all."""

import numpy as np

from pandemic.engine.deal import DEAL
from pandemic.engine.loop import MAX_DECISIONS, decide, seat_players
from pandemic.engine.menu import MENU
from pandemic.engine.position import AN_ACTION, OVER, POSITION, WON, Position
from pandemic.engine.start import start_game
from pandemic.engine.suggestions import pass_suggestions
from pandemic.kernels.jit import kernel
from pandemic.kernels.native import Array, on_stack, process_time, record

# A finished game, with the places where its notes start and end.
PLAYED = record(seed=np.int64, start=np.int64, end=np.int64, cpu_seconds=np.float64)

_LONGEST_CALL_SECONDS = 0.01  # Only between calls can Python act on Ctrl-C, or on a user's faulty heuristic.


@kernel
def play_game(
    setups: Array, players: Array, suggesting: bool, state: Position, seed: int, notes: Array
) -> int:
    """Returns the number of decisions. An illegal action stops the game early, and is the last one noted."""
    deal, menu, view = on_stack(DEAL), on_stack(MENU), on_stack(POSITION)
    start_game(setups, seed, state, deal)
    seat_players(players, seed)
    decisions = suggested_turn = 0
    while state.waiting != OVER:
        if suggesting and state.waiting == AN_ACTION and state.turn != suggested_turn:
            suggested_turn = state.turn
            pass_suggestions(state, players)
        decisions += 1
        if not decide(state, deal, players, menu, view, notes[decisions - 1]):
            break
    return decisions


@kernel
def play_few(
    setups: Array, players: Array, suggesting: bool, states: Array, seeds: Array, games: Array, notes: Array
) -> int:
    """Plays the first seed, and more while time and notes last. Returns how many, the last in `states`."""
    start, now = 0, process_time()
    deadline = now + _LONGEST_CALL_SECONDS
    for number in range(len(seeds)):
        game, started = games[number], now
        end = start + play_game(setups, players, suggesting, states[0], seeds[number], notes[start:])
        now = process_time()
        game.seed, game.start, game.end, game.cpu_seconds = seeds[number], start, end, now - started
        if states[0].waiting != OVER or now > deadline or end + MAX_DECISIONS > len(notes):
            return number + 1
        start = end
    return len(seeds)


@kernel
def count_wins(
    setups: Array, players: Array, suggesting: bool, start: int, stop: int, stride: int, notes: Array
) -> int:
    """Over a range of seeds. After an illegal action it returns -seed - 1."""
    state, wins = on_stack(POSITION), 0
    for seed in range(start, stop, stride):
        play_game(setups, players, suggesting, state, seed, notes)
        if state.waiting != OVER:
            return -seed - 1
        wins += state.outcome == WON
    return wins
