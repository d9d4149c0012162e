"""The agents of the teams and utility reports on one core, in CPU time: four seats and four epidemics."""

from pandemic.matches.match import Match
from sweeps.bench.engine import games_per_second

_RULE_AGENTS = ("dummy", "simple", "base_tactic", "dynamic", "lookahead")


def _rate(rules: str, agent: str, games: int, *, suggestions: bool) -> float:
    match = Match.from_config({"rules": rules, "agent": agent, "suggestions": suggestions})
    return games_per_second(match, games, rounds=3)


def speed() -> dict[str, float]:
    """Those that suggest play with suggestions on, so that each turn is planned four times."""
    return {
        **{f"{name}_games_per_s": _rate("teams", name, 2000, suggestions=False) for name in _RULE_AGENTS},
        "combined_games_per_s": _rate("teams", "combined", 500, suggestions=True),
        "utility_games_per_s": _rate("utility", "utility", 50, suggestions=True),
        "montecarlo_s_per_game": 1 / _rate("teams", "montecarlo", 4, suggestions=True),
    }
