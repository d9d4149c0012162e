"""The `pandemic` command."""

from sweeps.cli.commands import COMMANDS
from sweeps.cli.dispatch import main

__all__ = ["COMMANDS", "main"]
