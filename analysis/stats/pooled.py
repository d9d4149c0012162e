"""The 95% interval of a mean over the games of one cell or of several."""

import math

import numpy as np
from numpy.typing import NDArray

from analysis.stats.intervals import clustered, wilson
from analysis.stats.paired import estimate

NO_SETUP = -1


def interval(
    values: NDArray[np.float64], seeds: NDArray[np.int64], setups: NDArray[np.int64], *, is_rate: bool
) -> tuple[float, float]:
    """`setups` numbers each game's set-up from 0. One deal gives no interval, except for a rate.

    Cells play the same seeds, so pooling ten cells does not give ten times the evidence. The games of one
    seed form a cluster, and with several set-ups, all the games of one set-up do.
    """
    by_setup = (setups != NO_SETUP) & (setups.min() < setups.max())
    _, clusters, sizes = np.unique(
        np.where(by_setup, -1 - setups, seeds), return_inverse=True, return_counts=True
    )
    if len(sizes) == 1:
        return wilson(float(values.mean()), 1) if is_rate else (math.nan, math.nan)
    are_independent = len(sizes) == len(values) and not by_setup.any()
    if is_rate and are_independent:
        return wilson(float(values.sum()), len(values))
    if is_rate:
        return clustered(np.bincount(clusters, values).tolist(), sizes.tolist())
    found = estimate(values, None if are_independent else clusters, of_wins=False)
    return max(found.low, 0 if values.min() >= 0 else -math.inf), found.high
