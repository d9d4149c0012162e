"""A position that is saved as a scenario comes back as it was."""

import pytest
import yaml

from pandemic import Game
from pandemic.board import CITIES
from pandemic.interface.game import record_of
from pandemic.matches.match import Match
from pandemic.positions.reachable import check_reachable
from pandemic.positions.saving import scenario_text
from pandemic.positions.scenario import parse_scenario
from pandemic.rules import PRESETS

KNOWN = [name for name, member in vars(type(Game().state)).items() if isinstance(member, property)]


@pytest.mark.parametrize("agent", ["random", {"name": "champion", "budget": 100}])
@pytest.mark.parametrize("rules", PRESETS)
def test_the_start_of_every_turn_of_a_game_comes_back(rules, agent):
    match, turns = Match.from_config({"rules": rules, "agent": agent, "epidemics": 6, "roles": "random"}), 0
    for row in match.play(range(5)).to_pylist():
        game, turn = match.game(row["seed"]), 0
        for action in row["actions"]:
            if game.state.waiting == "action" and game.state.turn != turn:
                turn, turns = game.state.turn, turns + 1
                values = yaml.safe_load(scenario_text(record_of(game)[0], match.setting.rules))
                check_reachable(parse_scenario(values), match.setting.rules, 6)
                again = Game(rules, scenario=values)
                for seat in range(match.setting.players):
                    for name in KNOWN:
                        assert getattr(again.view(seat), name) == getattr(game.view(seat), name), name
            game.apply(action)
    assert turns > 20


def test_a_deck_that_two_forecasts_laid_out_can_be_written():
    stacks = [[city] for city in CITIES[:12]]
    values = {"players": [{"role": "contingency_planner"}, {"role": "medic"}], "infection_stacks": stacks}
    assert len(Game(scenario=values | {"player_removed": ["Forecast"]}).state.infection_stacks) == 13
