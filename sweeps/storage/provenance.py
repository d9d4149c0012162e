"""What software and machine a run used."""

import os
import platform
from functools import cache
from importlib import metadata

_PACKAGES = ("pandemic-ai", "numba", "llvmlite", "numpy", "pyarrow", "pandas", "ray", "hydra-core")


@cache
def release(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"


def software() -> dict[str, str]:
    return {"python": platform.python_version(), **{package: release(package) for package in _PACKAGES}}


def machine() -> dict[str, object]:
    return {"host": platform.node(), "system": platform.platform(), "cores": os.cpu_count()}
