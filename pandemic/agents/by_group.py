"""Neill's random agent: a uniform kind of action, then a uniform action of that kind."""

from dataclasses import dataclass

import numpy as np

from pandemic.agents.agent import Agent, CompiledPlayer, Player
from pandemic.bits import count
from pandemic.board import FIRST_EVENT
from pandemic.engine.codes import CURE, DISCARD, EVENT_CARD, encode, kind_of
from pandemic.engine.loop import chooser
from pandemic.engine.menu import nth_action
from pandemic.engine.state import A_DISCARD, curable, has_station, most_cubes
from pandemic.jit import inlined, kernel
from pandemic.native import Record, record, single
from pandemic.rng import below, pick
from pandemic.setting import Setting

# A cure is always taken while the board is as calm as this.
_CALM_CUBES = 17
_CALM_OUTBREAKS = 3

_BRAIN = record(unused=np.int8)


@dataclass(frozen=True)
class Random(Agent):
    name = "random"

    def player(self, setting: Setting) -> Player:
        return CompiledPlayer(_choose, single(_BRAIN))


@chooser(_BRAIN)
def _choose(brain: Record, state: Record, menu: Record, rng: Record, note: Record) -> int:
    return random_action(state, menu, rng)


@inlined
def random_action(state: Record, menu: Record, rng: Record) -> int:
    if state.waiting == A_DISCARD:
        return _random_discard(state, menu, rng)
    if curable(state, state.active) and has_station(state, state.cities[state.active]):
        line = _line_of(menu, CURE)
        if line >= 0 and state.outbreaks <= _CALM_OUTBREAKS and most_cubes(state) <= _CALM_CUBES:
            return _random_of_kind(menu, line, rng)
    while True:  # a uniform line among those that are the first of their kind
        line = below(rng, menu.lines)
        if line == 0 or kind_of(menu.heads[line - 1]) != kind_of(menu.heads[line]):
            return _random_of_kind(menu, line, rng)


@kernel
def _random_discard(state: Record, menu: Record, rng: Record) -> int:
    """Gives up a uniform card of the hand. An event is played, if it can be."""
    card = pick(rng, state.hands[state.decider])
    line = _line_of(menu, card - EVENT_CARD) if card >= FIRST_EVENT else -1
    return _random_of_kind(menu, line, rng) if line >= 0 else encode(DISCARD, card)


@kernel
def _line_of(menu: Record, kind: int) -> int:
    for line in range(menu.lines):
        if kind_of(menu.heads[line]) == kind:
            return line
    return -1


@inlined
def _random_of_kind(menu: Record, first: int, rng: Record) -> int:
    actions, line = count(menu.targets[first]), first + 1
    while line < menu.lines and kind_of(menu.heads[line]) == kind_of(menu.heads[first]):
        actions += count(menu.targets[line])
        line += 1
    return nth_action(menu, first, below(rng, actions))
