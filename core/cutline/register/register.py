"""Past releases as they are stored, and the ids that they hand on."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.errors import InputError, Refused
from cutline.register import ids as lasting
from cutline.register.events import Released
from cutline.register.manifest import Manifest
from cutline.register.numbering import EarlierIds, NumberedResult, Numbering
from cutline.review.result import Result
from cutline.review.review import Review
from cutline.runs.events import RunScored
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.store.chain import Head
from cutline.store.events import Erased, Event
from cutline.store.rewinds import skipped_since
from cutline.store.store import Store

if TYPE_CHECKING:
    from cutline.register.matcher import Matcher


class Register:
    """It reads the ledger and artifacts, and records nothing."""

    def __init__(self, store: Store, runs: Runs) -> None:
        self._store, self._runs = store, runs
        self._matcher: Matcher | None = None

    def matcher(self, run: Run) -> Matcher:
        """What scores new records against a run. The last one is kept."""
        from cutline.register.matcher import Matcher

        if (held := self._matcher) is None or held.run is not run:
            self._matcher = held = Matcher(run)
        return held

    def history(self) -> list[Event[Released]]:
        return self._store.events(Released)

    def find(self, number: int | None = None) -> Event[Released]:
        """The release with this event number, or the latest."""
        history = self.history()
        found = [event for event in history if number in (None, event.sequence)]
        if found:
            return found[-1]
        if not history:
            raise InputError("Nothing has been released yet. Export final links or entities first.")
        numbers = ", ".join(str(event.sequence) for event in history)
        raise InputError(f"Event {number} is not a release. The releases are events {numbers}.")

    def lineage(self) -> list[Event[Released]]:
        """The releases whose ids last.

        Format 1 numbered each release afresh, so ids continue from its last one that showed any.
        """
        history = self.history()
        old = [event for event in history if not event.action.entities]
        shown = [event for event in old if event.action.what != "links"]
        return (shown or old)[-1:] + [event for event in history if event.action.entities]

    def manifest(self, release: Event[Released]) -> Manifest:
        return self._store.artifacts.document(release.action.manifest, Manifest)

    def made_at(self, release: Event[Released]) -> int:
        """The last event whose decisions a release honours."""
        return Head.parse(self.manifest(release).head).sequence

    def run_of(self, release: Event[Released]) -> Run:
        return self._runs.run(self._scored(release))

    def rebuilt(self, release: Event[Released]) -> Result:
        """A release's result, grouped again from its pairs and the decisions that stood then."""
        run, accept = self.run_of(release), self.manifest(release).accept
        # Read afresh, so that no decision comes from before the ledger was verified.
        verdicts = Review(self._store, self._runs).verdicts(run, self.made_at(release))
        return Result(run, accept, verdicts, release.action.approval)

    def ids_of(self, release: Event[Released]) -> Ints:
        """The entity of each record of a release's run. Format 1 stored none, so is rebuilt."""
        saved = (erasure.entities.get(release.sequence) for erasure in self._store.erasures())
        if digest := release.action.entities or next(filter(None, saved), ""):
            return lasting.read(self._store.artifacts.table, digest)
        return Numbering(self.rebuilt(release), None).ids

    def erasure_of(self, release: Event[Released]) -> Event[Erased] | None:
        """The last erasure that took any of a release's records."""
        snapshot, erasures = self._snapshot(release), reversed(self._store.events(Erased))
        return next((e for e in erasures if snapshot in e.action.extracts + e.action.thinned), None)

    def require_whole(self, release: Event[Released]) -> None:
        if erasure := self.erasure_of(release):
            what = "its extract" if erasure.action.extracts else "some of its records"
            raise Refused(
                f"Release {release.sequence} ({release.action.file}) can no longer be rebuilt: "
                f"{self._store.name_of(erasure.actor)} erased {what} on {erasure.time:%Y-%m-%d} "
                f"(event {erasure.sequence}). A copy of its file can still be checked."
            )

    def store_ids(self, numbering: Numbering) -> str:
        """Write the ids for a release to cite, as their difference from the last release's."""
        ids, earlier, put = numbering.ids, numbering.earlier, self._store.artifacts.put_table
        if earlier is None or not (base := earlier.release.action.entities):
            return put(lasting.to_table(ids))
        if np.array_equal(ids, earlier.ids):
            return base
        kept = np.where(ids == earlier.previous, earlier.records.backward, -1)
        return put(lasting.to_difference(ids, base, kept), compact=True)

    def result(self, release: Event[Released]) -> NumberedResult:
        """What a release was: its entities as stored, and the decisions that stood then."""
        if (erasure := self.erasure_of(release)) and erasure.action.extracts:
            self.require_whole(release)
        return NumberedResult.of(self.rebuilt(release), self.ids_of(release))

    def number(self, result: Result, before: float = math.inf) -> Numbering:
        """The ids that continue from the last release, or the last `before` an event."""
        lineage = [release for release in self.lineage() if release.sequence < before]
        if not lineage:
            return Numbering(result, None, skipped_since(self._store.folder, 0, before))
        last = lineage[-1]
        # No release of format 1 can have counted more entities than it had records.
        issued = last.action.issued or max(self._scored(e).action.size for e in self.history())
        used = issued + skipped_since(self._store.folder, last.sequence, before)
        return Numbering(result, self._place(last, result.run), used)

    def extract_changes(self, numbering: Numbering) -> pa.Table | None:
        """The changes since the last release of the previous extract; None if all is new.

        While there has been one extract only, they count from the last release that differed.
        """
        if numbering.earlier is None:
            return None
        run, last = numbering.result.run, numbering.earlier.release
        others = [e for e in self.lineage() if self._snapshot(e) != run.scored.records]
        if last in others or not last.action.entities:
            return numbering.changes
        if not len(numbering.changes):
            return self.stored_changes(last.action.extract_changes)
        if not others:
            return numbering.changes
        earlier = self._place(others[-1], run)
        return lasting.find_changes(earlier.ids, earlier.previous, numbering.ids)

    def stored_changes(self, digest: str) -> pa.Table | None:
        return self._store.artifacts.table(digest) if digest else None

    def entity_history(self, entity: int) -> pa.Table:
        """Every released change to an entity or from it, oldest first."""
        parts = []
        for release in self.lineage():
            changes = self.stored_changes(release.action.changes)
            if changes is None:
                ids = self.ids_of(release)
                changes = lasting.all_new(ids[ids == entity])
            rows = changes.filter(
                (pc.field("entity") == entity) | (pc.field("previous_entity") == entity)
            )
            time = pa.scalar(release.time, pa.timestamp("us", "UTC"))
            rows = rows.add_column(0, "release", pa.repeat(release.sequence, len(rows)))
            parts.append(rows.add_column(1, "time", pa.repeat(time, len(rows))))
        if not sum(map(len, parts)):
            raise InputError(f"No release has had an entity {entity}. Check the number.")
        return pa.concat_tables(parts)

    def successor(self, entity: int) -> int | None:
        """The id in the last release that this one leads to: itself, another, or none at all."""
        for row in self.entity_history(entity).to_pylist():
            if row["previous_entity"] == entity and row["change"] in ("merged", "retired"):
                return row["entity"] and self.successor(row["entity"])
        return entity

    def fate(self, entity: int) -> str:
        successor = self.successor(entity)
        if successor == entity:
            return f"Entity {entity} is in the last release."
        end = f"leads to entity {successor}" if successor else "its records have left the register"
        return f"Entity {entity} is retired, and {end}."

    def _place(self, release: Event[Released], run: Run) -> EarlierIds:
        return EarlierIds(release, self.ids_of(release), run.map_from(self._snapshot(release)))

    def _scored(self, release: Event[Released]) -> Event[RunScored]:
        return next(e for e in self._runs.history() if e.sequence == release.action.run)

    def _snapshot(self, release: Event[Released]) -> str:
        return self._scored(release).action.records
