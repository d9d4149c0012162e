"""`pandemic reference`: plays what results/reference lacks, cheapest first."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from pathlib import Path

from pandemic.errors import InputError, unknown
from pandemic.matches.match import Match
from pandemic.positions.setup_files import AUTHORS, AUTHORS_HOME, are_the_authors, read_setups
from sweeps.cli.keys import REFERENCE_RUN_KEYS, ReferenceKeys
from sweeps.planning.overrides import as_words, command_line, split_words
from sweeps.planning.plan import Plan, plan
from sweeps.progress import counted, say
from sweeps.reference.archive import COLUMNS, Archive, costs
from sweeps.reference.counts import FIRST_GAMES, count
from sweeps.running.driver import Driver
from sweeps.running.steps import GameFailed, run_steps
from sweeps.storage.store import Store

FOLDER = Path("results", "reference")
WHOLE_ROWS = Path("results", "runs", "reference")  # Games wait here, so that a kill loses none.
ON_THE_AUTHORS_SETUPS = ("rhea2020", "rhea2021")
ROUND_SECONDS = 300  # For each worker. A round adds at most one file to each folder.
_KEYS = (*(field.name for field in fields(ReferenceKeys)), *REFERENCE_RUN_KEYS)


@dataclass(frozen=True)
class Step:
    """The next games of a cell: its first ones, or all the rest."""

    archive: Archive
    match: Match
    seeds: range
    unplayed: int  # Those of the seeds whose games do not already wait in WHOLE_ROWS.
    cost: float | None  # Of a game. None until one is played.

    @property
    def seconds(self) -> float:
        return self.unplayed * (self.cost or 0)


def main(words: list[str]) -> int:
    sweeps = _sweeps(words)
    if not FOLDER.is_dir():  # Anywhere else it would play hours of games that no report reads.
        raise InputError(f"there is no {FOLDER} here; run this in the root of a clone")
    with ExitStack() as stack:
        archives = [stack.enter_context(Archive(FOLDER / name, sweep)) for name, sweep in sweeps.items()]
        return run_steps(
            _together(list(sweeps.values())),
            command_line("reference", words),
            lambda driver: _play(driver, archives),
        )


def _paper_sweep(name: str, setups: str | None, words: Sequence[str]) -> Plan:
    """The cells of a reference folder. `setups` is where the authors' ten lie."""
    own = as_words({"setups": setups}) if setups and name in ON_THE_AUTHORS_SETUPS else []
    return plan(name, ["scale=paper", *own, *words, f"out={WHOLE_ROWS}"])


def _sweeps(words: list[str]) -> dict[str, Plan]:
    names = [word for word in words if "=" not in word]
    options = split_words(word for word in words if word not in names)
    for key in options.keys() - set(_KEYS):
        raise unknown("key", key, _KEYS)
    for name in set(names) - COLUMNS.keys():
        raise unknown("reference sweep", name, COLUMNS)
    setups = options.pop("setups", None)
    if setups and not are_the_authors(read_setups(setups).values()):
        raise InputError(f"setups: {setups} does not hold the {AUTHORS}' ten, which are {AUTHORS_HOME}")
    if not setups and not set(names or COLUMNS).isdisjoint(ON_THE_AUTHORS_SETUPS):
        need = f"{' and '.join(ON_THE_AUTHORS_SETUPS)} need setups=FOLDER, a copy of {AUTHORS_HOME}"
        if names:
            raise InputError(need)
        say(f"{need}. They are left as they are.")
        names = [name for name in COLUMNS if name not in ON_THE_AUTHORS_SETUPS]
    settings = [f"{key}={text}" for key, text in options.items()]
    return {name: _paper_sweep(name, setups, settings) for name in names or COLUMNS}


def _together(sweeps: list[Plan]) -> Plan:
    matches = {match.id: match for sweep in sweeps for match in sweep.matches}
    points = {cell: point for sweep in sweeps for cell, point in sweep.points.items()}
    return replace(sweeps[0], matches=list(matches.values()), points=points)


def _play(driver: Driver, archives: list[Archive]) -> None:
    while steps := _steps(archives, driver.store):
        if unknown_cost := [step.match for step in steps if step.cost is None]:
            say(f"Playing a game of each of {counted(len(unknown_cost), 'cell')}, to put them in order.")
            driver.request(unknown_cost, range(1))
            driver.wait()
        else:
            cells = counted(len({step.match.id for step in steps}), "cell")
            say(f"Games are missing in {cells}: about {_hours_left(steps):.2g} core-hours.")
            _play_round(driver, _cheapest(steps, ROUND_SECONDS * max(driver.workers, 1)))
        if driver.failures:
            raise GameFailed
    say(f"Complete: {', '.join(str(archive.folder) for archive in archives)}")


def _steps(archives: list[Archive], played: Store) -> list[Step]:
    steps, guesses = [], costs(played)
    for archive in archives:
        known = costs(archive)
        for match in archive.sweep.matches:
            stored, cost = archive.stored(match.id), known.get(match.id, guesses.get(match.id))
            asked = len(archive.sweep.seeds[match.id])
            stop = count(asked, known[match.id]) if stored >= FIRST_GAMES else FIRST_GAMES
            if stored < stop:
                unplayed = sum(map(len, played.missing(match.id, range(stored, stop))))
                steps.append(Step(archive, match, range(stored, stop), unplayed, cost))
    return steps


def _hours_left(steps: list[Step]) -> float:
    seconds = {}
    for step in steps:
        games = count(len(step.archive.sweep.seeds[step.match.id]), step.cost or 0)
        seconds[step.match.id] = (games - step.seeds.start) * (step.cost or 0)
    return sum(seconds.values()) / 3600


def _cheapest(steps: list[Step], seconds: float) -> list[Step]:
    """The steps of the cheapest cells, until they take so long. Two sweeps' steps of one cell go together."""
    cells: dict[str, float] = {}
    for step in sorted(steps, key=lambda step: step.seconds):
        if sum(cells.values()) < seconds:
            cells[step.match.id] = step.seconds
    return sorted((step for step in steps if step.match.id in cells), key=lambda step: step.seconds)


def _play_round(driver: Driver, steps: list[Step]) -> None:
    try:
        for step in steps:
            driver.request([step.match], step.seeds)
        driver.wait()
    finally:  # Also after Ctrl-C. Only whole steps are kept, so that no count hangs on when that came.
        driver.store.flush()
        done = [step for step in steps if not driver.store.missing(step.match.id, step.seeds)]
        for archive in dict.fromkeys(step.archive for step in done):
            archive.extend(driver.store, {s.match.id: s.seeds.stop for s in done if s.archive is archive})
