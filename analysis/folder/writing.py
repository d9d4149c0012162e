"""The one way to write a file: whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PARTIAL = ".partial"

_notes: list[set[Path]] = []


@contextmanager
def replacing(path: Path, drafts: Path | None = None) -> Iterator[BinaryIO]:
    """A crash or a full disk leaves either the old file or the new one, and an error names the file.

    The new one is written beside the old, or in the folder `drafts`, and then takes its name.
    """
    partial = (drafts or path.parent) / f".{path.name}.{os.getpid()}{PARTIAL}"
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        note_written(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def noting_writes() -> Iterator[set[Path]]:
    """A set that gains each file as it is written."""
    _notes.append(set())
    try:
        yield _notes[-1]
    finally:
        _notes.pop()


def note_written(path: Path) -> None:
    """`replacing` does so itself. Call it for a file that another process wrote."""
    for written in _notes:
        written.add(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
