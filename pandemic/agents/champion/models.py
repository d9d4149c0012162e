"""How the deeper search plays a partner's turn: by a built-in agent's policy, or as its own."""

from typing import NewType

import numpy as np

from pandemic.agents.champion.options import by_rule, play
from pandemic.agents.common.turns import by_default
from pandemic.agents.learned.partner_inputs import KINDS
from pandemic.board import MAX_PLAYERS
from pandemic.engine.effects import apply
from pandemic.engine.legal import fill_menu
from pandemic.engine.loop import NOTE, PLAYER, ask, seat_player
from pandemic.engine.menu import MENU
from pandemic.engine.position import CHANCE, Position
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Record, copy_into, on_stack, record, record_at
from pandemic.kernels.rng import Rng, uniform

SEARCHING = 0  # In place of a player's address: the seat plays as the champion does.

# A quick player's turn costs so little that it is played after every sampled draw.
# A stand-in plays for a partner whose policy is not known, only so that a future can go on.
MODEL = record(player=np.int64, is_quick=bool, is_stand_in=bool)
Model = NewType("Model", Record)

# All zeros stand for a team of champions. If `are_guessed`, each future draws a kind for each seat.
MODELS = record(
    seats=(MODEL, MAX_PLAYERS),
    are_guessed=bool,
    kinds=(MODEL, KINDS),
    chances=(np.float64, (MAX_PLAYERS, KINDS)),
)
Models = NewType("Models", Record)


@inlined
def assume_champions(models: Models) -> None:
    models.are_guessed = False
    for model in models.seats:
        model.player, model.is_quick, model.is_stand_in = SEARCHING, False, False


@inlined
def guess_models(models: Models, players: int, rng: Rng) -> None:
    """Give each seat the model of a kind of player, drawn by the chances of that seat's kinds."""
    for seat in range(players):
        kind, left = 0, uniform(rng) - models.chances[seat, 0]
        while left >= 0 and kind < KINDS - 1:
            kind += 1
            left -= models.chances[seat, kind]
        copy_into(models.seats[seat], models.kinds[kind])


@kernel
def play_by_model(model: Model, state: Position, word: np.uint64) -> None:
    """Let the model's player decide up to the next card, with no memory and with its chance from `word`."""
    player, seat = record_at(model.player, PLAYER, 0), state.decider
    menu, note = on_stack(MENU), on_stack(NOTE)
    seat_player(player, word)
    while state.waiting < CHANCE:
        fill_menu(state, menu)
        play_one(state, ask(player, state, menu, note) if state.decider == seat else by_default(state, menu))


@inlined
def play_one(state: Position, action: int) -> None:
    """Apply a partner's action and the decisions by rule after it. Unlike `play`, it repeats no pass."""
    apply(state, action)
    play(state, by_rule(state))
