"""How many cores this process may use. Ray and loky alone would overlook Slurm and nested cgroups."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath

import psutil

_SLURM = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE")


def usable_cores(root: Path = Path("/")) -> int:
    """Return how many cores this process may use, given its affinity, Slurm and its cgroups."""
    limits = [int(value) for name in _SLURM if (value := os.environ.get(name, "")).isdecimal()]
    if psutil.LINUX:
        limits += [len(os.sched_getaffinity(0)), *_quotas(root)]
    return max(min([os.cpu_count() or 1, *limits]), 1)


def _quotas(root: Path) -> Iterator[int]:
    """Yield the CPU limits, in whole cores, of this process's cgroups and of all above them."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)  # v1 or v2
            group = PurePath(path.lstrip("/"))
            for above in (group, *group.parents):
                folder = root / "sys/fs/cgroup" / controllers / above
                with suppress(OSError):
                    quota, period = " ".join((folder / name).read_text() for name in files).split()
                    if quota.isdecimal():  # No limit is `max`, or -1.
                        yield math.ceil(int(quota) / int(period))
