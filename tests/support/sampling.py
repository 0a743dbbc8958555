"""Samples of pairs whose truth is known, with reviewers simulated from that truth."""

from dataclasses import dataclass

import numpy as np

from cutline.engine.scoring.pairs import probability
from cutline.quality.design import Frame, plan_wave
from cutline.quality.evidence import TruthEvidence
from cutline.quality.figures import Figures
from cutline.quality.moves import Unplaced
from cutline.quality.opinions import Opinions
from cutline.quality.sample import Sample
from cutline.quality.tally import Tally
from cutline.review.log import UNSURE
from cutline.review.state import UNDECIDED

NOTHING_LOST = Tally.exact(np.zeros(1), np.zeros(1))
RATES = ("precision", "recall", "f1", "mcc")


def said_once(verdicts):
    none = np.full(len(verdicts), UNDECIDED)
    return Opinions(np.asarray(verdicts), none, none)


def frame_at(weight):
    """Of pairs that share no record, so that each accepted pair is an entity."""
    chance, none = probability(weight), np.zeros(len(weight), np.int16)
    return Frame(weight, chance, weight >= 0, chance, none > 0, none)


@dataclass(frozen=True, eq=False)
class Population:
    """Kept pairs in rising order of weight."""

    frame: Frame
    is_match: np.ndarray

    @classmethod
    def invented(cls, size, seed=0, shift=0.0, noise=0.0):
        """Weights that are calibrated, until `shift` and `noise` spoil them."""
        random = np.random.default_rng(seed)
        bits = np.where(
            random.random(size) < 0.25,
            random.normal(12, 9, size),
            random.exponential(2.5, size) - 10,
        )
        is_match = random.random(size) < probability(bits)
        weight = bits + shift + random.normal(0, noise, size)
        order = np.argsort(weight)
        weight = weight[order]
        return cls(frame_at(weight), is_match[order])

    def truth(self):
        known = np.ones(len(self.is_match), bool)
        return Figures(self.frame.weight, TruthEvidence(known, self.is_match), NOTHING_LOST)

    def figures(self, sample):
        return Figures(self.frame.weight, sample.evidence, NOTHING_LOST)

    def wave(self, size, earlier=None):
        return plan_wave(self.frame, Unplaced.none(), size, earlier)

    def review(self, wave, random, finished=1.0, hesitant=0.0):
        """A `hesitant` reviewer skips, or is unsure of, that share of the model's mistakes."""
        design = wave.drawn(1 + len(np.unique(wave.design.waves)), random)
        rows = design.rows
        verdicts = self.is_match[rows].astype(np.int64)
        hard = self.is_match[rows] != (self.frame.probability[rows] >= 0.5)
        doubts = np.flatnonzero(hard & (random.random(len(rows)) < hesitant))
        verdicts[doubts] = random.choice([UNSURE, UNDECIDED], len(doubts))
        verdicts[round(finished * len(rows)) :] = UNDECIDED
        return Sample(design, said_once(verdicts))

    def samples(self, count, size, further=0, **reviewer):
        """`count` samples of `size` pairs, each with a `further` wave if one is asked for."""
        first = self.wave(size)
        for seed in range(count):
            random = np.random.default_rng(seed)
            sample = self.review(first, random, **reviewer)
            if further:
                sample = self.review(self.wave(further, sample), random)
            yield sample

    def coverage(self, samples, thresholds):
        """How often the intervals hold the truth, and their mean half-width: [rate, threshold]."""
        thresholds = np.array(thresholds, float)
        rates = vars(self.truth().curve_at(thresholds).rates)
        true = np.array([rates[name].estimate for name in RATES])
        covered, widths = [], []
        for sample in samples:
            rates = vars(self.figures(sample).curve_at(thresholds).rates)
            low, high = np.array([(rates[n].low, rates[n].high) for n in RATES]).swapaxes(0, 1)
            covered.append(((low - 1e-9 <= true) & (true <= high + 1e-9)) | np.isnan(true))
            widths.append((high - low) / 2)
        return np.mean(covered, axis=0), np.mean(widths, axis=0)
