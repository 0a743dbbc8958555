"""Samples and searches of a run, reviewed from its truth on arrays, with no ledger."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.quality.baselines import Baseline, overruled
from cutline.quality.design import plan_wave
from cutline.quality.entity_errors import partner_counts
from cutline.quality.evidence import ModelEvidence
from cutline.quality.figures import Figures
from cutline.quality.moves import NO_PAIRS, Known, Moves
from cutline.quality.opinions import Opinions
from cutline.quality.released import ResultEvidence
from cutline.quality.sample import Sample
from cutline.quality.sampling import frame_of
from cutline.quality.search_design import (
    DEPTH,
    SearchCandidates,
    heaviest,
    in_turn,
    pick_records,
)
from cutline.quality.searching import ClericalSearch
from cutline.quality.truth import pairs_sharing
from cutline.review.log import MATCH
from cutline.review.resemblance import Resemblance
from cutline.review.search import no_partners
from cutline.review.state import UNDECIDED
from cutline.runs.run import Run
from tests.support.sampling import NOTHING_LOST, said_once


def _as_planned(one, two, three, checked):
    return [one, *np.where([checked, checked & (one != two)], [two, three], UNDECIDED)]


@dataclass(frozen=True, eq=False)
class Simulation:
    """`before` holds the decisions that stand at the draw."""

    run: Run
    truth: np.ndarray
    before: Verdicts = field(default_factory=Verdicts.none)

    @cached_property
    def baseline(self):
        return self.run.entities(self.run.suggested, self.before)

    @cached_property
    def frame(self):
        return frame_of(self.run, self.before)

    def says(self, keys, random=None, slip=0.0):
        verdicts = np.equal(*self.truth[np.stack(sides(keys))])
        return (verdicts ^ (random.random(len(keys)) < slip) if slip else verdicts).astype(np.int64)

    def true_rates(self, entities):
        """Precision, recall among kept pairs and overall recall. NaN where undefined."""
        run, truth = self.run, np.unique(self.truth, return_inverse=True)[1]
        both = entities.labels.astype(np.int64) * len(truth) + truth
        right, links, matches = (
            np.float64(pairs_sharing(labels, run.records, run.links_within))
            for labels in (both, entities.labels, truth)
        )
        kept = run.pairs.take(np.flatnonzero(truth[run.pairs.left] == truth[run.pairs.right]))
        with np.errstate(invalid="ignore"):
            recall = entities.together(kept.left, kept.right).sum() / np.float64(len(kept))
            return {"precision": right / links, "recall": recall, "recall_overall": right / matches}

    def wrong_decisions(self, random, share=0.05):
        """False matches that spoil about a `share` of the links. Half were never scored."""
        run, count = self.run, max(round(share * self.frame.together.sum() / 2), 2)
        kept = pair_keys(run.pairs.left, run.pairs.right)
        left, right = random.integers(len(self.truth), size=(2, 20 * count))
        low, high = no_partners(run, left).T
        any_two = pair_keys(left, right)[(right < low) | (right >= high)]
        false = (random.permutation(keys[self.says(keys) == 0]) for keys in (kept, any_two))
        # In a file of large entities, each false match brings many false links.
        most = max(
            round(count / max(np.mean(partner_counts(run, self.baseline.labels)), 1) ** 2), 1
        )
        keys = np.unique(np.concatenate([keys[:most] for keys in false]))
        return keys, np.full(len(keys), MATCH)

    def first_wave(self, size):
        moves = Moves.between(self.run, self.baseline, self.baseline)
        return plan_wave(self.frame, moves.unplaced(NO_PAIRS, Known.none()), size)

    def further_wave(self, sample, result, size):
        moves = Moves.between(self.run, self.judged(sample).entities, result)
        unplaced = moves.unplaced(sample.design.listed, self.known(sample))
        return plan_wave(self.frame, unplaced, size, sample)

    def reviewed(self, wave, random, slip=0.0, earlier=None):
        """With the second opinions and adjudications of the plan. Every reviewer slips alike."""
        design = wave.drawn(1 if earlier is None else 2, random)
        keys, old = design.keys(self.run.pairs), 0 if earlier is None else earlier.size
        one, two, three = self._three_verdicts(keys, random, slip)
        checked = Sample(design, said_once(one)).to_check(random.random(len(keys)))
        said = _as_planned(one, two, three, checked)
        if earlier is not None:
            was = earlier.opinions
            for verdicts, given in zip(said, (was.first, was.second, was.ruling), strict=True):
                verdicts[:old] = given
        return Sample(design, Opinions(*said))

    @cached_property
    def judged(self):
        return lru_cache(1)(partial(Baseline.of, self.run, self.run.suggested, self.before))

    def known(self, sample):
        return Known(sample.design.keys(self.run.pairs), sample.opinions.final)

    def result(self, known, later=None):
        """The entities once the evidence's verdicts stand, and any `later` decisions."""
        verdicts = self.before if later is None else overruled(self.before, *later)
        keys, first = np.unique(known.keys, return_index=True)
        return self.run.entities(
            self.run.suggested, overruled(verdicts, keys, known.verdicts[first])
        )

    def assess(self, sample, result):
        figures = Figures(self.run.pairs.weight, sample.evidence, NOTHING_LOST)
        evidence = ResultEvidence(self.run, figures, self.known(sample), sample=sample)
        return evidence.assess(result, self.judged(sample), result)

    def searches(self, count, size, rankings, slip=0.0):
        """Finished searches. `rankings` gives the candidates of any records."""
        randoms = [np.random.default_rng(seed) for seed in range(count)]
        draws = [pick_records(self.run, self.baseline, size, random) for random in randoms]
        ranked = rankings(np.unique(np.concatenate([picks for _, picks in draws])))
        for (strata, picks), random in zip(draws, randoms, strict=True):
            found = SearchCandidates.of(
                self.run, self.baseline, picks, map(ranked.get, picks.tolist())
            )
            one, two, three = self._three_verdicts(found.keys(picks), random, slip)
            one = np.where(found.due(one == MATCH), one, UNDECIDED)
            stratum = strata.of_row[picks]
            search = ClericalSearch(self.run, picks, stratum, strata.sizes, found, said_once(one))
            checked = search.to_check(random.random(len(one)))
            yield replace(search, opinions=Opinions(*_as_planned(one, two, three, checked)))

    def _three_verdicts(self, keys, random, slip):
        _, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        return [self.says(keys, random, slip)[first][pair] for _ in range(3)]

    def assess_search(self, search):
        """The result once the search's verdicts stand, and its figures."""
        given = search.opinions.first != UNDECIDED
        known = Known(search.keys[given], search.opinions.final[given])
        result, run = self.result(known), self.run
        figures = Figures(run.pairs.weight, ModelEvidence(run.probability), NOTHING_LOST)
        evidence = ResultEvidence(run, replace(figures, partners=search.partners), known)
        return result, evidence.assess(result, Baseline(result), self.baseline)


class Rankings:
    """Candidates for many searches. The model is not asked if the text finds all matches first."""

    def __init__(self, run, truth):
        self._run, self._truth, self._known = run, truth, {}

    def __call__(self, records):
        run, truth = self._run, self._truth
        new = np.setdiff1d(records, list(self._known)).astype(np.int64)
        resemblance, partners = Resemblance(run.records), partner_counts(run, truth)
        for part in np.array_split(new, len(new) // 1000 + 1) if len(new) else ():
            nearest = resemblance.nearest(
                resemblance.texts.take(part), no_partners(run, part), DEPTH
            )
            for record, near in zip(part.tolist(), nearest, strict=True):
                front = near[: partners[record]]
                found = len(front) == partners[record] and (truth[front] == truth[record]).all()
                self._known[record] = in_turn(
                    near, NO_PAIRS if found else heaviest(run, np.array([record]))[0]
                )
        return self._known
