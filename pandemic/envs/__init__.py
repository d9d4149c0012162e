"""Environments for reinforcement learning. docs/own.md describes their actions, observations and rewards."""

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"the environments need {error.name}: install the extra `rl`, as with pip install '.[rl]'",
        name=error.name,
    ) from None

from pandemic.envs.episode import ACTIONS
from pandemic.envs.observation import FIELDS
from pandemic.envs.seats import PandemicSeatsEnv
from pandemic.envs.team import PandemicEnv

__all__ = ["ACTIONS", "FIELDS", "PandemicEnv", "PandemicSeatsEnv"]

gymnasium.register("Pandemic-v0", entry_point="pandemic.envs:PandemicEnv")
