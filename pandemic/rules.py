"""The rules as data: named switches, and the presets that the reports played."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pandemic.board import COLOURS, CUBES, EVENTS, ROLES, Colour, Event, Role
from pandemic.errors import InputError
from pandemic.schema.params import Between

Players = Annotated[int, Between(2, 4)]
Epidemics = Annotated[int, Between(2, 6)]

# Raise a part's version when its behaviour changes. Only games that have that part in play go stale.
VERSIONS = {"core": 2} | dict.fromkeys(ROLES, 1) | dict.fromkeys(EVENTS, 1)


def _as_set(names: tuple[str, ...], key: str) -> tuple[str, ...]:
    """Order and repeats mean nothing here, so they must not make another cell."""
    return tuple(name for name in (*COLOURS, *EVENTS, *ROLES) if name in names)


def _seven_rates(rates: tuple[int, ...], key: str) -> tuple[int, ...]:
    if len(rates) != 7:
        raise InputError(f"{key} needs 7 rates, for 0 to 6 epidemics, not {len(rates)}")
    return rates


@dataclass(frozen=True)
class Rules:
    """Every switch, by default as in the second-edition rulebook. docs/rules.md describes them."""

    cards_to_cure: Annotated[int, Between(2, 7)] = 5
    choose_cure_cards: bool = True
    hand_limit: Annotated[int, Between(5, 53)] | None = 7
    discard_each_draw: bool = False
    sharing: bool = True
    hidden_hands: bool = False
    events: Annotated[tuple[Event, ...], _as_set] = EVENTS
    event_timing: Literal["any", "turn"] = "any"
    role_pool: Annotated[tuple[Role, ...], _as_set] = ROLES
    first_player: Literal["population", "first_seat"] = "population"
    prune_moves: bool = False
    epidemic_piles: bool = True
    epidemic_ends_draw: bool = False
    infection_rates: Annotated[tuple[Annotated[int, Between(0, 9)], ...], _seven_rates] = (
        2,
        2,
        2,
        3,
        3,
        4,
        4,
    )
    outbreak_limit: Annotated[int, Between(1, 1000)] | None = 8
    cube_limit: Annotated[int, Between(18, 144)] | None = CUBES
    stop_at_first_limit: bool = True
    lose_on_empty_deck: bool = False
    outbreak_chains: Literal["card", "turn", "stopped"] = "card"
    eradicable: Annotated[tuple[Colour, ...], _as_set] = COLOURS
    treat_clears_cured: bool = True
    medic_clears_cured: bool = True
    charter_spends_card: bool = True
    operations_flights: bool = True
    one_operations_flight: bool = True
    quarantine: Literal["full", "neighbours"] = "full"

    def __post_init__(self) -> None:
        if self.hidden_hands and (self.events or self.sharing):
            raise InputError(
                "rules.hidden_hands needs rules.events=[] and rules.sharing=false: "
                "the list of legal actions would show the other hands"
            )


@dataclass(frozen=True)
class Preset:
    """A report's rules with its usual table. Without roles, they are dealt from the pool."""

    rules: Rules
    players: int = 4
    epidemics: int = 4
    roles: tuple[Role, ...] | None = None


_COURSE_ROLES: tuple[Role, ...] = ("medic", "operations_expert", "quarantine_specialist", "scientist")

PRESETS = {
    "official": Preset(Rules()),
    "uct": Preset(
        Rules(
            choose_cure_cards=False,
            discard_each_draw=True,
            events=("airlift", "government_grant", "one_quiet_night"),
            event_timing="turn",
            role_pool=("medic", "operations_expert", "quarantine_specialist", "researcher", "scientist"),
            prune_moves=True,
            stop_at_first_limit=False,
        ),
        players=3,
        roles=("medic", "scientist", "researcher"),
    ),
    "rhea": Preset(
        Rules(
            choose_cure_cards=False,
            events=(),
            role_pool=("medic", "operations_expert", "researcher", "scientist"),
            first_player="first_seat",
        ),
        roles=("operations_expert", "medic", "researcher", "scientist"),
    ),
    "teams": Preset(
        Rules(
            cards_to_cure=4,
            choose_cure_cards=False,
            hand_limit=None,
            sharing=False,
            events=(),
            role_pool=_COURSE_ROLES,
            first_player="first_seat",
            epidemic_piles=False,
            outbreak_chains="turn",
            eradicable=("black",),
            treat_clears_cured=False,
            charter_spends_card=False,
            one_operations_flight=False,
        )
    ),
    "utility": Preset(
        Rules(
            cards_to_cure=4,
            choose_cure_cards=False,
            hand_limit=None,
            sharing=False,
            hidden_hands=True,
            events=(),
            role_pool=_COURSE_ROLES,
            first_player="first_seat",
            epidemic_piles=False,
            epidemic_ends_draw=True,
            outbreak_limit=9,
            lose_on_empty_deck=True,
            outbreak_chains="stopped",
            eradicable=(),
            treat_clears_cured=False,
            medic_clears_cured=False,
            operations_flights=False,
            quarantine="neighbours",
        ),
        roles=("medic", "scientist", "quarantine_specialist", "operations_expert"),
    ),
}
