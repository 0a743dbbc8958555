"""The work of a run, from records to kept pairs. Nothing here touches a project."""

import time
from dataclasses import dataclass

from cutline.arrays import Ints
from cutline.entities.grouping import find_entities
from cutline.errors import InputError
from cutline.estimation.fit import Estimator
from cutline.estimation.lost import estimate_lost
from cutline.model.model import Model
from cutline.model.spec import Spec
from cutline.progress import Progress, silent
from cutline.records.records import Records
from cutline.scoring.pairs import Pairs
from cutline.scoring.scorer import Scorer, prepare


@dataclass(frozen=True, eq=False)
class Outcome:
    """A run that is not yet stored."""

    spec: Spec | None
    """The spec that was estimated, if the model was not given."""
    scorer: Scorer
    pairs: Pairs
    candidates: int
    lost: float
    seconds: dict[str, float]


def link_records(
    records: Records,
    plan: Spec | Model,
    *,
    matches: tuple[Ints, Ints] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Score the records with a model, or with the one estimated for a spec."""
    started = time.perf_counter()
    if isinstance(plan, Spec):
        scorer = Estimator(records, plan, matches, threads, progress).run()
    elif not plan.levels:
        raise InputError("The current pairs came without a model. Give a spec, or re-estimate.")
    estimated = time.perf_counter()
    if isinstance(plan, Model):
        progress("Preparing values", 0.0)
        scorer = Scorer(records, plan, prepare(records, plan.spec, threads))
    scored = scorer.score(progress, scheduler)
    finished = time.perf_counter()
    entities = find_entities(records, scorer.model, scored.pairs, scorer.model.even_odds)
    lost = estimate_lost(scorer, scored.pairs, entities)
    seconds = {
        "estimate": estimated - started + time.perf_counter() - finished,
        "score": finished - estimated,
    }
    spec = plan if isinstance(plan, Spec) else None
    return Outcome(spec, scorer, scored.pairs, scored.candidates, lost, seconds)
