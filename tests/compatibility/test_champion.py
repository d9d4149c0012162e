"""What release 0.1.0 began with its champion goes on with `champion_v1` and `learned_v1`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import analysis
import sweeps

SAMPLES = Path(__file__).parent / "release_0_1_0"
LEARNED_OF_THE_RELEASE = "bfc4324eb032658ee9db2b64a671b262b96ea3364d05481f1420b62eff293b2f"


@pytest.fixture(autouse=True)
def samples(folder):
    shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
    shutil.unpack_archive("champion.zip")


def moves(games, *keys):
    return {tuple(game[key] for key in keys): list(game["actions"]) for _, game in games.iterrows()}


def test_the_first_versions_make_the_same_moves():
    sweep = Path("champion_sweep.yaml").read_text()
    Path("first.yaml").write_text(sweep.replace("champion,", "champion_v1,").replace("learned", "learned_v1"))
    again, before = sweeps.run("first.yaml", {"out": "again"}), analysis.load("champion_sweep")
    assert len(before) == 4 and moves(again, "epidemics", "seed") == moves(before, "epidemics", "seed")


def test_a_sweep_that_is_run_again_keeps_its_old_games(command):
    before = analysis.load("champion_sweep")
    after = sweeps.run("champion_sweep.yaml")
    assert len(after) == 4 and not set(after["cell"]) & set(before["cell"])
    assert moves(analysis.load("champion_sweep", "superseded"), "cell", "seed") == moves(
        before, "cell", "seed"
    )
    old = before.iloc[0]
    assert f"Turn {old['turns']}" in command(f"replay champion_sweep cell={old['cell']} seed={old['seed']}")
    assert "Reviewed 2 games" in command(f"review champion_sweep cell={old['cell']} executor=serial")


def test_a_search_resumes_with_the_first_versions(command):
    before, record = analysis.load("champion_search"), Path("champion_search/search.json")
    whole = json.loads(record.read_text())
    record.write_text(
        json.dumps(whole | {"candidates": whole["candidates"][:5], "winners": [], "confirmations": []})
    )
    shutil.rmtree("champion_search/games")
    command("tune champion_search.yaml")
    assert moves(analysis.load("champion_search"), "cell", "seed") == moves(before, "cell", "seed")
    winner = yaml.safe_load(Path("champion_search/agent.yaml").read_text())
    assert winner == {"name": "champion_v1", "budget": 70, "heuristic": "learned_v1"}


def test_a_training_run_that_started_from_learned_resumes(command):
    arrays = dict(np.load("training_1/checkpoint.npz"))
    notes = json.loads(str(arrays["notes"]))
    notes["origin"]["start"] = LEARNED_OF_THE_RELEASE
    np.savez("training_1/checkpoint.npz", **arrays | {"notes": json.dumps(notes)})
    assert "Round 2 of 2" in command("train course.yaml out=training_1 start=learned executor=serial")
    assert np.load("training_1/weights.npz")["format"] == 1
