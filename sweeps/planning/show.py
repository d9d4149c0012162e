"""`--cfg job`: a planned sweep's config as YAML."""

import json
from contextlib import suppress
from typing import Any

import yaml

from pandemic.schema.dotted import head, nest
from sweeps.planning import grid
from sweeps.planning.plan import Plan


def print_config(sweep: Plan) -> int:
    """With the parameters of the agent and the rules, unless those differ between the cells."""
    values = sweep.config.values
    varying = {*grid.keys(values["grid"]), *(["team"] if values["team"] else [])}
    for group, choosers in (("rules", {"rules"}), ("agent", {"agent", "team"})):
        if varying.isdisjoint(choosers):
            option = sweep.cells.groups.values(group, values[group])
            values = option | values | {group: option.get(group)}
    values = {key: value for key, value in values.items() if key not in varying - {"games", "team"}}
    seats = {key: value for key, value in values.items() if head(key) == "team"}
    nested = nest({key: value for key, value in values.items() if key not in seats}) | seats
    last = {key: nested.pop(key) for key in ("grid", "space") if key in nested}
    print(yaml.safe_dump(_typed(nested | last), sort_keys=False, allow_unicode=True), end="")
    return 0


def _typed(value: Any) -> Any:
    """Our reader keeps `3` and `true` as text, which would be printed in quotes."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_typed, value))
    with suppress(TypeError, ValueError):
        if isinstance(number := json.loads(value), int | float) and json.dumps(number) == value:
            return number
    return value
