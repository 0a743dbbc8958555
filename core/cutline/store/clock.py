"""The clocks that date events. Write `clock.now()`, so that a test can move it."""

import os
import re
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}\+00:00", re.ASCII)
SKEW = timedelta(minutes=10)
"""How far two clocks may differ before one of them is wrong."""
FRESH = timedelta(minutes=1)


def now() -> datetime:
    return datetime.now(UTC)


def of_drive(folder: Path) -> datetime:
    """The date that a new file gets there. On a network drive that is the server's clock."""
    with tempfile.TemporaryFile(prefix=".clock-", dir=folder) as file:
        return datetime.fromtimestamp(os.fstat(file.fileno()).st_mtime, UTC)


def stamp(time: datetime) -> str:
    """The stored form of a time. It has one width, so text order is time order."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")


class FolderClock:
    """This computer's clock, checked against that of the drive that holds a project."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._measured: datetime | None = None
        self.error = timedelta()
        """How far the drive is ahead, or nothing while the two agree."""

    def measured(self) -> "FolderClock":
        """Compare the two, unless that was done a moment ago by a clock that has not jumped."""
        if self._measured is None or abs(now() - self._measured) > FRESH:
            error = timedelta()
            with suppress(OSError, ValueError, OverflowError):  # A read-only folder cannot say.
                error = of_drive(self._folder) - now()
            self._measured, self.error = now(), error if abs(error) > SKEW else timedelta()
        return self

    def believed(self, last_event: datetime | None = None) -> datetime:
        """The time for a new event: the drive's, which colleagues share, unless it is the only
        one of the two that lies before the last event."""
        own = now()
        if last_event and own + self.error < last_event - SKEW <= own:
            return own
        return own + self.error

    def latest(self) -> datetime:
        return now() + max(self.error, timedelta())
