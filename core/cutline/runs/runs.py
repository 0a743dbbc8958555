"""A project's specs, models and runs."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from cutline.errors import Refused
from cutline.progress import Progress, silent
from cutline.runs.events import ENGINE, ModelAdopted, RunScored, SpecDrafted, Teacher
from cutline.runs.run import Run
from cutline.store.events import Action, Event
from cutline.store.store import Store
from cutline.threads import in_order

if TYPE_CHECKING:
    from cutline.engine.model.frequency_tables import FrequencyTables
    from cutline.engine.model.model import Model
    from cutline.engine.scoring.pairs import Pairs
    from cutline.records.read import Sources
    from cutline.records.records import Records
    from cutline.runs.linking import Outcome
    from cutline.spec.spec import Spec


@dataclass(frozen=True)
class Linked:
    """A new run, and the seconds that estimating, scoring and storing it took."""

    run: Run
    seconds: dict[str, float]
    notes: tuple[str, ...]


class Runs:
    """`landed` is called after each new run is recorded."""

    def __init__(self, store: Store, landed: Callable[[Progress], None] | None = None) -> None:
        self._store, self._landed = store, landed
        self._open: dict[str, Run] = {}
        self._lock = threading.Lock()

    @property
    def current(self) -> Run | None:
        event = self._store.latest(RunScored)
        return None if event is None else self.run(event)

    def history(self) -> list[Event[RunScored]]:
        return self._store.events(RunScored)

    def models(self) -> list[Event[ModelAdopted]]:
        return self._store.events(ModelAdopted)

    def drafts(self) -> list[Event[SpecDrafted]]:
        return self._store.events(SpecDrafted)

    def run(self, event: Event[RunScored], **at_hand: object) -> Run:
        """The run of an event. The three that were used last keep what they have read."""
        with self._lock:
            run = self._open.pop(event.hash, None)
            if run is None or at_hand:
                adopted = [e for e in self.models() if e.sequence < event.sequence]
                origin = [e for e in adopted if e.action.model == event.action.model][-1]
                run = Run(self._store.artifacts, event, origin, **at_hand)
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
        outcome = job.score(self.current, progress)
        return self.keep(outcome, job.method, job.reason, job.decisions_used, progress)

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
            from cutline.runs.linking import rescored

            outcome = rescored(outcome, progress)
        progress("Storing", 0.0)
        started, scorer = time.perf_counter(), outcome.scorer
        estimated = outcome.spec is not None and bool(scorer.model.rounds) and not taught_by
        kind = "classic EM" if scorer.model.spec.classic_em else "EM"
        usual = f"{kind}, u from all pairs" if estimated else "values as given"
        origin = {"method": method or usual, "reason": reason, "decisions_used": decisions_used}
        run = self._record(
            scorer.records,
            scorer.model,
            outcome.spec,
            outcome.pairs,
            origin | {"estimated": estimated, "taught_by": taught_by},
            {"candidates": outcome.candidates, "lost": outcome.lost},
            FrequencyTables.of(scorer.weigher.adjustments, scorer.values),
            scorer=scorer,
        )
        return Linked(
            run, outcome.seconds | {"store": time.perf_counter() - started}, outcome.notes
        )

    def adopt(self, records: Records, model: Model, pairs: Pairs, *, method: str) -> Run:
        """Store pairs that were scored or compared elsewhere, in any order."""
        origin = {"method": method, "estimated": bool(model.rounds)}
        figures = {"candidates": len(pairs), "imported": True}
        return self._record(records, model, None, pairs.sorted(), origin, figures)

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

        def check() -> None:
            if self._store.latest(RunScored) != run.event:
                raise Refused("The records were linked again meanwhile. Make the change again.")

        actions: list[Action] = [adopted, scored.model_copy(update=cited)]
        event = cast(Event[RunScored], self._store.record_all(actions, check=check)[-1])
        if self._landed is not None:
            self._landed(silent)
        return self.run(event)

    def _record(
        self,
        records: Records,
        model: Model,
        spec: Spec | None,
        pairs: Pairs,
        origin: dict[str, Any],
        figures: dict[str, Any],
        frequencies: FrequencyTables | None = None,
        **at_hand: object,
    ) -> Run:
        artifacts, current = self._store.artifacts, self.current
        tables = {"records": records.to_table(), "pairs": pairs.to_table()}
        if frequencies is not None:
            tables["frequencies"] = frequencies.table
        stored = dict(zip(tables, in_order(artifacts.put_table, tables.values()), strict=True))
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
        scored = RunScored.model_validate({"engine": ENGINE} | stored | cited | sizes | figures)
        event = cast(Event[RunScored], self._store.record_all([*actions, scored])[-1])
        run = self.run(event, records=records, model=model, pairs=pairs, **at_hand)
        if self._landed is not None:
            # The run is stored by now, so what follows from it can no longer be cancelled.
            self._landed(silent)
        return run


def _inherits(model: Model, before: Model) -> bool:
    """Whether a model still has estimated levels of an earlier one."""
    fits = ((name, fits) for name, fits in model.levels.items() if fits[0].m.origin == "estimated")
    return any(before.levels.get(name) == levels for name, levels in fits)
