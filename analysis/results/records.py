"""Writes a file whole or not at all, and reads a JSON file so that any damage is noticed.

These functions replace whatever has the file's name, which is right for a result folder's own records.
Tables, figures and pages go through `outputs`, which spares a user's files.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import MISSING, fields
from functools import cache
from operator import call
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, BinaryIO, TypeVar, get_args, get_origin, get_type_hints, is_typeddict

from pandemic.errors import InputError, quote

T = TypeVar("T")

PARTIAL = ".partial"  # The suffix of a file that is still being written.


@contextmanager
def replacing(
    path: Path, drafts: Path | None = None, *, approve: Callable[[Path], None] | None = None
) -> Iterator[BinaryIO]:
    """Open a new file for `path`. A crash or a full disk leaves the old or the new, and an error names it.

    The new one is written beside the old, or in the folder `drafts`. It takes its name once it is whole, and
    `approve` has been called with it.
    """
    partial = (drafts or path.parent) / f".{path.name}.{os.getpid()}{PARTIAL}"
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if approve:
            approve(partial)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def copy_file(path: Path, target: Path) -> None:
    """Copy a file and its modification time, which tells the later of two saved games."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with path.open("rb") as original, replacing(target) as file:
        shutil.copyfileobj(original, file)
    os.utime(target, ns=(path.stat().st_atime_ns, path.stat().st_mtime_ns))


def write_record(path: Path, text: str) -> None:
    """Write a text as one of a result folder's own records, over any file of that name."""
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def write_json(path: Path, content: object, indent: int | None = None) -> None:
    """Write a record as JSON. A value that JSON cannot hold becomes its text."""
    write_record(path, json.dumps(content, default=str, indent=indent))


def next_number(folder: Path) -> str:
    """Return the next free name, such as `0003`, in a folder of numbered entries.

    Make the folder if it is missing.
    """
    folder.mkdir(exist_ok=True)
    taken = (int(entry.stem) for entry in folder.iterdir() if entry.stem.isdecimal())
    return f"{max(taken, default=0) + 1:04}"


def digest(path: Path) -> str:
    """Return the SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_json(path: Path) -> Any:
    """Return the content of a JSON file, or None if the file is missing or damaged."""
    try:
        return parse_json(path.read_bytes())
    except FileNotFoundError:
        return None


def parse_json(text: str | bytes) -> Any:
    """Return the value of a JSON text, or None if the text is damaged."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def check_format(file: object, stored: object, newest: int) -> None:
    """Raise `InputError` unless a file's stored format is a number from 1 to `newest`."""
    if not is_format(stored):
        raise InputError(f"{file} is damaged, as its format is {quote(stored)}; move it away")
    if stored not in range(1, newest + 1):
        raise InputError(f"{file} has format {stored}: upgrade pandemic-ai to read it")


def is_format(stored: object) -> bool:
    """Tell whether some release, perhaps a later one, could have given a file this format."""
    return type(stored) is int and stored > 0


def has_keys(content: object, *keys: str) -> bool:
    """Tell whether a value from JSON is an object with all these keys."""
    return isinstance(content, dict) and all(key in content for key in keys)


def fits(value: object, shape: Any) -> bool:
    """Tell whether a value from JSON has this type. A TypedDict or dataclass is an object with its keys.

    Keys that the type does not name are allowed, and so is a whole number in place of a float.
    """
    return _test_for(shape)(value)


def built(cls: type[T], stored: Mapping[str, Any]) -> T:
    """Make a dataclass from those keys of a stored record that are its fields."""
    names = [own.name for own in fields(cls)]  # type: ignore[arg-type]
    return cls(**{name: stored[name] for name in names if name in stored})


@cache
def _test_for(shape: Any) -> Callable[[Any], bool]:
    """Make the test of `fits` for one type, since a large catalogue has a million values to check."""
    if shape in (Any, object):
        return lambda value: True
    if plain := _plain_types(shape):
        return lambda value: type(value) in plain
    kind, inner = get_origin(shape), get_args(shape)
    if kind in (list, dict):
        all_fit = _test_for_all(inner[-1])
        return lambda value: isinstance(value, kind) and all_fit(value.values() if kind is dict else value)
    tests = list(map(_test_for, inner))
    if kind is UnionType:
        return lambda value: any(test(value) for test in tests)
    if kind is tuple:
        return lambda value: (
            isinstance(value, list) and len(value) == len(tests) and all(map(call, tests, value))
        )
    return _test_for_object(shape)


def _test_for_all(shape: Any) -> Callable[[Iterable[Any]], bool]:
    """Make a test of whether each of some values has this type."""
    if plain := _plain_types(shape):
        return lambda values: plain.issuperset(map(type, values))
    return lambda values: all(map(_test_for(shape), values))


def _test_for_object(shape: Any) -> Callable[[Any], bool]:
    """Make the test for a TypedDict or a dataclass."""
    tests = {key: _test_for(own) for key, own in get_type_hints(shape).items()}
    if is_typeddict(shape):
        required = set(shape.__required_keys__)
    else:
        required = {one.name for one in fields(shape) if one.default is one.default_factory is MISSING}

    def test(value: Any) -> bool:
        if not isinstance(value, dict) or not required <= value.keys():
            return False
        return all(tests[key](value[key]) for key in tests if key in value)

    return test


def _plain_types(shape: Any) -> frozenset[type]:
    """Return the types that a shape allows if it is made of texts, numbers and null, or else none."""
    options = frozenset(get_args(shape) if get_origin(shape) is UnionType else [shape])
    if not options <= {str, int, float, bool, NoneType}:
        return frozenset()
    return options | {int} if float in options else options
