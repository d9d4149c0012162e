"""`pandemic bench`: measures this machine."""

import importlib
import json
import sys
from collections.abc import Sequence

from pandemic.errors import unknown
from sweeps.bench import ON_REQUEST, USUAL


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
