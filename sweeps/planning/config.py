"""A sweep's values, from its files, its scale and the command line, and where each came from."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pandemic.errors import InputError, unknown
from pandemic.schema.dotted import flatten, head
from sweeps.planning.files import ROOT, SHIPPED, find_config
from sweeps.planning.hydra_idioms import unsupported_key
from sweeps.planning.hydra_source import compose_sweep


@dataclass(frozen=True)
class Config:
    path: Path
    values: dict[str, Any]  # Under dotted keys.
    origins: dict[str, Path | None]  # None for the command line. A key at its default has no entry.

    @contextmanager
    def naming_the_file(self) -> Iterator[None]:
        """Puts the user's file in front of an error, unless its key came from the command line."""
        try:
            yield
        except InputError as error:
            key = error.key or ""
            related = [file for other, file in self.origins.items() if head(other) == head(key)]
            file = self.origins.get(key, related[-1] if related else self.path)
            if file and file.is_relative_to(SHIPPED):
                file = None if self.path.is_relative_to(SHIPPED) else self.path
            raise InputError(f"{file}: {error}" if file else str(error), key=error.key) from None


def compose(
    name: str, overrides: Mapping[str, Any], *, keys: Collection[str], sections: Collection[str]
) -> Config:
    """A sweep's files, then its chosen entry of `scales`, then `overrides`: the later value stands.

    `keys` and `sections` are the top-level keys that a file may have.
    """
    path = find_config("sweep", name, SHIPPED)
    values, files = compose_sweep(path, (*sections, "scales"))
    known = (*keys, *sections, "scales", "defaults")
    for key, file in files.items():
        _check_key(key, known, file)
    file = files.get("scales", path)
    scales = _scales(values.pop("scales", None) or {}, known, file)
    scale = overrides.get("scale") or values["scale"] or "default"
    if not isinstance(scale, str) or scale not in scales:
        raise InputError(f"{file.name}: {unknown('scale', scale, scales)}")
    origins = {key: file for key, file in files.items() if file != ROOT} | dict.fromkeys(scales[scale], file)
    return Config(path, values | scales[scale] | dict(overrides), origins | dict.fromkeys(overrides))


def _scales(section: object, known: Collection[str], file: Path) -> dict[str, dict[str, Any]]:
    if not isinstance(section, dict) or not all(isinstance(values, dict) for values in section.values()):
        raise InputError(f"{file}: scales must hold, under each name, the keys that it changes")
    for key in (key for values in section.values() for key in values):
        _check_key(key, known, file)
    with Config(file, {}, {}).naming_the_file():
        return {"default": {}} | {name: flatten(values) for name, values in section.items()}


def _check_key(key: str, known: Collection[str], file: Path) -> None:
    if head(key) not in known:
        raise InputError(f"{file}: {unsupported_key(key) or unknown('key', key, known)}")
