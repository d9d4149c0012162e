"""The opening of a sweep's page, which names the best cells."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from analysis.cells.labels import short_keys, text
from analysis.progress import counted
from analysis.stats.best import BELOW, BEST, UNCLEAR
from analysis.stats.summary import label_columns, win_rates
from analysis.tables.mean_text import Said, in_words
from analysis.tables.request_keys import WON

_MOST_LISTED = 5


class Answer(NamedTuple):
    sentence: str
    cells: Sequence[str] = ()  # If several cells are best, a sentence about each of the first few.
    details: str = ""


def cell_names(summary: pd.DataFrame) -> dict[str, str]:
    """Name each cell by the parameters that tell it from the others, as in `agent=mcts, N=500`."""
    labels = summary[label_columns(summary)]
    keys = short_keys(list(labels.columns))
    return {
        cell: ", ".join(f"{key}={value}" for key, value in zip(keys, map(text, own), strict=True) if value)
        for cell, *own in labels.itertuples()
    }


def answer(summary: pd.DataFrame, verdicts: Mapping[str, str], among: str) -> Answer:
    """Say which cells are best, or why none is.

    `verdicts` has the standing of each cell that was ranked. If the cells were ranked in several groups,
    `among` says so in words such as "in its setting". Otherwise it is empty.
    """
    if not summary["games"].any():
        return Answer("There are no games yet.")
    rates = dict(zip(summary.index.tolist(), in_words(win_rates(summary), WON), strict=True))

    def result(cell: str) -> str:
        return _result(rates[cell], int(summary["games"][cell]), int(summary["failed"][cell]))

    if len(summary) == 1:
        return Answer(f"This sweep's only cell {result(summary.index[0])}")
    if not (win_rates(summary)["mean"] > 0).any():
        return Answer("No cell won a game, so none is best.")
    if not verdicts:
        return Answer("No cell is called best, because those that won have no rival in the same setting.")
    best = [cell for cell in rates if verdicts.get(cell) == BEST]
    if not best:
        return Answer(
            "No cell is called best, because of failed games or of deals that only some cells played."
        )

    names, others = cell_names(summary.loc[best[:_MOST_LISTED]]), _about_others(verdicts)
    if len(best) == 1:
        sentence = " ".join(filter(None, ["The best cell", among, f"is {names[best[0]]}."]))
        return Answer(sentence, details=f"It {result(best[0])} {others}")
    sentence = f"{len(best):,} cells " + (f"are best, each {among}." if among else "share first place.")
    unlisted = f"The table marks the other {len(best) - len(names):,}. " if len(best) > len(names) else ""
    return Answer(sentence, [f"{name} {result(cell)}" for cell, name in names.items()], unlisted + others)


def _result(rate: Said, games: int, failed: int) -> str:
    """End a sentence about a cell with its win rate, games, interval and failed games."""
    interval = f" (95% interval {rate.interval})" if rate.interval else ""
    failures = f", and {failed:,} failed" if failed else ""
    return f"won {rate.mean} of {counted(games, 'game')}{interval}{failures}."


def _about_others(verdicts: Mapping[str, str]) -> str:
    """Say how many of the cells that are not best are clearly below the best."""
    others = [verdict for verdict in verdicts.values() if verdict in (BELOW, UNCLEAR)]
    below = others.count(BELOW)
    if len(others) == 1:
        return f"The runner-up is {BELOW if below else UNCLEAR}."
    if not others:
        return ""
    count = {0: "none is", 1: "1 is"}.get(below, f"{below:,} are")
    return f"Of the {len(others):,} cells ranked behind, {count} clearly below."
