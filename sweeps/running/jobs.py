"""Runs a known list of jobs on the workers, such as self-play or reviews. A sweep's games need driver.py."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sweeps.running.pool import Job, Outcome, Pool
from sweeps.running.signals import Signals

_POLL_SECONDS = 0.1


def run_jobs(pool: Pool, jobs: Sequence[Job], retries: int, signals: Signals) -> Iterator[Outcome]:
    """Yields each job once, as it is finished. One that keeps failing raises an OSError."""
    waiting, left = deque(jobs), len(jobs)
    while left:
        pool.resize(len(waiting))
        while waiting and pool.has_idle:
            pool.start(waiting.popleft())
        for job, played in [*pool.outcomes(_POLL_SECONDS), *pool.overdue()]:
            if played.count:
                left -= 1
                yield job, played
                continue
            signals.check()  # A signal to the whole process group ends workers too.
            task = replace(job.task, attempts=job.task.attempts + bool(played.fault))
            if task.attempts > retries:
                seeds = f"seeds {task.seeds[0]} to {task.seeds[-1]}"
                raise OSError(f"{task.lane.cell} failed on {seeds}: {played.fault}")
            waiting.appendleft(replace(job, task=task))
        signals.check()
