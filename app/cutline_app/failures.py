"""Which failures a user is meant to read, and the log of those that are bugs.

An exception's message and a frame's variables can hold record values, so the log has neither:
only exception types and places in the code.
"""

import platform
import traceback
from datetime import UTC, datetime
from pathlib import Path

from cutline import __version__
from cutline.errors import CutlineError

EXPECTED = (CutlineError, OSError, MemoryError)
"""Failures that `describe` can put in a sentence."""


def describe(error: BaseException) -> str:
    """One of the expected failures, as a sentence."""
    if isinstance(error, MemoryError):
        return "There is not enough memory. Close other programs, or use stricter blocking rules."
    if isinstance(error, OSError):
        cause = (error.strerror or str(error)).rstrip(".")
        place = f"Cannot use {error.filename}: " if error.filename else ""
        return f"{place}{cause}. Check the path, its permissions and the free space."
    return str(error)


def report(error: BaseException) -> str:
    """Where a bug struck, with nothing that could have come from a record."""
    now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    lines = [f"{now}, Cutline {__version__}, {platform.platform()}, {platform.python_version()}"]
    chain: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in chain:
        chain.append(cause)
        cause = cause.__cause__ or cause.__context__
    for link in chain:
        lines.append(f"{type(link).__module__}.{type(link).__qualname__}")
        for frame in traceback.extract_tb(link.__traceback__):
            place = "/".join(Path(frame.filename).parts[-3:])
            lines.append(f"  {place}:{frame.lineno} in {frame.name}")
    return "\n".join(lines)


def log(error: BaseException) -> str:
    """Add a bug to the user's error log, and say where to find it."""
    from cutline.store.home import home

    try:
        path = home() / "errors.log"
        with path.open("a", encoding="utf-8") as file:
            file.write(report(error) + "\n\n")
    except OSError as fault:
        return f"The error log could not be written. {describe(fault)}"
    return f"The log at {path} says where, and holds no record values."
