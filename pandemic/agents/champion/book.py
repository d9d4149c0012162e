"""Good lines for a turn that lies ahead.

The futures of a race are alike, so a line that is best in one is often good in another. Trying it there takes
one evaluation, where a search takes a hundred.
"""

from typing import NewType

import numpy as np

from pandemic.agents.champion.options import play
from pandemic.agents.champion.turn import LINE, Line
from pandemic.engine.legal import fill_menu
from pandemic.engine.menu import MENU, offers
from pandemic.engine.position import CHANCE, Position
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Record, copy_into, on_stack, record

_ROOM = 24

# `rounds` has the round of the race in which each line was last found good.
BOOK = record(count=np.int64, first_round=np.int64, lines=(LINE, _ROOM), rounds=(np.int64, _ROOM))
Book = NewType("Book", Record)


@kernel
def note_line(book: Book, line: Line, round: int) -> None:
    """A full book forgets the line that was last good longest ago."""
    place = 0
    for number in range(book.count):
        if _are_equal(book.lines[number], line):
            book.rounds[number] = round
            return
        place = number if book.rounds[number] < book.rounds[place] else place
    if not book.count:
        book.first_round = round
    if book.count < _ROOM:
        place, book.count = book.count, book.count + 1
    copy_into(book.lines[place], line)
    book.rounds[place] = round


@inlined
def _are_equal(one: Line, other: Line) -> bool:
    same = one.length == other.length
    for place in range(one.length if same else 0):
        same &= one.actions[place] == other.actions[place]
    return same


@kernel
def try_line(state: Position, line: Line) -> bool:
    """Plays it as far as it is legal, and tells whether all of it was and the next thing is a card."""
    menu = on_stack(MENU)
    for action in line.actions[: line.length]:
        fill_menu(state, menu)
        if not offers(menu, action):
            return False
        play(state, action)
    return state.waiting >= CHANCE
