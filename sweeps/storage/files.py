"""Writes files safely: one writer for each folder, and never half a file."""

import fcntl
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from analysis.folder.names import COMMAND, LOCK
from analysis.folder.writing import write_text
from pandemic.errors import InputError


def lock_folder(folder: Path) -> TextIO:
    """Makes the folder, and keeps other writers out until the result is closed or its holder dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / LOCK).open("a")
    except OSError as error:
        raise InputError(f"out: cannot write to {folder}: {error.strerror}") from None
    for _ in range(10):  # `is_live` takes the lock for an instant.
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock
        time.sleep(0.05)
    lock.close()
    raise InputError(f"another run is writing to {folder}; wait for it, or choose another out=")


def write_json(path: Path, content: object, indent: int | None = None) -> None:
    write_text(path, json.dumps(content, default=str, indent=indent))


def record_command(folder: Path, command: str) -> None:
    write_text(folder / COMMAND, f"{command}\n")


def next_number(folder: Path) -> str:
    """For one more entry in a folder of numbered ones, which is made if need be."""
    folder.mkdir(exist_ok=True)
    taken = (int(entry.stem) for entry in folder.iterdir() if entry.stem.isdecimal())
    return f"{max(taken, default=0) + 1:04}"
