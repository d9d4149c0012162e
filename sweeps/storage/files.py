"""Writes files safely: one writer for each folder, and never half a file."""

import fcntl
import json
import time
from pathlib import Path
from typing import TextIO

from analysis.folder.names import COMMAND, LOCK
from analysis.folder.writing import write_text
from pandemic.errors import InputError


def lock_folder(folder: Path, otherwise: str = ", or choose another out=") -> TextIO:
    """Makes the folder, and keeps other writers out until the result is closed or its holder dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / LOCK).open("a")
    except OSError as error:
        raise InputError(f"out: cannot write to {folder}: {error.strerror}") from None
    problem = f"another run is writing to {folder}; wait for it{otherwise}"
    for _ in range(10):  # `is_live` takes the lock for an instant.
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock
        except BlockingIOError:
            time.sleep(0.05)
        except OSError as error:
            problem = (
                f"out: the file system of {folder} cannot lock files ({error.strerror}), so two runs could "
                "spoil it; choose an out= on another disk, or have Lustre mounted with its flock option"
            )
    lock.close()
    raise InputError(problem)


def set_aside(path: Path, folder: Path) -> Path:
    """Moves a file into a folder, under a name that tells where it was."""
    folder.mkdir(exist_ok=True)
    place = "" if path.parent == folder.parent else f"{path.parent.name}-"
    return path.rename(folder / f"{place}{path.stem[:100]}-{time.time_ns()}{path.suffix}")


def write_json(path: Path, content: object, indent: int | None = None) -> None:
    write_text(path, json.dumps(content, default=str, indent=indent))


def record_command(folder: Path, command: str) -> None:
    write_text(folder / COMMAND, f"{command}\n")


def next_number(folder: Path) -> str:
    """For one more entry in a folder of numbered ones, which is made if need be."""
    folder.mkdir(exist_ok=True)
    taken = (int(entry.stem) for entry in folder.iterdir() if entry.stem.isdecimal())
    return f"{max(taken, default=0) + 1:04}"
