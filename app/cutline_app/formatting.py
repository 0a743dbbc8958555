"""Numbers and times as the window and the command line write them. Unknown is a dash."""

import math
from datetime import UTC, datetime

DASH = "–"
_MINUTE, _HOUR, _DAY, _MONTH = 60, 3600, 86_400, 2_629_746


def count(value: float | None, *, signed: bool = False) -> str:
    """`241,395`, or `+39,187` when signed."""
    return number(value, 0, signed=signed)


def number(value: float | None, digits: int = 1, *, signed: bool = False) -> str:
    """`1,234.5`, with a real minus sign and never `−0.0`."""
    if value is None or math.isnan(value):
        return DASH
    return f"{value:{'+' if signed else ''}z,.{digits}f}".replace("-", "−")


def bits(weight: float | None, *, signed: bool = False) -> str:
    """`3.0 bits`, or `+3.0 bits` when signed."""
    return DASH if weight is None else f"{number(weight, signed=signed)} bits"


def percent(share: float | None, digits: int = 1) -> str:
    """`98.5%`. A share that falls short of all, or exceeds none, is not rounded to it."""
    if share is None or math.isnan(share):
        return DASH
    step = 10.0**-digits
    if 100 - step / 2 <= share * 100 < 100:
        return f">{number(100 - step, digits)}%"
    if 0 < share * 100 <= step / 2:
        return f"<{number(step, digits)}%"
    return f"{number(share * 100, digits)}%"


def weight(bits_: float, even_odds: float = 0.0, *, signed: bool = True) -> str:
    """`+3.0 bits (89%)`: with the chance of a match, which is a half at `even_odds`."""
    return f"{bits(bits_, signed=signed)} ({chance(bits_, even_odds)})"


def chance(bits_: float, even_odds: float = 0.0) -> str:
    return percent(1 / (1 + 2 ** -min(max(bits_ - even_odds, -40), 40)), 0)


def interval(low: float | None, high: float | None) -> str:
    """Two shares as `97.2 to 99.4`, or nothing when there is no interval."""
    if low is None or high is None:
        return ""
    return f"{number(low * 100)} to {number(high * 100)}"


def plural(amount: int, noun: str, nouns: str = "") -> str:
    """`1 pair`, `1,200 pairs`."""
    return f"{amount:,} {noun if amount == 1 else nouns or noun + 's'}"


def duration(seconds: float) -> str:
    """`45 seconds`, `12 minutes`, `99 hours`: working time, so never days."""
    if seconds < 90:
        return plural(round(seconds), "second")
    if seconds < 90 * _MINUTE:
        return plural(round(seconds / _MINUTE), "minute")
    return plural(round(seconds / _HOUR), "hour")


def date(time: datetime | None) -> str:
    """`4 Mar 2026`, in local time."""
    return DASH if time is None else f"{time.astimezone():%d %b %Y}".lstrip("0")


def when(time: datetime | None) -> str:
    """`4 Mar 2026, 14:05`, in local time."""
    return DASH if time is None else f"{date(time)}, {time.astimezone():%H:%M}"


def ago(time: datetime | None) -> str:
    """`just now`, `3 days ago`, `14 months ago`."""
    if time is None:
        return DASH
    seconds = (datetime.now(UTC) - time).total_seconds()
    for noun, length, least in (
        ("year", 12 * _MONTH, 3),
        ("month", _MONTH, 2),
        ("day", _DAY, 1),
        ("hour", _HOUR, 1),
        ("minute", _MINUTE, 1),
    ):
        if seconds >= least * length:
            return f"{plural(int(seconds // length), noun)} ago"
    return "just now"
