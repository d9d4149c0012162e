"""A search, checked from end to end before anything starts or is written."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from pandemic.errors import InputError, quote, unknown
from pandemic.matches.match import Match
from pandemic.schema.config_files import SHIPPED, find_config
from pandemic.schema.dotted import flatten, nest
from pandemic.schema.meaning import meaning
from pandemic.schema.params import build, changes
from pandemic.schema.seed_range import TUNING_SEEDS
from sweeps.planning.grid import Point
from sweeps.planning.interpolation import escaped
from sweeps.planning.overrides import split_words
from sweeps.planning.plan import Plan, plan
from sweeps.storage.user_files import files_of
from sweeps.tune.method import MAX_BUDGET, Method, Sampler, SearchOptions
from sweeps.tune.race import Schedule
from sweeps.tune.space import Parameter, Space, Values, nested_entries, parse_entry, read_space, settled

MAX_SETTINGS = 100


@dataclass(frozen=True)
class Search:
    sweep: Plan  # Its cells are the starting point in each game setting, and its seeds confirm the winner.
    method: Method
    space: Space
    schedule: Schedule

    @property
    def start(self) -> Values:
        return self.sweep.matches[0].parameters()

    @property
    def sampler(self) -> Sampler:
        return self.method.sampler or ("tpe" if self.method.cost else "cmaes")

    def identity(self) -> dict[str, Any]:
        """All that decides which candidates race, and who wins. Defaults are left out, as in a cell's id."""
        return {
            "cells": [match.id for match in self.sweep.matches],
            "method": changes(replace(self.method, sampler=self.sampler)),
            "space": {key: changes(parameter) for key, parameter in self.space.items()},
        }

    def seeds(self, deals: range) -> range:
        first = TUNING_SEEDS + self.method.search_seed * MAX_BUDGET
        return range(first + deals.start, first + deals.stop)

    def points(self, values: Values) -> list[Point]:
        """A candidate's values in each game setting. An interpolation follows the key that it refers to."""
        return [
            self.sweep.cells.resolved(self.sweep.written[match.id] | values) for match in self.sweep.matches
        ]

    def matches(self, values: Values) -> list[Match]:
        return [self.sweep.cells.match(point) for point in self.points(values)]

    def admits(self, values: Values) -> bool:
        """An agent may refuse a combination of values that it takes one by one."""
        try:
            return bool(self.matches(values))
        except InputError:
            return False

    def agent(self, values: Values) -> dict[str, Any]:
        """A candidate as an agent config, with numbers as numbers however they were typed.

        It names the result folder's copies of the user's files, so it does not depend on the launch folder.
        """
        typed = flatten({"agent": self.sweep.cells.agent(self.points(values)[0])})
        match = self.matches(values)[0]
        typed |= files_of(match.agents[0], self.sweep.out).values
        parameters = match.parameters()
        numbers = {key: parameters[key] for key in typed if isinstance(parameters.get(key), int | float)}
        return dict(nest(escaped(typed) | numbers)["agent"])

    def cost(self, values: Values) -> float | None:
        if not self.method.cost:
            return None
        parameters: dict[str, Any] = self.matches(values)[0].parameters()
        return float(math.prod(parameters[key] for key in self.method.cost))


def read_search(name: str, words: Sequence[str]) -> Search:
    """The search that a name or file and the `key=value` words of a command line describe."""
    texts = split_words(words)
    added = {
        key.removeprefix("space."): parse_entry(key, texts.pop(key))
        for key in list(texts)
        if key.startswith("space.")
    }
    keys = [field.name for field in fields(Method)]
    sweep = plan(
        str(find_config("search", name, SHIPPED / "tune", SHIPPED)),
        [f"{key}={text}" for key, text in texts.items()],
        keys=keys,
        sections=["space"],
        games=SearchOptions.games,
    )
    values = sweep.config.values
    out = sweep.options.out or os.path.join("results", "runs", f"tune_{sweep.config.path.stem}")
    sweep = replace(sweep, options=replace(sweep.options, out=out))
    method = build(Method, {key: values[key] for key in keys if key in values})
    in_file = values.get("space") or {}
    if not isinstance(in_file, Mapping):
        raise InputError(f"space must hold keys and their ranges, not {quote(in_file)}")
    # As in a sweep, a value on the command line replaces the file's range.
    entries = flatten(in_file, nested_entries)
    space = read_space({key: entry for key, entry in entries.items() if key not in texts} | added)
    _check_sweep(sweep)
    schedule = _schedule(method, len(sweep.matches))
    search = Search(sweep, method, space, schedule)
    _check_conditions(search)
    search = replace(search, space=settled(space, search.start))
    for key, parameter in search.space.items():
        _check_parameter(search, key, parameter)
    for key in method.cost:
        if type(search.start.get(key)) not in (int, float):
            raise unknown("number in cost:", key, search.start.keys() - {key})
    if method.cost and search.space.keys().isdisjoint(method.cost):
        raise InputError(f"cost is the same for every candidate: add {method.cost[0]} to the space")
    return search


def _check_sweep(sweep: Plan) -> None:
    if any(len(match.agents) > 1 for match in sweep.matches):
        raise InputError("a search tunes one agent, which plays every seat: give agent, not team")
    if len({repr(match.agents[0].identity()) for match in sweep.matches}) > 1:
        raise InputError(
            "a search has one starting point: the agent's parameters go in space, not on an axis"
        )
    if len(sweep.matches) > MAX_SETTINGS:
        raise InputError(f"the grid has more than the limit of {MAX_SETTINGS} game settings")
    if sweep.options.seeds.stop > TUNING_SEEDS:
        raise InputError("seed + games must be at most 2^48: the search plays the seeds from there up")


def _schedule(method: Method, settings: int) -> Schedule:
    least = settings * max(200, 4 * ((method.candidates or 0) + 1))
    if method.budget < least:
        raise InputError(
            f"budget must be at least {least:,} games, so that every candidate can play two deals"
        )
    return Schedule.of(method.budget // settings, method.candidates)


def _check_conditions(search: Search) -> None:
    """A misspelt value in a condition on a fixed parameter would drop its parameter in silence."""
    for key, parameter in search.space.items():
        for on in (parameter.when.keys() & search.start.keys()) - search.space.keys():
            for value in parameter.when[on]:
                try:
                    search.matches({on: value})
                except InputError as error:
                    raise InputError(f"space.{key}.when: {error}") from None


def _check_parameter(search: Search, key: str, parameter: Parameter) -> None:
    """The agent must take both ends of a range, and each choice, where the parameter's condition holds."""
    if not key.startswith("agent."):
        if f"agent.{key}" in search.start:
            raise InputError(f"space: unknown key {quote(key)}; did you mean 'agent.{key}'?")
        raise InputError(
            f"space holds the agent's parameters, as agent.K, not {quote(key)}; settings go in grid"
        )
    condition: Values = {}
    for on, allowed in parameter.when.items():
        if on not in search.space:
            raise unknown(f"key in space.{key}.when:", on, search.start | search.space)
        if search.space[on].kind != "choice":
            raise InputError(f"space.{key}.when: {on} must be a choice")
        choices = {meaning(choice): choice for choice in search.space[on].values}
        for value in allowed:
            if meaning(value) not in choices:
                raise unknown(f"choice of {on} in space.{key}.when:", value, map(str, choices.values()))
            condition[on] = choices[meaning(value)]
    try:
        for value in parameter.values:
            taken = search.matches(condition | {key: value})[0].parameters().get(key)
            if isinstance(taken, str) and isinstance(value, bool | float):
                raise InputError(f"{key} is a text, so put quotes around a choice such as {value}")
    except InputError as error:
        raise InputError(f"space.{key}: {error}") from None
    if parameter.kind == "float" and type(taken) is int:
        raise InputError(f"space.{key}: {key} is a whole number, so its range is int, not float")
