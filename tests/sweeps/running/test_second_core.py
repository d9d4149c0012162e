import os
import subprocess
import sys

import psutil
import pytest

from pandemic.matches.match import Match
from sweeps.running import second_core
from tests.patience import PATIENCE

# Prints its helpers, waits until they have begun to compile, and exits.
PROGRAM = """
import time, psutil
from pandemic.kernels.cache import cache_folder
from sweeps.running import second_core
second_core.usable_cores = lambda: {cores}
second_core.compile_referee_ahead()
second_core.compile_referee_ahead()
helpers = psutil.Process().children()
while helpers and not cache_folder().exists():
    time.sleep(0.05)
print(*(helper.pid for helper in helpers))
"""


def helpers(cores, **variables):
    command = [sys.executable, "-c", PROGRAM.format(cores=cores)]
    printed = subprocess.check_output(command, env=os.environ | variables, timeout=PATIENCE)
    return list(map(int, printed.split()))


def test_one_helper_fills_an_empty_cache_and_ends_with_the_command(tmp_path):
    (helper,) = helpers(2, PANDEMIC_CACHE=str(tmp_path / "cache"))
    assert not psutil.pid_exists(helper)


def test_none_starts_on_one_core_or_with_a_warm_cache(tmp_path):
    Match.from_config({}).play([0])
    assert helpers(1, PANDEMIC_CACHE=str(tmp_path / "cache")) == helpers(2) == []


@pytest.mark.parametrize("ahead", [second_core.compile_referee_ahead, second_core.compile_advice_ahead])
def test_a_helpers_work_fills_the_folder_that_it_looks_for(ahead, monkeypatch):
    """The helper itself is silent about its errors."""
    asked = []
    monkeypatch.setattr(
        second_core, "_start", lambda work, unless_cached: asked.extend([work, unless_cached])
    )
    ahead()
    work, source = asked
    work()
    assert second_core.Locator(second_core.ROOT / "pandemic" / source).path.exists()
