"""A model made ready to score one snapshot of records."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from cutline.arrays import Floats, Ints, return_memory
from cutline.engine.blocking.blocks import Blocks
from cutline.engine.blocking.candidates import Candidates
from cutline.engine.blocking.membership import Membership
from cutline.engine.compare.comparer import Comparer
from cutline.engine.compare.probes import Probes
from cutline.engine.model.census import Census
from cutline.engine.model.frequency import find_adjustments
from cutline.engine.model.frequency_tables import FrequencyTables
from cutline.engine.model.model import Model
from cutline.engine.scoring.ceilings import Ceilings, find_ceilings
from cutline.engine.scoring.chunks import RuleChunk, Scored, ScoringJob, score_chunk
from cutline.engine.scoring.excerpt import job_for
from cutline.engine.scoring.matchkeys import with_matchkeys
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.rivals import with_rivals
from cutline.engine.scoring.spares import with_spares
from cutline.engine.scoring.weigh import Weigher, base_bits
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.records.lots import draw_lots
from cutline.records.records import Records
from cutline.records.values import Values
from cutline.spec.spec import Spec
from cutline.threads import slices
from cutline.workers import share

CHUNK_PAIRS = 400_000
CHUNK_RECORDS = 1 << 16
RANKED_AT_ONCE = 32
AT_ONCE, PAIRS_AT_ONCE = 8_000_000, 200_000_000
"""The most records and candidates that a cluster's workers are given between them at one time."""
MAX_KEPT = 200_000_000
PROBED_FROM = 3.0
"""The bits that the probe of a learned model's further comparison must be able to rule out, to be
worth running on every candidate. Most such probes measure a cosine."""


def values_for(
    records: Records, spec: Spec, stored: FrequencyTables | None, *, by_lot: bool
) -> Values:
    """Nothing is cleaned yet."""
    copies = draw_lots(records, spec.compared_columns) if by_lot else None
    compared = (name for comparison in spec.comparisons for name in comparison.fields)
    values = Values(records, spec.fields, copies, compared)
    values.rarities.update(stored.rarities() if stored else {})
    return values


def prepare(
    records: Records,
    spec: Spec,
    threads: int | None = None,
    stored: FrequencyTables | None = None,
    *,
    by_lot: bool = False,
) -> Census:
    """The costly part of a scorer, which models with the same fields and levels can share."""
    values = values_for(records, spec, stored, by_lot=by_lot)
    comparer = Comparer(values, spec.comparisons, threads)
    values.forget_derived()
    return_memory(len(records))
    return Census(comparer, spec.seed, spec.within_sources)


class Scorer:
    """Scores the candidates of the model's blocking rules, or any pairs at all."""

    def __init__(
        self,
        records: Records,
        model: Model,
        census: Census | None = None,
        weigher: Weigher | None = None,
    ) -> None:
        self.records, self.model = records, model
        self.census = census or prepare(records, model.scored_spec, by_lot=model.by_lot)
        self.comparer = self.census.comparer
        self.values = self.comparer.values
        self.weigher = weigher or Weigher(model, find_adjustments(model, self.census))

    def with_model(self, model: Model) -> "Scorer":
        """For new estimates of the same levels, without working out value frequencies again."""
        levels = (level for comparison in model.spec.comparisons for level in comparison.levels)
        follows_u = any(level.frequency_field for level in levels)
        return Scorer(
            self.records, model, self.census, None if follows_u else self.weigher.with_model(model)
        )

    @cached_property
    def candidates(self) -> Candidates:
        spec = self.model.spec
        return Candidates(self.values, spec.blocking, spec.within_sources, self.comparer.threads)

    def score(self, progress: Progress = silent) -> Scored:
        """The kept pairs, in rising order of weight."""
        scored = self.sift(self.model.spec.floor - self.model.unrivalled_bits, progress)
        own, pairs = scored.pairs, with_spares(self.values, self.model, self.finish(scored.pairs))
        sifted = Pairs(own.left, own.right, np.zeros(len(own))) if pairs.terms else None
        return Scored(pairs, scored.candidates, sifted)

    def finish(self, pairs: Pairs) -> Pairs:
        """Add the terms that depend on other pairs, apply the floor, and sort."""
        pairs = with_rivals(self.records, pairs, self.model).sorted()
        return with_matchkeys(self, pairs.take(slice(pairs.first_at(self.model.spec.floor), None)))

    def sift(self, floor: float, progress: Progress = silent) -> Scored:
        """The candidates whose own weight reaches `floor`, in no useful order."""
        progress("Blocking", 0.0)
        return_memory(len(self.records))
        (membership, found), shares = self.candidates.in_turn(), [0.0]
        job = self._job(floor, membership)

        def chunks() -> Iterator[RuleChunk]:
            rules = len(self.candidates.rules)
            for rule, blocks in enumerate(found):
                progress("Scoring", shares[len(parts) - 1])
                worth = 1 / rules if rule < rules else 1 - shares[-1]
                for chunk in blocks.chunks(CHUNK_PAIRS, CHUNK_RECORDS):
                    shares.append(min(shares[-1] + worth * chunk.size / blocks.size, 1.0))
                    yield rule, chunk

        nobody = np.zeros(0, np.int32)
        parts, candidates, kept = [self.score_pairs(nobody, nobody)], 0, 0
        for scored in self._run(job, chunks()):
            parts.append(scored.pairs)
            candidates, kept = candidates + scored.candidates, kept + len(scored.pairs)
            if kept > MAX_KEPT:
                raise InputError(
                    f"Over {MAX_KEPT:,} pairs weigh {floor:g} bits or more. Raise the floor, "
                    "tighten the blocking or compare more fields."
                )
            progress("Scoring", shares[len(parts) - 1])
        return_memory(len(self.records))
        return Scored(Pairs.join(parts), candidates)

    def score_pairs(self, left: Ints, right: Ints) -> Pairs:
        """These pairs' own weights, in the order given, with no blocking, bound or floor."""
        gammas = self.comparer.by_name(self.comparer.gammas(left, right))
        return Pairs(left, right, self.weigher.weights(left, right, gammas), gammas)

    def terms(self, left: Ints, right: Ints) -> dict[str, Floats]:
        """The bits of each comparison and correction for these pairs."""
        return self.weigher.terms(left, right, self.score_pairs(left, right).gammas)

    def rank(self, record: int, limit: int) -> Pairs:
        """The best partners of one record among all that it may match, the best first."""
        return dict(self.rank_each(np.array([record]), limit))[record]

    def rank_each(self, records: Ints, limit: int) -> Iterator[tuple[int, Pairs]]:
        """Each record with its `rank`, in any order. One pass over the others serves many."""
        apart = len(self.records.sources) > 1 and not self.model.spec.within_sources
        sources = self.records.source_of(records) * apart
        for source in np.unique(sources):
            own, others = records[sources == source], np.arange(len(self.records), dtype=np.int32)
            others = others[self.records.source_of(others) != source] if apart else others
            for part in slices(len(own), RANKED_AT_ONCE):
                found = self._plausible(own[part], others)
                for record in own[part].tolist():
                    near = found.right[found.left == record]
                    if len(near) <= limit and len(others) <= CHUNK_RECORDS:
                        near = others
                    near = near[near != record]
                    pairs = self.score_pairs(np.minimum(near, record), np.maximum(near, record))
                    yield record, pairs.take(np.argsort(-pairs.weight, kind="stable")[:limit])

    def _plausible(self, records: Ints, others: Ints) -> Pairs:
        """Their pairs for which the evidence is on balance for a match, or nearly."""
        job = self._job(base_bits(self.model) - 8.0, Membership.none())
        parts = slices(max(len(others), 1), min(CHUNK_PAIRS // len(records), CHUNK_RECORDS))
        chunks = [(0, Blocks.around(records, others[part])) for part in parts]
        return Pairs.join([scored.pairs for scored in self._run(job, chunks)])

    def _job(self, floor: float, membership: Membership) -> ScoringJob:
        tables = self.comparer.program, self._probes, self.weigher, self._ceilings
        return ScoringJob(*tables, floor, membership, self.comparer.longest)

    @cached_property
    def _probes(self) -> Probes:
        bits, own = self.weigher.bound[0].tables.bits, len(self.model.spec.comparisons)
        telling = bits.max(axis=1) - bits[:, 0] >= PROBED_FROM
        return self.comparer.probes.only(telling | (np.arange(len(bits)) < own))

    @cached_property
    def _ceilings(self) -> Ceilings:
        return find_ceilings(self.weigher.bound[0], self._probes)

    def _run(self, job: ScoringJob, chunks: Iterable[RuleChunk]) -> Iterator[Scored]:
        def load(chunk: RuleChunk) -> float:
            # Twice over, since a worker holds a parcel both as it was sent and unpacked.
            records = 2 * (len(chunk[1].members) + len(chunk[1].lefts))
            return max(records / min(len(self.records), AT_ONCE), chunk[1].size / PAIRS_AT_ONCE)

        return share(score_chunk, job, chunks, self.comparer.threads, excerpt=job_for, load=load)
