"""Placeholders: values such as `unknown` or `1900-01-01` that stand for no value.

Two records that share a placeholder do not agree. A word that can also be real, such as the surname
Na, counts only when it is on many rows.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.records import text
from cutline.records.dates import in_either_order

ALSO_NAMES = ("na", "nan", "nil", "none", "null")
"""These are placeholders only in the letter case that the field lists."""

MANY_ROWS = 3
MANY_SHARE = 0.005
STANDS_OUT = 5
"""A placeholder date or number is this many times as common as the column's usual value."""

_NEVER_REAL = (
    r"[-?.*_/#]+|#?n/a|n\.a\.?|n/k|#(null!|value!|ref!|name\?|div/0!|num!)|\\n|<na>|[(<\[](blank|null|none)[)>\]]"
    r"|unknown|missing|undefined|no data|not (known|available|applicable|stated|given|recorded)"
    r"|homeless|no fixed (abode|address)|undomiciled|no (phone|e-?mail|address)|refused|declined"
    r"|0000[-/.]00[-/.]00|00[-/.]00[-/.]0000|9999[-/.]99[-/.]99|99[-/.]99[-/.]9999"
)
_WORDS = (
    "|".join(ALSO_NAMES) + r"|nat|unk|tbc|tbd|x{3,}|unbekannt|k\. ?a\.|keine angabe|inconnue?"
    "|non renseigné|desconocid[oa]|sin datos?|desconhecid[oa]|sconosciut[oa]|onbekend|okänd"
    "|ukjent|ukendt|brak|нет|нет данных|неизвестно|不明|不详|无"
)
_FILLER_DATES = r"^((0001|1753|1800|1900|1970)-01-01|1899-12-3[01]|9999-\d\d-\d\d)$"
_FILLERS = (
    r"0[0 -]{2,}0|9[9 -]+9(\.0)?|-(1|9+)(\.0)?|zz99 ?\d[a-z]z"
    r"|(none|no|no[._-]?e?mail|no-?reply|unknown|na|test|refused|declined|dummy)@.*"
    r"|\(?(1[1() -]{6,}1|5[5() -]{6,}5|0[0() -]{6,}0|9[9() -]{6,}9|123[) -]*45-?6-?78-?90?)"
)


def find_placeholders(values: pa.Array, counts: Ints | pa.Array) -> tuple[str, ...]:
    """The placeholders among a column's distinct values, as typed, commonest first."""
    values, counts = text.flat(values), np.asarray(counts)
    counts = np.where(text.flags(values.is_valid()), counts, 0)
    # A value on one row agrees with nothing, and leaving those out spares most of a large column.
    rows = np.flatnonzero(counts > (1 if len(values) > 10_000 else 0))
    if not len(rows):
        return ()
    typed, seen = pc.utf8_trim_whitespace(values.take(rows)), counts[rows]
    lower = pc.utf8_lower(typed)
    many = seen >= max(MANY_ROWS, MANY_SHARE * counts.sum())
    # In a column of mixed case, `NULL` or `null` beside `Smith` was not typed as a name.
    titled = text.flags(pc.ascii_is_title(typed))
    unlike_names = (seen >= MANY_ROWS) & ~titled & (seen[titled].sum() > 0.8 * seen.sum())
    stands_out = (seen >= MANY_ROWS) & (seen >= STANDS_OUT * np.median(counts[counts > 0]))
    if len(seen) >= 10:
        # Where only birth years are known, every 1 January is common, and 1900's is no exception.
        stands_out &= seen >= 2 * np.partition(seen, -10)[-10]
    found = text.matches(lower, f"^({_NEVER_REAL})$")
    for pattern, common in ((_WORDS, many | unlike_names), (_FILLERS, stands_out)):
        found[common] |= text.matches(lower.filter(pa.array(common)), f"^({pattern})$")
    if stands_out.any():
        found[stands_out] |= text.matches(in_either_order(typed.filter(stands_out)), _FILLER_DATES)
    order = np.flatnonzero(found)[np.argsort(-seen[found], kind="stable")]
    return tuple(dict.fromkeys(typed.take(order).to_pylist()))


def placeholders_in(column: pa.ChunkedArray) -> tuple[str, ...]:
    return find_placeholders(*pc.value_counts(column).flatten())


def drop_placeholders(values: pa.Array, placeholders: tuple[str, ...]) -> pa.Array:
    """The values with each placeholder missing, whatever its letter case and surrounding space."""
    if not placeholders:
        return values
    typed = pc.utf8_trim_whitespace(values)
    words = [word.strip() for word in placeholders]
    any_case = [word.lower() for word in words if word.lower() not in ALSO_NAMES]
    found = pc.or_(
        pc.is_in(typed, pa.array(words)),
        pc.is_in(pc.utf8_lower(typed), pa.array(any_case, pa.string())),
    )
    return text.without(values, text.flags(found))
