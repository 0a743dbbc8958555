"""A project's specs, models and runs."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, cast

from cutline.access.access import Access
from cutline.errors import Refused
from cutline.progress import Progress, silent
from cutline.runs.events import ENGINE, ModelAdopted, RunScored, SpecDrafted, Teacher, Updated
from cutline.runs.run import Run
from cutline.store.events import Action, Event
from cutline.store.store import Store
from cutline.threads import beside

if TYPE_CHECKING:
    from cutline.arrays import Ints
    from cutline.engine.model.model import Model
    from cutline.engine.scoring.pairs import Pairs
    from cutline.records.read import Input, Sources
    from cutline.records.records import Records
    from cutline.runs.extracts import Extracts
    from cutline.runs.job import LinkJob
    from cutline.runs.linking import Outcome
    from cutline.runs.update import PlannedUpdate, UpdateJob
    from cutline.spec.spec import Spec


@dataclass(frozen=True)
class Linked:
    """A new run, and the seconds that estimating, scoring and storing it took."""

    run: Run
    seconds: dict[str, float]
    notes: tuple[str, ...]
    update: Updated | None = None


class Runs:
    """`landed` is called after each new run is recorded.

    A new snapshot is stored with a map from each that is `reviewed`, so that they are traced once.
    """

    def __init__(
        self,
        store: Store,
        landed: Callable[[Progress], None] | None = None,
        reviewed: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        self._store, self._landed, self._reviewed = store, landed, reviewed
        self._open: dict[str, Run] = {}
        self._erasures = 0
        self._lock = threading.Lock()

    @property
    def current(self) -> Run | None:
        event = self._store.latest(RunScored)
        return None if event is None else self.run(event)

    @cached_property
    def extracts(self) -> Extracts:
        from cutline.runs.extracts import Extracts

        return Extracts(self._store)

    def history(self) -> list[Event[RunScored]]:
        return self._store.events(RunScored)

    def models(self) -> list[Event[ModelAdopted]]:
        return self._store.events(ModelAdopted)

    def drafts(self) -> list[Event[SpecDrafted]]:
        return self._store.events(SpecDrafted)

    def run(self, event: Event[RunScored], **at_hand: object) -> Run:
        """The run of an event. The three that were used last keep what they have read."""
        with self._lock:
            if self._erasures != (erasures := len(self._store.erasures())):
                self._open, self._erasures = {}, erasures
            run = self._open.pop(event.hash, None)
            if run is None or at_hand:
                adopted = [e for e in self.models() if e.sequence < event.sequence]
                origin = [e for e in adopted if e.action.model == event.action.model][-1]
                run = Run(self._store.artifacts, lambda: self.extracts, event, origin, **at_hand)
            self._open = dict(list(self._open.items())[-2:]) | {event.hash: run}
            return run

    def save_draft(self, spec: Spec, title: str) -> Event[SpecDrafted]:
        digest = self._store.artifacts.put_document(spec)
        return self._store.record(SpecDrafted(spec=digest, title=title))

    def link(
        self,
        records: Records | Sources | None = None,
        *,
        progress: Progress = silent,
        **choices: Any,
    ) -> Linked:
        """Score files, frames or the current records, and store the run. See `LinkJob`."""
        from cutline.runs.job import LinkJob

        job = LinkJob(records, **choices)
        return self.keep_job(job, job.score(self.current, progress), progress)

    def keep_job(self, job: LinkJob, outcome: Outcome, progress: Progress) -> Linked:
        return self.keep(outcome, job.method, job.reason, job.decisions_used, progress)

    def update(
        self, records: Input | None = None, *, progress: Progress = silent, **choices: Any
    ) -> Linked:
        """Add, replace and remove rows, and store the difference. See `UpdateJob`."""
        from cutline.runs.update import UpdateJob

        return self.apply(UpdateJob(records, **choices), progress)

    def apply(self, job: UpdateJob | PlannedUpdate, progress: Progress = silent) -> Linked:
        """An update that changes nothing stores nothing, and gives the current run."""
        from cutline.runs.update import UpdateJob
        from cutline.runs.updating import rescore, store_update

        progress("Reading", 0.0)
        times = [time.perf_counter()]
        planned = job.plan(self.current) if isinstance(job, UpdateJob) else job
        run, revision = planned.run, planned.revision
        times.append(time.perf_counter())
        summary = planned.summary()
        if not revision.is_empty:
            done = rescore(run, revision, self.extracts, planned.threads, progress)
            times.append(time.perf_counter())
            progress("Storing", 0.0)
            summary = planned.summary(done.scored)
            scored = store_update(self._store.artifacts, self.extracts, run, revision, done)
            maps = scored.maps | self._maps(scored.records, revision.new, run.model, summary.base)
            scored = scored.model_copy(update={"maps": maps, "update": summary})
            parts = {"records": revision.new, "pairs": done.pairs}
            run = self._land([scored], run, model=run.model, **parts)
            times.append(time.perf_counter())
        steps = (later - earlier for earlier, later in pairwise(times))
        seconds = {step: next(steps, 0.0) for step in ("read", "score", "store")}
        return Linked(run, seconds, planned.notes, summary)

    def remove(self, run: Run, numbers: Ints, progress: Progress = silent) -> Run:
        """The run again without some records. Pairs from elsewhere keep their weights."""
        from cutline.runs.extracts import carried
        from cutline.runs.revision import revision_of
        from cutline.runs.update import PlannedUpdate

        old, nobody = run.records, numbers[:0]
        revision = revision_of(old, old.take(nobody), nobody, numbers, run.model.spec)
        if not run.scored.imported:
            return self.apply(PlannedUpdate(run, revision, ()), progress).run
        pairs = carried(run.pairs, revision.kept)
        origin = {"method": run.model_event.action.method, "estimated": False}
        return self._record(revision.new, run.model, None, pairs, origin)

    def keep(
        self,
        outcome: Outcome,
        method: str = "",
        reason: str = "",
        decisions_used: int = 0,
        progress: Progress = silent,
        taught_by: tuple[Teacher, ...] = (),
    ) -> Linked:
        """Store a run that a `LinkJob` or `reweigh_run` has made."""
        from cutline.engine.model.frequency_tables import FrequencyTables

        if outcome.caveat:
            from cutline.runs.linking import scored_by

            outcome = scored_by(outcome.scorer, outcome.spec, progress)
        progress("Storing", 0.0)
        started, scorer = time.perf_counter(), outcome.scorer
        estimated = outcome.spec is not None and bool(scorer.model.rounds) and not taught_by
        kind = "classic EM" if scorer.model.spec.classic_em else "EM"
        usual = f"{kind}, u from all pairs" if estimated else "values as given"
        origin = {"method": method or usual, "reason": reason, "decisions_used": decisions_used}
        put = self._store.artifacts.put_table

        def figures() -> dict[str, Any]:
            adjustments = scorer.weigher.adjustments
            return {
                "frequencies": put(FrequencyTables.of(adjustments, scorer.values).table),
                "sifted": None if outcome.sifted is None else put(outcome.sifted.to_table()),
                "candidates": outcome.candidates,
                "lost": outcome.lost,
            }

        run = self._record(
            scorer.records,
            scorer.model,
            outcome.spec,
            outcome.pairs,
            origin | {"estimated": estimated, "taught_by": taught_by},
            figures,
            scorer=scorer,
        )
        notes = Access.of(self._store).told(outcome.notes, scorer.model.spec.fields)
        return Linked(run, outcome.seconds | {"store": time.perf_counter() - started}, notes)

    def adopt(self, records: Records, model: Model, pairs: Pairs, *, method: str) -> Run:
        """Store pairs that were scored or compared elsewhere, in any order."""
        origin = {"method": method, "estimated": bool(model.rounds)}
        return self._record(records, model, None, pairs.sorted(), origin)

    def amend(self, run: Run, reason: str, **changes: object) -> Run:
        """The same pairs under a spec that differs only in keys that bear on no weight."""
        artifacts, scored = self._store.artifacts, run.scored
        model = run.model.model_copy(update={"spec": run.model.spec.model_copy(update=changes)})
        versions = [event.action for event in self.models()]
        spec = artifacts.put_document(
            run.spec.model_copy(update=changes), (v.spec for v in versions)
        )
        cited = {"model": artifacts.put_document(model, (v.model for v in versions))}
        adopted = run.model_event.action.model_copy(
            update=cited
            | {"spec": spec, "records": scored.records, "data": scored.data, "reason": reason}
            | {"estimated": False, "carried_over": True}
        )
        return self._land([adopted, scored.model_copy(update={**cited, "update": None})], run)

    def _record(
        self,
        records: Records,
        model: Model,
        spec: Spec | None,
        pairs: Pairs,
        origin: dict[str, Any],
        figures: Callable[[], dict[str, Any]] | None = None,
        **at_hand: object,
    ) -> Run:
        """The `figures` are worked out while the records are written. Imported pairs have none."""
        artifacts, current, stored = self._store.artifacts, self.current, dict[str, Any]()

        def put_tables() -> None:
            if current is not None and current.holds(records):
                stored["records"] = current.scored.records
            else:
                stored["records"] = artifacts.put_table(records.to_table(packed=True))
            stored["pairs"] = artifacts.put_table(pairs.to_table())

        found = beside(
            figures or (lambda: {"candidates": len(pairs), "imported": True}), put_tables
        )
        if (new := stored["records"]) not in (event.action.records for event in self.history()):
            stored["maps"] = self._maps(new, records, model, via=new)
        versions = [event.action for event in reversed(self.models())]
        cited = {
            "records": stored["records"],
            "model": artifacts.put_document(model, (version.model for version in versions)),
            "data": records.describe(),
        }
        actions: list[Action] = []
        if origin["estimated"] or current is None or current.scored.model != cited["model"]:
            levels = (fit for fits in model.levels.values() for fit in fits)
            if spec and any("fixed" in (fit.m.origin, fit.u.origin) for fit in levels):
                origin["reason"] = origin["reason"] or "values fixed in the spec"
            carried = (
                not origin["estimated"] and current is not None and _inherits(model, current.model)
            )
            chosen = artifacts.put_document(spec or model.spec, (v.spec for v in versions))
            actions.append(
                ModelAdopted(
                    spec=chosen, doubts=model.doubt_keys, carried_over=carried, **cited, **origin
                )
            )
        sizes = {"size": len(records), "kept": len(pairs), "suggested": model.suggested}
        scored = RunScored.model_validate({"engine": ENGINE} | stored | cited | sizes | found)
        return self._land(
            [*actions, scored], None, records=records, model=model, pairs=pairs, **at_hand
        )

    def _maps(self, new: str, records: Records, model: Model, via: str) -> dict[str, str]:
        return self.extracts.store_maps(self._reviewed(), new, records, model.spec.fields, via)

    def _land(self, actions: list[Action], after: Run | None, **at_hand: object) -> Run:
        """Record a run, unless it builds on one that is no longer current."""

        def check() -> None:
            if after is not None and self._store.latest(RunScored) != after.event:
                raise Refused("The records were linked again meanwhile. Make the change again.")

        event = cast(Event[RunScored], self._store.record_all(actions, check=check)[-1])
        run = self.run(event, **at_hand)
        if self._landed is not None:
            # The run is stored by now, so what follows from it can no longer be cancelled.
            self._landed(silent)
        return run


def _inherits(model: Model, before: Model) -> bool:
    """Whether a model still has estimated levels of an earlier one."""
    fits = ((name, fits) for name, fits in model.levels.items() if fits[0].m.origin == "estimated")
    return any(before.levels.get(name) == levels for name, levels in fits)
