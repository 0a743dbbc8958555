"""The form that signs a proposal."""

from PySide6.QtWidgets import QCheckBox, QWidget

from cutline.errors import InputError
from cutline.governance.events import thresholds_text
from cutline.governance.signoff import Dossier
from cutline.governance.state import Approval
from cutline_app.screens.signoff.parts import Form
from cutline_app.session import Session
from cutline_app.widgets.layouts import scrolling
from cutline_app.widgets.text import Label


class ApproveDialog(Form):
    """Signs the dossier that was on screen, or is refused because the project has moved on."""

    def __init__(self, session: Session, parent: QWidget, dossier: Dossier) -> None:
        evidence = dossier.evidence
        intro = (
            f"You sign for {thresholds_text(evidence.accept, evidence.reject)} on {evidence.data}: "
            f"precision {evidence.quality.precision}, recall {evidence.quality.recall}, resting on "
            f"{evidence.quality.rests_on()}. Your signature binds model {evidence.model[:12]}, "
            f"run {evidence.run} and evidence {dossier.digest[:12]}."
        )
        title = f"Approve proposal {dossier.proposal.id}"
        super().__init__(parent, session, title, intro, "Sign and approve")
        self.setMinimumWidth(600)
        self._dossier = dossier
        self._reason = self.add_reason()
        self._acknowledged = QCheckBox("I acknowledge these doubts", self)
        self._acknowledged.setVisible(bool(evidence.doubts))
        if evidence.doubts:
            doubts = Label("\n".join(f"• {doubt}" for doubt in evidence.doubts), wrap=True)
            self.add("", scrolling(doubts)).setMaximumHeight(180)
            self.add("", self._acknowledged)

    def submit(self) -> None:
        signoff, dossier = self.session.project.signoff, self._dossier
        reason, acknowledge = self._reason(), self._acknowledged.isChecked()
        if dossier.evidence.doubts and not acknowledge:
            raise InputError("Tick the box to acknowledge the doubts, or cancel and reject.")
        signoff.require_ready(dossier, reason=reason, acknowledge=acknowledge)
        passphrase = self.passphrase()
        self.run_task(
            self.session,
            lambda _: signoff.approve(
                dossier, reason=reason, acknowledge=acknowledge, passphrase=passphrase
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
