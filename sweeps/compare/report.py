"""A comparison's table, on the terminal and as a CSV file."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from analysis.folder.names import COMPARISON, GAMES
from analysis.render.csv_file import write_csv
from analysis.render.summary_table import decimal_places, print_table
from analysis.stats.comparison import Answer
from sweeps.compare.pairs import Pairs
from sweeps.planning.plan import Plan
from sweeps.progress import counted
from sweeps.running.steps import cell_names


def report(sweep: Plan, pairs: Pairs, answers: Sequence[Answer], metric_hash: str | None) -> None:
    names, question = cell_names(sweep), pairs.question
    count, level = len(answers), f"{100 * (1 - question.alpha):g}%"
    rows: list[dict[str, Any]] = [
        {"A": names[first.id], "B": names[second.id]}
        | {"cell_A": first.id, "cell_B": second.id, "column": question.column}
        | {"mean_A": answer.means[0], "mean_B": answer.means[1]}
        | asdict(answer.found)
        | {"p": min(1, count * answer.found.p), "verdict": answer.verdict}
        | {"needed": counted(*answer.needed) if answer.needed else "?"}
        | ({"metric_hash": metric_hash} if metric_hash else {})
        for (first, second), answer in zip(pairs.pairs, answers, strict=True)
    ]
    places = 3
    if metric_hash:  # A user's metric may be on any scale.
        places = max(places, decimal_places(mean for answer in answers for mean in answer.means))
    mean = "{:.1%}".format if question.column == "won" else f"{{:.{places}f}}".format
    amount = (lambda value: f"{100 * value:+.1f}") if question.column == "won" else f"{{:+.{places}f}}".format
    title = "wins" if question.column == "won" else question.column
    figures = {
        "deals": [f"{row['games']:,}" for row in rows],
        f"A {title}": [mean(row["mean_A"]) for row in rows],
        f"B {title}": [mean(row["mean_B"]) for row in rows],
        "B - A": [amount(row["mean"]) for row in rows],
        f"{level} interval": [f"{amount(row['low'])} to {amount(row['high'])}" for row in rows],
        "p": [f"{row['p']:.2g}" for row in rows],
        "verdict": [row["verdict"] for row in rows],
        "needed": [row["needed"] for row in rows],
    }
    table = pd.DataFrame(rows).rename(columns={"mean": "difference"}).rename_axis("pair")
    write_csv(table, sweep.out / COMPARISON)
    print_table(table[["A", "B"]], figures)
    chance = f"{question.power:.0%} of the time"
    print(f"\nneeded: with so many deals, a true difference of {pairs.criteria.gap} is found {chance}.")
    if count > 1:
        print(f"Intervals and p-values are corrected for {count} pairs: {level} confidence in all at once.")
    if pairs.round > 1:
        scope = (
            "these set-ups only" if question.sequential else "set-ups like these: each counts as one cluster"
        )
        print(f"Intervals speak of {scope}.")
    if not question.sequential and any(answer.verdict == "undecided" for answer in answers):
        if pairs.criteria.of_wins:
            print("To play on until the answer is known, use sequential=true.")
        print("Raising games again and again until a verdict appears gives false verdicts.")
    print(f"\nGames: {sweep.out / GAMES}\nTable: {sweep.out / COMPARISON}")
