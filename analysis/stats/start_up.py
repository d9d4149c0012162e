"""Finds the games whose CPU time went into importing or compiling a user's code."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_SLOWER = 3  # Than usual, for a game of its length.


def is_start_up(seconds: ArrayLike, decisions: ArrayLike, least: float = 0) -> NDArray[np.bool_]:
    """A start-up takes at least `least` seconds. Half of the games or more are never taken for one."""
    lengths = np.maximum(decisions, 1)
    usual = np.median(np.divide(seconds, lengths)) * lengths
    return np.asarray(np.greater(seconds, _SLOWER * usual + least))
