import pytest

from pandemic import Action
from pandemic.agents.teams.montecarlo import fill_short_menu
from pandemic.board import members
from pandemic.engine.codes import DRIVE
from pandemic.engine.loop import NOTE
from pandemic.engine.menu import MENU
from pandemic.kernels.native import single
from pandemic.matches.fingerprint import fingerprint
from pandemic.matches.match import Match
from pandemic.matches.referee import Referee
from pandemic.rules import PRESETS
from tests.pandemic.seating import seated, suggestion, turn
from tests.pandemic.situations import BLACK, BLUE, RED, YELLOW, position, seat

SEEDS = range(2**48, 2**48 + 1000)
PAID_CHARTERS = {"name": "teams", "charter_spends_card": True}


def game_with(*players, rules="teams", **keys):
    return position(*players, rules=rules, **keys)


def test_the_dummy_treats_what_is_near_and_the_fuller_city_first():
    game = game_with(cubes={"Atlanta": 1, "Chicago": 1, "Miami": 2, "Tokyo": 3})
    assert turn(seated("dummy"), game) == ["treat blue", "drive to Miami", "treat yellow", "treat yellow"]


def test_with_a_cure_in_hand_the_dummy_wastes_an_action_and_simple_walks_to_a_station():
    game = game_with(seat("scientist", "Montreal", *RED[:3]), cubes={"Montreal": 3})
    assert turn(seated("dummy"), game) == ["pass", *["treat blue"] * 3]
    assert turn(seated("simple"), game)[1:3] == ["drive to Atlanta", "cure red"]


def test_simple_only_walks_and_base_tactic_takes_the_shuttle():
    game = game_with(seat("medic"), stations=["Atlanta", "Cairo"], cubes={"Riyadh": 3})
    assert all(action.startswith("drive") for action in turn(seated("simple"), game))
    expected = ["shuttle flight to Cairo", "drive to Riyadh", "treat black"]
    assert turn(seated("base_tactic"), game)[:3] == expected


@pytest.mark.parametrize(("cured", "first"), [([], "drive"), (["black"], "direct flight to Cairo")])
def test_base_tactic_flies_only_on_a_spare_card(cured, first):
    game = game_with(seat("medic", "Atlanta", "Cairo"), cured=cured, cubes={"Riyadh": 3})
    assert turn(seated("base_tactic"), game)[0].startswith(first)


@pytest.mark.parametrize(
    ("rules", "first"), [("teams", "charter flight to Riyadh"), (PAID_CHARTERS, "drive")]
)
def test_base_tactic_charters_on_a_card_that_it_needs_only_where_that_is_free(rules, first):
    game = game_with(seat("medic", "Atlanta", "Atlanta"), rules=rules, cubes={"Riyadh": 3})
    assert turn(seated("base_tactic"), game)[0].startswith(first)


def test_the_operations_expert_flies_from_a_station_on_a_spare_card():
    game = game_with(seat("operations_expert", "Atlanta", "Lima"), cured=["yellow"], cubes={"Riyadh": 1})
    assert turn(seated("base_tactic"), game)[0] == "operations flight to Riyadh with Lima"


def test_dynamic_builds_only_in_central_cities():
    game = game_with(seat("operations_expert", "Santiago"))
    assert turn(seated("base_tactic"), game)[0] == "build"
    game = game_with(seat("operations_expert", "Osaka"))
    assert turn(seated("dynamic"), game)[:2] == ["drive to Taipei", "build"]


def test_the_quarantine_specialist_heads_for_the_most_infected_area():
    game = game_with(
        seat("quarantine_specialist"), cubes={"Chicago": 1, "Madrid": 3, "London": 3}, actions_left=2
    )
    assert turn(seated("simple"), game) == ["drive to Washington", "drive to New York"]


def test_dynamic_leaves_a_near_cube_when_outbreaks_or_the_supply_threaten():
    calm = {"cubes": {"Atlanta": 1, "Bogota": 3}}
    assert turn(seated("dynamic"), game_with(**calm))[0] == "treat blue"
    assert turn(seated("dynamic"), game_with(**calm, outbreaks=5))[0] == "drive to Miami"
    short = game_with(cubes={"Atlanta": 1} | dict.fromkeys(YELLOW[:10], 2))
    assert turn(seated("dynamic"), short)[0] == "drive to Miami"
    assert turn(seated("base_tactic"), short)[0] == "treat blue"


@pytest.mark.parametrize(("coming", "spent"), [("Chicago", "Miami"), ("Miami", "Chicago")])
def test_lookahead_goes_to_the_city_whose_card_is_coming(coming, spent):
    game = game_with(
        cubes={"Chicago": 3, "Miami": 3},
        infections=[coming],
        infection_stacks=[[coming]],
        infection_discard=[spent],
        epidemics_drawn=4,
    )
    assert turn(seated("lookahead"), game)[0] == f"drive to {coming}"


@pytest.mark.parametrize("agent", [{"name": "combined"}, {"name": "montecarlo", "rollout": "turn"}])
def test_the_judging_agents_find_a_cure_two_drives_away_and_suggest_it(agent):
    game = game_with(seat("scientist", "Montreal", *BLACK[:3]))
    assert "cure black" in turn(seated(**agent), game)
    assert "cure black" in suggestion(seated(**agent), game, 1)


@pytest.mark.parametrize("name", ["stationary", "dummy", "simple", "base_tactic", "dynamic", "lookahead"])
def test_the_rule_agents_make_no_suggestions(name):
    assert suggestion(seated(name), game_with(), 1) == []


def test_montecarlo_follows_a_better_suggestion_unless_it_is_illegal():
    game = game_with(seat("medic"), cubes={"Bogota": 3, "Lima": 3})
    good = ["drive to Miami", "drive to Bogota", "treat yellow", "drive to Lima"]
    assert turn(seated("montecarlo", N=1), game, {1: good}) == good
    alone = turn(seated("montecarlo", N=1), game)
    assert alone != good
    assert turn(seated("montecarlo", N=1), game, {1: [*good[:3], "cure red"]}) == alone


def test_a_winning_suggestion_counts_whatever_follows_the_cure():
    game = game_with(seat("scientist", "Miami", *RED[:3]), cured=["blue", "yellow", "black"])
    player = seated("montecarlo", N=1)
    player.hear({1: [Action(action) for action in ("drive to Atlanta", "cure red", "pass", "pass")]})
    note = single(NOTE)
    assert Action(player.choose(game.state, note)) == Action("drive to Atlanta")
    assert note["value"] > 4 * 150


def test_montecarlo_moves_no_other_pawn_as_the_dispatcher():
    game, menu = position(seat("dispatcher", "Paris"), seat(), stations=["Atlanta", "Lima"]), single(MENU)[0]
    fill_short_menu(game.state._packed[0], menu, True)
    assert members(menu["kinds"]) == [DRIVE]


def test_montecarlo_takes_a_shuttle_flight_only_if_it_may():
    game = game_with(seat("medic"), stations=["Atlanta", "Delhi"], cubes={"Delhi": 3}, actions_left=2)
    assert turn(seated("montecarlo", rollout="turn"), game) == ["shuttle flight to Delhi", "treat black"]
    grounded = turn(seated("montecarlo", rollout="turn", shuttle_flights=False), game)
    assert [Action(action).kind for action in grounded] == ["drive", "drive"]


def test_a_teammate_whose_advice_was_followed_is_trusted_with_worse_advice():
    game, idle = game_with(cubes={"Atlanta": 3}), ["pass"] * 4
    # No tactic of its own would spend a card that it is collecting.
    far = game_with(seat("scientist", "Atlanta", "Cairo"), cubes={"Cairo": 3, "Riyadh": 3, "Baghdad": 3})
    good = ["direct flight to Cairo", "treat black", "drive to Baghdad", "treat black"]
    player = seated("combined", trust_step=100)
    assert turn(player, game, {1: idle}) != idle
    assert turn(player, far, {1: good}) == good
    assert turn(player, game, {1: idle}) == idle


def test_a_plan_is_dropped_when_the_position_is_not_the_one_foreseen():
    player, game = seated("combined"), game_with(cubes={"Atlanta": 3})
    assert Action(player.choose(game.state, single(NOTE))) == Action("treat blue")
    other = game_with(seat("scientist", "Atlanta", *RED[:3]), cubes={"Atlanta": 2}, actions_left=3)
    assert Action(player.choose(other.state, single(NOTE))) == Action("cure red")


def test_a_discard_is_of_a_cured_colour_or_else_of_the_shortest():
    for cured, card in (([], "Lima"), (["blue"], "Chicago")):
        hand = [*BLUE[1:4], *BLACK[:2], "Lima"]
        game = position(seat("medic", "Paris", *hand), cured=cured, actions_left=1, rules="rhea")
        game.apply("pass")
        assert Action(seated("dummy").choose(game.state, single(NOTE))) == Action(f"discard {card}")


def test_the_card_bound_is_that_of_the_authors_own_board():
    """His Board class, driven the same way, won 4,000, 3,956 and 2,784 of 4,000 deals."""
    rules = {"name": "teams", "cube_limit": None, "outbreak_limit": None}
    for players, rate, margin in ((2, 1, 0.003), (3, 0.989, 0.012), (4, 0.696, 0.05)):
        games = Match.from_config({"rules": rules, "players": players, "agent": "stationary"}).play(SEEDS)
        assert set(games["outcome"].to_pylist()) <= {"won", "deck"}
        assert games["won"].to_numpy().mean() == pytest.approx(rate, abs=margin)


def test_each_step_up_the_ladder_wins_more():
    wins = []
    for agent in ("dummy", "simple", "base_tactic", "lookahead", "combined"):
        match = Match.from_config({"rules": "teams", "players": 3, "agent": agent})
        wins.append(Referee(match.setting, match.agents).count_wins(SEEDS))
    assert wins == sorted(set(wins))


def mixed(rules):
    team = ["utility", "combined", "montecarlo", "random"]
    return Match.from_config(
        {"rules": rules, "team": team, "roles": "random", "suggestions": True}
    ).cheapened()


@pytest.mark.parametrize("rules", PRESETS)
def test_a_mixed_team_with_suggestions_plays_the_same_in_both_loops(rules):
    match = mixed(rules)
    referee = Referee(match.setting, match.agents, suggestions=True)
    games = match.play(range(8))
    assert [referee.play_from_python(seed)["action"].tolist() for seed in range(8)] == games[
        "actions"
    ].to_pylist()
    assert referee.count_wins(range(8)) == sum(games["won"].to_pylist())
    assert games["actions"] != Match(match.setting, match.agents).play(range(8))["actions"]


def test_advised_games_are_as_recorded():
    """The playthroughs have no suggestions. If this changes, raise the version of the agent that did."""
    assert fingerprint(mixed("teams"), mixed("utility")) == "d1ce4f15de7c"
