"""What each comparison has to tell: entropy, expected evidence and value frequency."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints
from cutline.compare.levels import Comparison
from cutline.model.frequency import square_root_bits
from cutline.records.fields import Key
from cutline.runs.run import Run
from cutline.workshop.information import entropy, expected_evidence

_POINTS = 300


@dataclass(frozen=True)
class FieldEvidence:
    """The figures about values are None when the run has no field values."""

    comparison: Comparison
    evidence: float
    """Σ m·log2(m/u). It already reflects the entropy, so the two are never multiplied."""
    entropy: float | None = None
    distinct: int | None = None
    missing: float | None = None


@dataclass(frozen=True, eq=False)
class FrequencyCurve:
    """What agreeing exactly on a value adds under each mode, from the commonest to the rarest."""

    values: pa.Array
    """One example of each count."""
    counts: Ints
    full: Floats
    sqrt: Floats


def field_evidence(run: Run) -> list[FieldEvidence]:
    found = []
    for comparison in run.model.spec.comparisons:
        fits = run.model.levels[comparison.name]
        m, u = np.array([(fit.m.value, fit.u.value) for fit in fits]).T
        bits = expected_evidence(m, u)
        if run.can_score and comparison.subject in comparison.fields:
            column = run.scorer.values.column(Key(field=comparison.subject))
            missing = float(np.mean(column.codes < 0))
            counts = column.counts
            found.append(FieldEvidence(comparison, bits, entropy(counts), len(counts), missing))
        else:
            found.append(FieldEvidence(comparison, bits))
    return found


def frequency_curve(run: Run, comparison: Comparison) -> FrequencyCurve:
    column = run.scorer.values.column(Key(field=comparison.subject))
    counts, size = column.counts, float(column.counts.sum())
    examples = np.unique(counts, return_index=True)[1][::-1]
    if len(examples) > _POINTS:
        examples = examples[np.linspace(0, len(examples) - 1, _POINTS).astype(int)]
    u = max((counts * (counts - 1.0)).sum(), 1.0) / max(size * (size - 1), 1.0)
    return FrequencyCurve(
        values=column.text.take(examples),
        counts=counts[examples],
        full=np.log2(u * size / counts[examples]),
        sqrt=square_root_bits(counts)[examples],
    )
