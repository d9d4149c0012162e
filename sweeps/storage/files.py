"""Writes files safely: one writer for each folder, and never half a file."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from analysis.folder.names import COMMAND, LOCK
from pandemic.errors import InputError

PARTIAL = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file so that a crash or a full disk leaves either the old one or the new one."""
    partial = path.with_name(f".{path.name}{PARTIAL}")  # Readers skip dot-files.
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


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
    with replacing(path) as file:
        file.write(json.dumps(content, default=str, indent=indent).encode())


def record_command(folder: Path, command: str) -> None:
    with replacing(folder / COMMAND) as file:
        file.write(f"{command}\n".encode(errors="replace"))


def next_number(folder: Path) -> str:
    """For one more entry in a folder of numbered ones, which is made if need be."""
    folder.mkdir(exist_ok=True)
    taken = (int(entry.stem) for entry in folder.iterdir() if entry.stem.isdecimal())
    return f"{max(taken, default=0) + 1:04}"
