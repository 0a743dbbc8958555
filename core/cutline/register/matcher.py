"""New records, scored against a run's as if each were the only one added to it.

A record and its few candidates make a small snapshot, whose values are already clean. The run's
own scorer weighs that, by the rows of the stored frequency tables that those values need.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints
from cutline.engine.compare.comparer import Comparer
from cutline.engine.model.census import Census
from cutline.engine.model.frequency import find_adjustments
from cutline.engine.model.frequency_tables import FrequencyTables
from cutline.engine.scoring.explain import Term, explain_scored
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.rivals import rival_bits
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.weigh import Weigher
from cutline.errors import InputError
from cutline.records import text
from cutline.records.dates import date_order
from cutline.records.fields import Field, Key
from cutline.records.numbers import decimal_mark
from cutline.records.records import Records, Source
from cutline.records.values import Column, Values, intern
from cutline.register.key_index import HashIndex, KeyIndex, hash_texts
from cutline.runs.run import Run

RIVAL_STEPS = 3
"""How many kept pairs away from a candidate its rivals are followed."""


@dataclass(frozen=True, eq=False)
class Matches:
    """The pairs of a new record and an old one that reach the floor."""

    new: Ints
    old: Ints
    pairs: Pairs
    """Numbered as in `scorer`."""
    scorer: Scorer

    def terms(self, row: int) -> list[Term]:
        # A value's share of so few records would mean nothing.
        terms = explain_scored(self.scorer, self.pairs.take(slice(row, row + 1)))
        return [replace(term, share=None) for term in terms]


class Matcher:
    """Costly to make, and then quick. Several threads may use it at once."""

    def __init__(self, run: Run) -> None:
        if not run.can_score or run.scored.imported:
            raise InputError(
                "These pairs were scored elsewhere, so a new record cannot be weighed as they "
                "were. Link the records here first."
            )
        self.run, self._scorer, spec = run, run.scorer, run.model.spec
        self._values = self._scorer.values
        self._index = KeyIndex(self._values, spec.blocking)
        self._fields = [_settled(field, run.records) for field in spec.fields]
        self._rarities = {name: t.combine_chunks() for name, t in self._values.rarities.items()}
        table = run.frequencies.table
        self._frequencies = table = table.filter(table["comparison"].is_valid()).combine_chunks()
        listed = np.flatnonzero(table["value"].is_valid())
        self._listed = HashIndex(hash_texts(table["value"].take(listed)), listed)
        self._unlisted = np.flatnonzero(table["value"].is_null())
        self._adjusted = {(each.field, each.within) for each in self._scorer.weigher.adjustments}

    def clean(self, records: Records) -> Values:
        values = Values(records, self._fields)
        values.rarities.update(self._rarities)
        return values

    def match(self, new: Values, rows: Ints, source: int) -> Matches:
        """For some cleaned records of the source at this position, or of one after the last."""
        records, model = self.run.records, self.run.model
        place = int(records.starts[min(source + 1, len(records.sources))])
        new = new if len(rows) == len(new.records) else _Gathered((new, rows))
        asked, old = self._index.candidates(new, place)
        if len(records.sources) > 1 and not model.spec.within_sources:
            apart = records.source_of(old) != source
            asked, old = asked[apart], old[apart]
        numbers, theirs = np.unique(old, return_inverse=True)
        scorer = self._scorer_of(_Gathered((self._values, numbers), (new, np.arange(len(rows)))))
        ours, later = asked + len(numbers), old >= place
        pairs = scorer.score_pairs(np.where(later, ours, theirs), np.where(later, theirs, ours))
        kept = np.flatnonzero(pairs.weight >= model.spec.floor - model.unrivalled_bits)
        asked, old, pairs = asked[kept], old[kept], pairs.take(kept)
        if model.spec.has_rivals and len(pairs):
            each = np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(asked)) + 1)
            bits = np.concatenate([self._rivals(old[r], pairs.weight[r], source) for r in each])
            pairs = replace(pairs, weight=pairs.weight + bits, terms={"rivals": bits})
        kept = np.flatnonzero(pairs.weight >= model.spec.floor)
        return Matches(rows[asked[kept]], old[kept], pairs.take(kept), scorer)

    def _scorer_of(self, values: Values) -> Scorer:
        model, texts = self.run.model, [_plain(values.within(*a).text) for a in self._adjusted]
        listed = self._listed.find(hash_texts(pa.chunked_array(texts, pa.string())))[1]
        tables = FrequencyTables(self._frequencies.take(np.union1d(listed, self._unlisted)))
        census = Census(Comparer(values, self._scorer.comparer.comparisons, threads=1))
        weigher = Weigher(model, find_adjustments(model, census, tables))
        return Scorer(values.records, model, census, weigher)

    def _rivals(self, old: Ints, weights: Floats, source: int) -> Floats:
        """What one record's pairs gain or lose by each other, and by the kept pairs near them."""
        run, near, rows = self.run, old, np.zeros(0, np.int64)
        for _ in range(RIVAL_STEPS):
            rows = np.unique(np.concatenate([rows, *map(run.rows_with, near.tolist())]))
            near = np.setdiff1d([run.pairs.left[rows], run.pairs.right[rows]], near)
        kept, names = run.pairs.take(rows), [each.name for each in run.records.sources]
        ends = np.concatenate([np.full(len(old), len(run.records)), kept.left, old, kept.right])
        sources = np.where(ends < len(run.records), run.records.source_of(ends), source)
        tags, places = np.unique(sources << 32 | ends, return_inverse=True)
        sizes = np.bincount(tags >> 32, minlength=len(names)).tolist()
        records = _nameless(map(Source, [*names, ""], sizes))
        own = np.append(weights, kept.weight - kept.terms.get("rivals", 0.0))
        left, right = np.split(places, 2)
        return rival_bits(records, Pairs(left, right, own), run.model)[: len(old)]


class _Gathered(Values):
    """Some records of each of several snapshots in turn, with nothing cleaned again."""

    def __init__(self, *parts: tuple[Values, Ints], sources: Iterable[Source] = ()) -> None:
        size = sum(len(rows) for _, rows in parts)
        super().__init__(_nameless(tuple(sources) or (Source("", size),)), ())
        self._parts = parts
        self.rarities.update(parts[-1][0].rarities)

    def column(self, key: Key) -> Column:
        if (column := self._columns.get(key)) is None:
            parts = [(values.column(key), rows) for values, rows in self._parts]
            self._columns[key] = column = _joined(parts)
        return column


def _joined(parts: list[tuple[Column, Ints]]) -> Column:
    codes = [column.codes[rows] for column, rows in parts]
    held = [(column, own[own >= 0]) for (column, _), own in zip(parts, codes, strict=True)]
    joint = intern(pa.concat_arrays([_plain(column.text.take(own)) for column, own in held]))
    joined, numbers = np.concatenate(codes, dtype=np.int32), None
    joined[joined >= 0] = joint.codes
    if each := [column.numbers[own] for column, own in held if column.numbers is not None]:
        numbers = np.concatenate(each)[np.unique(joint.codes, return_index=True)[1]]
    return Column(joined, joint.text, numbers, parts[0][0].is_list)


def _plain(values: pa.Array) -> pa.Array:
    return values if values.type == pa.string() else text.flat(values)


def _nameless(sources: Iterable[Source]) -> Records:
    """Records of which only the sources are known."""
    listed = tuple(sources)
    return Records(listed, pa.nulls(sum(source.size for source in listed)), pa.table({}))


def _settled(field: Field, records: Records) -> Field:
    """With the conventions that the run's column settled, which one record cannot."""
    settled: dict[str, object] = {"otherwise": tuple(_settled(f, records) for f in field.otherwise)}
    if field.kind in ("date", "number") and field.inputs[0] in records.columns:
        sample = text.spread(records.table[field.inputs[0]])
        if field.kind == "date" and field.day_first is None:
            settled["day_first"] = date_order(sample)
        elif field.kind == "number" and field.decimal is None:
            settled["decimal"] = decimal_mark(sample)
    return field.model_copy(update=settled)
