"""95% intervals for win rates."""

import math
from collections.abc import Sequence

Z = 1.959963984540054


def wilson(wins: float, games: float) -> tuple[float, float]:
    """Wilson's score interval, for independent games."""
    centre = (wins + Z**2 / 2) / (games + Z**2)
    half = Z * math.sqrt(wins * (games - wins) / games + Z**2 / 4) / (games + Z**2)
    return (centre - half if wins > 0 else 0.0), (centre + half if wins < games else 1.0)


def clustered(wins: Sequence[int], games: Sequence[int]) -> tuple[float, float]:
    """An interval for the win rate over set-ups like these, from the wins and games on each.

    Games on one set-up resemble each other, so they are worth fewer independent games. This is Wilson's
    interval at that effective number, shrunk for the few degrees of freedom as Korn and Graubard propose.
    With a single set-up, the interval speaks of that set-up alone.
    """
    setups, total = len(games), sum(games)
    if setups == 1:
        return wilson(wins[0], total)
    from scipy.special import stdtrit  # Late, since it takes 30 MB that most sweeps can spare.

    rate = sum(wins) / total
    if rate in (0, 1):
        # Nothing shows how alike a set-up's games are, so each set-up counts once.
        return wilson(rate * setups, setups)
    spread = sum((won - rate * played) ** 2 for won, played in zip(wins, games, strict=True))
    variance = setups / (setups - 1) * spread / total**2
    effective = rate * (1 - rate) / variance * (Z / stdtrit(setups - 1, 0.975)) ** 2 if variance else total
    effective = float(min(effective, total))
    return wilson(rate * effective, effective)
