"""How the commands that take no sweep read their words."""

import os
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from pandemic.errors import InputError, unknown
from sweeps.planning.overrides import parse_value, split_words

TOKEN_VARIABLE = "PANDEMIC_TOKEN"


def split_folders(words: Sequence[str]) -> tuple[list[Path], dict[str, str]]:
    """The folders among the words, and each key's text."""
    folders = [word for word in words if "=" not in word or os.path.isdir(word)]
    return list(map(Path, folders)), split_words(word for word in words if word not in folders)


def folders_and_out(words: Sequence[str]) -> tuple[list[Path], Path | None]:
    """The folders among the words, and the value of `out=`."""
    folders, options = split_folders(words)
    for key in options.keys() - {"out"}:
        raise unknown("key", key, ["out"])
    return folders, Path(os.path.expanduser(options["out"])) if options.get("out") else None


def split_keys(words: list[str], own: type, others: tuple[str, ...]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The texts of a dataclass's keys, with the token from the environment, and the other keys' values."""
    texts, names = split_words(words), [field.name for field in fields(own)]
    for key in texts:
        if key not in names and key.partition(".")[0] not in others:
            raise unknown("key", key, (*names, *others))
    settings: dict[str, Any] = {key: text for key, text in texts.items() if key in names}
    if "token" in names:
        settings.setdefault("token", os.environ.get(TOKEN_VARIABLE, "").strip() or None)
    for key in settings.keys() & {key for key, text in texts.items() if not text}:
        raise InputError(f"{key} has an empty value")
    return settings, {key: parse_value(key, text) for key, text in texts.items() if key not in names}
