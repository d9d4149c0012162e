"""`pandemic sweep` and `sweeps.run`: plan, play what is missing, report."""

import os
import sys
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa

from analysis.folder import RUN
from analysis.summary import summary_of, tally
from analysis.table import print_summary
from pandemic.errors import InputError
from sweeps import provenance
from sweeps.cli import usage
from sweeps.driver import Driver, compile_matches
from sweeps.dry_run import dry_run
from sweeps.folders import print_failures
from sweeps.overrides import as_words, is_override
from sweeps.plan import Plan, plan
from sweeps.progress import counted, say
from sweeps.store import Store, read_failures, write_json


def main(words: list[str]) -> int:
    if not words or is_override(words[0]):
        raise InputError(f"name a sweep, such as single or heuristic_uct\n{usage('sweep')}")
    return run_and_report(plan(words[0], words[1:]))


def run_and_report(sweep: Plan) -> int:
    pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own keeps about 50 MB more.
    if sweep.settings.dry_run:
        dry_run(sweep)
        return 0
    compile_matches(sweep.matches)  # Before anything is written: a user's code may not compile.
    with Store(sweep.out) as store:
        try:
            _play(sweep, store)
        except (KeyboardInterrupt, OSError) as stop:
            if isinstance(stop, OSError):
                say(f"error: {stop}")
            _print_table(sweep)
            say(f"Stopped. The games above are saved in {sweep.out}. To resume:\n  {sweep.command}")
            store.discard()
            return 1 if isinstance(stop, OSError) else getattr(stop, "status", 130)
        summary = _print_table(sweep)
        print(f"\nGames:  {sweep.out / 'games'}")
        if summary["games"].any():
            from analysis.sweep_report import AFTER_A_SWEEP, write_report  # Matplotlib is slow to import.

            print(write_report(summary, sweep.out, sweep.out, AFTER_A_SWEEP, sweep.settings.seeds))
    sys.stdout.flush()
    print_failures(sweep.out, failures := _failures(sweep))
    return 1 if failures else 0


def run_for_frame(
    config: str | os.PathLike[str], overrides: Iterable[str] | Mapping[str, object]
) -> pd.DataFrame:
    sweep = plan(os.fspath(config), as_words(overrides))
    if sweep.settings.dry_run:
        dry_run(sweep)
        return pd.DataFrame()
    compile_matches(sweep.matches)
    with Store(sweep.out) as store:
        _play(sweep, store)
        if failures := _failures(sweep):
            raise RuntimeError(
                f"{counted(len(failures), 'game')} failed, and the others are in {sweep.out}. The first:\n"
                f"{failures[0]['traceback']}\nTo reproduce it: {failures[0]['command']}"
            )
        games: pd.DataFrame = store.games(sweep.points, sweep.seeds).to_pandas()
    return games


def _play(sweep: Plan, store: Store) -> None:
    with Driver(store, sweep.settings, reproduce=sweep.reproduce) as driver:
        driver.request(sweep.matches, sweep.seeds)
        store.flush()
        _record_run(sweep)
        fewest, *others = sorted(set(map(len, sweep.seeds.values())))
        games = f"{fewest:,} to {others[-1]:,} games" if others else counted(fewest, "game")
        size = f"{counted(len(sweep.matches), 'cell')} of {games}"
        stored = driver.total - driver.unfinished
        say(f"{size}: {stored:,} stored in {sweep.out}, {driver.unfinished:,} to play.")
        driver.wait()


def _record_run(sweep: Plan) -> None:
    """Describe this run for `status`, and keep the description of the one before."""
    latest = sweep.out / RUN
    if latest.exists():
        (earlier := sweep.out / "earlier_runs").mkdir(exist_ok=True)
        (earlier / f"{len(os.listdir(earlier)) + 1:04}.json").write_bytes(latest.read_bytes())
    run = {
        "command": sweep.command,
        "launch_folder": os.getcwd(),
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "config": sweep.config.values,
        "settings": vars(sweep.settings),
        "cells": {cell: len(seeds) for cell, seeds in sweep.seeds.items()},
        "software": provenance.software(),
        "machine": provenance.machine(),
    }
    write_json(latest, run)


def _print_table(sweep: Plan) -> pd.DataFrame:
    cells = {match.id: match.parameters() for match in sweep.matches}
    summary = summary_of(cells, tally(sweep.out, sweep.seeds))
    print_summary(summary)
    return summary


def _failures(sweep: Plan) -> list[dict[str, object]]:
    failures = read_failures(sweep.out)
    return [f for f in failures if f["seed"] in sweep.seeds.get(f["cell"], ())]
