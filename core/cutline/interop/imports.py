"""Bringing pairs, truth and decisions from elsewhere into a project, and taking them back."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np

from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError, require_reason
from cutline.governance.governance import Governance
from cutline.interop.effects import DecisionsEffect, TruthEffect
from cutline.interop.own_exports import refuse_own_export
from cutline.interop.readers.decisions import read_decisions
from cutline.interop.readers.origin import origins
from cutline.interop.readers.pairs import ImportedPairs, PairFiles, read_pairs
from cutline.interop.readers.truth import truth_in
from cutline.progress import Progress, silent
from cutline.quality.events import TruthSet, TruthUndone
from cutline.quality.opinions import ELSEWHERE
from cutline.quality.quality import Quality
from cutline.quality.truth import EntityTruth, truth_in_force
from cutline.queues import Queues
from cutline.records.headers import counted
from cutline.records.read import Input, read_table
from cutline.records.reading import DEFAULTS, ReadOptions
from cutline.review.answers import Answers
from cutline.review.importing import not_held, record_import, unquoted
from cutline.review.log import IMPORTED
from cutline.review.review import Review
from cutline.review.snapshots import carried
from cutline.runs.run import Run
from cutline.runs.runs import Runs


@dataclass(frozen=True)
class Imported:
    """How much came in, as a number and as a sentence, and what was assumed or left out."""

    count: int
    summary: str
    notes: tuple[str, ...]
    effect: DecisionsEffect | TruthEffect | None = None
    event: int | None = None
    """What `undo` takes. None when nothing was recorded."""


@dataclass(frozen=True)
class PastImport:
    event: int
    time: datetime
    importer: str
    what: str


class Imports:
    """A file is read and checked as a whole before anything is recorded.

    A `dry_run` records nothing. An effect is judged at `accept`, or at the working threshold.
    """

    def __init__(
        self, governance: Governance, runs: Runs, review: Review, quality: Quality
    ) -> None:
        self._governance, self._store = governance, governance.store
        self._runs = runs
        self._review = review
        self._quality = quality

    def pairs(
        self, read: "ImportedPairs | Input", progress: Progress = silent, **choices: Any
    ) -> Imported:
        """Make a table of pairs the current run. The `choices` are those of `PairFiles`."""
        if not isinstance(read, ImportedPairs):
            read = read_pairs(PairFiles(read, **choices), self._runs.current, progress)
        progress("Storing the pairs", 0.0)
        self._runs.adopt(read.records, read.model, read.pairs, method=read.method)
        size = len(read.pairs)
        summary = f"Imported {counted(size, 'pair')} of {counted(len(read.records), 'record')}"
        if read.truth is not None:
            self._quality.set_truth(read.truth)
            summary += f", with the truth for {len(read.truth):,}"
        return Imported(size, f"{summary}.", read.notes)

    def truth(
        self,
        path: Input,
        options: ReadOptions = DEFAULTS,
        *,
        dry_run: bool = False,
        accept: float | None = None,
    ) -> Imported:
        run, reading = self._run(), read_table(path, options)
        read = truth_in(reading, run.records)
        refuse_own_export(path, reading, self._governance, self._runs, self._review)
        earlier = truth_in_force(self._store)
        replaces = earlier.sequence if earlier else None
        effect = TruthEffect.of(read.truth, run, self._accept(accept), replaces)
        event = None if dry_run else self._quality.set_truth(read.truth, run).sequence
        size = len(read.truth)
        noun = "record" if isinstance(read.truth, EntityTruth) else "pair"
        summary = f"{_verb(dry_run)} the truth for {counted(size, noun)}."
        return self._watched(Imported(size, summary, read.notes, effect, event))

    def decisions(
        self,
        path: Input,
        reviewer: str = "",
        options: ReadOptions = DEFAULTS,
        *,
        run: int | None = None,
        dry_run: bool = False,
        accept: float | None = None,
    ) -> Imported:
        """Record decisions under their claimed reviewers and the importer's signature.

        They go on the records that the reviewers saw. `run` names the event of a run of those.
        """
        current, candidates = self._run(), origins(self._store)
        if run is not None:
            seen = {e.sequence: e.action.records for e in self._runs.history()}
            if run not in seen:
                numbers = ", ".join(map(str, seen))
                raise InputError(f"Event {run} is not a run. The runs are events {numbers}.")
            candidates = [each for each in candidates if each.scored.action.records == seen[run]]
            if not candidates:
                raise InputError(f"The records of run {run} were erased. Name a later run.")
        read = read_decisions(path, candidates, self._runs, reviewer, options)
        answers = self._attributed(read.answers, current)
        new = not_held(self._review, answers, dry_run=dry_run)
        stood, accept = self._review.state(current), self._accept(accept)
        event = None if dry_run else record_import(self._review, new)
        # A dry run answers nothing, so its disputes must not tell what a colleague said.
        stood = stood.without(self._review.sealed(current).rows)
        effect = DecisionsEffect.of(new, stood, current, accept)
        summary = f"{_verb(dry_run)} {counted(len(new), 'decision')}"
        if held := len(answers) - len(new):
            summary += f"; the project had {held:,} already"
        sequence = event.sequence if event else None
        notes = (*read.notes, *self._not_evidence(answers))
        if quoting := sum(map(str.__ne__, new.comments, unquoted(self._review, new))):
            notes += (f"Values of records are cut from {counted(quoting, 'comment')}.",)
        return self._watched(Imported(len(new), f"{summary}.", notes, effect, sequence))

    def _not_evidence(self, answers: Answers) -> Iterator[str]:
        if answers.asked == ELSEWHERE and self._quality.sample():
            queue = self._quality.sample_queue()
            waiting = queue.pending(self._review.state(queue.run))
            if count := int(np.isin(answers.keys, waiting).sum()):
                yield (
                    f"The quality sample still asks about {counted(count, 'pair')} of this file. "
                    "Only a file of the sample’s own queue answers it."
                )

    def standing(self) -> list[PastImport]:
        """The imports of decisions and truth that have not been undone, the latest first."""
        store, log = self._store, self._review.log()
        undone = {event.action.truth for event in store.events(TruthUndone)}
        found = [
            PastImport(e.sequence, e.time, store.name_of(e.actor), _truth(e.action))
            for e in store.events(TruthSet)
            if e.sequence not in undone
        ]
        if len(log):
            rows = log.table.filter((log.how == IMPORTED) & ~log.undone)
            keys = ["sequence", "time", "actor", "queue"]
            for row in rows.group_by(keys).aggregate([([], "count_all")]).to_pylist():
                what = f"{counted(row['count_all'], 'decision')} from {row['queue'] or 'a table'}"
                importer = store.name_of(row["actor"])
                found.append(PastImport(row["sequence"], row["time"], importer, what))
        return sorted(found, key=lambda past: -past.event)

    def undo(self, event: int, reason: str) -> PastImport:
        """Take back a whole import. What it had superseded or replaced stands again."""
        self._store.refresh()
        standing = {past.event: past for past in self.standing()}
        if event not in standing:
            others = ", ".join(map(str, sorted(standing)[-20:]))
            raise InputError(
                f"Event {event} is not an import of decisions or truth, or is undone already."
                + (f" These can be undone: {others}." if others else "")
            )
        reason = require_reason(reason)
        if any(truth.sequence == event for truth in self._store.events(TruthSet)):
            self._store.record(TruthUndone(truth=event, reason=reason))
        else:
            self._review.undo(event, reason)
        self._governance.watch.catch_up()
        return standing[event]

    def _attributed(self, answers: Answers, current: Run) -> Answers:
        """The queues are the current run's, so a late sheet goes by where its pairs are now."""
        queues = Queues(self._governance, self._review, self._quality)
        if answers.run.scored.records == current.scored.records:
            return queues.attributed(answers)
        placed = carried(current, answers.run.scored.records, answers.left, answers.right)
        moved = replace(answers, run=current, left=placed.left, right=placed.right)
        rows = np.flatnonzero(placed.intact)
        # A pair that is no longer kept has left its queue.
        was_kept = answers.run.rows_of(answers.left[rows], answers.right[rows]) >= 0
        rows = rows[~was_kept | (current.rows_of(placed.left[rows], placed.right[rows]) >= 0)]
        now = queues.attributed(moved.take(rows.tolist()))
        waiting = np.isin(pair_keys(placed.left, placed.right), list(now.awaited))
        awaited = frozenset(answers.keys[waiting].tolist())
        return answers.answering(now.asked, awaited, now.adjudicates)

    def _watched(self, imported: Imported) -> Imported:
        if imported.event is not None:
            self._governance.watch.catch_up()
        return imported

    def _accept(self, chosen: float | None) -> float:
        return self._governance.working_accept() if chosen is None else chosen

    def _run(self) -> Run:
        self._store.refresh()
        if (run := self._runs.current) is None:
            raise InputError("The project has no records yet. Link records or import pairs first.")
        return run


def _verb(dry_run: bool) -> str:
    return "Would import" if dry_run else "Imported"


def _truth(action: TruthSet) -> str:
    return (
        f"the truth for {counted(action.size, 'record' if action.form == 'entities' else 'pair')}"
    )
