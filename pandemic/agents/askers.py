"""Asks a player about any position, where a referee would lead it through one game."""

import math
import random
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Protocol, cast

from pandemic.agents.agent import Agent, CompiledPlayer
from pandemic.agents.user import UserAgent
from pandemic.engine.loop import NOTE
from pandemic.interface.actions import Action
from pandemic.interface.game import State
from pandemic.kernels.native import single
from pandemic.positions.setting import Setting
from pandemic.user.faults import raise_any_fault

Answer = tuple[Action, float, int]  # with NaN for no value, and 0 for no visits
Heard = Mapping[int, Sequence[Action]]


class Asker(Protocol):
    def take_seats(self, seats: Sequence[int], state: State) -> None: ...
    def choose(self, state: State, rng: random.Random) -> Answer: ...
    def suggest(self, state: State, seat: int, rng: random.Random) -> Sequence[int | str]: ...
    def hear(self, suggestions: Heard) -> None: ...
    def observe(self, seat: int, action: Action) -> None: ...


def asker_of(agent: Agent) -> Asker:
    return _UserAsker(agent) if isinstance(agent, UserAgent) else _CompiledAsker(agent)


@cache
def _any_setting() -> Setting:
    """Players read the rules from each position."""
    return Setting.from_config({})


class _CompiledAsker(threading.local):
    """Each thread gets a player of its own, since a player reports faults to the thread that made it."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.player = cast(CompiledPlayer, agent.player(_any_setting()))
        self.rng = self.player.packed["rng"]["position"]
        self.note = single(NOTE)
        self.value, self.visits = self.note["value"], self.note["visits"]
        self.expected: int | None = None  # the key of the position that its last answer led to
        self.heard: Heard = {}
        self.turn, self.observed = math.inf, False

    def __reduce__(self) -> tuple[Any, ...]:
        """A player holds addresses, so a copy must make its own."""
        return type(self), (self.agent,)

    def take_seats(self, seats: Sequence[int], state: State) -> None:
        self.expected, self.heard, self.turn = None, {}, math.inf

    def choose(self, state: State, rng: random.Random) -> Answer:
        if not self._turn_to(state, rng):
            self.value[0], self.visits[0] = math.nan, 0  # else they stay those of the plan that it follows
        if self.heard:
            self.player.hear(self.heard)
            self.heard = {}
        action = self.player.choose(state, self.note)
        raise_any_fault()
        after = state.copy()
        after.apply(action)
        self.expected = after.key()
        return Action(action), self.value.item(), self.visits.item()

    def suggest(self, state: State, seat: int, rng: random.Random) -> Sequence[int]:
        self._turn_to(state, rng)
        actions = self.player.suggest(state, seat)
        raise_any_fault()
        return actions

    def hear(self, suggestions: Heard) -> None:
        self.heard = suggestions

    def observe(self, seat: int, action: Action) -> None:
        self.observed = True

    def _turn_to(self, state: State, rng: random.Random) -> bool:
        """Readies the player, and says whether the position is the one that its last answer led to.

        A player checks its plan against only a part of a position, so for any other it starts afresh. But one
        with a seat of its own learns from turn to turn, and keeps that while it observes a game.
        """
        follows = state.key() == self.expected
        learns = self.agent.one_per_seat and self.observed and state.turn >= self.turn
        if not (follows or learns):
            self.player.start(0)
        self.expected, self.turn, self.observed = None, state.turn, False
        self.rng[0] = rng.getrandbits(64)
        return follows


class _UserAsker:
    """It never calls the player's `start`, which would seed the caller's global generators."""

    def __init__(self, agent: UserAgent) -> None:
        self.player = cast(Any, agent.player(_any_setting()))
        self.player.make_instance()
        self.seated = False

    def take_seats(self, seats: Sequence[int], state: State) -> None:
        self.seated = True
        self.player.take_seats(seats, state.copy())

    def choose(self, state: State, rng: random.Random) -> Answer:
        self._turn_to(state, rng)
        note = single(NOTE, value=math.nan)
        action = self.player.choose(state.copy(), note)
        state.copy().apply(action)  # refuses an illegal one
        return action, note["value"].item(), note["visits"].item()

    def suggest(self, state: State, seat: int, rng: random.Random) -> Sequence[int | str]:
        self._turn_to(state, rng)
        return self.player.suggest(state.copy(), seat)

    def hear(self, suggestions: Heard) -> None:
        self.player.hear(suggestions)

    def observe(self, seat: int, action: Action) -> None:
        self.player.observe(seat, action)

    def _turn_to(self, state: State, rng: random.Random) -> None:
        self.player.rng = rng
        if not self.seated:
            self.take_seats(range(len(state.players)), state)
