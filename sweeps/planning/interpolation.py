"""Resolves `${...}` with OmegaConf."""

import re
from collections.abc import Mapping
from typing import Any

from hydra.core.utils import setup_globals
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pandemic.errors import InputError
from pandemic.schema.dotted import flatten, nest, path_of
from sweeps.planning.grid import Point

MAX_INTERPOLATIONS = 16  # Each can double the size of a value.


class Interpolator:
    """OmegaConf takes milliseconds for a cell, so it sees only the keys in question, and each case once."""

    def __init__(self) -> None:
        setup_globals()  # Hydra's resolvers, such as `now`.
        self._resolved: dict[str, dict[str, Any]] = {}
        self._previous = OmegaConf.create()

    def resolve(self, values: Point, scope: Point, defaults: Point) -> Point:
        """Some values of the scope, with their interpolations filled in from it or else from `defaults`."""
        if not (pending := interpolating(values)):
            return dict(values)
        # `oc.select` asks whether a key is set, and has a default of its own.
        scope = scope if "oc.select" in repr(pending) else defaults | scope
        texts, keys = repr(interpolating(scope)), list(pending)
        if texts.count("${") > MAX_INTERPOLATIONS:
            limit = f"the config has more than the limit of {MAX_INTERPOLATIONS} interpolations"
            raise InputError(limit, key=keys[0])
        # A key is in question if a reference names it, or ends at something that holds it.
        words, ends = set(re.findall(r"\w+", texts)), set(re.findall(r"(\w+)(?!\.?\w)", texts))
        scope = {
            key: value
            for key, value in scope.items()
            if key in pending or path_of(key)[-1] in words or not ends.isdisjoint(path_of(key))
        }
        if (case := repr([keys, scope])) not in self._resolved:
            self._resolved[case] = flatten(self._resolve(keys, scope))
        return {key: value for key, value in values.items() if key not in pending} | self._resolved[case]

    def _resolve(self, keys: list[str], scope: Mapping[str, Any]) -> dict[str, Any]:
        resolved, key = {}, keys[0]
        try:
            config = OmegaConf.create(nest(scope))
            OmegaConf.copy_cache(self._previous, config)  # So `now` is one time for the whole sweep.
            for key in keys:
                value: Any = config
                for step in path_of(key):
                    value = value[step]
                is_container = OmegaConf.is_config(value)
                resolved[key] = OmegaConf.to_container(value, resolve=True) if is_container else value
        except OmegaConfBaseException as error:
            raise InputError(f"{key}: {str(error).splitlines()[0]}", key=key) from None
        self._previous = config
        return resolved


def interpolating(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if "${" in str(value)}
