"""The legal actions as a menu: each line is an action without its target, and the set of its targets.

Lines of one kind stand together. Listing, counting, checking and sampling all read this one form.
"""

import numpy as np

from pandemic.bits import count, has, lowest, nth, without_lowest
from pandemic.engine.codes import TARGET, target_of
from pandemic.jit import inlined, kernel
from pandemic.native import Array, Record, record

_MAX_LINES = 80  # 48 of them for an Operations Expert who holds every city card
MAX_ACTIONS = 3072

MENU = record(lines=np.int64, targets=(np.int64, _MAX_LINES), heads=(np.int32, _MAX_LINES))


@inlined
def add_line(menu: Record, lines: int, head: int, targets: int) -> int:
    """Returns the new number of lines. One without targets is written too, but the next overwrites it."""
    menu.heads[np.uint64(lines)] = head
    menu.targets[np.uint64(lines)] = targets
    return lines + (targets != 0)


@inlined
def offers(menu: Record, action: int) -> bool:
    targets = 0
    for line in range(menu.lines):
        if menu.heads[line] == action & ~TARGET:
            targets = menu.targets[line]
    return has(targets, target_of(action))


@kernel
def count_actions(menu: Record) -> int:
    total = 0
    for line in range(menu.lines):
        total += count(menu.targets[line])
    return total


@kernel
def nth_action(menu: Record, line: int, index: int) -> int:
    """Action number `index`, counting from the start of a line."""
    while index >= count(menu.targets[line]):
        index -= count(menu.targets[line])
        line += 1
    return menu.heads[line] | nth(menu.targets[line], index)


@kernel
def list_actions(menu: Record, actions: Array) -> int:
    """Writes the actions into an array of MAX_ACTIONS, and returns how many there are."""
    total = 0
    for line in range(menu.lines):
        targets = menu.targets[line]
        while targets:
            actions[total] = menu.heads[line] | lowest(targets)
            targets = without_lowest(targets)
            total += 1
    return total
