"""A run's frequency adjustments by value, so that any records can be weighed as its own were.

Each comparison and field has a row for each value, with its bits at each gamma. Its last row has
no value, and stands for all others: one that the run never met counts as its rarest did.
Rows that count tokens, for the metrics and keys that weigh words, come after those.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Words
from cutline.engine.model.frequency import Adjustment
from cutline.records.codes import count_codes
from cutline.records.columns import Column
from cutline.records.interning import hash_text
from cutline.records.values import Values

_SUBJECT = ("comparison", "field", "within")
_KEYS = pa.schema(dict.fromkeys(_SUBJECT, pa.string()) | {"value": pa.large_string()})


@dataclass(frozen=True, eq=False)
class FrequencyTables:
    table: pa.Table

    @classmethod
    def of(cls, adjustments: Sequence[Adjustment], values: Values) -> "FrequencyTables":
        parts = [_KEYS.empty_table()]
        for subject, group in groupby(sorted(adjustments, key=_subject), _subject):
            column, levels = values.within(*subject[1:]), list(group)
            rarest = _are_rarest(column)
            usual = {e.gamma: np.median(e.bits[rarest], overwrite_input=True) for e in levels}
            listed = np.flatnonzero(np.any([e.bits != usual[e.gamma] for e in levels], axis=0))
            rows = pa.array(np.append(listed, -1), mask=np.arange(len(listed) + 1) == len(listed))
            keys = (pa.repeat(name, len(rows)) for name in subject)
            part = pa.table([*keys, column.text.take(rows)], schema=_KEYS)
            for level in levels:
                found = np.append(level.bits[listed], usual[level.gamma])
                part = part.append_column(f"gamma_{level.gamma}", pa.array(found))
            parts.append(part)
        for name, counts in sorted(values.rarities.items()):
            parts.append(counts.append_column("tokens_of", pa.repeat(name, len(counts))))
        return cls(pa.concat_tables(parts, promote_options="default"))

    def bits(self, values: Values) -> dict[tuple[str, int], Floats]:
        """By comparison and gamma, the bits of each of these values, met before or not."""
        found: dict[tuple[str, int], Floats] = {}
        for (comparison, field, within), (hashes, levels) in self._indexed.items():
            wanted = hash_text(values.within(field, within).text)
            rows = hashes.searchsorted(wanted, "right") - 1
            rows[hashes[rows] != wanted] = 0
            found |= {(comparison, gamma): bits[rows] for gamma, bits in levels.items()}
        return found

    def rarities(self) -> dict[str, pa.Table]:
        """As `Values.rarities` held them."""
        if "tokens_of" not in self.table.column_names:
            return {}
        return {
            name: self.table.filter(pc.field("tokens_of") == name).select(["token", "values"])
            for name in self.table["tokens_of"].drop_null().unique().to_pylist()
        }

    @cached_property
    def _indexed(self) -> dict[tuple[str, ...], tuple[Words, dict[int, Floats]]]:
        """Each table in order of its values' hashes. The row for all others has 0, so is first."""
        indexed = {}
        for part in self._parts():
            order = np.argsort(hashes := hash_text(part["value"]))
            levels = {
                int(name.removeprefix("gamma_")): np.asarray(part[name])[order]
                for name in part.column_names
                if name.startswith("gamma_") and not part[name].null_count
            }
            indexed[tuple(part[name][0].as_py() for name in _SUBJECT)] = hashes[order], levels
        return indexed

    def _parts(self) -> Iterator[pa.Table]:
        last = pc.and_(self.table["value"].is_null(), self.table["comparison"].is_valid())
        ends = np.flatnonzero(last) + 1
        return (self.table[start:end] for start, end in pairwise([0, *ends.tolist()]))


def _are_rarest(column: Column) -> Bools:
    counts = count_codes(column.codes, len(column.text))
    return np.asarray(counts == counts.min())


def _subject(adjustment: Adjustment) -> tuple[str, str, str]:
    return adjustment.comparison, adjustment.field, adjustment.within
