"""A result folder's list of the games that were neither won nor lost."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis.folder.reading import read_json
from analysis.render.labels import text
from sweeps.progress import counted, say

FAILURES = "failures.json"
_SHOWN = 5


def read_failures(folder: Path) -> list[dict[str, Any]]:
    return list(read_json(folder / FAILURES)) if (folder / FAILURES).exists() else []


def print_failures(folder: Path, failures: Sequence[Mapping[str, Any]]) -> None:
    if failures:
        say(f"\n{counted(len(failures), 'game')} failed, neither won nor lost. See {folder / FAILURES}")
    for failure in failures[:_SHOWN]:
        say(f"cell {failure['cell']}, seed {failure['seed']}: {text(failure['error'])}")
        if failure["command"]:
            say(f"  {failure['command']}")
