"""What each column holds, judged by its contents first and its name second."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from cutline.records.clean import clean
from cutline.records.dates import MONTHS, date_order, date_share
from cutline.records.fields import Field, Kind
from cutline.records.meanings import hints_at
from cutline.records.numbers import number_share

MOST = 0.8
ZEROS = r"[(\[]?0(\.0+)?([,; ]+0(\.0+)?)?[)\]]?"
"""In a point's columns, these stand for an unknown place."""
_POSTCODE = re.compile(r"[a-z]{1,3}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?[a-z]{2}")
_POINT = re.compile(r"[(\[]?-?\d{1,2}\.\d{2,}\s*[,; ]\s*-?\d{1,3}\.\d{2,}[)\]]?")
_WORD = re.compile(r"[^\W_]+?(?:(?<=[a-z])(?=[A-Z])|(?![^\W_]))")
_MONTH = re.compile(rf"({'|'.join(MONTHS)})(r?uary|ch|il|e|y|ust|t|(t?em|o)ber)?\W*")


@dataclass(frozen=True, eq=False)
class ColumnSample:
    """Some cells of one column by row, in lower case, with placeholders as None."""

    name: str
    cells: dict[int, str | None]

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells.values() if cell]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.values)

    @cached_property
    def rows(self) -> list[int]:
        """Those that have a value."""
        return [row for row, cell in self.cells.items() if cell]

    def words(self, row: int) -> set[str]:
        return set((self.cells.get(row) or "").replace(",", " ").split())

    def share(self, pattern: str | re.Pattern[str]) -> float:
        fitting = filter(re.compile(pattern).fullmatch, self.counts)
        return sum(map(self.counts.__getitem__, fitting)) / len(self.values)

    def whole_numbers(self, low: int, high: int) -> bool:
        """Whether nearly all the values are whole numbers in this range."""
        found = (count for number, count in self._small_numbers if low <= number <= high)
        return sum(found) >= 0.95 * len(self.values)

    @cached_property
    def _small_numbers(self) -> list[tuple[int, int]]:
        fits = re.compile(r"(\d{1,4})(\.0)?").fullmatch
        return [(int(m[1]), count) for value, count in self.counts.items() if (m := fits(value))]


def infer_kind(sample: ColumnSample) -> Kind:
    values = sample.values
    words = len(" ".join(values).split()) / len(values)
    length = sum(map(len, values)) / len(values)
    if sample.share(r"[^@]+@[^@]+") >= MOST:
        return "email"
    if sample.share(_POINT) >= max(MOST * (1 - sample.share(ZEROS)), 0.01):
        return "point"
    if sample.share(r"(?s)\[.*\]") >= MOST or sample.share(r"(?s).+[;|].+") >= 0.3:
        return "list"
    digits = sample.share(r"(?s).*\d.*")
    if digits >= MOST and date_share(pa.array(values), sample.name) >= MOST:
        return "date"
    if sample.share(_POSTCODE) >= 0.6 or (digits >= MOST and hints_at(sample.name, "postcode")):
        return "postcode"
    common = sum(count for _, count in sample.counts.most_common(12))
    if common >= 0.9 * len(values) and len(values) >= 5 * min(len(sample.counts), 12):
        return "category"
    # Small whole numbers are codes, as of a region. No two of them are a few per cent apart.
    if sample.whole_numbers(0, 29) and len(values) >= 5 * len(sample.counts):
        return "category"
    months = {found[1] for value in sample.counts if (found := _MONTH.fullmatch(value))}
    if len(months) > 4 and sample.share(_MONTH) >= 0.6:  # April, May and June may be people.
        return "category"
    if digits >= MOST and number_share(pa.array(values)) >= 0.9 and _is_quantity(sample):
        return "number"
    numerals = sum(map(str.isdigit, "".join(values))) / (length * len(values))
    if digits >= MOST and (words < 1.2 or numerals > 0.6):
        return "code"
    return "name" if words < 1.5 and digits < 0.2 and length < 16 else "text"


def _is_quantity(sample: ColumnSample) -> bool:
    """Measured, so that near values are alike, rather than assigned like a phone number."""
    if sample.share(r"\d+(\.0)?") < 0.9:
        return sample.share(r"\+?[\d ()-]+") < 0.5
    named = hints_at(sample.name, "quantity")
    # Codes have a fixed width; counts start small.
    counted = len(set(map(len, sample.values))) > 1 and sample.share(r"\d") >= 0.3
    return named or counted or sample.whole_numbers(1600, 2100)


def is_event_date(field: Field, sample: ColumnSample) -> bool:
    """Whether a date field spans a few years at most, unlike dates of birth."""
    if field.kind != "date" or len(field.inputs) > 1:
        return False
    # Where the order of day and month is open, either gives much the same span.
    values = pa.array(sample.values)
    order = {"day_first": date_order(values) is not False}
    days = clean(values, field.model_copy(update=order)).numbers
    days = np.zeros(0) if days is None else days[np.isfinite(days)]
    return bool(len(days) and np.ptp(np.percentile(days, (5, 95))) < 3 * 365)


def find_split_dates(samples: list[ColumnSample], columns: Collection[str]) -> list[Field]:
    """Neighbouring columns that hold a year, a month and a day, in any order.

    Each date is named by the words that its headers share, unless that name is taken.
    """
    found: list[Field] = []
    start = 0
    while start + 3 <= len(samples):
        three = samples[start : start + 3]
        years = [s for s in three if s.whole_numbers(1000, 2100)]
        months = [s for s in three if s.whole_numbers(1, 12) and not s.whole_numbers(1, 6)]
        days = [s for s in three if s.whole_numbers(1, 31) and not s.whole_numbers(1, 20)]
        if len(years) == len(months) == len(days) == 1:
            date = _joined("date", years[0], months[0], days[0])
            stem = _stem(date.inputs)
            free = stem and stem not in (*columns, *(other.name for other in found))
            found.append(date.model_copy(update={"name": stem}) if free else date)
            start += 2
        start += 1
    return found


def find_points(samples: list[ColumnSample]) -> list[Field]:
    """Neighbouring columns of degrees with several decimals: latitude, then longitude."""
    found, start = [], 0
    while start + 2 <= len(samples):
        lat, lon = samples[start : start + 2]
        if re.search(r"lon|lng|\bx\b", lat.name.lower()):
            lat, lon = lon, lat
        named = lat.name.lower().startswith("lat") and re.match("lon|lng", lon.name.lower())
        fraction = r"([.,]\d+)?" if named else r"[.,]\d{3,}"
        degrees = {lat: rf"-?[0-8]?\d{fraction}", lon: rf"-?1?\d?\d{fraction}"}
        if all(
            s.share(fits) >= max(MOST * (1 - s.share(ZEROS)), 0.01) for s, fits in degrees.items()
        ):
            found.append(_joined("point", lat, lon))
            start += 1
        start += 1
    return found


def _stem(headers: tuple[str, ...]) -> str:
    """`dob` for `dob_year` and `dob_mon`; `date_of_birth` for `year_of_birth` and its like."""
    first, *others = (_WORD.findall(header) for header in headers)
    shared = [word for word in first if all(word in words for words in others)]
    if not any(map(str.isalpha, shared)):
        return ""
    return "_".join(["date"] * (shared[0].lower() == "of") + shared)


def _joined(kind: Kind, *parts: ColumnSample) -> Field:
    names = tuple(part.name for part in parts)
    return Field(name="_".join(names), kind=kind, columns=names)
