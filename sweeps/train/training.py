"""Plays and learns round by round, and saves after each."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import Any

from analysis.progress import counted, duration, say
from analysis.results.buckets.mirror import Uploads
from analysis.results.folder import ResultFolder, local_file
from analysis.results.launches import new_launch, record_launch
from analysis.results.locking import locked
from analysis.results.names import CHECKPOINT, CURVE, CURVE_FIGURE, DAMAGED, ROUNDS, WEIGHTS
from analysis.results.records import replacing
from analysis.results.upgrade.checkpoints import WEIGHTS_AHEAD
from pandemic.agents.champion.self_play import Style
from pandemic.agents.heuristics.catalogue import BESIDE_PARTNERS, LEARNED
from pandemic.agents.learned.learner import Learner
from pandemic.agents.learned.weights import (
    Weights,
    pack_weights,
    random_network,
    read_weights,
    shipped_weights,
)
from pandemic.errors import InputError
from pandemic.upgrade import BASE_WEIGHTS
from sweeps.config.run_options import RunOptions
from sweeps.train.checkpoint import Checkpoint, read_checkpoint, refusal
from sweeps.train.course import Course, Stage
from sweeps.train.curve import write_curve
from sweeps.train.rounds import Deals, Round, Rounds
from sweeps.workers.jobs import Workers
from sweeps.workers.signals import stopped


def train(course: Course, options: RunOptions, command: str) -> int:
    """Run or resume a course of training, and return the exit status.

    `command` is the command line that resumes it.
    """
    out, status = ResultFolder.to_write(str(options.out)), 0
    start = None if course.start is None else _start(course.start)
    with locked(out, (CURVE, CURVE_FIGURE)) as uploads:
        run = _Run(course, start, out, uploads)
        run.restore_weights()
        try:
            if not run.is_done:
                record_launch(out, new_launch(command))
                with Workers(options) as workers:
                    run.train(Rounds(workers, options.time_limit, course.partners()))
        except (KeyboardInterrupt, OSError) as stop:
            status = stopped(stop, "The rounds so far", out, command)
        if (saved := read_checkpoint(out)) and (out / WEIGHTS).exists():
            print(f"Weights: {out / WEIGHTS}\nCurve:   {write_curve(saved.curve, out)}")
            if course.keep_every:
                print(
                    f"Kept:    {counted(len(list((out / ROUNDS).glob('*.npz'))), 'round')} in {out / ROUNDS}"
                )
    return status


def _start(name: str) -> Weights:
    if name in (LEARNED, BESIDE_PARTNERS):
        return shipped_weights(name)
    return read_weights(BASE_WEIGHTS if name == "base" else local_file(name))


class _Run:
    def __init__(self, course: Course, start: Weights | None, out: ResultFolder, uploads: Uploads) -> None:
        self._course, self._out, self._uploads = course, out, uploads
        self._stages = course.described()
        saved = read_checkpoint(out)
        if saved and course.start and (meant := saved.meanings.start(course.start)) != course.start:
            start = _start(meant)
        origin = {"seed": course.seed, "start": start and start.digest}
        network = start.network() if start else random_network(course.seed)
        first = pack_weights(network, start.about() if start else {})
        self._before = first.about()
        self._saved = saved or Checkpoint(origin, Learner(first.network()), first)
        if self._saved.origin != origin or self._saved.stages != self._stages[: len(self._saved.stages)]:
            raise refusal(
                f"{out} holds a run with another seed, start or stages; stages can only be added", out
            )
        if not self._saved.curve:
            for name in (WEIGHTS, CURVE, CURVE_FIGURE, *([ROUNDS] if course.keep_every else [])):
                if (out / name).exists():
                    raise refusal(
                        f"{out} has no {CHECKPOINT} to go on from, and a new run would replace its {name}",
                        out,
                    )
        self._rounds = sum(stage.rounds for stage in course.stages)

    @property
    def is_done(self) -> bool:
        return len(self._saved.curve) == self._rounds

    def restore_weights(self) -> None:
        """Write the weights file again from the checkpoint, if it is missing, damaged or out of date.

        Weights that this run did not make are refused, not replaced.
        """
        file, curve = self._out / WEIGHTS, self._saved.curve
        if not curve:
            return
        try:
            about = read_weights(file.path).about()
        except InputError:
            about = None
        if about and not self._can_make(about):
            raise refusal(
                f"{file} holds weights that its {CHECKPOINT} did not give, and would be replaced", self._out
            )
        if not about and file.exists():
            say(f"{file} holds no weights. It was moved to {file.set_aside(self._out / DAMAGED)}.")
        if not about or about["games"] != curve[-1]["games"]:
            self._write_weights()
            say(f"Made {file} again from the checkpoint.")

    def _can_make(self, about: dict[str, Any]) -> bool:
        """Tell whether the weights that `about` describes come from one of this run's rounds."""
        stages = [*self._before["stages"], *self._stages]
        rounds = (stage.games for stage in self._course.stages for _ in range(stage.rounds))
        totals = list(accumulate(rounds, initial=self._before["games"]))
        return (
            about.get("seed") == self._course.seed
            and about["stages"] == stages[: len(about["stages"])]
            and about["games"] in totals[1 : 1 + len(self._saved.curve) + WEIGHTS_AHEAD]
        )

    def train(self, rounds: Rounds) -> None:
        """Play and learn from every round that the checkpoint does not have yet."""
        first, games = 0, self._before["games"]
        for number, stage in enumerate(self._course.stages):
            done = len(self._saved.curve) - first
            if done == 0:
                # From the weights as stored, so that `start=` goes on exactly as the next stage would.
                self._saved.playing = self._weights() if number else self._saved.playing
                self._saved.learner = Learner(self._saved.playing.network())
                self._saved.stages.append(self._stages[number])
            if done < stage.rounds:
                self._train_stage(rounds, stage, done, games)
            first, games = first + stage.rounds, games + stage.rounds * stage.games

    def _train_stage(self, rounds: Rounds, stage: Stage, done: int, games: int) -> None:
        """Play and learn from the rounds of a stage that remain after the first `done`.

        Each round is played while the one before is learnt from, so its weights are one round old.
        """
        saved, played = self._saved, self._play(rounds, stage, games + done * stage.games)
        with ThreadPoolExecutor(1) as thread:
            for number in range(done, stage.rounds):
                total = games + (number + 1) * stage.games
                rate = stage.rate + (stage.final_rate - stage.rate) * number / max(stage.rounds - 1, 1)
                saved.playing = pack_weights(saved.learner.average, {})
                learning = thread.submit(self._learn, played, rate, total)
                wins = played.wins
                if number + 1 < stage.rounds:
                    played = self._play(rounds, stage, total)
                self._record(stage, total, wins, *learning.result())

    def _play(self, rounds: Rounds, stage: Stage, games: int) -> Round:
        deals, seed = [], self._course.first_deal + games
        number = len(self._saved.stages)  # This stage is the last that has begun.
        for quota in stage.tables:
            setting = self._saved.meanings.setting(quota.setting(), number)
            deals.append(Deals(setting, quota.pool, range(seed, seed + quota.games)))
            seed += quota.games
        weights = self._saved.playing
        return rounds.play(weights, Style.of(stage.width, stage.consolation), deals)

    def _learn(self, played: Round, rate: float, games: int) -> tuple[float, float]:
        started = time.thread_time()
        error = self._saved.learner.learn(played.samples, rate, self._course.first_deal + games)
        return error, played.seconds + time.thread_time() - started

    def _record(self, stage: Stage, games: int, wins: list[int], error: float, seconds: float) -> None:
        curve = self._saved.curve
        seconds += curve[-1]["cpu_seconds"] if curve else self._before["cpu_seconds"]
        results = [[quota.name(), quota.games, won] for quota, won in zip(stage.tables, wins, strict=True)]
        curve.append({"games": games, "cpu_seconds": seconds, "error": error, "tables": results})
        self._saved.save(self._out)  # First, since the weights can be made from it.
        self._write_weights()
        self._uploads.check()
        scope = "with those of the starting weights" if self._before["games"] else "in all"
        say(
            f"Round {len(curve)} of {self._rounds}: won {sum(wins) / stage.games:.1%}, error {error:.4f}; "
            f"{counted(games, 'game')} and {duration(seconds)} of CPU time {scope}."
        )

    def _write_weights(self) -> None:
        """Write the latest weights. A round's own file comes first, so that `restore_weights` makes both."""
        content, number, paths = self._weights().content, len(self._saved.curve), [self._out.path / WEIGHTS]
        if self._course.keep_every and number % self._course.keep_every == 0:
            (self._out.path / ROUNDS).mkdir(exist_ok=True)
            paths.insert(0, self._out.path / ROUNDS / f"{number}.npz")
        for path in paths:
            with replacing(path) as file:
                file.write(content)

    def _weights(self) -> Weights:
        last, stages = self._saved.curve[-1], [*self._before["stages"], *self._saved.stages]
        about: dict[str, Any] = {"seed": self._course.seed, "stages": stages, "games": last["games"]}
        about["cpu_seconds"] = round(last["cpu_seconds"])
        return pack_weights(self._saved.learner.average, about)
