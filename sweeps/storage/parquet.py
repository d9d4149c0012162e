"""Writes a dataset, so that it only ever holds whole files, and each (cell, seed) once.

New rows go into the last file, which is replaced in one step until it is full. No file name vanishes during a
run, so a reader needs no lock, and there is never anything to compact.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from analysis.folder.datasets import concatenate, parts, read_part, unify
from analysis.folder.names import PART_PREFIX, SCHEMA
from analysis.folder.writing import PARTIAL, replacing
from pandemic.errors import InputError
from sweeps.storage.seed_sets import SeedSet, ranges_of

FULL_ROWS = 10_000


def by_cell(rows: pa.Table) -> Iterator[tuple[str, NDArray[np.intp], NDArray[np.int64]]]:
    """Each cell among the rows, with the positions and seeds of its rows."""
    if len(rows):
        cells = rows["cell"].combine_chunks().dictionary_encode()
        codes, seeds = cells.indices.to_numpy(), rows["seed"].to_numpy()
        groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        for cell, positions in zip(cells.dictionary.to_pylist(), groups, strict=True):
            yield cell, positions, seeds[positions]


class DatasetWriter:
    def __init__(self, path: Path, on_damage: Callable[[Path], None]) -> None:
        """Index the folder, checking every file. `on_damage` must take a damaged one out of it."""
        self.path = path
        self.seeds: dict[str, SeedSet] = defaultdict(SeedSet)
        self._files: dict[str, set[Path]] = defaultdict(set)
        self._schema = pa.schema([("cell", pa.string()), ("seed", pa.int64())])
        self._schema_is_written = False
        self._number = 0
        self._last: pa.Table | None = None  # The rows of the last file, while it has room.
        for leftover in path.glob(f".*{PARTIAL}"):
            leftover.unlink()
        for part in parts(path):
            number = part.stem.removeprefix(PART_PREFIX)
            self._number = max(self._number, int(number) if number.isdigit() else 0)
            try:
                rows = read_part(part)
            except InputError:
                on_damage(part)
                continue
            fresh = self._unstored(rows)
            if len(fresh) < len(rows):  # Someone copied a file in.
                self._rewrite(part, fresh)
            self._schema = unify([self._schema, rows.schema])
            self._index(part, fresh)
            if part == self._part() and 0 < len(fresh) < FULL_ROWS:
                self._last = fresh
        if self._last is None:
            self._number += 1
        if path.is_dir():
            self._write_schema()

    def append(self, rows: pa.Table) -> int:
        """Store the rows of the games that the folder lacks, and return their number."""
        rows = self._unstored(rows)
        if not len(rows):
            return 0
        schema = unify([self._schema, rows.schema])
        if schema != self._schema or not self._schema_is_written:
            self._schema = schema
            self._write_schema()
        last = rows if self._last is None else concatenate([self._last, rows])
        self._rewrite(self._part(), last)
        self._index(self._part(), rows)
        self._last = last.combine_chunks() if len(last) < FULL_ROWS else None
        self._number += self._last is None
        return len(rows)

    def seal(self) -> None:
        """Leave the files as they are: the next rows start a new one."""
        self._number += self._last is not None
        self._last = None

    def read(self, cells: Collection[str], columns: list[str] | None = None) -> Iterator[pa.Table]:
        for part in self._parts_of(cells):
            rows = read_part(part, columns)
            yield rows.filter(pc.is_in(rows["cell"], pa.array(list(cells), pa.string())))

    def drop(self, cells: Collection[str]) -> None:
        for part in self._parts_of(cells):
            rows = read_part(part)
            rows = rows.filter(pc.invert(pc.is_in(rows["cell"], pa.array(list(cells), pa.string()))))
            self._rewrite(part, rows)
            if part == self._part():
                self._last = rows
        for cell in cells:
            self.seeds.pop(cell, None)
            self._files.pop(cell, None)

    def _part(self) -> Path:
        return self.path / f"{PART_PREFIX}{self._number:06}.parquet"

    def _parts_of(self, cells: Collection[str]) -> list[Path]:
        return sorted({part for cell in cells for part in self._files.get(cell, ())})

    def _unstored(self, rows: pa.Table) -> pa.Table:
        stored = np.zeros(len(rows), bool)
        for cell, positions, seeds in by_cell(rows):
            stored[positions] = self.seeds[cell].holds(seeds)
        return rows.filter(~stored) if stored.any() else rows

    def _index(self, part: Path, rows: pa.Table) -> None:
        for cell, _, seeds in by_cell(rows):
            self._files[cell].add(part)
            for run in ranges_of(seeds):
                self.seeds[cell].add(run)

    def _write_schema(self) -> None:
        self.path.mkdir(exist_ok=True)
        self._rewrite(self.path / SCHEMA, self._schema.empty_table())
        self._schema_is_written = True

    @staticmethod
    def _rewrite(part: Path, rows: pa.Table) -> None:
        with replacing(part) as file:
            pq.write_table(rows, file, compression="zstd", write_page_checksum=True)
