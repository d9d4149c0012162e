"""Tells the user of the games that were neither won nor lost."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis.folder.names import FAILURES
from analysis.render.labels import text
from sweeps.progress import counted, say

_SHOWN = 5


def print_failures(folder: Path, failures: Sequence[Mapping[str, Any]]) -> None:
    if failures:
        how = (
            " to be traced" if all(failure.get("trace") for failure in failures) else ", neither won nor lost"
        )
        say(f"\n{counted(len(failures), 'game')} failed{how}. See {folder / FAILURES}")
    for failure in failures[:_SHOWN]:
        say(f"cell {failure['cell']}, seed {failure['seed']}: {text(failure['error'])}")
        if failure["command"]:
            say(f"  {failure['command']}")
