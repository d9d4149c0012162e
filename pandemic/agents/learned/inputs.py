"""What the network sees of a position: rows of named embeddings, each with an amount, in groups.

An embedding is a matrix of weights. Stored weights hold it under its name, and one that they lack counts as
zero. So an embedding may be added, but its shape and its meaning never change.

Rows are numbered in the order in which they are declared, and kernels hold those numbers. So each module with
embeddings imports the one before it. That fixes the order, and makes its kernels compile again when it moves.
"""

import math
from typing import NewType

import numpy as np

from pandemic.kernels.jit import inlined
from pandemic.kernels.native import Record, record

# The first group of each kind: the board, four seats, four diseases, two plans to cure each disease, and a
# context for each of the last three kinds.
BOARD, SEATS, DISEASES, PLANS, CONTEXTS, GROUPS = 0, 1, 5, 9, 17, 20
ROOM = 64  # entries in a group; a rare position has more, such as a very crowded board, and loses some
ONE = 1 << 13  # an amount of 1

# An entry is a row and its amount in one number.
_ROW_SHIFT, _MAX_AMOUNT = 16, 4 * ONE - 1
INPUTS = record(entries=(np.int32, (GROUPS, ROOM)), counts=(np.int64, GROUPS))
Inputs = NewType("Inputs", Record)

EMBEDDINGS: dict[str, tuple[int, ...]] = {}


def embedding(name: str, *shape: int) -> tuple[int, ...]:
    """Declare an embedding with a row for each combination of indices, and return its first row and shape."""
    EMBEDDINGS[name] = (rows_declared(), *shape)
    return EMBEDDINGS[name]


def rows_declared() -> int:
    """Count the rows of all the embeddings that have been declared so far."""
    return sum(math.prod(shape) for _, *shape in EMBEDDINGS.values())


@inlined
def weigh(inputs: Inputs, group: int, row: int, amount: float) -> None:
    """Add an embedding's row to the group's inputs, with an amount that must not be negative.

    The amount is cut off at 4.
    """
    entry = (row << _ROW_SHIFT) | min(int(amount * ONE), _MAX_AMOUNT)
    inputs.entries[group, inputs.counts[group] & (ROOM - 1)] = entry
    inputs.counts[group] += 1


@inlined
def mark(inputs: Inputs, group: int, row: int) -> None:
    """Add an embedding's row to the group's inputs, with an amount of 1."""
    weigh(inputs, group, row, 1.0)


@inlined
def slide(inputs: Inputs, group: int, first: int, steps: int, share: float) -> None:
    """Add a share from 0 to 1 to the group's inputs, as a blend of the two rows that are nearest to it.

    The `steps + 1` rows from `first` on stand for evenly spaced shares.
    """
    step = min(int(share * steps), steps - 1)
    weigh(inputs, group, first + step, step + 1 - share * steps)
    weigh(inputs, group, first + step + 1, share * steps - step)


@inlined
def context_of(group: int) -> int:
    """Return the group whose sums are added to this one's: that of all seats, diseases or plans."""
    return CONTEXTS + (group >= DISEASES) + (group >= PLANS)


@inlined
def entries_in(inputs: Inputs, group: int) -> int:
    """Return how many inputs a group holds. Any that did not fit are not counted."""
    return min(inputs.counts[group], ROOM - 1)


@inlined
def row_of(entry: int) -> int:
    """Return the embedding row that a packed input names."""
    return entry >> _ROW_SHIFT


@inlined
def amount_of(entry: int) -> int:
    """Return the amount by which a packed input multiplies its row, in units of 1 / ONE."""
    return entry & _MAX_AMOUNT
