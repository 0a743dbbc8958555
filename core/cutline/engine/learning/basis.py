"""The ways in which verdicts may change a model, each scaled by how much change is plausible.

A learned weight is the unsupervised one plus features × coefficients, and every coefficient has
the same normal prior about zero. A comparison's levels move together: all in proportion to their
weights, or by steps between neighbours. So a verdict on one level informs the others.
"""

from itertools import combinations

import numpy as np

from cutline.arrays import Floats
from cutline.engine.model.learned import Joint, Learned
from cutline.engine.model.model import Model
from cutline.engine.scoring.learned import Unsupervised

SHIFT = 1.0
SCALE = 0.1
"""For a term that the model has, per bit of it."""
STEPS = 1.0
"""For all the steps from a comparison's lowest level to its highest."""
SLOPE = 1.5
"""For a further comparison's rise from its lowest level to its highest."""
FINE_WAVES = 4
MISSING = 0.4
JOINT = 0.5
JOINED = 6
"""So many of the strongest comparisons get a term for each two of them."""
LEAST_FACTOR = 0.05
"""A term may shrink to this share of itself, and never change its sign."""


class Basis:
    """Features are centred on `typical` pairs, so that the shift alone moves the threshold."""

    def __init__(self, model: Model, blank: Learned, typical: Unsupervised) -> None:
        self._blank = blank
        weights = {c.name: _weights(model, c.name) for c in model.spec.comparisons}
        self._levels = {name: _by_level(SCALE * bits) for name, bits in weights.items()}
        for comparison in blank.comparisons:
            rise = SLOPE * np.linspace(0, 1, len(comparison.levels))
            self._levels[comparison.name] = _by_level(rise, centred=True)
        strongest = sorted(weights, key=lambda name: (-weights[name].max(), name))[:JOINED]
        self._agreement = {
            name: np.append(weights[name].clip(0) / weights[name].max(), 0.0)
            for name in strongest
            if weights[name].max() > 1
        }
        self._joints = list(combinations(self._agreement, 2))
        self._frequency = list(typical.frequency)
        self._centre: Floats | float = 0.0
        centre = self.features(typical).sum(axis=0) / max(len(typical.weight), 1)
        self._centre = np.append(0.0, centre[1:])
        self.least = np.full(len(centre), -np.inf)
        """The lowest that each coefficient may be."""
        self.least[1 : len(self._frequency) + 2] = (LEAST_FACTOR - 1) / SCALE

    def features(self, pairs: Unsupervised) -> Floats:
        agreement = {name: share[pairs.gammas[name]] for name, share in self._agreement.items()}
        columns = [
            np.full(len(pairs.weight), SHIFT),
            SCALE * pairs.lookalikes,
            *(SCALE * pairs.frequency[name] for name in self._frequency),
            *(JOINT * agreement[first] * agreement[second] for first, second in self._joints),
            *(table[pairs.gammas[name]] for name, table in self._levels.items()),
        ]
        return np.asarray(np.column_stack(columns) - self._centre)

    def learned(self, coefficients: Floats) -> Learned:
        """The same change to every weight, as tables."""
        sizes = [1, 1, len(self._frequency), len(self._joints)]
        sizes += [table.shape[1] for table in self._levels.values()]
        shift, alike, frequency, joints, *levels = np.split(coefficients, np.cumsum(sizes)[:-1])
        tables = zip(self._levels.items(), levels, strict=True)
        terms = {
            "shift": float(SHIFT * shift[0] - np.sum(self._centre * coefficients)),
            "lookalikes": float(1 + SCALE * alike[0]),
            "frequency": dict(zip(self._frequency, (1 + SCALE * frequency).tolist(), strict=True)),
            "joints": tuple(map(self._joint, self._joints, joints)),
            "levels": {name: tuple((table @ part).tolist()) for (name, table), part in tables},
        }
        return self._blank.model_copy(update=terms)

    def _joint(self, names: tuple[str, str], coefficient: float) -> Joint:
        bits = JOINT * coefficient * np.outer(*(self._agreement[name][:-1] for name in names))
        return Joint(first=names[0], second=names[1], bits=bits.tolist())


def _weights(model: Model, name: str) -> Floats:
    return np.array([fit.weight for fit in model.levels[name]])


def _by_level(trend: Floats, centred: bool = False) -> Floats:
    """A comparison's features, with a row for each gamma and a last one for a missing value."""
    size = len(trend)
    # A random walk over the levels is a sum of waves, of which the fast ones are faint.
    waves = np.arange(1, min(size, FINE_WAVES + 1) if centred else size)
    places = (np.arange(size) + 0.5) / size
    steps = STEPS * np.sqrt(2) * np.cos(np.pi * np.outer(places, waves)) / (np.pi * waves)
    present = np.column_stack([trend - centred * trend.mean(), steps])
    table = np.pad(present, (0, 1))
    table[-1, -1] = MISSING
    return table
