"""Starts a Ray that stays on this machine, or joins a running one.

As shipped, a local Ray probes a public address to learn its own, listens on every interface and asks a cloud
metadata address where it runs. Each setting here closes one of those, and a test traces the result.
"""

import logging
import os
import secrets
import shutil
import site
import socket
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from pandemic.errors import InputError
from sweeps.running.signals import keeping_handlers

# A socket's path holds 103 bytes on macOS and 107 on Linux, of which Ray and our own folder need about 85.
_LONGEST_TMPDIR = 15
_TOKEN = secrets.token_hex(32)  # Ray reads it once in a process.
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}


def cluster_address(address: str | None) -> str | None:
    """The cluster to join: the one named, that of `ray job submit`, or one that the caller has joined."""
    in_job = "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ
    return address or ("auto" if in_job or is_joined() else None)


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def _replaced(module_name: str, name: str, value: object) -> Iterator[None]:
    module = import_module(module_name)
    before = getattr(module, name)  # Fails if a release of Ray has renamed it, before anything starts.
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, before)


def _init(**options: Any) -> None:
    import ray

    # Ray's own answer to SIGTERM is to drain its node for 30 s and abort the driver.
    with keeping_handlers(), _replaced("ray._private.utils", "set_sigterm_handler", lambda _: None):
        ray.init(logging_level=logging.ERROR, **options)


def is_joined() -> bool:
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


@contextmanager
def local_ray(cores: int | None) -> Iterator[None]:
    short = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TMPDIR
    folder = Path(tempfile.mkdtemp(prefix="pandemic", dir=None if short else "/tmp"))
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        # With this file in its home, Ray takes itself for a launched cluster and asks no metadata address.
        (folder / "ray_bootstrap_config.yaml").write_text("{}")
        loopback = {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": _TOKEN,
        }
        stack.enter_context(_environment(_QUIET | loopback))
        import ray

        # The caller may have imported Ray before the variable was set.
        stack.enter_context(_replaced("ray._private.ray_constants", "ENABLE_RAY_CLUSTER", False))
        stack.callback(ray.shutdown)
        # PYTHONUSERBASE keeps what `pip install --user` put in the real home.
        private = {"HOME": str(folder), "PYTHONUSERBASE": site.getuserbase(), "PYTHONPATH": _python_path()}
        # At Ray's usual niceness of 15, any other busy program would starve the workers.
        niceness = "RAY_worker_niceness"
        with _environment(private | {niceness: os.environ.get(niceness, "0")}):
            _init(
                address="local",
                num_cpus=cores,
                num_gpus=0,
                include_dashboard=False,
                object_store_memory=256 * 2**20,
                _temp_dir=str(folder),
            )
        yield


def _python_path() -> str:
    """Workers must find this package even where it is not installed, but only on the driver's path."""
    here = str(Path(__file__).resolve().parents[3])
    given = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return os.pathsep.join(filter(None, [*given, "" if here.endswith("-packages") else here]))


@contextmanager
def joined_ray(address: str) -> Iterator[None]:
    with _environment(_QUIET):
        import ray

        if address != "auto":
            _check_listening(address)
        try:
            _init(address=address)
        except Exception as error:
            ray.shutdown()
            cause = " ".join(str(error).split())[:400]
            raise InputError(f"address: cannot join the Ray cluster at {address}: {cause}") from None
        try:
            yield
        finally:
            ray.shutdown()


def _check_listening(address: str) -> None:
    """Ray would try an address that nothing listens on for minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except OSError as error:
        raise InputError(f"address: no Ray cluster answers at {address}: {error.strerror or error}") from None
