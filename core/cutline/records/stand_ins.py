"""Stock names such as `John Doe`, under which people are entered whom nobody could identify."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.records import text
from cutline.records.records import Records

_HINT = r"(?i)[dr]oe\b|muster|nescio|\btal\b|mouse|duck|test|unknown|unidentified|anonymous|trauma"
_STOCK = (
    r"(john|jane|jon|j|baby|baby (boy|girl)) doe|doe (john|jane)|(john|jane|richard) roe"
    r"|(max|erika) muster(mann|frau)|nomen nescio|fulan[oa] de tal|mickey mouse|donald duck"
    r"|test (test|patient|person)|(unidentified|anonymous|trauma)( .*)?|.* (unidentified|trauma)"
    r"|unknown (unknown|doe|male|female|man|woman|patient|person)|(male|female) unknown"
)


def stock_named(records: Records, columns: Sequence[str]) -> Ints:
    """The rows with a stock name in these columns: a given and a family name, or a whole one."""
    suspect = np.zeros(len(records), np.bool_)
    for codes, distinct in map(records.interned, columns):
        if (hinted := text.matches(distinct, _HINT)).any():
            suspect |= np.append(hinted, False)[codes]
    rows = np.flatnonzero(suspect)
    typed = (text.flat(records.cells[name].take(rows)) for name in columns)
    cells = [pc.fill_null(text.fold(each), "") for each in typed]
    names = pc.binary_join_element_wise(*cells, " ")
    names = pc.replace_substring_regex(names, r"^([^,]*),(.*)$", r"\2 \1")
    names = text.squeeze(pc.replace_substring_regex(names, r"\b(mrs?|ms)\b|\PL", " "))
    return rows[text.matches(names, f"^({_STOCK})$")]
