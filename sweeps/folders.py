"""The commands on result folders: `status` and `merge`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis.folder import RUN, TABLES, read_catalogue, read_json, scan
from analysis.summary import summarize, summary_of, tally, text
from analysis.table import print_summary
from pandemic.errors import InputError, unknown
from sweeps.cli import usage
from sweeps.overrides import split_words
from sweeps.progress import counted, say
from sweeps.store import FAILURES, Store, is_live, read_failures

_FAILURES_SHOWN = 5


def folders_and_out(words: Sequence[str]) -> tuple[list[Path], Path | None]:
    """The folders among the words, and the value of `out=`."""
    folders = [word for word in words if "=" not in word or os.path.isdir(word)]
    options = split_words(word for word in words if word not in folders)
    for key in options.keys() - {"out"}:
        raise unknown("key", key, ["out"])
    return list(map(Path, folders)), Path(os.path.expanduser(options["out"])) if options.get("out") else None


def print_failures(folder: Path, failures: Sequence[Mapping[str, Any]]) -> None:
    if failures:
        say(f"\n{counted(len(failures), 'game')} failed, neither won nor lost. See {folder / FAILURES}")
    for failure in failures[:_FAILURES_SHOWN]:
        say(f"cell {failure['cell']}, seed {failure['seed']}: {text(failure['error'])}")
        if failure["command"]:
            say(f"  {failure['command']}")


def status(words: list[str]) -> int:
    folders, out = folders_and_out(words)
    if len(folders) != 1 or out:
        raise InputError(usage("status"))
    (folder,) = folders
    live = is_live(folder)
    run = read_json(folder / RUN) if (folder / RUN).is_file() else None
    catalogue = read_catalogue(folder)
    if run is None:  # Merged shards, or the games of a table server.
        summary = summarize(folder)
        print(f"{'Being written' if live else 'Stored'}: {counted(summary['games'].sum(), 'game')}.\n")
    else:
        first, games = run["settings"]["seed"], list(run["cells"].values())
        cells = {cell: catalogue[cell]["parameters"] for cell in run["cells"]}
        seeds = {cell: range(first, first + count) for cell, count in run["cells"].items()}
        summary = summary_of(cells, tally(folder, seeds))
        done, total = summary["games"].sum(), sum(games)
        state = "Running" if live else "Finished" if done == total else "Stopped"
        print(f"{state}: {done:,}/{total:,} games ({100 * done // total}%).", end=" ")
        print(f"Started {run['started']} on {run['machine']['host']}.")
        if done < total:
            if summary["games"].all():
                seconds = ((games - summary["games"]) * summary["cpu_seconds"]).sum()
                print(f"About {seconds / 3600:.2g} core-hours are left.")
            if not live:
                print(f"To resume, in {run['launch_folder']}:\n  {run['command']}")
        print()
    print_summary(summary)
    print_failures(folder, read_failures(folder))
    return 0


def merge(words: list[str]) -> int:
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
                    store.vouch(cell, entry["fingerprint"])
            store.flush()
            added = dict.fromkeys(TABLES, 0)
            for name in ("decisions", "games", "superseded"):
                for rows in scan(folder / name):
                    if not store.cells.keys() >= set(rows["cell"].unique().to_pylist()):
                        raise InputError(f"{folder} has games of cells that its catalogue lacks")
                    added[name] += store.tables[name].append(rows)
            for failure in read_failures(folder):
                store.add_failure(failure)
            print(f"{folder}: {counted(added['games'], 'new game')}")
        print(f"{out}: {counted(sum(map(len, store.tables['games'].seeds.values())), 'game')}")
    return 0
