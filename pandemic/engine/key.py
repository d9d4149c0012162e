"""A position's hash, for transposition tables."""

import numpy as np

from pandemic.engine.position import POSITION
from pandemic.kernels.jit import kernel
from pandemic.kernels.native import Array, array_at
from pandemic.kernels.rng import stream


def _used_bytes(kind: np.dtype) -> Array:
    """255 for each byte that counts. Padding may hold anything, and `shuffles` only tells of the past."""
    if not kind.fields:
        return np.full(kind.itemsize, 255, np.uint8)
    used = np.zeros(kind.itemsize, np.uint8)
    for name, (field, offset, *_) in kind.fields.items():
        used[offset : offset + field.itemsize] = 0 if name == "shuffles" else _used_bytes(field)
    return used


_USED = _used_bytes(POSITION).view(np.int64)
_LOW_63_BITS = np.uint64(2**63 - 1)


@kernel
def key_of(states: Array) -> int:
    """Never negative, so that it fits an array of either kind of 64-bit integer."""
    words, key = array_at(np.int64(states.ctypes.data), np.int64, len(_USED)), np.uint64(0)
    for place in range(len(_USED)):
        key += stream(words[place] & _USED[place], place)  # A sum, so that the words are mixed side by side.
    return np.int64(key & _LOW_63_BITS)  # type: ignore[return-value]
