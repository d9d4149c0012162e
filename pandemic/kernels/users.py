"""What a user's own `numba.njit` functions get from us: checked indices, a safe cache, and seeded chance."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from numba import _helperlib
from numba.core import caching, event

from pandemic.kernels import jit
from pandemic.kernels.holders import Holder

_USERS = re.compile(r"user_[0-9a-f]+(?=\.)")  # The package below which a sweep imports a user's modules.
_COMPILED_INTO_USERS = ("features.py", "agents/heuristics/made.py")  # With all that these import.


def source_digest(source: str) -> str:
    """Of a file of ours, and all of ours that it imports."""
    return jit._digest(Path(source))


def seed_generators(python: int, numpy: int) -> None:
    """Compiled code has its own `random` and `np.random`, in each thread."""
    _helperlib.rnd_seed(_helperlib.rnd_get_py_state_ptr(), python)
    _helperlib.rnd_seed(_helperlib.rnd_get_np_state_ptr(), numpy)


class _CheckingIndices(event.Listener):
    """Numba would let a wrong index write anywhere. A function opts out with `boundscheck=False`.

    This is for an agent's functions, and for any that takes a state or a game, with the others that it calls.
    """

    def __init__(self) -> None:
        self._checked: list[bool] = []  # For each function that is being compiled, the innermost last.

    def on_start(self, happening: Any) -> None:
        function, kinds = happening.data["dispatcher"], happening.data["args"]
        module = function.py_func.__module__ or ""
        asked = _USERS.match(module) or any(self._checked) or any(isinstance(kind, Holder) for kind in kinds)
        self._checked.append(bool(asked) and not module.startswith(("numba.", "pandemic.")))
        if self._checked[-1] and function.targetoptions.get("boundscheck") is None:
            function.targetoptions["boundscheck"] = True

    def on_end(self, happening: Any) -> None:
        self._checked.pop()


class _Locator(jit._Locator):
    """For `cache=True` in an agent. Numba goes by the file's date, but a sweep runs the text it read."""

    def __init__(self, package: str, line: int) -> None:
        self.path, self._line = jit.cache_folder() / f"{package}-{_all_of_ours()}", line

    @classmethod
    def from_function(cls, function: Any, file: str) -> Any:
        found = _USERS.match(function.__module__ or "")
        return found and cls(found[0], function.__code__.co_firstlineno)

    def get_disambiguator(self) -> str:
        return str(self._line)


@cache
def _all_of_ours() -> str:
    digests = (source_digest(str(jit._ROOT / "pandemic" / name)) for name in _COMPILED_INTO_USERS)
    return "".join(digest[:8] for digest in digests)


event.register("numba:compile", _CheckingIndices())
caching.CacheImpl._locator_classes.insert(0, _Locator)
