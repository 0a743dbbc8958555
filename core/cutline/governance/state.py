"""What the ledger's events add up to. Only `Rules` changes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from cutline.errors import Refused
from cutline.governance import events, rights_events
from cutline.governance.measures import DriftMeasured, ResultMeasured
from cutline.governance.people import People
from cutline.governance.policy import Policy, Subject
from cutline.runs.events import ModelAdopted, RunScored
from cutline.store.events import Action, Erased, Event
from cutline.thresholds import Thresholds

Fate = Literal["open", "approved", "rejected", "withdrawn", "outdated"]


@dataclass(frozen=True)
class Version:
    """One version of m and u, and the date that its age counts from."""

    event: Event[ModelAdopted]
    estimated_at: datetime
    estimated_by: str
    verified: bool
    """False when the values were not estimated here, so that the date is only a claim."""

    @property
    def model(self) -> str:
        return self.event.action.model

    @property
    def spec(self) -> str:
        return self.event.action.spec


@dataclass(frozen=True)
class Proposal:
    """Proposed thresholds, the signatures on them so far, and what became of them."""

    event: Event[events.Proposed]
    signatures: tuple[Event[events.Approved], ...] = ()
    outcome: Fate = "open"
    closed: Event[Action] | None = None

    @property
    def id(self) -> int:
        return self.event.sequence

    @property
    def thresholds(self) -> Thresholds:
        return self.event.action.thresholds


@dataclass(frozen=True)
class Approval:
    """A proposal that has all its signatures. It may since have gone stale."""

    proposal: Event[events.Proposed]
    signatures: tuple[Event[events.Approved], ...]
    run: Event[RunScored]
    version: Version
    proposed_by: str
    approvers: tuple[str, ...]
    self_approved: bool
    caveats: tuple[str, ...]
    """Whatever weakens the second pair of eyes, a sentence each. Every certificate shows them."""

    @property
    def id(self) -> str:
        return self.signatures[-1].hash[:12]

    @property
    def thresholds(self) -> Thresholds:
        return self.proposal.action.thresholds

    @property
    def accept(self) -> float:
        return self.thresholds.accept

    @property
    def approved_by(self) -> str:
        return ", ".join(self.approvers)

    @property
    def approved_at(self) -> datetime:
        return self.signatures[-1].time

    @property
    def evidence(self) -> str:
        """The artifact that holds what the last approver saw."""
        return self.signatures[-1].action.evidence


@dataclass(frozen=True)
class Signed:
    """The result that a second person last signed for, from which any change is measured."""

    event: Event[Action]
    run: int
    until: int
    """The last event that they saw."""
    result: str
    evidence: str


@dataclass(frozen=True)
class PolicyChange:
    """A looser policy that waits for the approvers of these decisions."""

    event: Event[rights_events.PolicyChanged]
    subjects: tuple[Subject, ...]
    signatures: tuple[Event[rights_events.PolicyApproved], ...] = ()


@dataclass
class State:
    """A project's governance after some event."""

    project: str = ""
    """The hash of the first event."""
    demo: bool = False
    rules: int = 1
    """The latest version of the rules that any event was written under."""
    people: People = field(default_factory=People)
    policy: Policy = field(default_factory=Policy)
    policy_change: PolicyChange | None = None
    loosenings: list[PolicyChange] = field(default_factory=list)
    """Those that took effect."""
    self_approval: bool = False
    versions: list[Version] = field(default_factory=list)
    runs: list[Event[RunScored]] = field(default_factory=list)
    drifts: dict[tuple[int, int], Event[DriftMeasured]] = field(default_factory=dict)
    """By baseline and run."""
    inherited: Event[events.ThresholdsInherited] | None = None
    targets: list[Event[events.TargetsRegistered]] = field(default_factory=list)
    first_results: Event[Action] | None = None
    """When truth or clerical decisions first arrived. Later targets were not set blind."""
    proposals: dict[int, Proposal] = field(default_factory=dict)
    approvals: list[Approval] = field(default_factory=list)
    revocation: Event[events.Revoked] | None = None
    """Set when the last approval was revoked."""
    signed: Signed | None = None
    measured: Event[ResultMeasured] | None = None
    """The latest measure of the current run against `signed`."""
    release_signatures: list[Event[events.ReleaseApproved]] = field(default_factory=list)
    history: list[Event[Action]] = field(default_factory=list)
    """Every event but the routine ones."""

    @property
    def version(self) -> Version | None:
        return self.versions[-1] if self.versions else None

    @property
    def run(self) -> Event[RunScored] | None:
        return self.runs[-1] if self.runs else None

    @property
    def approval(self) -> Approval | None:
        """The approval in force, stale or not."""
        return self.approvals[-1] if self.approvals and self.revocation is None else None

    @property
    def is_signed(self) -> bool:
        """Whether anybody has ever signed anything with their approval key."""
        return any(isinstance(event.action, events.Sealed) for event in self.history)

    @property
    def open_proposals(self) -> list[Proposal]:
        return [p for p in list(self.proposals.values()) if p.outcome == "open"]

    @property
    def erased_extracts(self) -> set[str]:
        erasures = (event.action for event in self.history if isinstance(event.action, Erased))
        return {snapshot for erasure in erasures for snapshot in erasure.extracts}

    def require_signed(self) -> Signed:
        if self.signed is None:
            raise Refused("No approval is in force.")
        return self.signed

    def before_results(self, event: Event[Action]) -> bool:
        return self.first_results is None or event.sequence < self.first_results.sequence

    @property
    def baseline(self) -> Event[RunScored] | None:
        """The run that the current run's drift counts from. None when there is nothing to measure.

        It is the approved run, or failing that the first run of these m and u. It is never the
        previous run, so that small steps cannot add up unseen.
        """
        run, version, approval = self.run, self.version, self.approval
        if run is None or version is None:
            return None
        if approval and approval.version.model == run.action.model:
            trusted = approval.run
        else:
            since = version.event.sequence if version.event.action.estimated else 0
            same_model = (r for r in self.runs if r.action.model == run.action.model)
            trusted = next((r for r in same_model if r.sequence > since), run)
        return None if same_result(trusted.action, run.action) else trusted

    @property
    def scale_run(self) -> Event[RunScored] | None:
        """The latest run of the model that the thresholds in force were set for."""
        if self.approval:
            model = self.approval.version.model
        elif self.inherited and self.runs:
            earlier = (run for run in reversed(self.runs) if run.sequence < self.inherited.sequence)
            model = next(earlier, self.runs[0]).action.model
        else:
            return None
        return next(run for run in reversed(self.runs) if run.action.model == model)

    @property
    def drift(self) -> Event[DriftMeasured] | None:
        """The current run's drift, once it has been measured."""
        baseline, run = self.baseline, self.run
        return self.drifts.get((baseline.sequence, run.sequence)) if baseline and run else None


def states(event: Event[Action], stated: Sequence[str], codes: Sequence[str]) -> bool:
    """Whether an event lists all of `codes`. Format 1 gave sentences, which are only counted."""
    return len(stated) >= len(codes) if event.rules == 1 else set(codes) <= set(stated)


def same_result(first: RunScored, second: RunScored) -> bool:
    """Whether one run merely repeats the other."""
    return (first.records, first.model, first.pairs) == (second.records, second.model, second.pairs)
