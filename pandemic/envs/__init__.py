"""Environments for reinforcement learning. docs/learning.md describes actions, observations and rewards."""

from typing import Any

from pandemic.envs.mask import ACTIONS, action_mask
from pandemic.envs.observation import FIELDS, observe

__all__ = [
    "ACTIONS",
    "FIELDS",
    "PandemicEnv",
    "PandemicSeatsEnv",
    "PandemicVectorEnv",
    "action_mask",
    "observe",
]

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ModuleNotFoundError as error:  # A trained agent plays without them.
    _missing = error.name

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'pandemic.envs' has no attribute {name!r}")
        message = f"the environments need {_missing}: install the extra `rl`, as with pip install '.[rl]'"
        raise ModuleNotFoundError(message, name=_missing)

else:
    from pandemic.envs.seats import PandemicSeatsEnv
    from pandemic.envs.team import PandemicEnv
    from pandemic.envs.vector import PandemicVectorEnv

    gymnasium.register("Pandemic-v0", entry_point="pandemic.envs:PandemicEnv")
