"""Where workers run: in one child process, or as Ray actors on this machine or on a cluster."""

from sweeps.executors.base import Executor
from sweeps.settings import Settings


def start_executor(settings: Settings) -> Executor:
    if settings.executor == "serial":
        from sweeps.executors.serial import SerialExecutor

        return SerialExecutor()

    from sweeps.executors.ray_actors import RayExecutor

    return RayExecutor(settings.address, settings.workers)
