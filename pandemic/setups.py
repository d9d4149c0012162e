"""Finds the positions that `setups=` names."""

from pathlib import Path

from pandemic.errors import InputError
from pandemic.scenario import Scenario, read_scenario

MAX_SETUPS = 10_000

_READERS = {".yaml": read_scenario, ".yml": read_scenario}


def read_setups(source: str | Path) -> dict[Path, Scenario]:
    """The scenario in a file, or those of a folder in the order of their names."""
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"setups: there is no file or folder {str(source)!r}; give one, or 'random'")
    if not path.is_dir():
        return {path: _READERS.get(path.suffix.lower(), read_scenario)(path)}
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in _READERS and file.name[0] != ".")
    if not 1 <= len(files) <= MAX_SETUPS:
        raise InputError(f"setups: {source} must hold 1 to {MAX_SETUPS:,} {' or '.join(_READERS)} files")
    return {file: _READERS[file.suffix.lower()](file) for file in files}
