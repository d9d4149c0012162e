"""Searches and heuristics with answers known beforehand."""

import math
from collections import Counter

import numpy as np
import pytest

from pandemic import Action
from pandemic.agents.catalogue import build_agent
from pandemic.agents.common.tree import portable_log
from pandemic.agents.heuristics.evaluation import evaluate
from pandemic.engine.loop import NOTE, player_stream
from pandemic.kernels.native import single
from pandemic.positions.setting import Setting
from tests.pandemic.situations import BLUE, RED, YELLOW, position, seat

THREE_CURED = ["yellow", "black", "red"]


def seated(name, seed=0, **parameters):
    player = build_agent({"name": name, **parameters}, "agent").player(Setting.from_config({"rules": "uct"}))
    player.start(player_stream(seed, 0))
    return player


def decide(player, game):
    note = single(NOTE)
    return str(Action(player.choose(game.state, note))), note[0]


def play_turn(player, game):
    actions, turn = [], game.state.turn
    while not game.over and game.state.turn == turn:
        actions.append(decide(player, game)[0])
        game.apply(actions[-1])
    return actions


def value(game, heuristic, **parameters):
    agent = build_agent({"name": "heuristic_uct", "heuristic": heuristic, **parameters}, "agent")
    return evaluate(agent.evaluation(agent.heuristic), game.state._packed[0])


def test_subgoals_and_win_loss():
    game = position(seat("scientist", "Atlanta", *BLUE[:4]), cured=THREE_CURED)
    assert (value(game, "subgoals"), value(game, "win_loss")) == (0.75, 0)
    game.apply("cure blue")
    assert (value(game, "subgoals"), value(game, "win_loss")) == (1, 1)


@pytest.mark.parametrize(("city", "bonus"), [("Atlanta", 0.05), ("Miami", 0.025), ("Paris", 0)])
def test_preconditions(city, bonus):
    game = position(
        seat("medic", "Atlanta", *RED[:2]), seat("scientist", city, *BLUE[:5], "Tokyo"), cured=["black"]
    )
    assert value(game, "preconditions") == pytest.approx(0.25 + 0.15 + bonus + 0.15 * 2 / 5)


def test_loss_proximity_ignores_the_cubes_as_run():
    game = position(outbreaks=2, cubes=dict.fromkeys(BLUE[:5], 2))
    assert value(game, "loss_proximity") == 0.75
    assert value(game, "loss_proximity", variant="as_printed") == pytest.approx(1 - 10 / 25)


def test_informed_loss_counts_only_full_cities_as_run():
    keys = {"cubes": {"Lima": 3, "Santiago": 3, "Osaka": 3, "Paris": 2}, "infection_discard": ["Osaka"]}
    early, late = position(**keys), position(epidemics_drawn=4, **keys)
    assert [value(game, "informed_loss") for game in (early, late)] == pytest.approx([1 - 3 / 12, 1 - 2 / 12])
    printed = [value(game, "informed_loss", variant="as_printed") for game in (early, late)]
    assert printed == pytest.approx([1 - (3 + 1 + 0.5) / 12, 1 - (3 + 0.5 + 0.5) / 12])


def test_a_compound_weighs_its_first_heuristic_and_constants_can_change():
    game = position(cured=["red"], outbreaks=4)
    assert value(game, "subgoals+loss_proximity", weight=0.75, constants={"cure": 0.2}) == pytest.approx(
        0.275
    )


@pytest.mark.parametrize(
    "agent",
    [
        {"name": "heuristic_uct"},
        {"name": "heuristic_uct", "heuristic": "win_loss", "K": 1},
        {"name": "mcts", "heuristic": "win_loss"},
        {"name": "mcts", "rollout": "greedy", "N": 300},
    ],
)
def test_a_win_three_actions_away_is_found(agent):
    game = position(
        seat("scientist", "Montreal", *BLUE[2:6]),
        rules="uct",
        cured=THREE_CURED,
        actions_left=3,
        outbreaks=7,
        cubes=dict.fromkeys(YELLOW[:8], 3),
        infection_stacks=[YELLOW[:8]],
        infection_order=[],
    )
    actions = play_turn(seated(**agent), game)
    assert (actions[1:], game.state.outcome) == (["drive to Atlanta", "cure blue"], "won")


def test_the_researcher_builds_flies_and_hands_over_the_missing_cards():
    """After section 4.5.4 of Neill's thesis: the Grant is the only way to reach the others in time."""
    players = (
        seat("researcher", "Santiago", "Paris", "Osaka"),
        seat("scientist", "Cairo", "Essen", "Milan", "London", "Government Grant"),
        seat("medic", "Riyadh", "Seoul", "Tokyo", "Taipei", "Manila"),
    )
    game = position(*players, rules="uct", stations=["Cairo"], draws=["Lagos", "Delhi"])
    assert play_turn(seated("heuristic_uct", N=50_000), game) == [
        "government grant Santiago",
        "shuttle flight to Cairo",
        "give Paris to seat 1",
        "drive to Riyadh",
        "give Osaka to seat 2",
    ]


def test_a_certain_loss_is_treated_away():
    keys = {"outbreaks": 7, "cubes": {"Chicago": 3, "Miami": 3}, "infection_stacks": [["Miami", "Osaka"]]}
    game = position(rules="uct", actions_left=2, epidemics_drawn=4, infection_order=[], **keys)
    assert play_turn(seated("heuristic_uct"), game) == ["drive to Miami", "treat yellow"]


def test_expectimax_averages_a_chance_node():
    """One of three cards loses, and two are drawn: a third of the futures survive, and are worth 3/4."""
    keys = {"outbreaks": 7, "cubes": {"Paris": 3}, "infection_stacks": [["Paris", "Osaka", "Lima"]]}
    rules = {"name": "uct", "infection_rates": [2] * 7, "events": []}
    game = position(
        seat("scientist", "Santiago"),
        rules=rules,
        actions_left=1,
        cured=THREE_CURED,
        epidemics_drawn=4,
        infection_order=[],
        **keys,
    )
    _, note = decide(seated("heuristic_uct", heuristic="subgoals", K=1000, N=2000), game)
    assert note["value"] == pytest.approx(0.25, abs=0.05)
    assert note["state_value"] == 0.75


def test_ucb1_keeps_its_bonus_in_the_final_choice():
    """Three simulations split two to one over two equal actions, and the rarer has the larger bonus."""
    game = position(seat("scientist", "Santiago"), rules="uct")
    action, note = decide(seated("heuristic_uct", N=3, selection="ucb1"), game)
    assert (action, note["visits"], note["tree_depth"]) == ("pass", 1, 2)
    assert note["confidence"] == pytest.approx(math.sqrt(2 * math.log(3)))
    assert note["excess_visits"] == pytest.approx((1 - 1.5) / 3)
    assert decide(seated("heuristic_uct", N=3), game)[0] == "drive to Lima"


def test_the_random_agent_picks_a_kind_first():
    game, player = position(seat("medic", "Atlanta", "Atlanta", "Paris"), rules="uct"), seated("random")
    chosen = Counter(decide(player, game)[0] for _ in range(4000))
    assert set(chosen) == set(map(str, game.legal_actions()))
    assert [
        chosen[action] / 4000 for action in ("pass", "direct flight to Paris", "drive to Miami")
    ] == pytest.approx([1 / 4, 1 / 4, 1 / 12], abs=0.025)


@pytest.mark.parametrize(("outbreaks", "always"), [(3, True), (4, False)])
def test_the_random_agent_always_cures_on_a_calm_board(outbreaks, always):
    game, player = position(seat("scientist", "Atlanta", *BLUE[:4]), outbreaks=outbreaks), seated("random")
    assert ({decide(player, game)[0] for _ in range(50)} == {"cure blue"}) == always


def test_the_portable_logarithm_is_accurate():
    values = np.arange(1.0, 100_000)
    assert portable_log(values) == pytest.approx(np.log(values), rel=1e-15, abs=1e-15)
