"""The scenario file: a position written by hand. docs/scenarios.md describes its keys."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pandemic.board import (
    CARDS,
    CITIES,
    CITY_COLOURS,
    COLOURS,
    MAX_PLAYERS,
    MAX_STATIONS,
    Colour,
    Event,
    Role,
)
from pandemic.errors import InputError, quote
from pandemic.rules import Epidemics
from pandemic.schema.params import Between, build, choose, convert
from pandemic.schema.yamlfile import read_yaml

FORMAT = 1
EPIDEMIC = "Epidemic"

City = Annotated[str, lambda word, key: choose(f"city in {key}", word, CITIES)]
Card = Annotated[str, lambda word, key: choose(f"card in {key}", word, CARDS)]
DeckCard = Annotated[str, lambda word, key: choose(f"card in {key}", word, (*CARDS, EPIDEMIC))]
Cubes = tuple[tuple[str, Colour, int], ...]


def _cubes(cities: Any, key: str) -> Cubes:
    """`Paris: 2` is of the city's own colour; `Paris: {blue: 2, black: 1}` names the colours."""
    if not isinstance(cities, Mapping):
        raise InputError(f"{key} must give each city its cubes, as 'Paris: 2', not {quote(cities)}")
    found: list[Any] = []
    for word, cubes in cities.items():
        city = convert(City, word, key)
        for colour, number in (cubes if isinstance(cubes, Mapping) else {CITY_COLOURS[city]: cubes}).items():
            colour = choose(f"colour in {key}.{city}", colour, COLOURS)
            found.append((city, colour, convert(Annotated[int, Between(0, 3)], number, f"{key}.{city}")))
    _each_once(key, (f"{city} ({colour})" for city, colour, _ in found))
    return tuple(sorted(entry for entry in found if entry[2]))


def _in_any_order(names: tuple[str, ...], key: str) -> tuple[str, ...]:
    _each_once(key, names)
    return tuple(sorted(names))


Cities = Annotated[tuple[City, ...], _in_any_order]
Cards = Annotated[tuple[Card, ...], _in_any_order]


@dataclass(frozen=True)
class Seat:
    role: Role
    city: City = "Atlanta"
    hand: Cards = ()
    stored_event: Event | None = None


@dataclass(frozen=True)
class Pile:
    cards: Annotated[int, Between(1, 59)]
    epidemics: Annotated[int, Between(0, 6)] = 1


@dataclass(frozen=True)
class Scenario:
    """A position under any rules. Decks, stacks and piles are listed from the top."""

    players: tuple[Seat, ...]
    active: Annotated[int, Between(0, MAX_PLAYERS - 1)] = 0
    turn: Annotated[int, Between(1, 60)] = 1
    actions_left: Annotated[int, Between(0, 4)] = 4
    stations: Cities = ("Atlanta",)
    cubes: Annotated[Any, _cubes] = ()
    cured: Annotated[tuple[Colour, ...], _in_any_order] = ()
    outbreaks: Annotated[int, Between(0, 999)] = 0
    epidemics: Epidemics | None = None
    epidemics_drawn: Annotated[int, Between(0, 6)] = 0
    quiet_night: bool = False
    operations_flight_used: bool = False
    player_discard: Cards = ()
    player_removed: Cards = ()
    piles: tuple[Pile, ...] | None = None
    player_order: tuple[DeckCard, ...] = ()
    infection_discard: Cities = ()
    infection_removed: Cities = ()
    infection_stacks: tuple[Cities, ...] = ()
    infection_order: tuple[City, ...] = ()

    def __post_init__(self) -> None:
        if not 2 <= len(self.players) <= MAX_PLAYERS:
            raise InputError(f"players must list 2 to {MAX_PLAYERS} seats, not {len(self.players)}")
        if self.active >= len(self.players):
            raise InputError(f"active is {self.active}, but the seats are 0 to {len(self.players) - 1}")
        if not 1 <= len(self.stations) <= MAX_STATIONS:
            raise InputError(f"stations must list 1 to {MAX_STATIONS} cities, not {len(self.stations)}")
        if len(self.cured) == len(COLOURS):
            raise InputError("cured lists all four diseases, so the game is over")
        if any(seat.stored_event and seat.role != "contingency_planner" for seat in self.players):
            raise InputError("stored_event is for the Contingency Planner only")
        if len(self.infection_removed) > 2:
            raise InputError("infection_removed lists more cards than Resilient Population can remove")
        _each_once("the roles of players", (seat.role for seat in self.players))
        ordered = (card for card in self.player_order if card != EPIDEMIC)
        _each_once("hands, player_discard, player_removed and player_order", (*self.cards_out(), *ordered))
        _each_once("infection_discard, infection_removed and infection_stacks", self.infections_placed())
        _each_once("infection_order", self.infection_order)

    def cards_out(self) -> list[str]:
        """The player cards that are not in the deck."""
        stored = [choose("card", seat.stored_event, CARDS) for seat in self.players if seat.stored_event]
        held = [card for seat in self.players for card in seat.hand]
        return [*held, *stored, *self.player_discard, *self.player_removed]

    def infections_placed(self) -> list[str]:
        """The infection cards that are not in the bottom stack."""
        stacked = [city for stack in self.infection_stacks for city in stack]
        return [*self.infection_discard, *self.infection_removed, *stacked]


def parse_scenario(values: Any) -> Scenario:
    if values is None:
        raise InputError("the file is empty; a scenario needs at least its players")
    if isinstance(values, Mapping):
        version = convert(int, values.get("format", FORMAT), "format")
        if version != FORMAT:
            raise InputError(f"the scenario has format {version}, and this release reads format {FORMAT}")
        values = {key: value for key, value in values.items() if key != "format" and value is not None}
    return build(Scenario, values)


def read_scenario(path: str | Path) -> Scenario:
    values = read_yaml(path)
    try:
        return parse_scenario(values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _each_once(where: str, names: Iterable[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise InputError(f"{name} stands {times} times in {where}")
