"""The hierarchical policy agent and the random-order one, and how any agent plays out a macro."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from pandemic.agents.agent import Agent, CompiledPlayer, Player
from pandemic.agents.rhea.genes import (
    BEGINS_MACRO,
    GENOME,
    action_in,
    erase_from,
    in_place,
    slot_of,
    stand_in,
)
from pandemic.agents.rhea.policies import POLICY, plan_macro
from pandemic.board import MAX_STATIONS
from pandemic.engine.loop import chooser
from pandemic.engine.menu import offers
from pandemic.engine.position import A_DISCARD
from pandemic.kernels.jit import inlined
from pandemic.kernels.native import Array, Record, record, single
from pandemic.positions.setting import Setting
from pandemic.schema.params import Between

# The first gene of the plan is for the turn that is named.
MIND = record(policy=POLICY, turn=np.int64, plan=GENOME)
_BRAIN = record(mind=MIND, random_order=bool)


@dataclass(frozen=True)
class Scripted(Agent):
    """The parameters of the policies."""

    variant: Literal["as_run", "as_printed"] = "as_run"
    max_stations: Annotated[int, Between(1, MAX_STATIONS)] = 6
    station_gap: Annotated[int, Between(1, 9)] = 3  # the fewest steps from a new station to any other

    def mind(self) -> Array:
        limits = {"max_stations": self.max_stations, "station_gap": self.station_gap}
        return single(MIND, policy=single(POLICY, as_run=self.variant == "as_run", **limits))


@dataclass(frozen=True)
class Hpa(Scripted):
    name = "hpa"

    def player(self, setting: Setting) -> Player:
        return CompiledPlayer(_choose, single(_BRAIN, mind=self.mind()))


@dataclass(frozen=True)
class Rpa(Scripted):
    name = "rpa"

    def player(self, setting: Setting) -> Player:
        return CompiledPlayer(_choose, single(_BRAIN, mind=self.mind(), random_order=True))


@chooser(_BRAIN)
def _choose(brain: Record, state: Record, menu: Record, rng: Record, note: Record) -> int:
    mind = brain.mind
    if needs_plan(mind, state, menu):
        erase_from(mind.plan.genes[0], 0)
        plan_macro(state, mind.policy, brain.random_order, rng, mind.plan.genes[0], slot_of(state))
        mind.turn = state.turn
    return next_action(mind, state, menu, rng)


@inlined
def _applies(step: int, state: Record, menu: Record) -> bool:
    return (
        step != 0 and state.waiting <= A_DISCARD and in_place(state, step) and offers(menu, action_in(step))
    )


@inlined
def needs_plan(mind: Record, state: Record, menu: Record) -> bool:
    """Every action and discard does, except a step that carries on a macro."""
    step = mind.plan.genes[0, slot_of(state)]
    carries_on = mind.turn == state.turn and not step & BEGINS_MACRO and _applies(step, state, menu)
    return state.waiting <= A_DISCARD and not carries_on


@inlined
def next_action(mind: Record, state: Record, menu: Record, rng: Record) -> int:
    step = mind.plan.genes[0, slot_of(state)]
    return action_in(step) if _applies(step, state, menu) else stand_in(menu, rng)
