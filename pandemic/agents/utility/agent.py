"""The utility agent's parameters. `scores` has the formulas that they enter."""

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
    """Scores every sequence of the turn's actions, and plays the best.

    From Kallinteris, Misokalos and Orfanoudakis (2019). It makes and weighs suggestions. A default is ours
    unless it is marked as the authors'.
    """

    disease_score: Literal["dynamic", "static"] = "dynamic"
    """How a treatment is scored. `static` uses `static_1` to `static_3`, as the report's static agent does.
    `dynamic` takes the threat before it less the threat after it, where the threat is the sum of the terms of
    `cube`, `outbreak` and `shortage`."""
    flight_rule: Literal["strict", "loose"] = "strict"
    """Which cards are spare, and may pay for a flight. `strict` (the authors') allows a colour that is cured,
    in surplus, or complete in another visible hand. `loose` also allows one that is `unlikely`."""
    flight: Weight = 5.0
    """Points for a flight on a spare card (the authors'). It considers no flight on another card."""
    few_stations: Weight = 50.0
    """Points for building a station while there are at most 3 (the authors'). It never builds within 2 drives
    of a station, in Santiago, or with a card of the uncured colour that it holds most of."""
    far_station: Weight = 60.0
    """Points for building 6 or more drives from every station (the authors')."""
    farther_station: Weight = 20.0
    """Further points for the 7th drive and for the 8th, which gives the authors' range of 60 to 100."""
    many_stations: Weight = 50.0
    """Points lost for building while there are more than 4 stations. The authors give both 40 and 60."""
    expert: Weight = 4.0
    """The Operations Expert's points for building are multiplied by this (the authors')."""
    favour: Weight = 1000.0
    """Points for suggesting a station within 3 drives of itself, when it holds the cards for a cure and has
    no station that near (the authors')."""
    tendency_step: Share = 0.2
    """How fast it learns a teammate's tendency t to fly, build or treat (the authors'). Each suggestion moves
    t up or down by (1 - t) * tendency_step."""
    cure: Weight = 100_000.0
    """Points for discovering a cure."""
    unlikely: Share = 0.05
    """With `flight_rule=loose`, a colour is spare if it lacks two cards or more, and the chance to draw them
    is below this."""
    station_link: Weight = 5.0
    """Points for each neighbour of the city where it builds."""
    station_card: Weight = 60.0
    """Points lost for building with a card that is not spare."""
    static_1: Weight = 30.0
    """With `disease_score=static`, points for removing the only cube that a city has left."""
    static_2: Weight = 90.0
    """With `disease_score=static`, points for removing a city's second cube."""
    static_3: Weight = 300.0
    """With `disease_score=static`, points for removing a city's third cube."""
    horizon: Annotated[int, Between(1, 30)] = 4
    """How many turns ahead it estimates infections and epidemics."""
    cube: Weight = 20.0
    """The threat of each cube in the city."""
    outbreak: Weight = 400.0
    """The threat of an outbreak in the city. It is multiplied by the chance (see `fade`), the spread (see
    `link`) and the urgency (see `urgency`)."""
    fade: Share = 0.35
    """An outbreak's chance is (later + i) * fade^(3 - cubes) + e. Here i is the city's expected infections,
    and e its chance of an epidemic, or 0 if it has no cube."""
    later: Share = 0.15
    """What is added to a city's expected infections, for those that come after the horizon."""
    chain: Weight = 0.5
    """What each neighbour with 3 cubes adds to an outbreak's spread."""
    link: Weight = 0.1
    """An outbreak's spread is 1 + link * neighbours + chain * neighbours with 3 cubes."""
    urgency: Weight = 1.0
    """An outbreak's threat is multiplied by 1 + urgency * outbreaks so far / the outbreak limit."""
    shortage: Weight = 3000.0
    """The threat that a colour runs out is shortage * (m / (m + 1))^(cubes in the supply + 1), where m is the
    number of new cubes that it expects."""
    quarantine: Weight = 20.0
    """Points for each city that the Quarantine Specialist guards at the end of the turn, times its expected
    infections * (1 + cubes^2)."""
    near_cure: Weight = 10.0
    """Points lost for each drive to a station at the end of the turn, for each cure in hand. A cure that
    lacks one card counts by the chance to draw it in this turn."""
    last_cure: Weight = 2000.0
    """Further points lost for such a cure if every station is more than 3 drives away. They are divided by
    the square of the turns that the player has left."""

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
