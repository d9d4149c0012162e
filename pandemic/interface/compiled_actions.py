"""An `Action` inside a user's `numba.njit` function: a number with the same members as in Python."""

import random
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, overload_attribute, register_jitable, typeof_impl

from pandemic.errors import IllegalAction
from pandemic.interface.actions import Action, all_actions
from pandemic.kernels.numbered import Numbered, as_one

ACTION = Numbered(Action)
typeof_impl.register(Action)(lambda action, context: ACTION)  # Or a global would be typed as any int.

_ACTIONS = sorted(all_actions().values())
_CODES = np.array(_ACTIONS, np.int32)
_as_action = as_one(ACTION)


@register_jitable
def _place(code: int) -> Any:
    place = min(np.searchsorted(_CODES, code), len(_CODES) - 1)
    if _CODES[place] != code:
        raise IllegalAction("this number is not an action")
    return place


def _member(name: str) -> None:
    """Looks the member up in a table of Python's answers."""
    answers = [getattr(action, name) for action in _ACTIONS]
    values = tuple(sorted(set(answers) - {None}))
    numbers = {value: number for number, value in enumerate(values)}
    table = np.array([numbers.get(answer, -1) for answer in answers], np.int8)

    def always(action):
        return values[table[_place(action)]]

    def perhaps(action):
        number = table[_place(action)]
        return None if number < 0 else values[number]

    overload_attribute(Numbered, name)(lambda action: perhaps if None in answers else always)


for _name in ("kind", "city", "card", "colour", "seat"):
    _member(_name)


@overload(Action)
def _action(action):
    if isinstance(action, types.StringLiteral):
        code = int(Action(action.literal_value))
        return lambda action: _as_action(code)
    return (lambda action: _as_action(_CODES[_place(action)])) if isinstance(action, types.Integer) else None


def _are_actions(actions):
    """Numba can choose from an array only, and `legal_actions` gives a list."""
    return isinstance(actions, types.List) and actions.dtype == ACTION


@overload(np.random.choice)
def _numpy_choice(a):
    return (lambda a: a[np.random.randint(len(a))]) if _are_actions(a) else None


@overload(random.choice)
def _python_choice(seq):
    return (lambda seq: seq[random.randrange(len(seq))]) if _are_actions(seq) else None
