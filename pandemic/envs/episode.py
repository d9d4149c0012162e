"""The game behind both environments: numbered actions in, and vectors and masks out, in one call a step."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from pandemic.engine.legal import fill_menu
from pandemic.engine.loop import step
from pandemic.engine.menu import MENU
from pandemic.engine.position import ONGOING, OUTCOMES
from pandemic.envs.observation import OBSERVATION, SIZE, Observation, observe
from pandemic.errors import IllegalAction, InputError, quote, unknown
from pandemic.interface.actions import Action, all_actions
from pandemic.interface.game import Game, deal_of, new_game, record_of
from pandemic.kernels.bits import lowest, without_lowest
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Array, on_stack, record_at
from pandemic.positions.setting import Setting
from pandemic.schema.params import convert
from pandemic.schema.seed_range import SEED_LIMIT, TUNING_SEEDS, Seed

ACTIONS: tuple[Action, ...] = tuple(all_actions().values())
RENDER_MODES = ["ansi", "human"]

_ILLEGAL = len(OUTCOMES)
_ENDINGS = (*OUTCOMES, "illegal")
_REWARDS = {"won": 1.0, "illegal": -1.0}

_CODES = [int(action) for action in ACTIONS]
_INDEX = np.zeros(max(_CODES) + 1, np.int16)
_INDEX[_CODES] = range(len(_CODES))
_PASS = _INDEX[int(Action("pass"))]


class UnknownRenderMode(InputError, TypeError):
    """Stable-Baselines3 asks for `rgb_array`, and does without it only after a TypeError."""


def observation_space() -> spaces.Box:
    return spaces.Box(0, 1, (SIZE,), np.float32)


class Episode:
    """After each `deal` or `play`, `observation` and `mask` are new arrays, for the seat that must decide."""

    def __init__(
        self, config: Mapping[str, Any] | None, keys: Mapping[str, Any], render_mode: str | None
    ) -> None:
        if not isinstance(config, Mapping | None):
            raise InputError(f"give the keys by name, as in rules='uct', or in a dict, not {quote(config)}")
        config = {**(config or {}), **keys}
        in_config = config.pop("render_mode", None)
        render_mode = render_mode or in_config
        for key in config:
            if key not in Setting.KEYS:
                raise unknown("argument", key, (*Setting.KEYS, "render_mode"))
        if render_mode not in (None, *RENDER_MODES):
            raise UnknownRenderMode(str(unknown("render_mode", render_mode, RENDER_MODES)))
        self.setting, self.render_mode = Setting.from_config(config), render_mode
        self.outcome: str | None = None
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise InputError("there is no game yet; call reset() first")
        return self._game

    @property
    def reward(self) -> float:
        return _REWARDS.get(self.outcome or "", 0.0)

    def deal(self, seed: int | None, rng: np.random.Generator) -> None:
        """A given seed deals that game of a sweep. Other games take the seeds kept for training."""
        chosen = int(rng.integers(TUNING_SEEDS, SEED_LIMIT)) if seed is None else convert(Seed, seed, "seed")
        self._game = new_game(self.setting, chosen)
        self._advance(-1)

    def play(self, action: Any) -> None:
        """Takes an index of ACTIONS, or an `Action` itself. An illegal one ends the episode."""
        if isinstance(action, Action):
            return self._advance(int(action))
        try:
            index = operator.index(action)
        except TypeError:
            index = -1
        if not 0 <= index < len(_CODES):
            raise IllegalAction(f"an action is a number from 0 to {len(_CODES) - 1}, not {quote(action)}")
        self._advance(_CODES[index])

    def seen_by(self, seat: int) -> Array:
        observation = np.zeros(SIZE, np.float32)
        _observe(record_of(self.game), seat, observation)
        return observation

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.game)
        return str(self.game) if self.render_mode == "ansi" else None

    def _advance(self, code: int) -> None:
        game = self.game
        self.observation, self.mask = np.zeros(SIZE, np.float32), np.zeros(len(_CODES), np.int8)
        ending, self.decider = _step(
            record_of(game), deal_of(game), code, self.observation, self.mask, _INDEX
        )
        self.outcome = _ENDINGS[ending]
        if self.outcome:  # a vector environment samples one more action, which it ignores
            self.mask[_PASS] = 1
        if self.render_mode == "human":
            self.render()


@inlined
def _fields(observation: Array) -> Observation:
    return record_at(np.int64(observation.ctypes.data), OBSERVATION, 0)


@kernel
def _step(
    states: Array, deals: Array, code: int, observation: Array, mask: Array, index: Array
) -> tuple[int, int]:
    """Plays the action, if there is one, and returns how the game has ended and who decides."""
    state, menu = states[0], on_stack(MENU)
    fill_menu(state, menu)
    legal = code < 0 or step(state, deals[0], menu, code)
    observe(state, state.decider, _fields(observation))
    if not legal:
        return _ILLEGAL, state.decider
    if state.outcome == ONGOING:
        fill_menu(state, menu)
        for line in range(menu.lines):
            targets = menu.targets[line]
            while targets:
                mask[index[menu.heads[line] | lowest(targets)]] = 1
                targets = without_lowest(targets)
    return state.outcome, state.decider


@kernel
def _observe(states: Array, seat: int, observation: Array) -> None:
    observe(states[0], seat, _fields(observation))
