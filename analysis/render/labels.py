"""What tells cells apart, and how a parameter's value reads."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

import pandas as pd

from analysis.folder.records import Parameters


def label_table(cells: Mapping[str, Parameters]) -> pd.DataFrame:
    """The parameters that tell the cells apart, indexed by cell id."""
    settings = list(cells.values())
    keys = _varying(settings) or ["agent" if all(p.get("agent") for p in settings) else "team"]
    rows = [tuple(_label(parameters, key) for key in keys) for parameters in settings]
    labels = pd.DataFrame(rows, index=pd.Index(list(cells), name="cell"), columns=keys, dtype=object)
    if len(set(rows)) < len(rows):  # The same parameters under different versions.
        labels["id"] = list(cells)
    return labels


def _label(parameters: Parameters, key: str) -> object:
    """A parameter set to null, such as a limit that is off, must not look like one that the cell lacks."""
    return "null" if key in parameters and parameters[key] is None else parameters.get(key)


def _varying(settings: Sequence[Parameters]) -> list[str]:
    """Keys that vary, less those that only follow from the choice of rules or agent."""
    values: dict[str, dict[object, set[object]]] = defaultdict(lambda: defaultdict(set))
    for parameters in settings:
        for key, value in parameters.items():
            values[key][parameters.get(_owner(key))].add(value)
    mixed = len({parameters.get("agent") is None for parameters in settings}) > 1
    return [
        key
        for key, by_owner in values.items()
        if any(len(seen) > 1 for seen in by_owner.values()) or (mixed and key in ("agent", "team"))
    ]


def _owner(key: str) -> str:
    """The key whose value brings this one's default."""
    if key in ("rules", "agent", "team"):
        return ""
    group, dot, _ = key.partition(".")
    return group if dot else "rules"


def text(value: object) -> str:
    """A parameter's value as tables and figures show it."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and math.isfinite(value):
        short, fraction = f"{value:.6g}", Fraction(value).limit_denominator(12)
        return str(fraction) if float(short) != value == float(fraction) else short
    return "".join(letter if letter.isprintable() else " " for letter in str(value))
