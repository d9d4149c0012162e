"""An agent is a frozen dataclass of parameters. Its player sits at the table and chooses."""

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from pandemic.engine.legal import fill_menu
from pandemic.engine.loop import PLAYER, ask, seat_player
from pandemic.engine.menu import MENU
from pandemic.jit import Callback, kernel
from pandemic.native import Array, address, duplicate, on_stack, single
from pandemic.params import Scalar, changes, flatten
from pandemic.setting import Setting
from pandemic.state import State


class Player(Protocol):
    def start(self, stream: int) -> None:
        """Begins a game. All of the player's randomness must come from this number."""

    def choose(self, state: State, note: Array) -> int | str:
        """Returns a legal action, and may fill in the note (a `loop.NOTE` array of one)."""


@dataclass(frozen=True)
class Agent:
    """The fields are the agent's config keys. A field added later must default to the earlier behaviour."""

    name: ClassVar[str]
    version: ClassVar[int] = 1  # raise it when the same parameters play another game
    compiled: ClassVar[bool] = True
    searches: ClassVar[bool] = False  # whether it notes the measurements of a search tree

    def player(self, setting: Setting) -> Player:
        raise NotImplementedError

    def cheapened(self) -> "Agent":
        """An agent that runs the same kernels, and plays a game in a few milliseconds."""
        return self

    def parameters(self, prefix: str) -> dict[str, Scalar]:
        return flatten(self, prefix)

    def identity(self) -> Any:
        return [self.name, changes(self)]

    def versions(self) -> dict[str, int]:
        return {f"agent.{self.name}": self.version}


class CompiledPlayer:
    """A `loop.chooser` with its brain, and the arrays whose addresses the brain holds."""

    def __init__(self, choose: Callback, brain: Array, *memory: Array) -> None:
        working = duplicate(brain)
        self._kept_alive = brain, working, memory
        self.packed = single(
            PLAYER,
            choose=choose.address,
            brain=address(working),
            fresh_brain=address(brain),
            brain_size=brain.nbytes,
        )

    def start(self, stream: int) -> None:
        _seat(self.packed, np.uint64(stream))

    def choose(self, state: State, note: Array) -> int:
        return _ask(self.packed, state._packed, note)


@kernel
def _seat(players: Array, stream: np.uint64) -> None:
    seat_player(players[0], stream)


@kernel
def _ask(players: Array, states: Array, notes: Array) -> int:
    menu = on_stack(MENU)
    fill_menu(states[0], menu)
    return ask(players[0], states[0], menu, notes[0])
