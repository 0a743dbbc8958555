"""Numbers as people write them: `1234.5`, `1,234.50`, `1.234,5`, `1 234,5`, `£12`, `(12)`.

A value such as `1,234` fits either decimal mark. The other values of its column settle which.
"""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats
from cutline.errors import InputError, Setting
from cutline.records import text
from cutline.records.fields import Field
from cutline.records.reading import Mark

MAJORITY = 0.8
"""The share of telling values that settles a column. The others are taken for typing errors."""


def read_numbers(values: pa.Array, field: Field) -> tuple[pa.Array, Floats]:
    """One spelling for each number, and its value. Other text stays, with the value NaN."""
    plain = _plain(values, field)
    numbers = _floats(plain)
    # A long whole number keeps its own digits, which a float would round.
    long = pa.array(np.abs(numbers) >= text.EXACT_BELOW)
    return pc.coalesce(pc.if_else(long, plain, text.number_text(numbers)), values), numbers


def to_numbers(values: pa.Array | pa.ChunkedArray, field: Field) -> Floats:
    """The values of a column of text or of typed numbers. NaN where there is no number."""
    if not pa.types.is_string(values.type):
        return np.asarray(pc.fill_null(values.cast(pa.float64(), safe=False), np.nan))
    return _floats(_plain(text.flat(values), field))


def number_share(values: pa.Array | pa.ChunkedArray) -> float:
    """The share of the values present that are numbers with either decimal mark."""
    bare = _bare(text.spread(values))
    return float(np.mean(_fits(bare, ".") | _fits(bare, ","))) if len(bare) else 0.0


def decimal_mark(values: pa.Array) -> Mark | None:
    """The mark that the values show, or None when they do not settle it."""
    bare = _bare(values)
    return _settled(_fits(bare, "."), _fits(bare, ","))


def _plain(values: pa.Array, field: Field) -> pa.Array:
    """Each number with a decimal point and no grouping; anything else missing."""
    if field.decimal != "," and _is_plain(values, field):
        return values
    bare = _bare(values)
    point, comma = _fits(bare, "."), _fits(bare, ",")
    mark = field.decimal or _settled(point, comma)
    if mark is None:
        _refuse_doubt(values, bare, point, comma, field.name)
    # A value that fits only the other mark is still that number: `1962.0` among decimal commas.
    by_comma = comma if mark == "," else comma & ~point
    plain = text.change(
        text.without(bare, ~(point | comma)),
        by_comma,
        lambda some: pc.replace_substring(pc.replace_substring(some, ".", ""), ",", "."),
    )
    return text.replace_each(plain, ",+", "")


def _is_plain(values: pa.Array, field: Field) -> bool:
    """Whether Arrow can read the column as it stands, with no point that might group thousands."""
    data = text.raw_bytes(values)
    if data.translate(None, b"0123456789.-+eE"):
        return False
    if field.decimal or b"." not in data or decimal_mark(values[:1000]) == ".":
        with suppress(pa.ArrowInvalid):
            values.cast(pa.float64())
            return True
    return False


def _floats(plain: pa.Array) -> Floats:
    numbers = np.asarray(pc.fill_null(plain.cast(pa.float64()), np.nan))
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _bare(values: pa.Array) -> pa.Array:
    """Without currency signs, without spaces or apostrophes between groups, and the minus first."""
    if not text.raw_bytes(values).translate(None, b"0123456789.,"):
        return values
    values = pc.utf8_trim_whitespace(text.replace_each(text.fold(values), "$£€¥₹%", ""))
    grouped = text.matches(values, r"^[-+(]? ?\d{1,3}([ ']\d{3})*([.,]\d+)?[-)]?$")
    values = text.change(values, grouped, lambda some: text.replace_each(some, " '", ""))
    return pc.replace_substring_regex(values, r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2")


def _fits(bare: pa.Array, mark: Mark) -> Bools:
    group = "," if mark == "." else "[.]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})"
    return text.matches(bare, rf"^[-+]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$")


def _settled(point: Bools, comma: Bools) -> Mark | None:
    points, commas = int((point & ~comma).sum()), int((comma & ~point).sum())
    if not points + commas or max(points, commas) < MAJORITY * (points + commas):
        return None
    return "." if points > commas else ","


def _refuse_doubt(values: pa.Array, bare: pa.Array, point: Bools, comma: Bools, name: str) -> None:
    doubtful = point & comma & text.matches(bare, "[.,]")
    if doubtful.any():
        raise InputError(
            f"The column “{name}” does not show its decimal mark: in "
            f"“{values[int(doubtful.argmax())].as_py()}” the mark may be decimal or may group "
            "thousands. Choose the decimal mark.",
            Setting("decimal", "."),
            Setting("decimal", ","),
        )
