"""Real Ray clusters on hosts of their own: namespaces on a bridge, with no route out and no shared folder."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from pandemic.agents.learned.weights import read_weights
from pandemic.kernels import jit
from tests.paths import ROOT
from tests.patience import PATIENCE

RAY = str(Path(sys.executable).with_name("ray"))
HEAD = "10.77.0.1"

pytestmark = [
    pytest.mark.cluster,
    pytest.mark.skipif(
        os.geteuid() != 0 or not all(map(shutil.which, ["ip", "unshare", "nsenter"])),
        reason="hosts in namespaces need root, ip, unshare and nsenter",
    ),
]


class Host:
    """Its own network, processes, name and disk. Everything on it ends with its first process."""

    def __init__(self, name, disk, environment):
        self.disk, self.environment = disk, environment
        script = 'set -e; hostname "$1"; mount -t tmpfs none "$2"; ip link set lo up; echo up; sleep 3600'
        unshare = ["unshare", "--net", "--mount", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"]
        self.keeper = psutil.Popen(
            [*unshare, "sh", "-c", script, "sh", name, disk], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        assert self.keeper.stdout.readline() == b"up\n"
        self.init = self.keeper.children()[0]
        self.files = Path(f"/proc/{self.init.pid}/root{disk}")
        (self.files / "ray_bootstrap_config.yaml").write_text("{}")

    def start(self, *command, **environment):
        enter = ["nsenter", "-t", str(self.init.pid), "-n", "-m", "-u", "-p", "env", "-C", self.disk]
        with (self.files / "output").open("ab") as output:
            return subprocess.Popen(
                [*enter, *command], env=self.environment | environment, stdout=output, stderr=output
            )

    def run(self, *command, **environment):
        before = len(self.output())
        assert self.start(*command, **environment).wait(PATIENCE) == 0, self.output()[before:]
        return self.output()[before:]

    def output(self):
        return (self.files / "output").read_text() if (self.files / "output").exists() else ""

    def actors(self):
        """Those that are in a call."""
        found = []
        for process in self.init.children(recursive=True):
            try:
                if "PandemicWorker.serve" in " ".join(process.cmdline()):
                    found.append(process)
            except psutil.NoSuchProcess:
                pass
        return found

    def power_off(self):
        if self.keeper.poll() is None:
            self.init.kill()
            self.keeper.communicate()


class Cluster:
    def __init__(self, disk):
        self.disk, self.hosts = disk, []
        self.environment = os.environ | {
            "TMPDIR": disk,
            "HOME": disk,
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "PANDEMIC_CACHE": str(jit.cache_folder()),
            "PAUSE": "0.004",
            "RAY_TMPDIR": disk,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
            "RAY_worker_niceness": "0",
            "RAY_health_check_period_ms": "1000",
            "RAY_health_check_timeout_ms": "3000",
            "RAY_health_check_failure_threshold": "4",
            "no_proxy": "*",
        }
        self.switch = self._host("switch")
        self.switch.run("sh", "-c", "ip link add lan type bridge && ip link set lan up")

    def _host(self, name):
        self.hosts.append(Host(name, self.disk, self.environment))
        return self.hosts[-1]

    def add(self, name, *options, cores=1, **environment):
        host = self._host(name)
        address = f"10.77.0.{len(self.hosts) - 1}"
        # The far end goes to the host's namespace, which only this side of the switch can name.
        wire = ["ip", "link", "add", name, "netns", str(self.switch.init.pid), "type", "veth"]
        subprocess.run([*wire, "peer", "name", "eth0", "netns", str(host.init.pid)], check=True)
        self.switch.run("ip", "link", "set", name, "master", "lan", "up")
        host.run("sh", "-c", f"ip address add {address}/24 dev eth0 && ip link set eth0 up")
        role = ["--head"] if address == HEAD else [f"--address={HEAD}:6379"]
        small = [f"--num-cpus={cores}", "--object-store-memory=100000000", f"--node-ip-address={address}"]
        host.run(RAY, "start", *role, *small, *options, **environment)
        return host


@pytest.fixture
def cluster():
    with tempfile.TemporaryDirectory(dir="/tmp") as disk:
        cluster = Cluster(disk)
        yield cluster
        for host in cluster.hosts:
            if host.keeper.poll() is None:
                print(host.output())  # Shown if the test failed.
            host.power_off()


def test_rows_equal_a_serial_runs_whatever_befalls_the_cluster(
    cluster, slow_agent, pandemic, rows, eventually
):
    sweep = ["sweep", "single", "rules=uct", f"agent={slow_agent},heuristic_uct", "agent.N=100", "games=800"]
    assert pandemic(*sweep, "executor=serial", "out=serial")[0] == 0
    head = cluster.add("head", "--include-dashboard=false", cores=0)
    shutil.copy("slow.py", head.files)
    first, second = cluster.add("first"), cluster.add("second")
    driver = head.start(sys.executable, "-m", "sweeps", *sweep, f"address={HEAD}:6379", "out=out")

    def advances():
        before = len(rows(head.files / "out"))
        eventually(lambda: len(rows(head.files / "out")) > before or driver.poll() is not None)
        assert driver.poll() is None, head.output()

    advances()
    eventually(lambda: "pending tasks/actors" in head.run(RAY, "status", f"--address={HEAD}:6379"))
    assert not (first.files / "slow.py").exists() and not (first.files / "out").exists()

    victim = eventually(first.actors)[0]
    victim.kill()
    eventually(lambda: set(first.actors()) - {victim})

    eventually(second.actors)
    cluster.switch.run("ip", "link", "set", "second", "down")
    time.sleep(2)
    cluster.switch.run("ip", "link", "set", "second", "up")

    eventually(first.actors)
    first.power_off()
    eventually(lambda: "Lost a worker on first" in head.output())
    advances()  # On the host whose link came back.

    # This time for so long that Ray gives the host up, which leaves the cluster without a core.
    cluster.switch.run("ip", "link", "set", "second", "down")
    eventually(lambda: "Lost a worker on second" in head.output())
    cluster.switch.run("ip", "link", "set", "second", "up")

    late = cluster.add("late", cores=8)
    eventually(lambda: len(late.actors()) > 2)
    assert driver.wait(PATIENCE) == 0, head.output()
    assert rows(head.files / "out") == rows("serial")


def test_training_gives_a_serial_runs_weights_though_a_host_is_lost(cluster, folder, pandemic, eventually):
    (folder / "mine.yaml").write_text("stages: [{rounds: 5, width: 1, tables: [{games: 300, rules: rhea}]}]")
    train = ["train", "mine.yaml", "start=learned"]
    assert pandemic(*train, "executor=serial", "out=serial")[0] == 0
    head = cluster.add("head", "--include-dashboard=false", cores=0)
    shutil.copy("mine.yaml", head.files)
    first, _ = cluster.add("first"), cluster.add("second")
    driver = head.start(sys.executable, "-m", "sweeps", *train, f"address={HEAD}:6379", "out=out")
    eventually(lambda: "Round 1 of 5" in head.output())
    first.power_off()
    assert driver.wait(PATIENCE) == 0, head.output()
    assert "Lost a worker on first" in head.output()
    there, here = (read_weights(out / "weights.npz") for out in (head.files / "out", folder / "serial"))
    assert there.network().tobytes() == here.network().tobytes()


def test_unfit_hosts_are_refused_by_name(cluster, folder, pandemic, rows):
    for package in ("pandemic", "sweeps"):
        shutil.copytree(ROOT / package, folder / "other" / package)
    with (folder / "other/pandemic/matches/fingerprint.py").open("a") as source:
        source.write("\nfingerprint = lambda match: 'different'\n")
    (folder / "broken/sweeps").mkdir(parents=True)
    (folder / "broken/sweeps/__init__.py").write_text("import a_missing_package")
    head = cluster.add("head", "--include-dashboard=false", cores=0)
    cluster.add("odd", PYTHONPATH=f"{folder / 'other'}:{os.environ['PYTHONPATH']}")
    cluster.add("bare", PYTHONPATH=str(folder / "broken"))
    sweep = ["sweep", "single", "agent=random", "games=50"]
    command = [sys.executable, "-m", "sweeps", *sweep, f"address={HEAD}:6379", "out=out"]

    assert head.start(*command).wait(PATIENCE) == 1
    assert "Refused the workers on odd (10.77.0.2): its behaviour fingerprint is different" in head.output()
    assert "Refused the workers on bare (10.77.0.3): it cannot play: ModuleNotFoundError" in head.output()
    assert rows(head.files / "out") == []

    assert head.start(*command, RAY_AUTH_TOKEN="0" * 64).wait(PATIENCE) == 2
    assert "cannot join the Ray cluster" in head.output()

    cluster.add("good")
    head.run(*command)
    pandemic(*sweep, "executor=serial", "out=serial")
    assert rows(head.files / "out") == rows("serial")


def test_job_submission(cluster, pandemic, rows):
    pytest.importorskip("aiohttp_cors", reason="job submission needs the cluster extra")
    head = cluster.add("head", cores=0)
    cluster.add("worker")
    (head.files / "job").mkdir()
    for place in (Path(), head.files / "job"):
        (place / "mine.yaml").write_text("agent: random\ngrid: {players: [2, 3]}")
    submit = [RAY, "job", "submit", "--address=http://127.0.0.1:8265", "--working-dir=job", "--"]
    output = head.run(
        *submit, sys.executable, "-m", "sweeps", "sweep", "mine.yaml", f"out={cluster.disk}/out"
    )
    assert "win rate" in output
    pandemic("sweep", "mine.yaml", "executor=serial", "out=serial")
    assert rows(head.files / "out") == rows("serial")
    assert list(cluster.hosts[-1].files.glob("ray/session_*/logs/worker-*.out")), (
        "the job did not use the cluster"
    )
