"""The errors that a user can cause. They read well without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A key, value, name or file is wrong. The message names the cause."""


class IllegalAction(InputError):
    """The rules do not allow this action in this position."""


def quote(value: object) -> str:
    """A user's value as it may stand in a message: on one line, and short."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def unknown(what: str, word: object, choices: Iterable[str]) -> InputError:
    """The error for a word that is not among the choices, naming the nearest one."""
    known = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(str(word)[:100].casefold(), known, n=1):
        return InputError(f"unknown {what} {quote(word)}; did you mean {known[nearest[0]]!r}?")
    if 0 < len(known) <= 25:
        return InputError(f"unknown {what} {quote(word)}; choose from {', '.join(known.values())}")
    return InputError(f"unknown {what} {quote(word)}")
