import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pandemic

IMPORTS = [
    "from pandemic.callee import number",
    "from .callee import number",
    "from pandemic.inner import number",
    "if True:\n    from . import inner\nnumber = inner.number",
]
CALLER = """
from pandemic.kernels.jit import kernel, on_compile

@kernel
def twice():
    return 2 * number()

with on_compile(lambda: print("announced", end=" ")):
    print(twice(), "compiled" if twice.stats.cache_misses else "loaded")
"""


@pytest.fixture
def run(tmp_path):
    """Runs processes side by side, on callers that reach one kernel in different ways."""
    package = tmp_path / "pandemic"
    (package / "kernels").mkdir(parents=True)
    for name in ("__init__.py", "kernels/jit.py", "errors.py"):
        shutil.copy(Path(pandemic.__file__).parent / name, package / name)
    (package / "inner").mkdir()
    (package / "inner" / "__init__.py").write_text("from ..callee import number")
    for place, imports in enumerate(IMPORTS):
        (package / f"caller{place}.py").write_text(imports + CALLER)

    def run(number, processes=1, callers=1):
        callee = f"from pandemic.kernels.jit import kernel\n\n@kernel\ndef number():\n    return {number}\n"
        (package / "callee.py").write_text(callee)
        env = os.environ | {"PANDEMIC_CACHE": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}
        program = "; ".join(f"import pandemic.caller{place}" for place in range(callers))
        command = [sys.executable, "-B", "-c", program]
        started = [
            subprocess.Popen(command, cwd=tmp_path, env=env, text=True, stdout=subprocess.PIPE)
            for _ in range(processes)
        ]
        return [line for process in started for line in process.communicate()[0].splitlines()]

    return run


def test_the_cache_is_used_until_a_callee_in_another_file_changes(run):
    for number, line in [(1, "announced 2 compiled"), (1, "2 loaded"), (2, "announced 4 compiled")]:
        assert run(number, callers=len(IMPORTS)) == [line] * len(IMPORTS)


def test_of_processes_that_start_together_one_compiles(run):
    printed = sorted(line.removeprefix("announced ") for line in run(1, processes=3))
    assert printed == ["2 compiled", "2 loaded", "2 loaded"]
