"""Progress on standard error: a bar on a terminal, plain lines anywhere else."""

import sys
import time
from contextlib import suppress

LINE_SECONDS = 10


def say(message: str) -> None:
    """Print a message to standard error, and ignore a closed terminal."""
    with suppress(OSError):  # A closed terminal must not cost any games.
        print(message, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    """Format seconds as hours, minutes and seconds, such as `1:05:09`."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}"


def core_hours(cpu_seconds: float) -> str:
    """Write a CPU time in hours, such as "0.25 core-hours" or "1,200 core-hours"."""
    hours = cpu_seconds / 3600
    return f"{hours:,.0f} core-hours" if hours >= 10 else f"{hours:.2g} core-hours"


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, such as "1 game" or "2,000 games"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Progress:
    """Shows how many games are done, and how long the others will take."""

    def __init__(self) -> None:
        self._started = self._shown = time.monotonic()
        self._bar = None
        if sys.stderr.isatty():
            from rich.console import Console  # Late, as most readers of a folder show no bar.
            from rich.progress import BarColumn, TextColumn
            from rich.progress import Progress as Bar

            columns = BarColumn(20), TextColumn("{task.description}")
            self._bar = Bar(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
            self._task = self._bar.add_task("")
            self._bar.start()

    def is_due(self) -> bool:
        """Tell whether enough time has passed to show the progress again."""
        return time.monotonic() - self._shown >= (0.5 if self._bar else LINE_SECONDS)

    def show(
        self, done: int, total: int, workers: int, seconds_left: float | None, under_way: int = 0
    ) -> None:
        """Show the progress. `under_way` counts the saved decisions of the unfinished games."""
        self._shown = time.monotonic()
        eta = "unknown" if seconds_left is None else duration(seconds_left)
        elapsed = duration(self._shown - self._started)
        begun = f" and {counted(under_way, 'decision')}" if under_way else ""
        line = f"{done:,}/{total:,} games{begun}, {counted(workers, 'worker')}, {elapsed} elapsed, ETA {eta}"
        if self._bar:
            with suppress(OSError):
                self._bar.update(self._task, completed=done, total=total, description=line, refresh=True)
        else:
            say(line)

    def close(self) -> None:
        if self._bar:
            with suppress(OSError):
                self._bar.stop()
