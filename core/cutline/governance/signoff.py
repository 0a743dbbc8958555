"""Proposing thresholds, and signing, rejecting, withdrawing or revoking them."""

from dataclasses import replace
from typing import Any

from cutline.errors import InputError, Refused, Setting, require_reason
from cutline.governance import approvals, events, quorum, releasing, staleness
from cutline.governance.drift import Drift
from cutline.governance.governance import Governance
from cutline.governance.preview import ProposalPreview
from cutline.governance.request import SigningRequest
from cutline.governance.state import Approval, Proposal
from cutline.progress import Progress, silent
from cutline.quality.quality import Quality
from cutline.review.events import Claimed
from cutline.review.review import Review
from cutline.runs.runs import Runs
from cutline.store.verify import verify_store
from cutline.thresholds import Thresholds


class SignOff:
    """The life of a proposal. `Rules` has the last word on every step."""

    def __init__(
        self, governance: Governance, runs: Runs, review: Review, quality: Quality, drift: Drift
    ) -> None:
        self._governance = governance
        self._store = governance.store
        self._runs = runs
        self._review = review
        self._quality = quality
        self._drift = drift

    def preview(self, accept: Thresholds | float, reject: float | None = None) -> ProposalPreview:
        """What these thresholds would mean on the current run. Nothing is recorded."""
        cuts = Thresholds.of(accept, reject)
        found = ProposalPreview.of(self._governance, self._runs, self._review, self._quality, cuts)
        return replace(found, proposer=self._governance.key)

    def propose(
        self,
        accept: Thresholds | float,
        reject: float | None = None,
        *,
        reason: str,
        progress: Progress = silent,
    ) -> Proposal:
        """Without `reject`, the thresholds are equal and nothing is left to review."""
        self._store.refresh()
        state, key = self._governance.state, self._governance.key
        state.people.require(key, events.Proposed.roles)
        quorum.require_proposer(state, key, "thresholds")
        require_reason(reason)
        preview = self.preview(accept, reject)
        self._drift.check(progress)
        progress("Gathering the evidence", 0.0)
        evidence = preview.evidence
        progress("Gathering the evidence", 1.0)
        event = self._store.record(
            events.Proposed(
                accept=evidence.accept,
                reject=evidence.reject,
                run=evidence.run,
                model=evidence.model,
                evidence=self._store.artifacts.put_document(evidence),
                basis=evidence.quality.basis,
                reason=reason,
            )
        )
        return self._governance.state.proposals[event.sequence]

    def proposal(self, number: int | None = None) -> Proposal:
        """An open proposal. Without a number, the only one."""
        self._store.refresh()
        state = self._governance.state
        if number is not None:
            if number not in state.proposals:
                raise InputError(f"There is no proposal {number}. `cutline proposals` lists them.")
            return approvals.open_proposal(state, number)
        waiting = state.open_proposals
        if len(waiting) > 1:
            numbers = ", ".join(str(proposal.id) for proposal in waiting)
            raise InputError(f"Several proposals are open ({numbers}). Name one.")
        if not state.proposals:
            raise Refused("No proposal is open. Somebody must propose thresholds first.")
        return waiting[0] if waiting else approvals.open_proposal(state, max(state.proposals))

    def open(self, number: int | None = None) -> SigningRequest:
        """A proposal with its evidence as it stands now, which may be later than the proposer's."""
        proposal = self.proposal(number)
        seen = self._store.head.sequence
        preview = self._preview_of(proposal)
        return SigningRequest(proposal, preview, preview.evidence, seen)

    def _preview_of(self, proposal: Proposal) -> ProposalPreview:
        return replace(self.preview(proposal.thresholds), proposer=proposal.event.actor)

    def lacking(self, proposal: Proposal) -> list[str]:
        """The signatures that a proposal still needs."""
        state = self._governance.state
        return quorum.lacking(state, proposal.signatures, quorum.subjects_of_sign_off(state))

    def require_signable(self, proposal: Proposal) -> None:
        """Refuse, with the reason, unless the current user could approve this."""
        state, key = self._governance.state, self._governance.key
        current = approvals.open_proposal(state, proposal.id)
        approvals.require_signable(state, current, key, self._store.now())

    def require_may_sign(self, request: SigningRequest) -> None:
        state, key = self._governance.state, self._governance.key
        if request.measured is None:
            self.require_signable(request.proposal)
        else:
            status = staleness.status(state, self._store.now(), request.measured)
            releasing.require_signable(state, key, status)

    def require_ready(self, request: SigningRequest, *, reason: str, acknowledge: bool) -> None:
        """Every check that signing makes before it needs the passphrase."""
        self.require_may_sign(request)
        require_reason(reason)
        self.require_unchanged(request)
        if request.evidence.doubts and not acknowledge:
            listed = "".join(f"\n- {doubt}" for doubt in request.evidence.doubts)
            raise Refused(
                f"These doubts must be acknowledged to sign:{listed}", Setting("acknowledge")
            )

    def require_unchanged(self, request: SigningRequest) -> None:
        """Refuse if the ledger has gained any event that could alter what the request shows."""
        since = self._store.head.sequence - request.seen
        harmless = (*approvals.HARMLESS, Claimed)
        if since != sum(len(self._store.rows(kind, request.seen)) for kind in harmless):
            raise Refused(approvals.CHANGED)

    def approve(
        self,
        request: SigningRequest | None = None,
        *,
        reason: str,
        acknowledge: bool = False,
        passphrase: str | None = None,
        progress: Progress = silent,
    ) -> Approval | None:
        """Sign. Returns the approval, or None while it needs other people's signatures too."""
        request = request or self.open()
        bound = self._checked(request, reason, acknowledge, progress)
        proposed = request.proposal.event.action
        action = events.Approved(
            proposal=request.proposal.id,
            accept=proposed.accept,
            reject=proposed.reject,
            run=proposed.run,
            model=proposed.model,
            **bound,
        )
        self._governance.record_sealed(action, passphrase, lambda: self.require_unchanged(request))
        approval = self._governance.in_force()
        return approval if approval and approval.proposal == request.proposal.event else None

    def _require_proven(self, request: SigningRequest, progress: Progress) -> None:
        """The request's decisions were read unchecked, so verify them all and gather it again."""
        verify_store(self._store, progress)
        progress("Checking the evidence", 0.0)
        self.require_unchanged(request)
        review = Review(self._store, self._runs)
        quality = Quality(self._store, self._runs, review)
        preview = ProposalPreview.of(
            self._governance, self._runs, review, quality, request.preview.thresholds
        )
        shown = request.preview
        if replace(preview, proposer=shown.proposer, since=shown.since).evidence != shown.evidence:
            self.require_unchanged(request)
            raise Refused(
                "The evidence shown does not follow from the verified log, so nothing was signed. "
                "Close the project and open it again."
            )

    def reject(self, number: int | None = None, *, reason: str) -> None:
        require_reason(reason)
        self._store.record(events.Rejected(proposal=self.proposal(number).id, reason=reason))

    def withdraw(self, number: int | None = None, *, reason: str) -> None:
        require_reason(reason)
        self._store.record(events.Withdrawn(proposal=self.proposal(number).id, reason=reason))

    def revoke(self, *, reason: str) -> None:
        """End the approval in force, which stops every final export until the next."""
        require_reason(reason)
        approval = self._governance.in_force()
        if approval is None:
            raise Refused("No approval is in force, so there is none to revoke.")
        self._store.record(events.Revoked(approval=approval.id, reason=reason))

    def open_result(self) -> SigningRequest:
        """The result as it stands under the approval, and how it has moved since it was signed."""
        self._store.refresh()
        approval = self._governance.status().require_approval(despite_moves=True)
        seen = self._store.head.sequence
        state = self._governance.state
        proposal = state.proposals[approval.proposal.sequence]
        preview = replace(self._preview_of(proposal), since=state.require_signed().until)
        return SigningRequest.for_result(proposal, preview, seen)

    def approve_release(
        self,
        request: SigningRequest | None = None,
        *,
        reason: str,
        acknowledge: bool = False,
        passphrase: str | None = None,
        progress: Progress = silent,
    ) -> None:
        """Sign for one result: for its release, and as the second person on any change to it."""
        request = request or self.open_result()
        if request.measured is None:
            raise InputError("That request is for a proposal. Approve it instead.")
        bound = self._checked(request, reason, acknowledge, progress)
        self._governance.watch.record(request.measured)
        action = events.ReleaseApproved(
            approval=self._governance.state.approvals[-1].id, run=request.evidence.run, **bound
        )
        self._governance.record_sealed(action, passphrase, lambda: self.require_unchanged(request))

    def _checked(
        self, request: SigningRequest, reason: str, acknowledge: bool, progress: Progress
    ) -> dict[str, Any]:
        """What any signature says of what its signer saw, once all of that is found to hold."""
        self._store.refresh()
        self.require_ready(request, reason=reason, acknowledge=acknowledge)
        self._require_proven(request, progress)
        return {
            "reason": reason,
            "result": request.evidence.result,
            "evidence": self._store.artifacts.put_document(request.evidence),
            "seen": request.seen,
            "acknowledged": request.evidence.codes,
        }
