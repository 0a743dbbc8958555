"""Checked values from a column, with messages that name the first row at fault."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints
from cutline.errors import InputError, Setting
from cutline.records import text
from cutline.records.fields import Field
from cutline.records.headers import counted, header_key
from cutline.records.numbers import to_numbers
from cutline.records.reading import Mark, Reading
from cutline.records.typed import as_text

YES = ("1", "true", "t", "yes", "y", "match", "m")
NO = ("0", "false", "f", "no", "n", "non-match", "no match", "not a match")
_NOTHING = r"(?i)^(<?na>?|#?n/a|#nv|nan|null|none|#[a-z/0]+[!?]|\\n|[-.]+)$"


def refuse_rows(reading: Reading, column: str, bad: Bools, remedy: str, *settings: Setting) -> None:
    """Raise if any row is `bad`."""
    if not bad.any():
        return
    first, others = int(bad.argmax()), int(bad.sum()) - 1
    value = reading.table[column][first].as_py()
    found = "is blank" if value is None else f"has “{str(value)[:60]}”"
    more = f" (and {counted(others, 'other row')})" if others else ""
    raise InputError(
        f"The column “{column}” of {reading.name} {found} on row {reading.row(first)}{more}. "
        f"{remedy}",
        *settings,
    )


def numbers_in(reading: Reading, column: str, decimal: Mark | None = None) -> Floats:
    """NaN where a cell is blank or is no number."""
    values = reading.table[column]
    numbers = to_numbers(values, Field(name=column, decimal=decimal))
    if values.type == pa.string() and (odd := np.flatnonzero(np.isnan(numbers))).size:
        words = text.flat(values.take(odd))
        numbers = numbers.copy()
        numbers[odd[text.matches(words, r"(?i)^\+?inf(inity)?$")]] = np.inf
        numbers[odd[text.matches(words, r"(?i)^-inf(inity)?$")]] = -np.inf
    return numbers


def tidied(values: pa.Array) -> pa.Array:
    """Names and ids without the spaces, or the `.0`, that a spreadsheet may have added."""
    trimmed = pc.utf8_trim_whitespace(text.flat(values))
    return pc.replace_substring_regex(trimmed, r"^(-?\d+)[.,]0+$", r"\1")


def is_blank(reading: Reading, column: str) -> Bools:
    """Empty cells, and those in which a program or a person wrote that there is no value."""
    values = reading.table[column]
    blank = text.flags(values.is_null(nan_is_null=True))
    if values.type == pa.string():
        words = pc.unique(values).drop_null()
        nothing = words.filter(text.matches(pc.utf8_trim_whitespace(words), _NOTHING))
        return blank | text.flags(pc.is_in(values, nothing))
    return blank


def words_in(reading: Reading, column: str, meanings: Mapping[str, int], remedy: str) -> Ints:
    """The number that each cell's word stands for, in any letter case; -1 where it is blank."""
    known = {header_key(word): meaning for word, meaning in meanings.items()}
    encoded = pc.dictionary_encode(reading.table[column]).combine_chunks()
    words = as_text(encoded.dictionary).to_pylist()
    # A header key has no minus sign or point, so a number is looked up by its value.
    found = [
        meanings.get(_figure(word), -1) if _is_figure(word) else known.get(header_key(word), -1)
        for word in (word or "" for word in words)
    ]
    codes: Ints = np.array([*found, -1], np.int8)[np.asarray(pc.fill_null(encoded.indices, -1))]
    refuse_rows(reading, column, (codes < 0) & ~is_blank(reading, column), remedy)
    return codes


def _is_figure(word: str) -> bool:
    return any(character.isdigit() for character in word)


def _figure(word: str) -> str:
    """`1` for `1.0`, `1,0` and NumPy's `1.000e+00`."""
    try:
        number = float(re.sub(r",(0\d?)$", r".\1", word.strip()))
    except ValueError:
        return word.strip()
    return str(int(number)) if number.is_integer() else word.strip()


def answers_in(reading: Reading, column: str) -> Ints:
    """1 for a match, 0 for a non-match and -1 where the answer is not known."""
    meanings = dict.fromkeys(YES, 1) | dict.fromkeys(NO, 0)
    return words_in(reading, column, meanings, "Write 1 or 0, or leave it blank if not known.")
