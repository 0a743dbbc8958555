"""The terms that verdicts add to a weight, and the bound that lets the sieve allow for them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.model.frequency import Adjustment
from cutline.engine.model.learned import Learned
from cutline.engine.model.model import Correction, LevelFit, Model, Parameter

LEARNED = " (learned)"
"""Ends the name of each learned term."""


@dataclass(frozen=True, eq=False)
class Unsupervised:
    """Some pairs' own weights before learning, and the parts that learned terms depend on."""

    weight: Floats
    gammas: Mapping[str, Ints]
    frequency: Mapping[str, Floats]
    """The adjustment of each comparison that has one."""
    lookalikes: Floats

    def take(self, rows: Ints) -> "Unsupervised":
        return Unsupervised(
            self.weight[rows],
            {name: column[rows] for name, column in self.gammas.items()},
            {name: column[rows] for name, column in self.frequency.items()},
            self.lookalikes[rows],
        )

    def changes(self, learned: Learned) -> Iterator[tuple[str, Floats]]:
        """Each learned term, after what it is about. Several may be about one thing."""
        yield "prior", np.full(len(self.weight), learned.shift)
        subjects = {comparison.name: comparison.subject for comparison in learned.comparisons}
        for name, bits in learned.levels.items():
            # Levels that come from elsewhere lack the further comparisons.
            yield subjects.get(name, name), np.array(bits)[self.gammas.get(name, -1)]
        for name, factor in learned.frequency.items():
            yield name, (factor - 1) * self.frequency.get(name, 0 * self.weight)
        for joint in learned.joints:
            cells = np.pad(joint.bits, (0, 1))
            yield "agreeing together", cells[self.gammas[joint.first], self.gammas[joint.second]]
        yield "look-alikes", (learned.lookalikes - 1) * self.lookalikes

    def terms(self, learned: Learned) -> dict[str, Floats]:
        terms: dict[str, Floats] = {}
        for subject, bits in self.changes(learned):
            name = subject + LEARNED
            terms[name] = terms.get(name, np.zeros(len(self.weight))) + bits
        return terms

    def weights(self, learned: Learned) -> Floats:
        return sum((bits for _, bits in self.changes(learned)), self.weight)


def upper_bound(
    model: Model, learned: Learned, adjustments: Sequence[Adjustment]
) -> tuple[Model, list[Adjustment], float]:
    """An ordinary model, its adjustments and a constant that give the learned weight of any pair,
    but for the look-alikes' term. That is never positive."""
    levels, lift = {}, learned.shift
    for comparison in model.scored_spec.comparisons:
        name, size = comparison.name, len(comparison.levels)
        *changes, missing = learned.levels.get(name, (0.0,) * (size + 1))
        before = [fit.weight for fit in model.levels.get(name, ())] or 0.0
        levels[name] = tuple(map(_weighing, np.add(before, changes) - missing))
        lift += missing
    factor = {each.name: 1.0 for each in model.spec.comparisons} | learned.frequency
    corrections = [
        c.model_copy(update={"absorbed": np.divide(c.absorbed, factor[c.second]).tolist()})
        for c in model.corrections
    ]
    corrections += [Correction(**joint.model_dump()) for joint in learned.joints]
    bound = Model(
        spec=model.scored_spec, prior=model.prior, levels=levels, corrections=tuple(corrections)
    )
    return bound, [replace(a, bits=a.bits * factor[a.comparison]) for a in adjustments], lift


def _weighing(bits: float) -> LevelFit:
    return LevelFit(m=Parameter(value=2 ** min(bits, 0)), u=Parameter(value=2 ** min(-bits, 0)))
