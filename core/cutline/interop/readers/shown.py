"""The values that a table shows beside its ids, held against the records that the ids name."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.errors import InputError
from cutline.interop.crow.layouts import shown_names
from cutline.interop.readers.columns import first_column
from cutline.interop.readers.references import RecordReferences
from cutline.records import text
from cutline.records.headers import counted, listed
from cutline.records.reading import Reading
from cutline.records.record_map import same_values
from cutline.records.records import Records
from cutline.records.typed import as_text

_EVERY_ROW = 50_000
"""In a longer table, one row of each record is checked."""
_SAMPLE = 1_000


@dataclass(frozen=True, eq=False)
class ShownValues:
    """How some rows of a table compare with their records. A blank counts neither way."""

    rows: Ints
    agreeing: int
    """Cells, in all columns."""
    agree: Ints
    differ: dict[str, Bools]
    """With `agree`, of the columns that are spelt as the records spell them."""

    @classmethod
    def check(
        cls, reading: Reading, side: RecordReferences, numbers: Ints, records: Records
    ) -> "ShownValues":
        rows = np.arange(len(numbers)) if len(numbers) <= _EVERY_ROW else side.examples
        rows = rows[numbers[rows] >= 0]
        agree, differ, foreign = {}, {}, []
        for column, name in _columns(reading, side, records).items():
            shown = text.blank_to_missing(as_text(reading.table[name].take(rows).combine_chunks()))
            own = text.flat(records.table[column].take(numbers[rows]))
            both = text.flags(pc.and_(shown.is_valid(), own.is_valid()))
            agree[name] = both & same_values(shown, own)
            differ[name] = both & ~agree[name]
            if differ[name].sum() > agree[name].sum() and _is_foreign(shown, records.table[column]):
                foreign.append(name)
        agreeing = int(sum(found.sum() for found in agree.values()))
        # A tool may have cleaned or retyped some columns. If all are strange, so are the records.
        if len(foreign) < max(len(agree), 2):
            agree, differ = (
                {n: v for n, v in d.items() if n not in foreign} for d in (agree, differ)
            )
        return cls(rows, agreeing, _per_row(rows, agree), differ)

    @property
    def exact(self) -> bool:
        return bool(self.agreeing) and not any(found.any() for found in self.differ.values())

    def require(self, reading: Reading, side: RecordReferences, records: Records) -> None:
        """Refuse a row that differs from its record in most values. One odd value is retyping."""
        differences = _per_row(self.rows, self.differ)
        wrong = differences > self.agree
        if wrong.sum() <= len(wrong) / 10:
            wrong &= differences > 1
        if wrong.any():
            first = int(wrong.argmax())
            row = int(self.rows[first])
            names = listed(name for name, found in self.differ.items() if found[first])
            raise InputError(
                f"Row {reading.row(row)} of {reading.name} does not show the record with the id "
                f"“{side.ids[side.codes[row]].as_py()[:60]}”: it has other values in {names} "
                f"({counted(int(wrong.sum()), 'such row')}). The file is about other records than "
                f"those of {listed(source.name for source in records.sources)}, or its sources "
                "are named the wrong way round."
            )


def resemblance(records: Records, left: Ints, right: Ints) -> int:
    """In how many cells the two records of some of the pairs agree."""
    rows = np.arange(0, len(left), len(left) // _SAMPLE + 1)
    first, second = records.table.take(left[rows]), records.table.take(right[rows])
    return sum(int(text.flags(pc.equal(first[n], second[n])).sum()) for n in records.columns)


def _per_row(rows: Ints, columns: dict[str, Bools]) -> Ints:
    return np.asarray(np.sum([np.zeros(len(rows), bool), *columns.values()], axis=0))


def _columns(reading: Reading, side: RecordReferences, records: Records) -> dict[str, str]:
    """The table's column for each of the records' that it shows: in a queue, CROW or Splink."""
    names = [name for name in reading.table.column_names if name not in side.named_by]
    suffix = side.column[-2:] if side.column[-2:] in ("_l", "_r") else ""
    if side.paired and not suffix:
        return {}
    found = {}
    for column, in_crow in shown_names(records).items():
        spellings = (f"{stem}{suffix}" for stem in (f"input_{column}", column, in_crow))
        if name := first_column(names, list(spellings)):
            found[column] = name
    return found


def _is_foreign(shown: pa.Array, own: pa.ChunkedArray) -> bool:
    """Whether most of the values are those of no record at all."""
    sample, own = text.spread(shown, _SAMPLE), own.cast(pa.string())
    known = pc.unique(own.filter(pc.is_in(own, sample)))
    return bool(text.flags(pc.is_in(sample, known)).mean() < 0.5)
