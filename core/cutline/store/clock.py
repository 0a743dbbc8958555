"""The one clock that dates events. Call it as `clock.now()`, so that a test can move it."""

from datetime import UTC, datetime, timedelta

SKEW = timedelta(minutes=10)
"""How far a colleague's clock may run ahead before their events count as from the future."""


def now() -> datetime:
    return datetime.now(UTC)


def stamp(time: datetime) -> str:
    """The stored form of a time. It has one width, so text order is time order."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")
