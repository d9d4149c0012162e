"""Where each cell loses its chance, as tables on the terminal."""

from collections.abc import Mapping

import pandas as pd

from analysis.folder.catalogue import Parameters
from analysis.render.summary_table import print_table
from analysis.replay.reviews import PHASES
from analysis.stats.paired import estimate
from analysis.stats.varying import varying_parameters
from pandemic.agents.champion.mistakes import KINDS

_LOG_ODDS = "log_odds_lost_per_turn"
_TOTALS = {
    "start_chance": "start",
    "luck": "luck",
    "chance_lost": "given away",
    _LOG_ODDS: "log-odds lost a turn",
}
_PARTS = {name: name.replace("_", " ") for name in (*PHASES, *KINDS, "unexplained")}


def print_review(games: pd.DataFrame, cells: Mapping[str, Parameters]) -> None:
    """`games` are rows of review.csv."""
    by_cell = {cell: games[games["cell"] == cell].set_index("seed") for cell in cells}
    labels = varying_parameters(cells)
    print("Mean points of the chance to win, with 95% intervals. Start + luck - given away = won.\n")
    counts = {
        "games": [f"{len(own):,}" for own in by_cell.values()],
        "won": [f"{100 * own['won'].mean():.1f}" for own in by_cell.values()],
    }
    print_table(labels, counts | _means(by_cell, _TOTALS))
    for title, names in (("phase of the game", [*PHASES, "unexplained"]), ("kind of mistake", list(KINDS))):
        print(f"\nPoints given away in a game, by {title}:\n")
        print_table(labels, _means(by_cell, {name: _PARTS[name] for name in names}))
    if len(cells) == 2:
        _print_difference(*by_cell.values())


def _means(by_cell: Mapping[str, pd.DataFrame], headings: Mapping[str, str]) -> dict[str, list[str]]:
    return {
        heading: [_mean(own[name], own["setup"]) for own in by_cell.values()]
        for name, heading in headings.items()
    }


def _print_difference(first: pd.DataFrame, second: pd.DataFrame) -> None:
    seeds = first.index.intersection(second.index)
    if not seeds.empty:
        print(f"\nThe second row less the first, on the seeds that both played ({len(seeds):,}):\n")
        headings, setups = _TOTALS | _PARTS, first.loc[seeds, "setup"]
        gaps = [_mean(second.loc[seeds, name] - first.loc[seeds, name], setups, "+") for name in headings]
        print_table(pd.DataFrame({"": list(headings.values())}), {"difference": gaps})


def _mean(values: pd.Series, setups: pd.Series, sign: str = "") -> str:
    scale, places = (1, 3) if values.name == _LOG_ODDS else (100, 1)
    # In its own units, a part that no game had would get the interval of a rare event worth 100 points.
    found = estimate(values, setups, of_wins=False) if values.any() and len(values) > 1 else None
    margin = f" ± {scale * (found.high - found.low) / 2:.{places}f}" if found else ""
    return f"{scale * values.mean():{sign}z.{places}f}{margin}"
