"""Values that are known only in part: a date without its day, an age, a masked number.

A partial date is `1980`, `1980-03` or `-03-04`. Its number is the middle of its period.
A masked number is what shows of it around a star, as in `*6944`.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Floats
from cutline.records import text
from cutline.records.dates import MONTHS
from cutline.records.fields import Field

MASK = r"[x*#•?]{3,}"
AGE = rf"^\s*(?P<y>1[01]\d|\d\d?)(?:[.,]\d+)?\s*(?i:y[a-z /.]*)?(?:{text.JOIN}|$)"
_YEAR = r"(?P<y>1\d{3}|20\d\d)"
_UNKNOWN = r"(?:00?|99|[x?*u_]+|unk?)?"
_GAP = "[-/. ]"
_MONTH = rf"(?P<m>0?[1-9]|1[0-2]|(?:{'|'.join(MONTHS)})[a-z]*)"
_YEARS = (
    rf"^{_YEAR}(?:{_GAP}?{_UNKNOWN}){{2}}$",
    rf"^(?:c\.? ?|(?:{_UNKNOWN}{_GAP}){{2}}){_YEAR}$",
)
_MONTHS = (
    rf"^{_YEAR}{_GAP}{_MONTH}(?:{_GAP}{_UNKNOWN})?$",
    rf"^{_YEAR}(?P<m>0[1-9]|1[0-2])$",
    rf"^(?:{_UNKNOWN}{_GAP})?{_MONTH}{_GAP}(?:{_UNKNOWN}{_GAP})?{_YEAR}$",
)
_NO_YEAR = r"^(?:0000|9999)?-(\d\d?)-(\d\d?)$"
INCOMPLETE = r"^(?:(?:0000|9999)?-\d{0,2}-\d{0,2}|\d{4}-(?:\d\d?-|-\d{0,2}))$"
"""A date with a part left empty. It may have no place in the calendar, but is not impossible."""


def partial_dates(spelled: pa.Array, days: Floats, field: Field) -> tuple[pa.Array, Floats]:
    """Dates as `read_dates` gives them, with the partial ones read and default days taken off."""
    unread = np.isnan(days) | text.flags(pc.starts_with(spelled, "9999"))
    spelled = text.change(spelled, unread & text.flags(spelled.is_valid()), _partial)
    whole = text.flags(pc.equal(pc.binary_length(spelled), 10)) & ~unread
    for default in sorted(field.default_days, key=len, reverse=True):
        found = whole & text.flags(pc.ends_with(spelled, f"-{default}"))
        spelled = pc.if_else(found, pc.utf8_slice_codeunits(spelled, 0, 9 - len(default)), spelled)
        whole &= ~found
    if field.part == "year":
        known = text.matches(spelled, r"^\d{4}(-|$)")
        spelled, whole = text.without(pc.utf8_slice_codeunits(spelled, 0, 4), ~known), whole & False
    days = np.where(whole, days, np.nan)
    for pattern, middle in ((r"^\d{4}$", "-07-01"), (r"^\d{4}-(0[1-9]|1[0-2])$", "-15")):
        rows = np.flatnonzero(~whole)
        rows = rows[text.matches(spelled.take(rows), pattern)]
        dates = pc.binary_join_element_wise(spelled.take(rows), middle, "").cast(pa.date32())
        days[rows] = np.asarray(dates.cast(pa.int32()))
    return spelled, days


def _partial(values: pa.Array) -> pa.Array:
    found = []
    for pattern in (*_YEARS, *_MONTHS):
        groups = pc.extract_regex(values, pattern)
        month = [_month_number(pc.struct_field(groups, "m"))] if pattern in _MONTHS else []
        found.append(pc.binary_join_element_wise(pc.struct_field(groups, "y"), *month, "-"))
    yearless = text.without(values, ~text.matches(values, _NO_YEAR))
    padded = pc.replace_substring_regex(yearless, _NO_YEAR, r"-0\1-0\2")
    found.append(pc.replace_substring_regex(padded, r"-0(\d\d)", r"-\1"))
    return pc.coalesce(*found, values)


def _month_number(months: pa.Array) -> pa.Array:
    named = pc.index_in(pc.utf8_slice_codeunits(months, 0, 3), pa.array(("-", *MONTHS)))
    return pc.utf8_lpad(pc.coalesce(named.cast(pa.string()), months), 2, "0")


def _whole_years(values: pa.Array, pattern: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(values, pattern), "y").cast(pa.int64())


def birth_years(ages: pa.Array, field: Field) -> pa.Array:
    """The year less the age. Where a column gives the year, its value follows the age's."""
    year = field.aged_in
    if isinstance(year, str):
        year = _whole_years(ages, rf"{text.JOIN}.*?{_YEAR}")
    return pc.subtract(year, _whole_years(ages, AGE)).cast(pa.string())


def visible(values: pa.Array, field: Field) -> pa.Array:
    """What would show of each value under the field's mask. Null where too little does."""
    head, tail = field.visible or (0, 4)
    padded = pc.utf8_lpad(values, head + tail, "0")
    ends = pc.utf8_slice_codeunits(padded, 0, head), pc.utf8_slice_codeunits(padded, -tail or 999)
    shown = pc.binary_join_element_wise(*ends, pa.scalar("*", values.type))
    hidden = r"^[x*#•?]{2}.*\*|[x*#•?]\*|\*[x*#•?]"
    return pc.if_else(pc.match_substring_regex(shown, hidden), None, shown)


def masked(values: pa.Array, field: Field) -> pa.Array:
    """Cleaned codes, with those that are masked or cut short in one form."""
    if field.part == "visible":
        return visible(values, field)
    short = text.flags(pc.less_equal(pc.utf8_length(values), sum(field.visible or ())))
    return text.change(values, short | text.matches(values, MASK), lambda v: visible(v, field))


def complete(values: pa.Array, field: Field) -> pa.Array:
    """The values, less the partial dates or the masked numbers."""
    if field.kind == "date":
        return pc.if_else(pc.greater(pc.binary_length(values), 7), values, None)
    return pc.if_else(pc.match_substring(values, "*"), None, values)
