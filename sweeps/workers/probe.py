"""Plays a few games of each cell and throws them away, to estimate how long a run would take by the clock."""

import random
import statistics
import time
import timeit
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pyarrow as pa

from analysis.cells.labels import one_line
from analysis.cores import usable_cores
from analysis.progress import say
from analysis.results.parquet import encoded
from pandemic.agents.common.random_agent import Random
from pandemic.agents.user import any_async
from pandemic.matches.log_columns import record_sums
from pandemic.matches.match import Match
from pandemic.matches.retrying import Decision, Waits
from pandemic.user.recording import PREFIX
from sweeps import import_seconds
from sweeps.config.run_options import RunOptions
from sweeps.workers.batch import Batch, Part, Played
from sweeps.workers.changes.reasking import ASKING_SECONDS
from sweeps.workers.compiling import compile_matches
from sweeps.workers.executors.ray_session import cluster_address
from sweeps.workers.jobs import Workers, warmed_up
from sweeps.workers.paid_sample import Sample, Sampled
from sweeps.workers.retries import FIRST_WAIT_SECONDS, JobFailed
from sweeps.workers.worker import Result, WarmUp, kind_of, unpack

PROBE_SECONDS = 20  # For all cells together.
CELL_SECONDS = 0.2
FEWEST_GAMES = 5  # Of each cell, if its share of the time allows it. One game says little about the mean.
MOST_CELLS = 1000
PAID_DECISIONS = 200  # For all cells together whose agents may pay for each answer.
_FEWEST_PAID = 5  # Of each such cell that is reached.
_ANSWER_SECONDS = 120  # For the answer that such an agent is giving when its cell's time is up.
_RANDOM_GAMES = 200  # They tell how long a game is, if none of the agent's own has ended.
_LEAST_WAIT_SECONDS = 0.1  # Of a game.
_MANY_ROWS = 5000  # Fewer games in a probe are too slow for their storing to matter, or too few.
# What a probe does not time, in multiples of a worker's imports, which follow the machine and its load.
_EVERY_RUN = 3.0  # Starting the command, and writing its report.
_STARTING_RAY = 5.0
_EACH_CELL = 0.0008  # Planning, storing and reporting it.
# The same in multiples of the time in which a game's row is encoded.
_STORING = 1.5  # The driver also adds the parameters, and reads the rows again for the report.
_SENDING = 0.75  # A worker makes the table, and sends it.


class Cost(NamedTuple):
    """The mean seconds of a cell's games."""

    seconds: float  # By the clock.
    cpu_seconds: float  # Less than that if an agent waits, as for a server's answer.
    is_more: bool = False  # These are lower bounds, as when no game ended within the time.
    sums: Mapping[str, float] = {}  # The mean of each number that the agents record, by its column.
    at_once: int = 1  # So many of the games share a worker.
    may_pay: bool = False

    def in_run(self, match: Match, options: RunOptions) -> "Cost":
        """Return the cost with what a run of these options would do for this cell."""
        at_once = options.concurrency if any_async(match.agents) else 1
        return self._replace(at_once=at_once, may_pay=may_pay(match))

    @property
    def is_waiting(self) -> bool:
        """Tell whether the games wait for something, and not just for a busy machine's core."""
        return self.may_pay or self.seconds > max(10 * self.cpu_seconds, _LEAST_WAIT_SECONDS)


Work = Sequence[tuple[float, Cost]]  # For each cell, the number of games to play, and their cost.


@dataclass
class Probed:
    """What a probe has measured."""

    costs: dict[str, Cost] = field(default_factory=dict)  # Of the reached cells that did not fail.
    start_up: float = 1  # The seconds of a worker's imports. It is a guess if no cell was probed.
    loading: float = 0  # The seconds in which a worker then loads the slowest agent, with its libraries.
    encoding: float = 0  # The seconds in which a game's rows are encoded for Parquet.
    has_python: bool = False  # Whether any agent is written in Python.
    paid_decisions: int = 0  # Those that agents made which may pay for each.
    paid_games: int = 0  # The whole games among those decisions.
    guessed_lengths: int = 0  # The cells in which no game ended.

    def clock_seconds(self, options: RunOptions, work: Work) -> float:
        """Estimate how long `worker_count(options)` workers need, from the command's start to its report."""
        overhead = self.start_up * (_EVERY_RUN + _EACH_CELL * len(work))
        if not (games := sum(count for count, _ in work)):
            return overhead
        workers = min(worker_count(options) or 1, max(games, 1))
        cores = workers if cluster_address(options.address) else usable_cores()
        storing, sending = games * self.encoding * _STORING, games * self.encoding * _SENDING
        playing = sending + sum(count * cost.seconds / cost.at_once for count, cost in work)
        computing = sending + sum(count * cost.cpu_seconds for count, cost in work)
        longest = max(cost.seconds for count, cost in work if count)
        seconds = max(playing / workers, (computing + storing) / cores, storing, longest)
        # Of many games that begin together, the last ends about one mean game after the rest.
        seconds += max((cost.seconds for count, cost in work if min(count, cost.at_once) > 1), default=0)
        rounds = max(workers / cores, 1)  # In which the workers start.
        seconds += self.loading * rounds
        if options.executor == "ray":
            seconds += self.start_up * (_STARTING_RAY + rounds)
        if self.has_python:  # Two more processes load the agent: to read its parameters, and to check it.
            seconds += 2 * (self.start_up + self.loading) + min(playing, ASKING_SECONDS)
        return seconds + overhead


def worker_count(options: RunOptions) -> int | None:
    """Return how many workers a run has at most, or None if that is up to a cluster."""
    if options.executor == "serial":
        return 1
    return options.workers or (None if cluster_address(options.address) else usable_cores())


def may_pay(match: Match) -> bool:
    """Tell whether an agent of the cell looks like one that asks a server: async, or not repeatable."""
    return any_async(match.agents) or not all(agent.repeatable for agent in match.agents)


def probe(matches: Sequence[Match], seeds: Mapping[str, range], options: RunOptions) -> Probed:
    """Play the first of each cell's seeds in one process, until `PROBE_SECONDS` have passed.

    The cells go in random order, so that those which are reached stand for the rest. Agents that
    may pay make only `PAID_DECISIONS` in all.
    """
    probed = Probed()
    if not matches:
        return probed
    compile_matches(matches)
    say(f"Probing with about {PROBE_SECONDS} s of games at most.")
    sample = random.Random(0).sample(matches, min(len(matches), MOST_CELLS))
    if paying := sum(map(may_pay, sample)):
        say(f"An agent may pay for each answer, so the probe asks for at most {PAID_DECISIONS} decisions.")
    limit = min(options.time_limit, PROBE_SECONDS)
    alone = replace(options, executor="serial", address=None, retries=0, time_limit=limit)
    with Workers(alone) as workers:
        prober = _Prober(workers, alone)
        probed.start_up = prober.start_up(sample[0])
        for match in sample:
            if prober.spent > PROBE_SECONDS:
                break
            own, share = seeds[match.id], PROBE_SECONDS / len(sample)
            if not may_pay(match):
                cost = prober.cost(match, own, share)
            elif left := PAID_DECISIONS - probed.paid_decisions:
                most = min(max(PAID_DECISIONS // paying, _FEWEST_PAID), left)
                cost = _paid_cost(match, prober.sample(match, own, share, most, options), probed)
            else:
                continue
            if cost:
                probed.costs[match.id] = cost.in_run(match, options)
    probed.loading, probed.encoding = prober.loading, _encoding_seconds_of_a_game(prober.batches)
    return probed


def _paid_cost(match: Match, sampled: Sampled, probed: Probed) -> Cost | None:
    """Scale a sample's decisions up to a game, and count them in `probed`. Return None if it has none."""
    if sampled.fault:
        say(f"cell {match.id}: {one_line(sampled.fault.splitlines()[-1])}")
    if not (made := sum(map(len, sampled.games))):
        return None
    probed.paid_decisions += made
    probed.paid_games += sampled.finished
    probed.guessed_lengths += not sampled.finished
    if sampled.finished:
        length = statistics.fmean(map(len, sampled.games[: sampled.finished]))
    else:
        length = likely_length(made, random_lengths(match))
    return scaled_cost(sampled.games, length)


def random_lengths(match: Match) -> list[int]:
    """Return the numbers of decisions of some games of random play in the cell's setting."""
    games = Match(match.setting, (Random(),)).courses(range(_RANDOM_GAMES))
    return [len(game["actions"]) for game in games]


def likely_length(made: int, lengths: Sequence[int]) -> float:
    """Guess an unfinished game's length: the mean of those `lengths` that exceed its decisions so far."""
    return statistics.fmean([length for length in lengths if length > made] or [made + 1])


def scaled_cost(games: Sequence[Sequence[Decision]], length: float) -> Cost:
    """Return the cost of a game of `length` decisions that are like the first decisions of these games."""
    scale = length / sum(map(len, games))
    sums = record_sums(decision["records"] for game in games for decision in game)
    return Cost(
        sum(game[-1]["game_seconds"] for game in games) * scale,
        sum(game[-1]["game_cpu_seconds"] for game in games) * scale,
        sums={name: total * scale for name, total in sums.items()},
    )


def mean_sums(games: pa.Table) -> dict[str, float]:
    """Return the mean over some games of each number that their agents recorded, by its column."""
    names = [name for name in games.column_names if name.startswith(PREFIX)]
    return {name: float(games[name].fill_null(0).to_numpy().mean()) for name in names}


class _ImportTime:
    """A request that a worker tells how long its imports took."""

    seconds, time_limit = 0.0, 1.0

    def run(self) -> Result:
        return Result(1, import_seconds["sweeps.workers.worker"])


class _Prober:
    """Measures one cell after another on a single worker."""

    def __init__(self, workers: Workers, options: RunOptions) -> None:
        self.spent = self.loading = 0.0
        self.batches: list[Played] = []
        self._workers, self._options = workers, options
        self._warm_ups: dict[str, WarmUp] = {}

    def start_up(self, match: Match) -> float:
        """Start the worker, and return the seconds that its imports took."""
        ((_, result),) = self._workers.run([_ImportTime()], self._warm_up(match))
        return result.seconds

    def cost(self, match: Match, seeds: range, share: float) -> Cost | None:
        """Measure a cell, in up to `share` seconds for its first games. Return None if it fails."""
        first = self._play(match, seeds[: self._options.batch], CELL_SECONDS)
        if not isinstance(first, Played) or not first.count:
            if first.hung and not (isinstance(first, Played) and first.starting):
                return Cost(self._options.time_limit, self._options.time_limit, is_more=True)
            say(f"cell {match.id}: {one_line(first.fault.splitlines()[-1])}")
            return None
        batches = [first]
        more, left = seeds[first.count : FEWEST_GAMES], share - first.seconds * (1 + 1 / first.count)
        if more and left > 0 and not first.fault:
            second = self._play(match, more, left)
            if isinstance(second, Played) and second.count:
                batches.append(second)
        self.batches += batches
        count, seconds = sum(one.count for one in batches), sum(one.seconds for one in batches)
        if all(agent.compiled for agent in match.agents):
            return Cost(seconds / count, seconds / count)
        games = pa.concat_tables([unpack(one.games) for one in batches], promote_options="permissive")
        cpu_seconds = float(games["cpu_seconds"].to_numpy().sum())
        return Cost(seconds / count, min(cpu_seconds, seconds) / count, sums=mean_sums(games))

    def sample(self, match: Match, seeds: range, seconds: float, most: int, run: RunOptions) -> Sampled:
        """Have a cell's agents make at most so many decisions, in about `seconds`, with the run's retries."""
        part = Part(match, seeds[:most], repeats=False)  # So that an error costs no move a second time.
        limit, waits = min(run.time_limit, seconds + _ANSWER_SECONDS), Waits(FIRST_WAIT_SECONDS)
        work = Sample(Batch([part], seconds, False, limit, run.retries, waits), most)
        started = time.monotonic()
        try:
            ((_, sampled),) = self._workers.run([work], self._warm_up(match))
        except JobFailed as failure:
            sampled = Sampled(fault=failure.result.fault)
        assert isinstance(sampled, Sampled)
        taken, playing = time.monotonic() - started, sum(game[-1]["game_seconds"] for game in sampled.games)
        if sampled.fault:
            self.spent += taken
        else:
            self.spent += playing
            self.loading = max(self.loading, taken - playing)
        return sampled

    def _play(self, match: Match, seeds: range, seconds: float) -> Result:
        batch = Batch([Part(match, seeds)], seconds, self._options.trace, self._options.time_limit)
        started = time.monotonic()
        try:
            ((_, result),) = self._workers.run([batch], self._warm_up(match))
        except JobFailed as failure:
            result = failure.result
        taken = time.monotonic() - started
        if result.fault:
            self.spent += taken
        else:
            self.spent += result.seconds
            self.loading = max(self.loading, taken - result.seconds)
        return result

    def _warm_up(self, match: Match) -> WarmUp:
        if (kind := kind_of(match)) not in self._warm_ups:
            self._warm_ups[kind] = warmed_up(match)
        return self._warm_ups[kind]


def _encoding_seconds_of_a_game(batches: Sequence[Played]) -> float:
    """Encode the first of the probe's rows as a result folder does, and return the seconds for each game."""
    games, decisions, count = [], [], 0
    for played in batches:
        if count < 2 * _MANY_ROWS:
            count += played.count
            games.append(unpack(played.games))
            decisions += [unpack(played.decisions)] if played.decisions else []
    if count < _MANY_ROWS:
        return 0
    return sum(_encoding_seconds(tables) for tables in (games, decisions) if tables) / count


def _encoding_seconds(tables: list[pa.Table]) -> float:
    rows = pa.concat_tables(tables, promote_options="permissive").combine_chunks()
    return min(timeit.repeat(lambda: encoded(rows), number=1, repeat=2))  # The first call also warms up.
