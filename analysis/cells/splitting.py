"""Decides which parameters a table or a figure may pool, and by which it must split its groups.

Pooling can reverse a ranking: an agent looks better just because more of its games had an easy setting. So a
parameter is pooled only if every group has the same mix of its values. Agents and versions are never pooled,
and neither is a user's label, unless it only names game settings.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandemic.schema.dotted import LABEL, head, is_label

LACKS = -1  # The code of a cell that does not have a parameter.
ANY = "*"  # Stands for values that another column tells apart.

_PLAYERS = ("agent", "team")
# A parameter whose key ends in one of these says which code or client played.
CODE_KEYS = ("class", "source_hash", "client", "client_version", "behaviour_version")


def is_identity(name: str) -> bool:
    """Return whether a parameter says who plays, or with which version of the code."""
    return name in _PLAYERS or name.rpartition(".")[2] in CODE_KEYS


def is_setting(name: str) -> bool:
    """Return whether a parameter describes the game, and not the agents that play it."""
    return head(name) not in (*_PLAYERS, "cell", LABEL) and not is_identity(name)


def told_by_labels(cells: pd.DataFrame) -> pd.DataFrame:
    """Return a table of cells' parameters without those of the agents that their labels stand for.

    A file of weights is such a parameter, if its seed and its step are labels. It decides some label, and
    goes only if no two agents then look alike. If cells without labels have it too, they keep their values,
    and the others get ANY.
    """
    if not (labels := list(filter(is_label, cells.columns))):
        return cells
    codes = cells.apply(lambda column: pd.factorize(column)[0])
    is_labelled = (codes[labels] != LACKS).any(axis=1)
    kept = [name for name in cells.columns if not is_setting(name) and name not in ("cell", *labels)]
    # Of a file's hash and its name, the name is the better one to keep.
    for name in sorted(kept, key=lambda name: not name.endswith("source_hash")):
        has_it = codes[name] != LACKS
        own = codes[is_labelled & has_it]
        others = [] if name in _PLAYERS else [other for other in kept if other != name]
        decides_a_label = any(own[label].nunique() > 1 and _decide(own, [name], label) for label in labels)
        if decides_a_label and _decide(codes[is_labelled], [*labels, *others], name):
            kept.remove(name)
            if (has_it & ~is_labelled).any():
                cells = cells.assign(**{name: cells[name].mask(is_labelled & has_it, ANY)})
            else:
                cells = cells.drop(columns=name)
    return cells


def _decide(codes: pd.DataFrame, names: Sequence[str], other: str) -> bool:
    """Tell whether cells that agree in the named parameters always agree in another one."""
    return not codes[[*names, other]].drop_duplicates().duplicated(list(names)).any()


def part_of_unit(codes: pd.DataFrame, unit: str | None) -> list[str]:
    """Return the unit and the parameters tied to it, as a file of weights is tied to its training seed.

    They differ between groups by design, so they split nothing. A game's setting is never among them.
    """
    if unit is None or unit not in codes or is_setting(unit):
        return []
    if is_label(unit):  # `told_by_labels` has dealt with the parameters.
        return [unit]

    def follows(name: str) -> bool:
        pairs = codes.loc[codes[name] != LACKS, [name, unit]].drop_duplicates()
        if is_identity(name):
            return is_identity(unit) and pairs[name].is_unique and pairs[unit].is_unique
        return not is_setting(name) and pairs[name].is_unique and (pairs[unit] != LACKS).all()

    return [unit, *(name for name in codes.columns if name not in (unit, "cell") and follows(name))]


def splits(codes: pd.DataFrame, tallies: Collection[pd.DataFrame]) -> list[str]:
    """Return the parameters by which the groups must be split.

    `codes` has a row for each cell, and numbers the values of each parameter that might be pooled.
    A tally has the `games` of each `group` and `cell`. There is one for each column that is averaged.
    """
    if "cell" in codes:  # Some cells differ in something that no parameter names, such as a file's content.
        return list(codes.columns)
    found = [*filter(is_identity, codes.columns), *_changed_together(codes), *_labels_of_agents(codes)]
    while True:
        unlike = [name for tally in tallies for name in _unlike(codes, tally, found)]
        if not unlike:
            return [name for name in codes.columns if name in found]
        found += unlike


def _labels_of_agents(codes: pd.DataFrame) -> list[str]:
    """Return the labels that do not follow from the game's setting, and so may stand for different agents."""
    settings = list(filter(is_setting, codes.columns))
    labels = filter(is_label, codes.columns)
    return [label for label in labels if not (settings and _decide(codes, settings, label))]


def _changed_together(codes: pd.DataFrame) -> list[str]:
    """Return the agents' parameters that only ever change together with another one.

    They describe different agents, such as an agent and its tuned version, rather than a grid over one agent.
    Such agents may share one name.
    """
    alike = defaultdict(list)
    for name in codes.columns:
        if not (is_setting(name) or is_identity(name) or is_label(name)):
            alike[pd.factorize(codes[name])[0].tobytes()].append(name)
    # One parameter that is given to several seats is still one parameter.
    several = (names for names in alike.values() if len({name.rpartition(".")[2] for name in names}) > 1)
    return [name for names in several for name in names]


def _unlike(codes: pd.DataFrame, tally: pd.DataFrame, split: Sequence[str]) -> list[str]:
    """Return the parameters whose mix of values still differs between groups after splitting by `split`."""
    values = codes.iloc[tally["cell"]].reset_index(drop=True)
    group = _numbered(np.column_stack([tally["group"], values[list(dict.fromkeys(split))]]))
    values, games = values.drop(columns=list(split)), tally["games"].to_numpy()
    # An agent that lacks a parameter has no mix of it, and can be compared with any other.
    has = (values != LACKS).groupby(group).transform("any")

    def is_alike(names: list[str]) -> bool:
        kept = has[names].all(axis=1).to_numpy()
        return _have_one_mix(group[kept], _numbered(values[names].to_numpy()[kept]), games[kept])

    if alone := [name for name in values.columns if not is_alike([name])]:
        return alone
    # Each parameter may have the same mix everywhere, while their combinations do not.
    kinds = combinations_with_replacement(has.drop_duplicates().to_numpy(bool), 2)
    for shared in dict.fromkeys(tuple(values.columns[first & second]) for first, second in kinds):
        if len(shared) > 1 and not is_alike(list(shared)):
            return list(shared[:1])
    return []


def _numbered(rows: NDArray[np.int64]) -> NDArray[np.intp]:
    """Give equal rows the same number."""
    return np.unique(rows.astype(int), axis=0, return_inverse=True)[1].ravel()


def _have_one_mix(group: NDArray[np.intp], value: NDArray[np.intp], games: NDArray[np.int64]) -> bool:
    """Return whether each value has the same share of every group's games."""
    counts = pd.Series(games).groupby([group, value]).sum()
    of_group, of_value = (counts.groupby(level=level).transform("sum") for level in (0, 1))
    return bool((counts * games.sum() == of_group * of_value).all())
