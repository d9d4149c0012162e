"""A comparison's table, on the terminal and as a CSV file."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from analysis.folder.names import COMPARISON, GAMES
from analysis.render.csv_file import write_csv
from analysis.render.summary_table import CPU_HEADING, decimal_places, milliseconds, print_table
from analysis.stats.comparison import Answer
from analysis.stats.start_up import left_out_note
from pandemic.schema.params import as_text
from sweeps.compare.costs import FAIR_RATIO
from sweeps.compare.pairs import Pairs
from sweeps.planning.plan import Plan
from sweeps.progress import counted, say
from sweeps.running.steps import cell_names

SIDE_BY_SIDE = 4  # Up to so many cells get a column each, and more get a row each.


def report(sweep: Plan, pairs: Pairs, answers: Sequence[Answer], metric_hash: str | None) -> None:
    names, question = cell_names(sweep), pairs.question
    count, level = len(answers), f"{100 * (1 - question.alpha):g}%"
    parameters = _differing_parameters(pairs)
    keys = list(parameters[pairs.cells[0].id])
    rows: list[dict[str, Any]] = [
        {"A": names[first.id], "B": names[second.id]}
        | {"cell_A": first.id, "cell_B": second.id, "column": question.column}
        | {"mean_A": answer.means[0], "mean_B": answer.means[1]}
        | asdict(answer.found)
        | {"p": min(1, count * answer.found.p), "verdict": answer.verdict}
        | {"needed": counted(*answer.needed) if answer.needed else "?"}
        | ({"metric_hash": metric_hash} if metric_hash else {})
        | {"cpu_seconds_A": answer.costs[0].seconds, "cpu_seconds_B": answer.costs[1].seconds}
        | {
            f"{key}_{side}": parameters[cell.id][key]
            for key in keys
            for side, cell in (("A", first), ("B", second))
        }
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
    _print_sides(names, parameters, pairs, answers)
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
    if question.matched:
        values = as_text(question.matched) if len(question.matched) > 1 else str(question.matched[0])
        again = shlex.quote(f"matched={values}")
        print(f"Costs were matched by {question.match_cost}. To repeat this in another folder, add {again}")
    print(f"\nGames: {sweep.out / GAMES}\nTable: {sweep.out / COMPARISON}", flush=True)
    if pairs.between == "agents":
        _warn_of_unequal_costs(rows, is_matched=bool(question.matched))


def _differing_parameters(pairs: Pairs) -> dict[str, dict[str, object]]:
    """Each cell's value of every parameter in which some pair differs. It is None if the cell lacks it."""
    cells = {cell.id: cell.parameters() for cell in pairs.cells}
    labels = {
        cell: {key: "null" if value is None else value for key, value in own.items()}
        for cell, own in cells.items()
    }
    differing = {key for a, b in pairs.pairs for key, _ in labels[a.id].items() ^ labels[b.id].items()}
    keys = dict.fromkeys(key for own in cells.values() for key in own if key in differing)
    return {cell: {key: own.get(key) for key in keys} for cell, own in labels.items()}


def _print_sides(
    names: Mapping[str, str],
    parameters: Mapping[str, Mapping[str, object]],
    pairs: Pairs,
    answers: Sequence[Answer],
) -> None:
    by_deals = sorted(zip(pairs.pairs, answers, strict=True), key=lambda item: item[1].found.games)
    costs = {  # A cell's last answer has the most games.
        cell.id: cost for pair, answer in by_deals for cell, cost in zip(pair, answer.costs, strict=True)
    }
    sides = pd.DataFrame(
        [{**own, CPU_HEADING: milliseconds(costs[cell].seconds)} for cell, own in parameters.items()],
        index=[names[cell] for cell in parameters],
        dtype=object,
    )
    sides = sides.T if len(sides) <= SIDE_BY_SIDE else sides
    print_table(sides.reset_index(names=""), {})
    if left_out := sum(cost.left_out for cost in costs.values()):
        print(left_out_note(left_out))
    print()


def _warn_of_unequal_costs(rows: Sequence[Mapping[str, Any]], *, is_matched: bool) -> None:
    unequal = [
        (row[f"cpu_seconds_{dear}"] / row[f"cpu_seconds_{cheap}"], row[dear], row[cheap])
        for row in rows
        for dear, cheap in ("AB", "BA")
        if row[f"cpu_seconds_{dear}"] > FAIR_RATIO * row[f"cpu_seconds_{cheap}"] > 0
    ]
    if unequal:
        ratio, dear, cheap = max(unequal)
        where = f" in {len(unequal):,} of {len(rows):,} pairs" if len(rows) > 1 else ""
        remedy = "" if is_matched else " To make them equal, name a budget, as in match_cost=agent.N."
        say(
            f"Warning: the costs differ by more than a quarter{where}: "
            f"{dear} took {ratio:,.2f} times the CPU time of {cheap}.{remedy}"
        )
