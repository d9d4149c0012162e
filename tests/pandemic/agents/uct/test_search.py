"""Searches with answers known beforehand."""

import math

import pytest

from tests.pandemic.seating import decide, seated
from tests.pandemic.situations import BLUE, YELLOW, position, seat

THREE_CURED = ["yellow", "black", "red"]


def play_turn(player, game):
    actions, turn = [], game.state.turn
    while not game.over and game.state.turn == turn:
        actions.append(decide(player, game)[0])
        game.apply(actions[-1])
    return actions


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
