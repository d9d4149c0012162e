"""Finds single games in a result folder, a file at a time."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from analysis.folder.datasets import parts, read_part, scan
from analysis.folder.names import DECISIONS

Key = tuple[str, int]  # a cell and a seed
Row = dict[str, Any]


def first_seeds(dataset: Path, wanted: pc.Expression) -> dict[tuple[str, bool], int]:
    """For each cell, the lowest seed among the wanted games that it won, and among those that it lost."""
    seeds: dict[tuple[str, bool], int] = {}
    for rows in scan(dataset, ["cell", "seed", "won", "outcome"]):
        groups = rows.filter(wanted).group_by(["cell", "won"], use_threads=False).aggregate([("seed", "min")])
        for group in groups.to_pylist():
            key, seed = (group["cell"], group["won"]), group["seed_min"]
            seeds[key] = min(seed, seeds.get(key, seed))
    return seeds


def read_games(dataset: Path, keys: Collection[Key]) -> dict[Key, Row]:
    return {key: rows[0] for key, rows in _rows(dataset, keys)}


def read_values(folder: Path, keys: Collection[Key]) -> dict[Key, list[float | None]]:
    """The agents' value for each decision, of those games that were traced."""
    return {
        key: [row["value"] for row in sorted(rows, key=lambda row: row["decision"])]
        for key, rows in _rows(folder / DECISIONS, keys)
    }


def _rows(dataset: Path, keys: Collection[Key]) -> Iterator[tuple[Key, list[Row]]]:
    """Each game's rows, which all lie in one file. A file is read whole only if it has some."""
    missing = set(keys)
    for path in parts(dataset):
        if not missing:
            return
        games = read_part(path, ["cell", "seed"])
        seeds = pa.array({seed for _, seed in missing}, pa.int64())
        near = pc.indices_nonzero(pc.is_in(games["seed"], seeds).combine_chunks())
        places: dict[Key, list[int]] = {}
        for place, game in zip(near.to_pylist(), games.take(near).to_pylist(), strict=True):
            if (key := (game["cell"], game["seed"])) in missing:
                places.setdefault(key, []).append(place)
        if places:
            rows = read_part(path)
            yield from ((key, rows.take(own).to_pylist()) for key, own in places.items())
            missing -= places.keys()
