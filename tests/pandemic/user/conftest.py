from textwrap import dedent

import pytest


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    """Writes a file into the empty folder that the test runs in."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(dedent(text).lstrip("\n"))

    return write_file
