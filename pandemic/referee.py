"""Seats a match's agents, and plays their games: compiled if all of them are, else from Python."""

from collections.abc import Sequence

import numpy as np

from pandemic.actions import Action
from pandemic.agents.agent import Agent, CompiledPlayer
from pandemic.engine.loop import MAX_DECISIONS, NOTE, PLAYER, play_game, player_stream
from pandemic.engine.state import OVER, STATE, WON
from pandemic.errors import IllegalAction
from pandemic.game import Game
from pandemic.jit import kernel
from pandemic.native import Array, on_stack, single
from pandemic.setting import Setting
from pandemic.state import State


class Referee:
    def __init__(self, setting: Setting, agents: Sequence[Agent]) -> None:
        """Takes an agent for each seat, or one for all."""
        if len(agents) == 1 and setting.rules.hidden_hands:  # one mind in every seat would know every hand
            agents = [agents[0]] * setting.players
        self.setting = setting
        self.players = [agent.player(setting) for agent in agents]
        self._notes, self._state = np.zeros(MAX_DECISIONS, NOTE), single(STATE)
        compiled = [player.packed for player in self.players if isinstance(player, CompiledPlayer)]
        self._compiled = np.concatenate(compiled, dtype=PLAYER) if len(compiled) == len(agents) else None

    def play(self, seed: int) -> Array:
        """A note of each decision in the game. The next game overwrites them."""
        if self._compiled is None:
            return self.play_from_python(seed)
        decisions = _play(self.setting.setups, seed, self._compiled, self._state, self._notes)
        if decisions < 0:
            raise State(self._state)._refusal(Action(self._notes[-decisions - 1]["action"]))
        return self._notes[:decisions]

    def play_from_python(self, seed: int) -> Array:
        game, decisions = Game._start(self.setting, seed), 0
        for number, player in enumerate(self.players):
            player.start(int(player_stream(seed, number)))
        while not game.over:
            state, note = game.state, self._notes[decisions : decisions + 1]
            seat = state.decider
            note["seat"], note["value"], note["visits"] = seat, np.nan, 0
            note["action"] = action = Action(self.players[seat % len(self.players)].choose(state, note))
            game.apply(action)
            decisions += 1
        return self._notes[:decisions]

    def count_wins(self, seeds: range) -> int:
        """Plays compiled agents at full speed, with no measurements."""
        if self._compiled is None:
            raise TypeError("only compiled agents can be played at full speed")
        wins = _count_wins(
            self.setting.setups, seeds.start, seeds.stop, seeds.step, self._compiled, self._notes
        )
        if wins < 0:
            raise IllegalAction(f"an agent chose an illegal action on seed {-wins - 1}")
        return wins


@kernel
def _play(setups: Array, seed: int, players: Array, states: Array, notes: Array) -> int:
    decisions = play_game(setups, seed, players, states[0], notes)
    return decisions if states[0].waiting == OVER else -decisions


@kernel
def _count_wins(setups: Array, start: int, stop: int, stride: int, players: Array, notes: Array) -> int:
    state, wins = on_stack(STATE), 0
    for seed in range(start, stop, stride):
        play_game(setups, seed, players, state, notes)
        if state.waiting != OVER:
            return -seed - 1
        wins += state.outcome == WON
    return wins
