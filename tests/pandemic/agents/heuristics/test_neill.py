import pytest

from pandemic.agents.catalogue import build_agent
from pandemic.agents.heuristics.evaluation import evaluate
from tests.pandemic.situations import BLUE, RED, position, seat


def value(game, heuristic, **parameters):
    agent = build_agent({"name": "heuristic_uct", "heuristic": heuristic, **parameters}, "agent")
    return evaluate(agent.evaluation(agent.heuristic), game.state._packed[0])


def test_subgoals_and_win_loss():
    game = position(seat("scientist", "Atlanta", *BLUE[:4]), cured=["yellow", "black", "red"])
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
