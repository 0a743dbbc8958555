"""What an approver has opened in order to sign it."""

import hashlib
from dataclasses import dataclass

from cutline.governance import restoring, staleness
from cutline.governance.doubts import Doubt, with_doubts
from cutline.governance.evidence import Evidence
from cutline.governance.measures import ResultMeasured
from cutline.governance.movement import measure
from cutline.governance.preview import ProposalPreview
from cutline.governance.state import Proposal


@dataclass(frozen=True, eq=False)
class SigningRequest:
    """A proposal, or the result under an approved one. A signature holds for nothing later."""

    proposal: Proposal
    preview: ProposalPreview
    evidence: Evidence
    seen: int
    """The ledger's last event when it was opened."""
    measured: ResultMeasured | None = None
    """For a result, how it has moved since it was last signed for."""

    @classmethod
    def for_result(
        cls, proposal: Proposal, preview: ProposalPreview, seen: int
    ) -> "SigningRequest":
        """The approval has settled its own doubts, so only the moves are left to acknowledge."""
        governance, evidence = preview.governance, preview.evidence
        measured = measure(governance, preview.review, preview.quality, preview.new, seen)
        moved = staleness.moved(measured, governance.state.policy.limits)
        moved |= restoring.doubts(governance.state, governance.store.settings.restored)
        evidence = evidence.model_copy(update={"notes": (*evidence.doubts, *evidence.notes)})
        evidence = with_doubts(evidence, [Doubt(*move) for move in moved.items()])
        return cls(proposal, preview, evidence, seen, measured)

    @property
    def digest(self) -> str:
        """The name that the evidence will have as an artifact."""
        return hashlib.sha256(self.evidence.model_dump_json().encode()).hexdigest()

    @property
    def updated(self) -> bool:
        """Whether the evidence has moved on since the proposer saw it."""
        return self.digest != self.proposal.event.action.evidence
