"""The champion's advice, in words."""

from collections.abc import Iterator

from pandemic.agents.champion.agent import Advice
from pandemic.interface.game import State
from pandemic.interface.narration import narrate


def advice_in_words(state: State, lines: list[Advice]) -> Iterator[str]:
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
