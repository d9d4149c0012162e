"""Neill's heuristics. Each values a position from 0 to 1."""

from dataclasses import dataclass, fields
from typing import Annotated

import numba
import numpy as np

from pandemic.board import NEIGHBOURS
from pandemic.engine.position import (
    POSITION,
    WON,
    cards_held,
    cards_to_cure,
    epidemics_left,
    has_station,
    is_cured,
    most_cubes,
)
from pandemic.kernels.bits import count, lowest, when, without_lowest
from pandemic.kernels.jit import callback
from pandemic.kernels.native import Record, record
from pandemic.schema.params import Between

Weight = Annotated[float, Between(0, 100)]
Scale = Annotated[float, Between(0.01, 1000)]


@dataclass(frozen=True)
class Constants:
    """The defaults are the thesis's values."""

    cure: Weight = 0.25
    cards: Weight = 0.15
    at_station: Weight = 0.05
    near_station: Weight = 0.025
    outbreak_scale: Scale = 8.0
    cube_scale: Scale = 25.0
    full_city: Weight = 1.0
    full_neighbour: Weight = 0.5
    spent_city: Weight = 0.5
    cube: Weight = 0.25
    danger_scale: Scale = 12.0


CONSTANTS = record(as_run=bool, **{field.name: np.float64 for field in fields(Constants)})

heuristic = callback(numba.float64(numba.from_dtype(POSITION), numba.from_dtype(CONSTANTS)))


@heuristic
def win_loss(state: Record, constants: Record) -> float:
    return 1.0 if state.outcome == WON else 0.0


@heuristic
def subgoals(state: Record, constants: Record) -> float:
    return constants.cure * count(state.cured)


@heuristic
def preconditions(state: Record, constants: Record) -> float:
    """Algorithm 11: the cures, and for each other disease the best hand and its nearness to a station."""
    value = 0.0
    for colour in range(4):
        if is_cured(state, colour):
            value += constants.cure
            continue
        best = 0.0
        for seat in range(state.players):
            best = max(best, cards_held(state, seat, colour) / cards_to_cure(state, seat))
        value += constants.cards * min(best, 1.0)
        if best >= 1.0:
            holder = 0
            while cards_held(state, holder, colour) < cards_to_cure(state, holder):
                holder += 1
            if has_station(state, state.cities[holder]):
                value += constants.at_station
            elif NEIGHBOURS[state.cities[holder]] & state.stations:
                value += constants.near_station
    return value


@heuristic
def loss_proximity(state: Record, constants: Record) -> float:
    """As run, an integer division made the cubes count for nothing."""
    nearness = state.outbreaks / constants.outbreak_scale
    if not constants.as_run:
        nearness = max(nearness, most_cubes(state) / constants.cube_scale)
    return max(0.0, 1.0 - nearness)


@heuristic
def informed_loss(state: Record, constants: Record) -> float:
    """Algorithm 12. As run, it added up in integers, and only the full cities counted."""
    spent = when(epidemics_left(state) == 0, state.infection_discard)
    danger = 0.0
    for colour in range(4):
        full = state.cubes[colour, 2]
        at_risk = full & ~spent
        danger += constants.full_city * count(at_risk)
        if not constants.as_run:
            danger += constants.spent_city * count(full & spent)
            danger += constants.cube * (
                count(state.cubes[colour, 0] ^ full) + count(state.cubes[colour, 1] ^ full)
            )
            while at_risk:
                danger += constants.full_neighbour * count(NEIGHBOURS[lowest(at_risk)] & full)
                at_risk = without_lowest(at_risk)
    return max(0.0, 1.0 - danger / constants.danger_scale)
