"""Which extract a sheet of decisions is about.

A sheet may come back after next month's file was linked, in which its ids name other people. The
values that it shows settle the matter. For bare ids the evidence is, in turn: being an export byte
for byte; naming pairs that one run kept and the other did not; and having an export's name.
"""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.errors import InputError, Setting
from cutline.governance.events import Exported
from cutline.interop.readers.locating import Located
from cutline.records.records import Records
from cutline.runs.events import RunScored
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.store.events import Event
from cutline.store.store import Store

_MOST_EXTRACTS = 12


@dataclass
class Origin:
    """An extract's last run, and the tables that were exported while it was current."""

    scored: Event[RunScored]
    exports: list[Event[Exported]] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.scored.action.data}, linked on {self.scored.time:%Y-%m-%d}"

    def last_named(self, name: str) -> int:
        """The last export whose name begins this one, or 0."""
        stems = ((Path(e.action.file).stem, e.sequence) for e in self.exports)
        return max((sequence for stem, sequence in stems if name.startswith(stem)), default=0)


def origins(store: Store) -> list[Origin]:
    """Every extract that is not erased, the current one first."""
    runs = store.events(RunScored)
    found = {event.action.records: Origin(event) for event in runs}
    for export in store.events(Exported):
        before = bisect(runs, export.sequence, key=lambda event: event.sequence)
        if before and export.action.rows:
            found[runs[before - 1].action.records].exports.append(export)
    erased = {snapshot for erasure in store.erasures() for snapshot in erasure.extracts}
    stored = (origin for snapshot, origin in found.items() if snapshot not in erased)
    return sorted(stored, key=lambda origin: -origin.scored.sequence)


@dataclass(frozen=True, eq=False)
class Attempt:
    """A sheet, read as being about one extract."""

    origin: Origin
    run: Run
    located: Located
    pairs: Ints
    """The two records of each decided pair."""

    def kept(self, rows: Bools) -> int:
        left, right = self.pairs[:, rows & (self.pairs >= 0).all(axis=0)]
        return int((self.run.rows_of(left, right) >= 0).sum())


def trace_sheet(
    candidates: list[Origin],
    runs: Runs,
    read: Callable[[Records], tuple[Located, Ints]],
    sha256: str | None,
) -> Attempt:
    """`read` finds the sheet's records, and its decided pairs, in an extract."""
    for origin in candidates:
        if sha256 and any(export.action.sha256 == sha256 for export in origin.exports):
            candidates = [origin]
            break
    best = None
    for attempt in _attempts(candidates, runs, read):
        if best is None or _is_better(attempt, best):
            best = attempt
        if best.located.complete and all(values.exact for values in best.located.shown):
            break
    assert best is not None
    return best


def _attempts(
    candidates: list[Origin], runs: Runs, read: Callable[[Records], tuple[Located, Ints]]
) -> Iterator[Attempt]:
    """In the last two extracts, and in those that a table came from. One failure tells for all."""
    likely = [origin for age, origin in enumerate(candidates) if age < 2 or origin.exports]
    failures = []
    for origin in (likely := likely[:_MOST_EXTRACTS]):
        run = runs.run(origin.scored)
        try:
            yield Attempt(origin, run, *read(run.records))
        except InputError as error:
            failures.append(error)
    if len(failures) == len(likely):
        raise failures[0]


def _is_better(old: Attempt, new: Attempt) -> bool:
    if old.located.agreeing != new.located.agreeing:
        return old.located.agreeing > new.located.agreeing
    became = np.append(new.run.map_from(old.run.scored.records).forward, -1)[old.pairs]
    both = (old.pairs >= 0).all(axis=0) & (new.pairs >= 0).all(axis=0)
    disputed = (became != new.pairs).any(axis=0)
    if not (disputed & both).any() and old.located.complete != new.located.complete:
        return old.located.complete
    if new.located.agreeing:
        return False
    name = new.located.reading.name
    named = old.origin.last_named(name), new.origin.last_named(name)
    then, now = old.kept(disputed), new.kept(disputed)
    if now > 2 * then:
        return False
    if 2 * then <= disputed.sum() or (any(named) and then <= 2 * now):
        return named[0] > named[1]
    if (then > 2 * now) == bool(old.origin.exports):
        return then > 2 * now
    raise InputError(
        f"The ids in {name} may be those of {old.origin} (run {old.origin.scored.sequence}), or of "
        f"{new.origin} (run {new.origin.scored.sequence}), where some name other records. Say "
        "which run the reviewers saw.",
        Setting("run", "EVENT"),
    )
