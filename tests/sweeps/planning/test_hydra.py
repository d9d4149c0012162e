"""What Hydra's users expect: interpolations, option files that build on others, and its flags."""

from pathlib import Path

import pytest
import yaml

from pandemic import InputError
from sweeps.planning.plan import plan
from sweeps.tune.search import read_search
from tests.sweeps.planning.test_plan import planned, values


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("agent: {K: 2, N: '${agent.K}'}", ["agent.K=5,7"]),
        ("agent.N: ${.K}\ngrid: {agent.K: [5, 7]}", []),
        ("grid: {agent.K: [5, 7], agent.N: '${agent.K}'}", []),
        ("agent: follows\ngrid: {agent: [{K: 5}, {K: 7}]}", []),
        ("games: 1", ["agent.K=5,7", "agent.N=${agent.K}"]),
    ],
)
def test_an_interpolation_follows_an_axis(text, words):
    Path("agent").mkdir()
    Path("agent/follows.yaml").write_text("name: mcts\nN: ${.K}")
    assert values(planned(text, *words), "agent.K", "agent.N") == [(5, 5), (7, 7)]


def test_an_interpolation_sees_the_defaults_of_each_cells_agent_and_rules():
    sweep = planned(
        "agent.N: ${agent.K}${rules.cards_to_cure}", "agent=mcts,heuristic_uct_tuned", "rules=teams"
    )
    assert values(sweep, "agent.N") == [34, 24]


def test_games_and_a_seats_parameter_follow_an_axis():
    sweep = planned("games: ${epidemics}\nteam: [mcts, hpa]\nteam.0.K: ${epidemics}", "epidemics=4,6")
    assert (values(sweep, "team.0.K"), list(sweep.seeds.values())) == ([4, 6], [range(4), range(6)])


def test_an_interpolation_follows_a_searched_parameter():
    Path("mine.yaml").write_text("agent.N: ${agent.K}0\nspace: {agent.K: {int: [1, 9]}}")
    search = read_search("mine.yaml", [])
    assert (
        search.matches({"agent.K": 8})[0].parameters()["agent.N"] == search.agent({"agent.K": 8})["N"] == 80
    )


def test_the_one_result_folder_cannot_follow_an_axis():
    assert planned("out: K${agent.K}", "agent.K=5", "epidemics=4,5").out == Path("K5")
    with pytest.raises(InputError, match=r"mine\.yaml: out refers to an axis"):
        planned("out: K${agent.K}", "agent.K=5,7")


def test_an_agents_file_builds_on_a_shipped_one():
    Path("agent").mkdir()
    Path("agent/mine.yaml").write_text("defaults: [heuristic_uct_tuned]\nN: 010")
    sweep = planned("defaults: [{agent: mine}]")
    assert values(sweep, "agent", "agent.K", "agent.N") == [("heuristic_uct", 2, 10)]


@pytest.mark.parametrize(
    ("files", "words", "start"),
    [
        ({"base": "agent.K: 0"}, ["agent.N=5"], "base.yaml: agent.K must be"),
        ({"base": "agent.K: 0", "mine": "agent.N: 5"}, [], "base.yaml: agent.K must be"),
        ({"base": "agent.K: 1", "mine": "grid: {agent.K: [0]}"}, [], "mine.yaml: agent.K must be"),
        ({"base": "grid: {agent.K: [0]}", "mine": "agent.K: 1"}, [], "base.yaml: agent.K must be"),
        ({"base": "scales: {big: {games: 0}}"}, ["scale=big"], "base.yaml: games must be"),
        ({"base": "setups: nowhere"}, ["agent.K=2"], "base.yaml: setups: there is no"),
        ({"base": "agent: mtcs"}, ["agent.K=2"], "base.yaml: unknown agent"),
        ({"base": "agent.N: ${nowhere}"}, [], "base.yaml: agent.N: Interpolation key 'nowhere'"),
        ({"base": "out: ${games"}, [], "base.yaml: out: "),
        ({"base": "agent.K: 1"}, ["agent.K=0"], "agent.K must be"),
        ({"base": "agent.K: 1"}, ["agent.K=1,0"], "agent.K must be"),
        (
            {"base": "agent.K: 1", "agent/bad": "name: mcts\nN: 0"},
            ["agent=bad"],
            "agent/bad.yaml: agent.N must",
        ),
    ],
)
def test_an_error_names_the_file_that_set_its_key(files, words, start):
    Path("agent").mkdir()
    for name, text in files.items():
        Path(f"{name}.yaml").write_text(text)
    with pytest.raises(InputError) as caught:
        planned(f"defaults: [base]\n{files.get('mine', '')}", *words)
    assert str(caught.value).startswith(start)


@pytest.mark.parametrize("flags", [["--cfg", "job"], ["--cfg=job", "-m"], ["--multirun", "-c", "job"]])
def test_cfg_job_prints_the_composed_config_and_plays_nothing(pandemic, flags):
    words = ["heuristic_uct", "agent.K=5", "epidemics=4,5"]
    status, output, errors = pandemic("sweep", *flags, *words)
    assert (status, errors, list(Path().iterdir())) == (0, "", [])
    config = yaml.safe_load(output)
    assert (config["agent"]["K"], config["agent"]["wrapper"], config["rules"]["name"]) == (5, "plain", "uct")
    assert (config["games"], config["grid"]["epidemics"]) == (100, [4, 5])
    assert planned(output).seeds == plan(words[0], words[1:]).seeds


@pytest.mark.parametrize(
    ("words", "key"),
    [(["tune", "rhea"], "space"), (["compare", "agent=hpa,rpa"], "grid"), (["sweep", "teams"], "grid")],
)
def test_each_command_that_plans_a_sweep_prints_its_config(pandemic, words, key):
    status, output, _ = pandemic(*words, "--cfg", "job")
    assert (status, list(Path().iterdir())) == (0, [])
    assert yaml.safe_load(output)[key]


@pytest.mark.parametrize(
    ("words", "instead"),
    [
        (["--config-dir", "study", "--config-name", "mine"], "DIR/NAME.yaml"),
        (["single", "--config-dir=study"], "DIR/NAME.yaml"),
        (["single", "--cfg", "hydra"], "--cfg job"),
        (["single", "--games", "5"], "key=value"),
        (["single", "~agent.K"], "give the key the value"),
        (["single", "agent.weight=interval(0,1)"], "space.agent.weight={float:[LOW,HIGH]}"),
        (["single", "agent=glob(*)"], "list the values"),
        (["single", "hydra.sweeper.params={agent.K:'1,3'}"], "under `grid:`"),
        (["single", "hydra/launcher=joblib"], "workers=N"),
        (["single", "hydra.run.dir=here"], "out=FOLDER"),
        (["mine.yaml"], "`grid:` for hydra.sweeper.params"),
    ],
)
def test_other_idioms_are_refused_with_what_to_type(pandemic, words, instead):
    Path("mine.yaml").write_text("hydra:\n  sweeper:\n    params:\n      agent.K: 1,3")
    status, _, errors = pandemic("sweep", *words)
    assert (status, instead in errors) == (2, True), errors
