"""A heuristic: how good is this position, from 0 (as bad as a loss) to 1 (as good as a win)?

pandemic sweep single rules=uct agent.heuristic=examples/heuristic.py:careful agent.params.danger=0,0.02
"""

from pandemic.features import (
    COLOURS,
    cards_held,
    cards_to_cure,
    distance_to_station,
    infected,
    infection_discard,
    is_cured,
    location,
    outbreaks,
    seats,
)


def careful(state, cards=0.6, travel=0.03, danger=0.025, outbreak=0.02):
    value = 0.3 - outbreak * outbreaks(state)
    for colour in COLOURS:
        value += 0.175 * progress(state, colour, cards, travel)
        # A city with three cubes is near an outbreak, and nearer while its card is in the infection deck.
        full = infected(state, colour, 3)
        value -= danger * (len(full) + 0.5 * len(full - infection_discard(state)))
    return max(0.0, value)


def progress(state, colour, cards, travel):
    """How near the best-placed player is to this cure, from 0 to 1."""
    if is_cured(state, colour):
        return 1.0
    best = 0.0
    for seat in seats(state):
        share = cards_held(state, seat, colour) / cards_to_cure(state, seat)
        if share < 1:
            best = max(best, cards * share)
        else:
            best = max(best, cards + travel * max(0, 6 - distance_to_station(state, location(state, seat))))
    return best
