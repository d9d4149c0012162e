"""Gives each set-up of a cell one name, though its file was renamed between runs.

A cell knows its set-ups by their content, and the intervals tell them apart by the column `setup`.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median_low

import pyarrow as pa
import pyarrow.compute as pc

from analysis.folder.catalogue import read_catalogue
from analysis.folder.datasets import READ_AHEAD, scan
from analysis.folder.index import by_cell
from analysis.folder.names import DECISIONS, GAMES

Names = Mapping[str, Sequence[str]]  # By cell. Seed s plays number s mod n.


def scan_folder(
    folder: Path, dataset: str = GAMES, columns: Sequence[str] | None = None, ahead: int = READ_AHEAD
) -> Iterator[pa.Table]:
    """`scan`, for readers that use `setup`."""
    # A store keeps to the `setup_names` of a cell. Release 0.1.0 recorded none.
    cells = [
        cell
        for cell, entry in read_catalogue(folder, needed=()).items()
        if "setup_names" not in entry and entry["parameters"].get("setups", "random") != "random"
    ]
    named = cells and dataset != DECISIONS and (columns is None or "setup" in columns)
    names = _first_names(folder / dataset, cells) if named else {}
    return (renamed(rows, names) for rows in scan(folder / dataset, columns, ahead))


def renamed(rows: pa.Table, names: Names) -> pa.Table:
    if not names or "setup" not in rows.column_names:
        return rows
    setups, seeds = rows["setup"].to_pylist(), rows["seed"].to_pylist()
    for cell, positions in by_cell(rows):
        if own := names.get(cell):
            for position in positions.tolist():
                setups[position] = own[seeds[position] % len(own)]
    return rows.set_column(rows.column_names.index("setup"), "setup", pa.array(setups, pa.string()))


def _first_names(dataset: Path, cells: list[str]) -> Names:
    """For the cells that have more names than set-ups. With n set-ups, a name comes every n seeds."""
    measures = [("seed", "min"), ("seed", "max"), ("seed", "count")]
    spans: dict[str, dict[str, tuple[int, int, int]]] = defaultdict(dict)
    for rows in scan(dataset, ["setup"]):
        groups = rows.group_by(["cell", "setup"], use_threads=False).aggregate(measures)
        for group in groups.filter(pc.field("cell").isin(cells)).to_pylist():
            first, last, count = spans[group["cell"]].get(group["setup"], (group["seed_min"], 0, 0))
            span = min(first, group["seed_min"]), max(last, group["seed_max"]), count + group["seed_count"]
            spans[group["cell"]][group["setup"]] = span
    names = {}
    for cell, own in spans.items():
        steps = [(last - first) / (count - 1) for first, last, count in own.values() if count > 1]
        if steps and (n := round(median_low(steps))) < len(own):
            earliest = {own[name][0] % n: name for name in sorted(own, key=own.__getitem__, reverse=True)}
            names[cell] = [earliest.get(number, f"number {number}") for number in range(n)]
    return names
