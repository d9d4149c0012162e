"""`pandemic merge`: joins result folders, and keeps each game once."""

from analysis.folder.datasets import scan
from analysis.folder.names import DATASETS, DECISIONS, GAMES, SUPERSEDED
from analysis.folder.records import read_catalogue, read_failures
from pandemic.errors import InputError
from sweeps.cli import usage
from sweeps.cli.words import folders_and_out
from sweeps.progress import counted
from sweeps.storage.store import Store


def main(words: list[str]) -> int:
    folders, out = folders_and_out(words)
    if not folders or not out:
        raise InputError(usage("merge"))
    for folder in folders:
        read_catalogue(folder)
    with Store(out) as store:
        for folder in folders:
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
            print(f"{folder}: {counted(added[GAMES], 'new game')}")
        print(f"{out}: {counted(sum(map(len, store.datasets[GAMES].seeds.values())), 'game')}")
    return 0
