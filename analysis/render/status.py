"""The progress and table of a folder's latest run, on the terminal."""

from pathlib import Path

from analysis.folder.records import read_parameters, read_run
from analysis.folder.status import planned_seeds, read_status
from analysis.render.summary_table import print_summary
from analysis.stats.summary import read_totals, summarize, summary_of


def print_status(folder: Path) -> None:
    run, cells = read_run(folder), read_parameters(folder)
    status = read_status(folder, run)
    if run is None:  # Merged shards, or the games of a server.
        print(f"{status.state}: {status.done:,} game{'' if status.done == 1 else 's'}.\n")
        return print_summary(summarize(folder))
    summary = summary_of(
        {cell: cells[cell] for cell in run["cells"]}, read_totals(folder, planned_seeds(run))
    )
    games = list(run["cells"].values())
    done, total = status.done, sum(games)
    print(f"{status.state}: {done:,}/{total:,} games ({100 * done // total}%).", end=" ")
    print(f"Started {run['started']} on {run['machine']['host']}.")
    if done < total:
        if summary["games"].all():
            seconds = ((games - summary["games"]) * summary["cpu_seconds"]).sum()
            print(f"About {seconds / 3600:.2g} core-hours are left.")
        if not status.live:
            print(f"To resume, in {run['launch_folder']}:\n  {run['command']}")
    print()
    print_summary(summary)
