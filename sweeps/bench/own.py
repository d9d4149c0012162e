"""Benchmarks of what users bring: their heuristics and their learners. See docs/performance.md."""

import time
from typing import Any

import numpy as np

from pandemic.features import (
    COLOURS,
    State,
    cards_held,
    cards_to_cure,
    epidemics_left,
    infected,
    infection_discard,
    is_cured,
    location,
    neighbours,
    seats,
    stations,
)
from pandemic.matches.match import Match

_ROUNDS = 5

# Each search with the key of its busiest heuristic, and the games of a round.
_SEARCHES: dict[str, tuple[dict[str, Any], str, int]] = {
    "uct": ({"name": "heuristic_uct", "N": 1000}, "heuristic", 4),
    "rollout": ({"name": "mcts", "N": 10, "rollout": "greedy"}, "rollout_heuristic", 2),
    "rhea": ({"name": "rhea", "generations": 20}, "heuristic", 4),
}


def preconditions(state: State, cure: float = 0.25, cards: float = 0.15) -> float:
    """The built-in heuristic of this name, as a user would write it."""
    value = 0.0
    for colour in COLOURS:
        if is_cured(state, colour):
            value += cure
            continue
        best = max(cards_held(state, seat, colour) / cards_to_cure(state, seat) for seat in seats(state))
        value += cards * min(best, 1.0)
        for seat in seats(state) if best >= 1 else range(0):
            if cards_held(state, seat, colour) >= cards_to_cure(state, seat):
                if location(state, seat) in stations(state):
                    value += 0.05
                elif neighbours(location(state, seat)) & stations(state):
                    value += 0.025
                break
    return value


def informed_loss(state: State, scale: float = 12.0) -> float:
    danger = 0
    for colour in COLOURS:
        full = infected(state, colour, 3)
        danger += len(full if epidemics_left(state) else full - infection_discard(state))
    return max(0.0, 1.0 - danger / scale)


def heuristics() -> dict[str, float]:
    """The CPU time of games with a user's heuristic, over that of the same games with the built-in one."""
    ratios = {}
    for search, (agent, key, games) in _SEARCHES.items():
        matches = [
            Match.from_config(
                {"rules": "uct", "agent": agent | {key: f"{file}preconditions+{file}informed_loss"}}
            )
            for file in ("", f"{__file__}:")
        ]
        seconds = np.zeros((_ROUNDS, 2))
        for match in matches:
            match.compile()
        for turn in range(_ROUNDS):
            rows = [match.play(range(turn * games, (turn + 1) * games)) for match in matches]
            if rows[0]["actions"] != rows[1]["actions"]:
                raise RuntimeError("the two heuristics played different games")
            seconds[turn] = [own["cpu_seconds"].to_numpy().sum() for own in rows]
        ratios[f"own_heuristic_{search}_ratio"] = float(np.median(seconds[:, 1] / seconds[:, 0]))
    return ratios


def environment() -> dict[str, float]:
    """Steps a CPU second, with masks and resets. The actions are uniform, and chosen beforehand."""
    try:
        from pandemic.envs import PandemicVectorEnv
    except ModuleNotFoundError:  # an optional extra
        return {}
    single = _single_rate()
    shared, copied = _vector_rates([PandemicVectorEnv(256, copy=copy) for copy in (False, True)])
    return {
        "gym_steps_per_s": single,
        "vector_steps_per_s": shared,
        "vector_copying_steps_per_s": copied,
        "vector_over_gym": shared / single,
    }


def _single_rate(games: int = 500) -> float:
    import gymnasium

    env, rng = gymnasium.make("Pandemic-v0"), np.random.default_rng(0)
    episodes: list[list[int]] = [[] for _ in range(games)]
    for seed, actions in enumerate(episodes):
        info, over = env.reset(seed=seed)[1], False
        while not over:
            actions.append(rng.choice(info["action_mask"].view(bool).nonzero()[0]))
            _, _, over, _, info = env.step(actions[-1])
    started = time.process_time()
    for seed, actions in enumerate(episodes):
        env.reset(seed=seed)
        for action in actions:
            env.step(action)
    return sum(map(len, episodes)) / (time.process_time() - started)


def _vector_rates(envs: list[Any], steps: int = 300) -> list[float]:
    """Each plays the same games in turn. The medians of some rounds."""
    rng, batches = np.random.default_rng(0), []
    info = envs[0].reset(seed=0)[1]
    for _ in range(steps):
        legal = [mask.nonzero()[0] for mask in info["action_mask"].view(bool)]
        places = rng.integers(list(map(len, legal)))
        batches.append(np.array([own[place] for own, place in zip(legal, places, strict=True)]))
        info = envs[0].step(batches[-1])[-1]

    def rate(env: Any) -> float:
        env.reset(seed=0)  # not timed: a learner seeds once
        started = time.process_time()
        for actions in batches:
            env.step(actions)
        return steps * env.num_envs / (time.process_time() - started)

    return np.median([list(map(rate, envs)) for _ in range(_ROUNDS)], axis=0).tolist()
