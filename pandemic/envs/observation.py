"""What one seat sees, as a vector of numbers from 0 to 1. It never changes: models depend on it."""

from typing import NewType

import numpy as np

from pandemic.board import CARDS, CITIES, COLOURS, EVENTS, FIRST_EVENT, MAX_PLAYERS, ROLES
from pandemic.engine.position import (
    ACTIONS_PER_TURN,
    DRAWS_PER_TURN,
    MAX_EPIDEMICS,
    POSITION,
    WAITING,
    Position,
    infection_rate,
    is_eradicated,
    view_from,
)
from pandemic.kernels.bits import count, lowest, without_lowest
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Array, Record, on_stack, record

_CITIES, _CARDS = len(CITIES), len(CARDS)
_SHAPES: dict[str, int | tuple[int, int]] = {
    "cubes": (len(COLOURS), _CITIES),
    "stations": _CITIES,
    "cured": len(COLOURS),
    "eradicated": len(COLOURS),
    "roles": (MAX_PLAYERS, len(ROLES)),
    "locations": (MAX_PLAYERS, _CITIES),
    "hands": (MAX_PLAYERS, _CARDS),
    "hidden_cards": MAX_PLAYERS,
    "stored_event": len(EVENTS),
    "cure_cards": _CITIES,
    "unseen_cards": _CARDS,
    "player_discard": _CARDS,
    "pile_cards": MAX_EPIDEMICS,
    "pile_epidemics": MAX_EPIDEMICS,
    "infection_discard": _CITIES,
    "infection_nearness": _CITIES,
    "forecast": _CITIES,
    "seat": MAX_PLAYERS,
    "active": MAX_PLAYERS,
    "decider": MAX_PLAYERS,
    "waiting": len(WAITING),
    **dict.fromkeys(("outbreaks", "epidemics_drawn", "infection_rate", "actions_left", "draws_left"), 1),
    **dict.fromkeys(("infections_done", "quiet_night", "operations_flight_used"), 1),
}
OBSERVATION = record(**{name: (np.float32, shape) for name, shape in _SHAPES.items()})
Observation = NewType("Observation", Record)
SIZE = OBSERVATION.itemsize // 4

# Where each field lies in the vector.
FIELDS = {
    name: slice(offset // 4, (offset + kind.itemsize) // 4)
    for name, (kind, offset, *_) in (OBSERVATION.fields or {}).items()
}

_MOST_CARDS = _CARDS + MAX_EPIDEMICS
_HIGHEST_RATE = 9


@inlined
def _mark(places: Array, members: int, value: float) -> None:
    while members:
        places[lowest(members)] = value
        members = without_lowest(members)


@kernel
def observe(whole: Position, seat: int, seen: Observation) -> None:
    """Fills a record of zeros."""
    state = on_stack(POSITION)
    view_from(whole, seat, state)
    _observe_board(state, seen)
    _observe_players(state, seen)
    _observe_decks(state, seen)
    if seat == state.decider or not state.rules.hidden_hands:
        _mark(seen.cure_cards, state.cure_cards, 1.0)
    seen.seat[seat] = seen.active[state.active] = seen.decider[state.decider] = seen.waiting[
        state.waiting
    ] = 1.0
    seen.actions_left[0] = state.actions_left / ACTIONS_PER_TURN
    seen.draws_left[0] = state.draws_left / DRAWS_PER_TURN
    seen.infections_done[0] = state.infections_done / _HIGHEST_RATE
    seen.quiet_night[0] = state.quiet_night
    seen.operations_flight_used[0] = state.operations_flight_used


@inlined
def _observe_board(state: Position, seen: Observation) -> None:
    for colour in range(4):
        for level in range(3):
            _mark(seen.cubes[colour], state.cubes[colour, level], (level + 1) / 3)
        seen.eradicated[colour] = is_eradicated(state, colour)
    _mark(seen.stations, state.stations, 1.0)
    _mark(seen.cured, state.cured, 1.0)
    seen.outbreaks[0] = min(1.0, state.outbreaks / state.rules.outbreak_limit)
    seen.epidemics_drawn[0] = state.epidemics / MAX_EPIDEMICS
    seen.infection_rate[0] = infection_rate(state) / _HIGHEST_RATE


@inlined
def _observe_players(state: Position, seen: Observation) -> None:
    for seat in range(state.players):
        seen.roles[seat, state.roles[seat]] = seen.locations[seat, state.cities[seat]] = 1.0
        _mark(seen.hands[seat], state.hands[seat], 1.0)
        seen.hidden_cards[seat] = state.hidden_cards[seat] / _CARDS
    _mark(seen.stored_event, state.stored_event >> FIRST_EVENT, 1.0)


@inlined
def _observe_decks(state: Position, seen: Observation) -> None:
    _mark(seen.unseen_cards, state.unseen, 1.0)
    _mark(seen.player_discard, state.player_discard, 1.0)
    for place in range(state.piles.count):
        pile = state.piles.count - 1 - place
        seen.pile_cards[place] = state.piles.sizes[pile] / _MOST_CARDS
        seen.pile_epidemics[place] = state.piles.epidemics[pile] / MAX_EPIDEMICS
    _mark(seen.infection_discard, state.infection_discard, 1.0)
    _mark(seen.forecast, state.forecast, 1.0)
    depth = 0
    for stack in range(state.stack_count - 1, -1, -1):
        cities = state.stacks[stack]
        _mark(seen.infection_nearness, cities, 1.0 / (depth + count(cities)))
        depth += count(cities)
