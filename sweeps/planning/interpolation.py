"""Resolves `${...}` with OmegaConf."""

import re
from collections.abc import Mapping
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pandemic.errors import InputError
from pandemic.schema.dotted import GROUPS, flatten, head, nest

MAX_INTERPOLATIONS = 16  # Each can double the size of a value.


class Interpolator:
    """OmegaConf takes milliseconds for a cell, so it sees only the keys in question, and each case once."""

    def __init__(self) -> None:
        self._resolved: dict[str, dict[str, Any]] = {}

    def resolve(self, values: Mapping[str, Any], others: Mapping[str, Any]) -> dict[str, Any]:
        """The values with their interpolations filled in, from each other or else from `others`."""
        if not (keys := list(interpolating(values))):
            return dict(values)
        scope = {**others, **values}
        texts = repr(interpolating(scope))
        if texts.count("${") > MAX_INTERPOLATIONS:
            limit = f"the config has more than the limit of {MAX_INTERPOLATIONS} interpolations"
            raise InputError(limit, key=keys[0])
        words = set(re.findall(r"\w+", texts))
        scope = {key: value for key, value in scope.items() if head(key) in words}
        if (case := repr([keys, scope])) not in self._resolved:
            self._resolved[case] = _resolve(keys, scope)
        return {key: value for key, value in values.items() if key not in keys} | self._resolved[case]


def interpolating(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if "${" in str(value)}


def _resolve(keys: list[str], scope: Mapping[str, Any]) -> dict[str, Any]:
    # A seat's key, such as `team.0.K`, cannot be nested into the list `team`. So it stays whole.
    seats = {key: value for key, value in scope.items() if key.startswith("team.")}
    resolved, key = {}, keys[0]
    try:
        config = OmegaConf.create(nest({key: scope[key] for key in scope if key not in seats}) | seats)
        for key in keys:
            value = (
                config[key]
                if key in seats
                else OmegaConf.select(config, f"{key}.name" if key in GROUPS else key)
            )
            resolved[key] = (
                OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
            )
    except OmegaConfBaseException as error:
        raise InputError(f"{key}: {str(error).splitlines()[0]}", key=key) from None
    return flatten(resolved)
