"""Estimates each candidate's score from its own games and those of candidates like it.

A few dozen games say little about one candidate, but hundreds of candidates together show the lie of the
land. This is a Gaussian process with fixed widths: nothing is optimized, so the same games give the same
estimates.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from sweeps.tune.space import Space, Values

Floats = NDArray[np.float64]

WIDTH = 0.35  # Of a parameter's range: over this distance, scores resemble each other.
UNLIKE = 0.2  # The resemblance of two different choices.
# Shares of the variance between candidates: each parameter alone, all together, and what no neighbour shows.
ALONE, TOGETHER, OWN = 0.32, 0.62, 0.06
LEAST_SIGNAL = 0.06  # That variance, against the variance between one candidate's games.
LUCK_OF_THE_DEAL = 0.2  # The share of the latter that candidates on the same deal have in common.


@dataclass(eq=False)
class Candidate:
    """Its scores, for which higher is better, are on the search's first `deals` deals."""

    values: Values
    generation: int
    cost: float | None = None  # Only in a search for the front.
    rung: int = 0
    deals: int = 0
    total: float = 0
    squares: float = 0

    @property
    def mean(self) -> float:
        return self.total / self.deals


class Surface:
    def __init__(self, space: Space, candidates: Sequence[Candidate]) -> None:
        self._space, self._played = space, [candidate for candidate in candidates if candidate.deals]
        deals = np.array([candidate.deals for candidate in self._played])
        means = np.array([candidate.mean for candidate in self._played])
        spread = sum(candidate.squares - candidate.total * candidate.mean for candidate in self._played)
        noise = max(spread, 0) / max((deals - 1).sum(), 1)
        self._level = means.mean()
        self._signal = max(means.var() - noise * np.mean(1 / deals), LEAST_SIGNAL * noise) or 1
        self._positions = self._positions_of([candidate.values for candidate in self._played])
        truth = self._covariance(self._positions) + OWN * self._signal * np.eye(len(deals))
        luck = LUCK_OF_THE_DEAL / np.maximum.outer(deals, deals) + (1 - LUCK_OF_THE_DEAL) * np.diag(1 / deals)
        self._factor = cho_factor(truth + noise * luck)
        self._weights = cho_solve(self._factor, means - self._level)
        # Nine digits, because the last ones differ between CPUs and must not break a tie.
        rounded = (float(f"{estimate:.9g}") for estimate in self._level + truth @ self._weights)
        self.estimates = dict(zip(self._played, rounded, strict=True))

    def predict(self, points: Sequence[Values]) -> tuple[Floats, Floats]:
        """The estimates for untried values, and their standard errors."""
        covariance = self._covariance(self._positions_of(points))
        explained = (covariance * cho_solve(self._factor, covariance.T).T).sum(axis=1)
        variance = np.maximum((1 + ALONE + TOGETHER) * self._signal - explained, 0)
        return self._level + covariance @ self._weights, np.sqrt(variance)

    def _positions_of(self, points: Sequence[Values]) -> Floats:
        """A row for each parameter. NaN stands where a point leaves it as it was."""
        return np.array(
            [
                [parameter.position(point[key]) if key in point else np.nan for point in points]
                for key, parameter in self._space.items()
            ]
        )

    def _covariance(self, positions: Floats) -> Floats:
        """Between some points and the candidates."""
        shape = positions.shape[1], len(self._played)
        alone, together = np.zeros(shape), np.ones(shape)
        for parameter, own, theirs in zip(self._space.values(), positions, self._positions, strict=True):
            gap = own[:, None] - theirs
            if parameter.kind == "choice":
                alike = np.where(gap == 0, 1, UNLIKE)
            else:
                alike = np.nan_to_num(np.exp(-((gap / WIDTH) ** 2) / 2), nan=UNLIKE)
            alike[np.ix_(np.isnan(own), np.isnan(theirs))] = 1
            alone += alike / len(self._space)
            together *= (
                0.6 + 0.4 * alike
            )  # Most parameters matter little, so no one of them parts two points.
        return self._signal * (1 + ALONE * alone + TOGETHER * together)  # The 1 is doubt about the level.
