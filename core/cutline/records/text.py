"""Operations on whole columns of text.

A regular expression costs far more than a scan of a column's bytes, so each operation first asks
whether any value can need it, and then works on those values alone.
"""

import json
import unicodedata
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints, Words

JOIN = "\x1f"
"""Stands between the columns of one field, and between the items of a list."""

NO_TEXT = pa.scalar(None, pa.string())
_NO_BYTES = pa.scalar(0, pa.int32())
MAX_BYTES = 2**31 - 2
_SCANNED = 1 << 16
EXACT_BELOW = 2.0**53
"""From here on, a float cannot hold every whole number."""

# Latin letters that carry no separable accent but are typed in ASCII all the same.
_SPELLINGS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("‘’ʼʻ", "'")
    | dict.fromkeys("«»„“”", '"')
    | dict.fromkeys("‐–—−", "-")
)
# Invisible characters, and the Arabic and Hebrew vowel marks that most writers leave out.
_OPTIONAL = r"[\p{Cf}\x{0640}\x{064B}-\x{0652}\x{05B0}-\x{05BC}]"


def fits(values: pa.Array | pa.ChunkedArray) -> bool:
    """Whether one array of plain strings can hold them."""
    return bool(values.nbytes <= MAX_BYTES)


def flat(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One contiguous array of plain strings."""
    values = values if values.type == pa.string() else values.cast(pa.string())
    if not isinstance(values, pa.ChunkedArray):
        return values
    return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()


def _utf8(values: pa.Array) -> memoryview:
    _, offsets, data = values.buffers()
    if data is None or not len(values):
        return memoryview(b"")
    bounds = np.frombuffer(offsets, np.int32)
    return memoryview(data)[bounds[values.offset] : bounds[values.offset + len(values)]]


def raw_bytes(values: pa.Array) -> bytes:
    """The UTF-8 of all values, end to end."""
    return bytes(_utf8(values))


def may_hold(values: pa.Array, part: str) -> bool:
    """Whether some text occurs in the values, end to end. It copies only a little at a time."""
    data, wanted = _utf8(values), part.encode()
    starts = range(0, len(data), _SCANNED)
    return any(wanted in bytes(data[start : start + _SCANNED + len(wanted)]) for start in starts)


class Spelling(NamedTuple):
    """Value v is the bytes `edges[v] : edges[v + 1]`, and `words[i]` the eight from byte i."""

    edges: Ints
    words: Words


def spelling(values: pa.Array) -> Spelling:
    """A view of plain strings, for work on many bytes at a time."""
    _, offsets, data = values.buffers()
    edges = np.frombuffer(offsets or bytes(4), np.int32)[values.offset :][: len(values) + 1]
    data = data if data and len(data) > 16 else bytes(data or b"").ljust(16, b"\0")
    words = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    edges.flags.writeable = words.flags.writeable = False
    return Spelling(edges, words)


def flags(mask: pa.Array | pa.ChunkedArray) -> Bools:
    """An Arrow mask as a NumPy one, with null as false."""
    return np.asarray(pc.fill_null(mask, False) if mask.null_count else mask)


def matches(values: pa.Array, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(values, pattern))


def change(values: pa.Array, mask: Bools, how: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply `how` to the values under `mask` only."""
    if not mask.any():
        return values
    if mask.all():
        return how(values)
    chosen = pa.array(mask)
    return pc.replace_with_mask(values, chosen, how(values.filter(chosen)))


def replace_each(values: pa.Array, characters: str, by: str) -> pa.Array:
    for character in [each for each in characters if may_hold(values, each)]:
        values = pc.replace_substring(values, character, by)
    return values


def without(values: pa.Array, mask: Bools) -> pa.Array:
    """The values, missing where `mask` holds."""
    return pc.if_else(pa.array(mask), NO_TEXT, values) if mask.any() else values


def empty_to_missing(values: pa.Array) -> pa.Array:
    return without(values, flags(pc.equal(pc.binary_length(values), _NO_BYTES)))


def blank_to_missing(values: pa.Array) -> pa.Array:
    empty = pc.equal(pc.binary_length(values), _NO_BYTES)
    return without(values, flags(pc.or_(empty, pc.utf8_is_space(values))))


def squeeze(values: pa.Array) -> pa.Array:
    """One space between words and none around them."""
    values = replace_each(values, "\t\r\n" + JOIN, " ")
    if not may_hold(values, " "):
        return values
    values = pc.ascii_trim(values, " ")
    if may_hold(values, "  "):
        wide = flags(pc.match_substring(values, "  "))
        return change(values, wide, lambda some: pc.replace_substring_regex(some, "  +", " "))
    return values


def fold(values: pa.Array) -> pa.Array:
    """Lower case, one Unicode form, and no accent on a Latin or Greek letter.

    Marks that make another letter in their script, such as й or が, stay.
    """
    if np.frombuffer(_utf8(values), np.uint8).max(initial=0) > 127:
        values = change(values, flags(pc.invert(pc.string_is_ascii(values))), _fold_unicode)
    return pc.ascii_lower(values)


def _fold_unicode(values: pa.Array) -> pa.Array:
    values = pc.utf8_normalize(pc.replace_substring(values, "´", "'"), "NFKD")
    values = pc.replace_substring_regex(values, r"([\p{Latin}\p{Greek}])\p{Mn}+", r"\1")
    values = pc.replace_substring_regex(values, _OPTIONAL + r"|\x00", "")
    # Arrow has no case folding, so Python does the whole column as a single string.
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(values)], values), "\0")[0].as_py()
    whole = unicodedata.normalize("NFC", whole.casefold().translate(_SPELLINGS))
    return pc.split_pattern(pa.array([whole]), "\0").flatten()


def drop_point_zero(values: pa.Array) -> pa.Array:
    """Turn a spreadsheet's `1962.0` back into `1962`."""
    if not may_hold(flat(values), ".0"):
        return values
    return change(
        values,
        flags(pc.ends_with(values, ".0")),
        lambda some: pc.replace_substring_regex(some, r"^(-?\d+)\.0$", r"\1"),
    )


def plain(values: pa.Array) -> pa.Array:
    """Without the differences of case, accents and spacing that make no other value."""
    return drop_point_zero(squeeze(fold(values)))


def respelt(values: pa.Array, spellings: Mapping[str, str]) -> pa.Array:
    """With each value that is a key of `spellings` replaced."""
    if not spellings:
        return values
    places = pc.index_in(values, pa.array(list(spellings)))
    return pc.coalesce(pa.array(list(spellings.values())).take(places), values)


def number_text(numbers: Floats) -> pa.Array:
    """The shortest text that reads back as each number. NaN is missing."""
    whole = (np.abs(numbers) < 2.0**63) & (numbers == np.floor(numbers))
    text = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
    if whole.all():
        return text
    rest = pa.array(numbers, mask=np.isnan(numbers)).cast(pa.string())
    return pc.if_else(pa.array(whole), text, rest)


def json_quoted(values: pa.Array) -> pa.Array:
    """Each value as a JSON string."""
    data = raw_bytes(values)
    for character in ("\\", '"', *map(chr, range(32))):
        if character.encode() in data:
            values = pc.replace_substring(values, character, json.dumps(character)[1:-1])
    return pc.binary_join_element_wise('"', values, '"', "")


def regroup(items: pa.Array, owners: pa.Array, size: int) -> pa.Array:
    """`size` lists from items that are in the order of the lists that own them."""
    counts = np.bincount(np.asarray(owners), minlength=size)
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(counts)).astype(np.int32), items)


def spread(values: pa.Array | pa.ChunkedArray, size: int = 2_000) -> pa.Array:
    """At most `size` of the values that are present, evenly spaced."""
    values = values.drop_null()
    if len(values) > size:
        values = values.take(np.linspace(0, len(values) - 1, size).astype(np.int64))
    return flat(values)
