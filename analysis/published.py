"""The reports' own win rates, for comparison only. published.csv credits each one.

A row's setting is the overrides that make its cell. Where a report's label differs from what its program
ran, the row stands under what ran, and its note says so.
"""

import csv
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from pandemic.params import Scalar


def published_win_rate(parameters: Mapping[str, Scalar]) -> tuple[float, int] | None:
    """The win rate and number of games that were published for exactly this cell, if any were."""
    # A lone heuristic has no use for its weight.
    idle = () if "+" in str(parameters.get("agent.heuristic")) else ("agent.weight",)
    results = [
        (rate, games)
        for setting, rate, games in _results(f"rules={parameters.get('rules')}")
        if all(setting.get(key) == value for key, value in parameters.items() if key not in idle)
    ]
    games = sum(games for _, games in results)
    return (sum(rate * games for rate, games in results) / games, games) if results else None


@cache
def _results(rules: str) -> list[tuple[dict[str, Scalar], float, int]]:
    with files("analysis").joinpath("published.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if rules in row["setting"].split()]
    return [(_parameters(row["setting"]), float(row["win_rate"]), int(row["games"])) for row in rows]


def _parameters(setting: str) -> dict[str, Scalar]:
    from pandemic.match import Match  # loads Numba

    config: dict[str, Any] = {}
    for word in setting.split():
        key, _, text = word.partition("=")
        value = text.strip("[]").split(",") if text.startswith("[") else text
        group, _, name = key.partition(".")
        if group in ("rules", "agent"):
            config.setdefault(group, {})[name or "name"] = value
        else:
            config[key] = value
    return Match.from_config(config).parameters()
