"""New records, scored against a run's as if each were the only one added to it.

A record and its few candidates make a small snapshot, whose values are already clean. The run's
own scorer weighs that, by the stored frequency tables.
"""

from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.engine.blocking.blocks import Blocks
from cutline.engine.blocking.candidates import Candidates
from cutline.engine.blocking.keys import keys_agree
from cutline.engine.entities.grouping import TIED
from cutline.engine.scoring.explain import Term, explain_scored
from cutline.engine.scoring.matchkeys import PROBABILISTIC, in_bands, key_passes, own_weights
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.rivals import rival_bits
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.touching import weighed_by
from cutline.errors import InputError
from cutline.records import text
from cutline.records.dates import date_order
from cutline.records.fields import Field, Key
from cutline.records.numbers import decimal_mark
from cutline.records.records import Records, Source
from cutline.records.values import Values
from cutline.register.gathered import MANY, Gathered
from cutline.register.key_index import KeyIndex
from cutline.runs.run import Run
from cutline.spec.blocking import BlockingRule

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
        self.run, self._values, spec = run, run.values, run.model.spec
        self._values.prepare(Key(field=name) for name in run.model.scored_spec.compared_fields)
        self._index = KeyIndex(self._values, (spec.blocking or (BlockingRule(),)) + spec.matchkeys)
        self._keys = KeyIndex(self._values, spec.matchkeys)
        self._fields = [_settled(field, run.records) for field in run.model.scored_spec.fields]
        self._rarities = {name: t.combine_chunks() for name, t in self._values.rarities.items()}

    def clean(self, records: Records) -> Values:
        values = Values(records, self._fields)
        values.rarities.update(self._rarities)
        return values

    def match(self, new: Values, rows: Ints, source: int) -> Matches:
        """For some cleaned records of the source at this position, or of one after the last."""
        records, model = self.run.records, self.run.model
        place = int(records.starts[min(source + 1, len(records.sources))])
        new = new if len(rows) == len(new.records) else Gathered((new, rows))
        asked, old = self._index.candidates(new, place)
        if len(records.sources) > 1 and not model.spec.within_sources:
            apart = records.source_of(old) != source
            asked, old = asked[apart], old[apart]
        numbers, theirs = _distinct(old, len(records))
        values = Gathered((self._values, numbers), (new, np.arange(len(rows))))
        scorer = weighed_by(self.run.frequencies, model, values, threads=1)
        ours, later = asked + len(numbers), old >= place
        left, right = np.where(later, ours, theirs), np.where(later, theirs, ours)
        passes = _first_keys(scorer, left, right)
        if len(asked) > MANY:
            wanted = _sifted(scorer, left, right) | (passes != PROBABILISTIC)
            asked, old, left, right, passes = (x[wanted] for x in (asked, old, left, right, passes))
        pairs = scorer.score_pairs(left, right)
        if model.spec.cardinality.limited:
            for own in _by_record(asked, np.flatnonzero(passes != PROBABILISTIC)):
                won = self._uncontested(Gathered((new, asked[own[:1]])), source)
                passes[own] = [won.get(record, PROBABILISTIC) for record in old[own].tolist()]
        keyed = passes != PROBABILISTIC
        if model.spec.has_rivals:
            near = np.flatnonzero(pairs.weight >= model.spec.floor - model.unrivalled_bits)
            bits = np.zeros(len(pairs))
            for own in _by_record(asked, near):
                bits[own] = self._rivals(old[own], pairs.weight[own], source) * ~keyed[own]
            pairs = replace(pairs, weight=pairs.weight + bits, terms={"rivals": bits})
        kept = np.flatnonzero((pairs.weight >= model.spec.floor) | keyed)
        pairs = pairs.take(kept)
        pairs = in_bands(model, pairs, passes[kept]) if model.spec.matchkeys else pairs
        return Matches(rows[asked[kept]], old[kept], pairs, scorer)

    def _rivals(self, old: Ints, weights: Floats, source: int) -> Floats:
        """What one record's pairs gain or lose by each other, and by the kept pairs near them."""
        run, near, rows = self.run, old, np.zeros(0, np.int64)
        for _ in range(RIVAL_STEPS):
            rows = np.unique(np.concatenate([rows, *map(run.rows_with, near.tolist())]))
            near = np.setdiff1d([run.pairs.left[rows], run.pairs.right[rows]], near)
        kept = run.pairs.take(rows)
        numbers = np.unique(np.concatenate([old, kept.left, kept.right]))
        records, place = self._with_one(numbers, source)
        ends = numbers.searchsorted(np.concatenate([kept.left, old, kept.right]))
        left, right = np.split(np.append(np.full(len(old), place), ends + (ends >= place)), 2)
        own = np.append(weights, own_weights(kept) - kept.terms.get("rivals", 0.0))
        return rival_bits(records, Pairs(left, right, own), run.model)[: len(old)]

    def _uncontested(self, one: Values, source: int) -> dict[int, int]:
        """The passes, run over the records that share a key with this one or with those."""
        sharing = Gathered((self._values, self._keys.candidates(one, 0)[1]))
        numbers = np.unique(self._keys.candidates(sharing, 0)[1])
        records, place = self._with_one(numbers, source)
        parts = (
            (self._values, numbers[:place]),
            (one, np.arange(1)),
            (self._values, numbers[place:]),
        )
        won: dict[int, int] = {}
        for number, each in enumerate(
            key_passes(Gathered(*parts, records=records), self.run.model.spec), 1
        ):
            others = np.append(each.left[each.right == place], each.right[each.left == place] - 1)
            won |= dict.fromkeys(numbers[others].tolist(), number)
        return won

    def _with_one(self, numbers: Ints, source: int) -> tuple[Records, int]:
        """Some of the run's records and a new one, last in its source, and that one's number."""
        records = self.run.records
        sizes = np.bincount(
            np.append(records.source_of(numbers), source), minlength=len(records.sources)
        )
        sources = map(Source, [*records.spans, ""], sizes.tolist())
        return Records.counting(sources), int(sizes[: source + 1].sum()) - 1


def _distinct(numbers: Ints, size: int) -> tuple[Ints, Ints]:
    """Those that occur, of the numbers below `size`, and each one's place among them."""
    if len(numbers) <= MANY:
        return np.unique(numbers, return_inverse=True)
    occurs = np.zeros(size, bool)
    occurs[numbers] = True
    return np.flatnonzero(occurs), np.cumsum(occurs, dtype=np.int32)[numbers] - 1


def _first_keys(scorer: Scorer, left: Ints, right: Ints) -> Ints:
    """The first matchkey on which each pair agrees, from 1."""
    passes = np.full(len(left), PROBABILISTIC, np.int16)
    for number, rule in reversed(list(enumerate(scorer.model.spec.matchkeys, 1))):
        agreeing = [keys_agree(scorer.values, key, key, left, right) for key in rule.keys]
        passes[np.all(agreeing, axis=0)] = number
    return passes


def _sifted(scorer: Scorer, left: Ints, right: Ints) -> Bools:
    """Whether each pair could reach the floor. Bounds spare most of them their metrics.

    The pairs come in order of their new records, which have the higher numbers, and then their old.
    """
    model, keys = scorer.model, _new_first(left, right)
    # The sieve is quickest where a left record has many pairs, as a new one has.
    either_way = all(each.is_symmetric for each in model.scored_spec.comparisons)
    rising = keys if either_way else np.sort(left.astype(np.int64) << 32 | right)
    starts = np.flatnonzero(np.diff(rising >> 32, prepend=-1))
    edges, lefts = np.append(starts, len(keys)).astype(np.int32), rising[starts] >> 32
    blocks = Blocks(rising.astype(np.int32), lefts.astype(np.int32), edges[:-1], edges[1:])
    scorer.candidates = Candidates(scorer.values, (), threads=1, parts=lambda *_: [blocks])
    found = scorer.sift(model.spec.floor - model.unrivalled_bits - TIED).pairs
    wanted = np.zeros(len(keys), bool)
    wanted[keys.searchsorted(_new_first(found.left, found.right))] = True
    return wanted


def _new_first(left: Ints, right: Ints) -> Ints:
    return np.asarray(np.maximum(left, right).astype(np.int64) << 32 | np.minimum(left, right))


def _by_record(asked: Ints, rows: Ints) -> list[Ints]:
    """Some rows of the pairs, split by their new record."""
    return np.split(rows, np.flatnonzero(np.diff(asked[rows])) + 1) if len(rows) else []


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
