"""Are the champion's stated chances true? analysis/reports/notes/league.md has our figures."""

import random
from collections.abc import Iterator
from itertools import count
from typing import Any

from pandemic import Game, make_agent
from pandemic.agents.made import MadeAgent

# Those of the champion's hardest games.
_SETTINGS: list[dict[str, Any]] = [
    {"rules": "official", "players": 4},
    {"rules": "official", "players": 2},
    {"rules": "rhea", "players": 4, "roles": "random"},
    {"rules": {"name": "official", "events": []}, "players": 4},
]
_FIRST_SEED = 10**6  # above the deals of the other results
_LATEST_START = 16


def late_position(seed: int, weak: MadeAgent, rng: random.Random) -> Game:
    """A weak player has played up to a random turn, unless it lost before."""
    game = Game(**_SETTINGS[seed % len(_SETTINGS)], epidemics=6, seed=seed)
    turn = rng.randint(1, _LATEST_START)
    while not game.over and game.state.turn < turn:
        game.apply(weak.choose(game.state, rng)[0])
    return game


def stated_chances(game: Game, champion: MadeAgent, rng: random.Random) -> Iterator[float]:
    """Plays the game on. Each chance comes before the move that it is stated for."""
    while not game.over:
        action, chance, _ = champion.choose(game.state, rng)
        if chance is not None:
            yield chance
        game.apply(action)


def by_tenth(games: int = 2000) -> dict[str, str]:
    """A game counts in a tenth once, when it first gets there.

    It is played only if its first chance lies in a tenth that still lacks games.
    """
    weak, champion = make_agent("champion", budget=100), make_agent("champion")
    tenths: list[list[tuple[float, bool]]] = [[] for _ in range(10)]
    for seed in count(_FIRST_SEED):
        rng, first = random.Random(seed), dict[int, float]()
        game = late_position(seed, weak, rng)
        for chance in stated_chances(game, champion, rng):
            tenth = min(int(10 * chance), 9)
            if not first and len(tenths[tenth]) >= games:
                break
            first.setdefault(tenth, chance)
        for tenth, chance in first.items():
            tenths[tenth].append((chance, game.won))
        if min(map(len, tenths)) >= games:
            break
    figures = {}
    for tenth, own in enumerate(tenths):
        stated, won = (sum(column) for column in zip(*own, strict=True))
        figures[f"stated_{10 * tenth}_to_{10 * tenth + 10}"] = (
            f"stated {stated / len(own):.1%}, won {won:,} of {len(own):,}: {won / len(own):.1%}"
        )
    return figures
