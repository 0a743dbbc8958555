"""Apply the merging rules to every comparison of a run, and report on each level.

A level's stream weight is log2(m/u) with both counted among the run's own candidates. It collapses
on a blocking field, because there the non-matches were chosen for agreeing.
"""

from dataclasses import dataclass
from functools import partial
from math import log2

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.document import Document
from cutline.engine.blocking.candidates import Candidates
from cutline.engine.compare.comparer import Comparer
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.records.fields import Key
from cutline.records.headers import counted
from cutline.records.values import Values
from cutline.runs.run import Run
from cutline.spec.edits import with_comparison
from cutline.spec.implication import implies
from cutline.spec.levels import METRICS, Comparison
from cutline.spec.spec import Spec
from cutline.workshop.merging import Criteria, MergeTest, merge_levels, pattern_bits
from cutline.workshop.sampling import some_rows

PAIR_CAP = 500_000


class LevelReport(Document):
    """One level of the present model. The missing level has no m or u, and never merges."""

    comparison: str
    level: str
    pairs: int
    m: float | None = None
    u: float | None = None
    weight: float = 0.0
    stream_weight: float | None = None
    against_next: MergeTest | None = None


@dataclass(frozen=True)
class Simplified:
    """The whole proposed spec, which needs re-estimation, and the evidence for it."""

    spec: Spec
    criteria: Criteria
    candidates: int
    sampled: int
    expected_matches: float
    levels: tuple[LevelReport, ...]
    merges: int
    pattern_bits_before: int
    pattern_bits_after: int
    warnings: tuple[str, ...]

    def summary(self) -> str:
        sampled = f" ({self.sampled:,} compared)" if self.sampled < self.candidates else ""
        return (
            f"{counted(self.merges, 'merge')} on {self.candidates:,} candidates{sampled} and "
            f"{self.expected_matches:,.0f} expected matches. A pattern packs into "
            f"{self.pattern_bits_before} bits before and {self.pattern_bits_after} after."
        )


def simplify(
    run: Run,
    criteria: Criteria,
    max_pairs: int = PAIR_CAP,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Simplified:
    """At most `max_pairs` candidates are compared, and their counts scaled up to the run's."""
    if max_pairs < 1 or seed < 0:
        raise InputError("The cap on pairs must be at least 1, and the seed at least 0.")
    model, candidates = run.model, run.scored.candidates
    matches = float(run.probability.sum(dtype=np.float64))
    if matches < 1 or candidates - matches < 1:
        raise InputError(
            "The test needs both matches and non-matches among the candidates, and this run "
            f"expects {matches:,.1f} matches in {candidates:,}. Link more records, or block less."
        )
    progress("Comparing candidates", 0.0)
    values = Values(run.records, model.spec.fields)
    gammas, chances = _candidates(run, values, max_pairs, np.random.default_rng(seed), threads)
    implied = partial(implies, readable=partial(_readable, values)) if run.can_score else implies

    spec, comparisons, levels, warnings = run.spec, [], [], []
    for done, comparison in enumerate(model.spec.comparisons):
        progress("Testing levels", done / len(model.spec.comparisons))
        name, fits = comparison.name, model.levels[comparison.name][::-1]
        merged = merge_levels(
            comparison,
            fits,
            matches,
            candidates - matches,
            criteria,
            partial(implied, subject=comparison.subject),
        )
        comparisons.append(merged.comparison)
        if merged.comparison != comparison:
            spec = with_comparison(spec, merged.comparison)
        warnings += [f"{name}: {test.note}" for test in merged.tests if test.note]
        pairs, stream = _stream(comparison, gammas[name], chances)
        pairs = np.rint(pairs * candidates / max(len(chances), 1))
        tests = (*merged.tests, None)
        levels += [
            LevelReport(
                comparison=name,
                level=level.title,
                pairs=pairs[n],
                m=fit.m.value,
                u=fit.u.value,
                weight=fit.weight,
                stream_weight=stream[n],
                against_next=tests[n],
            )
            for n, (level, fit) in enumerate(zip(comparison.levels, fits, strict=True))
        ]
        levels.append(LevelReport(comparison=name, level="missing", pairs=pairs[-1]))
    before = model.spec.comparisons
    return Simplified(
        spec=spec,
        criteria=criteria,
        candidates=candidates,
        sampled=len(chances),
        expected_matches=matches,
        levels=tuple(levels),
        merges=sum(len(c.levels) for c in before) - sum(len(c.levels) for c in comparisons),
        pattern_bits_before=pattern_bits(before),
        pattern_bits_after=pattern_bits(comparisons),
        warnings=tuple(warnings),
    )


def _candidates(
    run: Run, values: Values, size: int, rng: np.random.Generator, threads: int | None
) -> tuple[dict[str, Ints], Floats]:
    """The levels and match probabilities of a sample. A pair below the floor is no match."""
    spec = run.model.spec
    if run.scored.imported:
        rows = some_rows(len(run.pairs), size, rng)
        gammas, missing = run.pairs.take(rows).gammas, np.full(len(rows), -1, np.int8)
        return {name: gammas.get(name, missing) for name in run.model.levels}, run.probability[rows]
    left, right = Candidates(values, spec.blocking, spec.within_sources, threads).sample(size, rng)
    comparer, rows = Comparer(values, spec.comparisons, threads), run.rows_of(left, right)
    return comparer.by_name(comparer.gammas(left, right)), np.where(
        rows < 0, 0, run.probability[rows]
    )


def _stream(
    comparison: Comparison, gammas: Ints, chances: Floats
) -> tuple[Floats, list[float | None]]:
    """Pairs and stream weight by level, the strongest first. The pairs end with the missing."""
    size = len(comparison.levels) + 1
    pairs = np.bincount(gammas + 1, minlength=size)[::-1].astype(float)
    # Half a pair on each side keeps a level that holds only matches finite.
    matches = np.bincount(gammas + 1, chances, size)[:0:-1]
    m, u = (side / side.sum() for side in (matches + 0.5, pairs[:-1] - matches + 0.5))
    return pairs, [log2(m[n] / u[n]) if pairs[n] else None for n in range(size - 1)]


def _readable(values: Values, source: Key, key: Key, metric: str) -> bool:
    column = values.column(key)
    if ((values.column(source).codes >= 0) & (column.codes < 0)).any():
        return False
    if METRICS[metric].reads not in ("number", "point"):
        return True
    return column.numbers is not None and not np.isnan(column.numbers).any()
