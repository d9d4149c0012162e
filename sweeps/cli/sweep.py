"""`pandemic sweep`: plays what a grid lacks, and reports."""

from sweeps.cli.words import UsageError
from sweeps.planning.overrides import is_override
from sweeps.planning.plan import plan
from sweeps.running.sweep import run_and_report


def main(words: list[str]) -> int:
    if not words or is_override(words[0]):
        raise UsageError("name a sweep, such as single or heuristic_uct")
    return run_and_report(plan(words[0], words[1:]))
