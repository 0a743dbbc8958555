"""Cleaning: from values as typed to the text and numbers that comparisons see.

It runs on a field's distinct values, never on rows. The records themselves stay as typed.
"""

import json
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Floats
from cutline.records import text
from cutline.records.addresses import clean_addresses
from cutline.records.dates import read_dates
from cutline.records.fields import Field
from cutline.records.firms import clean_firms
from cutline.records.names import name_part, sex
from cutline.records.numbers import read_numbers, to_numbers
from cutline.records.partial import birth_years, masked, partial_dates
from cutline.records.placeholders import ALSO_NAMES, drop_placeholders
from cutline.records.rounding import SCIENTIFIC
from cutline.records.text import JOIN

PROSE_READ = 2_000
"""Only so many characters of a prose value are compared."""


@dataclass(frozen=True)
class Cleaned:
    """One entry for each value that was given."""

    text: pa.Array
    """Null is missing. A list is its sorted items joined by `JOIN`."""
    numbers: Floats | None = None
    """Days since 1970, the number, or latitude and longitude. NaN where there is none."""


def clean(values: pa.Array, field: Field) -> Cleaned:
    """Clean raw values. Those of several columns arrive joined by `JOIN`."""
    values = text.flat(values)
    if field.kind == "prose":
        values = pc.utf8_slice_codeunits(values, 0, PROSE_READ)
    values = _present(values, field)
    if field.rounded:
        values = text.without(values, text.matches(values, SCIENTIFIC))
    if field.kind == "list":
        return Cleaned(_lists(values, field))
    if field.kind == "point":
        spelled, numbers = _points(values)
    elif field.kind == "date" and field.aged_in is not None:
        unread = np.full(len(values), np.nan)
        return Cleaned(*partial_dates(birth_years(values, field), unread, field))
    elif field.kind == "date":
        spelled, numbers = read_dates(text.replace_each(values, JOIN, "-"), field)
    elif field.kind == "number":
        spelled, numbers = read_numbers(text.replace_each(values, JOIN, " "), field)
    else:
        return Cleaned(_words(values, field) if field.clean else values)
    if not field.clean:
        return Cleaned(
            text.without(values, np.isnan(numbers)) if field.date_format else values, numbers
        )
    # `1900-01-01` is the same placeholder when it is typed `01/01/1900`.
    spelled = drop_placeholders(spelled, tuple(set(field.missing) - set(ALSO_NAMES)))
    numbers = numbers.copy()
    numbers[text.flags(spelled.is_null())] = np.nan
    if field.kind == "date" and field.partial:
        return Cleaned(*partial_dates(spelled, numbers, field))
    return Cleaned(spelled, numbers)


def _present(values: pa.Array, field: Field) -> pa.Array:
    """Blanks and placeholders missing, column by column."""
    values = drop_placeholders(values, field.missing)
    if len(field.inputs) > 1:
        lists = pc.split_pattern(pc.fill_null(values, ""), JOIN)
        parts = text.drop_point_zero(drop_placeholders(lists.flatten(), field.missing))
        lists = pa.ListArray.from_arrays(lists.offsets, pc.fill_null(parts, ""))
        values = pc.binary_join(lists, JOIN)
        return text.without(values, text.matches(values, rf"^[\s{JOIN}]*$"))
    return values if field.keep_blanks and not field.clean else text.blank_to_missing(values)


def _words(values: pa.Array, field: Field) -> pa.Array:
    values = text.plain(values)
    if field.part == "sex":
        values = sex(values)
    elif field.kind == "name" and field.part:
        values = name_part(values, field)
    elif field.kind == "name":
        values = text.replace_each(values, "'`", "")
        values = text.squeeze(text.replace_each(values, '-.,_/()[]";:*?!', " "))
    elif field.kind in ("code", "postcode"):
        values = text.replace_each(values, " -./_()+", "")
        values = masked(text.empty_to_missing(values), field) if field.visible else values
    elif field.kind == "firm":
        values = clean_firms(values)
    elif field.kind == "address":
        values = clean_addresses(values)
    elif field.kind == "email":
        values = text.replace_each(values, " ", "")
    elif field.kind == "list":
        values = pc.ascii_rtrim(values, " .,;")
    else:
        values = text.squeeze(text.replace_each(values, '.,;"()', " "))
    return text.empty_to_missing(values)


def _lists(values: pa.Array, field: Field) -> pa.Array:
    values = pc.utf8_trim_whitespace(values)
    quoted = text.matches(values, r"""(?s)^\[\s*["'].*["']\s*\]$""")
    values = text.change(values, ~quoted, _split_plain)
    values = text.change(values, quoted, _split_quoted)
    lists = pc.split_pattern(pc.fill_null(values, ""), JOIN)
    items = drop_placeholders(lists.flatten(), field.missing)
    items = _words(items, field) if field.clean else text.blank_to_missing(items)
    table = pa.table({"owner": pc.list_parent_indices(lists), "item": items}).drop_null()
    table = table.sort_by([("owner", "ascending"), ("item", "ascending")])
    owners, items = np.asarray(table["owner"]), text.flat(table["item"])
    fresh = np.ones(len(items), np.bool_)
    if len(items):
        fresh[1:] = (owners[1:] != owners[:-1]) | text.flags(pc.not_equal(items[1:], items[:-1]))
    lists = text.regroup(items.filter(pa.array(fresh)), owners[fresh], len(values))
    joined = pc.binary_join(lists, JOIN)
    # Taken as typed, a list with no items is still a value.
    return (
        text.blank_to_missing(joined)
        if field.clean
        else text.without(joined, text.flags(values.is_null()))
    )


def _split_plain(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.ascii_trim(values, "[]{}"), r"\s*[;,|]\s*", JOIN)


def _split_quoted(values: pa.Array) -> pa.Array:
    """JSON's or Python's spelling of a list of strings, whose items may hold commas."""
    values = pc.replace_substring_regex(values, r"""^\[\s*["']|["']\s*\]$""", "")
    values = pc.replace_substring_regex(values, r"""["']\s*,\s*["']""", JOIN)
    escaped = text.matches(values, r'^([^"\\]*\\(["\\/bfnrt]|u[0-9a-cA-C][0-9a-fA-F]{3}))+[^"\\]*$')
    return text.change(values, escaped, _unescape)


def _unescape(values: pa.Array) -> pa.Array:
    return pa.array(json.loads('["' + '","'.join(values.to_pylist()) + '"]', strict=False))


def _points(values: pa.Array) -> tuple[pa.Array, Floats]:
    degrees = r"[-+]?\d+(?:[.,]\d+)??(?:e-?\d+)?"
    pair = pc.extract_regex(
        values, rf'^[\s(\["]*(?P<lat>{degrees})[\s",;|{JOIN}]+(?P<lon>{degrees})[\s)\]"]*$'
    )
    plain = Field(name="degrees", decimal=".")
    axes = [to_numbers(text.replace_each(axis, ",", "."), plain) for axis in pair.flatten()]
    numbers = np.column_stack(axes)
    numbers[~((np.abs(axes[0]) <= 90) & (np.abs(axes[1]) <= 360))] = np.nan
    spelled = [text.number_text(np.ascontiguousarray(axis)) for axis in numbers.T]
    return pc.binary_join_element_wise(*spelled, ", "), numbers
