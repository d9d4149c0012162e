"""The board game Pandemic, and agents that play it. docs/python.md says what is public."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pandemic.errors import IllegalAction, InputError

if TYPE_CHECKING:
    from pandemic.interface.actions import Action
    from pandemic.interface.game import Game, State

__all__ = ["Action", "Game", "IllegalAction", "InputError", "State"]

# Imported on first use, as Numba takes half a second to load.
_MODULES = {"Action": "actions", "Game": "game", "State": "game", "Player": "game"}

# Pickles made with release 0.1.0 look for these classes in such modules.
sys.modules |= dict.fromkeys(["pandemic.actions", "pandemic.game", "pandemic.state"], sys.modules[__name__])


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'pandemic' has no attribute {name!r}")
    return getattr(import_module(f"pandemic.interface.{_MODULES[name]}"), name)
