"""What each comparison has to tell: entropy, expected evidence and value frequency."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints
from cutline.engine.estimation.parameters import shares
from cutline.engine.model.frequency import square_root_bits
from cutline.engine.scoring.weigh import base_bits
from cutline.errors import InputError
from cutline.records.fields import Key
from cutline.runs.run import Run
from cutline.spec.levels import Comparison
from cutline.workshop.bayes import Bayes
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
        bits = expected_evidence(*shares(run.model, comparison.name))
        if run.can_score and comparison.subject in comparison.fields:
            column = run.scorer.values.column(Key(field=comparison.subject))
            missing = float(np.mean(column.codes < 0))
            counts = column.counts
            found.append(FieldEvidence(comparison, bits, entropy(counts), len(counts), missing))
        else:
            found.append(FieldEvidence(comparison, bits))
    return found


def pair_evidence(run: Run, left: int, right: int) -> Bayes:
    """All that is known of one pair, with its frequency adjustments and every other term."""
    terms = [] if left == right else run.explain(left, right)
    if not terms:
        raise InputError("These two records cannot be weighed as a pair. Choose another.")
    gammas = {t.comparison: t.gamma for t in terms if t.comparison and t.gamma is not None}
    bits = sum(term.bits for term in terms) - base_bits(run.model)
    return Bayes.of_pattern(run.model, gammas).with_weight(bits)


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
