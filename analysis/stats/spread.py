"""The spread of results that are nearly all alike."""

import numpy as np
from numpy.typing import ArrayLike

UNSEEN, ENOUGH = 4, 20


def unseen_squares(results: ArrayLike, step: float | None = None) -> float:
    """What to add to the sum of squares behind Student's interval, if most results are one value.

    The spread then rests on the few others, or on none. A result that n games never gave may still come 3.7
    times in n, so four more of the others are counted, like Agresti and Coull's four more trials. They fade
    out as enough are seen. With none to go by, they lie `step` off, or as far as the value is from 0, or 1.
    This is our own rule, checked only by simulation, and the 1 assumes a unit of about that size.
    """
    values = np.asarray(results, float)
    usual = float(np.median(values))
    others = values[~np.isclose(values, usual, rtol=1e-9, atol=0)] - usual
    if 2 * len(others) >= len(values):
        return 0.0
    square = float(np.mean(others**2)) if len(others) else (step or usual or 1) ** 2
    return UNSEEN * max(1 - len(others) / ENOUGH, 0) * square
