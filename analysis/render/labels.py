"""How a parameter's value reads as a label."""

import math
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
