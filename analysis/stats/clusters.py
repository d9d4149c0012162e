"""Evidence from the means of a few set-ups, which a better result on any of them never weakens."""

from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import ArrayLike


class Clusters:
    """Two set-ups or more, from the sum of each one's results and its number of games."""

    def __init__(self, sums: ArrayLike, games: ArrayLike) -> None:
        self._means = np.divide(sums, games)
        self._shares = np.divide(games, np.sum(games))
        self.count = len(self._means)
        self.worth = float(1 / (self._shares @ self._shares))  # In set-ups of equal size, after Kish.

    def best(self, evidence: Callable[[float, float], float]) -> float:
        """The most that these results, or worse ones, show. `evidence` takes the mean and its variance.

        Wins on the best set-up add more to the variance than to the mean, so they would lower a lower bound.
        Among worse results with a given mean, those cut off at one height vary least, so only they are tried.
        """

        def cut_off(height: float) -> float:
            means = np.minimum(self._means, height)
            mean = float(self._shares @ means)
            spread = self.count / (self.count - 1) * float(self._shares @ (means - mean) ** 2)
            return evidence(mean, spread / self.worth)

        ends = self._means.min(), self._means.max()
        inside = scipy.optimize.minimize_scalar(
            lambda height: -cut_off(height), bounds=ends, options={"xatol": 1e-10}
        )
        most = max(-inside.fun, *map(cut_off, ends))
        return float(f"{most:.9g}")  # The last digits are the search's noise.
