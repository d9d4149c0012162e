"""How a reader tells of a fault in a folder that it can work around."""

import warnings


class FolderWarning(UserWarning):
    """The command line prints each of these once, as a plain line."""


def warn(message: str) -> None:
    warnings.warn(message, FolderWarning, stacklevel=2)
