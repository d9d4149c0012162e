"""The `key=value` words of a command line."""

import os
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from pandemic.errors import InputError, quote
from sweeps.planning.hydra_idioms import unsupported_key

MAX_NESTING = 20


def is_override(word: str) -> bool:
    """A file's name may have an equals sign too."""
    return "=" in word and not os.path.isfile(word)


def command_line(command: str, words: Iterable[str]) -> str:
    """As it can be pasted into a shell."""
    return shlex.join(["pandemic", command, *words])


def split_words(words: Iterable[str]) -> dict[str, str]:
    """Each key's text. The last of a repeated key wins, and Hydra's `+key` and `++key` mean `key`."""
    pairs = {}
    for word in words:
        key, equals, text = word.partition("=")
        if error := unsupported_key(key.strip().lstrip("+")):
            raise error
        if not equals or not key.strip("+ "):
            raise InputError(f"expected key=value, not {quote(word)}")
        pairs[key.strip().lstrip("+")] = text.strip()
    return pairs


def split_commas(text: str) -> list[str]:
    """Split at the commas that stand outside brackets and quotes."""
    items, depth, in_quotes = [""], 0, ""
    for letter in text:
        if in_quotes:
            in_quotes = "" if letter == in_quotes else in_quotes
        elif letter in "'\"" and (depth or not items[-1].strip()):
            in_quotes = letter
        else:
            depth += (letter in "([{") - (letter in ")]}")
        if depth > MAX_NESTING:
            raise InputError(f"{quote(text)} is nested more than {MAX_NESTING} levels deep")
        if letter == "," and not depth and not in_quotes:
            items.append("")
        else:
            items[-1] += letter
    return [item.strip() for item in items]


def parse_value(key: str, text: str) -> Any:
    """Hydra reads lists, mappings and quotes. Anything else stays text, for the schema to judge."""
    if not text:
        raise InputError(f"{key} has an empty value")
    if not text.startswith(("[", "{", "'", '"')):
        return None if text == "null" else text

    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.errors import HydraException

    try:
        return OverridesParser.create().parse_overrides([f"key={text}"])[0].value()
    except HydraException:
        raise InputError(
            f"{key}: cannot read {quote(text)}; close each bracket, and quote words with unusual letters"
        ) from None


def as_words(overrides: Iterable[str] | Mapping[str, object]) -> list[str]:
    """The command-line form of overrides given from Python."""
    if isinstance(overrides, Mapping):
        return [f"{key}={_as_text(value)}" for key, value in overrides.items()]
    return [overrides] if isinstance(overrides, str) else list(overrides)


def _as_text(value: object, *, nested: bool = False) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}:{_as_text(item, nested=True)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(_as_text(item, nested=True) for item in value) + "]"
    text = "null" if value is None else str(value)
    if nested and not (text.isascii() and all(letter.isalnum() or letter in "_./+-" for letter in text)):
        return '"' + text.replace('"', r"\"") + '"'
    return text
