"""A game's row of results. It is measured on a replay, so that playing never pays for it."""

from typing import NewType

import numpy as np
import pyarrow as pa

from pandemic.board import COLOURS, EVENTS, FIRST_EVENT
from pandemic.engine.codes import AIRLIFT, kind_of
from pandemic.engine.deal import DEAL
from pandemic.engine.legal import fill_menu
from pandemic.engine.loop import step
from pandemic.engine.menu import MENU, count_actions
from pandemic.engine.position import (
    OUTCOMES,
    POSITION,
    WON,
    Position,
    cubes_on_board,
    events_held,
    is_cured,
    is_eradicated,
)
from pandemic.engine.start import start_game
from pandemic.interface.actions import KINDS
from pandemic.kernels.bits import count, has
from pandemic.kernels.jit import kernel
from pandemic.kernels.native import Array, Record, on_stack, record
from pandemic.matches.roles import ROLE_COLUMNS, note_roles, role_columns

_NEVER = -1
_COUNTS = ("cures", "outbreaks", "turns", "decisions", "plans", "epidemics_drawn", "cards_left", "stations")
# A field that is a row of values, the name of each value's column, and the words for that name.
_GROUPS = {
    "cubes": ("{}_cubes", COLOURS),
    "cities": ("cities_with_{}", ("1_cube", "2_cubes", "3_cubes")),
    "actions": ("{}_count", KINDS),
    "cured_at": ("{}_cured_at", COLOURS),
    "eradicated_at": ("{}_eradicated_at", COLOURS),
    "held_at": ("{}_held_at", EVENTS),
    "played_at": ("{}_played_at", EVENTS),
}
_BRANCHING = ("branching_min", "branching_max", "branching_mean", "branching_sd")

MEASURES = record(
    roles=(np.int8, len(ROLE_COLUMNS)),
    outcome=np.int32,
    **dict.fromkeys(_COUNTS, np.int32),
    **dict.fromkeys(_BRANCHING, np.float64),
    **{field: (np.int32, len(words)) for field, (_, words) in _GROUPS.items()},
)
Measures = NewType("Measures", Record)

_SPREAD = ("min", "max", "mean", "sd")
_SEARCH = {
    "tree_depth": "tree_depth",
    "selected_reward": "value",
    "selected_confidence": "confidence",
    "excess_visits": "excess_visits",
}
_SAMPLED = {"selected_reward": "value", "state_value": "state_value"}
SAMPLED_DECISIONS = range(0, 91, 5)


def game_columns(rows: Array) -> dict[str, pa.Array]:
    columns = {
        **role_columns(rows["roles"]),
        "won": pa.array(rows["outcome"] == WON),
        "outcome": pa.array(OUTCOMES).take(np.ascontiguousarray(rows["outcome"])),
        **{name: pa.array(rows[name]) for name in (*_COUNTS, *_BRANCHING)},
    }
    for field, (name, words) in _GROUPS.items():
        for word, values in zip(words, np.ascontiguousarray(rows[field].T), strict=True):
            columns[name.format(word)] = pa.array(values, mask=values == _NEVER)
    return columns


def search_measures(notes: Array, seats: list[int]) -> dict[str, float]:
    """Neill's measurements of the searches that these seats made in one game. NaN stands for none."""
    searched = np.isin(notes["seat"], seats)
    row: dict[str, float] = {}
    for name, field in _SEARCH.items():
        values = notes[field][searched] if searched.any() else np.array([np.nan])
        spread = values.min(), values.max(), values.mean(), values.std()
        row |= {f"{name}_{statistic}": float(value) for statistic, value in zip(_SPREAD, spread, strict=True)}
    for name, field in _SAMPLED.items():
        for decision in SAMPLED_DECISIONS:
            reached = decision < len(notes) and searched[decision]
            row[f"{name}_at_{decision}"] = float(notes[field][decision]) if reached else np.nan
    return row


@kernel
def measure(setups: Array, seed: int, notes: Array, rows: Array, number: int) -> None:
    """Replays the noted actions, and fills row `number`, which must be zero."""
    state, deal, menu, row = on_stack(POSITION), on_stack(DEAL), on_stack(MENU), rows[number]
    start_game(setups, seed, state, deal)
    note_roles(state, row.roles)
    for colour in range(len(COLOURS)):
        row.cured_at[colour] = row.eradicated_at[colour] = _NEVER
    for event in range(len(EVENTS)):
        row.held_at[event] = row.played_at[event] = _NEVER
    total = squares = 0
    for decision in range(len(notes)):
        fill_menu(state, menu)
        width = count_actions(menu)
        total, squares = total + width, squares + width * width
        row.branching_min = min(row.branching_min, width) if decision else width
        row.branching_max = max(row.branching_max, width)
        row.plans += not np.isnan(notes[decision].value)
        _before(state, row, decision, kind_of(notes[decision].action))
        step(state, deal, menu, notes[decision].action)
        _after(state, row, decision)
    row.decisions = len(notes)
    if len(notes):
        row.branching_mean = total / len(notes)
        row.branching_sd = np.sqrt(np.float64(squares * len(notes) - total * total)) / len(notes)
    _at_end(state, row)


@kernel
def _before(state: Position, row: Measures, decision: int, kind: int) -> None:
    row.actions[kind] += 1
    for event in range(len(EVENTS)):
        if row.held_at[event] == _NEVER and has(events_held(state), FIRST_EVENT + event):
            row.held_at[event] = decision
        if row.played_at[event] == _NEVER and kind == AIRLIFT + event:
            row.played_at[event] = decision


@kernel
def _after(state: Position, row: Measures, decision: int) -> None:
    for colour in range(len(COLOURS)):
        if row.cured_at[colour] == _NEVER and is_cured(state, colour):
            row.cured_at[colour] = decision
        if row.eradicated_at[colour] == _NEVER and is_eradicated(state, colour):
            row.eradicated_at[colour] = decision


@kernel
def _at_end(state: Position, row: Measures) -> None:
    row.outcome, row.cures, row.outbreaks, row.turns = (
        state.outcome,
        count(state.cured),
        state.outbreaks,
        state.turn,
    )
    row.epidemics_drawn, row.cards_left, row.stations = (
        state.epidemics,
        state.piles.cards,
        count(state.stations),
    )
    for colour in range(len(COLOURS)):
        row.cubes[colour] = cubes_on_board(state, colour)
    worse = 0
    for level in range(2, -1, -1):
        cities = state.cubes[0, level] | state.cubes[1, level] | state.cubes[2, level] | state.cubes[3, level]
        row.cities[level], worse = count(cities & ~worse), cities
