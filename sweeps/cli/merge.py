"""`pandemic merge`: joins result folders, and keeps each game once."""

from analysis.folder.catalogue import read_catalogue
from analysis.folder.names import GAMES
from analysis.folder.places import working_copy
from pandemic.schema.params import build
from sweeps.cli.keys import MergeKeys
from sweeps.cli.words import UsageError, split_folders
from sweeps.progress import counted
from sweeps.storage.merging import merge
from sweeps.storage.store import Store


def main(words: list[str]) -> int:
    folders, texts = split_folders(words)
    keys = build(MergeKeys, texts)
    if not folders or not keys.out:
        raise UsageError("name the folders to join, and out=")
    out = working_copy(keys.out)
    for folder in folders:
        read_catalogue(folder, needed=())
    with Store(out) as store:
        for folder in folders:
            print(f"{folder}: {counted(merge(folder, store), 'new game')}")
        print(f"{out}: {counted(sum(map(len, store.datasets[GAMES].seeds.values())), 'game')}")
    return 0
