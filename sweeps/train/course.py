"""What a training run is asked to do: stages of self-play, each in some game settings."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Annotated, Any

from pandemic.agents.champion.turn import MAX_WIDTH
from pandemic.errors import InputError, unknown
from pandemic.positions.setting import Setting
from pandemic.schema.params import Between, Share, build
from pandemic.schema.seed_range import SEED_LIMIT, TUNING_SEEDS
from sweeps.planning.config import SHIPPED, find_config, read_mapping
from sweeps.planning.overrides import parse_value, split_words
from sweeps.planning.run_options import RunOptions

_MAX_GAMES = 20_000  # in a round, whose positions take about 0.2 MB a game in the driver
_RUNNING = ("out", "executor", "workers", "address", "time_limit", "retries")

Rate = Annotated[float, Between(0, 0.1)]


@dataclass(frozen=True)
class Quota:
    """A game setting, and how many of each round's games are played in it."""

    games: Annotated[int, Between(1, _MAX_GAMES)]
    rules: Any = None
    players: Any = None
    epidemics: Any = None
    roles: Any = None

    def setting(self) -> Setting:
        return Setting.from_config(vars(self))

    def name(self) -> str:
        setting = self.setting()
        return f"{setting.preset}, {setting.players} players, {setting.epidemics} epidemics"


@dataclass(frozen=True)
class Stage:
    rounds: Annotated[int, Between(1, 100_000)]
    tables: tuple[Quota, ...]
    width: Annotated[int, Between(1, MAX_WIDTH)] = 5
    rate: Rate = 5e-4
    final_rate: Rate = 5e-4
    consolation: Share = 0.0

    def __post_init__(self) -> None:
        if not 1 <= self.games <= _MAX_GAMES:
            raise InputError(
                f"a stage's tables must have 1 to {_MAX_GAMES:,} games in all, not {self.games:,}"
            )
        for quota in self.tables:
            quota.setting()

    @property
    def games(self) -> int:
        """In a round."""
        return sum(quota.games for quota in self.tables)


@dataclass(frozen=True)
class Course:
    stages: tuple[Stage, ...]
    seed: Annotated[int, Between(TUNING_SEEDS, SEED_LIMIT // 2)] = 2 * TUNING_SEEDS
    start: str | None = None

    def __post_init__(self) -> None:
        if not self.stages:
            raise InputError("stages lists no stage")

    def described(self) -> list[dict[str, Any]]:
        """The stages as they are stored."""
        return json.loads(json.dumps([asdict(stage) for stage in self.stages]))


def read_course(name: str, words: Sequence[str]) -> tuple[Course, RunOptions]:
    path = find_config("course", name, SHIPPED / "train")
    values = read_mapping(path) | {key: parse_value(key, text) for key, text in split_words(words).items()}
    known = [*_RUNNING, *(field.name for field in fields(Course))]
    for key in values:
        if key not in known:
            raise unknown("key", key, known)
    running = {"out": f"results/runs/train_{path.stem}"} | {
        key: values.pop(key) for key in _RUNNING if key in values
    }
    return build(Course, values), build(RunOptions, running)
