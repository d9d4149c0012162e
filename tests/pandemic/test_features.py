import random

import pytest

from pandemic import Game, features
from pandemic.board import CARDS, CITIES, COLOURS, ROLES


def names(cities):
    return {CITIES[city] for city in cities}


def positions():
    rng = random.Random(0)
    for seed in range(6):
        game = Game({"name": "official", "cards_to_cure": 2, "outbreak_limit": 20}, seed=seed)
        while not game.over:
            actions = game.legal_actions()
            useful = [action for action in actions if action.kind in ("cure", "treat", "build")]
            game.apply(rng.choice(useful or actions))
            if game.over or rng.random() < 0.1:
                yield game.state


def test_features_agree_with_the_state():
    seen = set()
    for state in positions():
        assert features.cures(state) == len(state.cured)
        assert features.outbreaks(state) == state.outbreaks
        assert features.turn(state) == state.turn
        assert features.actions_left(state) == state.actions_left
        assert features.active_seat(state) == state.active
        assert features.infection_rate(state) == state.infection_rate
        assert features.cards_left(state) == sum(cards for cards, _ in state.piles)
        assert features.epidemics_left(state) == 4 - state.epidemics_drawn
        assert (features.is_won(state), features.is_lost(state)) == (state.won, state.over and not state.won)
        assert names(features.stations(state)) == set(state.stations)
        assert names(features.infection_discard(state)) == set(state.infection_discard)
        assert names(features.infection_top(state)) == set(state.infection_stacks[0])
        assert names(features.player_discard(state)) == set(state.player_discard) & set(CITIES)
        held = [card for player in state.players for card in (*player.hand, player.stored_event)]
        assert features.events_held(state) == sum(card in CARDS[48:] for card in held)
        for seat, player in zip(features.seats(state), state.players, strict=True):
            city, cards = features.location(state, seat), features.hand(state, seat)
            assert (ROLES[features.role(state, seat)], CITIES[city]) == (player.role, player.city)
            assert names(cards) == set(player.hand) & set(CITIES)
            assert features.cards_held(state, seat, features.RED) == sum(card >= 36 for card in cards)
            assert features.cards_to_cure(state, seat) == (1 if player.role == "scientist" else 2)
            nearest = min(features.distance(city, station) for station in features.stations(state))
            assert features.distance_to_station(state, city) == nearest
        for colour, name in zip(features.COLOURS, COLOURS, strict=True):
            cubes = {city: own[name] for city, own in state.cubes.items() if name in own}
            assert {
                CITIES[city]: features.cubes(state, city, colour) for city in features.infected(state, colour)
            } == cubes
            assert names(features.infected(state, colour, at_least=3)) == {
                city for city in cubes if cubes[city] == 3
            }
            assert features.cubes_on_board(state, colour) == sum(cubes.values())
            assert features.is_cured(state, colour) == (name in state.cured)
            assert features.is_eradicated(state, colour) == (name in state.eradicated)
        seen |= {"cured"} if state.cured else set()
        seen |= {"lost"} if features.is_lost(state) else set()
    assert seen == {"cured", "lost"}


def test_the_map_and_the_names():
    santiago, lima = features.city_named("santiago"), features.city_named("Lima")
    assert features.neighbours(santiago) == {lima}
    assert features.colour_of(lima) == features.YELLOW
    assert features.distance(santiago, features.city_named("Atlanta")) == 4
    for number, name in (*enumerate(ROLES), *enumerate(COLOURS)):
        assert getattr(features, name.upper()) == number


def test_wrong_arguments_are_refused_in_python_too():
    state = Game(players=2).state
    with pytest.raises(IndexError, match="nobody has this seat"):
        features.hand(state, 2)
    with pytest.raises(IndexError, match="0 to 47"):
        features.neighbours(-1)
    with pytest.raises(TypeError, match="whole number as colour"):
        features.is_cured(state, "blue")
    with pytest.raises(TypeError, match="takes the state first"):
        features.cures(Game())
