"""The types of the keys that say where a command writes."""

import re
from typing import Annotated, Any

from pandemic.errors import InputError, quote
from pandemic.schema.params import convert


def _text_or_null(value: Any, key: str) -> str | None:
    return None if value in (None, "null") else convert(str, value, key)


def _local(path: str | None, key: str) -> str | None:
    if path and re.match(r"[A-Za-z][A-Za-z0-9+.-]+:/", path):  # `Path` turns `://` into `:/`.
        raise InputError(f"{key}: {quote(path)} is a URL, but only files on this machine can be written")
    return path


def without_references(path: str | None, key: str) -> str | None:
    if path and "${" in path:
        raise InputError(f"{key}: only sweep, compare and tune fill in ${{...}}; write out {quote(path)}")
    return path


OptionalText = Annotated[Any, _text_or_null]  # Unlike in `str | None`, `none` is a word like any other.
ResolvedOut = Annotated[OptionalText, _local]
OptionalOut = Annotated[ResolvedOut, without_references]
Out = Annotated[str, _local, without_references]
