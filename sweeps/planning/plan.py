"""A sweep, checked from end to end before anything starts or is written."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pandemic.errors import InputError, quote, unknown
from pandemic.matches.match import Match
from pandemic.schema.dotted import flatten
from pandemic.schema.params import build
from sweeps.planning import grid
from sweeps.planning.cells import Cells
from sweeps.planning.config import SHIPPED, Config, compose, find_file
from sweeps.planning.grid import Point
from sweeps.planning.overrides import as_words, command_line, parse_value, split_commas, split_words
from sweeps.planning.run_options import RUN_KEYS, RunOptions

_KEYS = (*Match.KEYS, *RUN_KEYS, "scale")


@dataclass(frozen=True)
class Plan:
    words: tuple[str, ...]  # The command line after `pandemic sweep`.
    config: Config
    options: RunOptions
    matches: list[Match]
    points: dict[str, Point]  # The values behind each cell, by its id.
    seeds: dict[str, range]  # Those of `options`, unless the grid gives the cell its own number of games.

    @property
    def out(self) -> Path:
        return Path(os.path.expanduser(self.options.out or Path("results", "runs", self.config.path.stem)))

    @property
    def command(self) -> str:
        return command_line("sweep", self.words)

    def reproduce(self, match: Match, seed: int) -> str:
        """A command that plays one game alone."""
        point = dict(self.points[match.id])
        for group in ("rules", "agent"):  # `single` cannot see the groups that lie beside a sweep file.
            beside = self.config.path.parent
            if beside != SHIPPED and (file := find_file(str(point.get(group)), [beside / group])):
                point[group] = str(file)
        values = point | {"seed": seed, "games": 1, "executor": "serial", "retries": 0}
        if self.options.time_limit != RunOptions.time_limit:
            values["time_limit"] = self.options.time_limit
        return command_line("sweep", ["single", *as_words(values | {"out": self.out / "rerun"})])


def plan(
    name: str, words: Sequence[str] = (), *, keys: Collection[str] = (), sections: Collection[str] = ()
) -> Plan:
    """The sweep that a name or file and the `key=value` words of a command line describe.

    Another command's own `keys` and `sections` are accepted, and left in the config's values.
    """
    fixed, axes = _overrides(split_words(words), keys)
    config = compose(name, fixed, keys=(*_KEYS, *keys), sections=["grid", *sections])
    values = {key: value for key, value in config.values.items() if key not in (*keys, *sections)}
    with _naming_the_file(config, [*fixed, *axes]):
        options = build(RunOptions, {key: values.pop(key) for key in RUN_KEYS if key in values})
        values.pop("scale")
        axes_in_file = values.pop("grid", None) or {}
        if not isinstance(axes_in_file, dict):
            raise InputError(f"grid must hold keys and their values, not {quote(axes_in_file)}")
        for key in axes_in_file.keys() & {*RUN_KEYS, "scale"} - {"games"}:
            raise _not_an_axis(key)
        overridden: dict[str, Any] = {key: [values.pop(key)] for key in fixed if key in values} | axes
        if "games" in fixed:
            overridden["games"] = options.games
        cells = Cells(config.path.parent).expand(values | {"games": options.games}, axes_in_file, overridden)
        ranges = {games: replace(options, games=games).seeds for games in {games for _, _, games in cells}}
    points = {match.id: point for match, point, _ in cells}
    seeds = {match.id: ranges[games] for match, _, games in cells}
    return Plan((name, *words), config, options, [match for match, _, _ in cells], points, seeds)


def _overrides(texts: Mapping[str, str], own: Collection[str]) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """The overrides with one value, and those that make an axis."""
    fixed, axes = {}, {}
    for key, text in texts.items():
        if key.partition(".")[0] not in (*_KEYS, *own):
            raise _unknown_key(key, own)
        if key == "out" and text:  # A path is taken as it is, commas included.
            fixed[key] = text
            continue
        values = list(grid.axis(key, [parse_value(key, item) for item in split_commas(text)]))
        if len(values) == 1:
            fixed[key] = values[0]
        elif key in (*RUN_KEYS, "scale", *own):
            raise _not_an_axis(key)
        else:
            axes[key] = values
    return flatten(fixed), flatten(axes)


def _unknown_key(word: str, own: Collection[str]) -> InputError:
    for key in Match.from_config({"agent": "heuristic_uct"}).parameters():
        if key.partition(".")[2].casefold() == word.casefold():
            return InputError(f"unknown key {quote(word)}; did you mean {key!r}?")
    return unknown("key", word, (*_KEYS, *own))


def _not_an_axis(key: str) -> InputError:
    return InputError(f"{key} takes one value, without commas: only what changes a game can be an axis")


@contextmanager
def _naming_the_file(config: Config, overridden: Collection[str]) -> Iterator[None]:
    """Put the user's file in front of an error, unless the error is about the command line."""
    try:
        yield
    except InputError as error:
        words = set(re.findall(r"\w+(?:\.\w+)*", str(error)))
        named = [
            file for key, file in config.origins.items() if key in {word.partition(".")[0] for word in words}
        ]
        file = named[0] if named else config.origins.get("grid", config.path)
        if file.parent == SHIPPED:
            file = config.path
        if file.parent == SHIPPED or not words.isdisjoint(overridden):
            raise
        raise InputError(f"{file}: {error}") from None
