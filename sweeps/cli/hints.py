"""The champion as an adviser, for `advise` and `play`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from pandemic.agents.champion.agent import Advice, Champion
from pandemic.errors import InputError, quote
from pandemic.interface.game import State
from pandemic.interface.narration import narrate
from pandemic.positions.setting import Setting
from pandemic.schema.params import plain
from sweeps.planning.cells import Cells


def champion_at(keys: Mapping[str, Any]) -> tuple[Setting, Champion]:
    if plain(name := str(keys.get("agent", Champion.name))) != Champion.name:
        raise InputError(f"agent must be the champion here, not {quote(name)}")
    match = Cells(Path()).match({**keys, "agent": Champion.name})
    return match.setting, cast(Champion, match.agents[0])


def in_words(state: State, lines: list[Advice]) -> Iterator[str]:
    for rank, line in enumerate(lines, 1):
        yield f"{rank}. " + (
            "By a rule of thumb:" if line.chance is None else f"{_percent(line.chance)} to win:"
        )
        after = state.copy()
        for action in line.actions:
            before = after.copy()
            after.apply(action)
            if action.kind != "continue" or len(line.actions) == 1:
                yield f"     {narrate(before, action, after)}"


def _percent(chance: float) -> str:
    """Only a won game is certain."""
    return f"{chance if chance == 1 else min(chance, 0.999):.1%}"
