"""`dry_run=true`: the cells, what is stored, and what the rest would cost. The result folder is only read."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from analysis.pages.sweep_report import seconds_for_replays
from analysis.progress import core_hours, counted, duration
from analysis.results.catalogue import read_catalogue
from analysis.results.columns import concatenate
from analysis.results.datasets import within
from analysis.results.folder import ResultFolder
from analysis.results.names import FAILED, GAMES
from analysis.results.overtaking import unfinished_games
from analysis.results.reading import scan_folder
from analysis.stats.summary import TALLIED_COLUMNS, label_columns, summary_of, totals_of
from analysis.tables.terminal import print_table
from pandemic.matches.match import Match
from pandemic.matches.retrying import Decision
from pandemic.user.recording import NUMBER, PREFIX
from sweeps.config.plan import Plan
from sweeps.workers.probe import (
    CELL_SECONDS,
    Cost,
    Probed,
    Work,
    likely_length,
    may_pay,
    probe,
    random_lengths,
    scaled_cost,
    worker_count,
)

# In quicker games, making the rows takes much of the time, which the stored `cpu_seconds` leave out.
_SLOW_SECONDS = CELL_SECONDS / 20

Begun = dict[str, list[list[Decision]]]  # For each cell, the decisions of each of its unfinished games.


def dry_run(sweep: Plan) -> None:
    """Print each cell's stored and missing games, and an estimate of the time and the records of the rest."""
    folder = sweep.stored()
    games = _stored_games(sweep, folder, TALLIED_COLUMNS)
    summary = summary_of({match.id: match.parameters() for match in sweep.matches}, totals_of(games))
    stored = summary["games"] - summary["failed"]  # A run tries the failed games again.
    left = [len(sweep.seeds[cell]) for cell in summary.index] - stored
    costs, begun = _stored_costs(sweep, folder, summary["cpu_seconds"].dropna()), _begun(sweep, folder)
    for match in sweep.matches:
        if match.id in begun:
            costs[match.id] = _with_begun(match, costs.get(match.id), stored[match.id], begun[match.id])
    playing = [match for match in sweep.matches if left[match.id]]
    unknown = [match for match in playing if _needs_probe(match, costs.get(match.id))]
    probed = replace(probe(unknown, sweep.seeds, sweep.options), has_python=any(map(_has_python, playing)))
    costs |= probed.costs
    figures = {
        "stored": [f"{number:,}" for number in stored],
        "to play": [f"{number:,}" for number in left],
        "s/game": [_as_text(costs.get(cell)) for cell in summary.index],
    }
    print_table(summary[label_columns(summary)], figures)
    print(f"\n{counted(len(summary), 'cell')}: {stored.sum():,} games stored in {sweep.out},", end=" ")
    print(f"{left.sum():,} to play.")
    if not costs:
        print("No estimate: the probe's games failed.")
        return
    work = _work(sweep, left.to_dict(), begun, costs)
    print(f"Estimate: {_about(work)} {_estimate(sweep, probed, work)}.")
    if unmeasured := len(summary) - len(costs):
        print(f"The probe did not measure {counted(unmeasured, 'cell')}, counted as average ones.")
    print_bill(work, probed)


def _stored_games(sweep: Plan, folder: ResultFolder, columns: Sequence[str]) -> Iterator[pa.Table]:
    """Yield all of the sweep's games that have ended, in parts."""
    if folder.has_cells():
        for rows in scan_folder(folder, GAMES, columns):
            yield within(rows, sweep.seeds)


def _begun(sweep: Plan, folder: ResultFolder) -> Begun:
    begun: Begun = {}
    for (cell, _), decisions in unfinished_games(folder, sweep.seeds).items():
        begun.setdefault(cell, []).append([decisions[number] for number in sorted(decisions)])
    return begun


def _with_begun(match: Match, finished: Cost | None, count: int, begun: Sequence[list[Decision]]) -> Cost:
    """Return a cell's cost from its `count` finished games and its unfinished ones.

    The finished games alone would be the short ones. The others are taken to go on as in random play, which
    makes the cost a lower bound.
    """
    lengths = random_lengths(match)
    cost = scaled_cost(begun, statistics.fmean(likely_length(len(game), lengths) for game in begun))
    if finished:
        cost = _average([finished, cost], [count, len(begun)])
    return cost._replace(is_more=True)


def _work(sweep: Plan, left: Mapping[str, int], begun: Begun, costs: Mapping[str, Cost]) -> Work:
    """Return each cell's games to play, less the saved parts of those under way, with their cost."""
    of_python = [costs[match.id] for match in sweep.matches if match.id in costs and _has_python(match)]
    average, sums = _average(list(costs.values())), _average(of_python).sums if of_python else {}
    work = []
    for match in sweep.matches:
        cost = costs.get(match.id) or average._replace(sums=sums if _has_python(match) else {})
        is_asked_again = all(agent.repeatable for agent in match.agents)
        saved = [] if is_asked_again else begun.get(match.id, [])
        spent = sum(game[-1]["game_seconds"] for game in saved) / cost.seconds if saved else 0
        work.append((max(left[match.id] - spent, left[match.id] / 10), cost.in_run(match, sweep.options)))
    return work


def _average(costs: Sequence[Cost], weights: Sequence[int] | None = None) -> Cost:
    names = {name for cost in costs for name in cost.sums}
    return Cost(
        statistics.fmean([cost.seconds for cost in costs], weights),
        statistics.fmean([cost.cpu_seconds for cost in costs], weights),
        sums={name: statistics.fmean([cost.sums.get(name, 0) for cost in costs], weights) for name in names},
    )


def print_bill(work: Work, probed: Probed) -> None:
    """Print how long the games would wait in all, their records' sums, and what the probe has paid for."""
    about = _about(work)
    waiting = sum(games * (cost.seconds - cost.cpu_seconds) for games, cost in work if cost.is_waiting)
    if waiting >= 1:
        at_once = counted(max(cost.at_once for _, cost in work), "game")
        print(f"Waiting: {about} {duration(waiting)} in all. A worker plays {at_once} at a time.")
    for name in sorted({name for games, cost in work if games for name in cost.sums}):
        total = sum(games * cost.sums.get(name, 0) for games, cost in work)
        print(f"Sum of {name}: {about} {float(f'{total:.3g}'):,.12g}")
    if probed.paid_decisions:
        whole = counted(probed.paid_games, "whole game")
        print(f"The probe asked for {counted(probed.paid_decisions, 'decision')}, with {whole} among them.")
    if probed.guessed_lengths:
        print(
            f"No game ended in {counted(probed.guessed_lengths, 'cell')}, so the games there count as long "
            "as those of random play. A good player's games are more than twice as long."
        )


def _about(work: Work) -> str:
    """Return the word before an estimate, which tells whether it is only a lower bound."""
    return "more than" if any(games and cost.is_more for games, cost in work) else "about"


def _stored_costs(sweep: Plan, folder: ResultFolder, cpu_seconds: pd.Series) -> dict[str, Cost]:
    """Return the cost of each cell that has stored games, whose mean `cpu_seconds` is given by cell.

    Games of earlier releases have no `wall_seconds`, so their cost is a lower bound for a Python agent.
    """
    matches = [match for match in sweep.matches if match.id in cpu_seconds.index]
    means, costs = _stored_means(sweep, folder) if any(map(_has_python, matches)) else {}, {}
    for match in matches:
        cpu, sums = cpu_seconds[match.id], means.get(match.id, {})
        clock = sums.pop("wall_seconds", None)
        if _has_python(match):
            costs[match.id] = Cost(max(cpu, clock or 0), cpu, clock is None, sums)
        else:
            costs[match.id] = Cost(cpu, cpu)
    return costs


def _stored_means(sweep: Plan, folder: ResultFolder) -> dict[str, dict[str, float]]:
    """Return for each cell the means over its finished games of `wall_seconds` and each recorded number."""
    entries = read_catalogue(folder, ()).values()
    kinds = (pair for entry in entries for pair in entry.get("records", {}).items())
    names = ["wall_seconds", *sorted({PREFIX + name for name, kind in kinds if kind == NUMBER})]
    games = concatenate(list(_stored_games(sweep, folder, ["outcome", *names]))).to_pandas()
    finished = games[games["outcome"] != FAILED]
    means = finished.groupby("cell", observed=True)[games.columns.intersection(names)].mean()
    return {str(cell): own.dropna().to_dict() for cell, own in means.iterrows()}


def _needs_probe(match: Match, stored: Cost | None) -> bool:
    """Tell whether a cell has no stored games, or only games that are known to be very quick.

    No other cell is played, since its agent may pay for each answer.
    """
    return stored is None or (stored.seconds < _SLOW_SECONDS and not stored.is_more and not may_pay(match))


def _has_python(match: Match) -> bool:
    return not all(agent.compiled for agent in match.agents)


def _as_text(cost: Cost | None) -> str:
    return "?" if cost is None else f"{'>' if cost.is_more else ''}{cost.seconds:.2g}"


def _estimate(sweep: Plan, probed: Probed, work: Work) -> str:
    """Put into words how long the run would take by the clock, and how much CPU time its games need."""
    cpu_time = core_hours(sum(games * cost.cpu_seconds for games, cost in work))
    if (workers := worker_count(sweep.options)) is None:
        return f"{cpu_time}. For the time by the clock, give the cluster's size as workers="
    seconds = probed.clock_seconds(sweep.options, work)
    seconds += seconds_for_replays([cost.cpu_seconds for _, cost in work])
    return f"{duration(seconds)} by the clock with {counted(workers, 'worker')}, and {cpu_time} of play"
