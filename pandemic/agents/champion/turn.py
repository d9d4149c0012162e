"""The search of a turn: a beam over distinct positions, from a decision up to the next card.

Positions with as many actions left form a level, and the best few of each level are expanded. The value
knows how many actions are left, so it can rank positions in the middle of a turn.
"""

import mmap
from typing import NewType

import numpy as np

from pandemic.agents.champion.hidden_hands import GUESSES, guess_hands, mean_over_guesses
from pandemic.agents.champion.models import MODELS
from pandemic.agents.champion.options import list_options, play
from pandemic.agents.heuristics.evaluation import Evaluation, evaluate
from pandemic.board import MAX_PLAYERS, NOWHERE
from pandemic.engine.codes import PASS
from pandemic.engine.key import stir
from pandemic.engine.menu import MENU
from pandemic.engine.position import ACTIONS_PER_TURN, AN_ACTION, CHANCE, OVER, POSITION, Position
from pandemic.kernels.bits import lowest, when, without_lowest
from pandemic.kernels.jit import inlined, kernel
from pandemic.kernels.native import Array, Record, copy_into, on_stack, record
from pandemic.kernels.rng import Rng

MAX_WIDTH = 256
MAX_STEPS = 64  # decisions in a line: four actions, with their events and discards
_LEVELS = ACTIONS_PER_TURN + 1
_NODES, _EXPANDED, _SLOTS = 1 << 18, 1 << 12, 1 << 19
_SLOT_MASK = _SLOTS - 1
_ACTIONS_SHIFT, _BOARD_SHIFT = 3, 6  # a key holds the board's hash, the actions left and what is waited for
_WASTEFUL = -1
_THOROUGH = 16  # from this width on, a long flight may go anywhere

_NODE = record(
    key=np.int64,
    value=np.float64,
    slot=np.int32,
    parent=np.int32,  # among the expanded
    action=np.int32,
    ends=bool,  # the next thing is a card, or the game is won
)
_BRANCH = record(state=POSITION, node=np.int32, children=np.int32)  # where its children end in `children`
LINE = record(length=np.int64, actions=(np.int32, MAX_STEPS))
Line = NewType("Line", Record)

# Most of its pages are never touched.
TURN = record(
    evaluations=np.int64,  # counted over all searches
    shunned=np.int64,  # event cards that it never plays
    guesses=GUESSES,
    models=MODELS,
    node_count=np.int64,
    expanded_count=np.int64,
    end_count=np.int64,
    queued=(np.int64, _LEVELS),
    ends=(np.int32, MAX_WIDTH),  # the best nodes that end the search, best first
    queues=(np.int32, (_LEVELS, _NODES)),
    children=(np.int32, _NODES),
    slots=(np.int32, _SLOTS),
    nodes=(_NODE, _NODES),
    expanded=(_BRANCH, _EXPANDED),
)
Turn = NewType("Turn", Record)


def new_turn(shunned: int) -> Array:
    """Make a TURN that takes memory only where a search writes. Most searches use little of its 19 MB."""
    turn = np.frombuffer(mmap.mmap(-1, TURN.itemsize, flags=mmap.MAP_PRIVATE), TURN)
    turn["shunned"] = shunned
    return turn


@inlined
def position_key(state: Position) -> int:
    """Return a hash of everything in a position that can differ within a turn."""
    return _board_key(state) + state.waiting + (state.actions_left << _ACTIONS_SHIFT)


@inlined
def _board_key(state: Position) -> int:
    """Hash the position without what it waits for and its actions left, which get the lowest bits."""
    acting = state.actions_left > 0
    small = ((state.turn * 4 + state.draws_left) * 16 + state.infections_done) * 16 + state.cured
    small = (
        small * 8 + state.quiet_night + 2 * state.forecasting + 4 * (acting & state.operations_flight_used)
    )
    pawns = hands = cubes = 0
    for seat in range(MAX_PLAYERS):
        pawns = (pawns * 64 + state.cities[seat]) * 64 + (state.came_from[seat] if acting else NOWHERE)
        hands = stir(hands, state.hands[seat])
    for colour in range(4):
        levels = state.cubes[colour]
        cubes += stir(stir(colour + 1, levels[0] ^ levels[1] ^ levels[2]), levels[1])
    cards = stir(state.stored_event | state.cure_cards, state.infection_discard * 31)
    return stir(stir(stir(stir(small, 0), pawns), state.stations) + cubes, stir(hands, cards)) << _BOARD_SHIFT


@kernel
def search_turn(turn: Turn, evaluation: Evaluation, root: Position, width: int) -> None:
    """Search from `root` up to the next card, and leave the best lines' last nodes in `turn.ends`.

    There is at least one line, and there are at most `width`.
    """
    turn.node_count = turn.expanded_count = turn.end_count = 0
    for level in range(_LEVELS):
        turn.queued[level] = 0
    _visit(turn, evaluation, root, -1, 0)
    full = False
    for level in range(root.actions_left, -1, -1):
        taken = 0
        while taken < width and turn.queued[level]:
            number = _take_best(turn, level)
            if turn.nodes[number].ends:
                turn.ends[turn.end_count] = number
                turn.end_count += 1
                taken += 1
            elif not full:
                _expand(turn, evaluation, root, number, width >= _THOROUGH)
                branch = turn.expanded[turn.expanded_count - 1]
                taken += branch.state.waiting == AN_ACTION
                full = branch.children > _NODES // 2 or turn.expanded_count > _EXPANDED // 2
                # The other half of the room is enough to follow one line to its end.
                while full and not turn.nodes[_best_child(turn, turn.expanded_count - 1)].ends:
                    _expand(turn, evaluation, root, _best_child(turn, turn.expanded_count - 1), False)


@inlined
def _best_child(turn: Turn, parent: int) -> int:
    """Return the number of the node with the highest value among an expanded node's children."""
    first = turn.expanded[parent - 1].children if parent else 0
    best = turn.children[first]
    for child in turn.children[first + 1 : turn.expanded[parent].children]:
        best = child if turn.nodes[child].value > turn.nodes[best].value else best
    return best


@inlined
def _take_best(turn: Turn, level: int) -> int:
    """Remove the node with the highest value from a level's queue, and return its number."""
    queue, best = turn.queues[level], 0
    for place in range(1, turn.queued[level]):
        if turn.nodes[queue[place]].value > turn.nodes[queue[best]].value:
            best = place
    turn.queued[level] -= 1
    number, queue[best] = queue[best], queue[turn.queued[level]]
    return number


@kernel
def _expand(turn: Turn, evaluation: Evaluation, root: Position, number: int, thorough: bool) -> None:
    """Try each option in the position of node `number`, and add the results as its children."""
    parent, menu, child = turn.expanded_count, on_stack(MENU), on_stack(POSITION)
    branch = turn.expanded[parent]
    if number:
        position_of(turn, number, branch.state)
    else:
        copy_into(branch.state, root)
    branch.node, branch.children = number, turn.expanded[parent - 1].children if parent else 0
    turn.expanded_count += 1
    list_options(branch.state, menu, thorough, turn.shunned)
    for line in range(menu.lines):
        targets = menu.targets[line]
        while targets:
            action, targets = menu.heads[line] | lowest(targets), without_lowest(targets)
            copy_into(child, branch.state)
            play(child, action)
            turn.children[branch.children] = found = _visit(turn, evaluation, child, parent, action)
            branch.children += found != _WASTEFUL


@inlined
def _visit(turn: Turn, evaluation: Evaluation, state: Position, parent: int, action: int) -> int:
    """Return the number of the position's node, and first value and queue the node if it is new.

    Return _WASTEFUL for a longer way to a board that was already seen, if the rules would let the shorter way
    pass instead.
    """
    key = position_key(state)
    slot = (key >> _BOARD_SHIFT) & _SLOT_MASK
    may_pass = parent >= 0 and action != PASS and not state.rules.prune_moves
    may_pass = may_pass and turn.expanded[parent].state.waiting == AN_ACTION
    # A slot is in use only if its node points back at it, so the slots need no clearing.
    while turn.slots[slot] < turn.node_count and turn.nodes[turn.slots[slot]].slot == slot:
        other = turn.nodes[turn.slots[slot]].key
        if other == key:
            return turn.slots[slot]
        same_board = (other >> _BOARD_SHIFT) == (key >> _BOARD_SHIFT)
        if may_pass and same_board and (other >> _ACTIONS_SHIFT) > (key >> _ACTIONS_SHIFT):
            return _WASTEFUL
        slot = (slot + 1) & _SLOT_MASK
    number = turn.slots[slot] = turn.node_count
    node = turn.nodes[number]
    node.key, node.slot, node.parent, node.action = key, slot, parent, action
    node.ends = state.waiting >= CHANCE
    node.value = value_of(turn, evaluation, state)
    level = when(not node.ends, state.actions_left)
    turn.queues[level, turn.queued[level]] = number
    turn.queued[level] += 1
    turn.node_count += 1
    turn.evaluations += max(turn.guesses.count, 1)
    return number


@inlined
def value_of(turn: Turn, evaluation: Evaluation, state: Position) -> float:
    """Return the value of a position within the turn, as the mean over the turn's guesses at hidden hands."""
    if state.waiting == OVER:
        return 1.0
    return (
        mean_over_guesses(turn.guesses, evaluation, state)
        if turn.guesses.count
        else evaluate(evaluation, state)
    )


@inlined
def value_with_new_guesses(turn: Turn, evaluation: Evaluation, state: Position, rng: Rng) -> float:
    """Return the value of a position outside a search, as the mean over guesses at any hidden hands."""
    guess_hands(turn.guesses, state, rng)
    value = value_of(turn, evaluation, state)
    turn.guesses.count = 0
    return value


@inlined
def position_of(turn: Turn, number: int, state: Position) -> None:
    """Write the position of node `number` into `state`. The node must not be the root."""
    copy_into(state, turn.expanded[turn.nodes[number].parent].state)
    play(state, turn.nodes[number].action)


@kernel
def line_to(turn: Turn, number: int, line: Line) -> None:
    """Fill `line` with the actions from the root to node `number`, without the decisions by rule."""
    line.length, node = 0, number
    while node:
        line.length, node = line.length + 1, turn.expanded[turn.nodes[node].parent].node
    for place in range(line.length - 1, -1, -1):
        line.actions[place] = turn.nodes[number].action
        number = turn.expanded[turn.nodes[number].parent].node


@inlined
def play_line(state: Position, line: Line) -> None:
    for place in range(line.length):
        play(state, line.actions[place])


@kernel
def back_up(turn: Turn) -> None:
    """Give each expanded node the value of its best child."""
    for parent in range(turn.expanded_count - 1, -1, -1):
        turn.nodes[turn.expanded[parent].node].value = turn.nodes[_best_child(turn, parent)].value
