"""Turns what a user named, a path or an address in a bucket, into a path on this machine.

All other code works with those paths. A reader gets a copy that was just brought up to date. A writer has a
working copy of its own, which `sweeps.storage.mirror` uploads.
"""

import fcntl
import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from analysis.folder.bucket import Bucket, endpoint
from analysis.folder.local_copy import LocalCopy, is_among_results
from analysis.folder.names import CLAIM, LOCK, SOURCES
from analysis.folder.writing import noting_writes
from pandemic.errors import InputError
from pandemic.schema.addresses import Address, is_url, parse_address, stand_for
from pandemic.schema.kept_paths import HASH

Named = str | os.PathLike[str]

COPIES_VARIABLE = "PANDEMIC_COPIES"

_working_copies: dict[Path, Address] = {}
_read_copies: dict[Path, Address] = {}  # Each is of a whole bucket, and holds what has been asked for.


def local_folder(named: Named) -> Path:
    """A result folder to read, or a folder of them. Under `publishing`, a command may add files to it."""
    folder = local_output(named)
    if (address := parse_address(os.fspath(named))) and not folder.is_dir():
        raise InputError(f"{address}: there is no result folder at this address")
    return folder


def local_output(named: Named) -> Path:
    """Where to write a file or folder that is made from games, under `publishing`. It need not exist."""
    if not (address := parse_address(os.fspath(named))):
        return Path(os.path.expanduser(named))
    with _read_copy(address) as copy:
        listed, started = copy.listing(address.key), time.time()
        copy.forget_others(listed, address.key)
        wanted = list(filter(is_among_results(listed), listed))
        claims = [copy.folder / name for name in wanted if PurePosixPath(name).name == CLAIM]
        copy.download({name: listed[name] for name in wanted})
        for claim in filter(Path.exists, claims):  # It must not lapse while we download.
            changed = listed[str(claim.relative_to(copy.folder))].changed + time.time() - started
            os.utime(claim, (changed, changed))
    return copy.folder / address.key


def local_file(named: Named) -> Path:
    """A file to read. A tuned agent comes with the files of its result folder that it names."""
    if not (address := parse_address(os.fspath(named))):
        return Path(os.path.expanduser(named))
    with _read_copy(address) as copy:
        if not address.key or not (stored := copy.bucket.find(address.key)):
            copy.bucket.list(address.key)  # Only this tells of a missing bucket.
            raise InputError(f"{address}: there is no such file")
        copy.download({address.key: stored})
        path = copy.folder / address.key
        for kept in set(re.findall(f"/({SOURCES}/{HASH})/".encode(), path.read_bytes())):
            for folder in PurePosixPath(address.key).parents[:3]:  # As from earlier_searches/0001/.
                copy.download(copy.listing(str(folder / kept.decode())))
    return path


def downloaded(name: str) -> str:
    """The path of a config file that lies in a bucket. Any other name stays as it is."""
    return str(local_file(name)) if is_url(name) else name


def working_copy(named: Named) -> Path:
    """The result folder to write. This asks nothing of the store."""
    if not (address := parse_address(os.fspath(named))):
        return Path(os.path.expanduser(named))
    if not address.key:
        raise InputError(f"out: name a folder in the bucket, as in {address}/name")
    place = stand_for(_place("writing", address), address)
    _working_copies[folder := place / (PurePosixPath(address.key).name.lstrip(".") or "run")] = address
    return stand_for(folder, address)


def address_of(working_copy: Path) -> Address | None:
    return _working_copies.get(working_copy)


@contextmanager
def publishing() -> Iterator[None]:
    """Afterwards uploads what the block wrote into readers' copies, such as a report."""
    with noting_writes() as written:
        yield
    for folder, address in _read_copies.items():
        if paths := [path for path in sorted(written) if path.is_relative_to(folder)]:
            bucket = Bucket(address)
            for path in filter(Path.exists, paths):
                try:
                    bucket.upload(str(path.relative_to(folder)), path)
                except InputError as error:
                    raise InputError(
                        f"{error}. So {path} is not written; out= can name a local one"
                    ) from None
                path.unlink()
                with suppress(OSError):
                    os.removedirs(path.parent)


def copies_folder() -> Path:
    """Not among the caches, as it may hold the only copy of some games."""
    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state")
    return Path(os.environ.get(COPIES_VARIABLE) or state / "pandemic-ai").expanduser().resolve()


def _place(use: str, address: Address) -> Path:
    """Two stores may each have a bucket of one name."""
    return copies_folder() / use / hashlib.sha256(f"{endpoint()} {address}".encode()).hexdigest()[:16]


@contextmanager
def _read_copy(address: Address) -> Iterator[LocalCopy]:
    bucket, whole = Bucket(address), address._replace(key="")
    folder = stand_for(_place("reading", whole) / address.bucket, whole)
    _read_copies[folder] = whole
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield LocalCopy(bucket, folder, "")
