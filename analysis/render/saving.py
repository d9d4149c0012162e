"""Saves many figures on two cores. Run as a program, it is the second process."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from analysis.folder.writing import note_written
from analysis.render.plotting import Figure, drawing, save

Job = tuple[Figure, Sequence[Path]]

_FEWEST = 6  # Fewer figures are saved before a second process has started.


@contextmanager
def saving(jobs: Sequence[Job]) -> Iterator[None]:
    """The second process works while the body runs. Whatever it fails at is done here, where errors show."""
    packed = _pack(jobs) if len(jobs) >= _FEWEST else {}
    with ThreadPoolExecutor(1) as thread:
        elsewhere = thread.submit(_save_elsewhere, list(packed.values()))
        yield
        for number, job in enumerate(jobs):
            if number not in packed:
                _save(*job)
        for number in packed:
            if elsewhere.result():
                for path in jobs[number][1]:
                    note_written(path)
            else:
                _save(*jobs[number])


def _pack(jobs: Sequence[Job]) -> dict[int, bytes]:
    """Jobs with half of the panels, by their places. A figure that holds a lambda cannot be sent."""
    packed, panels = {}, sum(len(figure.axes) for figure, _ in jobs) / 2
    for number, job in enumerate(jobs):
        with suppress(pickle.PicklingError, AttributeError):
            if panels > 0:
                packed[number] = pickle.dumps(job)
                panels -= len(job[0].axes)
    return packed


def _save_elsewhere(packed: list[bytes]) -> bool:
    """Not by multiprocessing, which would fork Arrow's threads or run the user's script again."""
    if not packed:
        return True
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        command, input=pickle.dumps(packed), env=environment, capture_output=True, check=False
    )
    return done.returncode == 0


def _save(figure: Figure, paths: Sequence[Path]) -> None:
    for path in paths:
        save(figure, path, dpi=130)
        figure.set_layout_engine("none")  # Once is enough, and it is the slow part.


if __name__ == "__main__":
    with drawing():
        for one in pickle.load(sys.stdin.buffer):
            _save(*pickle.loads(one))
