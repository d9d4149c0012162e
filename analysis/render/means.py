"""Games in groups, and each group's means with their intervals. Users' tables and figures show these."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.folder.catalogue import Parameters
from analysis.render.labels import listing
from analysis.stats import paired, pooled
from analysis.stats.varying import varying_parameters
from pandemic.errors import InputError

Places = NDArray[np.intp]

_UNEQUAL = 0.1  # Two groups differ in a parameter if one of its values has shares of them this far apart.


@dataclass(frozen=True)
class Games:
    cells: Mapping[str, Parameters]  # Those that have games.
    results: pd.DataFrame  # For each game: its cell, seed and set-up, and any other columns and metrics.
    metrics: Mapping[str, str | None] = field(default_factory=dict)  # The hash of each one's source.
    notes: Sequence[str] = ()

    @cached_property
    def varying(self) -> pd.DataFrame:
        """For each cell, the parameters that tell it from the others."""
        return varying_parameters(self.cells).rename(columns={"id": "cell"})

    @cached_property
    def cell_of_game(self) -> Places:
        return pd.Index(list(self.cells)).get_indexer(self.results["cell"])

    def is_result(self, name: str) -> bool:
        """Whether it is a number that games give, unlike a parameter or a word."""
        return name in self.results and pd.api.types.is_numeric_dtype(self.results[name])

    def has_fractions(self, name: str) -> bool:
        return self.is_result(name) and bool((self.results[name].astype(float) % 1 > 0).any())

    def categories(self, name: str) -> pd.Categorical:
        """Each game's value. A parameter's words keep the order of the sweep, and all else is sorted."""
        if name in self.results and name != "cell":
            return pd.Categorical(self.results[name].convert_dtypes())
        values = [cell if name == "cell" else _shown(own, name) for cell, own in self.cells.items()]
        return categorical(values).take(self.cell_of_game)


def _shown(parameters: Parameters, name: str) -> object:
    return "null" if parameters.get(name, "") is None else parameters.get(name)


def categorical(values: Iterable[Any]) -> pd.Categorical:
    """Numbers in rising order, and then words as they come."""
    values = list(values)
    found = [value for value in dict.fromkeys(values) if not pd.isna(value)]
    found.sort(key=lambda value: math.inf if isinstance(value, str) else value)
    places = {value: place for place, value in enumerate(found)}
    return pd.Categorical.from_codes(
        [places.get(value, -1) for value in values], pd.Index(found, dtype=object)
    )


def distinct(table: pd.DataFrame, names: Sequence[str]) -> tuple[list[tuple[Any, ...]], Places]:
    """The combinations that some categorical columns have, in order, and each row's place among them."""
    places = np.zeros(len(table), np.intp)
    for name in names:
        column = table[name].cat
        places = np.unique(places * (len(column.categories) + 1) + column.codes, return_inverse=True)[1]
    firsts = table[list(names)].iloc[np.unique(places, return_index=True)[1]].astype(object)
    return list(map(tuple, firsts.where(firsts.notna(), None).to_numpy())), places


@dataclass(frozen=True)
class Means:
    groups: pd.DataFrame  # A row for each group, and a categorical column for each name that made them.
    numbers: Mapping[str, pd.DataFrame]  # For each averaged name: each group's mean, low, high and games.
    notes: Sequence[str] = ()  # What a reader must be told about parameters that were not named.

    def labels(self, names: Iterable[str]) -> list[str]:
        """Those of the names that made the groups, less any whose mean stands for them."""
        return [name for name in dict.fromkeys(names) if name not in self.numbers]


def means(games: Games, by: Sequence[str], values: Sequence[str]) -> Means:
    """A result with fractions, such as CPU time, would give every game a group of its own.

    So such a name in `by` keeps the cells apart, and stands for its mean in each group.
    """
    averaged = [name for name in dict.fromkeys(by) if games.has_fractions(name)]
    names = [
        name for name in dict.fromkeys([*by, *(games.varying if averaged else ())]) if name not in averaged
    ]
    for name in set(names).intersection(by, values):
        raise InputError(f"{name} cannot both make the groups and be averaged in them")
    names = [name for name in names if name not in values]
    of_game = pd.DataFrame({name: games.categories(name) for name in names}, index=games.results.index)
    places = distinct(of_game, names)[1]
    members = np.split(np.argsort(places, kind="stable"), np.cumsum(np.bincount(places))[:-1])
    numbers = {name: _numbers(games, name, members) for name in dict.fromkeys([*values, *averaged])}
    groups = of_game.iloc[[own[0] for own in members]].reset_index(drop=True)
    groups = groups.assign(**{name: categorical(numbers[name]["mean"]) for name in averaged})
    return Means(groups, numbers, [*_notes(games, names, places), *games.notes])


def _numbers(games: Games, name: str, members: Sequence[Places]) -> pd.DataFrame:
    """Games without a value, such as those of an agent with no tree, do not count."""
    is_played = name in games.results
    column = games.results[name] if is_played else pd.Series(games.categories(name)).astype(object)
    if not (known := column.notna().to_numpy()).any():
        raise InputError(f"no game has a {name}")
    values = np.full(len(column), math.nan)
    values[known] = paired.numbers(pd.DataFrame({name: column[known].infer_objects()}), name)
    is_rate = (column.dtype == bool or name in games.metrics) and np.isin(values, (0, 1)).all()
    seeds, setups = games.results["seed"].to_numpy(), pd.factorize(games.results["setup"])[0]

    def row(own: Places) -> tuple[float, float, float, int]:
        if not len(own):
            return math.nan, math.nan, math.nan, 0
        if not is_played:  # A parameter has no noise.
            return values[own].mean(), math.nan, math.nan, len(own)
        low, high = pooled.interval(values[own], seeds[own], setups[own], is_rate=bool(is_rate))
        return values[own].mean(), low, high, len(own)

    return pd.DataFrame([row(own[known[own]]) for own in members], columns=["mean", "low", "high", "games"])


def _notes(games: Games, names: Sequence[str], places: Places) -> list[str]:
    if "cell" in names:
        return []
    counts = pd.DataFrame({"group": places, "cell": games.cell_of_game}).value_counts()
    group, cell = (counts.index.get_level_values(level).to_numpy() for level in ("group", "cell"))
    labels = games.varying.drop(columns="cell", errors="ignore")
    mixed, unequal = [], []
    for name in labels.columns.difference(names, sort=False):
        # A cell that lacks a parameter has no value of it. Lacking an agent, it has a team.
        value = pd.factorize(labels[name], use_na_sentinel=name not in ("agent", "team"))[0][cell]
        has = value >= 0
        shares = pd.crosstab(group[has], value[has], counts.to_numpy()[has], aggfunc="sum", normalize="index")
        if ((shares > 0).sum(axis=1) > 1).any():
            mixed.append(name)
        is_named_by_seat = name == "roles" and any(other.startswith("role_") for other in names)
        if (shares.max() - shares.min()).max() > _UNEQUAL and not is_named_by_seat:
            unequal.append(name)
    if labels.iloc[cell].set_index(pd.Index(group, name="group")).reset_index().duplicated().any():
        mixed.append("cells with equal parameters but other code or files")
    return [
        *([f"Pooled over {listing(mixed)}. Each game counts once."] if mixed else []),
        *([f"The groups also differ in {listing(unequal)}."] if unequal else []),
    ]
