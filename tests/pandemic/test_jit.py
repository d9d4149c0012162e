import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandemic

CALLER = """
from pandemic.callee import number
from pandemic.jit import kernel, on_compile

@kernel
def twice():
    return 2 * number()

with on_compile(lambda: print("compiling", end=" ")):
    print(twice())
"""


def test_the_cache_is_used_until_a_callee_in_another_file_changes(tmp_path):
    package = tmp_path / "pandemic"
    package.mkdir()
    for name in ("__init__.py", "jit.py", "errors.py"):
        shutil.copy(Path(pandemic.__file__).with_name(name), package)
    (package / "caller.py").write_text(CALLER)

    def run(number):
        callee = f"from pandemic.jit import kernel\n\n@kernel\ndef number():\n    return {number}\n"
        (package / "callee.py").write_text(callee)
        env = os.environ | {"PANDEMIC_CACHE": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-B", "-m", "pandemic.caller"]
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).strip()

    assert [run(1), run(1), run(2)] == ["compiling 2", "2", "compiling 4"]
