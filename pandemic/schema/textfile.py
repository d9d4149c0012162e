"""Reads the small text files that people write: configs, set-ups and their own code."""

import json
from pathlib import Path

from pandemic.errors import InputError

MAX_BYTES = 256 * 1024


def read_text(path: str | Path) -> str:
    """The same text, whichever editor or system saved it."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES // 1024} KiB")
    try:
        text = data.decode(json.detect_encoding(data))  # `tokenize.open` would refuse Windows's UTF-16
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: the text is not UTF-8; save the file as UTF-8") from None
    # Text pasted from a page or a PDF brings no-break spaces, which YAML would take for letters.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")
