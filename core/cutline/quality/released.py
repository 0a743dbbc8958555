"""The quality of a result, counted over every pair of records that its entities put together.

    true links = matches in the baseline + matches added − matches removed + unscored matches

The sample estimates the first term from its strata of kept pairs, and the others from its listed
pairs. A pair that neither reaches counts both ways, so no decision can narrow an interval falsely.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.scoring.matchkeys import pass_names, pass_numbers
from cutline.quality.assessment import Assessment, PassQuality, ResultQuality
from cutline.quality.baselines import Baseline
from cutline.quality.entity_errors import merged_share, split_share, true_shares
from cutline.quality.evidence import MatchCounter
from cutline.quality.figures import Figures
from cutline.quality.moves import Known, Moves, together_only
from cutline.quality.rates import Counts, Rates, rates
from cutline.quality.sample import Sample
from cutline.quality.tally import Band, Tally, band
from cutline.quality.truth import EntityTruth, Truth, pairs_sharing
from cutline.runs.run import Run

_UNSCORED = 0.5
"""The guess for a link that has no weight, if the model thinks that so many were lost."""


@dataclass(frozen=True, eq=False)
class ResultEvidence:
    """All that bears on one run's results."""

    run: Run
    figures: Figures
    known: Known
    truth: Truth | None = None
    sample: Sample | None = None
    """Only if the figures rest on it."""

    def assess(
        self, result: Entities, baseline: Baseline, before_search: Entities
    ) -> ResultQuality:
        """Beside the result go its baselines: without the verdicts given since each draw."""
        run, figures = self.run, self.figures
        moves = Moves.between(run, baseline.entities, result)
        if self.truth is not None and figures.basis == "truth":
            found = self._on_truth(result, moves, self.truth)
        else:
            found = figures.assessment(self._rates(moves, baseline), moves.links)
        merged = merged_share(run, result, moves.unscored, found.precision)
        if isinstance(self.truth, EntityTruth) and figures.lost_is_known:
            merged, split = true_shares(run, result, self.truth)
        elif (partners := figures.partners) is not None:
            linked = before_search.together(partners.records[partners.owner], partners.other)
            overall = partners.recall(linked, self._gained(before_search, result))
            found = found.with_overall(overall)
            searched, split = partners.shares(before_search.labels, result.labels)
            merged = searched if merged.low is None else merged
        else:
            split = split_share(run, result, found)
        unknown = 0
        if self.sample is not None:
            design = self.sample.design
            drawn = design.picked[design.strata.of_row[design.kept :]] > 0
            unknown = len(moves.unplaced(design.listed[drawn], self.known).keys) + moves.unlisted
        return ResultQuality(
            **dict(found), entities=len(result.sizes), merged=merged, split=split, unknown=unknown
        )

    def passes(self, accept: float) -> tuple[PassQuality, ...]:
        """Each matchkey in order, then the probabilistic pass. None without matchkeys."""
        model, weight = self.run.model, self.run.pairs.weight
        if not model.spec.matchkeys:
            return ()
        numbers, names = pass_numbers(model, weight), pass_names(model.spec)
        masks = {n: (numbers == n) & (weight >= accept) for n in (*range(1, len(names)), 0)}
        return tuple(
            PassQuality(
                name=names[n], pairs=int(mask.sum()), precision=self.figures.match_share(mask)
            )
            for n, mask in masks.items()
        )

    def _rates(self, moves: Moves, baseline: Baseline) -> Rates:
        evidence, lost, held_out = self.figures.evidence, self.figures.lost, baseline.held_out
        if self.sample is None or held_out is None:
            inside, outside = evidence.within(moves.baseline), evidence.within(~moves.baseline)
        else:
            sampled, kept_pair = self.sample.evidence, self.sample.labels.rows < len(moves.baseline)
            inside = sampled.left_by(moves.baseline, held_out, linked=True)
            outside = sampled.left_by(~moves.baseline, kept_pair & ~held_out, linked=False)
        # Decisions can mend no more errors than the baseline had.
        added = _at_most(self._matches(moves.added, 1.0), outside)
        if self.sample is not None:
            # The result obeys a slip, which thus makes a false link or loses a true one.
            slipped = self.sample.evidence.mislabelled
            added = replace(added, low=added.low - slipped(~moves.baseline, matches=False))
            parted = slipped(moves.baseline, matches=True) + baseline.falsely_parted
            outside = replace(outside, high=outside.high + parted)
        removed = _others(
            _at_most(_others(self._matches(moves.removed, 0.0, put_back=True)), _others(inside))
        )
        guess = min(float(lost.matches[0]) / max(len(moves.unscored), 1), _UNSCORED)
        unscored = self._matches(moves.unscored, guess)
        unscored += Tally.bounded(moves.unlisted, 0, moves.unlisted, 0)
        # Like the unscored links, which most of them are, these do not bear on recall.
        unscored = replace(unscored, low=unscored.low - baseline.falsely_joined)
        kept = inside.pairs + added.pairs - removed.pairs
        rest = inside.pairs + outside.pairs - kept

        def of(rate: Callable[[Counts], Floats], floor: float = 0) -> Band:
            def from_matches(held: Floats, more: Floats, fewer: Floats, missed: Floats) -> Floats:
                tp = np.clip(held + more - fewer, 0, kept)
                fn = np.clip(missed - more + fewer, 0, rest)
                return rate(Counts(tp, kept - tp, fn, rest - fn))

            return band(from_matches, [inside, added], [removed, outside], floor)

        def precision(held: Floats, more: Floats, bare: Floats, fewer: Floats) -> Floats:
            return (np.clip(held + more - fewer, 0, kept) + bare) / np.float64(moves.links)

        def f1(held: Floats, more: Floats, bare: Floats, fewer: Floats, missed: Floats) -> Floats:
            tp = np.clip(held + more - fewer, 0, kept) + bare
            return 2 * tp / (moves.links + tp + np.clip(missed - more + fewer, 0, rest))

        found = np.clip(inside.matches + added.matches - removed.matches, 0, kept)
        whole = inside.matches + outside.matches + np.maximum(lost.matches, unscored.matches)
        overall = Tally.exact(whole, found + unscored.matches)
        return Rates(
            precision=_whole(band(precision, [inside, added, unscored], [removed]), moves.links),
            recall=of(Counts.recall),
            recall_overall=band(lambda matches: matches / whole, [overall], []),
            f1=band(f1, [inside, added, unscored], [removed, outside]),
            mcc=of(Counts.mcc, -1),
        )

    def _matches(self, keys: Ints, guess: float, *, put_back: bool = False) -> Tally:
        """Among some pairs: those of the strata that they mostly fill, with the rest put right.

        A listed pair that has left them is guessed to be a match if decisions have `put_back`.
        """
        if self.sample is None:
            return self._by_verdicts(keys, guess)
        design, labels = self.sample.design, self.sample.labels
        strata, stratum = design.strata, design.strata.of_row[design.kept :]
        wanted = np.isin(design.listed, keys)
        # A labelled pair is put right by its verdict, so only the others say which way is surer.
        unlabelled = ~self.known.label(design.listed)[0]
        filled = np.bincount(stratum, unlabelled * (2 * wanted - 1), len(strata)) > 0
        used = (filled & (strata.count(labels.sure) > 0))[stratum]
        whole = self.sample.evidence.within(np.append(np.zeros(design.kept, bool), used))
        beyond = self._by_verdicts(keys[~np.isin(keys, design.listed[used])], guess)
        spare = self._by_verdicts(design.listed[used & ~wanted], float(put_back))
        return (whole + beyond + -spare).clipped(0, len(keys))

    def _by_verdicts(self, keys: Ints, guess: float) -> Tally:
        known, is_match = self.known.label(keys)
        return Tally.bounded(len(keys), is_match.sum(), (~known).sum(), guess)

    def _gained(self, baseline: Entities, result: Entities) -> Tally:
        """The matches that the result has gained over a baseline, less those that it has lost."""
        return self._beyond(result, baseline, 1.0) + -self._beyond(baseline, result, 0.0)

    def _beyond(self, first: Entities, second: Entities, guess: float) -> Tally:
        """The matches that only the first entities put together."""
        keys, unlisted = together_only(self.run, first, second)
        return self._by_verdicts(keys, guess) + Tally.bounded(unlisted, 0, unlisted, 0)

    def _on_truth(self, result: Entities, moves: Moves, truth: Truth) -> Assessment:
        """The rates describe the pairs that the truth covers. The others set the limits."""
        run, figures = self.run, self.figures
        if isinstance(truth, EntityTruth):
            true = np.unique(truth.entities, return_inverse=True)[1]
            both = result.labels.astype(np.int64) * len(true) + true
            covered, right = (
                pairs_sharing(np.where(truth.entities < 0, -1, each), run.records, run.links_within)
                for each in (result.labels, both)
            )
        else:
            together = result.together(truth.left, truth.right)
            covered, right = int(together.sum()), int((together & truth.is_match).sum())
        matches = truth.matches(run.records, run.links_within)

        def rates_on(evidence: MatchCounter, links: Tally) -> Rates:
            inside, outside = (evidence.within(side) for side in (moves.baseline, ~moves.baseline))
            return replace(
                rates(inside, outside, figures.lost),
                precision=band(lambda tp: tp / links.pairs, [links], []),
                recall_overall=band(lambda tp: tp / np.float64(matches), [links], []),
                f1=band(lambda tp, fn: 2 * tp / (links.pairs + tp + fn), [links], [outside]),
            )

        gaps = figures.both_ways or (figures.evidence if covered < moves.links else None)
        either = Tally.bounded(moves.links, right, moves.links - covered, 0)
        limits = None if gaps is None else rates_on(gaps, either)
        known = rates_on(figures.evidence, Tally.bounded(covered, right, 0, 0))
        return figures.assessment(known, moves.links, limits)


def _whole(share: Band, pairs: int) -> Band:
    """With its limits rounded outwards to whole pairs."""
    scale = max(pairs, 1)
    low, high = np.floor(share.low * scale + 1e-6), np.ceil(share.high * scale - 1e-6)
    return Band(share.estimate, low / scale, high / scale)


def _others(tally: Tally) -> Tally:
    """The non-matches of a set, counted as its matches were."""
    return replace(-tally + Tally.exact(tally.pairs, tally.pairs), pairs=tally.pairs)


def _at_most(tally: Tally, limit: Tally) -> Tally:
    """When no more matches are to be had than `limit` holds."""
    caps = np.maximum([limit.matches, limit.most, limit.high], tally.least)
    matches, most, high = np.minimum([tally.matches, tally.most, tally.high], caps)
    return replace(tally, matches=matches, most=most, high=high)
