from tests.pandemic.situations import BLUE, YELLOW, cubes, end_turn, legal, play, position, seat


def test_the_scientist_cures_with_four_cards():
    assert not legal(position(seat("scientist", "Atlanta", *BLUE[:3])), "cure")
    state = play(position(seat("scientist", "Atlanta", *BLUE[:4])), "cure blue")
    assert (state.cured, state.players[0].hand) == (("blue",), ())


def test_the_medic_treats_all_cubes_of_a_colour():
    game = position(seat("medic"), cubes={"Atlanta": {"blue": 3, "yellow": 2}})
    assert play(game, "treat blue").cubes == {"Atlanta": {"yellow": 2}}


def test_the_medic_clears_cured_cubes_wherever_he_arrives():
    game = position(seat("medic"), cured=["blue"], cubes={"Chicago": {"blue": 3, "red": 1}, "Paris": 1})
    state = play(game, "drive to Chicago")
    assert (state.cubes, state.actions_left) == ({"Chicago": {"red": 1}, "Paris": {"blue": 1}}, 3)


def test_the_medic_clears_his_city_when_another_player_cures():
    game = position(seat("scientist", "Atlanta", *BLUE[:4]), seat("medic", "Paris"), cubes={"Paris": 3})
    assert play(game, "cure blue").eradicated == ("blue",)


def test_the_medic_clears_cubes_when_others_move_him():
    game = position(
        seat("dispatcher", "Essen", "Airlift"), seat("medic"), cured=["blue"], cubes={"Essen": 1, "Milan": 2}
    )
    assert cubes(play(game, "dispatch seat 1 to Essen"), "blue") == {"Milan": 2}
    assert cubes(play(game, "airlift seat 1 to Milan"), "blue") == {}


def test_the_medic_keeps_cured_cubes_out_of_his_city():
    keys = {"cubes": {"Santiago": 3}, "infections": ["Santiago", "Lima"]}
    assert cubes(end_turn(position(seat("medic", "Lima"), cured=["yellow"], **keys)), "yellow") == {
        "Santiago": 3
    }
    assert cubes(end_turn(position(seat("medic", "Lima"), **keys)), "yellow") == {"Santiago": 3, "Lima": 2}


def test_the_researcher_gives_any_city_card_on_either_turn():
    players = seat("researcher", "Paris", "Lima", "Airlift"), seat("medic", "Paris", "Essen")
    game = position(*players)
    assert legal(game, "give") | legal(game, "take") == {"give Lima to seat 1"}
    game = position(*players, active=1)
    assert legal(game, "give") | legal(game, "take") == {"take Lima from seat 0"}


def test_the_operations_expert_builds_without_a_card():
    state = play(position(seat("operations_expert", "Paris", "Paris")), "build")
    assert (state.stations, state.players[0].hand) == (("Atlanta", "Paris"), ("Paris",))


def test_the_operations_expert_flies_from_a_station_once_a_turn():
    game = position(seat("operations_expert", "Chicago", "Lima", "Cairo"))
    assert not legal(game, "operations_flight")
    play(game, "build")
    assert len(legal(game, "operations_flight")) == 2 * 47
    state = play(game, "operations flight to Tokyo with Lima", "build")
    assert (state.players[0].city, state.players[0].hand) == ("Tokyo", ("Cairo",))
    assert not legal(game, "operations_flight")
    end_turn(game), end_turn(game)
    assert legal(game, "operations_flight")


def test_the_quarantine_specialist_guards_her_city_and_its_neighbours():
    game = position(
        seat("quarantine_specialist", "Lima"), cubes={"Santiago": 3}, infections=["Santiago", "Lima"]
    )
    state = end_turn(game)
    assert (state.cubes, state.outbreaks) == ({"Santiago": {"yellow": 3}}, 0)


def test_the_quarantine_specialist_stops_an_epidemic_and_an_outbreak_from_outside():
    game = position(seat("quarantine_specialist", "Santiago"), draws=["Epidemic"], bottom="Lima")
    assert cubes(end_turn(game), "yellow") == {}
    game = position(seat("quarantine_specialist", "Santiago"), cubes={"Bogota": 3}, infections=["Bogota"])
    assert set(cubes(end_turn(game), "yellow")) == {
        "Bogota",
        "Miami",
        "Mexico City",
        "Sao Paulo",
        "Buenos Aires",
    }


def test_the_dispatcher_moves_another_pawn_with_his_own_cards():
    game = position(
        seat("dispatcher", "Cairo", "Lima", "Paris"),
        seat("medic", "Santiago", "Tokyo"),
        stations=["Osaka", "Essen"],
    )
    assert {action for action in legal(game, "direct_flight") if "seat" in action} == {
        "direct flight seat 1 to Lima",
        "direct flight seat 1 to Paris",
    }
    state = play(
        game, "drive seat 1 to Lima", "charter flight seat 1 to Osaka", "shuttle flight seat 1 to Essen"
    )
    assert [(player.city, player.hand) for player in state.players] == [
        ("Cairo", ("Paris",)),
        ("Essen", ("Tokyo",)),
    ]


def test_the_dispatcher_sends_any_pawn_to_another():
    game = position(seat("dispatcher", "Cairo"), seat("medic", "Lima"), seat("scientist", "Lima"))
    assert legal(game, "dispatch") == {
        "dispatch seat 0 to Lima",
        "dispatch seat 1 to Cairo",
        "dispatch seat 2 to Cairo",
    }


def test_the_dispatcher_cannot_use_the_operations_flight():
    game = position(seat("dispatcher", "Atlanta", "Lima"), seat("operations_expert", "Atlanta", "Cairo"))
    assert not legal(game, "operations_flight")


def test_the_contingency_planner_stores_one_event_outside_the_hand_limit():
    game = position(
        seat("contingency_planner", "Atlanta", *YELLOW[:7]), player_discard=["Airlift", "Forecast", "Paris"]
    )
    assert legal(game, "retrieve") == {"retrieve Airlift", "retrieve Forecast"}
    state = play(game, "retrieve Airlift")
    assert (state.players[0].stored_event, state.waiting, state.actions_left) == ("Airlift", "action", 3)
    assert not legal(game, "retrieve")


def test_a_stored_event_leaves_the_game_when_played():
    game = position(seat("medic"), seat("contingency_planner", stored_event="airlift"))
    state = play(game, "airlift seat 0 to Lima")
    assert (state.players[1].stored_event, state.player_discard) == (None, ())
