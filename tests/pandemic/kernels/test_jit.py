import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pandemic

CALLER = """
{imports}
from pandemic.kernels.jit import kernel, on_compile

@kernel
def twice():
    return 2 * number()

with on_compile(lambda: print("announced", end=" ")):
    print(twice(), "compiled" if twice.stats.cache_misses else "loaded")
"""


@pytest.fixture
def run(tmp_path):
    """Runs processes side by side, on a package of two kernels in two files, and gives what each prints."""
    package = tmp_path / "pandemic"
    (package / "kernels").mkdir(parents=True)
    for name in ("__init__.py", "kernels/jit.py", "errors.py"):
        shutil.copy(Path(pandemic.__file__).parent / name, package / name)
    (package / "inner").mkdir()
    (package / "inner" / "__init__.py").write_text("from ..callee import number")

    def run(number, processes=1, imports="from pandemic.callee import number"):
        (package / "caller.py").write_text(CALLER.format(imports=imports))
        callee = f"from pandemic.kernels.jit import kernel\n\n@kernel\ndef number():\n    return {number}\n"
        (package / "callee.py").write_text(callee)
        env = os.environ | {"PANDEMIC_CACHE": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-B", "-m", "pandemic.caller"]
        started = [
            subprocess.Popen(command, cwd=tmp_path, env=env, text=True, stdout=subprocess.PIPE)
            for _ in range(processes)
        ]
        return [process.communicate()[0].strip() for process in started]

    return run


@pytest.mark.parametrize(
    "imports",
    [
        "from pandemic.callee import number",
        "from .callee import number",
        "from pandemic.inner import number",
        "if True:\n    from . import inner\nnumber = inner.number",
    ],
)
def test_the_cache_is_used_until_a_callee_in_another_file_changes(run, imports):
    printed = [run(number, imports=imports)[0] for number in (1, 1, 2)]
    assert printed == ["announced 2 compiled", "2 loaded", "announced 4 compiled"]


def test_of_processes_that_start_together_one_compiles(run):
    printed = sorted(line.removeprefix("announced ") for line in run(1, processes=3))
    assert printed == ["2 compiled", "2 loaded", "2 loaded"]
