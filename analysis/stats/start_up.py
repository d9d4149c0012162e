"""Finds the games whose CPU time went into importing or compiling a user's code."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_SLOWER = 3  # Than usual, for a game of its length.
_LEAST_SECONDS = 0.25  # A shorter delay is just the machine's noise.


def is_start_up(seconds: ArrayLike, decisions: ArrayLike, least: float = _LEAST_SECONDS) -> NDArray[np.bool_]:
    """A start-up takes at least `least` seconds. Half of the games or more are never taken for one."""
    lengths = np.maximum(decisions, 1)
    usual = np.median(np.divide(seconds, lengths)) * lengths
    return np.asarray(np.greater(seconds, _SLOWER * usual + least))


def left_out_note(games: int) -> str:
    return (
        f"CPU time leaves out {games:,} game{'s' * (games > 1)} that took far longer, as when code compiles."
    )
