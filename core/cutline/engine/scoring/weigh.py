"""A model and its frequency adjustments, packed for weighing pairs whose levels are known."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints
from cutline.engine.model.frequency import Adjustment
from cutline.engine.model.model import Model
from cutline.engine.scoring.learned import Unsupervised, upper_bound
from cutline.engine.scoring.terms import Rarity, Tables, weigh_pairs
from cutline.records.codes import side_by_side, translate
from cutline.records.columns import intern

Gammas = Mapping[str, Ints]
LOOKALIKES = "look-alikes"
_CACHED = 1 << 12
"""The bits of so few values fit in the cache as they are."""


def base_bits(model: Model) -> float:
    return model.prior_bits if model.spec.weight_includes_prior else 0.0


class Weigher:
    """With no `adjustments`, weights follow from the levels alone."""

    def __init__(self, model: Model, adjustments: Sequence[Adjustment] = ()) -> None:
        self.model, self.adjustments = model, adjustments
        self.names = [comparison.name for comparison in model.spec.comparisons]
        self._shape = len(self.names), max(map(len, model.levels.values()), default=1)

    def with_model(self, model: Model) -> "Weigher":
        """For other values of the same levels, with the same frequency adjustments."""
        weigher = Weigher(model, self.adjustments)
        weigher.rarity = self.rarity
        return weigher

    def for_rows(self, left: Ints, right: Ints, gammas: Gammas) -> "Weigher":
        """For weighing the same pairs again and again. Their adjustments are looked up now, and
        each pair's row then stands for both of its records."""
        size, count = len(left), len(self.names)
        terms, bare = np.empty((size, len(self.term_names))), self.with_model(self.model)
        bare.tables = self.tables._replace(bits=np.zeros(self._shape))
        bare._weigh(left, right, gammas, terms)
        slots = np.zeros_like(self.rarity.slots)
        slots[..., 1] = np.arange(count)[:, None]
        codes = np.arange(0, size * count, count, dtype=np.uint32)[:, None]
        weigher = Weigher(self.model, self.adjustments)
        weigher.rarity = Rarity(slots, codes, terms[:, :count].ravel())
        return weigher

    @cached_property
    def tables(self) -> Tables:
        model, classes = self.model, self.model.alike_classes
        bits, alike = np.full(self._shape, -np.inf), np.zeros((len(classes), *self._shape))
        for c, name in enumerate(self.names):
            fits = model.levels[name]
            bits[c, : len(fits)] = [fit.weight for fit in fits]
            for k, lookalikes in enumerate(classes):
                m = [fit.m.value for fit in fits]
                alike[k, c, : len(fits)] = np.log2(np.divide(lookalikes.levels[name], m))
        corrected = np.zeros((len(model.corrections), 2), np.int64)
        corrections = np.zeros((len(corrected), self._shape[1], self._shape[1], 3))
        for k, each in enumerate(model.corrections):
            corrected[k] = self.names.index(each.first), self.names.index(each.second)
            cells = corrections[k, : len(each.bits), : len(each.bits[0])]
            cells[..., 0], cells[..., 1] = each.bits, each.absorbed or 0.0
            cells[..., 2] = each.among_matches or 0.0
        base = base_bits(model)
        alike_base = np.log2([each.share for each in classes]) - base
        return Tables(base, bits, corrected, corrections, alike_base, alike)

    @cached_property
    def rarity(self) -> Rarity:
        slots, gains = np.full((*self._shape, 4), -1, np.int64), [np.zeros(0)]
        columns: dict[int, list[Adjustment]] = {}
        for each in self.adjustments:
            columns.setdefault(id(each.codes), []).append(each)
        codes = []
        for column, own in enumerate(columns.values()):
            for each in own if own[1:] else [_by_bits(own[0])]:
                slot = column, sum(map(len, gains)), each.averaged, len(each.bits)
                slots[self.names.index(each.comparison), each.gamma] = slot
                gains += [np.array([np.inf]), each.bits]
            codes.append(each.codes)
        return Rarity(slots, side_by_side(codes), np.concatenate(gains))

    def gains(self, c: int) -> dict[int, Floats]:
        """For each adjusted gamma of a comparison, the bits of `rarity.codes` from 1 on."""
        return {
            gamma: self.rarity.gains[place + 1 : place + 1 + size]
            for gamma, (column, place, _, size) in enumerate(self.rarity.slots[c])
            if column >= 0
        }

    @property
    def term_names(self) -> list[str]:
        corrections = (f"{each.first} × {each.second}" for each in self.model.corrections)
        return [*self.names, *corrections, LOOKALIKES]

    @cached_property
    def bound(self) -> tuple["Weigher", float]:
        """For the sieve, which knows no learned term: no pair weighs more than by this weigher,
        plus these bits."""
        if self.model.learned is None:
            return self, 0.0
        model, adjustments, lift = upper_bound(self.model, self.model.learned, self.adjustments)
        return Weigher(model, adjustments), lift

    def weights(self, left: Ints, right: Ints, gammas: Gammas) -> Floats:
        if self.model.learned is not None:
            return self.unsupervised(left, right, gammas).weights(self.model.learned)
        return self._weigh(left, right, gammas, np.empty((1, len(self.term_names))))

    def terms(self, left: Ints, right: Ints, gammas: Gammas) -> dict[str, Floats]:
        """The bits of each comparison, of each correction, of the look-alikes, and as learned."""
        terms, learned = self._terms(left, right, gammas)[1], self.model.learned
        return terms | (self.unsupervised(left, right, gammas).terms(learned) if learned else {})

    def unsupervised(self, left: Ints, right: Ints, gammas: Gammas) -> Unsupervised:
        weight, terms = self._terms(left, right, gammas)
        frequency = {}
        for name in dict.fromkeys(each.comparison for each in self.adjustments):
            plain = np.append(self.tables.bits[self.names.index(name)], 0.0)
            frequency[name] = terms[name] - plain[gammas[name]]
        return Unsupervised(weight, gammas, frequency, terms[LOOKALIKES].copy())

    def _terms(self, left: Ints, right: Ints, gammas: Gammas) -> tuple[Floats, dict[str, Floats]]:
        terms = np.empty((len(left), len(self.term_names)))
        weight = self._weigh(left, right, gammas, terms)
        return weight, dict(zip(self.term_names, terms.T, strict=True))

    def _weigh(self, left: Ints, right: Ints, gammas: Gammas, terms: Floats) -> Floats:
        levels, weights = np.empty((len(left), len(self.names)), np.int8), np.empty(len(left))
        for c, name in enumerate(self.names):
            levels[:, c] = gammas[name]
        sides = np.array(left, np.int32), np.array(right, np.int32)
        weigh_pairs(self.tables, self.rarity, *sides, levels, terms, weights)
        return weights


def _by_bits(adjustment: Adjustment) -> Adjustment:
    """With one code for all values of equal bits. Millions of values then fit in the cache."""
    if len(adjustment.bits) < _CACHED:
        return adjustment
    classes = intern(pa.array(np.asarray(adjustment.bits, np.float64).view(np.int64)))
    codes = translate(adjustment.codes, classes.codes)
    return replace(adjustment, codes=codes, bits=np.asarray(classes.text).view(np.float64))


def weigh_gammas(model: Model, gammas: Gammas) -> Floats:
    """Weights from levels alone, with no frequency adjustment."""
    unused = np.zeros(len(next(iter(gammas.values()))), np.int32)
    return Weigher(model).weights(unused, unused, gammas)
