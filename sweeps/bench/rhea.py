"""Benchmarks of the agents of Sfikas and Liapis, in CPU time. docs/performance.md gives the figures."""

from typing import Any

from pandemic.matches.match import Match
from sweeps.bench.engine import games_per_second, totals


def hpa(games: int = 5000) -> dict[str, float]:
    return {"hpa_games_per_s": games_per_second(_match(name="hpa"), games)}


def rhea(games: int = 50) -> dict[str, float]:
    """At horizon 5, 100 generations and 5 repetitions. A decision is one plan."""
    seconds, plans = _cost(games)
    return {"rhea_ms_per_decision": 1000 * seconds / plans, "rhea_s_per_game": seconds / games}


def scaling(games: int = 10) -> dict[str, float]:
    """How many times longer a plan takes when one budget is four times as large. Linear growth gives 4."""
    small = {"generations": 100, "repetitions": 5, "horizon": 2}
    seconds, plans = _cost(games, **small)
    figures = {}
    for key, value in small.items():
        more_seconds, more_plans = _cost(games, **small | {key: 4 * value})
        figures[f"rhea_time_at_4x_{key}"] = (more_seconds / more_plans) / (seconds / plans)
    return figures


def _match(**agent: Any) -> Match:
    return Match.from_config({"rules": "rhea", "setups": "testbed", "agent": agent})


def _cost(games: int, **parameters: int) -> tuple[float, float]:
    total = totals(_match(name="rhea", **parameters), games)
    return total["cpu_seconds"], total["plans"]
