"""`pandemic bench`: measures this machine. docs/performance.md gives the methods and our figures."""

import importlib
import json
import sys
from collections.abc import Sequence

from pandemic.errors import unknown

# Each is a function in this package that returns its figures by name.
USUAL = {
    "engine": "engine:speed",
    "tree": "engine:large_tree",
    "environment": "own:environment",
    "teams": "teams:speed",
    "hpa": "rhea:hpa",
    "rhea": "rhea:rhea",
}
ON_REQUEST = {
    "compile": "engine:first_compile",
    "own_heuristic": "own:heuristics",
    "rhea_scaling": "rhea:scaling",
    "error_rates": "comparing:error_rates",
    "racing": "racing:every_sampler",
    "thousand_cores": "crowd:thousand_cores",
    "actors": "platform:actors",
    "grid": "platform:grid",
    "million": "platform:million",
    "ten_million": "platform:ten_million",
}


def main(words: Sequence[str]) -> int:
    benchmarks, as_json = USUAL | ON_REQUEST, "--json" in words
    names = [word for word in words if word != "--json"] or list(USUAL)
    for name in names:
        if name not in benchmarks:
            raise unknown("benchmark", name, benchmarks)
    figures: dict[str, float | str] = {}
    for name in names:
        module, _, function = benchmarks[name].partition(":")
        found = getattr(importlib.import_module(f"sweeps.bench.{module}"), function)()
        figures |= found
        for key, value in found.items():
            print(f"{key:36} {_text(value):>14}", file=sys.stderr if as_json else sys.stdout, flush=True)
    if as_json:
        print(json.dumps(figures, indent=2))
    return 0


def _text(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
