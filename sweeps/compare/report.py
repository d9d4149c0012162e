"""Prints a comparison's table, and writes it as a CSV file."""

import math
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.progress import counted, say
from analysis.results.names import COMPARISON, GAMES
from analysis.stats.comparison import UNDECIDED, Answer
from analysis.stats.means import OVER_SETUPS
from analysis.stats.paired import Difference
from analysis.tables.csv_file import write_csv
from analysis.tables.mean_text import CPU_HEADING, decimal_places, milliseconds
from analysis.tables.terminal import print_table
from pandemic.schema.params import as_text
from pandemic.user.recording import PREFIX
from sweeps.compare.match_cost import FAIR_RATIO
from sweeps.compare.pairs import Pair, Pairs, Side
from sweeps.config.plan import Plan

SIDE_BY_SIDE = 4  # Up to this many sides get a column each, and more get a row each.
_AS_PLAYED = ("low_as_played", "high_as_played")
_NO_NUMBER = "-"

Parameters = Mapping[Side, Mapping[str, object]]


def report(sweep: Plan, pairs: Pairs, answers: Sequence[Answer], metric_hash: str | None) -> None:
    """Print a comparison's table and notes, and write the table as a CSV file."""
    parameters = _differing_parameters(pairs)
    rows = [
        _row(pairs, pair, answer, parameters, metric_hash)
        for pair, answer in zip(pairs.pairs, answers, strict=True)
    ]
    table = pd.DataFrame(rows).rename_axis("pair")
    write_csv(table, sweep.out / COMPARISON)
    _print_sides(parameters, pairs, answers)
    print_table(table[["A", "B"]], _figures(pairs, answers, rows, is_metric=bool(metric_hash)))
    print("", *_notes(pairs, answers), sep="\n")
    print(f"\nGames: {sweep.out / GAMES}\nTable: {sweep.out / COMPARISON}", flush=True)
    if pairs.between == "agents":
        _warn_of_unequal_costs(rows, is_matched=bool(pairs.question.matched))


def _row(
    pairs: Pairs, pair: Pair, answer: Answer, parameters: Parameters, metric_hash: str | None
) -> dict[str, Any]:
    """Return a pair's row of the CSV file. `low`, `high` and `p` are those that the verdict rests on."""

    def of_both(name: str, values: Sequence[object]) -> dict[str, object]:
        return dict(zip((f"{name}_A", f"{name}_B"), values, strict=True))

    found, unit = answer.found, pairs.question.unit
    others = {
        name: bound
        for other, one in answer.intervals.items()
        if other != unit
        for name, bound in zip(OVER_SETUPS if other else _AS_PLAYED, (one.low, one.high), strict=True)
    }
    row = (
        {"A": pair[0].name, "B": pair[1].name}
        | of_both("cell", [" ".join(cell.id for cell in side.cells.values()) for side in pair])
        | {"column": pairs.question.column}
        | of_both("mean", [side.mean for side in answer.sides])
        | {"games": answer.deals, "failed": found.failed}
        | of_both("failed", [side.failed for side in answer.sides])
        | {"difference": found.mean, "low": found.low, "high": found.high}
        | {"p": np.minimum(1, len(pairs.pairs) * found.p), "verdict": answer.verdict, "unit": unit}
        | others
        | {"needed": _needed(answer.needed, unit)}
        | ({"metric_hash": metric_hash} if metric_hash else {})
        | of_both("cpu_seconds", [side.cpu_seconds for side in answer.sides])
    )
    if answer.as_played:
        row |= of_both("wins_with_luck", answer.as_played.win_rates)
        row["variance_ratio"] = answer.as_played.variance_ratio
    for key in parameters[pair[0]]:
        row |= of_both(key, [parameters[side][key] for side in pair])
    return row


def _needed(count: int | None, unit: str | None) -> str:
    """Write the column `needed`, as in "690 deals"."""
    if count is None:
        return "?"
    noun = {None: "deal", "setup": "set-up"}.get(unit, "unit")
    return counted(count, noun) if count < 10**9 else f"{count:.1e} {noun}s"


def _figures(
    pairs: Pairs, answers: Sequence[Answer], rows: Sequence[Mapping[str, Any]], *, is_metric: bool
) -> dict[str, list[str]]:
    """Return the columns of the printed table by their headings."""
    question = pairs.question
    mean, amount = _formats(question.column, answers, is_metric=is_metric)

    def interval(found: Difference | None) -> str:
        if found is None or (math.isinf(found.low) and math.isinf(found.high)) or math.isnan(found.low):
            return _NO_NUMBER
        return f"{amount(found.low)} to {amount(found.high)}"

    title = "wins" if question.column == "won" else question.column
    figures = {"deals": [f"{answer.deals:,}" for answer in answers]}
    if any(row["failed"] for row in rows):
        figures |= {f"{side} failed": [f"{row[f'failed_{side}']:,}" for row in rows] for side in "AB"}
    figures |= {f"{side} {title}": [mean(row[f"mean_{side}"]) for row in rows] for side in "AB"}
    figures["B - A"] = [amount(row["difference"]) for row in rows]
    for unit in _units(answers):
        figures[_interval_heading(unit, question.alpha)] = [
            interval(one.intervals.get(unit)) for one in answers
        ]
    figures["p"] = [_NO_NUMBER if math.isnan(row["p"]) else f"{row['p']:.2g}" for row in rows]
    return figures | {key: [row[key] for row in rows] for key in ("verdict", "needed")}


def _formats(
    column: str, answers: Sequence[Answer], *, is_metric: bool
) -> tuple[Callable[[float], str], Callable[[float], str]]:
    """Return two functions that format a mean and a difference. A metric or record may be on any scale."""
    means = [side.mean for answer in answers for side in answer.sides]
    places = max(3, decimal_places(means)) if is_metric or column.startswith(PREFIX) else 3
    style = ".4g" if places > 9 or any(abs(mean) >= 1e12 for mean in means) else f".{places}f"

    def mean(value: float) -> str:
        return _NO_NUMBER if math.isnan(value) else format(value, ".1%" if column == "won" else style)

    def amount(value: float) -> str:
        if math.isnan(value):
            return _NO_NUMBER
        return f"{100 * value:+.1f}" if column == "won" else f"{value:+{style}}"

    return mean, amount


def _units(answers: Sequence[Answer]) -> list[str | None]:
    """List the units that any answer has an interval over. None stands for the set-ups that were played."""
    return list(dict.fromkeys(unit for answer in answers for unit in answer.intervals))


def _interval_heading(unit: str | None, alpha: float) -> str:
    if unit is None:
        return f"{100 * (1 - alpha):g}% interval"
    return "over set-ups" if unit == "setup" else f"over {unit}"


def _notes(pairs: Pairs, answers: Sequence[Answer]) -> list[str]:
    """Return the sentences under the table, which say how to read it and what to do next."""
    question, units = pairs.question, _units(answers)
    gap, chance = pairs.criteria.gap, f"{question.power:.0%} of the time"
    things = {None: "deals", "setup": "set-ups"}.get(question.unit, f"values of {question.unit}")
    notes = [f"needed: with so many {things}, a true difference of {gap} is found {chance}."]
    if len(answers) > 1:
        level = f"{100 * (1 - question.alpha):g}%"
        count = counted(len(answers), "pair")
        notes.append(f"Intervals and p-values are corrected for {count}: {level} confidence in all at once.")
    if question.without_luck:
        notes.append(_about_luck(answers))
    if len(units) > 1:
        notes += _scopes(units, question.unit, question.alpha)
    if any(answer.found.failed for answer in answers):
        notes.append(
            f"A failed game has no {question.column}, so its side has no mean."
            if any(math.isnan(answer.found.mean) for answer in answers)
            else "A failed game earns nothing. The intervals and verdicts hold however it would have ended."
        )
    if any(math.isinf(answer.found.low) and not answer.found.failed for answer in answers):
        notes.append("Where the difference never varies, there is no spread to make an interval from.")
    is_open = any(answer.verdict == UNDECIDED and not answer.found.failed for answer in answers)
    if is_open and not question.sequential:
        if pairs.criteria.of_wins and not question.unit and not question.without_luck:
            notes.append("To play on until the answer is known, use sequential=true.")
        notes.append("Raising games again and again until a verdict appears gives false verdicts.")
    if question.matched:
        values = as_text(question.matched) if len(question.matched) > 1 else str(question.matched[0])
        again = shlex.quote(f"matched={values}")
        notes.append(
            f"Costs were matched by {question.match_cost}. To repeat this in another folder, add {again}"
        )
    return notes


def _about_luck(answers: Sequence[Answer]) -> str:
    """Say that the luck was taken out and what that gained, or why it was not."""
    played = [answer.as_played for answer in answers if answer.as_played]
    if not played:
        return "The luck of the cards was left in, because a game failed."
    note = "The luck of the cards is taken out of the wins."
    if len(played) == 1:
        note += " As played, A won {:.1%} and B {:.1%}.".format(*played[0].win_rates)
    if ratios := sorted(one.variance_ratio for one in played if not math.isnan(one.variance_ratio)):
        span = " to ".join(dict.fromkeys(f"{ratio:.2f}" for ratio in (ratios[0], ratios[-1])))
        note += f" Taking it out divided the variance of B - A by {span}."
    return note


def _scopes(units: Sequence[str | None], chosen: str | None, alpha: float) -> list[str]:
    """Say what each interval describes, and which of them the verdict rests on."""
    things = {unit: "set-ups" if unit == "setup" else f"values of {unit}" for unit in units if unit}
    scopes: dict[str | None, str] = {None: f"the {' and '.join(things.values())} that were played"}
    scopes |= {unit: f"other {name} like these" for unit, name in things.items()}
    return [
        f"{_interval_heading(unit, alpha)}: describes {scope}."
        + " The verdict and p rest on it." * (unit == chosen)
        for unit, scope in scopes.items()
    ]


def _differing_parameters(pairs: Pairs) -> dict[Side, dict[str, object]]:
    """Return each side's value, or None, of every parameter in which some pair differs."""
    labels = {
        side: side.parameters() for side in dict.fromkeys(side for pair in pairs.pairs for side in pair)
    }
    differing = {key for a, b in pairs.pairs for key, _ in labels[a].items() ^ labels[b].items()}
    keys = dict.fromkeys(key for own in labels.values() for key in own if key in differing)
    return {side: {key: own.get(key) for key in keys} for side, own in labels.items()}


def _print_sides(parameters: Parameters, pairs: Pairs, answers: Sequence[Answer]) -> None:
    """Print the parameters in which the sides differ, and each side's CPU time for a game."""
    by_deals = sorted(zip(pairs.pairs, answers, strict=True), key=lambda item: item[1].deals)
    costs = {  # A side's last answer has the most games.
        side: milliseconds(own.cpu_seconds) or _NO_NUMBER
        for pair, answer in by_deals
        for side, own in zip(pair, answer.sides, strict=True)
    }
    sides = pd.DataFrame(
        [{**own, CPU_HEADING: costs[side]} for side, own in parameters.items()],
        index=[side.name for side in parameters],
        dtype=object,
    )
    sides = sides.T if len(sides) <= SIDE_BY_SIDE else sides
    print_table(sides.reset_index(names=""), {})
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
        remedy = "" if is_matched else " If an agent has a budget, match_cost=agent.NAME makes them equal."
        say(
            f"Warning: the costs differ by more than a quarter{where}: "
            f"{dear} took {ratio:,.2f} times the CPU time of {cheap}.{remedy}"
        )
