"""The `pandemic` command. Each subcommand's `main` takes its words and returns the exit status."""

import importlib
import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from pandemic.errors import InputError, unknown


class Command(NamedTuple):
    module: str  # In `sweeps`; imported only when the command runs.
    usage: str
    purpose: str


COMMANDS = {
    "sweep": Command("cli.sweep", "NAME|FILE [key=value ...]", "play or resume a grid of games"),
    "compare": Command("cli.compare", "[NAME|FILE] agent=A,B [key=value ...]", "tell which agent is better"),
    "tune": Command("cli.tune", "NAME|FILE [key=value ...]", "search an agent's parameters"),
    "train": Command("cli.train", "NAME|FILE [key=value ...]", "teach the champion by self-play"),
    "advise": Command(
        "cli.advise",
        "POSITION.yaml [turns=3] [rules=official] [epidemics=4] [agent.budget=1000000]",
        "show the champion's best turns in a position",
    ),
    "play": Command(
        "cli.play",
        "[seat=0] [seed=N] [rules=official] [players=4] [epidemics=4] [roles=[ROLE,...]] [agent.budget=N]",
        "play in the terminal beside champions, with hints",
    ),
    "status": Command("cli.status", "FOLDER", "show the progress and table of a live or dead run"),
    "report": Command(
        "cli.report",
        "[FOLDER] [out=FOLDER]",
        "make tables and figures of a folder, or of the reference games",
    ),
    "replay": Command(
        "cli.replay",
        "FOLDER [cell=ID] [PARAMETER=VALUE ...] [seed=N] [outcome=won|lost] [out=FILE.html] [boards=true] "
        "[values=true|false] [setups=PATH]",
        "print a stored game, or write a page that shows it",
    ),
    "merge": Command("cli.merge", "FOLDER ... out=FOLDER", "join result folders, each game once"),
    "bench": Command("bench", "[NAME ...] [--json]", "measure the speed of this machine"),
    "testbed": Command(
        "cli.testbed",
        "out=FOLDER [candidates=10000] [games=100] [easiest=1000] [keep=10]",
        "choose the set-ups of setups=testbed again",
    ),
    "reference": Command(
        "cli.reference",
        "[NAME ...] [setups=FOLDER] [workers=N] [executor=serial] [address=HOST:PORT]",
        "play the games that results/reference lacks",
    ),
    "export": Command("cli.export", "FOLDER [out=FILE.csv]", "write a folder's games as a CSV file"),
    "serve": Command(
        "cli.serve",
        "[team=[client,AGENT]] [rules=teams] [games=N] [port=64240] [out=FOLDER] [key=value ...]",
        "host games for clients",
    ),
    "join": Command(
        "cli.join",
        "[agent=AGENT] [host=HOST] [port=64240] [name=NAME] [table=NAME] [games=N]",
        "seat yourself or an agent at a server",
    ),
}


def usage(name: str) -> str:
    return f"usage: pandemic {name} {COMMANDS[name].usage}"


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        return _dispatch(words)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1


def _dispatch(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help", "help"):
        print("usage: pandemic COMMAND ...\n")
        for name, command in COMMANDS.items():
            print(f"  {name:9} {command.purpose}")
        print("\n`pandemic COMMAND --help` shows a command's arguments.")
        return 0
    name, *rest = words
    if name == "--version":
        from sweeps.storage.provenance import release

        print(release("pandemic-ai"))
        return 0
    if name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    if "-h" in rest or "--help" in rest:
        purpose = COMMANDS[name].purpose
        print(f"{usage(name)}\n\n{purpose[0].upper()}{purpose[1:]}.")
        return 0
    status: int = importlib.import_module(f"sweeps.{COMMANDS[name].module}").main(rest)
    return status
