import numpy as np
import pytest

from pandemic import Action
from pandemic.agents.utility.scores import PRUNED, build_score, survey, treat_score
from pandemic.agents.utility.search import BIAS, BUILDING, TREATING, best_plan, weigh_suggestion
from pandemic.board import COLOURS
from pandemic.engine.suggestions import PLAN
from pandemic.kernels.native import single
from tests.pandemic.seating import seated, suggestion, turn
from tests.pandemic.situations import BLACK, BLUE, RED, position, seat


def game_with(*players, **keys):
    return position(*players, rules="utility", **keys)


def brain_of(player):
    return player._kept_alive[1]


def outlook_on(game, **parameters):
    outlook, state = brain_of(seated("utility", **parameters))[0]["outlook"], game.state._packed[0]
    survey(outlook, state, game.state.active)
    return outlook, state


def sequences(state, so_far=()):
    yield so_far
    for action in state.legal_actions() if state.waiting == "action" else ():
        if action.kind != "pass":
            after = state.copy()
            after.apply(action)
            yield from sequences(after, (*so_far, action))


@pytest.mark.parametrize("role", ["medic", "quarantine_specialist"])
def test_the_search_finds_the_best_of_all_sequences(role):
    cubes = {"Miami": 1, "Bogota": 3, "Lima": 2, "Chicago": 2, "Cairo": 1, "Riyadh": 3, "Baghdad": 3}
    game = game_with(seat(role), stations=["Atlanta", "Cairo"], cubes=cubes)
    (outlook, state), bias, plan = outlook_on(game), single(BIAS, factors=1)[0], single(PLAN)[0]
    found, utilities = best_plan(outlook, state, bias, plan), []
    assert weigh_suggestion(outlook, state, bias, plan) == found
    for actions in sequences(game.state):
        plan["length"], plan["actions"][: len(actions)] = len(actions), actions
        utilities.append(weigh_suggestion(outlook, state, bias, plan))
    assert len(utilities) > 500
    assert found == pytest.approx(max(utilities), abs=1e-9)


def test_a_cure_comes_before_any_treatment():
    game = game_with(seat("scientist", "Madrid", *RED[:3]), cubes={"Madrid": 3})
    expected = ["drive to New York", "drive to Washington", "drive to Atlanta", "cure red"]
    assert turn(seated("utility"), game) == expected


@pytest.mark.parametrize(
    ("hand", "keys", "rule", "flies"),
    [
        (["Delhi"], {}, "strict", False),
        (["Delhi"], {"cured": ["black"]}, "strict", True),
        (["Delhi", *BLACK[:3]], {"stations": ["Santiago"]}, "strict", False),
        (["Delhi", *BLACK[:4]], {"stations": ["Santiago"]}, "strict", True),
        (["Delhi"], {}, "loose", False),
        (["Delhi"], {"player_discard": BLACK[5:] + BLACK[:2]}, "loose", True),
        (["Delhi"], {"player_discard": BLACK[5:] + BLACK[:2]}, "strict", False),
    ],
)
def test_a_flight_takes_only_a_card_that_the_rule_can_spare(hand, keys, rule, flies):
    game = game_with(seat("medic", "Atlanta", *hand), cubes={"Delhi": 3}, actions_left=2, **keys)
    assert (turn(seated("utility", flight_rule=rule), game)[0] == "direct flight to Delhi") == flies


def test_an_adviser_who_holds_the_cure_suggests_the_flight_and_is_heeded():
    game = game_with(
        seat("medic", "Atlanta", "Delhi"), seat("scientist", "Miami", *BLACK[:3]), cubes={"Delhi": 3}
    )
    advice = suggestion(seated("utility"), game, 1)
    assert advice[:2] == ["direct flight to Delhi", "treat black"]
    assert "treat black" not in turn(seated("utility"), game)
    assert turn(seated("utility"), game, {1: advice})[:2] == advice[:2]
    assert "treat black" not in turn(seated("utility"), game, {1: [*advice[:2], "cure black"]})


def test_a_stranded_adviser_with_a_cure_asks_for_a_station():
    builder, cubes = seat("operations_expert", "Chennai"), {"Chennai": 3, "Mumbai": 3}
    for hand, asks in ((RED[:3], True), (RED[:2], False)):
        game = game_with(builder, seat("scientist", "Delhi", *hand), cubes=cubes, actions_left=1)
        assert (suggestion(seated("utility", expert=0), game, 1) == ["build"]) == asks


@pytest.mark.parametrize(
    ("player", "stations", "score"),
    [
        (seat("operations_expert", "Madrid"), ["Atlanta"], 4 * 50),
        (seat("operations_expert", "Delhi"), ["Atlanta"], 4 * (50 + 60)),
        (seat("operations_expert", "Beijing"), ["Essen"], 4 * (50 + 100)),
        (seat("operations_expert", "Madrid"), ["Atlanta", "Tokyo", "Osaka", "Seoul"], 0),
        (seat("operations_expert", "Madrid"), ["Atlanta", "Tokyo", "Osaka", "Seoul", "Manila"], 4 * -50),
        (seat("operations_expert", "New York"), ["Atlanta"], PRUNED),
        (seat("operations_expert", "Santiago"), ["Atlanta"], PRUNED),
        (seat("medic", "Madrid", "Madrid", "Paris", "Lima"), ["Atlanta"], PRUNED),
        (seat("medic", "Madrid", "Madrid", "Bogota", "Lima"), ["Atlanta"], 50),
    ],
)
def test_the_build_score_follows_the_reports_table(player, stations, score):
    assert (
        build_score(*outlook_on(game_with(player, stations=stations), station_link=0, station_card=0))
        == score
    )


def treating(disease_score, cubes=(), **keys):
    game = game_with(cubes={"Atlanta": 3} | dict(cubes), epidemics_drawn=4, **keys)
    return treat_score(*outlook_on(game, disease_score=disease_score), COLOURS.index("blue"))


def test_only_the_dynamic_score_sees_the_deck_the_chains_and_the_supply():
    on_top = {"infections": ["Atlanta"], "infection_stacks": [["Atlanta"]]}
    dangers = [on_top, {"cubes": {"Chicago": 3}}, {"cubes": dict.fromkeys(BLUE[2:11], 2)}, {"outbreaks": 6}]
    assert all(treating("dynamic", **danger) > treating("dynamic") for danger in dangers)
    assert treating("dynamic", infection_discard=["Atlanta"]) < treating("dynamic")
    assert {treating("static", **danger) for danger in dangers} == {300}


def test_the_quarantine_specialist_ends_beside_the_cities_at_risk():
    cities = ["Montreal", "San Francisco"]
    keys = {"infections": cities, "infection_stacks": [cities], "cubes": dict.fromkeys(cities, 3)}
    game = game_with(seat("quarantine_specialist"), actions_left=1, **keys)
    assert turn(seated("utility"), game) == ["drive to Chicago"]


def test_a_player_about_to_cure_ends_within_reach_of_a_station():
    for hand, action in ((RED[:3], "drive to Madrid"), (RED[:1], "treat black")):
        game = game_with(seat("scientist", "Algiers", *hand), cubes={"Algiers": 1}, actions_left=1)
        assert turn(seated("utility", near_cure=100), game) == [action]


def test_tendencies_move_by_a_fifth_of_what_is_left_and_stay_in_range():
    player, game, seen = seated("utility"), game_with(cubes={"Atlanta": 3}), []
    for _ in range(5):
        turn(player, game, {1: ["pass"]})
        seen.append(brain_of(player)[0]["tendencies"][1].copy())
    assert np.array(seen)[:, TREATING] == pytest.approx([0.4, 0.28, 0.136, 0, 0])
    assert np.array(seen)[:, BUILDING] == pytest.approx([0.5] * 5)
    player = seated("utility")
    turn(player, game_with(), {1: ["build"]})
    assert brain_of(player)[0]["tendencies"][1, BUILDING] == pytest.approx(0.6)


def test_it_builds_more_readily_among_teammates_who_never_do():
    game = game_with(seat("operations_expert", "Madrid"), cubes={"Madrid": 3}, actions_left=1)
    player = seated("utility", disease_score="static", static_3=320)
    assert turn(player, game) == ["treat blue"]
    brain_of(player)[0]["tendencies"][1, BUILDING] = 0
    assert turn(player, game) == ["build"]


def test_the_baseline_drives_to_the_worst_city_and_treats():
    game = game_with(cubes={"Chicago": 1, "Bogota": 2})
    assert turn(seated("baseline"), game) == ["drive to Miami", "drive to Bogota", *["treat yellow"] * 2]
    assert Action("cure red") in map(
        Action, turn(seated("baseline"), game_with(seat("scientist", "Atlanta", *RED[:3])))
    )
