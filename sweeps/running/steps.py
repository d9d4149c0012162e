"""For commands that choose their next games by those played so far."""

from collections.abc import Callable, Sequence

import pandas as pd

from analysis.folder.names import COMMAND, COMPARISON, MATCHED_COSTS
from analysis.folder.records import read_failures
from analysis.render.labels import text
from pandemic.matches.match import Match
from pandemic.schema.params import as_text
from sweeps.planning.plan import Plan
from sweeps.running.column import Column
from sweeps.running.compiling import compile_matches
from sweeps.running.driver import Driver
from sweeps.running.failures import print_failures
from sweeps.running.signals import stopped
from sweeps.storage.files import record_command
from sweeps.storage.launches import record_launch
from sweeps.storage.store import Store


class GameFailed(Exception):
    def __str__(self) -> str:
        return "going on without a failed game would bias the result"


def run_steps(sweep: Plan, command: str, work: Callable[[Driver], None]) -> int:
    """Give `work` a driver on the sweep's folder, and return the exit status. `command` resumes it."""
    compile_matches(sweep.matches)  # Before anything is written: a user's code may not compile.
    with Store(sweep.out, writing=(COMMAND, COMPARISON, MATCHED_COSTS)) as store:
        try:
            record_launch(sweep.out, command)
            record_command(sweep.out, command)
            with Driver(store, sweep.options, reproduce=sweep.reproduce) as driver:
                work(driver)
            return 0
        except GameFailed as failure:
            failed = {(one.match.id, one.seed) for one in driver.failures}
            print_failures(
                sweep.out, [f for f in read_failures(sweep.out) if (f["cell"], f["seed"]) in failed]
            )
            return stopped(failure, "The games so far", sweep.out, command)
        except (KeyboardInterrupt, OSError) as stop:
            store.discard()
            return stopped(stop, "The games so far", sweep.out, command)


def collect(
    driver: Driver, matches: Sequence[Match], seeds: range, column: Column
) -> dict[str, pd.DataFrame]:
    """Wait for requested games, and give each cell's in the order of their seeds. Later requests play on."""
    cells = list(dict.fromkeys(match.id for match in matches))
    waiting = list(matches)

    def is_over() -> bool:
        while waiting and driver.is_done(waiting[-1]):
            waiting.pop()
        return not waiting or any(lost.match.id in cells and lost.seed in seeds for lost in driver.failures)

    driver.wait(until=is_over)
    games = column.read(driver.store, matches, seeds)
    if len(games) < len(cells) * len(seeds):
        raise GameFailed
    return {str(cell): own for cell, own in games.groupby("cell")}


def cell_names(sweep: Plan) -> dict[str, str]:
    """What tells the cells apart, as it was typed: a tuned agent goes by its name, not by its constants."""
    points = sweep.points.values()
    keys = dict.fromkeys(key for point in points for key in point)
    varying = [key for key in keys if len({repr(point.get(key)) for point in points}) > 1]

    def word(key: str, value: object) -> str:
        shown = text(as_text(value) if isinstance(value, list) else value)
        if key in ("agent", "team"):
            return shown
        return f"{key.removeprefix('agent.')}={'null' if value is None else shown}"

    return {
        cell: " ".join(word(key, point[key]) for key in varying if key in point)
        for cell, point in sweep.points.items()
    }
