"""`pandemic advise`: the champion's best turns in a position from a real table."""

import os
from dataclasses import dataclass
from typing import Annotated

from pandemic.errors import InputError
from pandemic.interface.game import new_game
from pandemic.interface.narration import heading
from pandemic.positions.reachable import check_reachable, doubts
from pandemic.schema.params import Between, build
from sweeps.cli import usage
from sweeps.cli.hints import champion_at, in_words
from sweeps.cli.words import split_keys
from sweeps.planning.overrides import is_override
from sweeps.progress import say
from sweeps.running import compiling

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
    with compiling.announced():
        state = new_game(setting, 0).state
        print(
            f"To move: {heading(state).partition(': ')[2]}",
            "",
            *in_words(state, champion.advise(state, asking.turns)),
            sep="\n",
        )
    return 0
