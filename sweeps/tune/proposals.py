"""Optuna proposes a generation of candidates at a time. The same scores give the same proposals."""

from collections.abc import Sequence

import optuna
from optuna.samplers import BaseSampler, CmaEsSampler, RandomSampler, TPESampler
from optuna.trial import TrialState

from sweeps.tune.method import Sampler
from sweeps.tune.space import Space, Values


class Proposer:
    """Each candidate gets so many `scores`, all to be maximized."""

    def __init__(self, space: Space, sampler: Sampler, seed: int, size: int, scores: int = 1) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._space, self._size = space, size
        self._study = optuna.create_study(
            sampler=_sampler(sampler, seed, size), directions=["maximize"] * scores
        )
        self._trials: list[optuna.Trial] = []

    def ask(self) -> list[Values]:
        self._trials = [self._study.ask() for _ in range(self._size)]
        return [self._values(trial) for trial in self._trials]

    def tell(self, scores: Sequence[Sequence[float] | None]) -> None:
        """For each candidate of the last `ask`. None, for a refused one, counts as the worst."""
        worst = [min(column) for column in zip(*filter(None, scores), strict=True)]
        for trial, own in zip(self._trials, scores, strict=True):
            self._study.tell(trial, own or worst or None, None if worst else TrialState.FAIL)

    def _values(self, trial: optuna.Trial) -> Values:
        values: Values = {}
        for key, parameter in self._space.items():
            if parameter.applies(values):
                if parameter.kind == "choice":
                    values[key] = trial.suggest_categorical(key, parameter.values)
                elif parameter.kind == "int":
                    values[key] = trial.suggest_int(key, *parameter.values, log=parameter.log)
                else:
                    values[key] = parameter.rounded(
                        trial.suggest_float(key, *parameter.values, log=parameter.log)
                    )
        return values


def _sampler(name: Sampler, seed: int, size: int) -> BaseSampler:
    if name == "random":
        return RandomSampler(seed)
    tpe = TPESampler(seed=seed, n_startup_trials=size)
    if name == "tpe":
        return tpe
    # CMA-ES moves only the numbers that every candidate has, and leaves choices and conditional ones to TPE.
    return CmaEsSampler(seed=seed, popsize=size, independent_sampler=tpe, warn_independent_sampling=False)
