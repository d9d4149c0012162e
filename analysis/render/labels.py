"""How parameters, their values and result columns read as labels."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction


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


def heading(name: str) -> str:
    """Of a column whose means are shown."""
    return {"won": "Win rate", "cpu_seconds": "CPU seconds a game"}.get(name, f"Mean {text(name)}")


def named(keys: Sequence[str], values: Sequence[object]) -> str:
    """A word speaks for itself, but a number needs its key. What a cell lacks is left out."""

    def name(key: str, value: object) -> str:
        is_word = isinstance(value, str) and not value[:1].isdigit() and value != "null"
        return text(value) if is_word else f"{text(key).removeprefix('agent.')}={text(value)}"

    found = [name(key, value) for key, value in zip(keys, values, strict=True) if value is not None]
    return ", ".join(found) or (f"no {listing(keys)}" if keys else "")


def listing(names: Sequence[str]) -> str:
    *others, last = map(text, names)
    return f"{', '.join(others)} and {last}" if others else last


def wrapped(label: str, width: int, lines: int = 4) -> str:
    """It breaks after `_` and the like too. It is cut short, as a tuned agent has dozens of parameters."""
    found = [""]
    for piece in re.findall(rf"[^ _,/:]{{1,{max(width, 30)}}}[ _,/:]*|.", label):
        if found[-1] and len(found[-1] + piece.rstrip()) > width:
            found.append("")
        found[-1] += piece
    return "\n".join(line.rstrip() for line in found[:lines]) + " ..." * (len(found) > lines)
