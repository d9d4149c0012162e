"""Runs a function in other processes of this machine. Reading a folder needs no Ray, so this uses loky.

`multiprocessing` would not do. It cannot send a lambda or a notebook's function, and it either forks Arrow's
threads or runs the user's script again.
"""

import dis
import io
import pickle
import random
import signal
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import cache, lru_cache
from types import CodeType, ModuleType
from typing import Any, TypeVar

import cloudpickle
import loky
import numpy as np

from analysis.cores import usable_cores

Job = TypeVar("Job")
Result = TypeVar("Result")

_OUR_PACKAGES = ("pandemic", "analysis", "sweeps")
# Each process has one core, and a file in the working folder must not hide one of Python's modules.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}
_IDLE_SECONDS = 60  # After so long without a job a process ends, as it must if this one was killed.
_CACHED_FUNCTION = type(cache(print))
# The libraries whose results follow from their arguments and from the generators that `snapshot` saves.
_WITHOUT_HIDDEN_STATE = {
    *_OUR_PACKAGES,
    *("cloudpickle", "networkx", "numpy", "pandas", "pyarrow", "scipy"),
    *(sys.stdlib_module_names - {"ctypes", "decimal", "importlib", "pickle"}),
}

_received: list[Any] = []  # In another process, the `function` and `own_data` of `in_processes`.


class _ChangedData(Exception):
    """A job changed data that later jobs or the caller may read."""


def cores() -> int:
    """Count the cores that this process may use. The variable LOKY_MAX_CPU_COUNT can lower the number."""
    return min(usable_cores(), int(loky.cpu_count()))


def in_processes(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    processes: int,
    *,
    ahead: int,
    own_data: Callable[[], object] = tuple,
) -> Generator[Result, None, None]:
    """Yield the function's result for each job, in order, while new processes work on up to `ahead` more.

    A job that fails there, for whatever reason, is done again in this process. So what cannot be sent still
    works, and an error has its own traceback. If a job changes the `snapshot` of what `own_data` returns,
    that job and all later ones are done in this process, so that no change is lost.
    """
    if (sent := _pickled((function, own_data), _Pickler)) is None:
        yield from map(function, jobs)
        return
    pool = loky.ProcessPoolExecutor(
        processes, timeout=_IDLE_SECONDS, initializer=_start, initargs=(sent,), env=_ENVIRONMENT
    )
    has_changed = False

    def send(job: Job) -> Future[Result] | None:
        with suppress(Exception):  # The pool has broken or was shut down, or this process may not start any.
            return pool.submit(_run, job)
        return None

    def result(job: Job, future: Future[Result] | None) -> Result:
        """Wait for a job's result from another process, or else do the job here."""
        nonlocal has_changed
        if future and not has_changed:
            if not future.exception():
                return future.result()
            if has_changed := isinstance(future.exception(), _ChangedData):
                pool.shutdown(kill_workers=True)
        return function(job)

    waiting: deque[tuple[Job, Future[Result] | None]] = deque()
    try:
        for job in jobs:
            waiting.append((job, send(job)))
            if len(waiting) > ahead:
                yield result(*waiting.popleft())
        while waiting:
            yield result(*waiting.popleft())
    finally:
        pool.shutdown(kill_workers=True)


def snapshot(data: object) -> bytes | None:
    """Pickle some data with the shared random generators, to compare later. Return None if that fails.

    It also fails if the data uses a library such as PyTorch, whose generator and settings no pickle holds.
    """
    return _pickled((data, random.getstate(), np.random.get_state()), _WholeStatePickler)


def _pickled(function: object, pickler: type["_Pickler"]) -> bytes | None:
    """Pickle a function with all that it uses of the user's own modules. Return None if that cannot be done.

    Another process must not import those modules, as their files or their globals may have changed since.
    """
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib"))
    with ExitStack() as registered:
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            is_users = file.endswith(".py") and not file.startswith(installed) and "site-packages" not in file
            is_new = name not in cloudpickle.list_registry_pickle_by_value()
            if (
                is_users
                and is_new
                and name.partition(".")[0] not in _OUR_PACKAGES
                and module.__name__ == name
            ):
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        with suppress(Exception):  # It holds a lock, an open file or the like.
            pickler(written := io.BytesIO()).dump(function)
            return written.getvalue()
    return None


class _Pickler(cloudpickle.Pickler):
    """Also sends a user's function that has `functools.cache`, of which cloudpickle sends only the name."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION) and _is_sent_whole(value.__module__):
            return _with_cache, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


class _WholeStatePickler(_Pickler):
    """Refuses whatever refers to a library, or imports one, that may have a state of its own."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            modules = [step.argval for step in dis.get_instructions(value) if step.opname == "IMPORT_NAME"]
        else:
            module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
            modules = [] if _is_sent_whole(module) else [module]
        if not _WITHOUT_HIDDEN_STATE.issuperset(name.partition(".")[0] for name in modules):
            raise pickle.PicklingError(f"{modules} may have a hidden state")
        return super().reducer_override(value)


def _is_sent_whole(module: str | None) -> bool:
    """Tell whether a module's members are pickled with their code and data, and not by their names."""
    return module not in sys.modules or module in ("__main__", *cloudpickle.list_registry_pickle_by_value())


def _with_cache(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _start(sent: bytes) -> None:
    """Prepare another process to run the pickled function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # At Ctrl-C, the first process ends the others.
    with suppress(Exception):  # Each job then fails here, and is done by the first process.
        _received.extend(pickle.loads(sent))


def _run(job: object) -> Any:
    """Do a job in another process, and raise `_ChangedData` if it left a change that would be lost."""
    function, own_data = _received
    before = snapshot(own_data())
    result = function(job)
    if before is None or snapshot(own_data()) != before:
        raise _ChangedData
    return result
