"""Weights from a column of weights, probabilities or other scores.

A probability p becomes log2(p / (1 - p)) bits, which keeps the order of the pairs.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats
from cutline.engine.model.doubts import ModelDoubt
from cutline.engine.model.model import Model, Parameter
from cutline.engine.scoring.pairs import probability
from cutline.errors import Setting
from cutline.interop.readers.cells import numbers_in, refuse_rows
from cutline.interop.readers.columns import Scale
from cutline.records.headers import counted, find_column
from cutline.records.reading import Mark, Reading
from cutline.spec.spec import Spec

CERTAIN = 20.0
"""The least weight of a pair that is said to be certain: odds of a million to one."""

_UNCALIBRATED = ModelDoubt(code="uncalibrated")


@dataclass(frozen=True, eq=False)
class Scores:
    """Each row's weight, and a model that says no more than how to read it."""

    weight: Floats
    model: Model
    notes: tuple[str, ...]


def read_scores(reading: Reading, column: str, scale: Scale, decimal: Mark | None) -> Scores:
    values = numbers_in(reading, column, decimal)
    refuse_rows(reading, column, np.isnan(values), "Give every pair a number, or remove the row.")
    outside = (values < 0) | (values > 1)
    notes, model = [], Model(spec=Spec(), doubts=(_UNCALIBRATED,) if scale == "score" else ())
    if scale == "probability" or (scale == "score" and not outside.any()):
        refuse_rows(
            reading,
            column,
            outside,
            "A probability is between 0 and 1. Correct it, or read the column as a weight.",
            Setting("scale", "weight"),
        )
        values = _bits(values)
        notes.append(f"Read “{column}” as a probability: 0.5 is 0 bits, and 0.9 is 3.2 bits.")
    elif scale == "score":
        notes.append(f"Read “{column}” as a weight: thresholds are in its own units.")
    elif (prior := _prior_left_out(reading, values, decimal)) is not None:
        model = Model(spec=Spec(weight_includes_prior=False), prior=prior)
    if (infinite := np.isinf(values)).any():
        finite = values[~infinite]
        low, high = finite.min(initial=1 - CERTAIN) - 1, finite.max(initial=CERTAIN - 1) + 1
        values = np.clip(values, low, high)
        notes.append(
            f"Gave {counted(int(infinite.sum()), 'pair')} said to be certain a weight just beyond "
            f"all others: {high:.1f} bits for a match and {low:.1f} for a non-match."
        )
    return Scores(values, model, tuple(notes))


def _bits(chance: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        bits: Floats = np.log2(chance / (1 - chance))
    return bits


def _prior_left_out(reading: Reading, weight: Floats, decimal: Mark | None) -> Parameter | None:
    """The prior, when a probability beside each weight differs from it by a constant."""
    column = find_column(reading.table.column_names, "match_probability")
    if column is None:
        return None
    bits = _bits(numbers_in(reading, column, decimal))
    precise = np.abs(bits) < CERTAIN
    gaps = bits[precise] - weight[precise]
    if len(gaps) < 2 or not np.ptp(gaps) < 1e-3 or not 0.01 < abs(gaps[0]) < 50:
        return None
    return Parameter(value=float(f"{np.median(probability(gaps)):.9g}"), origin="fixed")
