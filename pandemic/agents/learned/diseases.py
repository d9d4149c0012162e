"""The inputs of a disease: its cubes, the outbreaks that threaten, and who can get there in time."""

from typing import NewType

import numpy as np

from pandemic.agents.learned import cures  # noqa: F401  Its rows come before these.
from pandemic.agents.learned.inputs import BOARD, DISEASES, SEATS, Inputs, embedding, mark, weigh
from pandemic.agents.learned.outlook import HORIZON, Outlook, hot_cities, infection_chance
from pandemic.agents.learned.team import SLOTS, UNRANKED, Team, steps_until
from pandemic.board import MEDIC, QUARANTINE_SPECIALIST, SEAT_BITS, SEAT_MASK
from pandemic.engine.board_tables import NEIGHBOURS, OF_COLOUR
from pandemic.engine.disease import protected
from pandemic.engine.position import (
    NOBODY,
    Position,
    cards_held,
    cards_to_cure,
    cubes_on_board,
    epidemics_left,
    is_cured,
    is_eradicated,
)
from pandemic.kernels.bits import count, has, lowest, only, when, without_lowest
from pandemic.kernels.jit import inlined
from pandemic.kernels.native import Record, record, row

_ROUND, _LATER = 4, HORIZON - 1
_LEFT = 8  # outbreaks until the game is lost

# Outbreaks to expect, with their chains: at the next step, before a player can treat, and in a round.
THREAT = record(
    now=np.float64,
    unattended=np.float64,
    soon=np.float64,
    brewing=np.float64,
    fatal_now=np.float64,
    fatal_unattended=np.float64,
)
Threat = NewType("Threat", Record)

_SUPPLY = embedding("disease.supply", 25, 2)
_STATUS = embedding("disease.status", 4, 6)  # by colour: eradicated, cured, or 0 to 3 cards missing
_ERADICATION = embedding("disease.eradication", 3, 8, 2)  # cities to clear
_CARDS = embedding("disease.cards", 2, 3, 7)  # of its cities: discarded, or drawn before; by epidemics left
_CLOCK = embedding("disease.clock", _LEFT, 6)
_SINGLES = embedding("disease.singles", 2, 2)
_CITY = embedding("disease.city", 2, 3, 6, 3)  # 2 or 3 cubes, its card, steps until treated, full neighbours
_FULL = embedding("disease.full", 4, 3)
_SPILL = embedding("disease.spill", 2)
_DOUBLE = embedding("disease.double", 2, 2)
_REACH = embedding("seat.reach", 2, 2, SLOTS, 5, 2, 2)  # Medic, 3 cubes, when, how far, by card, first there
_GUARD = embedding("seat.guard", 2, SLOTS)
_SHORTAGE = embedding("disease.shortage", 2, 8)  # cubes that outbreaks can be expected to take, by the supply
_REMOTE = embedding("disease.remote", 2)  # from a station
_FATAL = embedding("board.fatal", 2)  # the chance of an outbreak that loses the game
_THREAT = embedding("board.threat", 4, _LEFT)


@inlined
def describe_diseases(state: Position, team: Team, outlook: Outlook, threat: Threat, inputs: Inputs) -> None:
    """Add the inputs of each disease, and those of the threat of outbreaks, which is summed in `threat`."""
    threat.now = threat.unattended = threat.soon = threat.brewing = threat.fatal_now = (
        threat.fatal_unattended
    ) = 0.0
    left = state.rules.outbreak_limit - state.outbreaks - 1
    hot, epidemics = hot_cities(state), epidemics_left(state)
    for colour in range(4):
        group, cured, own = DISEASES + colour, is_cured(state, colour), OF_COLOUR[colour]
        if is_eradicated(state, colour):
            mark(inputs, group, row(_STATUS, colour, 0))
            weigh(inputs, group, row(_CARDS, 0, 0, 0), count(own & hot) / 4)
            continue
        curer = team.curers[colour, 0]
        status = 1 if cured else 2 + max(cards_to_cure(state, curer) - cards_held(state, curer, colour), 0)
        infected, doubles = state.cubes[colour, 0], state.cubes[colour, 1]
        mark(inputs, group, row(_SUPPLY, state.rules.cube_limit - cubes_on_board(state, colour), cured))
        mark(inputs, group, row(_STATUS, colour, status))
        mark(inputs, group, row(_CLOCK, left, (team.turns_left + 2) >> 2))
        if has(state.rules.eradicable, colour):
            mark(
                inputs,
                group,
                row(_ERADICATION, status - 1, count(infected) - 1, state.seat_of[MEDIC] != NOBODY),
            )
        weigh(inputs, group, row(_CARDS, 1, 0, epidemics), count(own & state.infection_discard) / 4)
        waiting = own & ~state.infection_discard & hot
        weigh(inputs, group, row(_CARDS, 1, 1, epidemics), count(waiting) / 4)
        weigh(inputs, group, row(_SINGLES, 0, cured), count(infected & ~doubles & own & hot) / 3)
        weigh(inputs, group, row(_SINGLES, 1, epidemics > 0), count(infected & own & ~hot) / 3)
        if doubles & own:
            _describe_cities(state, team, outlook, colour, threat, inputs)
    weigh(inputs, BOARD, row(_THREAT, 0, left), threat.now)
    weigh(inputs, BOARD, row(_THREAT, 1, left), threat.unattended)
    weigh(inputs, BOARD, row(_THREAT, 2, left), threat.soon / 2)
    weigh(inputs, BOARD, row(_THREAT, 3, left), threat.brewing / 2)
    weigh(inputs, BOARD, row(_FATAL, 0), 2 * min(threat.fatal_now, 1.0))
    weigh(inputs, BOARD, row(_FATAL, 1), 2 * min(threat.fatal_unattended, 1.0))


@inlined
def _describe_cities(
    state: Position, team: Team, outlook: Outlook, colour: int, threat: Threat, inputs: Inputs
) -> None:
    """Add the inputs of the colour's cities that have two or three cubes, and add their risks to `threat`."""
    group, doubles, full = DISEASES + colour, state.cubes[colour, 1], state.cubes[colour, 2]
    cities, safe = doubles & OF_COLOUR[colour], protected(state, colour, False)
    guard = state.seat_of[QUARANTINE_SPECIALIST]
    guard = (state.seat_of[MEDIC] if guard == NOBODY else guard) & SEAT_MASK
    spill = near_doubles = brewing = unattended_doubles = spill_unattended = spill_soon = remote_full = (
        remote_doubles
    ) = 0.0
    supply = state.rules.cube_limit - cubes_on_board(state, colour)
    while cities:
        city, cities = lowest(cities), without_lowest(cities)
        is_full, chain = has(full, city), when(state.rules.chains_spread, count(NEIGHBOURS[city] & full))
        first = UNRANKED
        for seat in range(state.players):
            arrival = steps_until(state, team, seat, team.rush[seat, city] + 1)
            first = min(first, (arrival << SEAT_BITS) + seat)
        steps, guarded = min(first >> SEAT_BITS, _LATER), 0.0
        later, size = infection_chance(outlook, city, _LATER), 1 + min(chain, 2)
        if has(safe, city):
            guarded = infection_chance(outlook, city, team.wait[guard])
            weigh(inputs, SEATS + guard, row(_GUARD, is_full, team.slot[guard]), later + 0.1)
        now = max(infection_chance(outlook, city, 1) - guarded, 0.0)
        unattended = max(infection_chance(outlook, city, steps) - guarded, 0.0)
        soon = max(infection_chance(outlook, city, _ROUND) - guarded, 0.0)
        card = 0 if has(state.infection_discard, city) else 1 + (later < 0.3)
        mark(inputs, group, row(_CITY, is_full, card, steps, chain))
        remote = (later + 0.15) * team.to_station[city] / 4
        if is_full:
            outbreaks, cubes = _chain(city, full, safe) if chain else (1, count(NEIGHBOURS[city] & ~safe))
            size = outbreaks
            if cubes >= supply or state.outbreaks + outbreaks >= state.rules.outbreak_limit:
                threat.fatal_now += now
                threat.fatal_unattended += unattended
            spill_unattended += unattended * cubes / 4
            spill_soon += soon * cubes / 4
            remote_full += remote
            weigh(inputs, group, row(_FULL, 0, chain), now)
            weigh(inputs, group, row(_FULL, 1, chain), unattended)
            weigh(inputs, group, row(_FULL, 2, chain), soon)
            spill += (soon + unattended) * count(NEIGHBOURS[city] & ~safe) / 8
            near_doubles += (soon + unattended) * count(NEIGHBOURS[city] & doubles & ~full) / 2
            threat.now += now * size
            threat.unattended += unattended * size
            threat.soon += soon * size
        else:
            brewing += (soon + later) / 2
            unattended_doubles += now
            remote_doubles += remote
        for seat in range(state.players):
            distance = team.rush[seat, city]
            if distance <= 3 + is_full:
                by_card, medic = distance < team.walk[seat, city], state.roles[seat] == MEDIC
                is_first = (first & SEAT_MASK) == seat
                reach = row(_REACH, medic, is_full, team.slot[seat], distance, by_card, is_first)
                weigh(inputs, SEATS + seat, reach, (later + 0.15) * (1 + size) / 2)
    threat.brewing += brewing
    if full:
        weigh(inputs, group, row(_SPILL, 0), spill)
        weigh(inputs, group, row(_SPILL, 1), near_doubles)
        weigh(inputs, group, row(_SHORTAGE, 0, supply >> 1), spill_unattended)
        weigh(inputs, group, row(_SHORTAGE, 1, supply >> 1), spill_soon)
        weigh(inputs, group, row(_REMOTE, 1), remote_full)
    if doubles & ~full:
        weigh(inputs, group, row(_DOUBLE, 0, outlook.epidemic[_ROUND] > 0.5), brewing)
        weigh(inputs, group, row(_DOUBLE, 1, outlook.epidemic[_ROUND] > 0.5), unattended_doubles)
        weigh(inputs, group, row(_REMOTE, 0), remote_doubles)


@inlined
def _chain(city: int, full: int, safe: int) -> tuple[int, int]:
    """Count the outbreaks in the chain that starts in `city`, its own included, and the cubes they place."""
    done, pending, cubes = 0, only(city), 0
    while pending:
        reached = NEIGHBOURS[lowest(pending)] & ~safe
        done |= only(lowest(pending))
        pending = (pending | (reached & full)) & ~done
        cubes += count(reached & ~full)
    return count(done), cubes
