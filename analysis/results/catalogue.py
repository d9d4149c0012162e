"""Reads and writes cells.json, which describes a folder's cells. What it loses is rebuilt from the games."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NotRequired, TypedDict

import pyarrow.compute as pc

from analysis.progress import counted, say
from analysis.results.cell_columns import labels_in
from analysis.results.datasets import scan
from analysis.results.failures import failed_in_file
from analysis.results.folder import ResultFolder
from analysis.results.index import by_cell
from analysis.results.names import (
    CATALOGUE,
    DAMAGED,
    FAILED_GAMES,
    FORMAT,
    GAMES,
    KEYS_OF_EVERY_CELL,
    PARAMETER_KEYS,
    SUPERSEDED,
    UNFINISHED,
)
from analysis.results.parquet import parts, read_part
from analysis.results.records import check_format, fits, has_keys, is_format, read_json, write_record
from analysis.results.upgrade.cells import FIRST_SWITCHES, with_later_parameters
from analysis.results.upgrade.secrets import public_entries
from pandemic.errors import InputError, warn
from pandemic.schema.dotted import head

Parameters = dict[str, Any]
Entry = dict[str, Any]  # What the catalogue says of one cell. `_StoredEntry` has its keys.

# Of a cell's code: the hash of each file that it read, the folders that it lay in, the files that it wrote,
# whether it repeats itself, what `changed=keep` accepted, the kind of each of its records, and the key
# of its games' ids.
OBSERVATIONS = {"files", "folders", "written", "repeatable", "kept", "records", "id_key"}


class _Kept(TypedDict):
    """The games and answers of changed code that `changed=keep` accepted."""

    seeds: list[tuple[int, int]]
    answers: list[tuple[int, list[int] | None]]


class _StoredEntry(TypedDict):
    setting: str | None
    versions: dict[str, int | str] | None
    parameters: dict[str, str | float | bool | None]
    setups: NotRequired[str | None]
    setup_names: NotRequired[list[str]]
    fingerprint: NotRequired[tuple[str, str]]
    files: NotRequired[dict[str, str | None]]
    folders: NotRequired[dict[str, str]]
    written: NotRequired[list[str]]
    repeatable: NotRequired[bool]
    kept: NotRequired[_Kept]
    records: NotRequired[dict[str, str]]
    id_key: NotRequired[str]


class _MainParameters(TypedDict, total=False):
    rules: str
    players: int
    epidemics: int
    setups: str
    agent: str
    team: str


def read_catalogue(folder: ResultFolder, needed: Iterable[str] | None = None) -> dict[str, Entry]:
    """Return the entry of each of a folder's cells by its id, without secrets.

    If the file has lost one of the `needed` cells, its entry is rebuilt from its games, with a warning. By
    default, every cell that has games is needed.
    """
    if not folder.has_cells():
        if (folder.path / UNFINISHED).is_dir():
            raise InputError(f"no game in {folder} has finished yet")
        cause = (
            f"it has no {CATALOGUE}"
            if folder.path.is_dir()
            else "there is no such folder; see `pandemic list runs`"
        )
        raise InputError(f"{folder} is not a result folder: {cause}")
    # The games first, since a live run describes a cell before it stores any.
    needed = _cells_with_games(folder) if needed is None else set(needed)
    stored = folder.remembered(CATALOGUE, _public_entries)
    rebuilt = rebuilt_entries(folder, needed - (stored or {}).keys())
    if stored is None or rebuilt:
        fault = "is missing or damaged" if stored is None else f"lacks cell {next(iter(rebuilt))}"
        warn(
            f"{folder / CATALOGUE} {fault}, so the parameters are taken from the games. "
            f"To mend the file: {folder.mending_command()}"
        )
    return (stored or {}) | public_entries(rebuilt)


def _public_entries(folder: ResultFolder) -> dict[str, Entry] | None:
    """Return what `stored_entries` does, without secrets."""
    entries = stored_entries(folder)
    return entries and public_entries(entries)


def read_parameters(folder: ResultFolder, needed: Iterable[str] | None = None) -> dict[str, Parameters]:
    """Return each cell's parameters by its id, from `read_catalogue`."""
    return {cell: entry["parameters"] for cell, entry in read_catalogue(folder, needed).items()}


def stored_entries(folder: ResultFolder) -> dict[str, Entry] | None:
    """Return the undamaged entries of cells.json, or None if the file is missing or unreadable."""
    catalogue = read_json(folder.path / CATALOGUE)
    if not has_keys(catalogue, "format", "cells") or not is_format(catalogue["format"]):
        if catalogue is not None and not folder.has_game_files():
            raise InputError(f"{folder / CATALOGUE} is not the catalogue of a result folder")
        return None
    check_format(folder, catalogue["format"], FORMAT)
    if not has_keys(cells := catalogue["cells"]):
        return None
    return {
        cell: entry | {"parameters": with_later_parameters(entry["parameters"])}
        for cell, entry in cells.items()
        if _is_whole(entry)
    }


def _is_whole(entry: Any) -> bool:
    """Tell whether a stored entry has the right types, and the parameters that every cell has."""
    if not (fits(entry, _StoredEntry) and fits(parameters := entry["parameters"], _MainParameters)):
        return False
    names_its_game = parameters.keys() >= KEYS_OF_EVERY_CELL and bool(parameters.keys() & {"agent", "team"})
    return names_its_game or "rules.core" not in (entry["versions"] or ())


def rebuilt_entries(folder: ResultFolder, cells: Collection[str]) -> dict[str, Entry]:
    """Rebuild the entries of these cells from the parameters in their games' rows.

    The rows have neither a setting's id nor behaviour versions, so those are None.
    """
    if not cells:
        return {}
    entries: dict[str, Entry] = {}
    failed = (folder / GAMES).glob(FAILED_GAMES)
    for part in (*parts(folder / GAMES), *parts(folder / SUPERSEDED), *failed):
        if entries.keys() >= set(cells):
            break
        for cell, positions in by_cell(rows := read_part(part)):
            if cell in cells and cell not in entries:
                row = rows.slice(positions[0], 1).to_pylist()[0]
                parameters = {
                    key: value
                    for key, value in row.items()
                    if head(key) in PARAMETER_KEYS and (value is not None or key in FIRST_SWITCHES)
                }
                parameters = with_later_parameters(parameters)
                entries[cell] = {"setting": None, "parameters": parameters, "versions": None}
    return entries


def is_rebuilt(entry: Mapping[str, Any]) -> bool:
    """Tell whether an entry was rebuilt from the games, so that its behaviour versions are unknown."""
    return entry["versions"] is None


def _cells_with_games(folder: ResultFolder) -> set[str]:
    """Read from the Parquet files which cells have a finished, a superseded or a failed game."""
    tables = (rows for name in (GAMES, SUPERSEDED) for rows in scan(folder / name, []))
    finished = {cell for rows in tables for cell in pc.unique(rows["cell"]).to_pylist()}
    return finished | {cell for cell, _ in failed_in_file(folder)}


class Catalogue(dict[str, Entry]):
    """The entries of a folder's cells, as its one writer holds them.

    Change them only through the methods below, which note that the file must be written again.
    """

    def __init__(self, folder: ResultFolder, stored: dict[str, Entry] | None, played: set[str]) -> None:
        """Begin with what `stored_entries` gave, and rebuild any entry that the `played` cells lack.

        A damaged file is moved aside.
        """
        self._file = folder / CATALOGUE
        rebuilt = rebuilt_entries(folder, played - (stored or {}).keys())
        if stored is None and self._file.exists():
            say(f"{self._file} is damaged. It was moved to {self._file.set_aside(folder / DAMAGED)}.")
        if rebuilt:
            say(f"{self._file} lacked {counted(len(rebuilt), 'cell')}. It is rebuilt from the games.")
        super().__init__((stored or {}) | rebuilt)
        self.changed = stored is None or bool(rebuilt)
        self.new_fingerprints = 0  # Those that the file still lacks.
        self._encoded: dict[str, str] = {}  # The JSON of the entries that are as they were last written.

    def describe(self, cell: str, entry: Entry) -> None:
        """Add a cell's entry. A known cell only gains the values that it lacks, unless it was rebuilt."""
        known = self.get(cell, {})
        if known and is_rebuilt(known):
            parameters = entry["parameters"] | labels_in(known["parameters"])
            self._set(cell, known | entry | {"parameters": parameters})
        else:
            self._set(cell, entry | known)

    def observe(self, cell: str, **values: object) -> None:
        """Set some values in a cell's entry, such as the OBSERVATIONS of a user's code."""
        self._set(cell, self[cell] | values)

    def set_fingerprint(self, cell: str, fingerprint: list[str]) -> None:
        """Note a cell's fingerprint. The file is due only once a tenth of its cells have a new one.

        A large grid would else write the whole file at every flush. If a fingerprint is lost with a killed
        run, the next run plays one of that cell's games again instead. One that replaces another is due at
        once, or the next games could be stored under the fingerprint of other code.
        """
        if self[cell].get("fingerprint", fingerprint)[1] != fingerprint[1]:
            self.changed = True
        if self[cell].get("fingerprint") != fingerprint:
            self[cell] = self[cell] | {"fingerprint": fingerprint}
            self._encoded.pop(cell, None)
            self.new_fingerprints += 1
            self.changed |= 10 * self.new_fingerprints >= len(self)

    def forget_observations(self, cells: Iterable[str]) -> None:
        """Remove from these cells' entries what was seen of a user's code."""
        for cell in cells:
            self._set(cell, {key: value for key, value in self[cell].items() if key not in OBSERVATIONS})

    def remove(self, cell: str) -> None:
        del self[cell]
        self.changed = True

    def _set(self, cell: str, entry: Entry) -> None:
        """Replace a cell's entry, and note whether that changes the file."""
        if entry != self.get(cell):
            self[cell], self.changed = entry, True
            self._encoded.pop(cell, None)

    def write(self) -> None:
        """Write cells.json. Only the entries that have changed since the last time are encoded again."""
        for cell in self.keys() - self._encoded.keys():
            self._encoded[cell] = f"{json.dumps(cell)}: {json.dumps(self[cell], default=str)}"
        cells = ", ".join(self._encoded[cell] for cell in self)
        write_record(self._file.path, f'{{"format": {FORMAT}, "cells": {{{cells}}}}}')
        self.changed, self.new_fingerprints = False, 0
