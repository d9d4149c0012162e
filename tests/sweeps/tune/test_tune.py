import json
import math
import shlex
import shutil
import signal
from pathlib import Path

import optuna
import pandas as pd
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

import analysis
from analysis.results.folder import ResultFolder
from analysis.stats.paired import Difference
from pandemic.rules import TUNING_SEEDS
from pandemic.schema.config_files import SHIPPED
from sweeps.config.plan import plan
from sweeps.tune import figures
from sweeps.tune.record import Confirmation, SearchRecord, read_record
from sweeps.tune.search import read_search
from tests.paths import RELEASED, ROOT
from tests.patience import PATIENCE

EXAMPLE = ROOT / "examples" / "search.yaml"
SMALL = ("executor=serial", "agent.N=20", "budget=300", "candidates=18", "games=20", "objective=cures")
POOR_START = (*SMALL[2:], "executor=serial", "agent.N=1", "space.agent.N={int:[1,30]}")
DIE_IN_THE_RACE = """
import json, pathlib, signal, sys

def die(event, _, record=pathlib.Path("broken/search.json")):
    if event == "os.rename" and record.exists() and len(json.loads(record.read_text())["candidates"]) > 15:
        signal.raise_signal(signal.SIGKILL)

sys.addaudithook(die)
"""


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(figures, "write_figures", lambda *_: [])


def study(out):
    return optuna.load_study(
        study_name=None, storage=JournalStorage(JournalFileBackend(f"{out}/study.journal"))
    )


def outcome(out):
    record = json.loads(Path(out, "search.json").read_text())
    return (
        record["candidates"],
        record["winners"],
        record["confirmations"],
        Path(out, "ablation.csv").read_text(),
        [(trial.params, trial.values, trial.user_attrs) for trial in study(out).trials],
        Path(out, "agent.yaml").read_text().replace(f"{Path(out).absolute()}/", ""),
    )


def test_the_example_is_confirmed_on_fresh_seeds_and_its_agent_plays_in_a_sweep(pandemic):
    status, printed, _ = pandemic("tune", EXAMPLE, *POOR_START)
    out = Path("results/runs/tune_search")
    games = analysis.load(out)
    fresh = games[games["seed"] < TUNING_SEEDS]
    assert status == 0
    assert 295 <= len(games) - len(fresh) <= 300
    steps = pd.read_csv(out / "ablation.csv")
    assert sorted(fresh["seed"]) == sorted([*range(20)] * (1 + len(steps)))

    (tuned,) = plan("single", ["rules=uct", f"agent={out}/agent.yaml"]).matches
    search = read_search(str(EXAMPLE), POOR_START)
    cells = dict(list(fresh.groupby("cell")))
    gain = analysis.difference(cells[tuned.id], cells[search.matches({})[0].id], "cures")
    assert gain.games == 20 and steps["gain"].sum() == pytest.approx(gain.mean)
    assert f"{gain.mean:+.3g} (95% interval {gain.low:+.3g} to {gain.high:+.3g})" in printed
    assert {path.name for path in out.glob("*.png")} == {"progress.png", "importance.png", "parameters.png"}
    assert pd.read_csv(out / "candidates.csv")["deals"].sum() == len(games) - len(fresh)

    assert len(steps) > 1
    for count in range(1, len(steps) + 1):
        (match,) = search.matches(dict(zip(steps["parameter"][:count], steps["winner"], strict=False)))
        assert cells[match.id]["cures"].mean() == pytest.approx(steps["after"][count - 1])

    record = read_record(ResultFolder.of(out))
    assert study(out).best_trial.number == record.winners[0]
    assert study(out).best_params.items() <= tuned.parameters().items()
    raced = games[games["seed"] >= TUNING_SEEDS].groupby("cell")["cures"].mean()
    trials = [trial for trial in study(out).trials if trial.user_attrs["deals"]]
    assert len(trials) == len(raced)
    for trial in trials:
        assert trial.user_attrs["race_mean"] == pytest.approx(raced[search.matches(trial.params)[0].id])


def test_a_cut_record_or_study_is_made_again_and_an_edited_agent_is_kept(pandemic, no_figures):
    words = ("tune", EXAMPLE, *SMALL, "out=out")
    pandemic(*words)
    whole, games = outcome("out"), len(analysis.load("out"))
    Path("out/search.json").write_text('{"format": 1, "sea')
    status, _, errors = pandemic(*words)
    assert status == 0 and "search.json is missing or damaged" in errors
    assert outcome("out") == whole and len(analysis.load("out")) == games

    Path("out/agent.yaml").write_text("edited")
    for spoil in (Path.unlink, lambda file: file.write_bytes(file.read_bytes()[:-30])):
        spoil(Path("out/study.journal"))
        pandemic(*words)
        assert outcome("out") == whole and len(analysis.load("out")) == games
    assert [path.read_text() for path in Path("out/earlier_searches").glob("agent-*.yaml")] == ["edited"]


def test_a_killed_search_resumes_with_the_same_candidates_and_budget(pandemic, launch, rows, no_figures):
    words = ("tune", str(EXAMPLE), *SMALL)
    process = launch(*words, "out=broken", "batch=2", first=DIE_IN_THE_RACE)
    process.communicate(timeout=PATIENCE)
    assert process.returncode == -signal.SIGKILL
    assert not Path("broken/agent.yaml").exists()
    watcher = study("broken")
    assert 1 < len(watcher.trials) < 15
    kept = analysis.load("broken").set_index(["cell", "seed"])["cpu_seconds"]

    pandemic(*words, "out=broken")
    pandemic(*words, "out=whole")
    assert outcome("broken") == outcome("whole")
    assert rows("broken") == rows("whole")
    (name,) = optuna.get_all_study_names(watcher._storage)  # A reader that was there all along.
    assert optuna.load_study(study_name=name, storage=watcher._storage).trials == study("broken").trials
    assert len(kept) and analysis.load("broken").set_index(["cell", "seed"])["cpu_seconds"][
        kept.index
    ].equals(kept)


def test_a_resume_that_would_go_another_way_is_refused_and_another_search_is_kept_apart(pandemic, no_figures):
    words = ("tune", EXAMPLE, *SMALL, "agent.N=2", "candidates=6", "out=out")
    pandemic(*words)
    record = read_record(ResultFolder.of("out"))
    record.winners, record.candidates[3].values["agent.K"] = [], 999
    record.save(ResultFolder.of("out"))
    status, _, errors = pandemic(*words)
    assert status == 2 and "other candidates" in errors

    agent = Path("out/agent.yaml").read_text()
    assert pandemic(*words, "search_seed=1")[0] == 0
    assert Path("out/earlier_searches/0001/agent.yaml").read_text() == agent


def test_the_front_over_two_game_settings(pandemic):
    words = [word for word in SMALL if word != "agent.N=20"]
    front = ("cost=agent.N", "space.agent.N={int:[2,60],log:true}", "epidemics=4,5", "budget=400", "out=out")
    status, printed, errors = pandemic("tune", EXAMPLE, *words, *front, "agent.K=1", "games=8")
    assert status == 0, errors
    record, games = read_record(ResultFolder.of("out")), analysis.load("out")
    raced = games[games["seed"] >= TUNING_SEEDS]
    assert set(games["agent.K"]) == {1}
    assert list(raced["epidemics"].value_counts()) == [len(raced) / 2] * 2 and len(raced) <= 400
    assert len(record.winners) > 1 and "epidemics=5" in printed and Path("out/front.png").exists()
    for place, confirmed in zip(record.winners, record.confirmations, strict=True):
        cost = int(record.candidates[place].cost)
        (match,) = plan("single", ["rules=uct", "epidemics=5", f"agent=out/front/cost_{cost}.yaml"]).matches
        assert match.parameters()["agent.N"] == cost
        assert games[(games["cell"] == match.id) & (games["seed"] < 8)]["cures"].mean() == confirmed.winner[1]


PICKY = """
class Picky:
    def __init__(self, place: int = 0, odds: float = 0.0):
        self.place, self.odds = place, odds

    def choose(self, state, rng):
        assert self.place != 3, "not the fourth"
        actions = state.legal_actions()
        return rng.choice(actions) if rng.random() < self.odds else actions[self.place % len(actions)]
"""


@pytest.mark.slow
def test_a_users_agent_is_tuned_on_ray(pandemic, launch, no_figures):
    Path("picky.py").write_text(PICKY)
    Path("mine.yaml").write_text(
        "agent: picky.py:Picky\nobjective: outbreaks\ndirection: minimize\nbudget: 200\n"
        "games: 5\ncandidates: 6\n"
        "space:\n  agent.place: {int: [0, 2]}\n  agent.odds: {float: [0, 1]}\n"
    )
    process = launch("tune", "mine.yaml", "workers=2", "out=ray")
    assert pandemic("tune", "mine.yaml", "executor=serial", "out=serial")[0] == 0
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    assert outcome("ray") == outcome("serial")
    assert (pd.read_csv("ray/candidates.csv").query("deals > 0")["race_mean"] > 0).all()
    assert plan("single", ["agent=ray/agent.yaml"]).matches[0].id in set(analysis.load("ray")["cell"])


# It gives up the games that it would lose by most, which flatters the mean of those that it finishes.
QUITTER = """
import os

class Quitter:
    def __init__(self, quits_at: int = 99, place: int = 0):
        self.quits_at, self.place = quits_at, place

    def choose(self, state, rng):
        assert state.outbreaks < self.quits_at or os.path.exists("mended"), "gave up"
        actions = state.legal_actions()
        return actions[self.place % len(actions)]

def tiny(replay):
    return 1e-200 * len(replay.steps)

def huge(replay):
    return 1e200 * len(replay.steps)
"""


@pytest.fixture
def quitter():
    Path("quitter.py").write_text(QUITTER)
    Path("mine.yaml").write_text(
        "agent: quitter.py:Quitter\nbudget: 200\ngames: 10\ncandidates: 6\nretries: 0\nout: out\n"
        "executor: serial\nspace:\n  agent.quits_at: {choice: [7, 99]}\n  agent.place: {int: [0, 2]}\n"
    )


@pytest.mark.parametrize("objective", ["outbreaks", "cures"])
@pytest.mark.slow
def test_failing_does_not_help_a_candidate_to_a_low_objective(pandemic, quitter, objective):
    status, printed, errors = pandemic("tune", "mine.yaml", f"objective={objective}", "direction=minimize")
    candidates = pd.read_csv("out/candidates.csv")
    failing = candidates[candidates["failed"] > 0]
    assert status == 1 and "gave up" in errors and "out of the race" in printed
    assert set(failing["agent.quits_at"]) == {7} and not failing["winner"].any()
    assert failing[["race_mean", "estimate"]].isna().all(axis=None)
    assert [trial.value is None for trial in study("out").trials] == list(candidates["failed"] > 0)
    assert candidates["winner"].sum() == 1 and Path("out/progress.png").exists()


@pytest.mark.slow
def test_a_failed_game_earns_no_cure_and_the_confirmation_allows_for_it(pandemic, quitter, no_figures):
    _, printed, _ = pandemic("tune", "mine.yaml", "objective=cures", "agent.quits_at=7", "games=30")
    record, games = read_record(ResultFolder.of("out")), analysis.load("out")
    (confirmed,), fresh = record.confirmations, games[(games["seed"] < 30) & (games["agent.place"] == 0)]
    failed = int((fresh["outcome"] == "failed").sum())
    assert confirmed.start_failed == [failed] and f"({failed} failed)" in printed
    assert confirmed.start == [fresh["cures"].mean()]
    assert confirmed.gain.low < 0 < confirmed.gain.high and not any(one.is_out for one in record.candidates)


@pytest.mark.slow
def test_a_search_in_which_no_candidate_has_a_mean_stops_and_can_go_on(pandemic, quitter, no_figures):
    words = ("tune", "mine.yaml", "objective=turns", "agent.quits_at=7")
    status, _, errors = pandemic(*words)
    assert status == 1 and "every candidate had a failed game" in errors and "To resume" in errors
    assert not Path("out/agent.yaml").exists()
    Path("mended").touch()
    status, _, errors = pandemic(*words)
    assert status == 0, errors
    assert not pd.read_csv("out/candidates.csv")["failed"].any()


def test_the_scale_of_a_metric_does_not_change_the_search(pandemic, quitter):
    found = []
    for name, scale in (("tiny", 1e-200), ("huge", 1e200)):
        assert pandemic("tune", "mine.yaml", f"objective=quitter.py:{name}", "agent.quits_at=99")[0] == 0
        found.append(pd.read_csv("out/candidates.csv")["estimate"].to_numpy() / scale)
    assert found[0] == pytest.approx(found[1]) and found[0].min() > 10


TEAM = """
rules: rhea
team: [hpa, hpa]
objective: turns
budget: 400
games: 10
executor: serial
out: out
space:
  team.0.max_stations: {int: [1, 6]}
  team.1.max_stations: {int: [1, 6]}
  agent.station_gap: {choice: [1, 3, 5]}
starts:
  - {team.0.max_stations: 1, agent.station_gap: 1}
forbidden:
  - team.0.max_stations > team.1.max_stations
  - agent.station_gap in [5] and not team.1.max_stations == 6
"""


@pytest.mark.parametrize("sampler", ["tpe", "random"])
def test_a_team_is_searched_from_two_starts_and_plays_nothing_forbidden(pandemic, no_figures, sampler):
    Path("pair.yaml").write_text(TEAM)
    status, printed, errors = pandemic("tune", "pair.yaml", f"sampler={sampler}")
    assert status == 0, errors
    record, games = read_record(ResultFolder.of("out")), analysis.load("out")
    first, second = games["team.0.max_stations"], games["team.1.max_stations"]
    assert (first <= second).all() and (first < second).any()
    assert set(second[games["team.0.station_gap"] == 5]) <= {6}
    assert games["team.0.station_gap"].equals(games["team.1.station_gap"])
    assert record.candidates[1].values == {"team.0.max_stations": 1, "agent.station_gap": 1}
    assert record.candidates[1].deals

    file, *words = shlex.split(printed.partition("Team:")[2].splitlines()[0])[2:]
    (team,) = plan(file, words).matches
    played = games[(games["cell"] == team.id) & (games["seed"] < 10)]
    assert [played["turns"].mean()] == record.confirmations[0].winner
    for word in ("forbidden=agent.max_stations > 5", "cost=agent.max_stations"):
        assert "name one, as in team.0.max_stations" in pandemic("tune", "pair.yaml", word)[2]


def test_an_agent_is_a_starting_point_with_its_searched_values():
    search = read_search("heuristic_uct", ["starts=heuristic_uct_tuned"])
    (tuned,) = plan("single", ["rules=uct", "agent=heuristic_uct_tuned"]).matches
    assert search.matches(search.starts[1])[0].id == tuned.id
    assert search.identity() != read_search("heuristic_uct", []).identity()


def test_the_ablation_can_be_skipped_and_added_later(pandemic, no_figures):
    words = ("tune", EXAMPLE, *POOR_START, "out=out")
    pandemic(*words, "ablation=0")
    assert not Path("out/ablation.csv").exists() and (analysis.load("out")["seed"] < 20).sum() == 40
    pandemic(*words, "ablation=25")
    assert set(pd.read_csv("out/ablation.csv")["deals"]) == {25} and not Path("out/earlier_searches").exists()


def test_a_users_heuristic_brings_its_parameters():
    heuristic = f"agent.heuristic={EXAMPLE.with_name('heuristic.py')}:careful"
    search = read_search(str(EXAMPLE), [heuristic, "space.agent.params.danger={float:[0,0.1]}"])
    values = {"agent.params.danger": 0.05}
    assert search.start["agent.params.danger"] != 0.05
    assert search.matches(values)[0].parameters()["agent.params.danger"] == 0.05
    assert search.agent(values)["params"] == {"danger": 0.05} and search.agent(values)["N"] == 300


def test_a_search_of_format_1_opens():
    record = read_record(ResultFolder.of(RELEASED / "search_1"))
    assert record.candidates[record.winners[0]].values == {
        "agent.K": 1,
        "agent.exploration": 2.29,
        "agent.heuristic": "preconditions+informed_loss",
        "agent.weight": 0.583,
    }
    assert record.confirmations[0].gain.games == 20


def test_a_search_of_format_2_opens():
    record = read_record(ResultFolder.of(Path(__file__).with_name("search_2")))
    winner = record.candidates[record.winners[0]]
    assert record.confirmations[0].gain.games == 4
    assert [heat.deals for heat in record.heats] == [one.deals for one in record.candidates]
    assert winner.estimate == max(one.estimate for one in record.candidates)


def test_a_search_of_format_3_opens():
    record = read_record(ResultFolder.of(Path(__file__).with_name("search_3")))
    assert [one.failed for one in record.candidates if one.is_out] == [8, 7, 6]
    assert not any(record.candidates[place].is_out for place in record.winners)
    assert record.confirmations[0].winner_failed == [0, 0]


def test_the_stored_heats_add_up_to_the_candidates_and_a_spoilt_one_is_noticed():
    shutil.copytree(Path(__file__).with_name("search_3_with_heats"), "out")
    record = read_record(ResultFolder.of("out"))
    totals = [0] * len(record.candidates)
    for heat in record.heats:
        for place, means in zip(heat.entrants, heat.means, strict=True):
            totals[place] += heat.deals * heat.unit * means[0]
    assert totals == pytest.approx([one.total for one in record.candidates]) and totals[0] == pytest.approx(
        24
    )
    record.heats[0].means.pop()
    record.save(ResultFolder.of("out"))
    assert read_record(ResultFolder.of("out")) is None


def test_a_missing_mean_or_bound_is_stored_as_plain_json(folder):
    no_spread, no_mean = Difference(9, 0, -math.inf, math.inf, 1), Difference(9, *[math.nan] * 4, failed=2)
    confirmations = [
        Confirmation([1], [1], no_spread, [0], [0], [0.5, 1], [0.5, 1]),
        Confirmation([1], [math.nan], no_mean, [0], [2], [0.5, 1], [math.nan] * 2),
    ]
    SearchRecord({}, {}, confirmations=confirmations).save(ResultFolder(folder))
    json.loads(Path("search.json").read_text(), parse_constant=pytest.fail)
    assert repr(read_record(ResultFolder.of(folder)).confirmations) == repr(confirmations)


def test_a_search_of_a_later_format_is_refused(pandemic):
    pandemic("sweep", "single", "agent=random", "games=1", "executor=serial", "out=out")
    Path("out/search.json").write_text('{"format": 4}')
    status, _, errors = pandemic("tune", EXAMPLE, *SMALL, "out=out")
    assert status == 2 and "upgrade" in errors


def test_a_dry_run_prints_the_space_and_its_cost(pandemic):
    status, printed, _ = pandemic("tune", EXAMPLE, *SMALL, "dry_run=true", "candidates=6")
    assert status == 0 and not Path("results").exists()
    assert "float from 0.01 to 3, log scale; now 1.41421" in printed
    assert "budget of 300 games" in printed and "core-minutes" in printed


@pytest.mark.parametrize(("gaps", "most"), [("[2, 3]", 2), ("[4, 5]", 3)])
def test_a_small_space_announces_only_its_own_candidates_and_the_start(pandemic, gaps, most):
    Path("small.yaml").write_text(f"rules: rhea\nagent: hpa\nspace:\n  agent.station_gap: {{int: {gaps}}}")
    _, printed, _ = pandemic("tune", "small.yaml", "budget=600", "executor=serial", "dry_run=true")
    assert f"Up to {most} candidates" in printed and f"about {600 // most} deals each" in printed


def test_a_search_races_as_many_candidates_as_it_announces(pandemic):
    """The 18 that it draws, and the start."""
    _, printed, errors = pandemic("tune", EXAMPLE, *SMALL)
    assert "Up to 19 candidates" in printed + errors and "19 candidates raced" in printed


def test_a_space_may_be_nested():
    Path("nested.yaml").write_text("space:\n  agent:\n    constants:\n      cure: {float: [1/4, 1]}")
    Path("flat.yaml").write_text("space:\n  agent.constants.cure: {float: [0.25, 1.0]}")
    assert read_search("nested.yaml", []).identity() == read_search("flat.yaml", []).identity()


def test_a_value_on_the_command_line_leaves_the_space_with_what_depends_on_it():
    def keys(*words):
        return list(read_search(str(EXAMPLE), words).space)

    assert keys("agent.heuristic=preconditions") == ["agent.K", "agent.exploration"]
    assert keys("agent.heuristic=preconditions+informed_loss", "agent.K=2") == [
        "agent.exploration",
        "agent.weight",
    ]


@pytest.mark.parametrize("name", sorted(path.stem for path in (SHIPPED / "tune").glob("*.yaml")))
def test_each_shipped_search_has_its_winner_as_a_named_agent(name):
    search = read_search(name, [])
    tuned = plan("single", [f"agent={name}_tuned"]).matches[0].parameters()
    changed = {key for key in tuned if key.startswith("agent.") and tuned[key] != search.start.get(key)}
    changed.discard("agent.class")
    assert changed and changed <= search.space.keys()
    assert all(
        0 <= search.space[key].position(tuned[key]) <= 1 or search.space[key].kind == "choice"
        for key in changed
    )


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("space.agent.wieght={float:[0,1]}", "did you mean 'agent.weight'"),
        ("space.K={int:[1,3]}", "did you mean 'agent.K'"),
        ("space.epidemics={int:[4,6]}", "settings go in grid"),
        ("space.agent.K=[1,3]", "must be {float: [LOW, HIGH]}"),
        ("space.agent.K={float:[1,3]}", "int, not float"),
        ("space.agent.K={int:[3,1]}", "LOW below HIGH"),
        ("space.agent.K={int:[0,3]}", "between 1 and 1,000"),
        ("space.agent.K={int:[1,3],lgo:true}", "did you mean 'log'"),
        ("space.agent.weight={float:[0,1],log:true}", "start above 0"),
        ("space.agent.variant={choice:[as_run,as_prnted]}", "did you mean 'as_printed'"),
        ("space.agent.K={int:[1,3],when:{agent.K:1}}", "depend on each other"),
        ("space.agent.N={int:[1,3],when:{agent.K:1}}", "must be a choice"),
        ("space.agent.N={int:[1,3],when:{agent.heuristic:precondition}}", "did you mean 'preconditions'"),
        ("space.agent.N={int:[1,3],when:{agent.variant:as_prnted}}", "did you mean 'as_printed'"),
        ("space.agent.K={choice:[1,3,1.0]}", "different choices"),
        ("agent.N=10,20", "more starting points in starts"),
        ("space.team.0.K={int:[1,3]}", "needs a team"),
        ("starts=[{agent.k:2}]", "did you mean 'agent.K'"),
        ("starts=[{agent.K:11}]", "int from 1 to 10"),
        ("starts=[{agent.heuristic:preconditions,agent.weight:0.4}]", "`when` does not hold"),
        ("starts=hpa", "another kind of agent"),
        ("forbidden=agent.k > 4", "did you mean 'agent.K'"),
        ("forbidden=agent.heuristic == preconditions", "put it in quotes"),
        ("forbidden=agent.heuristic == 'precondition'", "did you mean 'preconditions'"),
        ("forbidden=agent.variant == 'as_prnted'", "as_prnted"),
        ("forbidden=agent.K = 4", "not a condition"),
        ("forbidden=print(agent.K)", "not a condition"),
        ("forbidden=agent.K + 1", "true or false"),
        ("forbidden=agent.heuristic > 1", "cannot work out"),
        ("forbidden=agent.K >= 1", "rules out the starting point"),
        ("budget=50", "at least 200"),
        ("budgte=500", "did you mean 'budget'"),
        ("objective=cpu_seconds", "differs from run to run"),
        ("objective=outcome", "does not hold numbers"),
        ("cost=agent.N", "add agent.N to the space"),
        (f"seed={TUNING_SEEDS}", "at most 2^48"),
    ],
)
def test_a_wrong_search_is_refused_before_any_game(pandemic, word, message):
    status, _, errors = pandemic("tune", shutil.copy(EXAMPLE, "mine.yaml"), "executor=serial", word)
    assert (status, message in errors, Path("results").exists()) == (2, True, False), errors
