"""A folder that was copied, damaged or added to later gives right results, or says why not."""

import errno
import fcntl
import json
import re
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import analysis
import sweeps
from analysis.pages.sweep_report import write_report
from analysis.results import launches
from analysis.results.folder import ResultFolder
from pandemic import InputError
from pandemic.errors import FolderWarning
from pandemic.positions.setup_files import TESTBED
from tests.full_disk import files_of_at_most
from tests.paths import ROOT

PART = Path("out/games/part-000001.parquet")
FICKLE = """
import random

class Fickle:
    def choose(self, state, rng):
        return random.SystemRandom().choice(state.legal_actions())
"""


def sweep(*words):
    return sweeps.run(
        "single", ["rules=uct", "agent=random", "executor=serial", "out=out", "games=4", *words]
    )


def edit_catalogue(change, folder="out"):
    catalogue = json.loads(Path(folder, "cells.json").read_text())
    change(catalogue["cells"])
    Path(folder, "cells.json").write_text(json.dumps(catalogue))


@pytest.fixture
def fickle():
    Path("fickle.py").write_text(FICKLE)
    return "agent=fickle.py:Fickle"


@pytest.mark.parametrize(
    "name", ["part-000001 (copy).parquet", "Copy of part-000001.parquet", "part-000002.parquet"]
)
def test_a_copied_file_counts_once_and_the_repair_keeps_the_original(pandemic, name):
    sweep()
    original = PART.read_bytes()
    shutil.copy(PART, PART.with_name(name))
    with pytest.warns(FolderWarning, match=re.escape(name)):
        assert len(analysis.load("out", columns=["won"])) == analysis.summarize("out")["games"].sum() == 4
    _, output, errors = pandemic("status", "out")
    assert "4/4 games" in output and errors.count(f"warning: {PART.with_name(name)} repeats") == 1
    assert "4 games" in pandemic("export", "out")[1]
    sweep()
    assert PART.read_bytes() == original and len(pd.read_parquet("out/games")) == 4
    assert [path.read_bytes() for path in Path("out/copies").iterdir()] == [original]


def test_a_file_that_holds_a_game_twice_is_named():
    sweep()
    pq.write_table(pa.concat_tables([pq.read_table(PART)] * 2), PART)
    with pytest.raises(InputError, match=f"{PART} is damaged .it holds a game twice"):
        analysis.load("out")


def test_tracing_leaves_out_games_that_would_come_out_otherwise(pandemic, fickle):
    stored = sweep(fickle)
    words = ["sweep", "single", "rules=uct", "executor=serial", "out=out", "games=4"]
    status, _, errors = pandemic(*words, f"{fickle},random", "trace=true")
    assert status == 0 and f"games of cell {stored['cell'][0]} get no trace" in errors
    assert stored["cell"][0] not in set(analysis.load("out", "decisions")["cell"])
    assert analysis.load("out", "decisions")["seed"].nunique() == 4  # The healthy cell is traced.
    assert sweep(fickle)["actions"].map(list).tolist() == stored["actions"].map(list).tolist()


def test_different_games_under_one_key_are_not_joined(pandemic, fickle, capfd):
    cell = sweep(fickle)["cell"][0]
    sweep(fickle, "out=other", "seed=2")
    message = f"hold different games for cell {cell}, seed 2, and for 1 more"
    status, _, errors = pandemic("merge", "out", "other", "out=both")
    assert status == 2 and message in errors and len(analysis.load("both")) == 4
    shutil.copy("other/games/part-000001.parquet", "out/games/theirs.parquet")
    with pytest.raises(InputError, match=message):
        analysis.summarize("out")
    sweep(fickle)
    assert f"cell {cell}, seed 2" in capfd.readouterr().err and len(analysis.load("out")) == 4


def test_decisions_do_not_outlive_their_game(fickle):
    sweep(fickle, "trace=true")
    PART.unlink()
    games = sweep(fickle, "trace=true")
    assert analysis.load("out", "decisions").groupby("seed").size().tolist() == games["decisions"].tolist()


def test_a_replay_shows_no_values_of_another_game(pandemic, fickle):
    sweep(fickle)
    sweep(fickle, "out=other", "trace=true")
    shutil.copytree("other/decisions", "out/decisions")
    status, _, errors = pandemic("replay", "out", "seed=1")
    assert status == 0 and "seed 1 in out are of another game" in errors


def reverse_the_actions(cell, part):
    games = pq.read_table(part)
    actions = [row["actions"][:: -1 if row["cell"] == cell else 1] for row in games.to_pylist()]
    place = games.column_names.index("actions")
    pq.write_table(games.set_column(place, "actions", pa.array(actions, games["actions"].type)), part)


def played_by_other_code(entry, release="0.1.0"):
    entry["fingerprint"] = [release, entry["fingerprint"][1][::-1]]


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("holder", [0, 1])
def test_edited_code_adds_to_no_cell(players, holder):
    """Release 0.1.0 kept the fingerprint of one cell only."""
    cells = sweep("players=2,3")["cell"].unique()
    edit_catalogue(lambda entries: entries[cells[1 - holder]].pop("fingerprint"))
    edit_catalogue(lambda entries: played_by_other_code(entries[cells[holder]]))
    with pytest.raises(InputError, match="plays differently"):
        sweep(f"players={players}", "games=5")
    assert len(analysis.load("out")) == 8


@pytest.mark.parametrize("edited", [0, 1, 2])
def test_an_edit_that_changes_one_cell_only_is_seen(edited):
    cell = sweep("epidemics=4,5,6")["cell"].unique()[edited]
    edit_catalogue(lambda entries: played_by_other_code(entries[cell]))
    with pytest.raises(InputError, match=f"cell {cell} in out come from code that plays differently"):
        sweep("epidemics=4,5,6", "games=5")
    assert (analysis.load("out")["cell"] == cell).sum() == 4


@pytest.mark.parametrize("edited", [0, 1, 2])
def test_an_edit_is_seen_in_a_cell_that_has_no_fingerprint(edited):
    cell = sweep("epidemics=4,5,6")["cell"].unique()[edited]
    edit_catalogue(lambda entries: entries[cell].pop("fingerprint"))
    reverse_the_actions(cell, PART)
    for _ in range(2):  # A refused run must not leave its own fingerprint for the next to trust.
        with pytest.raises(InputError, match=f"cell {cell} in out come from code that plays differently"):
            sweep("epidemics=4,5,6", "games=5")
    assert (analysis.load("out")["cell"] == cell).sum() == 4


@pytest.mark.parametrize("edited", ["out", "other", "neither"])
@pytest.mark.parametrize("without_fingerprint", [["out"], ["other"], ["out", "other"]])
def test_a_merge_sees_an_edit_that_changes_only_a_cell_without_a_fingerprint(
    pandemic, monkeypatch, edited, without_fingerprint
):
    for out, seed in (("out", 0), ("other", 4)):
        monkeypatch.setattr(launches, "source_hash", lambda out=out: f"the code of {out}")
        cell = sweep("epidemics=4,5", f"out={out}", f"seed={seed}")["cell"].iloc[-1]
        catalogue = json.loads(Path(out, "cells.json").read_text())
        if out == edited:
            played_by_other_code(catalogue["cells"][cell])
            reverse_the_actions(cell, Path(out, "games", PART.name))
        if out in without_fingerprint:
            del catalogue["cells"][cell]["fingerprint"]
        Path(out, "cells.json").write_text(json.dumps(catalogue))
    status, _, errors = pandemic("merge", "other", "out=out")
    if edited == "neither":
        assert status == 0 and len(analysis.load("out")) == 16
    else:
        assert status == 2 and f"cell {cell} in {edited} come from code that plays differently" in errors
        assert len(analysis.load("out")) == 8


def test_setups_are_named_by_their_content():
    setups = copy_setups("setups", a=0, b=1, c=0)
    shutil.copy(sorted(TESTBED.glob("*.yaml"))[2], "setups/b.yml")
    assert sweep("rules=rhea", setups)["setup"].tolist() == ["a", "b.yaml", "b.yml", "a"]
    Path("setups").rename("authors")
    assert set(sweep("rules=rhea", "setups=authors", "out=other")["setups"]) == {"./authors"}


def test_a_users_own_file_is_not_replaced(pandemic):
    Path("summary.csv").write_text("mine")
    status, _, errors = pandemic("sweep", "single", "agent=random", "executor=serial", "out=.")
    assert status == 2 and "summary.csv would be replaced" in errors
    assert len(sweep("out=.")) == 4  # From Python, no table is written.
    assert Path("summary.csv").read_text() == "mine"


def test_a_note_beside_a_file_is_no_file_of_games():
    sweep()
    (note := Path(f"{PART}:Zone.Identifier")).write_text("[ZoneTransfer]")
    assert len(analysis.load("out")) == len(sweep()) == 4 and note.exists()


def test_edited_code_is_seen_though_the_fingerprints_are_lost():
    sweep()
    games = pq.read_table(PART)
    place = games.column_names.index("actions")
    pq.write_table(games.set_column(place, "actions", games["actions"].take([1, 2, 3, 0])), PART)
    Path("out/cells.json").write_text("")
    with pytest.raises(InputError, match="plays differently"):
        sweep("games=5")


def copy_setups(folder, **names):
    Path(folder).mkdir()
    for name, number in names.items():
        shutil.copy(sorted(TESTBED.glob("*.yaml"))[number], Path(folder, f"{name}.yaml"))
    return f"setups={folder}" if len(names) > 1 else f"setups={folder}/{next(iter(names))}.yaml"


@pytest.mark.parametrize(
    "how", ["resumed", "merged", "copied in", "by release 0.1.0", "resumed after release 0.1.0"]
)
@pytest.mark.parametrize(("first", "second"), [({"a": 0}, {"b": 0}), ({"a": 0, "b": 1}, {"b": 0, "c": 1})])
def test_a_renamed_setup_is_the_same_setup(pandemic, first, second, how):
    first, second = copy_setups("first", **first), copy_setups("second", **second)
    unbroken = sweep("rules=rhea", first, "games=20", "out=unbroken")
    sweep("rules=rhea", first, "games=10")
    if how != "resumed":
        sweep("rules=rhea", second, "games=10", "seed=10", "out=other")
    if how not in ("resumed", "merged"):
        shutil.copy("other/games/part-000001.parquet", "out/games/part-000002.parquet")
    if "0.1.0" in how:
        edit_catalogue(lambda entries: [entry.pop("setup_names") for entry in entries.values()])
    if how == "merged":
        assert pandemic("merge", "other", "out=out")[0] == 0
    elif "resumed" in how:
        sweep("rules=rhea", second, "games=20")
    columns = ["games", "wins", "low", "high"]
    assert analysis.summarize("out")[columns].equals(analysis.summarize("unbroken")[columns])
    names = analysis.load("out").sort_values("seed")["setup"]
    assert names.factorize()[0].tolist() == unbroken["setup"].factorize()[0].tolist()


@pytest.mark.parametrize("content", ['{"format": 1, "cel', "[1]", None])
@pytest.mark.parametrize("name", ["cells.json", "launches.jsonl", "failures.json"])
def test_a_damaged_side_file_blocks_no_game(pandemic, name, content):
    sweep("players=2,3")
    summary, catalogue = analysis.summarize("out"), Path("out/cells.json").read_text()
    Path("out", name).write_text(content or "")
    if content is None:
        Path("out", name).unlink()
    status, output, errors = pandemic("status", "out")
    assert status == 0 and re.search(": 8(/8)? games", output)
    advice = "pandemic merge out out=out" if name == "cells.json" else "the sweep again"
    assert (name in errors and advice in errors) == (content is not None or name == "cells.json")
    assert pandemic("replay", "out", "players=3")[0] == pandemic("merge", "out", "out=merged")[0] == 0
    assert analysis.summarize("merged").equals(summary)
    sweep("players=2,3", "games=5")
    assert json.loads(Path("out/cells.json").read_text()) == json.loads(catalogue)
    assert pandemic("status", "out")[::2] == (0, "")


def test_a_catalogue_that_lacks_a_cell_is_completed():
    cells = sweep("players=2,3")["cell"].unique()
    edit_catalogue(lambda entries: entries.pop(cells[0]))
    with pytest.warns(FolderWarning, match=f"lacks cell {cells[0]}"):
        assert sorted(analysis.summarize("out")["players"]) == [2, 3]
        write_report(analysis.summarize("out"), ResultFolder.of("out"), ResultFolder.of("out"))
    assert len(list(Path("out/replays").glob("*.html"))) == 2
    sweep("players=4")
    assert analysis.summarize("out")["games"].tolist() == [4, 4, 4]


def test_without_file_locks_reading_works_and_writing_says_why_not(pandemic, monkeypatch):
    sweep()

    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", flock)
    assert pandemic("status", "out")[0] == pandemic("export", "out")[0] == 0
    with pytest.raises(
        InputError, match=r"file system of out cannot lock files \(Function not implemented\)"
    ):
        sweep()


def test_the_manuals_lines_for_other_readers(monkeypatch):
    """Each run starts a file of its own, with columns or types that the earlier ones lack."""
    monkeypatch.setattr("analysis.results.dataset_writer.FULL_ROWS", 1)
    for name, default in [("whole", "1"), ("half", "0.5"), ("word", "'fast'"), ("none", "None")]:
        mixed = f"mode={default}" + (f", rate={default}" if name != "word" else "")
        Path(f"{name}.py").write_text(FICKLE + f"\n    def __init__(self, {mixed}): pass\n")
    for agent in [
        "random",
        "mcts agent.N=2",
        *(f"{name}.py:Fickle" for name in ("none", "whole", "half", "word")),
    ]:
        sweep(*f"agent={agent}".split(), "games=1", "out=endings")
    (code,) = re.findall(r"```python\n(import duckdb.*?)```", (ROOT / "docs/folders.md").read_text(), re.S)
    lines = code.strip().splitlines()[2:]
    expected = analysis.load("endings")
    assert len(lines) == 3
    for line in lines:
        games = eval(line, {"duckdb": duckdb, "polars": polars, "pandas": pd})
        games = pa.table(games).to_pandas()
        assert set(games) == set(expected) and sorted(games["cell"]) == sorted(expected["cell"])
        assert sorted(games["agent.mode"].dropna()) == ["0.5", "1", "fast"]
        assert sorted(games["agent.rate"].dropna()) == [0.5, 1]


def test_an_export_that_finds_no_room_leaves_the_old_file(pandemic):
    sweep()
    pandemic("export", "out")
    before = Path("out/games.csv").read_bytes()
    sweep("games=40")
    with files_of_at_most(len(before)):
        status, _, errors = pandemic("export", "out")
    assert status == 1 and "games.csv" in errors
    assert Path("out/games.csv").read_bytes() == before and not list(Path("out").glob(".*.partial"))


@pytest.mark.parametrize("other", ["", "rate=0.5"])
@pytest.mark.parametrize("file_rows", [1, 100])
def test_a_large_whole_number_is_not_rounded_beside_gaps_or_fractions(
    pandemic, monkeypatch, other, file_rows
):
    monkeypatch.setattr("analysis.results.dataset_writer.FULL_ROWS", file_rows)
    large = 2**60 + 1
    for name, parameter in (("large", f"rate={large}"), ("other", other)):
        Path(f"{name}.py").write_text(FICKLE + f"\n    def __init__(self, {parameter}): pass\n")
        sweep(f"agent={name}.py:Fickle", "games=1")
    pandemic("export", "out")
    plain = pd.read_parquet("out/games", dtype_backend="pyarrow")
    for games in (analysis.load("out"), plain, pd.read_csv("out/games.csv", dtype=str)):
        assert str(games["agent.rate"][0]) == str(large)
