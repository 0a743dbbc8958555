"""Finding values of the records in what somebody has typed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.access.access import Access
from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.records.records import Records
from cutline.review.fingerprints import take

Span = tuple[int, int]

_WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r"[^\W_]+(?:[-./@'’][^\W_]+)*")
_PLAIN = frozenset(
    _WORD.findall(
        "the and for not are was but has had its who with from that this same both one two new old "
        "name names first last middle date birth address house home street road number code "
        "match twin twins baby unknown missing none other yes true false"
    )
)
_SAMPLE, _USUAL_SHARE, _USUAL_COUNT = 500, 0.1, 10
"""A word that so many records hold, as `female` or `ltd`, points at nobody."""


class Quotes:
    """A quote is a word of the records in question, or the whole of a cell of any record.

    A hidden column is searched only as a whole, or a refusal would confirm a guess at its value.
    """

    def __init__(self, records: Records, access: Access) -> None:
        self._records = records
        self._seen = access.columns(records.columns)
        self._unrestricted = [name for name in records.columns if name not in access.restricted]

    def refuse(self, text: str, about: Ints, what: str = "comment") -> None:
        for start, end in self.find([text], [about])[0]:
            raise InputError(
                f"The {what} quotes “{text[start:end]}” from the records. Others will read it, so "
                "say it without the value."
            )

    def without(self, texts: Sequence[str], about: Iterable[Ints]) -> list[str]:
        """The texts with an ellipsis for each quote."""
        return list(map(_cut, texts, self.find(texts, about)))

    def find(self, texts: Sequence[str], about: Iterable[Ints]) -> list[list[Span]]:
        """Where each text quotes. `about` gives the numbers of the records that each is about."""
        tokens = [[m for m in _TOKEN.finditer(text) if _may_be_value(m)] for text in texts]
        cells = self._cells({m[0].lower() for own in tokens for m in own})
        found = []
        for text, numbers, own in zip(texts, about, tokens, strict=True):
            words = _words(take(self._records.table.select(self._seen), numbers)) if text else ()
            hits = [m for m in _WORD.finditer(text) if _fold(m[0]) in words]
            hits += [m for m in own if m[0].lower() in cells]
            found.append(hits)
        usual = self._usual() if any(found) else set()
        return [[m.span() for m in hits if _fold(m[0]) not in usual] for hits in found]

    def _cells(self, wanted: set[str]) -> set[str]:
        """Those of some lower-case texts that are a cell of any record."""
        spellings = pa.array([spelt for t in wanted for spelt in (t, t.upper(), t.title())])
        columns = self._records.table.columns if wanted else ()
        held = (c.filter(pc.is_in(c, spellings.cast(c.type))).unique() for c in columns)
        return {cell.lower() for cells in held for cell in cells.to_pylist()}

    def _usual(self) -> set[str]:
        records = self._records
        sample = take(records.table, np.arange(0, len(records), len(records) // _SAMPLE + 1))
        usual = {_fold(word) for name in records.columns for word in _WORD.findall(name)}
        for name in self._unrestricted:
            cells = sample[name].drop_null().to_pylist()
            words = [word for cell in cells for word in set(_WORD.findall(_fold(cell)))]
            distinct, counts = np.unique(words, return_counts=True)
            usual |= set(distinct[counts >= max(_USUAL_SHARE * len(cells), _USUAL_COUNT)].tolist())
        return usual | _PLAIN


def _fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _words(table: pa.Table) -> set[str]:
    """Initials and small numbers are left out. Two characters make a name in some scripts."""
    cells = (cell for column in table.columns for cell in column.unique().drop_null().to_pylist())
    found = _WORD.findall(_fold(" ".join(cells)))
    return {word for word in found if len(word.encode()) >= 3}


def _may_be_value(token: re.Match[str]) -> bool:
    """Among a million records most short words are somebody's name, so these need another sign."""
    text, is_first = token[0], not token.start()
    is_marked = any(map(str.isdigit, text)) or (text[0].isupper() and not is_first)
    return len(text) >= (5 if is_marked else 9)


def _cut(text: str, spans: list[Span]) -> str:
    hidden = {place for span in spans for place in range(*span)}
    return re.sub("\0+", "…", "".join("\0" if at in hidden else c for at, c in enumerate(text)))
