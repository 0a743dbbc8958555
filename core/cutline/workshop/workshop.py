"""Studying and improving a project's model. Only `adopt` and `re_estimate` change it."""

from typing import Literal

import numpy as np

from cutline.arrays import Ints
from cutline.engine.blocking.blocks import cost, find_blocks
from cutline.engine.model.model import Model
from cutline.errors import InputError, Refused
from cutline.progress import Progress, silent
from cutline.quality.quality import Quality
from cutline.quality.truth import EntityTruth
from cutline.records.values import Values
from cutline.runs.linking import link_records, reweigh_run
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.spec.blocking import BlockingRule
from cutline.spec.edits import fixed_values
from cutline.spec.spec import Spec
from cutline.threads import in_order
from cutline.workshop.contrast import Contrast, Trial, contrast, start_trial
from cutline.workshop.evidence import FieldEvidence, field_evidence
from cutline.workshop.independence import Independence, check_independence
from cutline.workshop.merging import Criteria
from cutline.workshop.patterns import Patterns, find_patterns
from cutline.workshop.placing import PlacedLevels, place_levels
from cutline.workshop.simplifying import PAIR_CAP, Simplified, simplify

Labels = Literal["none", "truth"]

FEWEST_LABELS = 20
_MOST_LABELS = 1_000_000


class Workshop:
    """Everything here is about the current run."""

    def __init__(self, runs: Runs, quality: Quality) -> None:
        self._runs, self._quality = runs, quality

    def evidence(self) -> list[FieldEvidence]:
        return field_evidence(self._modelled())

    def patterns(self) -> Patterns:
        return find_patterns(self._quality.run.pairs)

    def blocking(self) -> dict[BlockingRule, int]:
        """The pairs that each rule in use gives by itself."""
        run = self._comparable()
        spec = run.model.spec
        values = Values(run.records, spec.fields)
        values.prepare(key for rule in spec.blocking for key in rule.keys + rule.others)
        costs = in_order(lambda rule: cost(values, rule, spec.within_sources), spec.blocking)
        return dict(zip(spec.blocking, costs, strict=True))

    def levels(
        self, cuts: int | None = None, only: tuple[str, ...] = (), progress: Progress = silent
    ) -> PlacedLevels:
        self._modelled()
        return place_levels(self._comparable(), cuts, only, progress)

    def simplify(
        self,
        alpha: float = 0.01,
        min_gap: float = 0.0,
        *,
        max_pairs: int = PAIR_CAP,
        seed: int = 0,
        threads: int | None = None,
        progress: Progress = silent,
    ) -> Simplified:
        criteria = Criteria(alpha, min_gap)
        return simplify(self._modelled(), criteria, max_pairs, seed, threads, progress)

    def independence(self, progress: Progress = silent) -> Independence:
        return check_independence(self._modelled(), progress)

    def trial(
        self, plan: Spec | Model, progress: Progress = silent, *, afresh: bool = False
    ) -> Trial:
        """Estimate a spec, or take a model as it is, and score the current records with it.

        A spec that only fixes some m, u or the prior keeps every other estimate, and weighs the
        kept pairs again, unless `afresh`.
        """
        run = self._quality.run
        reweighed = reweigh_run(run, plan) if isinstance(plan, Spec) and not afresh else None
        outcome = reweighed or link_records(run.records, plan, progress=progress)
        progress("Comparing the models", 0.0)
        return start_trial(run, outcome, self._quality, reweighed is not None)

    def compare(self, trial: Trial, threshold: float | None = None) -> Contrast:
        """At `threshold`, or at the run's suggested one."""
        self._require_current(trial)
        return contrast(trial, trial.run.suggested if threshold is None else threshold)

    def newly_fixed(self, spec: Spec) -> list[str]:
        """The values that a spec fixes otherwise than the current one does."""
        before = fixed_values(self._quality.run.spec)
        return [name for name, value in fixed_values(spec).items() if before.get(name) != value]

    def adopt(self, trial: Trial, reason: str = "", progress: Progress = silent) -> Run:
        """Make a trial the current model. Any approval of the old one goes stale."""
        self._require_current(trial)
        fixed = self.newly_fixed(trial.spec)
        if fixed and not reason.strip():
            raise InputError(f"A value fixed by hand needs a reason. Give one for {fixed[0]}.")
        method = "some values fixed, the others as before" if trial.reweighed else ""
        return self._runs.keep(trial.outcome, method, reason.strip(), progress=progress).run

    def re_estimate(
        self, labels: Labels = "none", reason: str = "", progress: Progress = silent
    ) -> Run:
        """Estimate the current spec afresh, with m from the truth if `labels` says so."""
        matches, method = None, ""
        if labels != "none":
            if labels != "truth":
                raise InputError("Only the truth gives m. To use verdicts, teach the model.")
            matches = self.known_matches()
            if len(matches[0]) < FEWEST_LABELS:
                raise InputError(
                    f"Estimating m needs at least {FEWEST_LABELS} matches from the truth, and "
                    f"there are {len(matches[0])}. Import more, or estimate without labels."
                )
            method = f"m from {len(matches[0]):,} matches from the truth, u from all pairs"
        linked = self._runs.link(
            re_estimate=True,
            matches=matches,
            reason=reason.strip(),
            method=method,
            progress=progress,
        )
        return linked.run

    def known_matches(self) -> tuple[Ints, Ints]:
        run, truth = self._quality.run, self._quality.truth
        if truth is None:
            return np.zeros(0, np.int32), np.zeros(0, np.int32)
        if not isinstance(truth, EntityTruth):
            left, right = truth.left[truth.is_match], truth.right[truth.is_match]
            return np.minimum(left, right), np.maximum(left, right)
        spec = run.model.spec
        blocks = find_blocks(run.records, truth.entities, truth.entities, spec.within_sources)
        return blocks.sample(_MOST_LABELS, np.random.default_rng(spec.seed))

    def _require_current(self, trial: Trial) -> None:
        if trial.run.id != self._quality.run.id:
            raise Refused("The project has a newer run than this comparison. Compare again.")

    def _modelled(self) -> Run:
        run = self._quality.run
        if not run.model.levels:
            raise InputError(
                "These pairs were scored elsewhere and came without m and u. Import them with a "
                "spec or a Splink model, or link the records here."
            )
        return run

    def _comparable(self) -> Run:
        run = self._quality.run
        if not run.can_score:
            raise InputError(
                "These pairs were imported without the fields that the model compares. Import "
                "them with their records, or link the records here."
            )
        return run
