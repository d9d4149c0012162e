"""checkpoint.npz: all that a run needs to go on as if it had not stopped."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from analysis.folder.names import CHECKPOINT, CHECKPOINT_FORMAT, WEIGHTS
from analysis.folder.records import check_format
from analysis.folder.writing import replacing
from pandemic.agents.learned.learner import Learner
from pandemic.agents.learned.weights import Weights
from pandemic.errors import InputError


@dataclass
class Checkpoint:
    origin: dict[str, Any]  # the seed, and the weights that the run started from
    learner: Learner
    playing: Weights  # for the next round to be learnt from
    stages: list[dict[str, Any]] = field(default_factory=list)  # those begun
    curve: list[dict[str, Any]] = field(default_factory=list)  # a row for each round learnt from

    def save(self, folder: Path) -> None:
        notes = json.dumps({"origin": self.origin, "stages": self.stages, "curve": self.curve})
        playing = np.frombuffer(self.playing.content, np.uint8)
        with replacing(folder / CHECKPOINT) as file:
            np.savez(file, format=CHECKPOINT_FORMAT, notes=notes, playing=playing, **self.learner.arrays())


def read_checkpoint(folder: Path) -> Checkpoint | None:
    path = folder / CHECKPOINT
    if not path.exists():
        return None
    try:
        with np.load(path, allow_pickle=False) as stored:
            check_format(path, stored["format"].item(), CHECKPOINT_FORMAT)
            notes, playing = json.loads(str(stored["notes"])), Weights(stored["playing"].tobytes())
            return Checkpoint(
                notes["origin"],
                Learner.restored(stored, playing.is_v1),
                playing,
                notes["stages"],
                notes["curve"],
            )
    except (InputError, PermissionError):
        raise
    except Exception:  # a damaged archive fails in zipfile or NumPy, each in its own way
        raise refusal(f"{path} is damaged", folder) from None


def refusal(cause: str, folder: Path) -> InputError:
    """For a folder that a run cannot go on in."""
    weights = folder / WEIGHTS
    keeping = f", with start={weights} to build on what was learnt" if weights.exists() else ""
    return InputError(f"{cause}. Choose another out={keeping}")
