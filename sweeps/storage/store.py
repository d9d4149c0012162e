"""The one writer of a result folder."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.folder.datasets import Seeds, concatenate, within
from analysis.folder.names import (
    CATALOGUE,
    DAMAGED,
    DATASETS,
    DECISIONS,
    EARLIER_RUNS,
    FAILURES,
    FORMAT,
    GAMES,
    RUN,
    SUPERSEDED,
)
from analysis.folder.records import Run, is_result_folder, read_catalogue, read_failures
from pandemic.errors import InputError
from sweeps.progress import say
from sweeps.storage.files import lock_folder, next_number, write_json
from sweeps.storage.parquet import DatasetWriter
from sweeps.storage.seed_sets import SeedSet

if TYPE_CHECKING:
    from pandemic.matches.match import Match

FLUSH_SECONDS = 2.0
FLUSH_ROWS = 10_000


class _Waiting:
    """Rows on their way to one dataset, each game once."""

    def __init__(self) -> None:
        self.rows = 0
        self._tables: list[pa.Table] = []
        self._batches: list[tuple[str, int]] = []  # The cell and size of each.
        self._seeds: dict[str, set[int]] = defaultdict(set)

    def add(self, cell: str, rows: pa.Table) -> None:
        seeds, known = rows["seed"].to_pylist(), self._seeds[cell]
        if not known.isdisjoint(seeds):
            rows = rows.filter(pa.array([seed not in known for seed in seeds]))
        known.update(seeds)
        self.rows += len(rows)
        self._batches.append((cell, len(rows)))
        self._tables.append(rows)
        if len(self._tables) > 50:  # However few its rows, a table takes about 1 kB a column.
            self._tables = [concatenate(self._tables).combine_chunks()]

    def labelled(self, parameters: Callable[[str], Mapping[str, Any]]) -> pa.Table:
        """All the rows, with each one's cell and that cell's parameters in front."""
        described = [{"cell": cell, **parameters(cell)} for cell in self._seeds]
        keys = dict.fromkeys(key for own in described for key in own)
        labels = pa.table({key: _column([own.get(key) for own in described]) for key in keys})
        position = {cell: i for i, cell in enumerate(self._seeds)}
        cells, sizes = zip(*self._batches, strict=True)
        labels = labels.take(np.repeat([position[cell] for cell in cells], sizes))
        rows = concatenate(self._tables)
        return pa.table({name: table[name] for table in (labels, rows) for name in table.column_names})


class Store:
    """Holds a result folder's lock, and keeps each (cell, seed) once. Use it from one thread at a time.

    Added games wait in memory until `flush`, `flush_if_due` or the end of the `with` block.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if folder.exists() and not folder.is_dir():
            raise InputError(f"out: {folder} is a file, not a folder")
        if not is_result_folder(folder) and any((folder / name).exists() for name in DATASETS):
            raise InputError(f"out: {folder} has games but no {CATALOGUE}; restore it, or choose another")
        self._lock = lock_folder(folder)
        try:
            self.cells = read_catalogue(folder) if is_result_folder(folder) else {}
            self._failures = {
                (failure["cell"], failure["seed"]): failure for failure in read_failures(folder)
            }
            self.datasets = {name: DatasetWriter(folder / name, self._set_aside) for name in DATASETS}
        except BaseException:
            self._lock.close()
            raise
        self._catalogue_changed = not is_result_folder(folder)
        self._failures_changed = False
        self._waiting: dict[str, _Waiting] = defaultdict(_Waiting)
        self._flushed = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self.flush()

    def discard(self) -> None:
        """Forget what waits, when the disk cannot take it."""
        self._waiting.clear()
        self._catalogue_changed = self._failures_changed = False

    def _set_aside(self, part: Path) -> None:
        target = self.folder / DAMAGED / f"{part.parent.name}-{part.stem}-{time.time_ns()}.parquet"
        target.parent.mkdir(exist_ok=True)
        part.rename(target)
        say(f"{part} is damaged. It was moved to {target}, and its games count as unplayed.")

    def register(self, matches: Iterable[Match]) -> None:
        """Enter cells in the catalogue, and move aside the games of their other behaviour versions."""
        entries = {
            match.id: {
                "setting": match.setting_id,
                "parameters": match.parameters(),
                "versions": match.versions(),
                "setups": match.setups_id,
            }
            for match in matches
        }
        self.describe(entries)
        settings = {entry["setting"] for entry in entries.values()}
        games = self.datasets[GAMES]
        stale = [
            cell
            for cell, entry in self.cells.items()
            if entry["setting"] in settings and cell not in entries and games.seeds.get(cell)
        ]
        if stale:
            moved = sum(self.datasets[SUPERSEDED].append(rows) for rows in games.read(stale))
            games.drop(stale)
            say(f"{moved:,} games of another behaviour version were moved to {self.folder / SUPERSEDED}.")

    def describe(self, entries: Mapping[str, dict[str, Any]]) -> None:
        new = {cell: entry for cell, entry in entries.items() if cell not in self.cells}
        self.cells |= new
        self._catalogue_changed |= bool(new)

    def keep_only(self, cells: Collection[str]) -> None:
        """Delete the games and descriptions of all other cells."""
        if others := self.cells.keys() - set(cells):
            self.datasets[GAMES].drop(others)
            self.cells = {cell: entry for cell, entry in self.cells.items() if cell not in others}
            self._catalogue_changed = True

    def record_fingerprint(self, cell: str, fingerprint: list[str]) -> None:
        """Note a cell's [release, fingerprint]. Refuse one that shows code edited without a new version."""
        known = self.cells[cell].get("fingerprint", fingerprint)
        if known[0] == fingerprint[0] and known != fingerprint and self.datasets[GAMES].seeds[cell]:
            raise InputError(
                f"the games of cell {cell} in {self.folder} come from code that plays differently; "
                "raise the version of the rule or agent that changed, or choose another out="
            )
        if self.cells[cell].get("fingerprint") != fingerprint:
            self.cells[cell]["fingerprint"] = fingerprint
            self._catalogue_changed = True

    def record_run(self, run: Run) -> None:
        """Describe the latest run, and keep the description of the one before."""
        latest, earlier = self.folder / RUN, self.folder / EARLIER_RUNS
        if latest.exists():
            (earlier / f"{next_number(earlier)}.json").write_bytes(latest.read_bytes())
        write_json(latest, run)

    def missing(self, cell: str, seeds: range, *, traced: bool = False) -> list[range]:
        """The seeds whose game, or with `traced` whose decisions, have not been flushed."""
        names = (GAMES, DECISIONS) if traced else (GAMES,)
        return list(SeedSet(gap for name in names for gap in self.datasets[name].seeds[cell].missing(seeds)))

    def add(self, cell: str, games: pa.Table, decisions: pa.Table | None = None) -> None:
        """Take rows of a registered cell, as `Match.play` or `Match.play_traced` gives them."""
        if cell not in self.cells:
            raise KeyError(f"cell {cell} is not registered")
        self._waiting[GAMES].add(cell, games)
        if decisions is not None:
            self._waiting[DECISIONS].add(cell, decisions)

    def add_failure(self, failure: dict[str, Any]) -> None:
        """Record a game that could not be played. The record goes once the game is stored."""
        self._failures[failure["cell"], failure["seed"]] = failure
        self._failures_changed = True

    def flush_if_due(self) -> None:
        if self._waiting[GAMES].rows >= FLUSH_ROWS or time.monotonic() - self._flushed >= FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        # In this order, a stored game always has its description and its decisions.
        if self._catalogue_changed:
            write_json(self.folder / CATALOGUE, {"format": FORMAT, "cells": self.cells})
            self._catalogue_changed = False
        if self._waiting[DECISIONS].rows:
            self.datasets[DECISIONS].append(self._waiting[DECISIONS].labelled(lambda cell: {}))
        if self._waiting[GAMES].rows:
            self.datasets[GAMES].append(
                self._waiting[GAMES].labelled(lambda cell: self.cells[cell]["parameters"])
            )
        self._waiting.clear()
        pa.default_memory_pool().release_unused()
        stored = self.datasets[GAMES].seeds
        unsolved = {
            key: f for key, f in self._failures.items() if stored[key[0]].missing(range(key[1], key[1] + 1))
        }
        if self._failures_changed or len(unsolved) < len(self._failures):
            write_json(self.folder / FAILURES, list(unsolved.values()), indent=1)
            self._failures, self._failures_changed = unsolved, False
        self._flushed = time.monotonic()

    def games(self, cells: Collection[str], seeds: Seeds, columns: Iterable[str] | None = None) -> pa.Table:
        """The stored games of some cells on some seeds, ordered by cell (as given) and seed."""
        self.flush()
        wanted = None if columns is None else list(dict.fromkeys(["cell", "seed", *columns]))
        rows = concatenate([within(rows, seeds) for rows in self.datasets[GAMES].read(cells, wanted)])
        if not len(rows):
            return rows
        order = pc.index_in(rows["cell"], pa.array(list(cells)))
        return rows.take(np.lexsort((rows["seed"].to_numpy(), order.to_numpy())))


def _column(values: list[Any]) -> pa.Array:
    """One parameter's values. Two agents may give one name to a number and to a word."""
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) > 1 and kinds != {int, float}:
        return pa.array([pa.scalar(value).cast(pa.string()).as_py() for value in values], pa.string())
    return pa.array(values)
