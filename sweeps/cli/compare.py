"""`pandemic compare`: agents play the same deals, and each pair's difference gets an interval."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from analysis.folder.names import COMPARISON
from analysis.render.summary_table import print_table, write_csv
from analysis.stats import paired, sequential
from analysis.stats.paired import Difference
from pandemic.errors import InputError
from pandemic.matches.match import Match
from pandemic.schema.params import build, convert
from sweeps.cli.words import UsageError
from sweeps.compare.question import SEQUENTIAL_GAMES, CompareOptions, Question
from sweeps.planning.overrides import command_line, is_override, split_words
from sweeps.planning.plan import Plan, plan
from sweeps.progress import counted, say
from sweeps.running.driver import Driver
from sweeps.running.dry_run import dry_run
from sweeps.running.steps import cell_names, check_column, collect, run_steps

MAX_PAIRS = 1000
GAMES_A_WORKER = 8
WIDEST_VARIANCE = 0.5  # Of one deal's difference in wins: two unrelated agents that each win half.

Pair = tuple[Match, Match]


@dataclass(frozen=True)
class Answer:
    pair: Pair
    means: tuple[float, float]
    found: Difference
    verdict: str
    needed: str


def main(words: list[str]) -> int:
    if not words:
        raise UsageError("name the agents, as in agent=mcts,heuristic_uct")
    sweep, question = _plan(words)
    pairs = _pairs(sweep.matches, question)
    for match in {match.agents[0].name: match for match in sweep.matches}.values():
        check_column(match, question.column)
    if question.sequential and sweep.options.games < _round_of(pairs):
        raise InputError(
            f"sequential=true plays whole rounds of the set-ups: give games={_round_of(pairs)} or more"
        )
    if sweep.options.dry_run:
        cells = _cells(pairs)  # Each plays the same deals, whatever count its grid gives it.
        dry_run(replace(sweep, matches=cells, seeds={cell.id: sweep.options.seeds for cell in cells}))
        if question.column == "won":
            games = paired.games_needed(
                question.difference, WIDEST_VARIANCE, question.alpha / len(pairs), question.power
            )
            print(
                f"A difference of {question.gap} shows {question.power:.0%} of the time with games={games},",
                end=" ",
            )
            print("if both agents win about half of their random deals. Other win rates need fewer.")
        return 0

    def work(driver: Driver) -> None:
        answers = (_sequential if question.sequential else _fixed)(
            driver, pairs, sweep.options.seeds, question
        )
        _report(sweep, question, answers)

    return run_steps(sweep, command_line("compare", words), work)


def _plan(words: list[str]) -> tuple[Plan, Question]:
    if is_override(words[0]):
        is_sequential = convert(bool, split_words(words).get("sequential", False), "sequential")
        games = SEQUENTIAL_GAMES if is_sequential else CompareOptions.games
        words = ["single", f"games={games}", "out=results/runs/compare", *words]
    keys = [field.name for field in fields(Question)]
    sweep = plan(words[0], words[1:], keys=keys)
    return sweep, build(Question, {key: value for key, value in sweep.config.values.items() if key in keys})


def _pairs(matches: Sequence[Match], question: Question) -> list[Pair]:
    """Only cells of one game setting meet the same deals. In each pair, the earlier cell comes first."""
    tables = defaultdict(list)
    for match in matches:
        tables[repr(match.setting.identity())].append(match)
    every = question.pairs == "all"
    count = sum(math.comb(len(cells), 2) if every else len(cells) - 1 for cells in tables.values())
    if not count:
        raise InputError(
            "compare needs two different agents in one game setting, as in agent=A,B or agent.K=1,3"
        )
    if count > MAX_PAIRS:
        raise InputError(f"{count:,} pairs are more than the limit of {MAX_PAIRS:,}; try pairs=first")
    return [
        pair
        for first, *others in tables.values()
        for pair in (combinations([first, *others], 2) if every else ((first, other) for other in others))
    ]


def _cells(pairs: Sequence[Pair]) -> list[Match]:
    return list({match.id: match for pair in pairs for match in pair}.values())


def _round_of(pairs: Sequence[Pair]) -> int:
    return math.lcm(*(len(first.setting.setup_names) for first, _ in pairs))


def _fixed(driver: Driver, pairs: Sequence[Pair], seeds: range, question: Question) -> list[Answer]:
    cells, alpha = _cells(pairs), question.alpha / len(pairs)
    driver.request(cells, seeds)
    say(f"{len(cells)} cells on {counted(len(seeds), 'deal')}: {driver.unfinished:,} games to play.")
    games = collect(driver, cells, seeds, question.column)
    answers = []
    for pair in pairs:
        first, second = (paired.numbers(games[match.id], question.column) for match in pair)
        setups = games[pair[0].id]["setup"].to_numpy()
        found = paired.estimate(second - first, setups, alpha)
        needed = _needed(second - first, setups, question, alpha)
        answers.append(Answer(pair, (first.mean(), second.mean()), found, _verdict(found, question), needed))
    return answers


def _sequential(driver: Driver, pairs: Sequence[Pair], seeds: range, question: Question) -> list[Answer]:
    """A pair is answered at its first look that settles it, whatever else is stored or under way."""
    alpha, answers, open_pairs, requested = question.alpha / len(pairs), {}, list(pairs), 0
    say(f"{len(_cells(pairs))} cells play until the answer is known, on at most {len(seeds):,} deals.")
    for deals in sequential.looks(len(seeds), _round_of(pairs)):
        cells = _cells(open_pairs)
        if deals > requested:  # A large cluster plays further ahead, so that its workers have enough to do.
            requested = max(deals, requested + GAMES_A_WORKER * driver.workers // len(cells))
            driver.request(cells, seeds[:requested])
        games = collect(driver, cells, seeds[:deals], "won")
        for pair in list(open_pairs):
            first, second = (paired.numbers(games[match.id], "won") for match in pair)
            found = sequential.estimate(second - first, question.difference, alpha)
            needed = _needed(second - first, None, question, alpha)
            answer = Answer(pair, (first.mean(), second.mean()), found, _verdict(found, question), needed)
            answers[pair[0].id, pair[1].id] = answer
            if sequential.is_settled(found, question.difference):
                open_pairs = [other for other in open_pairs if other is not pair]
        if not open_pairs:
            break
    return list(answers.values())


def _verdict(found: Difference, question: Question) -> str:
    if found.low > 0 or found.high < 0:
        return f"{'B' if found.low > 0 else 'A'} is {'better' if question.column == 'won' else 'higher'}"
    return f"within {question.gap}" if sequential.is_settled(found, question.difference) else "undecided"


def _needed(differences: np.ndarray, setups: np.ndarray | None, question: Question, alpha: float) -> str:
    """What it would take to show the question's difference, if the games varied as these did."""
    gap, power = question.difference, question.power
    if setups is not None and len(means := pd.Series(differences).groupby(setups).mean()) > 1:
        return counted(paired.setups_needed(gap, means.var(), alpha, power), "set-up")
    # Two agents cannot differ by `gap` in wins unless at least that share of the deals divides them.
    variance = max(differences.var(), gap * (1 - gap) if question.column == "won" else 0)
    return counted(paired.games_needed(gap, variance, alpha, power), "deal") if variance else "?"


def _report(sweep: Plan, question: Question, answers: Sequence[Answer]) -> None:
    names = cell_names(sweep)
    count, level = len(answers), f"{100 * (1 - question.alpha):g}%"
    rows: list[dict[str, Any]] = [
        {"A": names[answer.pair[0].id], "B": names[answer.pair[1].id]}
        | {"cell_A": answer.pair[0].id, "cell_B": answer.pair[1].id, "column": question.column}
        | {"mean_A": answer.means[0], "mean_B": answer.means[1]}
        | asdict(answer.found)
        | {"p": min(1, count * answer.found.p), "verdict": answer.verdict, "needed": answer.needed}
        for answer in answers
    ]
    mean = "{:.1%}".format if question.column == "won" else "{:.3f}".format
    title = "wins" if question.column == "won" else question.column
    figures = {
        "deals": [f"{row['games']:,}" for row in rows],
        f"A {title}": [mean(row["mean_A"]) for row in rows],
        f"B {title}": [mean(row["mean_B"]) for row in rows],
        "B - A": [question.amount(row["mean"]) for row in rows],
        f"{level} interval": [
            f"{question.amount(row['low'])} to {question.amount(row['high'])}" for row in rows
        ],
        "p": [f"{row['p']:.2g}" for row in rows],
        "verdict": [row["verdict"] for row in rows],
        "needed": [row["needed"] for row in rows],
    }
    table = pd.DataFrame(rows).rename(columns={"mean": "difference"}).rename_axis("pair")
    print_table(table[["A", "B"]], figures)
    print(f"\nneeded: what shows a true difference of {question.gap}, {question.power:.0%} of the time.")
    if count > 1:
        print(f"Intervals and p-values are corrected for {count} pairs: {level} confidence in all at once.")
    if _round_of([answer.pair for answer in answers]) > 1:
        scope = (
            "these set-ups only" if question.sequential else "set-ups like these: each counts as one cluster"
        )
        print(f"Intervals speak of {scope}.")
    if not question.sequential and any(answer.verdict == "undecided" for answer in answers):
        print(
            "To play on until the answer is known, use sequential=true: raising games gives false verdicts."
        )
    write_csv(table, sweep.out / COMPARISON)
    print(f"\nGames: {sweep.out / 'games'}\nTable: {sweep.out / 'comparison.csv'}")
