"""The errors that a user can cause. They read well without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A key, value, name or file is wrong. The message names the cause."""

    def __init__(self, *args: object, key: str | None = None) -> None:
        super().__init__(*args)
        self.key = key  # the config key at fault, from which a sweep finds the file to name


class IllegalAction(InputError):
    """The rules do not allow this action in this position."""


@contextmanager
def about(key: str) -> Iterator[None]:
    """Gives this key to an error that has none yet."""
    try:
        yield
    except InputError as error:
        error.key = error.key or key
        raise


def quote(value: object) -> str:
    """A user's value as it may stand in a message: on one line, and short."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def unknown(what: str, word: object, choices: Iterable[str]) -> InputError:
    """The error for a word that is not among the choices, naming the nearest one."""
    known = {choice.casefold(): choice for choice in choices}
    message = f"unknown {what} {quote(word)}"
    if nearest := get_close_matches(str(word)[:100].casefold(), known, n=1):
        message += f"; did you mean {known[nearest[0]]!r}?"
    elif 0 < len(known) <= 25:
        message += f"; choose from {', '.join(known.values())}"
    return InputError(message, key=str(word) if what == "key" else None)
