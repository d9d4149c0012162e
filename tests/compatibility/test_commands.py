"""Every command is still there, and takes its keys. test_plans.py has those of `sweep` and `tune`."""

import io
import re
from pathlib import Path

import pandas as pd
import pytest

import analysis

COMMANDS = """sweep compare tune train advise play status report replay merge bench testbed reference export
    serve join"""
BENCHMARKS = """engine tree environment teams hpa rhea compile own_heuristic rhea_scaling error_rates racing
    thousand_cores actors grid million ten_million"""


def test_help_and_version(command):
    assert set(COMMANDS.split()) <= set(command("--help").split())
    for name in COMMANDS.split():
        assert f"pandemic {name}" in command(f"{name} --help")
    assert re.match(r"\d+\.\d+", command("--version"))


def test_sweep_and_status(release, command):
    assert "8/8 games" in command("status sweep")
    assert "8 games stored in sweep, 4 to play" in command("sweep sweep.yaml games=3 dry_run=true")


def test_export_and_merge(command, expect):
    command("merge sweep sweep_1 sweep out=merged")
    command("export merged out=games.csv")
    games = pd.read_csv("games.csv").sort_values(["cell", "seed"])
    assert set(games) >= set(analysis.load("sweep"))
    expect("export", games[["cell", "seed", "agent", "won", "actions"]])


def test_replay(release, command):
    keys = "agent=random players=2 seed=1 outcome=lost setups=scenario_1.yaml values=false"
    assert len(command(f"replay sweep {keys} boards=true")) > len(command(f"replay sweep {keys}"))
    command(f"replay sweep {keys} out=game.html")
    assert "Sao Paulo" in Path("game.html").read_text("utf-8")


def test_compare(command, expect):
    command("compare sweep.yaml column=turns pairs=first alpha=0.1 difference=2 power=0.9 sequential=false")
    expect("compare", pd.read_csv("sweep/comparison.csv"))


def test_advise(command, expect):
    keys = "turns=2 rules=official epidemics=5 agent.budget=100 agent.heuristic=weights_1.npz"
    printed = command(f"advise position.yaml {keys}")
    expect("advise", {"chances": re.findall(r"[\d.]+%", printed)})


def test_play(command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    keys = "seat=1 seed=3 rules=uct players=2 epidemics=5 roles=[medic,scientist] agent.budget=100"
    assert "You are seat 1, the Scientist" in command(f"play {keys}")  # 0.1.0 took quitting for an error


def test_testbed(command, expect):
    command("testbed out=chosen candidates=4 games=2 easiest=3 keep=2")
    expect("testbed", {file.name: file.read_text("utf-8") for file in sorted(Path("chosen").glob("*.yaml"))})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"bench {BENCHMARKS} --json nonsense", "unknown benchmark 'nonsense'"),
        (
            "reference uct workers=1 executor=serial address=127.0.0.1:1 setups=testbed",
            "testbed does not hold",
        ),
        ("train quick executor=serial start=absent.npz", "absent.npz"),
        ("train champion executor=serial start=absent.npz", "absent.npz"),
    ],
    ids=["bench", "reference", "quick", "champion"],
)
def test_a_long_command_takes_all_words_but_a_wrong_last_one(command, line, cause):
    assert cause in command(line, status=2)
