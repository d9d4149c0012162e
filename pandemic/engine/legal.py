"""What the rules allow in a position. Pruning, where it is on, is Neill's."""

from pandemic.bits import count, has, lowest, only, when, without_lowest
from pandemic.board import (
    ALL_CITIES,
    ALL_EVENTS,
    DISPATCHER,
    MAX_STATIONS,
    NEIGHBOURS,
    NOWHERE,
    OPERATIONS_EXPERT,
    PLANNER,
    RESEARCHER,
)
from pandemic.engine import codes
from pandemic.engine.codes import EVENT_CARD, encode, with_card, with_seat
from pandemic.engine.menu import add_line
from pandemic.engine.state import (
    A_CARD_TO_KEEP,
    A_CARD_TO_PUT_BACK,
    A_DISCARD,
    ACTIONS_PER_TURN,
    AN_ACTION,
    AN_EVENT,
    curable,
    events_held,
    has_station,
)
from pandemic.jit import inlined, kernel
from pandemic.native import Record

_NO_TARGET = 1  # the targets of an action that has none
_AIRLIFT = 1 << EVENT_CARD + codes.AIRLIFT
_RESILIENT_POPULATION = 1 << EVENT_CARD + codes.RESILIENT_POPULATION


@kernel
def fill_menu(state: Record, menu: Record) -> None:
    """Lists the legal actions: none when the game is over or waits for a card."""
    lines = 0
    if state.waiting == AN_ACTION:
        lines = _add_actions(state, menu)
    elif state.waiting == A_DISCARD:
        pruned = when(state.rules.prune_moves, playable_events(state))
        lines = add_line(menu, 0, encode(codes.DISCARD, 0), state.hands[state.decider] & ~pruned)
    elif state.waiting == AN_EVENT:
        lines = add_line(menu, 0, encode(codes.CONTINUE, 0), _NO_TARGET)
    elif state.waiting == A_CARD_TO_KEEP:
        lines = add_line(menu, 0, encode(codes.KEEP, 0), state.cure_cards)
    elif state.waiting == A_CARD_TO_PUT_BACK:
        lines = add_line(menu, 0, encode(codes.PUT_BACK, 0), state.forecast)
    events = playable_events(state) if state.waiting <= AN_EVENT else 0
    if events:
        lines = _add_events(state, menu, lines, events)
    menu.lines = lines


@inlined
def playable_events(state: Record) -> int:
    """The event cards that may be played now, if the game waits for an action, a discard or an event."""
    events = events_held(state) & ~when(state.infection_discard == 0, _RESILIENT_POPULATION)
    if state.intensifying:
        return events & _RESILIENT_POPULATION
    if state.waiting == AN_ACTION:
        in_time = state.rules.events_any_time | (state.actions_left == ACTIONS_PER_TURN)
        events &= _AIRLIFT | when(in_time, ALL_EVENTS)
        return events & ~when(_has_just_moved(state, state.active), _AIRLIFT)
    return events if state.rules.events_any_time else events & state.hands[state.decider]


@inlined
def _has_just_moved(state: Record, pawn: int) -> bool:
    """Never true without pruning, as only pruning records where a pawn came from."""
    return state.came_from[pawn] != NOWHERE


@inlined
def _worth_a_card(state: Record, pawn: int) -> int:
    """Where a flight that spends a card may take the pawn."""
    city = state.cities[pawn]
    pruned = only(state.came_from[pawn]) | when(state.rules.prune_moves, NEIGHBOURS[city])
    return ALL_CITIES & ~only(city) & ~pruned


@inlined
def _destinations(state: Record, kind: int, pawn: int) -> int:
    """Where one of the four ordinary moves may take a pawn, on the active player's cards."""
    city, hand = state.cities[pawn], state.hands[state.active]
    onward = ~only(state.came_from[pawn])
    if kind == codes.DRIVE:
        return NEIGHBOURS[city] & onward or NEIGHBOURS[city]  # from Santiago the only way is back
    if kind == codes.DIRECT_FLIGHT:
        return when(not _has_just_moved(state, pawn), hand & _worth_a_card(state, pawn))
    if kind == codes.CHARTER_FLIGHT:
        return when(has(hand, city), _worth_a_card(state, pawn))
    return when(has_station(state, city), state.stations & ~only(city) & onward)


@inlined
def _stations_to_move(state: Record) -> int:
    return state.stations if count(state.stations) == MAX_STATIONS else only(NOWHERE)


@inlined
def _add_actions(state: Record, menu: Record) -> int:
    seat = state.active
    city, hand, role = state.cities[seat], state.hands[seat], state.roles[seat]
    at_station = has_station(state, city)
    cures = when(at_station, curable(state, seat))
    treatments = 0
    for colour in range(4):
        treatments |= when(has(state.cubes[colour, 0], city), only(colour))

    mid_route = _has_just_moved(state, seat) & (state.actions_left < ACTIONS_PER_TURN)
    wasteful = mid_route | state.rules.prune_moves & (treatments | cures != 0)
    lines = add_line(menu, 0, encode(codes.PASS, 0), when(not wasteful, _NO_TARGET))
    if role == DISPATCHER:
        lines = _add_dispatches(state, menu, lines)
    else:
        for kind in range(codes.DRIVE, codes.SHUTTLE_FLIGHT + 1):
            lines = add_line(menu, lines, encode(kind, 0), _destinations(state, kind, seat))
    if role == OPERATIONS_EXPERT and at_station and not state.operations_flight_used:
        lines = _add_operations_flights(state, menu, lines)
    may_build = (not at_station) & (has(hand, city) | (role == OPERATIONS_EXPERT))
    lines = add_line(menu, lines, encode(codes.BUILD, 0), when(may_build, _stations_to_move(state)))
    lines = add_line(menu, lines, encode(codes.TREAT, 0), treatments)
    lines = add_line(menu, lines, encode(codes.CURE, 0), cures)
    company = when(state.rules.sharing, _company(state, seat))
    if company:
        lines = _add_shares(state, menu, lines, company)
    if role == PLANNER and not state.stored_event:
        lines = add_line(menu, lines, encode(codes.RETRIEVE, 0), state.player_discard & ALL_EVENTS)
    return lines


@inlined
def _company(state: Record, seat: int) -> int:
    """The other seats in the same city. An empty seat is NOWHERE."""
    seats = 0
    for other in range(4):
        seats |= when(state.cities[other] == state.cities[seat], only(other))
    return seats ^ only(seat)


@inlined
def shareable(state: Record, giver: int) -> int:
    """The cards that may pass from this hand to another player in the same city."""
    here = only(state.cities[giver])
    return state.hands[giver] & (here | when(state.roles[giver] == RESEARCHER, ALL_CITIES))


@inlined
def _add_shares(state: Record, menu: Record, lines: int, company: int) -> int:
    for kind in (codes.GIVE, codes.TAKE):
        for other in range(state.players):
            cards = shareable(state, state.active if kind == codes.GIVE else other)
            lines = add_line(menu, lines, with_seat(encode(kind, 0), other), when(has(company, other), cards))
    return lines


@kernel
def _add_operations_flights(state: Record, menu: Record, lines: int) -> int:
    cards = state.hands[state.active] & ALL_CITIES
    while cards:
        head = with_card(encode(codes.OPERATIONS_FLIGHT, 0), lowest(cards))
        lines = add_line(menu, lines, head, _worth_a_card(state, state.active))
        cards = without_lowest(cards)
    return lines


@kernel
def _add_dispatches(state: Record, menu: Record, lines: int) -> int:
    for kind in range(codes.DRIVE, codes.SHUTTLE_FLIGHT + 1):
        for pawn in range(state.players):
            head = encode(kind, 0) if pawn == state.active else with_seat(encode(kind, 0), pawn)
            lines = add_line(menu, lines, head, _destinations(state, kind, pawn))
    occupied = 0
    for pawn in range(state.players):
        occupied |= only(state.cities[pawn])
    for pawn in range(state.players):
        elsewhere = occupied & ~only(state.cities[pawn]) & ~only(state.came_from[pawn])
        lines = add_line(menu, lines, with_seat(encode(codes.DISPATCH, 0), pawn), elsewhere)
    return lines


@kernel
def _add_events(state: Record, menu: Record, lines: int, events: int) -> int:
    kinds = events >> EVENT_CARD
    if has(kinds, codes.AIRLIFT):
        for pawn in range(state.players):
            lines = add_line(
                menu, lines, with_seat(encode(codes.AIRLIFT, 0), pawn), _worth_a_card(state, pawn)
            )
    moved = when(has(kinds, codes.GOVERNMENT_GRANT), _stations_to_move(state))
    while moved:
        head = with_card(encode(codes.GOVERNMENT_GRANT, 0), lowest(moved))
        lines = add_line(menu, lines, head, ALL_CITIES & ~state.stations)
        moved = without_lowest(moved)
    for kind in (codes.ONE_QUIET_NIGHT, codes.FORECAST):
        lines = add_line(menu, lines, encode(kind, 0), when(has(kinds, kind), _NO_TARGET))
    removable = when(has(kinds, codes.RESILIENT_POPULATION), state.infection_discard)
    return add_line(menu, lines, encode(codes.RESILIENT_POPULATION, 0), removable)
