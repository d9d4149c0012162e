"""`pandemic advise` and `pandemic play`, as a person uses them."""

import io
import re
import shutil
from pathlib import Path

import pytest
import yaml

from analysis import load
from pandemic import Action, Game
from pandemic.agents.champion.agent import Advice, Champion
from pandemic.agents.champion.hints import advice_in_words
from sweeps.workers.compiling import COMPILING
from tests.paths import ROOT

EXAMPLE = ROOT / "examples" / "position.yaml"
POSITION = yaml.safe_load(EXAMPLE.read_text())
QUICK = "agent.budget=20000"


@pytest.fixture
def advise(pandemic, folder):
    def run(*words, **changes):
        (folder / "my table.yaml").write_text(yaml.safe_dump(POSITION | changes))
        return pandemic("advise", "my table.yaml", QUICK, *words)

    return run


def with_seat(number, **changes):
    return {
        "players": [seat | (changes if at == number else {}) for at, seat in enumerate(POSITION["players"])]
    }


def test_the_advice_is_distinct_legal_turns_best_first(advise):
    status, out, err = advise("turns=4")
    assert (status, err.replace(f"{COMPILING}\n", "")) == (0, "")
    chances = [float(chance) for chance in re.findall(r"^\d\. ([\d.]+)% to win", out, re.MULTILINE)]
    assert len(chances) == 4 and chances == sorted(chances, reverse=True) and 0 < chances[-1] < 100
    ends = set()
    for turn in re.split(r"^\d\. .*", out, flags=re.MULTILINE)[1:]:
        state = Game(scenario=EXAMPLE).state
        for action in re.findall(r"seat \d: ([^(\n]+)", turn):
            state.apply(action)
        assert state.actions_left == 0
        ends.add(str(state))
    assert len(ends) == 4
    assert advise("turns=4")[1] == out


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"cubes": {"Paris": 4}}, "cubes.Paris must be between 0 and 3"),
        ({"cubes": {"Parris": 1}}, "did you mean 'Paris'"),
        (with_seat(0, hand=["Lima"]), "Lima stands 2 times"),
        ({"outbreaks": 8}, "already lost"),
        ({"cured": ["red"]}, "red is cured, which takes 4 cards, but player_discard has 1"),
        ({"epidemics_drawn": 3}, "no game of 5 epidemics has drawn 3"),
        ({"actions_left": 0}, "cards come next"),
        ({"outbreaks": 0, "cubes": {"Paris": {"red": 1}}}, "only an outbreak brings"),
        (
            with_seat(
                1, hand=["Essen", "Milan", "Osaka", "Seoul", "Tokyo", "Lagos", "Delhi", "Taipei", "Riyadh"]
            ),
            "limit is 7",
        ),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(advise, changes, cause):
    status, out, err = advise(**changes)
    assert (status, out) == (2, "") and "my table.yaml" in err and cause in err


def test_a_forgotten_infection_deck_gets_a_note(advise):
    status, _, err = advise(infection_stacks=[])
    assert status == 0 and "infection_stacks" in err


def test_only_the_champion_advises(pandemic):
    assert "must be the champion" in pandemic("advise", EXAMPLE, "agent=random")[2]


@pytest.fixture
def sit(pandemic, monkeypatch):
    """Plays as a person who asks for a hint at each prompt, types a slip, and then follows the hint."""

    def run(*words, allow):
        advised, prompts, advise = [], [], Champion.advise

        def remembering(self, state, *arguments, **keys):
            advised[:] = [state, lines := advise(self, state, *arguments, **keys)]
            return lines

        def person(prompt):
            prompts.append(prompt)
            assert len(prompts) < 2000, "the game does not go on"
            if "Y/n" in prompt:
                return allow
            own = len([asked for asked in prompts if "Y/n" not in asked])
            return ["hint", "fly to the moon", None][(own - 1) % 3] or str(advised[1][0].actions[0])

        monkeypatch.setattr(Champion, "advise", remembering)
        monkeypatch.setattr("builtins.input", person)
        return *pandemic("play", "agent.budget=500", *words), prompts

    return run


def test_a_person_plays_a_whole_game_with_hints(sit):
    status, out, _, prompts = sit("seed=3", "players=3", "seat=1", allow="")
    assert status == 0 and "Won: all four" in out and "seed=3" in out
    assert "You are seat 1" in out and "% to win" in out and "unknown action" in out
    assert all(f"seat {seat} draws" in out for seat in range(3)) and "epidemic 1 in" in out
    assert len(prompts) > 60


def test_teammates_play_the_persons_events_only_with_leave(sit, folder):
    players = [
        {"role": "scientist", "city": "Delhi", "hand": ["Essen", "London", "Madrid", "Milan"]},
        {"role": "medic", "hand": ["Airlift"]},
    ]
    (folder / "last.yaml").write_text(
        yaml.safe_dump({"players": players, "cured": ["yellow", "black", "red"]})
    )
    _, out, _, prompts = sit("setups=last.yaml", "seat=1", "seed=0", allow="y")
    assert "would play your card: airlift seat 0" in out and prompts == ["[Y/n] "]
    assert "Turn 2" not in out and "Won" in out
    _, out, _, _ = sit("setups=last.yaml", "seat=1", "seed=0", allow="no")
    assert "seat 0: airlift" not in out.partition("Turn 2")[0] and "Turn 2" in out


def test_hidden_hands_stay_hidden(sit):
    _, out, _, _ = sit("rules=utility", "seed=1", allow="")
    assert "seat 1 draws a card" in out and not re.search(r"seat [123] draws [A-Z]", out)
    assert "Turn 2: seat 1, the Scientist, in Atlanta with 2 hidden cards" in out


def test_an_event_typed_after_the_last_action_is_played_before_the_draws(pandemic, monkeypatch, folder):
    players = [{"role": "medic", "hand": ["Airlift"]}, {"role": "scientist"}]
    (folder / "one.yaml").write_text(yaml.safe_dump({"players": players, "actions_left": 1}))
    monkeypatch.setattr("sys.stdin", io.StringIO("pass; airlift seat 1 to Lima\nquit\n"))
    out = pandemic("play", "setups=one.yaml", "seed=0", "agent.budget=100")[1]
    assert out.index("airlift seat 1 to Lima") < out.index("seat 0 draws")


def test_the_end_of_the_input_leaves_the_game(pandemic, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    status, _, err = pandemic("play", "rules=rhea", "seed=7")
    assert status == 0 and "seed=7" in err
    assert "the seats are 0 to 1" in pandemic("play", "players=2", "seat=2")[2]


def test_a_game_that_is_left_resumes_and_is_stored_and_reviewed(pandemic, monkeypatch):
    def play(typed, *words):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return pandemic("play", *words)

    rules, turn = ("rules=rhea", "rules.hand_limit=null", "players=2", "agent.budget=100"), "pass\n" * 4
    status, _, err = play(f"{turn}drive to Miami\nquit\n", *rules, "seed=7")
    assert status == 0 and "pandemic play resume=true seed=7" in err
    play("quit\n", *rules, "seed=8")
    assert "no game in results/runs/play has finished yet" in pandemic("report", "results/runs/play")[2]
    assert "keeps its own keys" in play("", "resume=true", "players=3")[2]
    _, out, _ = play(turn * 40, "resume=true", "seed=7")
    assert re.search(r"Turn 3.*\n  seat 0: drive to Miami\n\nturn 3, 3 actions left.*\n.* in Miami", out)
    assert "no unfinished game with seed 7" in play("", "resume=true", "seed=7")[2]
    play(f"{turn}drive to Miami\n{turn * 40}", *rules, "seed=7")
    games = load("results/runs/play")
    assert list(games["seed"]) == [7, 7] and list(games["actions"][0]) == list(games["actions"][1])
    review = pandemic(*out.splitlines()[-1].split()[1:])[1]
    assert review.startswith("you, champion under rhea rules") and "Played: seat 0: pass" in review


@pytest.mark.parametrize("number", [1, 2, 3])
def test_an_unfinished_game_of_each_format_resumes(pandemic, monkeypatch, number):
    shutil.copytree(ROOT / f"tests/sweeps/cli/play_{number}", "old")
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    out = pandemic("play", "resume=true", "out=old")[1]
    assert "turn 1, 3 actions left" in out and "in Miami" in out


def test_a_partner_keeps_its_secret_and_cannot_be_changed_within_a_game(pandemic, monkeypatch):
    Path("talker.py").write_text(
        "import pathlib\nclass Talker:\n"
        " def __init__(self, api_key: str, notes: pathlib.Path): self.key = api_key\n"
        " def choose(self, state, rng): return state.legal_actions()[0]\n"
        " def say_plan(self, state, seat): return f'I will use {self.key}'"
    )
    Path("notes.txt").write_text("first")
    monkeypatch.setenv("TALKERS_KEY", "hunter2hunter2")
    monkeypatch.setattr("sys.stdin", io.StringIO("pass\n" * 4))
    agent = ("agent=talker.py:Talker", "agent.notes=notes.txt", "agent.api_key=${oc.env:TALKERS_KEY}")
    out = pandemic("play", "rules=rhea", "players=2", "seed=0", "out=mine", *agent)[1]
    assert "plans: I will use" in out and "hunter2" not in out + Path("mine/unfinished/0001.json").read_text()
    assert "Turn 3" in pandemic("play", "resume=true", "out=mine")[1]
    Path("notes.txt").write_text("second")
    assert "code or files have changed" in pandemic("play", "resume=true", "out=mine")[2]
    monkeypatch.delenv("TALKERS_KEY")
    assert "set the environment variable TALKERS_KEY" in pandemic("play", "resume=true", "out=mine")[2]


@pytest.mark.parametrize("command", ["play", "serve", "join"])
def test_a_secret_that_cannot_be_read_is_not_shown(pandemic, command):
    status, _, err = pandemic(command, "agent.api_key=[hunter2hunter2")
    assert status and "close each bracket" in err and "hunter2" not in err


def test_the_board_shows_colours_discards_and_the_rate(pandemic, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    out = pandemic("play", f"setups={EXAMPLE}", "seed=0")[1]
    assert "Dispatcher in Paris: Miami (yellow); Cairo, Chennai (black); Airlift (event)" in out
    discards = re.search("infection discards: (.*)", out)[1]
    assert all(city in discards for city in POSITION["infection_discard"]) and "infection rate: 2;" in out


def test_nearly_sure_choices_say_how_far_apart_they_are():
    state, line = Game().state, (Action("pass"),)
    words = advice_in_words(state, [Advice(line, 0.9952), Advice(line, 0.9946)], Champion())
    assert list(words)[::2] == [
        "1. 99.5% to win (1 loss in 210 games):",
        "2. 99.5% to win (loses 1.12 times as often as the first):",
        "A chance assumes that the champion plays every seat from here on, with a budget of 15,000.",
    ]


@pytest.mark.parametrize(
    "key", ["agent.heuristic=preconditions", "agent.events=false", "rules.sharing=false"]
)
def test_a_value_that_is_no_chance_is_not_called_one(pandemic, key):
    out = pandemic("advise", EXAMPLE, "agent.budget=100", key)[1]
    assert "1. A score of 0." in out and "%" not in out


def test_one_person_plays_two_seats_beside_any_agent_and_can_undo(pandemic, monkeypatch):
    typed = "undo\ndrive to Miami\nundo\n" + "pass;pass;pass;pass\n" * 2
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    out = pandemic("play", "rules=rhea", "team=[you,hpa,you]", "seed=0")[1]
    assert "You are seat 0, the Operations Expert and seat 2, the Researcher." in out
    assert "nothing can be undone" in out and "undone: seat 0: drive to Miami" in out
    assert "Your turn as the Researcher" in out and "Turn 4: seat 0" in out


def test_a_stored_turn_starts_a_game_of_its_own(pandemic, monkeypatch):
    pandemic("sweep", "single", "agent=hpa", "rules=rhea", "games=2", "executor=serial", "out=run")
    told = pandemic("replay", "run", "seed=1")[1]
    monkeypatch.setattr("sys.stdin", io.StringIO("pass\n" * 200))
    out = pandemic("play", "run", "seed=1", "turn=3", "agent=random", "out=mine")[1]
    assert re.search("Turn 3: .*", told)[0] in out and "You are seat 2" in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["turn=3"], "name one result folder and a turn"),
        (["port=1"], "port needs browser=true"),
        (["team=[hpa,hpa]"], "no seat for you"),
        (["team=[you,guest]"], "a guest needs browser=true"),
        (["browser=true", "host=example.org"], "must be an IP address"),
        (["browser=true", "agent=champin"], "did you mean"),
    ],
)
def test_keys_that_make_no_game_are_refused(pandemic, folder, words, cause):
    status, _, errors = pandemic("play", *words)
    assert status == 2 and cause in errors and not list(folder.iterdir())


def test_a_game_does_not_go_on_beside_changed_code(pandemic, monkeypatch, folder):
    code = "class Mine:\n def choose(self, state, rng): return state.legal_actions()[{}]"
    (folder / "mine.py").write_text(code.format(0))
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    assert pandemic("play", "agent=mine.py:Mine", "rules.sharing=false")[0] == 0
    (folder / "mine.py").write_text(code.format(-1))
    assert "have changed; put them back" in pandemic("play", "resume=true")[2]
