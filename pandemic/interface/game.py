"""A game for Python code: a position, and the hidden order that it is played against."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pandemic.engine.deal import DEAL
from pandemic.engine.flow import advance
from pandemic.engine.legal import fill_menu
from pandemic.engine.loop import step
from pandemic.engine.menu import MENU
from pandemic.engine.position import POSITION, view_from
from pandemic.engine.start import start_game
from pandemic.interface.actions import Action
from pandemic.interface.state import State
from pandemic.kernels.jit import kernel
from pandemic.kernels.native import Array, duplicate, on_stack, single
from pandemic.positions.scenario import parse_scenario
from pandemic.positions.setting import Setting
from pandemic.schema.params import Between, convert
from pandemic.schema.seed_range import Seed

_DECIDER = -1


class Game:
    """The same arguments and seed always deal the same game.

    `rules` is a preset's name, or a mapping with `name` and switches. `scenario` is a scenario file, or a
    mapping with such a file's keys.
    """

    def __init__(
        self,
        rules: str | Mapping[str, Any] = "official",
        *,
        players: int | None = None,
        epidemics: int | None = None,
        roles: Sequence[str] | str | None = None,
        scenario: str | Path | Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> None:
        setups = parse_scenario(scenario) if isinstance(scenario, Mapping) else scenario
        config = {
            "rules": rules,
            "players": players,
            "epidemics": epidemics,
            "roles": roles,
            "setups": setups,
        }
        self._deal_from(Setting.from_config(config), convert(Seed, seed, "seed"))

    @classmethod
    def _start(cls, setting: Setting, seed: int) -> "Game":
        game = cls.__new__(cls)
        game._deal_from(setting, seed)
        return game

    @classmethod
    def _resume(cls, packed: Array, deal: Array) -> "Game":
        game = cls.__new__(cls)
        game._packed, game._deal = packed, deal
        _advance(packed, deal)
        return game

    def _deal_from(self, setting: Setting, seed: int) -> None:
        self._packed, self._deal = single(POSITION), single(DEAL)
        _start(setting.setups, seed, self._packed, self._deal)

    @property
    def state(self) -> State:
        """A copy of the position, as the seat that must decide sees it."""
        return self._seen_from(_DECIDER)

    def view(self, seat: int) -> State:
        """A copy of the position as one seat sees it. Views differ only where hands are hidden."""
        players = int(self._packed[0]["players"])
        return self._seen_from(convert(Annotated[int, Between(0, players - 1)], seat, "seat"))

    @property
    def over(self) -> bool:
        return State(self._packed).over

    def legal_actions(self) -> list[Action]:
        return State(self._packed).legal_actions()

    def apply(self, action: int | str) -> None:
        """Plays a legal action, then draws cards until someone has a decision or the game is over."""
        if not _step(self._packed, self._deal, int(Action(action))):
            raise State(self._packed)._refusal(Action(action))

    def copy(self) -> "Game":
        """An independent game with the same hidden order."""
        return self._resume(duplicate(self._packed), self._deal)

    def __str__(self) -> str:
        return str(self.state)

    def _seen_from(self, seat: int) -> State:
        view = single(POSITION)
        _view(self._packed, seat, view)
        return State(view)


@kernel
def _start(setups: Array, seed: int, states: Array, deals: Array) -> None:
    start_game(setups, seed, states[0], deals[0])


@kernel
def _advance(states: Array, deals: Array) -> None:
    advance(states[0], deals[0])


@kernel
def _step(states: Array, deals: Array, action: int) -> bool:
    menu = on_stack(MENU)
    fill_menu(states[0], menu)
    return step(states[0], deals[0], menu, action)


@kernel
def _view(states: Array, seat: int, views: Array) -> None:
    view_from(states[0], states[0].decider if seat == _DECIDER else seat, views[0])
