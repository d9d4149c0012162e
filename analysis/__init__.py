"""Statistics, tables and figures from stored games."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from analysis.folder.names import REFERENCE
from analysis.metrics.frames import difference, load
from analysis.stats import paired
from analysis.stats.summary import summarize

if TYPE_CHECKING:
    from analysis.replay.arrays import training_arrays
    from analysis.replay.replays import Replay, replays

__all__ = ["REFERENCE", "Replay", "difference", "load", "replays", "summarize", "training_arrays"]

# Imported on first use, as Numba takes half a second to load.
_MODULES = dict.fromkeys(["Replay", "replays"], "replay.replays") | {"training_arrays": "replay.arrays"}

sys.modules["analysis.paired"] = paired  # Where pickles made with release 0.1.0 look for a difference.


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(import_module(f"analysis.{_MODULES[name]}"), name)
