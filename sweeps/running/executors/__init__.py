"""Where workers run: in one child process, or as Ray actors on this machine or on a cluster."""

from sweeps.planning.run_options import Settings
from sweeps.running.executors.base import Executor


def start_executor(settings: Settings) -> Executor:
    if settings.executor == "serial":
        from sweeps.running.executors.serial import SerialExecutor

        return SerialExecutor()

    from sweeps.running.executors.ray_actors import RayExecutor

    return RayExecutor(settings.address, settings.workers)
