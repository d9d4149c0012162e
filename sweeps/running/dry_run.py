"""`dry_run=true`: the cells, what is stored, and what the rest would cost. The result folder is only read."""

import pickle
import random
import time
from collections.abc import Sequence
from contextlib import suppress

from analysis.folder.records import is_result_folder
from analysis.render.summary_table import print_table
from analysis.stats.summary import label_columns, read_totals, summary_of
from pandemic.matches.match import Match
from sweeps.planning.plan import Plan
from sweeps.progress import counted, say
from sweeps.running.compiling import compile_matches
from sweeps.running.executors.base import WorkerCrashed, WorkerError
from sweeps.running.executors.serial import SerialExecutor
from sweeps.running.worker import Batch, WarmUp, unpack

PROBE_SECONDS = 20  # For all cells together.
CELL_SECONDS = 0.2


def dry_run(sweep: Plan) -> None:
    counts = read_totals(sweep.out, sweep.seeds) if is_result_folder(sweep.out) else {}
    summary = summary_of({match.id: match.parameters() for match in sweep.matches}, counts)
    left = [len(sweep.seeds[cell]) for cell in summary.index] - summary["games"]
    unmeasured = [match for match in sweep.matches if match.id not in counts]
    probed = probe(unmeasured, sweep.options.seeds, min(sweep.options.time_limit, PROBE_SECONDS))
    cost = summary["cpu_seconds"].fillna({cell: seconds for cell, (seconds, _) in probed.items()})
    marks = [">" if cell in probed and not probed[cell][1] else "" for cell in summary.index]
    figures = {
        "stored": [f"{number:,}" for number in summary["games"]],
        "to play": [f"{number:,}" for number in left],
        "s/game": [f"{mark}{each:.2g}" if each >= 0 else "?" for mark, each in zip(marks, cost, strict=True)],
    }
    print_table(summary[label_columns(summary)], figures)
    print(
        f"\n{counted(len(summary), 'cell')}: {summary['games'].sum():,} games stored in {sweep.out},", end=" "
    )
    print(f"{left.sum():,} to play.")
    if cost.isna().all():
        print("No estimate: the probe's games failed.")
        return
    seconds = (left * cost.fillna(cost.mean())).sum()
    hours = f"{seconds / 3600:,.0f}" if seconds >= 36_000 else f"{seconds / 3600:.2g}"
    about = "more than" if any(marks) else "about"
    print(f"Estimate: {about} {hours} core-hours ({seconds:,.0f} s on one core).")
    if cost.isna().any():
        print(f"The probe did not measure {counted(cost.isna().sum(), 'cell')}, counted as average ones.")


def probe(matches: Sequence[Match], seeds: range, time_limit: float) -> dict[str, tuple[float, bool]]:
    """Seconds a game, and whether the games ended, for as many cells as time allows, in random order."""
    if not matches:
        return {}
    compile_matches(matches)
    say(f"Probing for about {PROBE_SECONDS} s at most.")
    costs = {}
    executor = SerialExecutor()
    worker = executor.spawn(())
    deadline = time.monotonic() + PROBE_SECONDS
    try:
        for match in random.Random(0).sample(matches, len(matches)):
            if time.monotonic() > deadline:
                break
            batch = Batch(match, seeds[:1000], CELL_SECONDS, False, time_limit)
            with suppress(WorkerCrashed, WorkerError):
                worker.call(pickle.dumps(WarmUp(match, ""))).result()  # Loading code is no part of a game.
                played = pickle.loads(worker.call(pickle.dumps(batch)).result())
                if played.count:
                    games = unpack(played.games)
                    costs[match.id] = float(games["cpu_seconds"].to_numpy().mean()), True
                elif played.hung:
                    costs[match.id] = time_limit, False
                if not played.hung:
                    continue
            worker.kill()
            worker = executor.spawn(())
    finally:
        executor.close([worker])
    return costs
