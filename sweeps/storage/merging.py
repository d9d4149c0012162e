"""Adds another result folder to a store, and keeps each game once."""

from pathlib import Path

from analysis.folder.catalogue import read_catalogue
from analysis.folder.datasets import scan
from analysis.folder.index import PLAY, DifferentGames, Index
from analysis.folder.launches import launch_lines
from analysis.folder.names import DATASETS, DECISIONS, GAMES, SUPERSEDED
from analysis.folder.records import read_failures
from sweeps.storage.launches import add_launches
from sweeps.storage.store import Store


def merge(folder: Path, store: Store) -> int:
    """Returns the number of new games. A folder that disagrees with the store is refused whole."""
    theirs = Index()
    for name in DATASETS:
        for rows in scan(folder / name, PLAY):
            if differences := store.datasets[name].index.differences(rows):
                raise DifferentGames(folder, differences, f"nothing of {folder} was merged")
            if name != DECISIONS:
                theirs.add(folder, rows)
    catalogue = read_catalogue(folder, theirs.seeds)  # After the games, as a live run may add cells.
    fingerprints = {cell: entry["fingerprint"] for cell, entry in catalogue.items() if "fingerprint" in entry}
    for cell in fingerprints.keys() & store.cells.keys():
        store.check_fingerprint(cell, fingerprints[cell][1])
    store.sources.merge(folder)
    add_launches(store.folder, launch_lines(folder))
    store.describe(catalogue)
    for cell, fingerprint in fingerprints.items():
        store.record_fingerprint(cell, fingerprint)
    store.flush()
    added = dict.fromkeys(DATASETS, 0)
    for name in (DECISIONS, GAMES, SUPERSEDED):
        for rows in scan(folder / name):
            # Decisions without their game may be of another game than ours.
            added[name] += store.append(name, rows.filter(theirs.holds(rows)))
    for failure in read_failures(folder):
        store.add_failure(failure)
    return added[GAMES]
