"""Every linkage of an office at a glance, the worst first. It reads ledgers and no records."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from cutline.errors import CutlineError
from cutline.governance import flags
from cutline.governance.evidence import Evidence
from cutline.governance.governance import Governance
from cutline.governance.identity import Identity
from cutline.governance.joining import Joining
from cutline.governance.staleness import Status
from cutline.quality.assessment import Assessment
from cutline.records.headers import counted
from cutline.store.settings import is_project
from cutline.thresholds import Thresholds

T = TypeVar("T")

DEPTH = 4
"""How many folders down a project may lie from a chosen folder."""
PATIENCE = 5.0
"""Seconds to wait for a folder or a database that does not answer."""
_TURN = 0.2
_WORST_FIRST = ("unreadable", "stale", "inherited", "unapproved", "due", "approved")


@dataclass(frozen=True)
class ProjectSummary:
    """One project's governance, or the `problem` that keeps it from being read."""

    folder: Path
    status: Status | None = None
    problem: str = ""
    thresholds: Thresholds | None = None
    owner: str = ""
    due_soon: bool = False
    measured: Assessment | None = None
    """What the last signers saw of the file, unless it was only the model's claim."""
    waiting: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    """Weaknesses that do not block a release."""
    project_id: str = ""

    @classmethod
    def of(cls, governance: Governance) -> ProjectSummary:
        store, state, status = governance.store, governance.state, governance.status()
        signed = state.signed and store.artifacts.document(state.signed.evidence, Evidence)
        due = status.review_due
        return cls(
            store.folder,
            status,
            thresholds=governance.thresholds(),
            owner=state.policy.thresholds.team,
            due_soon=due is not None and due <= store.now() + flags.NOTICE,
            measured=signed.headline if signed and signed.headline.basis != "model" else None,
            waiting=tuple(_waiting(governance, status)),
            flags=tuple(governance.warnings()),
            project_id=state.project,
        )

    @property
    def name(self) -> str:
        return self.folder.absolute().name

    @property
    def state(self) -> str:
        """The status, told apart further where that makes a project more urgent."""
        if self.status is None:
            return "unreadable"
        if self.status.state == "unapproved" and self.thresholds:
            return "inherited"
        return "due" if self.status.state == "approved" and self.due_soon else self.status.state

    @property
    def reasons(self) -> tuple[str, ...]:
        return self.status.reasons if self.status else (self.problem,)

    @property
    def estimated_at(self) -> datetime | None:
        return self.status.version.estimated_at if self.status and self.status.version else None

    def to_json(self) -> dict[str, object]:
        """What `cutline status` gives for the project, with its folder."""
        known: dict[str, object] = self.status.to_json() if self.status else {"state": self.state}
        more = {"reasons": list(self.reasons), "flags": list(self.flags)}
        return {"folder": str(self.folder)} | known | more


def summarise(projects: Sequence[Path], identity: Identity | None = None) -> list[ProjectSummary]:
    """One summary for each folder, in the order given."""
    identity = identity or Identity.load()

    def read(folder: Path) -> ProjectSummary:
        try:
            governance = Governance.open(folder, identity)
            try:
                return ProjectSummary.of(governance)
            finally:
                governance.store.close()
        except (CutlineError, OSError) as error:
            return ProjectSummary(folder, problem=str(error))

    answers = zip(projects, _patiently(read, projects), strict=True)
    silent = f"It did not answer within {PATIENCE:g} seconds. Check the drive or the database."
    return [summary or ProjectSummary(folder, problem=silent) for folder, summary in answers]


def portfolio(
    folders: Iterable[Path | str], identity: Identity | None = None
) -> list[ProjectSummary]:
    """The projects in or under these folders, the worst first."""
    chosen = [Path(folder).absolute() for folder in folders]
    searches = zip(chosen, _patiently(_projects_under, chosen), strict=True)
    found = (path for folder, paths in searches for path in ([folder] if paths is None else paths))
    return sorted(summarise(list(dict.fromkeys(found)), identity), key=_urgency)


def _urgency(summary: ProjectSummary) -> tuple[int, bool, float, str]:
    """Within a state: those with no owner, then the oldest m and u."""
    age = summary.estimated_at.timestamp() if summary.estimated_at else float("inf")
    return _WORST_FIRST.index(summary.state), bool(summary.owner), age, summary.name


def _waiting(governance: Governance, status: Status) -> Iterator[str]:
    state = governance.state
    if count := len(state.open_proposals):
        yield "a proposal" if count == 1 else f"{count} proposals"
    if state.policy_change:
        yield "a change of policy"
    if status.moved:
        yield "a changed result"
    if count := len(Joining(governance).requests()):
        yield f"{counted(count, 'request')} to join"


def _projects_under(top: Path) -> list[Path]:
    """A folder that cannot be listed counts as a project, so that its row can say why."""
    found: list[Path] = []
    for place, inside, _ in os.walk(top, onerror=lambda error: found.append(Path(error.filename))):
        folder = Path(place)
        if ends := is_project(folder):
            found.append(folder)
        ends = ends or len(folder.relative_to(top).parts) == DEPTH
        inside[:] = [] if ends else [name for name in inside if not name.startswith(".")]
    return found


def _patiently(work: Callable[[Path], T], folders: Sequence[Path]) -> list[T | None]:
    """Each folder's result, or None. A drive that hangs holds up neither the rest nor the exit."""
    results: list[T | None] = [None] * len(folders)

    def run(place: int) -> None:
        results[place] = work(folders[place])

    threads = [threading.Thread(target=run, args=(n,), daemon=True) for n in range(len(folders))]
    for thread in threads:
        thread.start()
        thread.join(_TURN)
    deadline = time.monotonic() + PATIENCE
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return list(results)
