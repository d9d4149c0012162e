"""The network's inputs for the seats that a champion does not play: what it believes of each.

A team of champions has none of these inputs.
"""

from typing import NewType

import numpy as np

from pandemic.agents.learned import relations  # noqa: F401  Its rows come before these.
from pandemic.agents.learned.inputs import (
    BOARD,
    CONTEXTS,
    GROUPS,
    PLANS,
    SEATS,
    Inputs,
    embedding,
    mark,
    weigh,
)
from pandemic.agents.learned.team import SLOTS, Team
from pandemic.board import MAX_PLAYERS, RESEARCHER, ROLES
from pandemic.engine.board_tables import OF_COLOUR
from pandemic.engine.position import ALL_CURED, Position, cards_held, cards_to_cure
from pandemic.kernels.bits import count, has, lowest, without_lowest
from pandemic.kernels.jit import inlined
from pandemic.kernels.native import Array, Record, record, row

# `champion/impressions.py` says what each kind of partner and each habit is.
KINDS, HABITS = 7, 12
WHOLE = 255  # An amount of 1.

# The kinds are chances. Beside those of each seat, the last row has their mean over the partners.
TEAM_MEAN = MAX_PLAYERS
PARTNERS = record(
    are_present=bool,
    own_seat=np.int8,
    kinds=(np.uint8, (MAX_PLAYERS + 1, KINDS)),
    habits=(np.uint8, (MAX_PLAYERS + 1, HABITS)),
)
Partners = NewType("Partners", Record)

PREFIX = "partner."
_PLACES = 2 + GROUPS - CONTEXTS  # The partner's seat, the board, and each context.
_KIND = embedding("partner.kind", _PLACES, 3, KINDS)  # by the number of players
_HABIT = embedding("partner.habit", _PLACES, HABITS)
_ROLE = embedding("partner.role", len(ROLES), KINDS)
_OWN_ROLE = embedding("partner.own_role", _PLACES, len(ROLES))
_OWN_TURN = embedding("partner.own_turn", _PLACES, SLOTS)
_TURNS = embedding("partner.turns", 8, KINDS)  # that the team has left, in fours
_TURN = embedding("partner.turn", SLOTS, KINDS)
_HAND = embedding("partner.hand", 4, KINDS)  # how full it is
_CURER = embedding("partner.curer", 2, 4, KINDS)  # whether a partner is the curer, and the cards it lacks
_TO_STATION = embedding("partner.station", 2, 5, KINDS)  # for a partner that lacks at most one card
# The champion can share a card where a partner stands: who cures, cards lacking, when it acts, how far.
_VISIT = embedding("partner.visit", 2, 3, SLOTS, 6)
_HELD = embedding("partner.held", 2, 4, 4)  # who cures, cards lacking, and cards that the champion could pass


@inlined
def describe_partners(state: Position, team: Team, partners: Partners, inputs: Inputs) -> None:
    """Add what is believed of the partners to the board, the contexts, their seats and the plans."""
    own = partners.own_seat
    for place in range(1, _PLACES):
        group = BOARD if place == 1 else CONTEXTS + place - 2
        _describe_belief(state, partners, TEAM_MEAN, place, inputs, group)
        mark(inputs, group, row(_OWN_ROLE, place, state.roles[own]))
        mark(inputs, group, row(_OWN_TURN, place, team.slot[own]))
    _weigh_each(inputs, BOARD, row(_TURNS, (team.turns_left + 3) >> 2, 0), partners.kinds[TEAM_MEAN])
    for seat in range(state.players):
        if seat != own:
            group, kinds = SEATS + seat, partners.kinds[seat]
            _describe_belief(state, partners, seat, 0, inputs, group)
            _weigh_each(inputs, group, row(_ROLE, state.roles[seat], 0), kinds)
            _weigh_each(inputs, group, row(_TURN, team.slot[seat], 0), kinds)
            _weigh_each(inputs, group, row(_HAND, max(count(state.hands[seat]) - 4, 0), 0), kinds)
    uncured = ALL_CURED & ~state.cured
    while uncured:
        colour, uncured = lowest(uncured), without_lowest(uncured)
        for rank in range(min(state.players, 2)):
            _describe_plan(state, team, partners, colour, rank, inputs)


@inlined
def _describe_belief(
    state: Position, partners: Partners, seat: int, place: int, inputs: Inputs, group: int
) -> None:
    _weigh_each(inputs, group, row(_KIND, place, state.players - 2, 0), partners.kinds[seat])
    _weigh_each(inputs, group, row(_HABIT, place, 0), partners.habits[seat])


@inlined
def _describe_plan(
    state: Position, team: Team, partners: Partners, colour: int, rank: int, inputs: Inputs
) -> None:
    """Add the inputs that say how far a plan for a cure depends on a partner."""
    group, own, curer = PLANS + 2 * colour + rank, partners.own_seat, team.curers[colour, rank]
    missing = max(cards_to_cure(state, curer) - cards_held(state, curer, colour), 0)
    is_partner = curer != own
    kinds = partners.kinds[curer if is_partner else TEAM_MEAN]
    _weigh_each(inputs, group, row(_CURER, is_partner, missing, 0), kinds)
    if is_partner and missing <= 1:
        _weigh_each(inputs, group, row(_TO_STATION, missing, team.to_station[state.cities[curer]], 0), kinds)
    if not (missing and state.rules.sharing):
        return
    passable = 0
    for partner in range(state.players):
        if partner != own and (partner == curer or not is_partner):
            giver, city = own if is_partner else partner, state.cities[partner]
            cards = state.hands[giver] & OF_COLOUR[colour]
            passable += count(cards)
            if has(cards, city) or (cards and state.roles[giver] == RESEARCHER):
                mark(
                    inputs, group, row(_VISIT, is_partner, missing - 1, team.slot[own], team.walk[own, city])
                )
    mark(inputs, group, row(_HELD, is_partner, missing - 1, passable))


@inlined
def _weigh_each(inputs: Inputs, group: int, first: int, amounts: Array) -> None:
    """Add the rows from `first` on to the group's inputs, each with its amount unless that is 0."""
    for number in range(len(amounts)):
        if amounts[number]:
            weigh(inputs, group, first + number, amounts[number] * (1 / WHOLE))
