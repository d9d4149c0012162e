"""`pandemic status`: the progress and table of a folder's latest run, live or dead."""

from analysis.folder.records import read_catalogue, read_failures, read_run
from analysis.folder.status import is_live
from analysis.render.summary_table import print_summary
from analysis.stats.summary import summarize, summary_of, tally
from sweeps.cli.words import UsageError, one_folder
from sweeps.progress import counted
from sweeps.running.failures import print_failures


def main(words: list[str]) -> int:
    folder, texts = one_folder(words)
    if any(texts.values()):
        raise UsageError("status takes no keys")
    live = is_live(folder)
    run = read_run(folder)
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
