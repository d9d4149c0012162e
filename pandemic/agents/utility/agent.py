"""The utility agent's parameters. docs/teams.md gives the formulas that they enter."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pandemic.agents.agent import Agent, CompiledPlayer, Player
from pandemic.agents.utility.scores import WEIGHTS
from pandemic.agents.utility.teammates import BALANCE, BRAIN, choose, suggest
from pandemic.kernels.native import single
from pandemic.positions.setting import Setting
from pandemic.schema.params import Between, Share

Weight = Annotated[float, Between(0, 1_000_000)]


@dataclass(frozen=True)
class Utility(Agent):
    disease_score: Literal["dynamic", "static"] = "dynamic"
    flight_rule: Literal["strict", "loose"] = "strict"

    # The authors' values.
    flight: Weight = 5.0
    few_stations: Weight = 50.0
    far_station: Weight = 60.0
    farther_station: Weight = 20.0  # for each of two more drives, which gives their range of 60 to 100
    many_stations: Weight = 50.0  # the middle of their 40 and 60
    expert: Weight = 4.0
    favour: Weight = 1000.0
    tendency_step: Share = 0.2

    # Ours.
    cure: Weight = 100_000.0
    unlikely: Share = 0.05
    station_link: Weight = 5.0
    station_card: Weight = 60.0
    static_1: Weight = 30.0
    static_2: Weight = 90.0
    static_3: Weight = 300.0
    horizon: Annotated[int, Between(1, 30)] = 4
    cube: Weight = 20.0
    outbreak: Weight = 400.0
    fade: Share = 0.35
    later: Share = 0.15
    chain: Weight = 0.5
    link: Weight = 0.1
    urgency: Weight = 1.0
    shortage: Weight = 3000.0
    quarantine: Weight = 20.0
    near_cure: Weight = 10.0
    last_cure: Weight = 2000.0

    name = "utility"
    one_per_seat = True

    def player(self, setting: Setting) -> Player:
        values = vars(self) | {
            "dynamic": self.disease_score == "dynamic",
            "loose_flights": self.flight_rule == "loose",
        }
        brain = single(BRAIN, tendencies=BALANCE)
        brain["outlook"]["weights"] = tuple(values[name] for name in WEIGHTS.names or ())
        return CompiledPlayer(choose, brain, suggest=suggest)
