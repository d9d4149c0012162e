"""The errors that a user can cause. They read well without a traceback."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher, get_close_matches

Place = tuple[str | int, ...]  # the keys and item numbers that lead to a value, as ("players", 1, "hand")

_CHOICES_SHOWN = 60  # enough for all the cards


class InputError(ValueError):
    """A key, value, name or file is wrong. The message names the cause."""

    def __init__(self, *args: object, key: str | None = None, place: Place = ()) -> None:
        super().__init__(*args)
        self.key = key  # the config key at fault, from which a sweep finds the file to name
        self.place = place  # from which a position's reader finds the line to name


class IllegalAction(InputError):
    """The rules do not allow this action in this position."""


class FolderWarning(UserWarning):
    """A result folder has a fault that its reader can work around."""


def warn(message: str) -> None:
    warnings.warn(message, FolderWarning, stacklevel=2)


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
    """The error for a word that is not among the choices. It names a close one, or else lists them."""
    known = list(dict.fromkeys(choices))
    message = f"unknown {what} {quote(word)}"
    if close := closest(str(word), known):
        message += f"; did you mean {close!r}?"
    elif known:
        message += (
            f"; choose from {', '.join(known[:_CHOICES_SHOWN])}{', ...' * (len(known) > _CHOICES_SHOWN)}"
        )
    return InputError(message, key=str(word) if what == "key" else None)


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that the word is a slip of the pen for, if there is one."""
    typed, known = word[:100].casefold(), {choice.casefold(): choice for choice in choices}
    alike = get_close_matches(typed, known, n=5, cutoff=0.5)
    return next((known[choice] for choice in alike if _is_slip(typed, choice)), None)


def _is_slip(typed: str, choice: str) -> bool:
    """Judges only the words that differ, or the shared `agent.` would make any two keys look alike."""
    words = [re.findall(r"[^\W_]+", text) for text in (typed, choice)]
    wrong, right = ("".join(word for word in own if word not in other) for own, other in (words, words[::-1]))
    if wrong.isdigit():
        return False
    if set(wrong) == set(right) or (len(wrong) >= 4 and right.startswith(wrong)):
        return True
    length = max(len(wrong), len(right))
    slips = length - sum(block.size for block in SequenceMatcher(None, wrong, right).get_matching_blocks())
    return slips <= (length >= 3) + (length >= 6 and wrong[:1] == right[:1])
