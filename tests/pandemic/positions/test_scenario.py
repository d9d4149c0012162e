import shutil

import numpy as np
import pytest

from pandemic import Game, InputError
from pandemic.interface.game import Player
from pandemic.matches.match import Match
from pandemic.positions.setup_files import TESTBED
from tests.pandemic.situations import BLUE, end_turn, seat
from tests.paths import RELEASED

SAMPLE = RELEASED / "scenario_1.yaml"


def test_a_format_1_file_opens_whole():
    game = Game(scenario=SAMPLE)
    state = game.state
    assert state.players == (
        Player("contingency_planner", "Sao Paulo", ("Essen", "Paris", "Airlift"), 0, "Forecast"),
        Player("operations_expert", "Atlanta", ("Lima",), 0, None),
    )
    assert (state.active, state.turn, state.actions_left, state.outbreaks) == (1, 5, 3, 2)
    assert (state.stations, state.cured, state.epidemics_drawn) == (("Atlanta", "Sao Paulo"), ("red",), 1)
    assert state.cubes == {"Paris": {"blue": 2}, "Miami": {"blue": 1, "yellow": 3}}
    assert (state.piles, len(state.player_discard)) == (((2, 0), *[(10, 1)] * 4), 9)
    assert (state.infection_stacks[0], len(state.infection_stacks[1])) == (("Miami", "Moscow"), 44)
    assert "operations_flight" not in {action.kind for action in game.legal_actions()}
    after = end_turn(game)
    assert (after.players[1].hand, after.cubes) == (("London", "Madrid", "Lima"), state.cubes)


def test_a_file_as_people_type_it_is_the_same_cell(tmp_path):
    text = (
        SAMPLE.read_text()
        .replace("city: Sao Paulo", "city: São Paulo")
        .replace(", Sao Paulo]", ", sao paulo]")
    )
    text = text.replace("operations_expert", "Operations Expert").replace("[Paris, Essen,", "[ESSEN, Paris,")
    (tmp_path / "typed.yml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (
        Match.from_config({"setups": tmp_path / "typed.yml"}).id == Match.from_config({"setups": SAMPLE}).id
    )


def test_the_piles_follow_from_the_cards_that_are_out():
    players = [seat("medic", "Atlanta", *BLUE[:6]), seat("scientist", "Atlanta", *BLUE[6:11])]
    assert Game(scenario={"players": players, "epidemics_drawn": 1}).state.piles == ((9, 0), *[(12, 1)] * 3)
    assert Game(scenario={"players": players}).state.piles == ((10, 1), *[(12, 1)] * 3)


def test_the_seed_shuffles_what_the_file_leaves_open():
    scenario = {"players": [seat("medic"), seat()], "player_order": ["Lima"]}
    hands = {end_turn(Game(scenario=scenario, seed=seed)).players[0].hand for seed in range(10)}
    assert len(hands) > 5 and all("Lima" in hand for hand in hands)


def test_seeds_go_round_a_folder_of_set_ups(tmp_path):
    for name, file in zip(("b.yaml", "a.yml"), TESTBED.glob("*.yaml"), strict=False):
        shutil.copy(file, tmp_path / name)
    assert Match.from_config({"rules": "rhea", "setups": tmp_path}).play([0, 1, 2])["setup"].to_pylist() == [
        "a",
        "b",
        "a",
    ]


def test_seats_and_decks_can_be_reshuffled():
    def seen(reshuffle):
        match = Match.from_config({"setups": SAMPLE, "reshuffle": reshuffle})
        ends = [end_turn(match.game(seed)) for seed in range(12)]
        return len({end.players[0].role for end in ends}), len({end.unseen_cards for end in ends}) > 1

    assert [seen(word) for word in ("nothing", "seats", "decks", "both")] == [
        (1, False),
        (2, False),
        (1, True),
        (2, True),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format: 1", "format: 2", "has format 2"),
        ("[Lima]", "[Paris]", "Paris stands 2 times"),
        ("[Lima]", "[Limo]", "did you mean 'Lima'"),
        ("Paris: 2", "Paris: 4", "cubes.Paris must be between 0 and 3"),
        ("Paris: 2", "Paris: 2\n  paris: 1", "Paris .blue. stands 2 times"),
        ("operations_expert", "pilot", "unknown players.role 'pilot'"),
        ("role: operations_expert", "role: contingency planner", "2 times in the roles"),
        ("outbreaks: 2", "outbreaks: 8", "already lost"),
        ("outbreaks: 2", "outbrakes: 2", "did you mean 'outbreaks'"),
        ("active: 1", "active: 2", "seats are 0 to 1"),
        ("{cards: 2,", "{cards: 3,", "must hold the 42 cards"),
        ("[Madrid, London]", "[Madrid, Epidemic]", "card 2 of player_order"),
        ("[Moscow, Miami]", "[Moscow, Lima]", "card 2 of infection_order"),
        ("epidemics_drawn: 1", "epidemics_drawn: 6", "only 5"),
    ],
)
def test_an_impossible_file_is_refused_with_its_name_and_the_cause(tmp_path, old, new, cause):
    (tmp_path / "bad.yaml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"bad\.yaml: .*{cause}"):
        Game(scenario=tmp_path / "bad.yaml")


def test_a_card_must_be_in_play_under_the_rules():
    with pytest.raises(InputError, match="Airlift is not in play"):
        Game("rhea", scenario=SAMPLE)


SAID = """\
Players:
  - Role: Ops Expert
    City: Washington DC
    Hand: Ho Chi Minh, Mexico, Quiet Night
  - role: Quarantine
    hand:
  - Medic
Active: Medic
Actions left: 3
Outbreaks: 2
cured: blue
stations: {New York City, Saint Petersburg}
infection_discard: none
"""


def test_names_and_lists_as_people_write_them(tmp_path):
    (tmp_path / "said.yaml").write_text(SAID)
    state = Game(scenario=tmp_path / "said.yaml").state
    assert state.players == (
        Player(
            "operations_expert", "Washington", ("Mexico City", "Ho Chi Minh City", "One Quiet Night"), 0, None
        ),
        Player("quarantine_specialist", "Atlanta", (), 0, None),
        Player("medic", "Atlanta", (), 0, None),
    )
    assert (state.active, state.actions_left, state.outbreaks, state.cured) == (2, 3, 2, ("blue",))
    assert (state.stations, state.infection_discard) == (("New York", "St. Petersburg"), ())


def test_a_set_will_do_only_where_the_order_means_nothing():
    players = [
        {"role": "medic", "hand": {"Paris", "Essen"}},
        {"role": "scientist", "hand": np.array(["Lima"])},
    ]
    game = Game({"name": "official", "events": {"forecast", "airlift"}}, scenario={"players": players})
    assert [player.hand for player in game.state.players] == [("Essen", "Paris"), ("Lima",)]
    with pytest.raises(InputError, match="order of player_order matters"):
        Game(scenario={"players": players, "player_order": {"Cairo", "Tokyo"}})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "hand:\n",
            "hand:\n    - Lima\n    - LA\n",
            "line 8: seat 1: unknown card .* 'LA'; choose from Atlanta, ",
        ),
        ("Washington DC", "San", "line 3: seat 0: unknown city .* 'San'; choose from"),
        ("hand:\n", "hand: Mexico\n", "line 6: seat 1: .* 2 times in hand of seat 0 and hand of seat 1"),
        ("hand:\n", "cards: []\n", "line 6: seat 1: unknown key"),
        ("- Medic", "- Ops", "line 8: unknown active .Medic.; choose from"),
        ("Quiet Night", "Forecast", "line 4: seat 0: the card Forecast is not in play"),
        ("Outbreaks: 2", "Outbreaks: 9", "line 10: outbreaks is 9"),
        ("Outbreaks: 2", "Outbreaks: 2\noutbreaks: 3", "line 10: outbreaks is set twice"),
        ("cured: blue", "cubes:\n  Lima: 1\n  Paris: 4", "line 13: cubes.Paris must be"),
    ],
)
def test_an_error_names_the_line_and_the_seat(tmp_path, old, new, message):
    (tmp_path / "bad.yaml").write_text(SAID.replace(old, new))
    with pytest.raises(InputError, match=rf"bad\.yaml: {message}"):
        Game("uct", scenario=tmp_path / "bad.yaml")
