"""The champion's advice, in words."""

from collections.abc import Iterator

from pandemic.agents.champion.agent import Advice
from pandemic.interface.game import State
from pandemic.interface.narration import line_in_words

_NEARLY_SURE = 0.98  # From here on, lines differ by less than a percentage can show.


def advice_in_words(state: State, lines: list[Advice]) -> Iterator[str]:
    for rank, line in enumerate(lines, 1):
        if line.chance is None:
            yield f"{rank}. By a rule of thumb:"
        else:
            yield f"{rank}. {percent(line.chance)} to win{_odds(line.chance, lines[0].chance, rank)}:"
        yield from (f"     {words}" for words in line_in_words(state, line.actions))


def percent(chance: float) -> str:
    """Only a won game is certain."""
    return f"{chance if chance == 1 else min(chance, 0.999):.1%}"


def _odds(chance: float, best: float | None, rank: int) -> str:
    """Of the rare outcome, where the game is nearly decided."""
    if best is None or 1 - _NEARLY_SURE < best < _NEARLY_SURE or chance in (0, 1):
        return ""
    noun, verb, share, first = (
        ("loss", "loses", 1 - chance, 1 - best) if best > 0.5 else ("win", "wins", chance, best)
    )
    if rank == 1 or not first:
        return f" (1 {noun} in {float(f'{1 / share:.2g}'):,.0f} games)"
    return f" ({verb} {share / first:.2f} times as often as the first)"
