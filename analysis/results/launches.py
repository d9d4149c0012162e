"""Reads and writes launches.jsonl, the log of the commands that were started to play into a folder.

Each line is a `Launch` as JSON, and the latest is the last. A sweep's line is a `Run`, which adds its plan.
Only the latest sweep's line lists its cells, or a large grid would add them all at every resume.
"""

import hashlib
import json
import os
import platform
import subprocess
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import pandemic
from analysis.progress import say
from analysis.results.folder import Place, ResultFolder
from analysis.results.names import DAMAGED, LAUNCHES
from analysis.results.records import digest, fits, has_keys, parse_json, write_record
from analysis.results.upgrade.launches import with_older_launches
from pandemic.errors import warn
from pandemic.rules import SEED_LIMIT
from pandemic.schema.secrets import redacted

_PACKAGES = ("pandemic-ai", "numba", "llvmlite", "numpy", "pyarrow", "pandas", "ray", "hydra-core")
_COMMIT = "# branch.oid "
_GIT_SECONDS = 60


class Launch(TypedDict):
    """A command that was started to play into a folder."""

    started: str  # ISO 8601, in UTC
    command: str
    launch_folder: str  # Empty if it is unknown.
    git: NotRequired[dict[str, object] | None]
    software: dict[str, str]
    source_hash: NotRequired[str]  # Of our own package `pandemic`, which someone may have edited.
    machine: dict[str, object]
    merged: NotRequired[bool]  # True if the command played into another folder, which was merged into this.


class Run(Launch):
    """The launch of a sweep, with what it was to play."""

    config: dict[str, Any]
    settings: dict[str, Any]  # the run options, with the first `seed`
    cells: dict[str, int]  # the number of games that each is to have


def latest_launch(folder: ResultFolder) -> Launch | None:
    """Return the latest command that played into this very folder, or None if that is unknown."""
    return _latest(folder, "command")


def read_run(folder: ResultFolder) -> Run | None:
    """Return the latest sweep that played into this very folder, or None if that is unknown."""
    return _latest(folder, "cells")


def _latest(folder: ResultFolder, key: str) -> Any:
    """Return the last launch that has a key and was not merged in. Warn if a damaged one may be later."""
    for file, launch in reversed(_read(folder)):
        if not _is_whole(launch):
            warn(
                f"{file} is damaged, so what the latest run was to play is unknown. "
                "Running the sweep again writes it anew."
            )
            return None
        if key in launch and not launch.get("merged"):
            return launch
    return None


def planned_seeds(run: Run) -> dict[str, range]:
    """Return the seeds that a sweep was to play, by cell."""
    first = run["settings"]["seed"]
    return {cell: range(first, first + games) for cell, games in run["cells"].items()}


def commands(folder: ResultFolder) -> list[str]:
    """List the commands that played into this folder, or into one that was merged into it."""
    return [launch["command"] for _, launch in _read(folder) if _is_whole(launch)]


def launch_folders(folder: ResultFolder) -> list[Path]:
    """List the folders that the commands were run in, the latest first."""
    names = (launch["launch_folder"] for _, launch in reversed(_read(folder)) if _is_whole(launch))
    return [Path(name) for name in dict.fromkeys(names) if name]


def ran_one_code(*folders: ResultFolder) -> bool:
    """Tell whether the logs show that all commands of these folders ran the same text of our package."""
    logs = [[launch for _, launch in _read(folder)] or [None] for folder in folders]
    hashes = {launch.get("source_hash") if _is_whole(launch) else None for log in logs for launch in log}
    return len(hashes) == 1 and None not in hashes


def _read(folder: ResultFolder) -> list[tuple[Place, Any]]:
    """Return each launch, whole or damaged, with the file that it is from."""
    return with_older_launches(folder, list(map(parse_json, _lines(folder))))


def _lines(folder: ResultFolder) -> list[str]:
    path = folder.path / LAUNCHES
    return path.read_text("utf-8", "replace").splitlines() if path.exists() else []


def _is_whole(launch: Any) -> bool:
    """Tell whether a stored launch has all its keys, and a sweep's plan has sensible values too."""
    if not has_keys(launch, "cells"):
        return fits(launch, Launch)
    if not (fits(launch, Run) and fits(seed := launch["settings"].get("seed"), int)):
        return False
    games = launch["cells"].values()
    has_games = bool(games) and all(0 < count <= SEED_LIMIT for count in games)
    return has_games and 0 <= seed < SEED_LIMIT and "host" in launch["machine"]


def new_launch(command: str) -> Launch:
    """Describe a command that starts now.

    Call this before any write, which would count as an uncommitted change if git tracks the result folder.
    """
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": command,
        "launch_folder": os.getcwd(),
        "git": _git(),
        "software": software(),
        "source_hash": source_hash(),
        "machine": machine(),
    }


def record_launch(folder: ResultFolder, launch: Launch) -> None:
    """Add a launch to the log of a folder whose lock the caller holds."""
    _add_lines(folder, [json.dumps(launch, default=str)], is_sweep="cells" in launch)


def merge_launches(folder: ResultFolder, other: ResultFolder, secrets: Collection[str]) -> None:
    """Add another folder's launches to a folder's log, each once, marked as merged and without secrets."""
    ours = {_without_cells(launch | {"merged": True}) for _, launch in _read(folder) if _is_whole(launch)}
    theirs = (_without_cells(launch | {"merged": True}) for _, launch in _read(other) if _is_whole(launch))
    blanked = dict.fromkeys(redacted(line, secrets) for line in theirs)
    if new := [line for line in blanked if line not in ours]:
        _add_lines(folder, new)


def _without_cells(launch: dict[str, Any]) -> str:
    return json.dumps({key: value for key, value in launch.items() if key != "cells"})


def _add_lines(folder: ResultFolder, lines: Iterable[str], *, is_sweep: bool = False) -> None:
    """Write the log again with more lines. If some are no JSON, it loses those, and is first moved aside."""
    log, stored = folder / LAUNCHES, _lines(folder)
    kept = [line for line in stored if has_keys(parse_json(line))]
    if kept != stored:
        say(f"{log} is damaged. It was moved to {log.set_aside(folder / DAMAGED)}.")
    if is_sweep:
        kept = [_without_cells(json.loads(line)) for line in kept]
    write_record(log.path, "".join(f"{line}\n" for line in (*kept, *lines)))


@cache
def release(package: str) -> str:
    """Return the installed version of a package, or "not installed"."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"


def software() -> dict[str, str]:
    """Return the versions of Python and of the packages that a run depends on."""
    return {"python": platform.python_version(), **{package: release(package) for package in _PACKAGES}}


@cache
def source_hash() -> str:
    """Hash the code and the data files of the package `pandemic`, which decide how built-in agents play."""
    files = (file for file in Path(pandemic.__file__).parent.rglob("*") if file.suffix in (".py", ".npz"))
    return hashlib.sha256("".join(map(digest, sorted(files))).encode()).hexdigest()[:16]


def machine() -> dict[str, object]:
    """Return this machine's host name, operating system and number of cores."""
    return {"host": platform.node(), "system": platform.platform(), "cores": os.cpu_count()}


def _git() -> dict[str, object] | None:
    """Return the current git commit and whether tracked files have changed, or None if there is no commit.

    That is so without git or a repository too. Untracked files do not count, since results often are
    untracked.
    """
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no"]
    try:
        silent = subprocess.DEVNULL
        status = subprocess.check_output(command, stdin=silent, stderr=silent, timeout=_GIT_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return None
    lines = status.decode(errors="replace").splitlines()
    commit = next(line.removeprefix(_COMMIT) for line in lines if line.startswith(_COMMIT))
    changed = any(not line.startswith("#") for line in lines)
    return None if commit == "(initial)" else {"commit": commit, "uncommitted_changes": changed}
