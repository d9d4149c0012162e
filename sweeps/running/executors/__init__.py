"""Where workers run: in one child process, or as Ray actors on this machine or on a cluster."""

from sweeps.planning.run_options import RunOptions
from sweeps.running.executors.base import Executor


def start_executor(options: RunOptions) -> Executor:
    if options.executor == "serial":
        from sweeps.running.executors.serial import SerialExecutor

        return SerialExecutor()

    from sweeps.running.executors.ray_actors import RayExecutor

    return RayExecutor(options.address, options.workers)
