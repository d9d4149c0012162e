"""Reads a result folder's JSON files: its cells, its latest run and its failed games."""

import json
from pathlib import Path
from typing import Any, TypedDict

from analysis.folder.names import CATALOGUE, FAILURES, FORMAT, RUN
from pandemic.errors import InputError

Parameters = dict[str, Any]


class Run(TypedDict):
    command: str
    launch_folder: str
    started: str  # ISO 8601, in UTC
    config: dict[str, Any]
    settings: dict[str, Any]  # the run options, with the first `seed`
    cells: dict[str, int]  # the number of games that each is to have
    software: dict[str, str]
    machine: dict[str, object]


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None


def check_format(path: Path, stored: object, newest: int) -> None:
    if stored not in range(1, newest + 1):
        raise InputError(f"{path} has format {stored}: upgrade pandemic-ai to read it")


def is_result_folder(folder: Path) -> bool:
    return (folder / CATALOGUE).exists()


def result_folders(folder: Path) -> list[Path]:
    """The folder itself if it is a result folder, or else those directly inside it."""
    inside = (path.parent for path in folder.glob(f"[!.]*/{CATALOGUE}"))
    return [folder] if is_result_folder(folder) else sorted(inside)


def read_catalogue(folder: Path) -> dict[str, dict[str, Any]]:
    """The `parameters`, `setting` and `versions` of each cell, by the cell's id."""
    path = folder / CATALOGUE
    if not path.is_file():
        cause = (
            f"it has no {CATALOGUE}"
            if folder.is_dir()
            else "there is no such folder; see `pandemic list runs`"
        )
        raise InputError(f"{folder} is not a result folder: {cause}")
    catalogue = read_json(path)
    if not isinstance(catalogue, dict) or not {"format", "cells"} <= catalogue.keys():
        raise InputError(f"{path} is not the catalogue of a result folder")
    check_format(folder, catalogue["format"], FORMAT)
    return dict(catalogue["cells"])


def read_parameters(folder: Path) -> dict[str, Parameters]:
    return {cell: entry["parameters"] for cell, entry in read_catalogue(folder).items()}


def read_run(folder: Path) -> Run | None:
    """The latest sweep into the folder. Merged folders and those of other commands have none."""
    return read_json(folder / RUN) if (folder / RUN).is_file() else None


def read_failures(folder: Path) -> list[dict[str, Any]]:
    """The games that were neither won nor lost."""
    return list(read_json(folder / FAILURES)) if (folder / FAILURES).exists() else []
