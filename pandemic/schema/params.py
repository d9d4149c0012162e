"""Frozen dataclasses as config schemas: checks what people type against the annotations."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from pandemic.errors import InputError, about, quote, unknown
from pandemic.schema.dotted import flatten

T = TypeVar("T")
Scalar = bool | int | float | str | None

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_DECIMAL = rf"(?:{_DIGITS}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{{1,2}})?"
_NUMBER = re.compile(rf"([-+]?{_DECIMAL})(?:\s*/\s*({_DECIMAL}))?")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclasses.dataclass(frozen=True)
class Between:
    """Bounds for a number, both included: `Annotated[int, Between(1, 100)]`."""

    low: float
    high: float

    def __call__(self, value: float, key: str) -> float:
        if not self.low <= value <= self.high:
            raise InputError(f"{key} must be between {self.low:,} and {self.high:,}, not {quote(value)}")
        return value


Share = Annotated[float, Between(0, 1)]


@lru_cache(maxsize=4096)
def plain(word: str) -> str:
    """A name without its case, accents, spaces and punctuation: `São Paulo` is `saopaulo`."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", word).casefold() if letter.isalnum())


def choose(what: str, word: object, choices: Iterable[str]) -> str:
    """The choice that the word means, however it was typed."""
    known = {plain(choice): choice for choice in choices}
    if isinstance(word, str) and plain(word) in known:
        return known[plain(word)]
    with about(what):
        raise unknown(what, word, known.values())


def convert(annotation: Any, value: Any, key: str) -> Any:
    """The value as the annotation's type. Each callable in `Annotated` then gets (value, key)."""
    with about(key):
        return _convert(annotation, value, key)


def _convert(annotation: Any, value: Any, key: str) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        value = _convert(arguments[0], value, key)
        for check in arguments[1:]:
            value = check(value, key)
        return value
    if origin in (Union, UnionType):
        if value is None or (isinstance(value, str) and value.casefold() in ("none", "null")):
            return None
        (inner,) = (argument for argument in arguments if argument is not NoneType)
        return _convert(inner, value, key)
    if annotation is Any:
        return value
    if value is None:
        raise InputError(f"{key} has no value")
    if origin is Literal:
        return choose(key, value, arguments)
    if origin is tuple:
        if not isinstance(value, list | tuple):
            raise InputError(f"{key} must be a list in brackets, not {quote(value)}")
        return tuple(_convert(arguments[0], item, key) for item in value)
    if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
        return value if isinstance(value, annotation) else build(annotation, value, key)
    return _scalar(annotation, value, key)


def build(cls: type[T], values: Any, prefix: str = "") -> T:
    """A dataclass from a mapping. Errors name each key under the prefix, as `agent.K`."""
    if not isinstance(values, Mapping):
        raise InputError(f"{prefix or 'the file'} must hold keys and values, not {quote(values)}")
    hints, required = _schema(cls)  # type: ignore[arg-type]
    dot = f"{prefix}." if prefix else ""
    for name in values:
        if name not in hints:
            raise unknown("key", f"{dot}{name}", (dot + known for known in hints))
    for name in required:
        if name not in values:
            raise InputError(f"{dot}{name} is missing")
    with about(prefix):
        return cls(**{name: convert(hints[name], value, dot + name) for name, value in values.items()})


def parameters_of(instance: Any, prefix: str) -> dict[str, Scalar]:
    """A dataclass's values under their dotted keys, with lists as the text that an override takes."""
    flat = flatten({prefix: instance}, _fields_of)
    return {key: as_text(value) if isinstance(value, tuple) else value for key, value in flat.items()}


def _fields_of(key: str, value: Any) -> dict[str, Any] | None:
    if not dataclasses.is_dataclass(value):
        return None
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def changes(value: Any) -> Any:
    """A dataclass as JSON data without its defaults, so that a field added later changes no hash of it."""
    if isinstance(value, tuple):
        return [changes(item) for item in value]
    if not dataclasses.is_dataclass(value):
        return value
    fields = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
    return {field.name: changes(own) for field, own in fields if own != field.default}


def named(choice: Any, key: str) -> tuple[str, dict[str, Any]]:
    """The name and overrides in `uct` or `{name: uct, hand_limit: 6}`."""
    overrides = dict(choice) if isinstance(choice, Mapping) else {"name": choice}
    return convert(str, overrides.pop("name", None), f"{key}.name" if overrides else key), overrides


def as_text(items: Iterable[object]) -> str:
    return f"[{','.join(map(str, items))}]"


@cache
def _schema(cls: Any) -> tuple[dict[str, Any], list[str]]:
    hints = get_type_hints(cls, include_extras=True)
    fields = dataclasses.fields(cls)
    required = [field.name for field in fields if field.default is field.default_factory]  # both MISSING
    return {field.name: hints[field.name] for field in fields}, required


def _scalar(kind: type, value: Any, key: str) -> Scalar:
    if isinstance(value, Mapping | list | tuple):
        raise InputError(f"{key} takes one value, not {quote(value)}")
    if kind is str:
        return str(value)
    if kind is bool:
        if (truth := _TRUTH.get(str(value).strip().casefold())) is None:
            raise InputError(f"{key} must be true or false, not {quote(value)}")
        return truth
    number = _number(value, key)
    if kind is float:
        return float(number)
    if number.denominator != 1:
        raise InputError(f"{key} must be a whole number, not {quote(value)}")
    return int(number)


def _number(value: Any, key: str) -> Fraction:
    if type(value) is int and abs(value) < 10**100:
        return Fraction(value)
    if isinstance(value, float) and abs(value) < 1e100:
        return Fraction(str(value))
    text = str(value).strip()
    if len(text) <= 40 and (found := _NUMBER.fullmatch(text)) and (divisor := Fraction(found[2] or 1)):
        return Fraction(found[1]) / divisor
    if re.fullmatch(r"[-+0-9., ]*,[-+0-9., ]*", text):
        raise InputError(
            f"{key}: the comma in {quote(value)} is ambiguous; write 0.5, 50000 or a list [0, 5]"
        )
    raise InputError(f"{key} must be a number, not {quote(value)}")
