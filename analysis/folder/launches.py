"""Reads launches.jsonl: a line of JSON for each command that was started to play into a folder."""

import json
from contextlib import suppress
from pathlib import Path

from analysis.folder.names import LAUNCHES


def launch_lines(folder: Path) -> list[str]:
    """Release 0.1.0 wrote none."""
    path = folder / LAUNCHES
    return path.read_text("utf-8", "replace").splitlines() if path.exists() else []


def launch_folders(folder: Path) -> list[Path]:
    """Where the commands were run, the latest first. A damaged line is passed over."""
    found = []
    for line in reversed(launch_lines(folder)):
        with suppress(ValueError, LookupError, TypeError):
            found.append(Path(json.loads(line)["launch_folder"]))
    return list(dict.fromkeys(found))
