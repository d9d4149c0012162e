"""Workers as long-lived Ray actors, a core each."""

import threading
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from analysis.cores import usable_cores
from sweeps.workers.executors.base import (
    WORKER_VARIABLES,
    Host,
    Process,
    WorkerCrashed,
    WorkerError,
    WorkerLost,
)
from sweeps.workers.executors.ray_session import cluster_address, is_joined, joined_ray, local_ray
from sweeps.workers.signals import keeping_handlers

_DRAINING_SECONDS = 1  # How often the head is asked which machines are being drained.


def _actor_class() -> type:
    # Defined in a function, the class travels by value: a node without this package can still say who it is.
    class PandemicWorker:
        def start(self, home: str | None) -> tuple[str, str]:
            import os
            import platform
            import sys

            import ray

            if home:  # A local Ray has a private one, but the compile cache and a user's agent need the real.
                os.environ["HOME"] = home
            # Ray puts the launch folder first, where a user's own files would shadow installed packages.
            if not os.path.isfile(os.path.join("sweeps", "workers", "worker.py")):
                sys.path.sort(key=lambda entry: entry == os.getcwd())
            name = f"{platform.node()} ({ray.util.get_node_ip_address()})"
            return name, ray.get_runtime_context().get_node_id()

        def serve(self, request: bytes) -> bytes:
            from sweeps import import_quickly

            return import_quickly("sweeps.workers.worker").serve(request)

    return PandemicWorker


class RayExecutor:
    def __init__(self, address: str | None, workers: int | None) -> None:
        address = cluster_address(address)
        self._home = None if address else str(Path.home())
        self._session = ExitStack()
        self._borrowed = is_joined()  # The caller's own Ray, which outlives the sweep.
        if not self._borrowed:
            session = joined_ray(address) if address else local_ray(workers or usable_cores())
            self._session.enter_context(session)
        import ray

        # The workers of our own Ray inherit the variables, which spares them a runtime environment.
        environment = {"env_vars": WORKER_VARIABLES} if address else {}
        self._class: Any = ray.remote(num_cpus=1, max_restarts=0, runtime_env=environment)(_actor_class())
        self.limit = workers or (100_000 if address else int(ray.cluster_resources()["CPU"]))
        self._draining: set[str] = set()
        if address:
            self._session.enter_context(_noting_drains(self._draining))

    def spawn(self, avoiding: Collection[Host]) -> "_Actor":
        """Create an actor on any machine but those to avoid.

        While it waits for a core, the autoscaler sees it as demand.
        """
        nodes = ",".join(host.node for host in avoiding)
        placed: Any = self._class.options(
            label_selector={"ray.io/node-id": f"!in({nodes})"} if nodes else None
        )
        return _Actor(placed.remote(), self._home, self._draining)

    def has_hosts_besides(self, hosts: Collection[Host]) -> bool:
        """Tell whether the cluster has a live machine with cores that is not among these."""
        import ray

        usable = {node["NodeID"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")}
        return bool(usable - {host.node for host in hosts})

    def close(self, processes: Iterable[Process]) -> None:
        # Leaving Ray ends our actors too, and unlike a kill it does not wait for a head that may be gone.
        if self._borrowed:
            for process in processes:
                process.kill()
        with keeping_handlers():
            self._session.close()


@contextmanager
def _noting_drains(nodes: set[str]) -> Iterator[None]:
    """Add to `nodes` each node that Ray begins to drain during the `with` block.

    A thread does the asking, since a head that is gone never answers.
    """
    from ray._private.state import state
    from ray.exceptions import RayError

    def watch() -> None:
        while not over.wait(_DRAINING_SECONDS):
            with suppress(RayError):
                nodes.update(state.get_draining_nodes())

    over, thread = threading.Event(), threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join(_DRAINING_SECONDS)


class _Actor:
    def __init__(self, handle: Any, home: str | None, draining: Collection[str]) -> None:
        self._handle, self._draining = handle, draining
        self._host: Future[Host] = _translated(handle.start.remote(home), Host._make)

    def started(self) -> Future[Host]:
        return self._host

    def call(self, request: bytes) -> Future[bytes]:
        if self._host.result().node not in self._draining:
            return _translated(self._handle.serve.remote(request), bytes)
        # Ray lets an actor stay for as long as it likes, and keeps the machine until then.
        refusal: Future[bytes] = Future()
        refusal.set_exception(WorkerLost("its machine is being drained"))
        return refusal

    def kill(self) -> None:
        import ray

        ray.kill(self._handle)


def _translated(reference: Any, convert: Any) -> Future[Any]:
    """Wrap a Ray call in a future that gives the converted result, or fails with one of our errors."""
    future: Future[Any] = Future()

    def finish(call: Future[Any]) -> None:
        if error := call.exception():
            future.set_exception(_our_error(error))
        else:
            future.set_result(convert(call.result()))

    reference.future().add_done_callback(finish)
    return future


def _our_error(error: BaseException) -> Exception:
    from ray.exceptions import (
        ActorDiedError,
        ActorUnschedulableError,
        OutOfMemoryError,
        RayTaskError,
        RuntimeEnvSetupError,
    )

    if isinstance(error, RuntimeEnvSetupError | ActorUnschedulableError):
        return WorkerError(f"{type(error).__name__}: {error}")
    if isinstance(error, RayTaskError):
        return WorkerError(f"{type(error.cause).__name__}: {error.cause}")
    if isinstance(error, OutOfMemoryError):
        return WorkerCrashed("The worker's process was ended for lack of memory")
    if isinstance(error, ActorDiedError) and not error.preempted and "node has died" not in str(error):
        return WorkerCrashed(f"{error}\nThe worker's process died")
    return WorkerLost(str(error))
