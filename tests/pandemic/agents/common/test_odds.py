import random
from collections import Counter

import pytest
from scipy.stats import hypergeom

from pandemic import Game
from pandemic.agents.common.odds import (
    ODDS,
    chance_to_collect,
    epidemic_chance,
    infection_odds,
    own_turns_left,
)
from pandemic.board import CITIES
from pandemic.kernels.native import single
from tests.pandemic.situations import BLUE, end_turn, position, seat


@pytest.mark.parametrize(("missing", "draws"), [(1, 2), (2, 6), (4, 10), (3, 2), (11, 40), (2, 99), (1, 0)])
def test_the_chance_to_collect_is_hypergeometric(missing, draws):
    state = position(seat("medic", "Atlanta", *BLUE[:2]), rules="teams").state._packed[0]
    expected = hypergeom.sf(missing - 1, 50, 10, min(draws, 50)) if draws else 0
    assert chance_to_collect(state, 0, missing, draws) == pytest.approx(expected, abs=1e-12)


def test_the_chance_of_an_epidemic_follows_the_piles():
    piled, mixed = (Game(rules).state._packed[0] for rules in ("rhea", "teams"))
    assert [epidemic_chance(piled, turns) for turns in (1, 5, 6)] == pytest.approx([2 / 11, 10 / 11, 1])
    assert epidemic_chance(mixed, 1) == pytest.approx(1 - 40 / 44 * 39 / 43)


def test_infection_odds_match_the_sampled_futures_of_one_turn():
    state, odds, rng = Game("rhea").state, single(ODDS)[0], random.Random(0)
    infection_odds(state._packed[0], 1, odds)
    again = Counter()
    for _ in range(1500):
        after = end_turn(state.sample_future(rng))
        again.update(after.infection_discard if after.epidemics_drawn else ())
    known = state.infection_discard
    expected = sum(odds["infection"][CITIES.index(city)] for city in known)
    assert expected == pytest.approx(2 / 11 * 2 * 9 / 10)
    assert sum(again[city] for city in known) / 1500 == pytest.approx(expected, abs=0.06)
    assert odds["epidemic"].sum() == pytest.approx(2 / 11)


def test_seat_0_of_four_has_five_more_turns():
    assert own_turns_left(Game("teams").state._packed[0]) == 5  # turns 5 to 21, of 23
