"""Dates as people write them: `1980-03-04`, `19800304`, `04/03/1980`, `4 Mar 1980`, `29284`.

Every spelling becomes a year, a month and a day, so all levels compare the same text. A value
such as `04/03/1980` fits either order. The other values of its column settle which.
"""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints
from cutline.errors import InputError, Setting
from cutline.records import text
from cutline.records.fields import Field
from cutline.records.meanings import hints_at
from cutline.records.numbers import MAJORITY

LAST_SHORT_YEAR = 29
"""Two-digit years run from 1930 to 2029, as they do in spreadsheets."""

_TOO_MANY_FOR_TYPOS = 5
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SPREADSHEET_EPOCH = np.datetime64(date(1899, 12, 30))
_TIME = r"(?:(?:t|,? )\d{1,2}:\d\d.*)?$"
_GAP = r"[-/., ]+"
_DAY = r"(?P<d>\d{1,2})(?:st|nd|rd|th)?"
_MONTH = rf"(?P<m>{'|'.join(MONTHS)})[a-z]*"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"

_YEAR_FIRST = rf"^(?P<y>\d{{4}})[-/. 年]+(?P<m>\d{{1,2}})[-/. 月]+(?P<d>\d{{1,2}})日?{_TIME}"
_NAMED = (
    rf"{_WEEKDAY}{_DAY}(?: of)?[-/., ]*{_MONTH}[-/., ]*{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}{_TIME}",
    rf"^(?P<y>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}{_TIME}",
)
_YEAR_LAST = rf"^(?P<d>\d{{1,2}})[-/. ]+(?P<m>\d{{1,2}})[-/. ]+{_YEAR}{_TIME}"
_PACKED_YEAR_FIRST = rf"^(?P<y>\d{{4}})(?P<m>\d\d)(?P<d>\d\d){_TIME}"
_PACKED_YEAR_LAST = r"^(?P<d>\d\d?)(?P<m>\d\d)(?P<y>\d{4})$"


class _Parts:
    """The year, month and day of each value that some pattern has fitted so far."""

    def __init__(self, values: pa.Array) -> None:
        self.values = values
        self.year, self.month, self.day = np.zeros((3, len(values)), np.int64)
        self.found: Bools = np.zeros(len(values), np.bool_)

    def fit(self, pattern: str) -> Ints:
        """Read the remaining values that fit the pattern, and return their positions."""
        rows = np.flatnonzero(~self.found)
        if not len(rows):
            return rows
        groups = pc.extract_regex(self.values.take(rows), pattern)
        if groups.null_count == len(rows):
            return rows[:0]
        rows, groups = rows[text.flags(groups.is_valid())], groups.drop_null()
        year, month = _whole(groups.field("y")), groups.field("m")
        short = np.asarray(pc.binary_length(groups.field("y"))) == 2
        self.year[rows] = year + short * np.where(year > LAST_SHORT_YEAR, 1900, 2000)
        named = pattern in _NAMED
        self.month[rows] = _whole(pc.index_in(month, pa.array(("", *MONTHS))) if named else month)
        self.day[rows] = _whole(groups.field("d"))
        self.found[rows] = True
        return rows

    def fit_all(self) -> Ints:
        """Read every spelling. Returns the positions where day first is only an assumption."""
        self.fit(_YEAR_FIRST)
        unsure = self.fit(_YEAR_LAST)
        if text.matches(self.values.filter(pa.array(~self.found)), "|".join(MONTHS)).any():
            for pattern in _NAMED:
                self.fit(pattern)
        rest = text.spread(self.values.filter(pa.array(~self.found)))
        if _plausible(rest, _PACKED_YEAR_LAST).sum() > _plausible(rest, _PACKED_YEAR_FIRST).sum():
            return np.append(unsure, self.fit(_PACKED_YEAR_LAST))
        self.fit(_PACKED_YEAR_FIRST)
        return unsure

    def fit_serials(self, years: bool = False) -> None:
        """Read a spreadsheet's day numbers. Short ones count only where such numbers prevail.

        With `years`, 1987 is that year and not a day in 1905.
        """
        if self.found.all():
            return
        serial = text.matches(self.values, r"^[1-6]\d{4}(\.\d+)?$")
        if serial.mean() > 0.5:
            serial |= text.matches(self.values, r"^\d{2,4}(\.\d+)?$")
        if years:
            serial &= ~text.matches(self.values, r"^(19\d|20[0-4])\d$")
        counts = np.asarray(self.values.filter(pa.array(serial)).cast(pa.float64()))
        days = pa.array(_SPREADSHEET_EPOCH + counts.astype(np.int64).astype("timedelta64[D]"))
        self.year[serial], self.month[serial] = pc.year(days), pc.month(days)
        self.day[serial], self.found[serial] = pc.day(days), True

    def day_first(self, rows: Ints) -> bool | None:
        """The order that these values show, or None when they do not settle it."""
        first, second = self.day[rows], self.month[rows]
        days = int(((first > 12) & (first <= 31) & (second <= 12)).sum())
        months = int(((second > 12) & (second <= 31) & (first <= 12)).sum())
        if not days + months or max(days, months) < MAJORITY * (days + months):
            return None
        return days > months

    def is_open(self, rows: Ints) -> bool:
        """Whether one of these values fits either order, and too few of the others settle it."""
        first, second = self.day[rows], self.month[rows]
        telling = np.maximum(first, second) > 12
        return bool(telling.sum() < _TOO_MANY_FOR_TYPOS and (~telling & (first != second)).any())

    def days(self) -> Floats:
        """Days since 1970, and NaN for a date that no calendar has."""
        months = (self.year - 1970) * 12 + self.month - 1
        firsts = np.array([months, months + 1]).astype("datetime64[M]")
        start, end = firsts.astype("datetime64[D]").astype(np.int64)
        real = (self.year > 0) & (self.month >= 1) & (self.month <= 12)
        real &= (self.day >= 1) & (self.day <= end - start)
        return np.where(real, start + self.day - 1, np.nan)

    def spelled(self) -> pa.Array:
        parts = ((self.year, 4), (self.month, 2), (self.day, 2))
        padded = [pc.ascii_lpad(pa.array(n).cast(pa.string()), width, "0") for n, width in parts]
        iso = pc.binary_join_element_wise(*padded, "-")
        return pc.if_else(pa.array(self.found), iso, self.values)


def read_dates(values: pa.Array, field: Field) -> tuple[pa.Array, Floats]:
    """Each date as YYYY-MM-DD and in days since 1970.

    Other text stays, with the value NaN, unless the field has a `date_format`: then it is missing.
    """
    if field.date_format:
        return _read_by_format(values, field.date_format)
    parts = _Parts(text.plain(values))
    unsure = parts.fit_all()
    parts.fit_serials(years=field.partial)
    shown = parts.day_first(unsure)
    day_first = shown if field.day_first is None else field.day_first
    first, second = parts.day[unsure], parts.month[unsure]
    against = unsure[(second if day_first else first) > 12]
    if shown is not None and shown != day_first and len(against) >= _TOO_MANY_FOR_TYPOS:
        raise InputError(
            f"The column “{field.name}” is to be read {'day' if day_first else 'month'} first, but "
            f"holds dates such as “{values[int(against[0])].as_py()}”. Choose the other order of "
            "dates.",
            Setting("month_first" if day_first else "day_first"),
        )
    if day_first is None:
        doubtful = unsure[(first != second) & (first <= 12) & (second <= 12) & (first * second > 0)]
        if len(doubtful):
            raise InputError(
                f"The column “{field.name}” does not show whether the day or the month comes "
                f"first in “{values[int(doubtful[0])].as_py()}”. Choose the order of dates.",
                Setting("day_first"),
                Setting("month_first"),
            )
    swap = second > 12 if day_first is None else np.full(len(unsure), not day_first)
    parts.day[unsure[swap]], parts.month[unsure[swap]] = second[swap], first[swap]
    return parts.spelled(), parts.days() + (0 if field.clean else _time_of_day(values))


def date_share(values: pa.Array | pa.ChunkedArray, name: str = "") -> float:
    """The share of the values present that are dates, in either order of day and month.

    A spreadsheet's day numbers look like postcodes, so they count only where the column's `name`
    speaks of a date, or beside dates that are spelt out.
    """
    parts = _Parts(text.plain(text.spread(values)))
    parts.fit_all()
    if hints_at(name, "date") or 5 * _in_range(parts).sum() > len(parts.values):
        parts.fit_serials()
    return float(_in_range(parts).mean()) if len(parts.values) else 0.0


def date_order(values: pa.Array) -> bool | None:
    """True when the values show that the day comes first, False for the month, else None."""
    parts = _Parts(text.plain(values))
    return parts.day_first(parts.fit_all())


def order_is_open(values: pa.Array) -> bool:
    """Whether some date could be another, for all that these distinct values show."""
    parts = _Parts(text.plain(values))
    return parts.is_open(parts.fit_all())


def in_either_order(values: pa.Array) -> pa.Array:
    """Each date as YYYY-MM-DD, for a caller to whom 4 March and 3 April are alike."""
    parts = _Parts(text.plain(values))
    parts.fit_all()
    swap = parts.month > 12
    parts.day[swap], parts.month[swap] = parts.month[swap], parts.day[swap]
    return parts.spelled()


def certain_dates(values: pa.Array, name: str) -> pa.Array | None:
    """The values as dates, if each is a whole date that can be read in only one way.

    Bare digits may be ids, so they count only where the column's `name` speaks of a date.
    """
    parts = _Parts(text.plain(values))
    unsure = parts.fit_all()
    first, second = parts.day[unsure], parts.month[unsure]
    is_open = parts.is_open(unsure)
    if (second > 12).any():
        parts.day[unsure], parts.month[unsure] = second, first
    days = parts.days()
    # A time of day would be lost, and a century guessed.
    unfit = text.matches(parts.values, r":|^\D*(\d{1,3}(\D+|$))*$")
    if not hints_at(name, "date"):
        unfit |= text.matches(parts.values, r"^\d+$")
    if is_open or unfit.any() or np.isnan(days).any():
        return None
    return pa.array(days.astype("datetime64[D]"))


def has_short_years(values: pa.Array) -> bool:
    """Whether any date leaves its century out."""
    return bool(text.matches(values, r"^\d{1,2}[-/. ]+(\d{1,2}|\pL+)[-/. ]+\d\d$").any())


def _read_by_format(values: pa.Array, pattern: str) -> tuple[pa.Array, Floats]:
    times = pc.strptime(values, pattern, "s", error_is_null=True)
    # strptime rolls 30 February over into March; such a day no longer appears in the text.
    rolled = text.flags(pc.and_(pc.less(pc.day(times), 4), pc.greater(pc.year(times), 0)))
    rolled = rolled & text.matches(values, "29|30|31") & ("%d" in pattern)
    # Arrow's own strftime needs a database of time zones, which Windows may lack.
    shown = [time.strftime(pattern) for time in times.filter(rolled).to_pylist()]
    both = (pa.array(shown, values.type), values.filter(rolled))
    digits = (pc.replace_substring_regex(each, r"\D|0", "") for each in both)
    rolled[rolled.copy()] = text.flags(pc.not_equal(*digits))
    seconds = np.asarray(pc.fill_null(times.cast(pa.int64()).cast(pa.float64()), np.nan))
    iso = text.without(times.cast(pa.date32()).cast(pa.string()), rolled)
    return iso, np.where(rolled, np.nan, seconds / 86_400)


def _time_of_day(values: pa.Array) -> Floats:
    """In days, and zero where no time is given."""
    clock = pc.extract_regex(values, r"[T ](?P<h>\d\d):(?P<m>\d\d):(?P<s>\d\d(?:\.\d+)?)")
    parts = [pc.fill_null(part.cast(pa.float64()), 0) for part in clock.flatten()]
    return np.asarray(np.array([3600, 60, 1]) @ np.array(parts) / 86_400)


def _whole(digits: pa.Array) -> Ints:
    return np.asarray(digits.cast(pa.int64()))


def _plausible(values: pa.Array, pattern: str) -> Bools:
    parts = _Parts(values)
    parts.fit(pattern)
    return _in_range(parts)


def _in_range(parts: _Parts) -> Bools:
    low, high = np.minimum(parts.day, parts.month), np.maximum(parts.day, parts.month)
    return (parts.year >= 1000) & (parts.year < 2200) & (low >= 1) & (low <= 12) & (high <= 31)
