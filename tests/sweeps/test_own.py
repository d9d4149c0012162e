"""Users' files in sweeps, and the docs and examples about them, run as a reader would run them."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import analysis
import sweeps
from pandemic.matches.match import Match
from sweeps.config.plan import plan
from tests.sweeps.conftest import ROOT

# A block of code, and the file that the sentence before it says to put it in.
BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
HEURISTIC = "from pandemic.features import cures\ndef f(state, x=0.25): return x * cures(state)\n"
AGENT = """
class Mine:
    def __init__(self, place: int):
        self.place = place
    def choose(self, state, rng):
        return state.legal_actions()[self.place], {value}
"""


@pytest.fixture
def quickly(pandemic):
    """Runs a documented command with few games, and without starting Ray."""

    def run(line):
        program, *words = shlex.split(line)
        small = ["games=4", "executor=serial", *(["budget=200"] if words[0] == "tune" else [])]
        status, output, errors = pandemic(*words, *(() if words[0] == "report" else small))
        assert (program, status) == ("pandemic", 0), errors
        return output

    return run


@pytest.fixture
def follow(quickly, folder, monkeypatch, capfd):
    """Does what a page says, from top to bottom, and gives all that it printed."""
    monkeypatch.syspath_prepend(folder)

    def follow_page(name):
        printed = ""
        for file, language, code in BLOCK.findall((ROOT / "docs" / name).read_text()):
            if file:
                Path(file).write_text(code)
            elif language == "sh":
                printed += "".join(map(quickly, code.splitlines()))
            elif language == "python":
                exec(code.replace('"trace": True', '"trace": True, "executor": "serial"'), {})
                printed += capfd.readouterr().out
        return printed

    yield follow_page
    sys.modules.pop("mine", None)


@pytest.mark.slow
def test_the_tutorial(follow):
    shutil.copy(ROOT / "examples/paper.yaml", ".")
    printed = follow("tutorial.md")
    shown = (ROOT / "docs/tutorial.md").read_text().split("```yaml")[-1].partition("```")[0]
    assert shown in Path("paper.yaml").read_text()
    assert len(pd.read_csv("paper/figures/role_pairs.csv")) == 21 and Path("paper/figures/cost.pdf").exists()
    assert "CPU seconds a game" in Path("paper/tables/cost.tex").read_text()
    assert sorted(set(analysis.load("tidy")["agent.params.cube"])) == [0, 0.003, 0.01]
    assert "/mine.py:tidy\n" in Path("tuned/agent.yaml").read_text()
    assert pd.read_csv("verdict/comparison.csv")["B"].tolist() == ["tuned"]
    assert pd.read_csv("greedy/comparison.csv")[["B", "column"]].values.tolist() == [
        ["greedy.py:Greedy", "turns"]
    ]
    assert analysis.load("traced", "decisions")["value"].notna().all()
    assert re.search(r"beat the start.* on 4 fresh deals", printed)
    assert pd.read_csv("search/comparison.csv")["B"].tolist() == ["fast.py:Fast"]
    compiled = Match.from_config({"rules": "uct", "agent": {"name": "fast.py:Fast", "N": 50}}).play(range(4))
    assert compiled["actions"].to_pylist() == list(
        map(list, analysis.load("flat").sort_values("seed")["actions"])
    )


def test_the_page_on_searches(follow):
    follow("searches.md")
    assert analysis.summarize("results/runs/single")["games"].tolist() == [4, 4]


def test_the_reference_page(follow):
    follow("own.md")
    games = analysis.load("results/runs/single")
    assert set(games["agent.params.danger"].dropna()) == {0, 0.03}
    assert set(games["agent.patience"].dropna()) == {0, 0.5}
    assert len(analysis.load("eager", "decisions")) == analysis.load("eager")["decisions"].sum()


def test_the_page_on_records(follow):
    printed = follow("records.md")
    shown = (ROOT / "docs/records.md").read_text().split("```text\n")[2].partition("```")[0]
    assert shown in printed and "record.gave_up" in printed


@pytest.mark.slow
def test_the_page_on_language_models(follow):
    assert "Sum of record.tokens: about " in follow("language_models.md")
    games = analysis.load("results/runs/single")
    assert games["record.tokens"].tolist() == (500 * games["decisions"]).tolist()


def test_the_page_on_metrics(follow):
    printed = follow("metrics.md")
    games = analysis.load("treated", columns=["mine.py:urgent", "treat_count"])
    assert games["mine.py:urgent"].le(games["treat_count"]).all() and games["mine.py:urgent"].any()
    assert "B mine.py:urgent" in printed and any(Path("treated").glob("figures/mine_py_urgent*.png"))


def test_the_page_on_figures(follow):
    follow("figures.md")
    assert len(list(Path("grid").glob("*/*.tex"))) == 2 and Path("cures.pdf").exists()


def test_the_page_on_learning(follow):
    assert follow("learning.md").startswith(("outbreaks\n", "cubes\n", "deck\n"))
    assert len(analysis.load("played")) == 4


def test_the_learner_copies_its_teacher_and_is_swept(quickly):
    shutil.copytree(ROOT / "examples", "examples")
    teach, train, sweep = Path("examples/learner.py").read_text().splitlines()[2:5]
    quickly(teach.replace("agent=champion agent.budget=100", "agent=random"))
    _, script, *arguments = shlex.split(train)
    learn = runpy.run_path(script)["train"]
    learn.__globals__.update(EPOCHS=40)
    learn(*arguments)
    quickly(f"{sweep} seed=1000000")
    games = analysis.load("results/runs/single").sort_values("seed")
    learned = games[games["agent"] != "random"]["actions"]
    taught = analysis.load("teacher").sort_values("seed")["actions"]
    assert sum(all(own[:2] == other[:2]) for own, other in zip(learned, taught, strict=True)) >= 3


@pytest.mark.slow
def test_the_examples_run_as_their_first_lines_say(quickly, monkeypatch, capfd):
    shutil.copytree(ROOT / "examples", "examples")
    for name in ("heuristic.py", "agent.py", "ismcts.py"):
        assert "win rate" in quickly(Path("examples", name).read_text().splitlines()[2])
    _, *words = shlex.split(Path("examples/why_games_are_lost.py").read_text().splitlines()[2])
    monkeypatch.setattr(sys, "argv", words)
    runpy.run_path(words[0], run_name="__main__")
    assert len(re.findall(r"(?: +\d+%){4}\n", capfd.readouterr().out)) == 6
    assert Path("results/runs/single/endings.png").exists()


def test_a_notebook_sees_an_edit_and_keeps_the_earlier_games():
    overrides = {"agent": "mine.py:Mine", "agent.place": 0, "games": 2, "trace": True, "executor": "serial"}
    for value in (1, 2):
        Path("mine.py").write_text(AGENT.format(value=value))
        games = sweeps.run("single", overrides)
        decisions = analysis.load("results/runs/single", "decisions").merge(games, on=["cell", "seed"])
        assert len(games) == 2 and set(decisions["value"]) == {value}
    assert analysis.load("results/runs/single")["agent.source_hash"].value_counts().tolist() == [2, 2]


def test_a_heuristic_that_does_not_compile_stops_the_sweep_before_it_writes(pandemic):
    Path("mine.py").write_text(HEURISTIC.replace("cures(state)", "cures()"))
    status, _, errors = pandemic("sweep", "single", "agent.heuristic=mine.py:f")
    assert status == 2 and "error: mine.py, line 2: cannot compile f" in errors
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("words", "key", "expected"),
    [
        ("agent.heuristic=subgoals,h.py:f agent.params.x=1,2", "agent.params.x", [None, 1, 2]),
        ("agent=random,rhea agent.heuristic=h.py:f agent.params.x=1,2", "agent.params.x", [None, 1, 2]),
        ("team=[random,mcts] agent.rollout_heuristic=h.py:f agent.params.x=1,2", "team.1.params.x", [1, 2]),
        ("agent=mcts,a.py:Mine agent.place=0,-1 agent.K=1", "agent.place", [None, 0, -1]),
        ("team=[a.py:Mine,random] agent.place=0,-1", "team.0.place", [0, -1]),
    ],
)
def test_a_parameter_goes_to_those_that_have_it(words, key, expected):
    Path("h.py").write_text(HEURISTIC)
    Path("a.py").write_text(AGENT)
    assert [match.parameters().get(key) for match in plan("single", words.split()).matches] == expected


def test_a_run_lists_the_files_that_it_keeps_and_no_reader_imports_them(pandemic):
    Path("keys.py").write_text("print(file=open('ran', 'w'))")
    Path("mine.py").write_text("import keys" + AGENT.format(value=1))
    sweep = "sweep", "single", "agent=mine.py:Mine", "agent.place=0", "games=1", "executor=serial", "out=out"
    assert "out/sources keeps a copy of: mine.py keys.py\n" in pandemic(*sweep)[2]
    assert "keeps a copy" not in pandemic(*sweep)[2]
    Path("ran").unlink()
    Path("mine.py").write_text("import keys" + AGENT.format(value=2))
    assert pandemic("report", "out")[0] == pandemic("replay", "out", "seed=0")[0] == 0
    assert pandemic("replay", "out", "seed=7", "agent=mine.py:Mine")[0] == 2
    assert not Path("ran").exists()


def test_a_log_that_is_read_first_and_written_later_stops_no_run(pandemic):
    Path("log.txt").write_text("")
    Path("mine.py").write_text(
        AGENT.format(
            value="len(open('log.txt').read()) + (state.turn > 2 and open('log.txt', 'a').write('.'))"
        )
    )
    sweep = "sweep", "single", "agent=mine.py:Mine", "agent.place=0", "executor=serial"
    assert pandemic(*sweep, "games=2")[0] == pandemic(*sweep, "games=4")[0] == 0
    assert Path("log.txt").read_text()
