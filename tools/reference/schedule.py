"""Plays the reference games that are missing, cheapest first."""

from dataclasses import dataclass

from analysis.progress import core_hours, counted, say
from analysis.results.store import Store
from pandemic.matches.match import Match
from sweeps.workers.driver import Driver
from sweeps.workers.stepwise_runs import GameFailed
from tools.reference.archive import Archive, costs
from tools.reference.counts import FIRST_GAMES, count

ROUND_SECONDS = 300  # For each worker. A round adds at most one file to each folder.


@dataclass(frozen=True)
class Step:
    """The next games of a cell: its first ones, or all the rest."""

    archive: Archive
    match: Match
    seeds: range
    unplayed: int  # Those of the seeds whose games do not already wait in the driver's store.
    cost: float | None  # Of a game. None until one is played.

    @property
    def seconds(self) -> float:
        return self.unplayed * (self.cost or 0)


def play_missing(driver: Driver, archives: list[Archive]) -> None:
    while steps := _steps(archives, driver.store):
        if unknown_cost := [step.match for step in steps if step.cost is None]:
            say(f"Playing a game of each of {counted(len(unknown_cost), 'cell')}, to put them in order.")
            driver.request(unknown_cost, range(1))
            driver.wait()
        else:
            cells = counted(len({step.match.id for step in steps}), "cell")
            say(f"Games are missing in {cells}: about {core_hours(_seconds_left(steps))}.")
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
            stop = (
                count(asked, known[match.id], archive.folder.name) if stored >= FIRST_GAMES else FIRST_GAMES
            )
            if stored < stop:
                unplayed = sum(map(len, played.missing(match.id, range(stored, stop))))
                steps.append(Step(archive, match, range(stored, stop), unplayed, cost))
    return steps


def _seconds_left(steps: list[Step]) -> float:
    seconds = {}
    for step in steps:
        games = count(len(step.archive.sweep.seeds[step.match.id]), step.cost or 0, step.archive.folder.name)
        seconds[step.match.id] = (games - step.seeds.start) * (step.cost or 0)
    return sum(seconds.values())


def _cheapest(steps: list[Step], seconds: float) -> list[Step]:
    """Choose the cheapest cells' steps until they fill `seconds`. All the steps of one cell go together."""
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
