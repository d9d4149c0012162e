"""`pandemic status`, `export` and `merge`: the commands that show or copy a result folder's games."""

from analysis.progress import core_hours, counted
from analysis.results.catalogue import read_catalogue, read_parameters
from analysis.results.failures import read_failures
from analysis.results.folder import Place, ResultFolder
from analysis.results.launches import planned_seeds, read_run
from analysis.results.merging import merge
from analysis.results.names import DECISIONS, EXPORTS, STUDY_FILES
from analysis.results.outputs import check_outputs, publishing
from analysis.results.overtaking import count_of, overtakers
from analysis.results.overview import Status, study_progress
from analysis.results.store import Store
from analysis.results.studies import is_study
from analysis.stats.summary import read_totals, summarize, summary_of
from analysis.tables.terminal import print_frame, print_summary
from pandemic.errors import InputError
from pandemic.schema.overrides import split_words
from pandemic.schema.params import build
from sweeps.cli.command_keys import ExportKeys, MergeKeys
from sweeps.cli.words import UsageError, folder_words, one_folder
from sweeps.workers.failure_report import print_failures


def status_command(words: list[str]) -> int:
    """Print the progress and the table of a folder's latest run, live or dead."""
    folder, texts = one_folder(words)
    if any(texts.values()):
        raise UsageError("status takes no keys")
    print_status(folder)
    print_failures(folder, read_failures(folder))
    return 0


def print_status(folder: ResultFolder) -> None:
    """Print how far a folder's latest run has come, how to resume it, and its table."""
    if is_study(folder):
        return _print_study(folder)
    run, live = read_run(folder), folder.is_live()  # First, or a run that ends meanwhile would look stopped.
    if run is None:  # Merged shards, or the games of a server.
        summary = summarize(folder)
        status = Status(live, summary["games"].sum() + count_of(overtakers(folder)), None)
        print(f"{status.in_words()}.\n")
        return print_summary(summary)
    totals = read_totals(folder, planned_seeds(run))
    cells = read_parameters(folder, set(totals["cell"]))
    summary = summary_of({cell: cells[cell] for cell in run["cells"] if cell in cells}, totals)
    done = summary["games"].sum() + count_of(overtakers(folder, planned_seeds(run)))
    total = sum(run["cells"].values())
    print(f"{Status(live, done, total).in_words()} ({100 * done // total}%).", end=" ")
    print(f"Started {run['started']} on {run['machine']['host']}.")
    if done < total:
        if len(summary) == len(run["cells"]) and summary["cpu_seconds"].notna().all():
            left = [run["cells"][cell] for cell in summary.index] - summary["games"]
            print(f"About {core_hours((left * summary['cpu_seconds']).sum())} are left.")
        if not live:
            print(f"To resume, in {run['launch_folder']}:\n  {run['command']}")
    print()
    print_summary(summary)


def _print_study(folder: ResultFolder) -> None:
    from analysis.studies.progress import games_by_condition, people_by_sequence  # Late: it loads Numba.

    print(f"{study_progress(folder)}.")
    for counts in (people_by_sequence(folder), games_by_condition(folder)):
        print()
        print_frame(counts)


def export_command(words: list[str]) -> int:
    """Write a folder's games or decisions as one CSV file, and a study's tables beside it."""
    from analysis.tables.export import export, export_decisions, export_study  # Late, as it loads Numba.

    folder, texts = one_folder(words)
    keys = build(ExportKeys, texts)
    out = Place.of(keys.out or folder / EXPORTS[keys.table])
    if out.path.suffix.casefold() != ".csv":
        raise InputError(f"out must name a .csv file, not {out}")
    beside = [out.parent / name for name in STUDY_FILES.values() if is_study(folder)]
    if out in beside:
        raise InputError(f"out: {out.name} is the name of one of the study's own tables; choose another")
    check_outputs([out, *beside])
    if beside:
        with publishing(out.parent) as draft:
            for file, rows in export_study(folder, draft).items():
                print(f"{file}: {counted(rows, 'row')}")
    write, noun = (export_decisions, "decision") if keys.table == DECISIONS else (export, "game")
    with publishing(out) as draft:
        rows = write(folder, draft)
    print(f"{out}: {counted(rows, noun)}")
    return 0


def merge_command(words: list[str]) -> int:
    """Join result folders, and keep each game once."""
    named = folder_words(words)
    keys = build(MergeKeys, split_words(word for word in words if word not in named))
    if not named or not keys.out:
        raise UsageError("name the folders to join, and out=")
    out, folders = ResultFolder.to_write(keys.out), [ResultFolder.to_read(name, but=()) for name in named]
    for folder in folders:
        if not (folder.is_same(out) and folder.has_cells()):
            read_catalogue(folder, needed=())
    with Store(out) as store:  # It mends the folder, which is all that merging one into itself does.
        store.open_reviews()
        for folder in folders:
            if not folder.is_same(out):
                print(f"{folder}: {counted(merge(folder, store), 'new game')}")
        print(f"{out}: {counted(store.count_games(), 'game')}")
    return 0
