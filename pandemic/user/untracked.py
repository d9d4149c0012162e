"""Warns when a sweep's agent names a file of its own accord: no cell depends on that file's content."""

import inspect
import re
import traceback
import warnings

from pandemic.kernels.users import USERS
from pandemic.user.attachment import COPIES

_FILE = re.compile(r"\.(npz|ya?ml)\b|:")


def warn_if_untracked(*names: object) -> None:
    callers = [frame.f_globals for frame, _ in traceback.walk_stack(inspect.currentframe())]
    own = [caller["__file__"] for caller in callers if USERS.match(str(caller.get("__name__")))]
    for name in map(str, names) if own else ():
        tracked = COPIES in name or any(name.startswith(f"{file}:") for file in own)
        if _FILE.search(name) and not tracked:
            warnings.warn(
                f"{name} is no part of this agent's cell, so games from before and after an edit to it would "
                "mix; take the file as a Path parameter",
                stacklevel=3,
            )
