"""The cores that we may use, the limits that we meet, and the process that calls us."""

import os
import re
import resource
import shutil
import sys
from pathlib import Path

import psutil
import pytest

import sweeps
from analysis.cores import usable_cores
from tests.patience import PATIENCE

V1, V2 = "sys/fs/cgroup/cpu,cpuacct", "sys/fs/cgroup"
CALLER = """
import faulthandler, logging, os, random, signal, sys
import numpy, pyarrow
from omegaconf import OmegaConf
import sweeps
from sweeps.workers.executors import ray_actors

def state():
    return {
        "environment": dict(os.environ),
        "path": list(sys.path),
        "handlers": [signal.getsignal(number) for number in signal.valid_signals()],
        "hooks": (sys.excepthook, faulthandler.is_enabled()),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "memory": pyarrow.default_memory_pool().backend_name,
        "random": (random.getstate(), numpy.random.get_state()[1].tolist(), numpy.random.get_state()[2]),
        "resolvers": (OmegaConf.create({"a": "${now:}"}).a, OmegaConf.has_resolver("hydra")),
    }

OmegaConf.register_new_resolver("now", lambda: "mine")
local_ray = ray_actors.local_ray
ray_actors.local_ray = lambda cores: print("cores", cores) or local_ray(cores)
before = state()
sweeps.run("single", ["agent=random", "games=1", "out=${now:%Y}"])
print("changed", [name for name, value in state().items() if value != before[name]])

import ray
print("token", ray._raylet.AuthenticationTokenLoader.instance().get_raw_token())
print("cluster", ray._private.ray_constants.ENABLE_RAY_CLUSTER == (sys.platform == "linux"))
sys.exit()
"""


@pytest.mark.skipif(not psutil.LINUX, reason="affinity and cgroups are Linux's")
@pytest.mark.parametrize(
    ("affinity", "variables", "files", "cores"),
    [
        (64, {}, {f"{V2}/job/step/cpu.max": "max 100000", f"{V1}/job/cpu.cfs_quota_us": "-1"}, 64),
        (3, {}, {}, 3),
        (64, {"SLURM_CPUS_ON_NODE": "8"}, {}, 8),
        (64, {"SLURM_CPUS_ON_NODE": "8", "SLURM_CPUS_PER_TASK": "4"}, {}, 4),
        (64, {}, {f"{V2}/job/step/cpu.max": "max 100000", f"{V2}/job/cpu.max": "250000 100000"}, 3),
        (64, {}, {f"{V2}/cpu.max": "50000 100000"}, 1),
        (64, {}, {f"{V1}/job/cpu.cfs_quota_us": "500000\n"}, 5),
    ],
)
def test_the_cores_are_the_fewest_that_any_limit_allows(
    monkeypatch, folder, affinity, variables, files, cores
):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(affinity)))
    monkeypatch.setattr(os, "environ", variables)
    always = {
        "proc/self/cgroup": "3:cpu,cpuacct:/job\n0::/job/step\n",
        f"{V1}/job/cpu.cfs_period_us": "100000\n",
    }
    for name, content in (always | files).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    assert usable_cores(folder) == cores


def test_a_local_ray_keeps_to_the_allocation_and_leaves_its_caller_as_it_was(launch):
    caller = launch(first=CALLER, SLURM_CPUS_PER_TASK="1", RAY_AUTH_TOKEN="the-users-own")
    output, errors = caller.communicate(timeout=PATIENCE)
    assert output.splitlines() == ["cores 1", "changed []", "token the-users-own", "cluster True"], errors


def test_too_few_open_files_for_ray_are_named(pandemic, monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (40, 40))
    status, _, errors = pandemic("sweep", "single", "agent=random", "games=1")
    assert status == 1 and "error: Ray cannot start with only 40 open files; raise `ulimit -n`" in errors


def test_a_ray_that_cannot_start_keeps_its_logs(pandemic, monkeypatch):
    def fail(_temp_dir, **_):
        Path(_temp_dir, "raylet.err").write_text("why")
        raise Exception("The current node\ntimed out.")

    monkeypatch.setattr("ray.init", fail)
    status, _, errors = pandemic("sweep", "single", "agent=random", "games=1")
    logs = re.search(r"error: Ray cannot start: The current node timed out. Its logs are in (\S+);", errors)[
        1
    ]
    assert (status, Path(logs, "raylet.err").read_text()) == (1, "why")
    shutil.rmtree(logs)


def test_windows_is_sent_to_wsl(launch, monkeypatch):
    process = launch("status", "out", first="import sys; sys.modules['fcntl'] = None")
    (line,) = process.communicate(timeout=PATIENCE)[1].splitlines()
    assert process.returncode == 1 and "WSL" in line
    monkeypatch.setitem(sys.modules, "fcntl", None)
    with pytest.raises(OSError, match="WSL"):
        sweeps.run("single")
