"""The champion beside other agents: what it assumes, what it learns, and its suggestions."""

import random

import numpy as np
import pytest

from pandemic import Action, Game, IllegalAction, InputError, make_agent
from pandemic.agents.champion.agent import Champion, ChampionPlayer, _briefed, _rank_lines
from pandemic.agents.champion.impressions import SCRIPTED
from pandemic.agents.champion.lookahead import CHOICE
from pandemic.agents.learned.partner_inputs import WHOLE
from pandemic.interface.game import record_of
from pandemic.kernels.jit import kernel
from pandemic.kernels.native import single
from pandemic.kernels.rng import RNG
from pandemic.matches.match import Match
from pandemic.positions.scenario import parse_scenario
from pandemic.table.partners import Partners
from pandemic.table.person import Person
from pandemic.table.progress import Progress
from pandemic.table.table import Table
from sweeps.play.seating import seating
from tests.pandemic.situations import BLUE, position, seat

KINDS = (*SCRIPTED, "careful", "other")
QUICK = {"name": "champion", "budget": 200}
THREE_CURES = ["yellow", "black", "red"]


def beside(partner, champion=QUICK, **keys):
    return Match.from_config({"team": [champion, partner], "epidemics": 4, **keys})


def assumed(match):
    return [agent.partners for agent in match.agents if isinstance(agent, Champion)]


def test_it_assumes_unknown_partners_beside_other_agents_and_people():
    assert assumed(Match.from_config({"agent": "champion"})) == ["self"]
    assert assumed(beside("champion")) == ["self", "self"]
    assert assumed(beside("hpa")) == ["unknown"]
    assert assumed(beside("hpa", QUICK | {"partners": "Course Example"})) == ["course_example"]
    assert assumed(seating(["players=2"])[0]) == ["unknown", "unknown"]
    assert assumed(seating(["team=[you,champion]", "agent.partners=self"])[0]) == ["self"]
    with pytest.raises(InputError, match="did you mean 'hpa'"):
        beside("hpa", QUICK | {"partners": "hpaa"})


def test_each_assumption_is_a_cell_of_its_own():
    ids = [
        beside("hpa", QUICK | {"partners": one}).id for one in ("self", "hpa", "unknown", None, "champion")
    ]
    assert len(set(ids[:3])) == 3 and ids[3] == ids[2] and ids[4] == ids[0]


@pytest.mark.parametrize(
    ("partner", "kind"),
    [*((name, name) for name in SCRIPTED), (QUICK | {"partners": "self"}, "careful"), ("random", "other")],
)
def test_it_learns_who_its_partner_is(partner, kind):
    referee, believed = beside(partner, QUICK | {"partners": "unknown"}).referee(), np.zeros(len(KINDS))
    for seed in range(20):
        referee.play_from_python(seed)
        believed += referee.players[0].partners["kinds"][0, 1] / WHOLE / 20
    assert believed[KINDS.index(kind)] > (0.6 if kind == "careful" else 0.7)  # No policy gives that one away.


@pytest.mark.parametrize(
    ("partner", "told", "least", "most"),
    [
        (QUICK | {"partners": "self"}, "unknown", 17, 20),
        ("random", "unknown", 0, 1),
        ("dynamic", "unknown", 0, 1),
        ("utility", "utility", 0, 0),
    ],
)
def test_it_takes_only_an_unknown_and_careful_partner_for_a_champion(partner, told, least, most):
    referee, trusted = beside(partner, QUICK | {"partners": told}, epidemics=5).referee(), 0
    for seed in range(20):
        referee.play_from_python(seed)
        trusted += not referee.players[0].partners["are_present"][0]
    assert least <= trusted <= most


@kernel
def _race(brains, states, rngs, choices):
    _rank_lines(
        brains[0], _briefed(brains[0], states[0].decider, 2).evaluation, states[0], rngs[0], choices[0]
    )


def test_a_future_goes_on_past_the_turn_of_a_partner_of_no_known_kind():
    """The turns after it add their surprises to the lines' scores."""
    game = Game(players=2, epidemics=6)
    champion = Champion(partners="unknown")
    (brain, _memory), choice, rng = champion._brain(2, 0), single(CHOICE), single(RNG)
    brain["impressions"]["seats"]["kinds"] = np.arange(len(KINDS)) == KINDS.index("other")
    _race(brain, record_of(game.state), rng, choice)
    assert choice["candidates"]["surprises"][0, :, 2:].any()


@pytest.mark.parametrize("rules", ["official", "utility"])
def test_it_plays_the_same_game_in_both_loops_and_at_a_table(rules):
    """Each shows it the partner's moves in its own way, and no game may leave an impression on the next."""
    match = beside("hpa", rules=rules, players=2)
    for seed, course in enumerate(match.courses(range(6))):
        table = Table(match, seed, [])
        partners = Partners(table, [0, 1], plans=False)
        while table.question:
            partners.reply(table.question).give(table)
        assert [decision["action"] for decision in table.progress.decisions] == list(course["actions"])
        assert match.referee().play_from_python(seed)["action"].tolist() == list(course["actions"])


def test_a_persons_event_in_another_seats_turn_is_not_held_against_that_seat(monkeypatch):
    players = [seat("medic"), seat("scientist", "Paris", "Airlift"), seat("researcher")]
    match = Match.from_config(
        {"team": ["hpa", "random", QUICK], "setups": parse_scenario({"players": players})}
    )
    drive, airlift = Action("drive to Miami"), Action("airlift seat 1 to Lima")
    decisions = [{"action": int(airlift), "seat": 1}, {"action": int(drive), "seat": 0}]
    table = Table(match, 0, [Person("ann", (1,))], Progress(decisions=decisions, firm=2))
    watched = []
    monkeypatch.setattr(ChampionPlayer, "watch", lambda _, view, action: watched.append(action))
    Partners(table, [0, 2], plans=False).reply(table.question)
    assert watched == [drive]


def test_a_made_champion_learns_from_what_it_watches_and_forgets_it_in_a_new_game():
    match, champion = beside("baseline"), make_agent("champion", budget=200, partners="unknown")
    chances = champion._asker.player.partners["kinds"][0, 1]
    game, actions = match.game(1), match.courses([1])[0]["actions"]
    for action in actions:
        if game.state.turn >= 9 and game.state.decider == 0:
            break
        if game.state.decider == 0:
            champion.choose(game.state, 0)
        champion.watch(game.state, action)
        game.apply(action)
    for _ in range(2):
        champion.choose(game.state, 0)
    assert chances[KINDS.index("baseline")] > 0.9 * WHOLE
    champion.choose(position().state, 0)
    assert chances[KINDS.index("baseline")] == round(0.1 * WHOLE)
    with pytest.raises(IllegalAction):
        champion.watch(position().state, "cure blue")


def test_it_does_not_count_on_a_partner_who_never_takes_a_cure_to_a_station():
    """The Scientist can win by driving to Atlanta. `baseline` wins only if the Medic builds here."""
    game = position(
        seat("medic", "Chicago", "Chicago"),
        seat("scientist", "Chicago", "Paris", "Essen", "Milan", "Madrid"),
        cured=THREE_CURES,
        cubes={"Los Angeles": 3, "Sydney": 3},
        actions_left=1,
    )
    (line,) = make_agent("champion", partners="baseline").advise(game.state, 1)
    assert line.actions[0].kind == "build"


def test_a_made_champion_watches_a_partner_whose_hand_it_cannot_see():
    match = beside("baseline", rules="utility", players=2)
    champion, game = make_agent("champion", budget=200, partners="unknown"), match.game(0)
    for action in match.courses([0])[0]["actions"][:40]:
        champion.watch(game.view(0), action)
        game.apply(action)
    while game.state.decider:
        game.apply(game.legal_actions()[0])
    champion.choose(game.state, 0)
    assert champion._asker.player.partners["kinds"][0, 1].argmax() == KINDS.index("baseline")


@pytest.mark.parametrize("partners", ["self", "unknown"])
def test_it_suggests_a_win(partners):
    game = position(seat("medic", "Chicago", *BLUE[:5]), cured=THREE_CURES, actions_left=2)
    state = game.state
    for action in make_agent("champion", partners=partners).suggest(state, 1, random.Random(0)):
        state.apply(action)
    assert state.outcome == "won"


def test_it_takes_a_suggestion_that_beats_its_own_line_and_no_other():
    """A beam of one line with a plain heuristic does not find the station that is three drives away."""
    hand = [card for card in BLUE if card not in ("Atlanta", "Paris")][:5]
    game = position(seat("medic", "Santiago", *hand), cured=THREE_CURES, stations=["Miami"])
    winning = ["drive to Lima", "drive to Bogota", "drive to Miami", "cure blue"]

    def outcome(suggestion, **parameters):
        champion, state = make_agent("champion", **parameters), game.state
        champion.hear({1: suggestion})
        while state.waiting == "action":
            state.apply(champion.choose(state, 0))
        return state.outcome

    blind = {"budget": 1, "heuristic": "win_loss"}
    assert [outcome(one, **blind) for one in ([], winning, winning[:3])] == [None, "won", "won"]
    game.apply("drive to Lima")
    game.apply("drive to Bogota")
    assert outcome(["pass"]) == outcome([Action("cure blue"), "drive to Lima"]) == "won"


def test_a_cells_versions_have_one_order_and_both_sets_of_weights():
    """A fingerprint hashes them in their order, which must be the same in every process."""
    versions = beside({"name": "heuristic_uct", "heuristic": "learned"}).versions()
    modelled = [name.removeprefix("agent.") for name in versions if name.removeprefix("agent.") in SCRIPTED]
    assert modelled == list(SCRIPTED) and versions["learned"] != versions["learned.partners"]


def test_suggestions_change_only_the_ids_of_cells_that_have_them():
    assert "suggestions.champion" in beside("combined", suggestions=True).versions()
    assert "suggestions.champion" not in beside("combined").versions()
