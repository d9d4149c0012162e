"""Sweep files and override words plan the cells that they planned in each release.

They take half a minute in all, so the lines that begin with `+` run only with ALL_PLANS=1.
"""

import hashlib
import json
import os
import re
import shlex
from pathlib import Path

import pytest

import pandemic

RECORD = os.environ.get("RECORD")
PROMPTS = ("$ ", "+ ") if RECORD or os.environ.get("ALL_PLANS") else ("$ ",)
SETTINGS = {"seed": 0, "executor": "ray", "workers": None, "address": None, "trace": False}
SETTINGS |= {"dry_run": False, "batch": 10_000, "time_limit": 3600, "retries": 2}
# The one agent whose cells a shipped sweep has gained since release 0.1.0. Its other cells must be the same.
GAINED = {("sweep", "utility"): "course_example"}
ENCODINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16-le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "no-break-spaces": lambda text: text.replace(" ", "\u00a0").encode(),
}
SECTIONS = {
    f"{file.parent.name}: {section.splitlines()[0][3:]}": (file, section)
    for file in sorted(Path(__file__).parent.glob("release_*/plans.txt"))
    for section in re.split(r"(?m)^(?=== )", file.read_text("utf-8"))[1:]
}


def planned(command, name, *words):
    """Each cell's games, the result folder, the run's settings, and what a search searches.

    A cell of `champion` or `learned` has a new version, so it is named by the id of its first version.
    The suite's one use of internal modules: no public command tells a cell's id without playing it.
    """
    from sweeps.planning.plan import plan
    from sweeps.tune.search import read_search

    search = read_search(name, words) if command == "tune" else None
    search = search and search.as_first_released()
    sweep = search.sweep if search else plan(name, words)
    old = {match.id: match.id if search else match.as_first_released().id for match in sweep.matches}
    games = {old[cell]: sweep.options.games if search else len(seeds) for cell, seeds in sweep.seeds.items()}
    if agent := GAINED.get((command, name)):
        gained = {match.id for match in sweep.matches if match.parameters()["agent"] == agent}
        games = {cell: count for cell, count in games.items() if cell not in gained}
    return games, sweep.out, vars(sweep.options), search and search.identity()


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def answer(line):
    try:
        games, out, settings, search = planned(*shlex.split(line))
    except pandemic.InputError as error:
        return f"refused: {error}".replace("\n", " ")
    words = [f"{cell}*{count}" for cell, count in games.items()]
    if len(words) > 6:
        words = [f"{len(games)} cells, {sum(games.values())} games, {digest(words)}"]
    words += [f"{key}={settings[key]}" for key, usual in SETTINGS.items() if settings[key] != usual]
    words += [f"search={digest(search)}"] if search else []
    return " ".join([*words, f"out={str(out).replace(str(Path.home()), '~')}"])


def answered(section, encode=str.encode):
    """The section with this version's answer under each command."""
    blocks = re.split(r"(?m)^(?=-- |[$+] )", section)
    for number, block in enumerate(blocks):
        line, _, rest = block.partition("\n")
        if line.startswith("-- "):
            Path(line[3:]).parent.mkdir(parents=True, exist_ok=True)
            Path(line[3:]).write_bytes(encode(rest))
        elif line.startswith(PROMPTS):
            blocks[number] = f"{line}\n> {answer(line[2:])}\n" + re.sub(r"^> .*\n", "", rest)
    return "".join(blocks)


@pytest.fixture(autouse=True)
def environment(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("SCRATCH", "/scratch")


@pytest.mark.parametrize("name", SECTIONS)
def test_files_and_words_plan_the_same_cells(name):
    file, section = SECTIONS[name]
    found = answered(section)
    if file.parent.name == RECORD:
        file.write_text(file.read_text("utf-8").replace(section, found), "utf-8")
    else:
        assert found == section


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_files_as_people_save_them_plan_the_same_cells(encoding):
    _, section = SECTIONS["release_0_1_0: files as people save them"]
    assert answered(section, ENCODINGS[encoding]) == section
