"""Reads the Parquet files of a result folder, and checks them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from analysis.folder.names import DATASETS, GAMES, PART_PREFIX
from analysis.folder.records import read_catalogue
from pandemic.errors import InputError, unknown

Seeds = range | Mapping[str, range]  # For all cells, or for each by its id.


def seeds_of(cell: str, seeds: Seeds) -> range:
    return seeds if isinstance(seeds, range) else seeds.get(cell, range(0))


def within(rows: pa.Table, seeds: Seeds) -> pa.Table:
    """The rows whose seed is among those of their cell."""
    cells = rows["cell"].combine_chunks().dictionary_encode()
    ranges = [seeds_of(cell, seeds) for cell in cells.dictionary.to_pylist()]
    edges = np.array([(own.start, own.stop) for own in ranges], np.int64).reshape(-1, 2)
    (start, stop), seed = edges[cells.indices.to_numpy()].T, rows["seed"].to_numpy()
    return rows.filter((start <= seed) & (seed < stop))


def parts(dataset: Path) -> list[Path]:
    """The files that hold a dataset's rows, oldest first."""
    return sorted(dataset.glob(f"{PART_PREFIX}*.parquet"))


def read_part(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    """One file's rows, checked against its checksums. Columns that it lacks are left out."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(columns, use_threads=False)
    except (pa.ArrowException, OSError, ValueError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise  # The machine is at fault, not the file.
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} is damaged ({cause}); run its sweep again to replay its games") from None


def scan(dataset: Path, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    return (read_part(path, columns) for path in parts(dataset))


def unify(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """A schema for the rows of all. Where a column's types share no wider one, it becomes text."""
    fields: dict[str, pa.Field] = {}
    for schema in schemas:
        for field in schema:
            known = fields.setdefault(field.name, field)
            if known.type != field.type:
                try:
                    pair = [pa.schema([known]), pa.schema([field])]
                    fields[field.name] = pa.unify_schemas(pair, promote_options="permissive").field(0)
                except pa.ArrowException:
                    fields[field.name] = pa.field(field.name, pa.string())
    return pa.schema(fields.values())


def concatenate(tables: Sequence[pa.Table]) -> pa.Table:
    """Stack tables whose columns may differ."""
    if not tables:
        return pa.table({})
    alike = all(table.schema == tables[0].schema for table in tables)
    try:
        return pa.concat_tables(tables, promote_options="none" if alike else "permissive")
    except pa.ArrowException:
        schema = unify(table.schema for table in tables)
        cast = [table.cast(pa.schema(map(schema.field, table.column_names))) for table in tables]
        return pa.concat_tables(cast, promote_options="permissive")


def load(
    folder: str | os.PathLike[str], table: str = GAMES, *, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """The rows of a result folder of any release: `games`, `decisions` or `superseded` games."""
    if table not in DATASETS:
        raise unknown("table", table, DATASETS)
    read_catalogue(folder := Path(folder).expanduser())
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        rows = concatenate(list(threads.map(lambda part: read_part(part, columns), parts(folder / table))))
    if not rows.num_columns:
        return pd.DataFrame(columns=list(columns or ("cell", "seed")))
    for column in set(columns or ()).difference(rows.column_names):
        raise unknown("column", column, unify(map(pq.read_schema, parts(folder / table))).names)
    frame: pd.DataFrame = rows.to_pandas()
    return frame
