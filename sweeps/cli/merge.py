"""`pandemic merge`: joins result folders, and keeps each game once."""

from pathlib import Path

from analysis.folder.datasets import scan
from analysis.folder.names import DATASETS, DECISIONS, GAMES, SUPERSEDED
from analysis.folder.records import read_catalogue, read_failures
from pandemic.errors import InputError
from pandemic.schema.params import build
from sweeps.cli.keys import MergeKeys
from sweeps.cli.words import UsageError, split_folders
from sweeps.progress import counted
from sweeps.storage.store import Store


def main(words: list[str]) -> int:
    folders, texts = split_folders(words)
    keys = build(MergeKeys, texts)
    if not folders or not keys.out:
        raise UsageError("name the folders to join, and out=")
    out = Path(keys.out).expanduser()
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
