"""The board game Pandemic and agents that play it."""

from pandemic.errors import IllegalAction, InputError

__all__ = ["IllegalAction", "InputError"]
