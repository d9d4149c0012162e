"""Hydra composes a file with those in its defaults list, and reads them through our strict reader.

Hydra's own reader takes `010` for 8 and `no` for false. This one hands it text, under dotted keys.
"""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra._internal.config_repository import CachingConfigRepository, ConfigRepository
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.sources_registry import SourcesRegistry
from hydra.errors import HydraException
from hydra.plugins.config_source import ConfigResult, ConfigSource
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pandemic.errors import InputError, quote, unknown
from pandemic.schema.dotted import GROUPS, flatten, respelled
from sweeps.planning.files import ROOT, SHIPPED, find_file, read_mapping

MAX_FILES = 20
MAX_VALUES = 1000  # Outside the grid. Hydra takes a millisecond for each.


def compose_sweep(path: Path, sections: Collection[str]) -> tuple[dict[str, Any], dict[str, Path]]:
    """Each key's value, and the file that set it. A section, such as `grid`, is replaced and never merged."""
    return _compose([ROOT, path], "", sections)


def compose_option(path: Path, group: str) -> dict[str, Any]:
    """What a file such as agent/mcts.yaml sets."""
    return _compose([path], group, ())[0]


def _compose(paths: list[Path], group: str, sections: Collection[str]) -> tuple[dict, dict[str, Path]]:
    # These are the steps of `hydra.compose`, without its global state and its own slow `hydra:` node.
    SourcesRegistry.instance().register(_Source)
    search_path = ConfigSearchPathImpl()
    search_path.append("main", "pandemic://")
    repository: Any = CachingConfigRepository(ConfigRepository(search_path))
    (source,) = repository.get_sources()
    source.group, source.sections = group, sections
    source.ready["primary"] = {"defaults": [source.number(path, ()) for path in paths]}
    try:
        order = create_defaults_list(repository, "primary", [], prepend_hydra=False, skip_missing=False)
        merged = OmegaConf.merge(*(repository.load_config(one.config_path).config for one in order.defaults))
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(f"{paths[-1]}: {str(error).splitlines()[0]}") from None
    config: Any = OmegaConf.to_container(merged)
    files = {key: source.files[number] for key, number in config.pop("_origins", {}).items()}
    values = {key: file.values[key] if key in sections else config.get(key) for key, file in files.items()}
    for key, file in files.items():  # Hydra fills in `???`, a value that must be given, even by a default.
        if file.values.get(key) == "???" and values[key] == source.files["0"].values.get(key):
            values[key] = "???"
    return values, {key: file.path for key, file in files.items()}


@dataclass
class _File:
    path: Path
    children: tuple[Path, ...]  # The files that build on it.
    values: dict[str, Any]


class _Source(ConfigSource):
    """Files go by number, since they can lie in any folder, and have the name of the one they build on."""

    def __init__(self, provider: str, path: str) -> None:
        super().__init__(provider, path)
        self.group = ""  # Of the option that is composed; none for a sweep.
        self.sections: Collection[str] = ()
        self.files: dict[str, _File] = {}
        self.ready: dict[str, dict[str, Any]] = {}  # Configs that are no file.

    @staticmethod
    def scheme() -> str:
        return "pandemic"

    def available(self) -> bool:
        return True

    def is_group(self, config_path: str) -> bool:
        return config_path in GROUPS

    def is_config(self, config_path: str) -> bool:
        return config_path in self.files or config_path in self.ready

    def load_config(self, config_path: str) -> ConfigResult:
        node = (
            OmegaConf.create(self.ready[config_path])
            if config_path in self.ready
            else self._read(config_path)
        )
        return ConfigResult(self.provider, self.full_path(), node, {"package": "_global_"})

    def number(self, path: Path, children: tuple[Path, ...]) -> str:
        if len(self.files) >= MAX_FILES:
            raise InputError(f"{path}: a config may build on at most {MAX_FILES} files")
        number = str(len(self.files))
        self.files[number] = _File(path, children, {})
        return number

    def _read(self, number: str) -> DictConfig:
        file = self.files[number]
        content = read_mapping(file.path)
        try:
            content = respelled(content, f"{self.group}." if self.group else "")
            is_parameter = self.group and not isinstance(content.get("defaults"), list)
            defaults = self._defaults([] if is_parameter else content.pop("defaults", None) or [], number)
            file.values = flatten({self.group: content} if self.group else content)
            merged = {key: value for key, value in file.values.items() if key not in self.sections}
            if repr(merged).count(",") > MAX_VALUES:
                raise InputError(
                    f"the file sets more than the limit of {MAX_VALUES:,} values outside its grid"
                )
            return OmegaConf.create(
                merged | {"defaults": defaults, "_origins": dict.fromkeys(file.values, number)}
            )
        except InputError as error:
            raise InputError(f"{file.path}: {error}") from None
        except OmegaConfBaseException as error:
            raise InputError(f"{file.path}: {error.full_key}: {str(error).splitlines()[0]}") from None

    def _defaults(self, entries: object, number: str) -> Any:
        """A defaults list in full: our files may leave out `config`, `_self_` and `override`."""
        files: Any = []
        choices = []
        for entry in entries if isinstance(entries, list) else [entries]:
            if isinstance(entry, str):
                files += [entry] if entry == "_self_" else self._parent(entry, self.files[number])
            elif isinstance(entry, dict) and all(isinstance(option, str) for option in entry.values()):
                choices += [self._choice(key, option, number) for key, option in entry.items()]
            else:
                raise InputError(f"defaults: expected a sweep or `group: option`, not {quote(entry)}")
        return [*files, *([] if "_self_" in files else ["_self_"]), *choices]

    def _parent(self, name: str, child: _File) -> Collection[str]:
        if name == f"/{ROOT.stem}":
            return []
        children = (*child.children, child.path)
        taken = {path.resolve() for path in (*children, ROOT)}
        for path in find_file(name, [child.path.parent]), find_file(name.lstrip("/"), [SHIPPED / self.group]):
            if path and path.resolve() not in taken:
                return [self.number(path, children)]
        if name == ROOT.stem:
            return []
        raise InputError(f"defaults: there is no other {self.group or 'sweep'} {quote(name)} to build on")

    def _choice(self, key: str, option: str, number: str) -> dict[str, str]:
        """Only the option's name: its file is composed for each cell, since the group may be an axis."""
        group, name = key.removeprefix("override ").lstrip("/ "), str(len(self.ready))
        if self.group:
            raise InputError(f"defaults: only a sweep's file can choose {quote(group)}")
        if group not in GROUPS:
            raise InputError(f"defaults: {unknown('group', group, GROUPS)}")
        self.ready[f"{group}/{name}"] = {group: option, "_origins": {group: number}}
        return {group if number == "0" else f"override {group}": name}  # File 0 is conf/config.yaml.

    def list(self, config_path: str, results_filter: object) -> Any:
        return []
