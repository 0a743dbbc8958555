"""The form that signs a proposal."""

from PySide6.QtWidgets import QCheckBox, QWidget

from cutline.errors import InputError
from cutline.governance.signoff import ApprovalRequest
from cutline.governance.state import Approval
from cutline_app import formatting
from cutline_app.evidence_text import thresholds
from cutline_app.screens.signoff.parts import Form
from cutline_app.session import Session
from cutline_app.widgets.layouts import scrolling
from cutline_app.widgets.text import Label, Tone


class ApproveDialog(Form):
    """Signs the request that was on screen, or is refused because the project has moved on."""

    def __init__(
        self, session: Session, parent: QWidget, approval_request: ApprovalRequest
    ) -> None:
        evidence = approval_request.evidence
        quality = evidence.quality
        intro = f"You sign for {thresholds(evidence)}, on {evidence.data}."
        title = f"Approve proposal {approval_request.proposal.id}"
        super().__init__(parent, session, title, intro, "Sign and approve")
        self.setMinimumWidth(680)
        for name, text in (
            ("Precision", str(quality.precision)),
            ("Recall", f"{quality.recall}, among kept pairs"),
            ("Rests on", quality.rests_on()),
            ("Binds", f"model {evidence.model[:12]}, evidence {approval_request.digest[:12]}"),
        ):
            self.form.addRow(Label(name, "quiet"), Label(text))
        for name, goal, _, verdict in evidence.against_targets():
            said = f"{name} of {formatting.percent(goal)}: {verdict}"
            tone: Tone = "" if verdict == "met" else "orange"
            self.form.addRow(Label("Target", "quiet"), Label(said, tone=tone))
        self._approval_request = approval_request
        self._reason = self.add_reason()
        self._acknowledged = QCheckBox("I acknowledge these doubts", self)
        self._acknowledged.setVisible(bool(evidence.doubts))
        if evidence.doubts:
            doubts = Label(
                "\n".join(f"• {doubt}" for doubt in evidence.doubts), tone="orange", wrap=True
            )
            self.add("", scrolling(doubts)).setFixedHeight(min(24 + 22 * len(evidence.doubts), 170))
            self.add("", self._acknowledged)

    def submit(self) -> None:
        signoff, approval_request = self.session.project.signoff, self._approval_request
        reason, acknowledge = self._reason(), self._acknowledged.isChecked()
        if approval_request.evidence.doubts and not acknowledge:
            raise InputError("Tick the box to acknowledge the doubts, or cancel and reject.")
        signoff.require_ready(approval_request, reason=reason, acknowledge=acknowledge)
        passphrase = self.passphrase()
        self.run_task(
            self.session,
            lambda progress: signoff.approve(
                approval_request,
                reason=reason,
                acknowledge=acknowledge,
                passphrase=passphrase,
                progress=progress,
            ),
            self._report,
            "Signing",
        )

    def _report(self, approval: Approval | None) -> None:
        self.session.notify(
            f"Approval {approval.id} is in force."
            if approval
            else "Signed. The proposal needs another approver too."
        )
