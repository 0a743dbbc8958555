"""The work of an update: the pairs that a full run would keep, from scoring as few as it can.

The model and its frequency tables are fixed, so a pair of untouched records keeps its own weight.
Rivals and matchkeys depend on other pairs, and so are worked out again for all that were sifted.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.engine.scoring.pairs import Pairs, pair_keys
from cutline.engine.scoring.scorer import values_for
from cutline.engine.scoring.spares import with_spares
from cutline.engine.scoring.touching import sift_touching, weighed_by
from cutline.progress import Progress
from cutline.records.key_lists import unit_of
from cutline.records.lots import draw_lots
from cutline.records.records import Records
from cutline.records.steps import gives_several
from cutline.records.tokens import tokenize
from cutline.records.values import Values
from cutline.runs.differences import Difference, Renumbering, take
from cutline.runs.events import ENGINE, RunScored
from cutline.runs.extracts import Extracts, carried
from cutline.runs.revision import Revision, step_of
from cutline.runs.run import Run
from cutline.spec.spec import Spec
from cutline.store.artifacts import Artifacts

SAME = 1e-10
"""Bits. Sums in another order differ by less."""


@dataclass(frozen=True, eq=False)
class Rescored:
    pairs: Pairs
    difference: Difference
    sifted: pa.Table | None
    """As it is stored."""
    scored: int
    candidates: int
    """Of a full run. Those of the untouched records are estimated."""


def rescore(
    run: Run, revision: Revision, extracts: Extracts, threads: int | None, progress: Progress
) -> Rescored:
    progress("Preparing values", 0.0)
    base, model, stored = run.scored, run.model, run.frequencies
    # Pairs that were scored in another way, or without a note of their rivals, cannot be reused.
    reordered = (np.diff(revision.kept[revision.kept >= 0]) < 0).any()
    if base.engine != ENGINE or base.imported or reordered or (run.pairs.terms and not base.sifted):
        done = run.scorer_for(revision.new, threads).score(progress)
        whole = _difference(base.pairs, np.full(len(revision.new), -1), done.pairs)
        sifted = None if done.sifted is None else done.sifted.to_table()
        return Rescored(done.pairs, whole, sifted, done.candidates, done.candidates)

    values = values_for(revision.new, model.scored_spec, stored, by_lot=model.by_lot)
    kept = np.where(touched := _touched(values, model.spec, revision), -1, revision.kept)
    done, sifted = sift_touching(values, touched, model, stored, threads, progress), None
    if base.sifted:
        scorer = weighed_by(stored, model, values, threads)
        own = carried(extracts.pairs(base.sifted), kept)
        own = Pairs.join([scorer.score_pairs(own.left, own.right), done.pairs])
        unweighed = Pairs(own.left, own.right, np.zeros(len(own)))
        sifted, now = _difference(base.sifted, kept, unweighed).to_table(), scorer.finish(own)
    else:
        now = Pairs.join([carried(run.pairs, kept), done.pairs]).sorted()
    now = with_spares(values, model, now)
    doubted = np.ones_like(touched) if base.sifted else touched
    before = carried(Pairs(run.pairs.left, run.pairs.right, run.pairs.weight), revision.kept)
    kept = _unaffected(before, now, revision.kept, doubted)
    difference = _difference(base.pairs, kept, now)
    pairs = Pairs.join([carried(run.pairs, kept), Pairs.from_table(difference.rows)]).sorted()
    others = round(base.candidates * (np.count_nonzero(~touched) / base.size) ** 2)
    return Rescored(pairs, difference, sifted, done.candidates, done.candidates + others)


def store_update(
    artifacts: Artifacts, extracts: Extracts, run: Run, revision: Revision, done: Rescored
) -> RunScored:
    """Write the differences and the map. Matches are taken to be lost at the old rate."""
    base, records, even = run.scored, revision.new, run.model.even_odds
    put = partial(artifacts.put_table, compact=True)
    rows = take(records.to_table(), revision.arrived)
    snapshot = put(Difference(base.records, Renumbering.of(revision.kept), rows).to_table())
    step = step_of(revision, base.records, snapshot, run.model.spec, extracts)
    before, after = (len(each) - each.first_at(even) for each in (run.pairs, done.pairs))
    return RunScored(
        records=snapshot,
        model=base.model,
        pairs=put(done.difference.to_table()),
        data=records.describe(),
        size=len(records),
        candidates=done.candidates,
        kept=len(done.pairs),
        suggested=base.suggested,
        lost=base.lost and round(base.lost * after / max(before, 1), 1),
        frequencies=base.frequencies or artifacts.put_table(run.frequencies.table),
        engine=ENGINE,
        maps={base.records: put(step.to_table())},
        sifted=None if done.sifted is None else put(done.sifted),
    )


def _difference(base: str, kept: Ints, pairs: Pairs) -> Difference:
    fresh = pairs.take(np.flatnonzero((kept[pairs.left] | kept[pairs.right]) < 0))
    return Difference(base, Renumbering.of(kept), fresh.to_table())


def _touched(values: Values, spec: Spec, revision: Revision) -> Bools:
    """The records that arrived, and those whose blocks they or the departed may have changed."""
    touched = revision.kept < 0
    departed = revision.old.take(np.union1d(revision.changed, revision.removed))
    if values.copies is not None:
        # Which copies of a row are spare depends on how many there are.
        gone = draw_lots(departed, spec.compared_columns).hashes
        rows = pa.array(np.append(gone, values.copies.hashes[touched]))
        touched = np.asarray(pc.is_in(values.copies.hashes, rows))
    touched = touched | _lone_holders(values, spec, departed, revision.kept < 0)
    touched[values.spare] = True
    return touched


def _lone_holders(values: Values, spec: Spec, departed: Records, arrived: Bools) -> Bools:
    """A token is a key only while two records have it, so one that stays may gain or lose keys."""
    found, before = np.zeros(len(arrived), bool), Values(departed, spec.fields)
    sides = {pair for r in spec.blocking for pair in zip(r.keys, r.others or r.keys, strict=True)}
    for keys in (set(pair) for pair in sides if gives_several(pair[0])):
        columns, moved = [], []
        for key in keys:
            column = values.column(key)
            unit = unit_of(key, column)
            tokens = tokenize(column.text, unit)
            value = np.repeat(np.arange(len(column.text)), np.diff(tokens.starts))
            come = np.bincount(column.codes[arrived] + 1, minlength=len(column.text) + 1)[1:]
            staying = np.bincount(tokens.ids, (column.counts - come)[value], len(tokens.hashes))
            moved += [tokenize(before.column(key).text, unit).hashes]
            moved += [tokens.hashes[tokens.ids[come[value] > 0]]]
            columns.append((column, tokens, staying == 1))
        for column, tokens, lone in columns:
            held = tokens.sums((lone & np.isin(tokens.hashes, np.concatenate(moved))).astype(int))
            found |= np.append(held > 0, False)[column.codes]
    return found


def _unaffected(before: Pairs, after: Pairs, kept: Ints, doubted: Bools) -> Ints:
    """`kept`, less a record of each pair that has come, gone or changed its weight.

    Only the pairs of `doubted` records can have.
    """
    settled, kept = kept >= 0, kept.copy()
    before, after = (
        Pairs(p.left, p.right, p.weight).take(
            np.flatnonzero(
                (doubted[p.left] | doubted[p.right]) & settled[p.left] & settled[p.right]
            )
        )
        for p in (before, after)
    )
    old, new = (pair_keys(pairs.left, pairs.right) for pairs in (before, after))
    _, first, second = np.intersect1d(old, new, assume_unique=True, return_indices=True)
    same = np.abs(before.weight[first] - after.weight[second]) < SAME
    for pairs, rows in ((before, first), (after, second)):
        kept[np.delete(pairs.left, rows[same])] = -1
    return kept
