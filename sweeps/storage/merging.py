"""Adds another result folder to a store, and keeps each game once."""

from pathlib import Path

from analysis.folder.datasets import scan
from analysis.folder.names import DATASETS, DECISIONS, GAMES, SUPERSEDED
from analysis.folder.records import read_catalogue, read_failures
from pandemic.errors import InputError
from sweeps.storage.store import Store


def merge(folder: Path, store: Store) -> int:
    """Returns the number of new games."""
    store.describe(catalogue := read_catalogue(folder))
    for cell, entry in catalogue.items():
        if "fingerprint" in entry:
            store.record_fingerprint(cell, entry["fingerprint"])
    store.flush()
    added = dict.fromkeys(DATASETS, 0)
    for name in (DECISIONS, GAMES, SUPERSEDED):
        for rows in scan(folder / name):
            if not store.cells.keys() >= set(rows["cell"].unique().to_pylist()):
                raise InputError(f"{folder} has games of cells that its catalogue lacks")
            added[name] += store.datasets[name].append(rows)
    for failure in read_failures(folder):
        store.add_failure(failure)
    return added[GAMES]
