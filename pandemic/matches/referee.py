"""Seats a match's agents, and plays their games: compiled if all of them are, else from Python."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from pandemic.agents.agent import Agent, CompiledPlayer, Teammate
from pandemic.agents.suggestions import as_suggestion
from pandemic.engine.loop import MAX_DECISIONS, NOTE, PLAYER, play_game, player_stream
from pandemic.engine.position import OVER, POSITION, WON
from pandemic.engine.suggestions import play_with_suggestions, suggester_view
from pandemic.errors import IllegalAction
from pandemic.interface.actions import Action
from pandemic.interface.game import Game, State, new_game, record_of, refusal
from pandemic.kernels.jit import kernel
from pandemic.kernels.native import Array, on_stack, single
from pandemic.positions.setting import Setting
from pandemic.user.faults import raise_any_fault


@runtime_checkable
class Seated(Protocol):
    def take_seats(self, seats: Sequence[int], state: State) -> None:
        """Learns, after `start`, which seats it plays, and the opening as the first of them sees it."""


class Referee:
    def __init__(self, setting: Setting, agents: Sequence[Agent], suggestions: bool = False) -> None:
        """Takes an agent for each seat, or one for all."""
        # One mind in every seat would know every hidden hand.
        if len(agents) == 1 and (setting.rules.hidden_hands or agents[0].one_per_seat):
            agents = [agents[0]] * setting.players
        self.setting = setting
        self.players = [agent.player(setting) for agent in agents]
        self._suggestions = suggestions and len(agents) > 1
        self._teammates = {
            seat: player for seat, player in enumerate(self.players) if isinstance(player, Teammate)
        }
        self._seated = {
            range(number, setting.players, len(agents)): player
            for number, player in enumerate(self.players)
            if isinstance(player, Seated)
        }
        self._notes, self._state = np.zeros(MAX_DECISIONS, NOTE), single(POSITION)
        compiled = [player.packed for player in self.players if isinstance(player, CompiledPlayer)]
        self._compiled = np.concatenate(compiled, dtype=PLAYER) if len(compiled) == len(agents) else None

    def play(self, seed: int) -> Array:
        """A note of each decision in the game. The next game overwrites them."""
        if self._compiled is None:
            return self.play_from_python(seed)
        play = _play_with_suggestions if self._suggestions else _play
        decisions = play(self.setting.setups, seed, self._compiled, self._state, self._notes)
        raise_any_fault()
        if decisions < 0:
            raise refusal(State(self._state), Action(self._notes[-decisions - 1]["action"]))
        return self._notes[:decisions]

    def play_from_python(self, seed: int) -> Array:
        game, decisions, suggested_turn = new_game(self.setting, seed), 0, 0
        for number, player in enumerate(self.players):
            player.start(int(player_stream(seed, number)))
        for seats, seated in self._seated.items():
            seated.take_seats(seats, game.view(seats[0]))
        while not game.over:
            state, note = game.state, self._notes[decisions : decisions + 1]
            seat = state.decider
            if self._suggestions and state.waiting == "action" and state.turn != suggested_turn:
                suggested_turn = state.turn
                self._pass_suggestions(game, seat)
            note["seat"], note["value"], note["visits"] = seat, np.nan, 0
            note["action"] = action = Action(self.players[seat % len(self.players)].choose(state, note))
            raise_any_fault()
            game.apply(action)
            for teammate in self._teammates.values():
                teammate.observe(seat, action)
            decisions += 1
        return self._notes[:decisions]

    def _pass_suggestions(self, game: Game, active: int) -> None:
        offers = {
            seat: as_suggestion(teammate.suggest(view_for_suggesting(game, seat), seat))
            for seat, teammate in self._teammates.items()
            if seat != active
        }
        if active in self._teammates:
            self._teammates[active].hear({seat: actions for seat, actions in offers.items() if actions})

    def count_wins(self, seeds: range) -> int:
        """Plays compiled agents at full speed, with no measurements."""
        if self._compiled is None:
            raise TypeError("only compiled agents can be played at full speed")
        if self._suggestions:  # these games take so long that a loop in Python costs nothing
            wins = 0
            for seed in seeds:
                self.play(seed)
                wins += State(self._state).won
            return wins
        wins = _count_wins(
            self.setting.setups, seeds.start, seeds.stop, seeds.step, self._compiled, self._notes
        )
        raise_any_fault()
        if wins < 0:
            raise IllegalAction(f"an agent chose an illegal action on seed {-wins - 1}")
        return wins


def view_for_suggesting(game: Game, seat: int) -> State:
    """The position as a seat sees it while it suggests: with its own hand and the active player's."""
    views = single(POSITION)
    _view_for_suggesting(record_of(game), seat, views)
    return State(views)


@kernel
def _view_for_suggesting(states: Array, seat: int, views: Array) -> None:
    suggester_view(states[0], seat, views[0])


@kernel
def _play_with_suggestions(setups: Array, seed: int, players: Array, states: Array, notes: Array) -> int:
    decisions = play_with_suggestions(setups, seed, players, states[0], notes)
    return decisions if states[0].waiting == OVER else -decisions


@kernel
def _play(setups: Array, seed: int, players: Array, states: Array, notes: Array) -> int:
    decisions = play_game(setups, seed, players, states[0], notes)
    return decisions if states[0].waiting == OVER else -decisions


@kernel
def _count_wins(setups: Array, start: int, stop: int, stride: int, players: Array, notes: Array) -> int:
    state, wins = on_stack(POSITION), 0
    for seed in range(start, stop, stride):
        play_game(setups, seed, players, state, notes)
        if state.waiting != OVER:
            return -seed - 1
        wins += state.outcome == WON
    return wins
