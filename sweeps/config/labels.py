"""Checks a user's labels, such as `label.seed=3`, which are columns on a cell and change no game."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from analysis.cells.splitting import CODE_KEYS
from pandemic.errors import InputError, quote
from pandemic.matches.match import Match
from pandemic.schema.dotted import LABEL, head
from pandemic.schema.params import Scalar, convert
from pandemic.schema.secrets import is_secret_name

_EXACT = 2**53  # Up to here, a column of floats holds every whole number.


def labels_of(point: Mapping[str, Any]) -> dict[str, Scalar]:
    """Return a point's labels, each as a number, a truth value, a text or None."""
    return {_checked_key(key): _typed(key, value) for key, value in point.items() if head(key) == LABEL}


def _checked_key(key: str) -> str:
    name = key.partition(".")[2]
    if not re.fullmatch(r"\w{1,60}", name):
        raise InputError(f"{key}: a label needs a name of letters, digits and _, as in label.seed=3", key=key)
    if name in CODE_KEYS or is_secret_name(name):
        raise InputError(f"{key}: results use that name for something else; choose another", key=key)
    return key


def _typed(key: str, value: Any) -> Scalar:
    """Read `007` and `1e3` as whole numbers, `0.5` as a float, `true` as a bool, and the rest as text."""
    if isinstance(value, list | tuple | Mapping):
        raise InputError(f"{key} must be a number or a text, not {quote(value)}", key=key)
    if value is None:
        return None
    if str(value).casefold() in ("true", "false"):
        return str(value).casefold() == "true"
    for kind in (int, float):
        with suppress(InputError):
            if abs(number := convert(kind, value, key)) <= _EXACT:
                return kind(number)
    return str(value)


def with_labels_of_both(first: Match, second: Match, cause: str) -> Match:
    """Join the labels of two matches that are one cell. Refuse two values of a label, with the `cause`."""
    labels = dict(first.labels)
    for key, value in second.labels:
        if labels.setdefault(key, value) != value:
            raise InputError(
                f"{key} is both {quote(labels[key])} and {quote(value)} for one cell, whose games would "
                f"count twice. {cause}",
                key=key,
            )
    return replace(first, labels=tuple(labels.items()))
