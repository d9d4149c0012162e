"""What holds for every agent in the catalogue.

A playthrough is one game at a tiny budget. If it changes, stored games no longer match the code: raise the
version of the agent or the rule that changed, and record it anew with PANDEMIC_RECORD=1.
"""

import os
from pathlib import Path

import pytest

from pandemic import Action
from pandemic.agents.catalogue import AGENTS
from pandemic.engine.loop import NOTE, player_stream
from pandemic.interface.game import resume_game
from pandemic.kernels.native import duplicate, single
from pandemic.matches.match import Match
from pandemic.matches.referee import Referee
from pandemic.rules import PRESETS

PLAYTHROUGHS = Path(__file__).parent / "playthroughs"


def home(agent):
    """A report's agents lie in a folder named after its preset. Any other agent plays the official rules."""
    folder = AGENTS[agent].partition(".")[0]
    return folder if folder in PRESETS else "official"


def cheap(agent, rules, **keys):
    return Match.from_config({"rules": rules, "agent": agent, **keys}).cheapened()


def playthrough(match):
    (row,) = match.play([1]).to_pylist()
    game, turns = match.game(1), {}
    lines = [*(f"{key}={value}" for key, value in match.parameters().items()), "", str(game), ""]
    for action in map(Action, row["actions"]):
        turns.setdefault(f"turn {game.state.turn}, seat {game.state.active}", []).append(str(action))
        game.apply(action)
    lines += [f"{turn}: {'; '.join(actions)}" for turn, actions in turns.items()]
    return "\n".join([f"cell {match.id} {match.versions()}", *lines, "", str(game), ""])


@pytest.mark.parametrize("agent", AGENTS)
def test_the_playthrough_is_as_recorded(agent):
    path, played = PLAYTHROUGHS / f"{agent}.txt", playthrough(cheap(agent, home(agent)))
    if os.environ.get("PANDEMIC_RECORD"):
        path.write_text(played)
    assert played == path.read_text()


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
    together = match.play([3, 4, 5]).drop_columns("cpu_seconds").to_pylist()
    assert match.play([5]).drop_columns("cpu_seconds").to_pylist() == together[2:]
    notes = Referee(match.setting, match.agents).play_from_python(4)
    assert notes["action"].tolist() == together[1]["actions"]


@pytest.mark.parametrize("agent", AGENTS)
def test_the_hidden_order_never_changes_a_choice(agent):
    match = cheap(agent, home(agent))
    game, player = match.game(2), match.agents[0].player(match.setting)
    diverged = False
    while not game.over:
        deal = duplicate(game._deal)
        deal["keys"] = deal["keys"] ^ 0x3FFFFFC0  # every deck in reverse
        twin, choices = resume_game(duplicate(game._packed), deal), []
        if match.setting.rules.hidden_hands:
            swap_a_hidden_card(twin)
        for one in (game, twin):
            player.start(player_stream(one.state.turn, 0))
            choices.append(player.choose(one.state, single(NOTE)))
            one.apply(choices[-1])
        assert choices[0] == choices[1]
        diverged |= game.state != twin.state
    assert diverged


def swap_a_hidden_card(game):
    state = game._packed[0]
    other = (state["decider"] + 1) % state["players"]
    hand, deck = int(state["hands"][other]), int(state["unseen"])
    if hand and deck:
        swapped = (hand & -hand) | (deck & -deck)
        state["hands"][other] ^= swapped
        state["unseen"] ^= swapped
