"""The one clock that dates events. Call it as `clock.now()`, so that a test can move it."""

import re
from datetime import UTC, datetime, timedelta

STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}\+00:00", re.ASCII)
SKEW = timedelta(minutes=10)
"""How far a colleague's clock may run ahead before their events count as from the future."""


def now() -> datetime:
    return datetime.now(UTC)


def stamp(time: datetime) -> str:
    """The stored form of a time. It has one width, so text order is time order."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")
