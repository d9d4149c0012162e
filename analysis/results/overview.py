"""Each result folder in a few words: when it was last started, by which command, and how far it has come."""

import json
import zipfile
from datetime import datetime
from typing import NamedTuple, cast

import numpy as np

from analysis.progress import counted
from analysis.results.catalogue import read_catalogue
from analysis.results.datasets import within
from analysis.results.folder import Place, ResultFolder
from analysis.results.launches import Run, latest_launch, planned_seeds
from analysis.results.names import (
    CHECKPOINT,
    CHECKPOINT_FORMAT,
    COMPARISON,
    GAMES,
    LAUNCHES,
    SEARCH,
    SEARCH_FORMAT,
)
from analysis.results.reading import scan_folder
from analysis.results.records import check_format, has_keys, read_json
from analysis.results.studies import how_far, is_study, read_design, read_participants
from analysis.results.upgrade.secrets import stored_secrets
from pandemic.schema.secrets import redacted


class Status(NamedTuple):
    """Whether a folder is being written, and how many of its games are stored."""

    live: bool
    done: int
    total: int | None  # None if no run says how many games there are to be

    @property
    def state(self) -> str:
        """Return the word for this status, such as Running or Finished."""
        if self.total is None:
            return "Being written" if self.live else "Stored"
        return "Running" if self.live else "Finished" if self.done == self.total else "Stopped"

    def in_words(self) -> str:
        """Write the state with the count of games, such as `Stopped: 40/100 games`."""
        if self.total is None:
            return f"{self.state}: {counted(self.done, 'game')}"
        return f"{self.state}: {self.done:,}/{self.total:,} games"


def read_status(folder: ResultFolder, run: Run | None) -> Status:
    """Count the stored games of the run, or all of them if there is no run, and see if it is live."""
    live = folder.is_live()  # First, or a run that ends during the count would look stopped.
    stored = scan_folder(folder, GAMES, [])
    if run is None:
        return Status(live, sum(map(len, stored)), None)
    seeds = planned_seeds(run)
    return Status(live, sum(len(within(rows, seeds)) for rows in stored), sum(run["cells"].values()))


class Overview(NamedTuple):
    folder: ResultFolder
    date: str  # in local time
    progress: str
    command: str = ""  # Empty where the folder does not say.


def overviews(folder: ResultFolder) -> list[Overview]:
    """Describe the folder itself if it has results, or else each folder in it, the oldest first."""
    inside = [folder] if _has_results(folder) else map(ResultFolder.of, folder.glob("[!.]*/"))
    return sorted(map(_overview, inside), key=lambda overview: overview.date)


def _has_results(folder: ResultFolder) -> bool:
    """Tell whether a folder has cells, a training run, or at least a command that was begun."""
    return folder.has_cells() or any((folder / name).exists() for name in (CHECKPOINT, LAUNCHES))


def _overview(folder: ResultFolder) -> Overview:
    """Describe one folder, or say why it cannot be read."""
    try:
        if _has_results(folder):
            found = _of_results(folder)
            return found._replace(command=redacted(found.command, stored_secrets(folder)))
        progress = "Not a result folder"
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        EOFError,
        zipfile.BadZipFile,
    ) as error:
        progress = f"Cannot be read: {error}"
    return Overview(folder, _changed(folder), progress)


def _of_results(folder: ResultFolder) -> Overview:
    """Describe a folder by the latest command that wrote to it."""
    if not (launch := latest_launch(folder)):
        return Overview(folder, _changed(folder), _progress(folder))
    if "cells" in launch:
        read_catalogue(folder, needed=())
        progress = read_status(folder, cast(Run, launch)).in_words()
    else:
        progress = _progress(folder)
    started = datetime.fromisoformat(launch["started"]).astimezone()
    return Overview(folder, f"{started:%Y-%m-%d %H:%M}", progress, launch["command"])


def _progress(folder: ResultFolder) -> str:
    """Say how far a study, comparison, search or training run has come. These have no total of games."""
    if is_study(folder):
        return study_progress(folder)
    if not folder.has_cells():
        rounds = 0
        if (folder / CHECKPOINT).exists():
            with np.load(folder.path / CHECKPOINT) as stored:
                check_format(folder / CHECKPOINT, stored["format"].item(), CHECKPOINT_FORMAT)
                rounds = len(json.loads(str(stored["notes"]))["curve"])
        return f"{'Running' if folder.is_live() else 'Stored'}: training, up to round {rounds:,}"
    read_catalogue(folder, needed=())
    games = read_status(folder, None).in_words()
    if (folder / SEARCH).exists():
        if not has_keys(search := read_json(folder.path / SEARCH), "format"):
            return f"{games} of a search, whose {SEARCH} is damaged; run it again"
        check_format(folder / SEARCH, search["format"], SEARCH_FORMAT)
        winner = "a confirmed winner" if search["confirmations"] else "no confirmed winner yet"
        return f"{games} of a search, with {len(search['candidates']):,} candidates and {winner}"
    return f"{games} and a finished comparison" if (folder / COMPARISON).exists() else games


def study_progress(folder: ResultFolder) -> str:
    """Say whether a study's folder is in use, and how many of its participants have finished."""
    state = "Running" if folder.is_live() else "Stored"
    return f"{state}: {how_far(read_design(folder), read_participants(folder))}"


def _changed(folder: Place) -> str:
    """Return when a folder's list of files last changed, in local time."""
    return f"{datetime.fromtimestamp(folder.path.stat().st_mtime):%Y-%m-%d %H:%M}"
