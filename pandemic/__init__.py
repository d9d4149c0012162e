"""The board game Pandemic, and agents that play it. docs/python.md says what is public."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pandemic.errors import IllegalAction, InputError

if TYPE_CHECKING:
    from pandemic.agents.heuristics.made import make_heuristic
    from pandemic.agents.made import make_agent
    from pandemic.interface.actions import Action
    from pandemic.interface.game import Game, State

__all__ = ["Action", "Game", "IllegalAction", "InputError", "State", "make_agent", "make_heuristic"]

# Imported on first use, as Numba takes half a second to load.
_MODULES = dict.fromkeys(["Game", "State", "Player"], "interface.game") | {
    "Action": "interface.actions",
    "make_agent": "agents.made",
    "make_heuristic": "agents.heuristics.made",
}

# Pickles made with release 0.1.0 look for these classes in such modules.
sys.modules |= dict.fromkeys(["pandemic.actions", "pandemic.game", "pandemic.state"], sys.modules[__name__])


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pandemic' has no attribute {name!r}")
    return getattr(import_module(f"pandemic.{_MODULES[name]}"), name)
