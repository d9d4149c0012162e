"""The cure ability A(t): how near the team's best hand is to curing a disease.

It is counted in whole parts, of which `full_ability` make 1, so that comparisons are exact.
"""

from pandemic.board import MAX_PLAYERS, SCIENTIST
from pandemic.engine.state import NOBODY, cards_held, is_cured
from pandemic.jit import inlined
from pandemic.native import Record


@inlined
def full_ability(state: Record) -> int:
    return state.rules.cards_to_cure * (state.rules.cards_to_cure - 1)


@inlined
def ability_after(state: Record, colour: int, giver: int, taker: int) -> int:
    """A(t) once a card of the colour has left one seat and reached another. Either may be NOBODY."""
    best = 0
    for seat in range(MAX_PLAYERS):
        cards = cards_held(state, seat, colour) - (seat == giver) + (seat == taker)
        best = max(best, cards * (state.rules.cards_to_cure - (seat != state.seat_of[SCIENTIST])))
    return full_ability(state) if is_cured(state, colour) else min(best, full_ability(state))


@inlined
def ability(state: Record, colour: int) -> int:
    return ability_after(state, colour, NOBODY, NOBODY)
