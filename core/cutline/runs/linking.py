"""The work of a run, from records to kept pairs. Nothing here touches a project."""

import time
from dataclasses import dataclass, replace
from functools import cached_property

from cutline.arrays import Ints
from cutline.engine.entities.grouping import find_entities
from cutline.engine.estimation.fit import Estimator, Fitted
from cutline.engine.estimation.lost import estimate_lost
from cutline.engine.model.model import Model
from cutline.engine.model.revise import revise
from cutline.engine.scoring.matchkeys import own_weights
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.reweigh import most_lift, reweigh
from cutline.engine.scoring.scorer import Scorer, prepare
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.records.records import Records
from cutline.runs.as_splink import as_splink_takes
from cutline.runs.partners import fit_with_partners
from cutline.runs.run import Run
from cutline.spec.spec import Spec


@dataclass(frozen=True, eq=False)
class Outcome:
    """A run that is not yet stored."""

    spec: Spec | None
    """The spec that was estimated, if the model was not given."""
    scorer: Scorer
    pairs: Pairs
    candidates: int
    known_lost: float | None
    seconds: dict[str, float]
    caveat: str = ""
    """Set when only the earlier run's pairs were weighed, and others might now reach the floor."""
    notes: tuple[str, ...] = ()
    """How the records were read and cleaned."""
    sifted: Pairs | None = None

    @cached_property
    def lost(self) -> float:
        """The matches that were not kept. Unless it is known, finding it groups the records."""
        if self.known_lost is not None:
            return self.known_lost
        # Blocking and the floor answer for the model's matches, not for what a matchkey adds.
        own, model = self.pairs, self.scorer.model
        if model.spec.matchkeys:
            own = replace(own, weight=own_weights(own), terms={}).sorted()
        entities = find_entities(self.scorer.records, model, own, model.even_odds)
        return estimate_lost(self.scorer, own, entities)


def link_records(
    records: Records,
    plan: Spec | Model,
    *,
    matches: tuple[Ints, Ints] | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Score the records with a model, or with the one estimated for a spec."""
    started, spec = time.perf_counter(), plan if isinstance(plan, Spec) else plan.spec
    spec.cardinality.singles(records)
    if spec.as_splink and matches is None:
        records = as_splink_takes(records, spec)
    if isinstance(plan, Spec):
        spec, fitted = fit_with_partners(
            plan, lambda each: Estimator(records, each, matches, threads, progress).run()
        )
        return _outcome(spec, fitted, started)
    if not plan.levels:
        raise InputError("The current pairs came without a model. Give a spec, or re-estimate.")
    progress("Preparing values", 0.0)
    census = prepare(records, plan.scored_spec, threads, by_lot=plan.by_lot)
    scorer = Scorer(records, plan, census)
    scored = scorer.score(progress)
    return _outcome(None, Fitted(scorer, scored, time.perf_counter() - started), started)


def scored_by(scorer: Scorer, spec: Spec | None, progress: Progress = silent) -> Outcome:
    started = time.perf_counter()
    scored = scorer.score(progress)
    return _outcome(spec, Fitted(scorer, scored, time.perf_counter() - started), started)


def _outcome(spec: Spec | None, fitted: Fitted, started: float) -> Outcome:
    scorer, pairs = fitted.scorer, fitted.scored.pairs
    seconds = {"estimate": time.perf_counter() - started - fitted.seconds, "score": fitted.seconds}
    candidates, sifted = fitted.scored.candidates, fitted.scored.sifted
    return Outcome(spec, scorer, pairs, candidates, None, seconds, sifted=sifted)


def reweigh_run(run: Run, spec: Spec) -> Outcome | None:
    """The run under a spec that only fixes some m, u or the prior; None for any other spec."""
    model = None if run.scored.imported else revise(run.model, run.spec, spec)
    if model is None:
        return None
    started = time.perf_counter()
    scorer = Scorer(run.records, model, run.scorer.census)
    lift, caveat = most_lift(run.scorer.weigher, scorer.weigher), ""
    if spec.has_rivals:
        caveat = "Pairs that were not kept may now be rivals, or over the floor."
    elif lift > 1e-9:
        caveat = (
            f"The change could lift pairs that were not kept by up to {lift:.1f} bits, so figures "
            f"below {spec.floor + lift:.1f} bits may lack some."
        )
    pairs = reweigh(scorer, run.pairs)
    seconds = {"estimate": 0.0, "score": time.perf_counter() - started}
    caveat += caveat and " Adopting it scores every candidate again."
    return Outcome(
        spec, scorer, pairs, run.scored.candidates, run.scored.lost or 0.0, seconds, caveat
    )
