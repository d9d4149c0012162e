"""Tells Numba the type of one of our objects, the first time that a user's compiled code gets one."""

from functools import cache
from importlib import import_module
from typing import Any


def numba_type(name: str) -> Any:
    """For `_numba_type_`. The late import spares all other programs the time, and our kernels' cache keys."""
    found = cache(lambda: getattr(import_module("pandemic.interface.compiled"), name))
    return property(lambda _: found())
