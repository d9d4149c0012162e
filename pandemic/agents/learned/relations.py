"""The inputs that say how the groups stand to each other, and to the game as a whole.

A context is added to every group of its kind before that is rectified. So a seat's or a disease's units can
depend on the time that is left, or on who else is in the team.
"""

from pandemic.agents.learned import position_inputs  # noqa: F401  Its rows come before these.
from pandemic.agents.learned.inputs import (
    CONTEXTS,
    DISEASES,
    GROUPS,
    PLANS,
    SEATS,
    Inputs,
    embedding,
    mark,
    weigh,
)
from pandemic.agents.learned.outlook import Outlook
from pandemic.agents.learned.team import SLOTS, Team, within
from pandemic.board import EVENTS, FIRST_EVENT, MEDIC, RESEARCHER, ROLES
from pandemic.engine.position import (
    ALL_CURED,
    Position,
    cards_held,
    cards_to_cure,
    epidemics_left,
    events_held,
    is_cured,
)
from pandemic.kernels.bits import count, lowest, without_lowest
from pandemic.kernels.jit import inlined
from pandemic.kernels.native import row

_KINDS = GROUPS - CONTEXTS
_TURNS = embedding("context.turns", _KINDS, 26)
_OUTBREAKS = embedding("context.outbreaks", _KINDS, 9)  # left
_EPIDEMICS = embedding("context.epidemics", _KINDS, 7)  # left
_RULES = embedding("context.rules", _KINDS, 3, 2, 2)  # players, sharing, and events between cards
_CURES = embedding("context.cures", _KINDS, 4)
_SOON = embedding("context.soon", _KINDS, 3)  # an epidemic in this turn or this round, and a quiet night
_EVENT = embedding("context.event", _KINDS, len(EVENTS))  # held
_TEAM = embedding("context.team", _KINDS, len(ROLES), SLOTS)
_APART = embedding("relation.apart", len(ROLES), len(ROLES), 6)  # actions from one seat to another
_NEAR = embedding(
    "relation.near", 2, 2, SLOTS, 5
)  # Medic, cured, when, actions to the disease's nearest cube
_CURER = embedding("relation.curer", 6, SLOTS, 4)  # cards missing, when, turns left
_GIVER = embedding("relation.giver", 4, len(ROLES), 3, 6)  # cards missing, those that it has, how far apart
_GIVERS_HAND = embedding("relation.givers_hand", 4, 3, 4, 2)  # how full it is, turns left, Researcher


@inlined
def describe_relations(state: Position, team: Team, outlook: Outlook, inputs: Inputs) -> None:
    """Add the inputs of the contexts, of each seat's distances, and of who could give cards to each curer."""
    for kind in range(_KINDS):
        _describe_context(state, team, outlook, kind, inputs)
    for seat in range(state.players):
        _describe_distances(state, team, seat, inputs)
    uncured = ALL_CURED & ~state.cured
    while uncured:
        colour, uncured = lowest(uncured), without_lowest(uncured)
        for rank in range(min(state.players, 2)):
            _describe_givers(
                state, team, colour, team.curers[colour, rank], inputs, PLANS + 2 * colour + rank
            )


@inlined
def _describe_context(state: Position, team: Team, outlook: Outlook, kind: int, inputs: Inputs) -> None:
    """Add the inputs about the whole game that all seats, all diseases or all plans share."""
    group, rules, events = CONTEXTS + kind, state.rules, events_held(state) >> FIRST_EVENT
    mark(inputs, group, row(_TURNS, kind, team.turns_left))
    mark(inputs, group, row(_OUTBREAKS, kind, rules.outbreak_limit - state.outbreaks - 1))
    mark(inputs, group, row(_EPIDEMICS, kind, epidemics_left(state)))
    mark(inputs, group, row(_RULES, kind, state.players - 2, rules.sharing, rules.events_any_time))
    mark(inputs, group, row(_CURES, kind, count(state.cured)))
    weigh(inputs, group, row(_SOON, kind, 0), outlook.epidemic[1])
    weigh(inputs, group, row(_SOON, kind, 1), outlook.epidemic[4])
    weigh(inputs, group, row(_SOON, kind, 2), 1.0 * state.quiet_night)
    for seat in range(state.players):
        mark(inputs, group, row(_TEAM, kind, state.roles[seat], team.slot[seat]))
    while events:
        mark(inputs, group, row(_EVENT, kind, lowest(events)))
        events = without_lowest(events)


@inlined
def _describe_distances(state: Position, team: Team, seat: int, inputs: Inputs) -> None:
    """Add the inputs for how far a player is from the others, and from each colour's cubes."""
    role, rush = state.roles[seat], team.rush
    for other in range(state.players):
        if other != seat:
            mark(
                inputs,
                SEATS + seat,
                row(_APART, role, state.roles[other], team.walk[seat, state.cities[other]]),
            )
    rings = within(rush, seat, 0), within(rush, seat, 1), within(rush, seat, 2), within(rush, seat, 3)
    for colour in range(4):
        actions = 0
        for ring in rings:
            actions += (ring & state.cubes[colour, 0]) == 0
        near = row(_NEAR, role == MEDIC, is_cured(state, colour), team.slot[seat], actions)
        mark(inputs, DISEASES + colour, near)


@inlined
def _describe_givers(state: Position, team: Team, colour: int, seat: int, inputs: Inputs, group: int) -> None:
    """Add the inputs for the cards that a seat lacks for a cure, and the players who hold them."""
    missing = max(cards_to_cure(state, seat) - cards_held(state, seat, colour), 0)
    mark(inputs, group, row(_CURER, missing, team.slot[seat], team.turns[seat]))
    if not (missing and state.rules.sharing):
        return
    for giver in range(state.players):
        cards, role = cards_held(state, giver, colour), state.roles[giver]
        if cards and giver != seat:
            apart = min(team.walk[giver, state.cities[seat]], team.walk[seat, state.cities[giver]])
            fullness = max(count(state.hands[giver]) - 5, 0)
            mark(inputs, group, row(_GIVER, missing - 1, role, cards - 1, apart))
            mark(
                inputs, group, row(_GIVERS_HAND, missing - 1, fullness, team.turns[giver], role == RESEARCHER)
            )
