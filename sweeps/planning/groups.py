"""The options of the groups `agent` and `rules`. Each cell has its own, since a group may be an axis."""

from contextlib import suppress
from pathlib import Path

from pandemic.errors import InputError, about
from pandemic.matches.match import Match
from pandemic.schema.config_files import SHIPPED
from pandemic.schema.dotted import nest
from pandemic.schema.option_files import find_option, read_option
from sweeps.planning.grid import Point


class Groups:
    """Those beside a sweep file in `folder`, and then those in conf/."""

    def __init__(self, folder: Path) -> None:
        self._folders = (folder, SHIPPED)
        self._values: dict[tuple[str, str], Point] = {}
        self._only_defaults: set[tuple[str, str]] = set()

    def file(self, group: str, name: str) -> Path | None:
        return find_option(group, name, self._folders)

    def values(self, group: str, name: object) -> Point:
        """What choosing an option sets: its file's values, or else just its name."""
        if not isinstance(name, str):
            return {} if name is None else {group: name}
        if (group, name) not in self._values:
            path = self.file(group, name)
            with about(group):
                values = read_option(path, group) if path else {group: name}
            self._values[group, name] = values
            with suppress(InputError):  # The cell will report it.
                if path == SHIPPED / group / f"{values[group]}.yaml" and _id(values) == _id({group: name}):
                    self._only_defaults.add((group, name))
        return self._values[group, name]

    def under(self, group: str, point: Point) -> Point:
        """The point over the values of its option. Checking mere defaults would triple a grid's time."""
        option = self.values(group, name := point.get(group))
        own = {key: value for key, value in point.items() if key != group}
        return ({group: name} if (group, str(name)) in self._only_defaults else option) | own


def _id(values: Point) -> str:
    return Match.from_config(nest(values)).id
