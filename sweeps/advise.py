"""`pandemic advise`: the champion's best turns in a position from a real table."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, cast

from pandemic.agents.champion.agent import Advice, Champion
from pandemic.errors import InputError, quote
from pandemic.game import Game
from pandemic.jit import on_compile
from pandemic.narration import heading, narrate
from pandemic.params import Between, build, plain
from pandemic.real_table import check_reachable, doubts
from pandemic.setting import Setting
from pandemic.state import State
from sweeps.cells import Cells
from sweeps.cli import usage
from sweeps.overrides import is_override
from sweeps.progress import say
from sweeps.serve import split_keys

_BUDGET = 1_000_000  # a few seconds


@dataclass(frozen=True)
class Asking:
    turns: Annotated[int, Between(1, 20)] = 3


def main(words: list[str]) -> int:
    if not words or is_override(words[0]):
        raise InputError(f"name a position's file\n{usage('advise')}")
    if not os.path.isfile(path := os.path.expanduser(words[0])):
        raise InputError(f"{words[0]}: there is no such file")
    own, keys = split_keys(words[1:], Asking, ("rules", "epidemics", "agent"))
    asking = build(Asking, own)
    setting, champion = champion_at(
        {"agent.budget": _BUDGET} | keys | {"setups": path if "/" in path or "." in path else f"./{path}"}
    )
    ((_, scenario),) = setting.scenarios
    try:
        check_reachable(scenario, setting.rules, setting.epidemics)
    except InputError as error:
        raise InputError(f"{words[0]}: {error}") from None
    for doubt in doubts(scenario):
        say(f"Note: {doubt}")
    with on_compile(lambda: say("Compiling; this happens once.")):
        state = Game._start(setting, 0).state
        print(
            f"To move: {heading(state).partition(': ')[2]}",
            "",
            *in_words(state, champion.advise(state, asking.turns)),
            sep="\n",
        )
    return 0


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
