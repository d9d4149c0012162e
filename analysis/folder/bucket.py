"""A bucket in object storage. Only this file knows obstore, the library that speaks to the stores."""

import configparser
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from pandemic.errors import InputError
from pandemic.schema.addresses import Address

_BYTES_A_MINUTE = 5_000_000  # A request has a minute, and one more for each of these.
_KEYS = ("access_key_id", "secret_access_key", "session_token")
_ROLES = ("WEB_IDENTITY_TOKEN_FILE", "CONTAINER_CREDENTIALS_RELATIVE_URI", "CONTAINER_CREDENTIALS_FULL_URI")
_NO_KEYS = "there are no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
_WRONG_KEYS = "the store refuses these credentials; check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
# What a failure's text may have, and what that means.
_CAUSES = {
    r"NoSuchBucket|ContainerNotFound": "there is no such bucket",
    r"InvalidAccessKeyId|SignatureDoesNotMatch|InvalidToken|ExpiredToken": _WRONG_KEYS,
    r"RequestTimeTooSkewed": "the store refuses this machine, whose clock is wrong",
    r"incorrectly configured region|AuthorizationHeaderMalformed": "the bucket's region is not AWS_REGION",
    r"status code: 40[13]": "the store does not allow this; check the credentials and their rights",
    r"latest/(api/token|meta-data)": _NO_KEYS,
    r"error sending request|timed out|error decoding response body": "the store does not answer",
}


class StoreError(InputError):
    """The store is away, or refuses."""


class Conflict(StoreError):
    """An object is not the one that its writer meant to replace."""


class Stored(NamedTuple):
    key: str
    tag: str  # It changes with the content.
    size: int
    changed: float  # By the store's clock.


def endpoint() -> str:
    """Empty unless the store is another than Amazon's."""
    names = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
    return next(filter(None, map(os.environ.get, names)), "").rstrip("/")


class Bucket:
    """Any thread may use it. Its errors name the `address`."""

    def __init__(self, address: Address) -> None:
        try:
            from obstore import exceptions
        except ImportError:
            raise InputError(
                f"{address} needs the extra s3. In the project's folder, run: pip install '.[s3]'"
            ) from None
        self.address, self._errors = address, exceptions
        self._settings = _s3_settings(address) if address.scheme == "s3" else {}
        self._clients: dict[int, Any] = {}
        self._has_conditions = address.scheme != "gs"  # Google's need a version, which no listing has.

    def list(self, folder: str) -> list[Stored]:
        with self._request() as client:
            return [_stored(found) for page in client.list(folder or None, chunk_size=1000) for found in page]

    def find(self, key: str) -> Stored | None:
        with suppress(FileNotFoundError), self._request() as client:
            return _stored(client.head(key))
        return None

    def download(self, key: str, file: BinaryIO, size: int = 0) -> Stored | None:
        """None if there is no such object. `size` is what to expect."""
        with suppress(FileNotFoundError), self._request(size) as client:
            stored = _stored((answer := client.get(key)).meta)
            file.writelines(answer.stream())
            return stored
        return None

    def upload(self, key: str, path: Path) -> None:
        """Whatever is there, and however large the file."""
        with self._request(path.stat().st_size) as client:
            client.put(key, path)

    def replace(self, key: str, content: bytes, tag: str | None) -> str:
        """Writes only over the object with this tag, or with None where there is none. Returns the new tag.

        A server that has no conditional writes takes it in any case.
        """
        mode = "overwrite" if not self._has_conditions else {"e_tag": tag} if tag else "create"
        with self._request(len(content)) as client:
            try:
                return str(client.put(key, content, mode=mode, use_multipart=False)["e_tag"])
            except self._errors.GenericError as error:
                if mode == "overwrite" or "status code: 501" not in str(error):
                    raise
        self._has_conditions = False
        return self.replace(key, content, tag)

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError), self._request() as client:
            client.delete(key)

    @contextmanager
    def _request(self, size: int = 0) -> Iterator[Any]:
        """The library's own errors are never shown: they quote the store, which may quote our keys."""
        errors, minutes = self._errors, 1 + size // _BYTES_A_MINUTE
        try:
            if minutes not in self._clients:
                self._clients[minutes] = self._connect(minutes)
            yield self._clients[minutes]
            return
        except (errors.AlreadyExistsError, errors.PreconditionError):
            failure: Exception = Conflict(f"{self.address}: another program is changing it")
        except (errors.BaseError, FileNotFoundError) as error:
            is_missing = isinstance(error, FileNotFoundError) and "NoSuchBucket" not in str(error)
            failure = (FileNotFoundError if is_missing else StoreError)(f"{self.address}: {_cause(error)}")
        raise failure from None

    def _connect(self, minutes: int) -> Any:
        from obstore.store import from_url

        return from_url(
            f"{self.address.scheme}://{self.address.bucket}",
            client_options={
                "timeout": timedelta(minutes=minutes),
                "allow_http": self._settings.get("endpoint", "").startswith("http:"),
            },
            retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=15)},
            **self._settings,
        )


def _stored(found: Any) -> Stored:
    return Stored(found["path"], found["e_tag"], found["size"], found["last_modified"].timestamp())


def _cause(error: Exception) -> str:
    for sign, cause in _CAUSES.items():
        if re.search(sign, str(error)):
            return cause
    status = re.search(r"status code: (\d{3})\b(?:.*?<Code>(\w+)</Code>)?", str(error), re.DOTALL)
    if status:
        return f"the store answers {' '.join(filter(None, status.groups()))}"
    return f"the request failed with {type(error).__name__}; check the variables that describe the store"


def _s3_settings(address: Address) -> dict[str, Any]:
    """What obstore would not take from the usual variables. It reads the others itself."""
    settings = {"endpoint": endpoint()} if endpoint() else {}
    if settings and not re.fullmatch(
        r"https?://(\[[0-9a-fA-F:]+\]|[\w.-]+)(:\d{1,5})?(/[\w./-]*)?", endpoint()
    ):
        raise InputError("AWS_ENDPOINT_URL must be like https://host:9000, with no name or password in it")
    for name in (f"AWS_{key.upper()}" for key in (*_KEYS, "region")):
        if not os.environ.get(name, "").isprintable():  # obstore would crash.
            raise InputError(f"{name} has a line break, or another character that cannot be printed")
    if any(os.environ.get(f"AWS_{name}") for name in ("ACCESS_KEY_ID", "SKIP_SIGNATURE", *_ROLES)):
        return settings
    profile = _profile()
    if not profile and (
        os.environ.get("AWS_PROFILE") or os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() == "true"
    ):
        raise InputError(
            f"{address}: {_NO_KEYS}, as `aws configure export-credentials --format env` gives them"
        )
    return settings | profile  # With no keys, obstore asks the cloud machine for its role.


def _profile() -> dict[str, str]:
    file, name = configparser.RawConfigParser(), os.environ.get("AWS_PROFILE") or "default"
    path = os.path.expanduser(os.environ.get("AWS_SHARED_CREDENTIALS_FILE") or "~/.aws/credentials")
    try:
        file.read(path)
    except (configparser.Error, UnicodeError):  # Its message would quote the file.
        raise InputError(f"{path} cannot be read as a file of credentials") from None
    return {key: value for key in _KEYS if (value := file.get(name, f"aws_{key}", fallback=""))}
