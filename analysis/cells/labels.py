"""The parameters that tell cells apart, and how parameters, values and result columns read as labels."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

import pandas as pd

from analysis.results.catalogue import Parameters
from analysis.results.names import KEYS_OF_EVERY_CELL

_GAME_KEYS = (*KEYS_OF_EVERY_CELL, "agent", "team", "suggestions")


def text(value: object) -> str:
    """Show a parameter's value in a table or figure. Two different numbers or texts never look alike."""
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and math.isfinite(value):
        return _number(float(value))
    word = str(value)
    is_legible = word.isprintable() and word == " ".join(word.split()) and word[:1] not in ("", "'", '"')
    return word if is_legible else repr(word).replace("  ", r" \x20")


def _number(value: float) -> str:
    """Write a float as a whole number, as a fraction such as 2/3, or else with all its digits."""
    if value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if float(f"{value:.6g}") == value:
        return repr(value)
    fraction = Fraction(value).limit_denominator(12)
    return str(fraction) if float(fraction) == value else repr(value)


def one_line(sentence: object) -> str:
    """Make a message or caption safe to print, with a space for each control character."""
    return "".join(letter if letter.isprintable() else " " for letter in str(sentence))


def short_keys(keys: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    """Drop `agent.` from each key, unless it could then be taken for another key or a `taken` heading."""
    others = {*keys, *taken, *_GAME_KEYS, "failed"}  # That heading is shown only if a game failed.
    return [text(key if (short := key.removeprefix("agent.")) in others else short) for key in keys]


def heading(name: str) -> str:
    """Return the heading for the means of a column, such as "Win rate" for `won`."""
    known = {"won": "Win rate", "cpu_seconds": "CPU seconds a game", "wall_seconds": "Wall seconds a game"}
    return known.get(name, f"Mean {text(name)}")


def named(keys: Sequence[str], values: Sequence[object]) -> str:
    """Join parameter values into one label, such as `mcts, N=500`.

    A word stands alone, and a number gets its key. A parameter that the cell lacks is left out.
    """

    def name(key: str, value: object) -> str:
        is_word = isinstance(value, str) and not value[:1].isdigit() and value != "null"
        return text(value) if is_word else f"{key}={text(value)}"

    pairs = zip(short_keys(keys), values, strict=True)
    found = [name(key, value) for key, value in pairs if value is not None]
    return ", ".join(found) or (f"no {listing(keys)}" if keys else "")


def listing(names: Sequence[str]) -> str:
    *others, last = map(text, names)
    return f"{', '.join(others)} and {last}" if others else last


def wrapped_apart(labels: Sequence[str], width: int) -> list[str]:
    """Wrap the labels of one axis or legend, on as many lines as keep different labels different."""
    lines = 4
    while len(set(found := [wrapped(label, width, lines) for label in labels])) < len(set(labels)):
        if lines > max(map(len, labels)):
            break
        lines += 1
    return found


def wrapped(label: str, width: int, lines: int = 4) -> str:
    """Wrap a label to `width` letters, and cut it short after `lines` lines.

    A line may also break after `_`, `,`, `/` or `:`, since names of parameters have few spaces.
    """
    found = [""]
    for piece in re.findall(rf"[^ _,/:]{{1,{max(width, 30)}}}[ _,/:]*|.", label):
        if found[-1] and len(found[-1] + piece.rstrip()) > width:
            found.append("")
        found[-1] += piece
    return "\n".join(line.rstrip() for line in found[:lines]) + " ..." * (len(found) > lines)


def varying_parameters(cells: Mapping[str, Parameters]) -> pd.DataFrame:
    """Return a table, indexed by cell id, with a column for each parameter that tells the cells apart."""
    described = list(cells.values())
    keys = _varying(described) or ["agent" if all(p.get("agent") for p in described) else "team"]
    rows = [tuple(_label(parameters, key) for key in keys) for parameters in described]
    labels = pd.DataFrame(rows, index=pd.Index(list(cells), name="cell"), columns=keys, dtype=object)
    if len({tuple(map(exact, row)) for row in rows}) < len(rows):  # They differ only in their versions.
        labels["id"] = list(cells)
    return labels


def exact(value: object) -> tuple[bool, object]:
    """Return a key for grouping by a value. Python alone would take `true` for 1, and `false` for 0."""
    return isinstance(value, bool), value


def _label(parameters: Parameters, key: str) -> object:
    """Return a parameter's value for a table: "null" if it is set to null, and None if the cell lacks it.

    A limit that is turned off must not look like one that the cell does not have.
    """
    return "null" if key in parameters and parameters[key] is None else parameters.get(key)


def _varying(described: Sequence[Parameters]) -> list[str]:
    """Return the keys that vary between cells, except those that only follow from the rules or agent."""
    alike = defaultdict(list)  # Most cells have the same keys, so their values can be taken by the column.
    for parameters in described:
        alike[tuple(parameters)].append(parameters.values())
    values: dict[str, dict[object, set[object]]] = defaultdict(lambda: defaultdict(set))
    for keys, rows in alike.items():
        columns = dict(zip(keys, zip(*rows, strict=True), strict=True))
        for key, column in columns.items():
            owners = columns.get(_owner(key)) or [None] * len(rows)
            for owner, value, _ in set(zip(owners, column, map(type, column), strict=True)):
                values[key][owner].add(exact(value))
    mixed = len({parameters.get("agent") is None for parameters in described}) > 1
    if "participant" in values:  # In a study, it names the people of all seats.
        values = {key: by_owner for key, by_owner in values.items() if not key.endswith(".client")}
    return [
        key
        for key, by_owner in values.items()
        if any(len(seen) > 1 for seen in by_owner.values()) or (mixed and key in ("agent", "team"))
    ]


def _owner(key: str) -> str:
    """Return the key whose value decides this key's default, such as `agent` for `agent.K`."""
    if key in ("rules", "agent", "team"):
        return ""
    group, dot, _ = key.partition(".")
    return group if dot else "rules"
