"""The agents' parameters. The thesis gives no value, so all are ours; docs/teams.md describes them."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal

from pandemic.agents.agent import Agent, CompiledPlayer, Player
from pandemic.agents.common.tree import allocate_tree
from pandemic.agents.teams import combined, montecarlo, tactics
from pandemic.agents.teams.judging import HEURISTIC
from pandemic.board import MAX_STATIONS
from pandemic.kernels.native import Array, single
from pandemic.positions.setting import Setting
from pandemic.schema.params import Between, Share

Steps = Annotated[int, Between(0, 12)]
Weight = Annotated[float, Between(0, 10_000)]
Threshold = Annotated[float, Between(0.0001, 100)]


@dataclass(frozen=True)
class Dummy(Agent):
    name = "dummy"
    one_per_seat = True
    level: ClassVar[int] = tactics.DUMMY

    def player(self, setting: Setting) -> Player:
        return CompiledPlayer(tactics.choose, self._tactic())

    def _tactic(self) -> Array:
        own = {name: value for name, value in vars(self).items() if name in (tactics.TACTIC.names or ())}
        return single(tactics.TACTIC, level=self.level, **own)


@dataclass(frozen=True)
class Stationary(Dummy):
    """Stays where it starts and cures when it can. With the limits off, it wins what the cards allow."""

    name = "stationary"
    level = tactics.STATIONARY


@dataclass(frozen=True)
class Simple(Dummy):
    stations: Annotated[int, Between(1, MAX_STATIONS)] = 6
    station_spacing: Annotated[int, Between(1, 12)] = 3
    station_detour: Steps = 1
    spare_gap: Annotated[int, Between(1, 7)] = 3
    area_discount: Weight = 1.0

    name = "simple"
    level = tactics.SIMPLE


@dataclass(frozen=True)
class BaseTactic(Simple):
    flight_saving: Annotated[int, Between(1, 12)] = 1

    name = "base_tactic"
    level = tactics.BASE_TACTIC


@dataclass(frozen=True)
class _Weighing(BaseTactic):
    station_links: Annotated[int, Between(1, 6)] = 4
    cube_threshold: Threshold = 0.7


@dataclass(frozen=True)
class Dynamic(_Weighing):
    outbreak_threshold: Threshold = 0.5

    name = "dynamic"
    level = tactics.DYNAMIC


@dataclass(frozen=True)
class Lookahead(_Weighing):
    horizon: Annotated[int, Between(1, 30)] = 4
    risk_threshold: Threshold = 0.02
    risk_discount: Weight = 0.5
    fade: Share = 0.3

    name = "lookahead"
    level = tactics.LOOKAHEAD


@dataclass(frozen=True)
class _Judging(Agent):
    cured: Weight = 150.0
    eradicated: Weight = 10.0
    station: Weight = 4.0
    best_hand: Weight = 30.0
    card: Weight = 4.0
    full_city: Weight = 6.0
    chain: Weight = 3.0
    cubes: Weight = 30.0
    station_distance: Weight = 3.0
    cube_distance: Weight = 0.5
    guard: Weight = 0.5
    trust_step: Weight = 0.1

    one_per_seat = True

    def _brain(self, brain: Array) -> Array:
        brain["judge"]["heuristic"] = tuple(getattr(self, name) for name in HEURISTIC.names or ())
        return brain


@dataclass(frozen=True)
class Combined(_Judging, Lookahead, Dynamic):
    name = "combined"

    def player(self, setting: Setting) -> Player:
        brain = self._brain(single(combined.BRAIN, tactic=self._tactic()))
        return CompiledPlayer(combined.choose, brain, suggest=combined.suggest)


@dataclass(frozen=True)
class MonteCarlo(_Judging):
    N: Annotated[int, Between(1, 1_000_000)] = 500
    exploration: Weight = 20.0
    rollout: Literal["game", "turn"] = "game"

    name = "montecarlo"

    def player(self, setting: Setting) -> Player:
        tree, memory = allocate_tree(self.N)
        brain = single(
            montecarlo.BRAIN,
            tree=tree,
            N=self.N,
            exploration=self.exploration,
            whole_game=self.rollout == "game",
        )
        return CompiledPlayer(montecarlo.choose, self._brain(brain), *memory, suggest=montecarlo.suggest)

    def cheapened(self) -> Agent:
        return replace(self, N=min(self.N, 10))
