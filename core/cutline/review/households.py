"""The other records at a record's address, or in its household."""

import numpy as np
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.records.addresses import split_street_type
from cutline.records.clean import clean
from cutline.records.fields import Field
from cutline.review.shown import ADDRESS, AREAS, Shown, header_terms


class Households:
    """An index of the records by household. Build it off the window's thread.

    A household agrees on its columns once they are cleaned. Beside a street's name, its type, or a
    flat, postcode or town that one record lacks parts nobody. A household's number holds only
    within its own source.
    """

    def __init__(self, shown: Shown) -> None:
        self.shown, records = shown, shown.run.records
        fields = [_field(shown, name) for name in shown.household]
        areas = [f for f in fields if f.kind == "postcode" or header_terms(f.name) <= AREAS]
        if not any(field.kind == "address" for field in fields):
            areas = []
        coded = {field.name: _codes(shown, field) for field in fields}
        self._codes = {name: codes[0] for name, codes in coded.items()}
        self._areas = [self._codes[field.name] for field in areas]
        self._areas += [kind for codes in coded.values() for kind in codes[1:]]
        parts = [self._codes[field.name] for field in fields if field not in areas]
        known = np.full(len(records), bool(fields))
        for field in fields:
            # A house may have a name in place of a number.
            if field not in areas and not (areas and header_terms(field.name) == {"housenumber"}):
                known &= self._codes[field.name] > 0
        if not any(f.kind != "code" or header_terms(f.name) & ADDRESS for f in fields):
            parts.append(records.source_of(np.arange(len(records))))
        key = np.zeros(len(records), np.int64)
        for part in parts:
            key = np.asarray(pc.dictionary_encode(key << 32 | part).indices, np.int64)
        self._key = np.where(known, key, -1)
        self._order = np.argsort(self._key, kind="stable")
        self._sorted = self._key[self._order]

    def of(self, record: int) -> Ints:
        """The record's household, itself included."""
        if (key := self._key[record]) < 0:
            return np.array([record])
        members = self._order[slice(*np.searchsorted(self._sorted, [key, key + 1]))]
        for codes in self._areas:
            if codes[record]:
                members = members[(codes[members] == codes[record]) | (codes[members] == 0)]
        return members

    def address(self, record: int) -> str:
        """As much of it as may be shown."""
        table = self.shown.records.table
        known = (name for name, codes in self._codes.items() if codes[record])
        return " ".join(table[n][record].as_py().strip() for n in known if n in table.column_names)


def _field(shown: Shown, column: str) -> Field:
    """How the column is cleaned: as an address or a code, less the spec's placeholders."""
    own = shown.run.model.spec.field(column)
    if own.kind == "address" or header_terms(column) <= {"street", "address"}:
        return Field(name=column, kind="address", missing=own.missing)
    is_postcode = own.kind == "postcode" or header_terms(column) == {"postcode"}
    return Field(name=column, kind="postcode" if is_postcode else "code", missing=own.missing)


def _codes(shown: Shown, field: Field) -> list[Ints]:
    """A number for each record's cleaned value, and 0 where it has none.

    An address gives two: for the street's type, second, and for the rest.
    """
    typed = pc.dictionary_encode(shown.run.records.table[field.name].combine_chunks())
    cleaned = clean(typed.dictionary, field).text
    parts = split_street_type(cleaned) if field.kind == "address" else [cleaned]
    numbered = (pc.dictionary_encode(part).indices.take(typed.indices) for part in parts)
    return [np.asarray(pc.fill_null(pc.add(numbers, 1), 0)) for numbers in numbered]
