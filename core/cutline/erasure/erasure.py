"""Erasure: a plan that says what will be lost, then an owner's event, then the files go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from cutline.access.access import Access
from cutline.erasure import finding
from cutline.erasure.comments import DoomedComments
from cutline.erasure.finding import Rows
from cutline.erasure.rewriting import Rewriting
from cutline.errors import InputError, Refused, require_reason
from cutline.governance import retention
from cutline.governance.drift import Drift
from cutline.governance.governance import Governance
from cutline.progress import Progress, silent
from cutline.records.headers import counted, listed
from cutline.register import ids
from cutline.register.register import Register
from cutline.review.quotes import Quotes
from cutline.review.review import Review
from cutline.runs.events import RunScored
from cutline.runs.runs import Runs
from cutline.store.events import Erased, Event

_ELSEWHERE = "Files exported, backups made and the input files still hold the values."


@dataclass(frozen=True, eq=False)
class ErasurePlan:
    """What an erasure would take, in sentences. Nothing has changed yet."""

    run: Event[RunScored]
    """The current run, when the plan was made."""
    whole: tuple[str, ...]
    rows: Rows
    before: date | None
    losses: tuple[str, ...]

    @property
    def is_empty(self) -> bool:
        return not (self.whole or self.rows)


class Erasure:
    def __init__(self, governance: Governance, runs: Runs, review: Review, drift: Drift) -> None:
        self._governance, self._store = governance, governance.store
        self._runs, self._review, self._drift = runs, review, drift
        self._register = Register(self._store, runs)

    def plan(self, *, before: date | None = None, records: Sequence[str] = ()) -> ErasurePlan:
        """For the extracts that came before a day, or for records named as `source:id`."""
        if (before is None) == (not records):
            raise InputError("Give either a date or the records to erase.")
        self._store.refresh()
        state = self._governance.state
        state.people.require(self._store.signer.public_key, Erased.roles)
        if state.run is None:
            raise InputError("The project has no records to erase.")
        old = retention.older_than(state, before) if before else []
        whole, rows = tuple(run.action.records for run in old), Rows()
        if records:
            rows = finding.find(self._runs.extracts, self._store.artifacts, self._stored(), records)
            losses = [*self._of_records(rows, state.run)]
        else:
            losses = [f"The extract of {r.time:%Y-%m-%d} goes: {r.action.data}." for r in old]
            losses += [] if old else [f"No extract but the current one came before {before}."]
        losses += self._consequences(whole, rows) if whole or rows else []
        return ErasurePlan(state.run, whole, rows, before, tuple(losses))

    def erase(self, plan: ErasurePlan, *, reason: str, progress: Progress = silent) -> str:
        """Carry out a plan. It cannot be undone."""
        require_reason(reason)
        if plan.is_empty:
            return "Nothing was erased."
        store, run = self._store, self._runs.run(plan.run)
        self._require_current(plan.run)
        for snapshot, numbers in plan.rows.items():
            Quotes(self._runs.extracts.records(snapshot), Access()).refuse(
                reason, numbers, "reason"
            )
        if run.scored.records in plan.rows:
            run = self._runs.remove(run, plan.rows[run.scored.records], progress)
        # Later extracts are measured through this one, once their baseline has gone.
        if self._drift.can_measure:
            self._drift.check(progress)
        log, replaced, removed = self._review.log(), {}, []
        comments = DoomedComments(self._review, log, plan.whole, plan.rows)
        rewriting = Rewriting(store, self._runs, self._stored(), plan.whole, plan.rows)
        for replacements in (rewriting.replacements(), comments.replacements()):
            for digest, content in replacements:
                progress("Erasing", 0.0)
                removed.append(store.artifacts.path(digest).stem)
                replaced[digest] = store.artifacts.put_in_place_of(removed[-1], content)
        action = Erased(
            before=plan.before,
            extracts=plan.whole,
            thinned=tuple(plan.rows),
            records=max(map(len, plan.rows.values()), default=0),
            replaced=replaced,
            removed=tuple(removed),
            entities=self._unstored_ids((*plan.whole, *plan.rows)),
            reason=reason.strip(),
        )

        def check() -> None:
            self._require_current(run.event)
            if self._review.log().last_decision != log.last_decision:
                raise Refused("Somebody decided a pair meanwhile. Erase again.")

        event = store.record(action, check=check)
        store.artifacts.remove_erased()
        return f"Erased {action.what()} (event {event.sequence}). {_ELSEWHERE}"

    def _stored(self) -> list[str]:
        return [run.action.records for run in retention.extracts(self._governance.state)]

    def _require_current(self, run: Event[RunScored]) -> None:
        if self._governance.state.run != run:
            raise Refused("The records changed meanwhile. See again what would be lost.")

    def _unstored_ids(self, snapshots: Sequence[str]) -> dict[int, str]:
        """Format 1 stored no entity ids, and they could not be worked out afterwards."""
        register, put = self._register, self._store.artifacts.put_table
        return {
            release.sequence: put(ids.to_table(register.ids_of(release)))
            for release in register.lineage()
            if not release.action.entities and register.run_of(release).scored.records in snapshots
        }

    def _of_records(self, rows: Rows, current: Event[RunScored]) -> Iterator[str]:
        count = counted(max(map(len, rows.values())), "record")
        yield f"The values and ids of {count} go from {counted(len(rows), 'extract')}."
        if (numbers := rows.get(current.action.records)) is None:
            return
        run = self._runs.run(current)
        yield "The current run gives way to one without them, under the same model."
        working = self._governance.thresholds_on_scale()
        labels = run.entities(
            working.accept if working else run.suggested, self._review.verdicts(run)
        ).labels
        if len(linked := np.setdiff1d(np.flatnonzero(np.isin(labels, labels[numbers])), numbers)):
            names = listed(map(run.records.label, linked[:50].tolist()), 50)
            yield f"Linked to them, and staying unless you name them too: {names}."

    def _consequences(self, whole: Sequence[str], rows: Rows) -> Iterator[str]:
        register = self._register
        releases = [
            f"{release.sequence} ({release.action.file})"
            for release in register.history()
            if register.run_of(release).scored.records in (*whole, *rows)
        ]
        if releases:
            yield (
                f"These releases can no longer be rebuilt: {', '.join(releases)}. Their files can "
                "still be checked, and their entity ids carry on."
            )
        comments = DoomedComments(self._review, self._review.log(), whole, rows)
        if count := comments.count("comments"):
            yield f"The comments on {counted(count, 'decision')} go."
        if count := comments.count("comment"):
            yield f"An earlier version signed {counted(count, 'comment')} into the log. They stay."
        if comments.about.any():
            yield "The log keeps the verdicts on these records, with their ids."
        yield _ELSEWHERE
