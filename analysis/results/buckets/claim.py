"""The lock of a folder in a bucket: an object that its holder writes again every few seconds.

No machine's clock is compared with another's. The store tells a claim's age, and we only measure our waits.
"""

import io
import json
import platform
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from analysis.progress import say
from analysis.results.buckets.client import Conflict, Refusal, Stored, StoreError, bare_tag
from analysis.results.buckets.local_copy import LocalCopy
from analysis.results.names import CLAIM, CLAIM_FORMAT
from analysis.results.records import check_format, fits, has_keys, parse_json, read_json
from pandemic.errors import InputError

RENEW_SECONDS = 5.0
LAPSE_SECONDS = 60.0  # A claim that has not been renewed for so long is a dead run's.


class _Holder(TypedDict):
    held: bool
    run: str
    round: NotRequired[int]


class ClaimLost(InputError):
    """Another run has taken over the bucket's folder, or its claim was deleted.

    Nothing more may be written.
    """


class Claim:
    """A run's lock on a folder in a bucket.

    The claim stays in the bucket when it is released, to tell which working copy wrote last.
    """

    def __init__(self, copy: LocalCopy) -> None:
        self._bucket, self._key, self._copy = copy.bucket, copy.key(CLAIM), copy
        self._run = secrets.token_hex(8)
        self._tag: str | None = None  # Of the claim that `wait_until_free` saw.
        self._renewals = 0
        self._renewed = 0.0
        self._mutex = threading.Lock()

    def wait_until_free(self) -> bool:
        """Wait for another run's claim to lapse, and return whether our working copy was the last to write.

        Raise `InputError` if the other run is alive. The caller has locked our working copy, so a run that
        held the claim from that copy is dead.
        """
        stored, holder = self._read()
        if stored and holder.get("held") and not self._is_of_our_copy(holder):
            # After an outage every claim looks old, so its holder always gets time to show itself.
            seconds = max(LAPSE_SECONDS - (self._store_time() - stored.changed), 3 * RENEW_SECONDS)
            say(
                f"A run on {holder.get('host')} has claimed {self._bucket.address}. "
                f"If it is dead, this one goes on in {seconds:.0f} s."
            )
            deadline, tag = time.monotonic() + seconds, stored.tag
            while stored and holder.get("held") and time.monotonic() < deadline:
                time.sleep(RENEW_SECONDS / 5)
                stored, holder = self._read()
                if stored and bare_tag(stored.tag) != bare_tag(tag) and holder.get("held"):
                    raise self._refusal(holder)
        self._tag = stored.tag if stored else None
        return self._is_of_our_copy(holder)

    def _is_of_our_copy(self, holder: dict[str, Any]) -> bool:
        """Tell whether a claim came from our working copy, and that copy is no older than the claim."""
        return holder.get("run") == self._copy.id and holder.get("round", 0) <= self._copy.round

    def take(self) -> None:
        """Take the claim for this run, or raise `InputError` if another run was faster.

        It is written twice, so that a store which lets no object be replaced says so before any game.
        """
        self._copy.id = self._run
        self._copy.save()
        with suppress(Conflict):  # Perhaps with our own request, if it was sent twice.
            self._write(self._tag, held=True)
        if (holder := self._read()[1]).get("run") != self._run:
            raise self._refusal(holder)
        self.renew()

    def renew(self, *, held: bool = True) -> None:
        """Write the claim again, or release it with `held=False`. Raise `ClaimLost` if it is not ours.

        The claim is read first, which also protects a store that has no conditional writes.
        """
        with self._mutex:
            for last_try in (False, True):
                stored, holder = self._read()
                if not stored or holder.get("run") != self._run:
                    cause = f"a run on {holder.get('host')} took over" if holder else "someone deleted"
                    raise ClaimLost(f"{cause} {self._bucket.address} while this run was writing to it")
                try:
                    return self._write(stored.tag, held=held)
                except Conflict:
                    if last_try:
                        raise

    def confirm(self) -> None:
        """Make sure before a write that the claim is still ours, by renewing it unless it is recent."""
        if time.monotonic() - self._renewed > LAPSE_SECONDS / 3:
            self.renew()

    def may_delete(self) -> bool:
        """Tell whether the store allows deleting, by asking it to delete an object that does not exist."""
        try:
            self._bucket.delete(f"{self._key}.{self._run}")
        except Refusal:
            return False
        return True

    def _read(self) -> tuple[Stored | None, dict[str, Any]]:
        """Download the claim. Return its object and its content, which is empty if it is damaged."""
        stored = self._bucket.download(self._key, file := io.BytesIO())
        holder = parse_json(file.getvalue())
        if has_keys(holder, "format"):
            check_format(str(self._bucket.address), holder["format"], CLAIM_FORMAT)
        return stored, holder if fits(holder, _Holder) else {}

    def _write(self, tag: str | None, *, held: bool) -> None:
        """Write the claim over the one with this tag. Its count of renewals gives it a new tag each time."""
        started, self._renewals = time.monotonic(), self._renewals + 1
        holder = {"format": CLAIM_FORMAT, "held": held, "host": platform.node()}
        holder |= {"run": self._run, "round": self._copy.round, "renewals": self._renewals}
        self._bucket.replace(self._key, json.dumps(holder).encode(), tag)
        self._renewed = started

    def _store_time(self) -> float:
        """Return the time on the store's clock, by writing a temporary object and reading its date."""
        key = f"{self._key}.{self._run}"
        with suppress(Conflict):  # With our own request, whose answer was lost.
            self._bucket.replace(key, b"", None)
        stored = self._bucket.find(key)
        with suppress(StoreError):
            self._bucket.delete(key)
        if not stored:
            raise StoreError(f"{self._bucket.address}: the store has lost an object that it just took")
        return stored.changed

    def _refusal(self, holder: dict[str, Any]) -> InputError:
        """Make the error for a run that finds another one alive."""
        return InputError(
            f"another run, on {holder.get('host')}, is writing to {self._bucket.address}; "
            "wait for it, or choose another out="
        )


def is_claimed(claim: Path) -> bool:
    """Tell from a downloaded claim whether a run holds it, and has renewed it lately.

    A reader cannot ask a store for its time, so a wrong clock here can give a wrong word in a status.
    """
    try:
        is_held = has_keys(holder := read_json(claim), "held") and holder["held"]
        return bool(is_held) and time.time() - claim.stat().st_mtime < LAPSE_SECONDS
    except OSError:
        return False
