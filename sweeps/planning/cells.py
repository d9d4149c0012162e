"""From values under override keys to checked cells."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pandemic.agents.user import parameter_names
from pandemic.errors import InputError, unknown
from pandemic.matches.match import Match
from pandemic.schema.dotted import flatten, nest
from sweeps.planning import grid
from sweeps.planning.config import SHIPPED, SUFFIXES, find_file, read_mapping
from sweeps.planning.grid import Point


class Cells:
    """Makes the cells of a sweep whose file lies in `folder`, where it may have groups of its own."""

    def __init__(self, folder: Path) -> None:
        self._folders = (folder, SHIPPED)
        self._options: dict[tuple[str, str], dict[str, Any]] = {}
        self._keys: dict[str, set[str] | None] = {}

    def expand(
        self, base: Point, axes: Mapping[str, Any], overrides: Mapping[str, Any]
    ) -> list[tuple[Match, Point, int]]:
        """Each distinct cell of a grid, the values that make it, and the most `games` that are asked of it.

        An override replaces an axis, but no fixed value.
        """
        axes = dict(axes)
        exclusions = grid.exclusions(axes.pop("exclude")) if "exclude" in axes else []
        in_file, in_command = grid.points(axes, without=overrides), grid.points(overrides)
        layers = grid.Lazy(
            in_file.size * in_command.size, lambda: ((a, b) for a in in_file for b in in_command)
        )
        points = [self._layered(base, _without(a, {"fixed"}), b, a.get("fixed", {})) for a, b in layers]
        points = self._for_each_agent(self._included(points, exclusions))
        cells: dict[str, tuple[Match, Point]] = {}
        games: dict[str, int] = {}
        for point in points:
            asked = point.pop("games")
            match = self.match(point)
            cells.setdefault(match.id, (match, point))
            games[match.id] = max(asked, games.get(match.id, 0))
        return [(*cells[cell], games[cell]) for cell in cells]

    def match(self, point: Point) -> Match:
        """The cell that some values under override keys describe."""
        for key in point:
            if key.partition(".")[0] not in Match.KEYS:
                raise unknown("key", key, (*Match.KEYS, *grid.WORDS))
        rules = {key: value for key, value in point.items() if key.partition(".")[0] not in ("agent", "team")}
        config = nest(self._with_option("rules", rules))
        agent = {key: value for key, value in point.items() if key.partition(".")[0] == "agent"}
        seats = {key: value for key, value in point.items() if key.startswith("team.")}
        if isinstance(point.get("team"), list):
            agent.pop("agent", None)
            return Match.from_config(config | {"team": self._team(point["team"], agent, seats)})
        for key in seats:
            raise InputError(f"{key} needs a team, given as a list of agents")
        return Match.from_config(config | {"agent": self.agent(point), "team": point.get("team")})

    def agent(self, point: Point) -> Any:
        """A cell's agent as a file of that group would hold it."""
        values = {key: value for key, value in point.items() if key.partition(".")[0] == "agent"}
        return nest(self._with_option("agent", values)).get("agent")

    def _team(self, members: list[Any], shared: Point, seats: Point) -> list[Any]:
        """`agent.K` goes to each member that has a K and sets none, and `team.0.K` to the first seat."""
        team, unused = [], {*shared, *seats}
        for seat, member in enumerate(members):
            values = {
                key: value for key, value in shared.items() if key in (self._keys_of(member, shared) or ())
            }
            own = {key: value for key, value in seats.items() if key.startswith(f"team.{seat}.")}
            unused -= {*values, *own}
            values |= flatten({"agent": member})
            values |= {key.replace(f"team.{seat}", "agent", 1): value for key, value in own.items()}
            team.append(nest(self._with_option("agent", values)).get("agent"))
        for key in sorted(unused):
            raise InputError(f"{key}: no seat of the team has this parameter; seats count from 0")
        return team

    def _with_option(self, group: str, values: Point) -> Point:
        return self._option(group, values.get(group)) | _without(values, {group})

    def _option(self, group: str, name: object) -> dict[str, Any]:
        """What a group's option sets: a file of that group, a YAML file by its path, or just a name."""
        if not isinstance(name, str):
            return {} if name is None else {group: name}
        if (group, name) not in self._options:
            is_path = name.casefold().endswith(SUFFIXES)
            folders = [folder / group for folder in self._folders]
            path = Path(name).expanduser() if is_path else find_file(name, folders)
            values = flatten({group: read_mapping(path)}) if path else {group: name}
            if group not in values:
                raise InputError(f"{path}: name is missing")
            self._options[group, name] = values
        return self._options[group, name]

    @staticmethod
    def _layered(*layers: Point) -> Point:
        point: Point = {}
        for layer in map(flatten, layers):
            # `agent` and `team` fill the same seats, so the later one stands.
            for key, rival in (("agent", "team"), ("team", "agent")):
                if layer.get(key) is not None and rival not in layer:
                    point.pop(rival, None)
            point |= layer
        return point

    def _included(self, points: list[Point], exclusions: list[dict[str, set[object]]]) -> list[Point]:
        keys = dict.fromkeys(key for rule in exclusions for key in rule)
        named = {key for point in points for key in point}
        for key in keys.keys() - named:
            raise InputError(f"exclude: {unknown('axis', key, named)}")

        def is_excluded(point: Point) -> bool:
            values = {key: grid.meaning(point[key]) for key in keys if key in point}
            return any(all(values.get(key) in rule[key] for key in rule) for rule in exclusions)

        if kept := [point for point in points if not is_excluded(point)]:
            return kept
        raise InputError("exclude leaves no cell")

    def _for_each_agent(self, points: list[Point]) -> list[Point]:
        """Among several agents, `agent.K` goes to those that have a K. If none has, it is refused."""
        seated = {_seating(point): point for point in points}
        if len(seated) == 1 or not any(key.startswith("agent.") for point in points for key in point):
            return points
        own = {
            name: [self._keys_of(member, point) for member in _members(point)]
            for name, point in seated.items()
        }
        anyones = {key for team in own.values() for keys in team for key in keys or ()}
        foreign = {
            name: set() if None in team else anyones.difference(*filter(None, team))
            for name, team in own.items()
        }
        return [_without(point, foreign[_seating(point)]) for point in points]

    def _keys_of(self, agent: object, point: Point) -> set[str] | None:
        """An agent's parameters, with those of the user's heuristics that the point gives it."""
        values = flatten({"agent": agent})
        keys = self._parameters(values)
        given = {key: value for key, value in _users_heuristics(point).items() if key in (keys or ())}
        return self._parameters(given | values) if given else keys

    def _parameters(self, values: Point) -> set[str] | None:
        """None if the agent is wrong, which its cell will report."""
        if (name := str(values)) not in self._keys:
            self._keys[name] = None
            with suppress(InputError):
                agent = str(self._with_option("agent", values).get("agent"))
                if ":" in agent:  # A user's class may have parameters without defaults.
                    self._keys[name] = {f"agent.{word}" for word in parameter_names(agent)}
                else:
                    self._keys[name] = {
                        key for key in self.match(values).parameters() if key.startswith("agent.")
                    }
        return self._keys[name]


def _seating(point: Point) -> str:
    """What decides which parameters the agents of a point have."""
    return str((_members(point), _users_heuristics(point)))


def _users_heuristics(point: Point) -> Point:
    return {key: value for key, value in point.items() if key.endswith("heuristic") and ":" in str(value)}


def _members(point: Point) -> list[Any]:
    team = point.get("team")
    return team if isinstance(team, list) else [point.get("agent")]


def _without(point: Point, keys: set[str]) -> Point:
    return {key: value for key, value in point.items() if key not in keys}
