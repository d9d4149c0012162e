"""The engine and the searches on one core, in CPU time. docs/performance.md gives the figures."""

import time
from statistics import median

import psutil

from pandemic.engine.loop import NOTE, player_stream
from pandemic.kernels.native import single
from pandemic.matches.fingerprint import fingerprint
from pandemic.matches.match import Match
from pandemic.matches.referee import Referee
from pandemic.rules import PRESETS


def uct_match(simulations: int) -> Match:
    return Match.from_config({"rules": "uct", "agent": {"name": "heuristic_uct", "K": 3, "N": simulations}})


def games_per_second(match: Match, games: int, rounds: int = 5) -> float:
    """Set-up and play without measurements or storage: the median of some rounds, each on new seeds."""
    referee, rates = Referee(match.setting, match.agents, match.suggestions), []
    referee.count_wins(range(1))
    for first in range(0, rounds * games, games):
        started = time.process_time()
        referee.count_wins(range(first, first + games))
        rates.append(games / (time.process_time() - started))
    return median(rates)


def totals(match: Match, games: int) -> dict[str, float]:
    """The CPU time, decisions and plans of its first games, after compiling."""
    match.compile()
    rows = match.play(range(games))
    return {name: sum(rows[name].to_pylist()) for name in ("cpu_seconds", "decisions", "plans")}


def speed() -> dict[str, float | str]:
    random_games = [Match.from_config({"rules": rules}) for rules in PRESETS]
    search = uct_match(50_000)
    total = totals(search, 3)
    return {
        "fingerprint": fingerprint(*random_games, search),
        "random_games_per_s": games_per_second(Match.from_config({"rules": "uct"}), 100_000),
        "uct_sims_per_s": 50_000 * total["decisions"] / total["cpu_seconds"],
    }


def large_tree() -> dict[str, float]:
    """N=250,000 beside N=50,000, on every fourth position of one game."""
    match = uct_match(1000)
    game, states = match.game(0), []
    for action in match.play([0])["actions"][0].as_py():
        states.append(game.state)
        game.apply(action)

    def search(simulations: int) -> tuple[float, float]:
        before = psutil.Process().memory_info().rss
        player = uct_match(simulations).agents[0].player(match.setting)
        player.start(int(player_stream(0, 0)))
        started = time.process_time()
        for state in states[::4]:
            player.choose(state, single(NOTE))
        rate = simulations * len(states[::4]) / (time.process_time() - started)
        return rate, (psutil.Process().memory_info().rss - before) / 1e6

    search(1)
    (large, megabytes), (usual, _) = search(250_000), search(50_000)
    return {"tree_250k_mb": megabytes, "tree_250k_rate_share": large / usual}


def mcts(games: int = 50) -> dict[str, float]:
    """With random rollouts, at K=3 and N=1,000."""
    total = totals(Match.from_config({"rules": "uct", "agent": {"name": "mcts", "K": 3, "N": 1000}}), games)
    return {"mcts_sims_per_s": 1000 * total["decisions"] / total["cpu_seconds"]}


def champion(games: int = 10) -> dict[str, float]:
    """At its default budget, with 4 players and 6 epidemics."""
    total = totals(Match.from_config({"players": 4, "epidemics": 6, "agent": "champion"}), games)
    return {"champion_s_per_game": total["cpu_seconds"] / games}
