"""Finds a sweep's files and has Hydra compose them, once.

Files are read by our strict reader and handed to Hydra as data. What comes back is flat: values under
override keys, with each group's choice under the group's name.
"""

import os
import threading
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pandemic.errors import InputError, quote, unknown
from pandemic.schema.dotted import GROUPS, flatten, nest
from pandemic.schema.yamlfile import read_yaml

_HERE = Path(__file__).resolve().parents[1]
SHIPPED = _HERE / "conf" if (_HERE / "conf").is_dir() else _HERE.parent / "conf"  # A wheel, or a checkout.
SUFFIXES = (".yaml", ".yml")
MAX_FILES = 20
MAX_KEYS = 500
MAX_INTERPOLATIONS = 16  # Each can double the size of a value.

_ROOT = SHIPPED / "config.yaml"
_NAMESPACE = "pandemic"  # Of Hydra's store, which a calling application may use too.
_HYDRA = threading.Lock()


@dataclass(frozen=True)
class Config:
    path: Path
    values: dict[str, Any]
    origins: dict[str, Path]  # The file behind each top-level key.


def find_file(name: str, folders: Collection[Path]) -> Path | None:
    endings = ("",) if name.casefold().endswith(SUFFIXES) else SUFFIXES
    files = (folder / f"{name}{ending}" for folder in folders for ending in endings)
    return next((file for file in files if os.path.isfile(file)), None)


def find_config(what: str, name: str, *shipped: Path) -> Path:
    """A bare name means a shipped file, whatever the launch folder holds. Anything else is a path."""
    is_name = "/" not in name and not name.casefold().endswith(SUFFIXES)
    name = os.path.expanduser(name)
    if found := find_file(name, [*shipped, Path()] if is_name else [Path()]):
        return found
    if os.path.isfile(name):
        return Path(name)
    if is_name:
        raise unknown(what, name, (file.stem for file in sorted(shipped[0].glob("*.yaml")) if file != _ROOT))
    raise InputError(f"{name}: there is no such file")


def read_mapping(path: Path) -> dict[str, Any]:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(
            f"{path}: " + ("the file is empty" if content is None else "expected keys and values")
        )
    return content


def compose(
    name: str, overrides: Mapping[str, Any], *, keys: Collection[str], sections: Collection[str]
) -> Config:
    """The values of a sweep file over those of the files it builds on, and `overrides` over both.

    `keys` are the top-level keys that a file may have. `sections` are further ones, such as `grid`, whose
    value replaces an inherited one whole. The chosen entry of `scales` lies over the files.
    """
    path = find_config("sweep", name, SHIPPED)
    with _HYDRA:
        files = _Files(keys, sections)
        try:
            values = files.compose(path)
            origins = {key: files.paths[int(index)] for key, index in values.pop("_origins", {}).items()}
            whole = {
                key: files.sections[origins[key]][key] for key in (*sections, "scales") if key in origins
            }
            flat = flatten(values)
            scale = overrides.get("scale") or flat["scale"] or "default"
            scaled = files.scale(whole.pop("scales", None), scale, origins.get("scales", path))
            origins |= {key.partition(".")[0]: origins["scales"] for key in scaled}
            whole |= {key: scaled.pop(key) for key in sections if key in scaled}
            return Config(path, _interpolated(flat | scaled | dict(overrides), path) | whole, origins)
        except (HydraException, OmegaConfBaseException) as error:
            raise InputError(f"{path}: {str(error).splitlines()[0]}") from None
        finally:
            ConfigStore.instance().repo.pop(_NAMESPACE, None)


def _interpolated(flat: dict[str, Any], path: Path) -> dict[str, Any]:
    count = repr(flat).count("${")
    if count > MAX_INTERPOLATIONS:
        raise InputError(f"{path}: the config has more than the limit of {MAX_INTERPOLATIONS} interpolations")
    if not count:
        return flat
    resolved: Any = OmegaConf.to_container(OmegaConf.create(nest(flat)), resolve=True)
    return flatten(resolved)


class _Files:
    """Puts a file, and those in its defaults list, into Hydra's store."""

    def __init__(self, keys: Collection[str], sections: Collection[str]) -> None:
        self.keys, self.section_keys = keys, (*sections, "scales")
        self.paths: list[Path] = []
        self.sections: dict[Path, dict[str, Any]] = {}
        self.options = 0

    def compose(self, path: Path) -> dict[str, Any]:
        self._store("sweep", {"defaults": [self._add(_ROOT, ()), self._add(path, ()), "_self_"]})
        started = (
            nullcontext() if GlobalHydra.instance().is_initialized() else hydra.initialize(version_base="1.3")
        )
        with started:
            values: Any = OmegaConf.to_container(hydra.compose(f"{_NAMESPACE}/sweep"))
        return dict(values)

    def scale(self, scales: object, name: object, path: Path) -> dict[str, Any]:
        scales = scales or {}
        if not isinstance(scales, dict) or not all(isinstance(values, dict) for values in scales.values()):
            raise InputError(f"{path}: scales must hold, under each name, the keys that it changes")
        checked: dict[str, Any] = {"default": {}}
        checked |= {scale: self._checked(values, path) for scale, values in scales.items()}
        if not isinstance(name, str) or name not in checked:
            raise InputError(f"{path.name}: {unknown('scale', name, checked)}")
        return checked[name]

    def _checked(self, content: dict[str, Any], path: Path) -> dict[str, Any]:
        try:
            known = (*self.keys, *self.section_keys, "defaults")
            for key in content:
                if key.partition(".")[0] not in known:
                    raise unknown("key", key, known)
            flat = flatten(content)
            plain = [value for key, value in flat.items() if key not in self.section_keys]
            if len(plain) + repr(plain).count(",") > 2 * MAX_KEYS:
                raise InputError(f"the file sets more than the limit of {MAX_KEYS} values outside its grid")
            nest(flat)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return flat

    def _add(self, path: Path, above: tuple[Path, ...]) -> str:
        if len(self.paths) >= MAX_FILES:
            raise InputError(f"{path}: a sweep may build on at most {MAX_FILES} files")
        index = len(self.paths)
        self.paths.append(path)
        flat = self._checked(read_mapping(path), path)
        defaults = self._defaults(flat.pop("defaults", None) or [], (*above, path))
        origins = {key.partition(".")[0]: index for key in flat}
        self.sections[path] = {key: flat.pop(key) for key in self.section_keys if key in flat}
        self._store(f"file{index}", {"defaults": defaults, **nest(flat), "_origins": origins})
        return f"file{index}"

    def _defaults(self, entries: object, chain: tuple[Path, ...]) -> list[Any]:
        """A defaults list as Hydra wants it. `_self_` comes last unless placed, and `override` is implied."""
        path = chain[-1]
        files: list[Any] = []
        choices = []
        for entry in entries if isinstance(entries, list) else [entries]:
            if entry == "_self_":
                files.append(entry)
            elif isinstance(entry, str):
                above = {file.resolve() for file in (*chain, _ROOT)}
                found = (find_file(entry, [folder]) for folder in (path.parent, SHIPPED))
                if parent := next((file for file in found if file and file.resolve() not in above), None):
                    files.append(self._add(parent, chain))
                elif entry != _ROOT.stem:
                    raise InputError(f"{path}: defaults: there is no other sweep {quote(entry)} to build on")
            elif isinstance(entry, dict) and all(isinstance(option, str) for option in entry.values()):
                choices += [self._choice(key, option, path) for key, option in entry.items()]
            else:
                raise InputError(f"{path}: defaults: expected a sweep or `group: option`, not {quote(entry)}")
        return [*files, *([] if "_self_" in files else ["_self_"]), *choices]

    def _choice(self, key: str, option: str, path: Path) -> dict[str, str]:
        group = key.removeprefix("override ").lstrip("/ ")
        if group not in GROUPS:
            raise InputError(f"{path}: defaults: {unknown('group', group, GROUPS)}")
        # An option's own file is read cell by cell, because the group may be an axis.
        self.options += 1
        name = f"option{self.options}"
        node = {group: {"name": option}}
        ConfigStore.instance().store(name, node, group=f"{_NAMESPACE}/{group}", package="_global_")
        return {group if path == _ROOT else f"override {group}": name}

    def _store(self, name: str, node: dict[str, Any]) -> None:
        ConfigStore.instance().store(name, node, group=_NAMESPACE, package="_global_")
