"""Plays the (cell, seed) pairs that a store lacks. One driver serves any number of requests."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

from analysis.folder.datasets import Seeds, seeds_of
from analysis.folder.names import DECISIONS, GAMES
from analysis.folder.seed_sets import SeedSet
from pandemic.matches.match import Match
from sweeps.planning.run_options import RunOptions
from sweeps.progress import Progress, say
from sweeps.running.executors import start_executor
from sweeps.running.fingerprints import Fingerprints
from sweeps.running.pool import Job, Pool
from sweeps.running.queue import Queue, Task
from sweeps.running.signals import Signals
from sweeps.running.worker import Batch, Played, WarmUp, unpack
from sweeps.storage.store import Store

GIVE_UP_AFTER = 10  # Failed games of a cell, if they also outnumber its stored ones.
_POLL_SECONDS = 0.1
_UPKEEP_SECONDS = 0.5
_ANOTHER_GAME = (
    "Played again, this game had other actions than the stored one, so its decisions were not kept. "
    "An agent must take all chance from its rng."
)


@dataclass(frozen=True)
class Failure:
    match: Match
    seed: int
    attempts: int
    traceback: str


class Driver:
    """Owns the queue, the workers and every write. Workers start with the first game that must be played.

        with Store(folder) as store, Driver(store, options) as driver:
            driver.request(matches, range(100))
            driver.wait()                       # or wait(until=lambda: driver.is_done(matches[0]))
            store.games([match.id for match in matches], range(100))

    Inside the block, Ctrl-C and SIGTERM raise `Interrupted`. Leaving the block saves the finished games.
    """

    def __init__(
        self,
        store: Store,
        options: RunOptions,
        *,
        reproduce: Callable[[Match, int], str] | None = None,
    ) -> None:
        self.store = store
        self.failures: list[Failure] = []
        self.total = 0  # Games requested, stored ones included.
        self.planned = 0  # What `total` will come to, if the caller knows: for the progress line.
        self.played = 0  # Games played, and the seconds that workers spent on them.
        self.seconds_playing = 0.0
        self._options, self._reproduce = options, reproduce
        self._queue = Queue(options.batch)
        self._pool: Pool | None = None
        self._matches: dict[str, tuple[Match, WarmUp, str]] = {}
        self._fingerprints = Fingerprints(store)
        self._requested: dict[str, SeedSet] = defaultdict(SeedSet)
        self._failed: dict[str, int] = defaultdict(int)
        self._abandoned: set[str] = set()
        self._signals = Signals()
        self._exit = ExitStack()
        self._progress: Progress | None = None
        self._next_upkeep = 0.0

    def __enter__(self) -> Self:
        self._exit.enter_context(self._signals.handled(held=False))
        return self

    def __exit__(self, *_: object) -> None:
        with self._exit, self._signals.handled(held=True):
            self.store.flush()  # First, because stopping workers takes a moment.

    def request(self, matches: Sequence[Match], seeds: Seeds) -> None:
        """Queue the games of these cells on these seeds, or each on its own, unless stored or queued.

        Earlier requests are served first.
        """
        turn = self.total
        with self._signals.handled(held=True):
            self.store.register(matches)
        new = []
        for match in matches:
            asked = self._requested[match.id].missing(seeds_of(match.id, seeds))
            self._requested[match.id].add(seeds_of(match.id, seeds))
            gaps = [
                gap
                for part in asked
                for gap in self.store.missing(match.id, part, traced=self._options.trace)
            ]
            self.total += sum(map(len, asked))
            if gaps and match.id not in self._abandoned:
                self._queue.add(match.id, gaps, stored=sum(map(len, asked)) - sum(map(len, gaps)), turn=turn)
                if match.id not in self._matches:
                    new.append(match)
        for match, warm_up in zip(new, self._fingerprints.prepare(new, matches), strict=True):
            self._matches[match.id] = match, *warm_up
        self._next_upkeep = 0

    @property
    def unfinished(self) -> int:
        return self._queue.unfinished

    @property
    def workers(self) -> int:
        return self._pool.size if self._pool else 0

    def is_done(self, match: Match) -> bool:
        """Whether each requested game of the cell is played or has failed."""
        lane = self._queue.lanes.get(match.id)
        return lane is None or not (lane.waiting or lane.out)

    def wait(self, until: Callable[[], bool] | None = None) -> None:
        """Play until nothing is left, or until the condition holds. Batches under way then go on."""
        if self.unfinished and self._pool is None:
            self._progress = Progress()
            self._exit.callback(self._progress.close)
            self._pool = Pool(start_executor(self._options))
            self._exit.callback(self._close_pool)
        with self._signals.handled(held=True):
            while self._pool and self.unfinished and not (until and until()):
                self._step(self._pool)
            self._signals.check()

    def start(self) -> None:
        """Return once a worker has its first job. While it warms up, the caller has time for other things."""
        self.wait(until=lambda: self.workers > 0)
        if self._pool:
            self._hand_out(self._pool)

    def _close_pool(self) -> None:
        with self._signals.handled(held=True):
            if self._pool:
                self._pool.close()

    def _step(self, pool: Pool) -> None:
        self._hand_out(pool)
        if time.monotonic() >= self._next_upkeep:
            self._upkeep(pool)
        self.store.flush_if_due()
        for job, played in pool.outcomes(_POLL_SECONDS):
            self._record(job, played)
            self._hand_out(pool)
        self._signals.check()

    def _upkeep(self, pool: Pool) -> None:
        """What takes a look at every cell or every worker."""
        self._next_upkeep = time.monotonic() + _UPKEEP_SECONDS
        for job, played in pool.overdue():
            self._record(job, played)
        pool.resize(self._queue.usable_workers())
        if self._progress and self._progress.is_due():
            total, seconds = max(self.total, self.planned), self._queue.seconds_left()
            if seconds is not None and self.played:
                seconds += (total - self.total) * self.seconds_playing / self.played
            eta = seconds * pool.slowdown / pool.size if seconds is not None and pool.size else None
            self._progress.show(self.total - self.unfinished, total, pool.size, eta)

    def _hand_out(self, pool: Pool) -> None:
        while pool.has_idle and (task := self._queue.take(pool.size)):
            match, warm_up, expected = self._matches[task.lane.cell]
            seconds = self._queue.batch_seconds(pool.size)
            asking = self._fingerprints.wanted_with_next_batch(match.id)
            batch = Batch(match, task.seeds, seconds, self._options.trace, self._options.time_limit, asking)
            pool.start(Job(task, batch, warm_up, expected))

    def _record(self, job: Job, played: Played) -> None:
        lane, seeds, attempts = job.task.lane, job.task.seeds, job.task.attempts
        if played.fingerprint:
            self._fingerprints.record(lane.cell, played.fingerprint)
        if played.count:
            decisions = unpack(played.decisions) if played.decisions else None
            for seed in self.store.add(lane.cell, unpack(played.games), decisions)[:GIVE_UP_AFTER]:
                self._fail(Failure(self._matches[lane.cell][0], seed, attempts + 1, _ANOTHER_GAME))
                self._give_up(lane.cell, "its games do not follow from their seeds")
            self._queue.played(lane, played.count, played.seconds)
            self.played += played.count
            self.seconds_playing += played.seconds
        suspects = seeds[played.count : played.count + played.suspects]
        if untried := seeds[played.count + played.suspects :]:
            self._queue.give_back(Task(lane, untried, attempts))
        if suspects:
            self._signals.check()  # A signal to the whole process group ends workers too, through no fault.
            unloadable = self._unloadable(job.warm_up.kind) if played.starting else []
            if len(suspects) == 1 and (attempts >= self._options.retries or unloadable):
                self._queue.settle(lane, 1)
                self._fail(Failure(self._matches[lane.cell][0], suspects[0], attempts + 1, played.fault))
            else:
                self._queue.retry(Task(lane, suspects, attempts))
            for cell in unloadable:
                self._give_up(cell, "its agent does not finish loading")
        if lane.cell in self._abandoned:
            self._queue.abandon(lane)

    def _unloadable(self, kind: str) -> list[str]:
        """The cells of a kind whose start-up hung, unless some worker has got past it."""
        cells = [cell for cell, (_, warm_up, _) in self._matches.items() if warm_up.kind == kind]
        return [] if any(self._queue.lanes[cell].games for cell in cells) else cells

    def _give_up(self, cell: str, reason: str) -> None:
        if cell not in self._abandoned:
            self._abandoned.add(cell)
            self._queue.abandon(self._queue.lanes[cell])
            say(f"Gave up on cell {cell}: {reason}.")

    def _fail(self, failure: Failure) -> None:
        cell = failure.match.id
        self.failures.append(failure)
        record: dict[str, Any] = {"cell": cell, "seed": failure.seed, "attempts": failure.attempts}
        record |= {"error": failure.traceback.splitlines()[-1], "traceback": failure.traceback}
        record["command"] = self._reproduce(failure.match, failure.seed) if self._reproduce else None
        if not self.store.missing(cell, range(failure.seed, failure.seed + 1)):
            record["trace"] = True  # The game is stored, and was played again for its decisions.
        self.store.add_failure(record)
        self._failed[cell] += 1
        stored = len(self.store.datasets[DECISIONS if self._options.trace else GAMES].seeds[cell])
        if self._failed[cell] >= GIVE_UP_AFTER and self._failed[cell] > max(
            stored, self._queue.lanes[cell].games
        ):
            self._give_up(cell, "most of its games fail")
