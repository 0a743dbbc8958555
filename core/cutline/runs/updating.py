"""The work of an update: the pairs that a full run would keep, from scoring as few as it can.

The model and its frequency tables are fixed, so a pair of untouched records keeps its weight. That
does not hold for rivals and matchkeys, which depend on pairs that are not stored. With those, every
candidate is scored, and only the difference is stored.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.spares import with_spares
from cutline.engine.scoring.touching import TouchingScorer
from cutline.progress import Progress
from cutline.records.lots import draw_lots
from cutline.records.records import Records
from cutline.records.steps import gives_several
from cutline.records.tokens import Unit, tokenize
from cutline.records.values import Values
from cutline.runs.differences import Difference, Renumbering, take
from cutline.runs.events import ENGINE, RunScored
from cutline.runs.extracts import Extracts, carried
from cutline.runs.revision import Revision, step_of
from cutline.runs.run import Run
from cutline.store.artifacts import Artifacts

SAME = 1e-10
"""Bits. Sums in another order differ by less."""


@dataclass(frozen=True, eq=False)
class Rescored:
    scorer: Scorer
    kept: Ints
    """For each record its old number, or -1 if its pairs are in `fresh`."""
    fresh: Pairs
    pairs: Pairs
    scored: int
    candidates: int
    """Of a full run. Those of the untouched records are estimated."""


def rescore(run: Run, revision: Revision, threads: int | None, progress: Progress) -> Rescored:
    progress("Preparing values", 0.0)
    scorer = run.scorer_for(revision.new, threads)
    alike = run.scored.engine == ENGINE and not run.scored.imported
    if alike and not run.pairs.terms:
        touched = _touched(scorer, revision)
        kept = np.where(touched, -1, revision.kept)
        standing, scored = carried(run.pairs, kept), TouchingScorer(scorer, touched).score(progress)
        pairs, share = scored.pairs, np.count_nonzero(~touched) / len(revision.old)
        candidates = scored.candidates + round(run.scored.candidates * share**2)
        if len(spare := scorer.values.spare):
            own = pairs.take(np.flatnonzero(~np.isin([pairs.left, pairs.right], spare).any(axis=0)))
            pairs = with_spares(scorer.values, scorer.model, Pairs.join([standing, own]).sorted())
    else:
        scored = scorer.score(progress)
        pairs, candidates, touched = scored.pairs, scored.candidates, revision.kept < 0
        touched |= _differing(carried(run.pairs, revision.kept), pairs, len(touched)) | (not alike)
        kept = np.where(touched, -1, revision.kept)
        standing = carried(run.pairs, kept)
    fresh = pairs.take(np.flatnonzero(touched[pairs.left] | touched[pairs.right]))
    pairs = Pairs.join([standing, fresh]).sorted() if len(standing) else fresh
    return Rescored(scorer, kept, fresh, pairs, scored.candidates, candidates)


def store_update(
    artifacts: Artifacts, extracts: Extracts, run: Run, revision: Revision, done: Rescored
) -> RunScored:
    """Write the differences and the map. Matches are taken to be lost at the old rate."""
    base, records, even = run.scored, revision.new, run.model.even_odds
    rows = take(records.to_table(), revision.arrived)
    snapshot, pairs = (
        artifacts.put_table(Difference(digest, Renumbering.of(kept), table).to_table())
        for digest, kept, table in (
            (base.records, revision.kept, rows),
            (base.pairs, done.kept, done.fresh.to_table()),
        )
    )
    step = step_of(revision, base.records, snapshot, run.model.spec, extracts)
    before, after = (len(each) - each.first_at(even) for each in (run.pairs, done.pairs))
    return RunScored(
        records=snapshot,
        model=base.model,
        pairs=pairs,
        data=records.describe(),
        size=len(records),
        candidates=done.candidates,
        kept=len(done.pairs),
        suggested=base.suggested,
        lost=base.lost and round(base.lost * after / max(before, 1), 1),
        frequencies=base.frequencies or artifacts.put_table(run.frequencies.table),
        engine=ENGINE,
        maps={base.records: artifacts.put_table(step.to_table())},
    )


def _touched(scorer: Scorer, revision: Revision) -> Bools:
    """The records that arrived, and those whose blocks they or the departed may have changed."""
    touched, values = revision.kept < 0, scorer.values
    departed = revision.old.take(np.union1d(revision.changed, revision.removed))
    if values.lots is not None:
        # Which copies of a row are spare depends on how many there are.
        gone = draw_lots(departed, scorer.model.spec.compared_columns).hashes
        rows = pa.array(np.append(gone, values.lots.hashes[touched]))
        touched = np.asarray(pc.is_in(values.lots.hashes, rows))
    touched = touched | _lone_holders(scorer, departed, revision.kept < 0)
    touched[values.spare] = True
    return touched


def _lone_holders(scorer: Scorer, departed: Records, arrived: Bools) -> Bools:
    """A token is a key only while two records have it, so one that stays may gain or lose keys."""
    spec, found = scorer.model.spec, np.zeros(len(arrived), bool)
    before = Values(departed, spec.fields)
    sides = {pair for r in spec.blocking for pair in zip(r.keys, r.others or r.keys, strict=True)}
    for keys in (set(pair) for pair in sides if gives_several(pair[0])):
        columns, moved = [], []
        for key in keys:
            column = scorer.values.column(key)
            unit: Unit = "items" if column.is_list else "words"
            unit = "grams" if key.steps[-1].startswith("rare_grams") else unit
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


def _differing(before: Pairs, after: Pairs, size: int) -> Bools:
    """A record of each pair that only one of them has, or that has another weight."""
    keys = [pairs.left.astype(np.int64) << 32 | pairs.right for pairs in (before, after)]
    _, first, second = np.intersect1d(keys[0], keys[1], assume_unique=True, return_indices=True)
    same = np.abs(before.weight[first] - after.weight[second]) < SAME
    marked = np.zeros(size, bool)
    for pairs, rows in ((before, first), (after, second)):
        marked[np.delete(pairs.left, rows[same])] = True
    return marked
