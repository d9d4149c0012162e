"""What holds for every agent in the catalogue.

A playthrough is one game at a tiny budget, or at one that reaches a deeper search. If it changes, stored
games no longer match the code: raise the version of the agent or the rule that changed, and record it anew
with PANDEMIC_RECORD=1.
"""

import inspect
import os
import random
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from pandemic.agents.agent import Agent
from pandemic.agents.built_in import AGENTS
from pandemic.agents.catalogue import build_agent
from pandemic.matches.match import Match
from pandemic.matches.referee import Referee
from pandemic.positions.scenario import EPIDEMIC, parse_scenario
from pandemic.positions.setting import Setting
from pandemic.rules import PRESETS
from tests.pandemic.situations import BLACK, BLUE, RED, YELLOW, end_turn, seat

PLAYTHROUGHS = Path(__file__).parent / "playthroughs"


def home(agent):
    """A report's agents lie in a folder named after its preset. Any other agent plays the official rules."""
    folder = AGENTS[agent].partition(".")[0]
    return folder if folder in PRESETS else "official"


def cheap(agent, rules, **keys):
    return Match.from_config({"rules": rules, "agent": agent, **keys}).cheapened()


def playthrough(match, values=False):
    decisions = match.play_traced([1])[1].to_pylist()
    game, turns = match.game(1), {}
    lines = [*(f"{key}={value}" for key, value in match.parameters().items()), "", str(game), ""]
    for decision in decisions:
        action, value = decision["action"], decision["value"]
        told = f"{action} [{value:.6g}]" if values and value is not None else action
        turns.setdefault(f"turn {game.state.turn}, seat {game.state.active}", []).append(told)
        game.apply(action)
    lines += [f"{turn}: {'; '.join(actions)}" for turn, actions in turns.items()]
    return "\n".join([f"cell {match.id} {match.versions()}", *lines, "", str(game), ""])


@pytest.mark.parametrize("agent", AGENTS)
def test_the_playthrough_is_as_recorded(agent):
    match = Match.from_config({"rules": home(agent), "agent": agent})
    texts = {agent: playthrough(match.cheapened())}
    for deep in match.deep_agents():  # with values, as a small change to a search seldom changes a move
        texts[f"{agent}_deep"] = playthrough(replace(match, agents=(deep,)), values=True)
    for name, played in texts.items():
        path = PLAYTHROUGHS / f"{name}.txt"
        if os.environ.get("PANDEMIC_RECORD"):
            path.write_text(played)
        assert played == path.read_text()
    assert {path.stem for path in PLAYTHROUGHS.glob(f"{agent}_deep.txt")} <= texts.keys()


@pytest.mark.parametrize("agent", AGENTS)
def test_an_agent_plays_legally_under_every_preset(agent):
    for rules in PRESETS:
        for players in (2, 3, 4):
            games = cheap(agent, rules, players=players, roles="random", epidemics=2 * players - 2).play(
                range(4)
            )
            assert set(games["outcome"].to_pylist()) <= {"won", "outbreaks", "cubes", "deck"}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_game_depends_on_its_seed_alone_and_not_on_the_loop(agent):
    match = cheap(agent, home(agent))
    together = match.play([3, 4, 5]).drop_columns(["cpu_seconds", "wall_seconds"]).to_pylist()
    assert match.play([5]).drop_columns(["cpu_seconds", "wall_seconds"]).to_pylist() == together[2:]
    notes = Referee(match.setting, match.agents).play_from_python(4)
    assert notes["action"].tolist() == together[1]["actions"]


def hidden_twins(rules):
    """Two set-ups whose decks differ from the second turn's cards on, as does a hand that the rules hide."""
    cities = [city for colours in zip(BLUE, YELLOW, BLACK, RED, strict=True) for city in colours]
    cards, infections = [*cities[6:10], EPIDEMIC, *cities[10:17]], cities[9:]  # few, so that games are short
    for step in (1, -1):
        deck, hand = cards[:2] + cards[2:][::step], cities[4:6]
        if step == -1 and PRESETS[rules].rules.hidden_hands:
            deck[2], hand[0] = hand[0], deck[2]
        players = [seat("medic", "Atlanta", *cities[:2]), seat("scientist", "Atlanta", *cities[2:4])]
        yield parse_scenario(
            {
                "players": [*players, seat("operations_expert", "Atlanta", *hand)],
                "cubes": dict.fromkeys(cities[:9], 2),
                "infection_discard": cities[:9],
                "cured": ["yellow", "black", "red"],
                "epidemics_drawn": 3,
                "player_discard": cities[17:],
                "piles": [{"cards": len(cards) + len(PRESETS[rules].rules.events), "epidemics": 1}],
                "player_order": deck,
                "infection_order": infections[:2] + infections[2:][::step],
            }
        )


def assert_blind(agent, rules):
    """The referee plays both twins on one seed. Until a seat sees a difference, no choice may show one."""
    games, decisions = [], []
    for twin in hidden_twins(rules):
        match = Match(Setting.from_config({"rules": rules, "setups": twin}), (agent,))
        games.append(match.game(0))
        decisions.append(match.play_traced([0])[1].select(["action", "value"]).to_pylist())
    for one, other in zip(*decisions, strict=False):
        if games[0].state != games[1].state:
            break
        assert one == other, "a choice depends on hidden cards"
        for game in games:
            game.apply(one["action"])
    assert games[0].state != games[1].state
    assert games[0].state.turn >= 2, "a position holds hidden cards"


@pytest.mark.parametrize("agent", AGENTS)
def test_the_hidden_order_never_changes_a_choice(agent):
    for rules in {home(agent), "utility"}:
        assert_blind(build_agent(agent, "agent").capped(), rules)


@pytest.mark.parametrize("rules", ["official", "utility"])
def test_the_hidden_order_changes_no_choice_of_a_champion_that_models_its_partners(rules):
    assert_blind(build_agent({"name": "champion", "partners": "unknown", "budget": 4000}, "agent"), rules)


@dataclass(frozen=True)
class Cheat(Agent):
    """Reads the referee's game, and moves by the cards that it would draw."""

    name, compiled = "cheat", False

    def player(self, setting):
        return self

    def start(self, stream):
        pass

    def choose(self, state, note):
        future = end_turn(inspect.currentframe().f_back.f_locals["game"].copy())
        return random.Random(str(future)).choice(state.legal_actions())


@pytest.mark.parametrize("rules", ["official", "utility"])
def test_an_agent_that_sees_the_hidden_order_is_caught(rules):
    with pytest.raises(AssertionError, match="a choice depends on hidden cards"):
        assert_blind(Cheat(), rules)
