"""The form that signs a proposal, or a result under an approval."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from cutline.errors import InputError
from cutline.governance.request import SigningRequest
from cutline.governance.state import Approval
from cutline_app import formatting
from cutline_app.evidence_text import thresholds
from cutline_app.screens.signoff.parts import Form
from cutline_app.session import Session
from cutline_app.widgets.cards import Bullets
from cutline_app.widgets.layouts import STRETCH, column, scrolling
from cutline_app.widgets.text import Label, Tone

_MOST_DOUBTS = 3
"""Any more scroll, so that the form fits a small display."""


class ApproveDialog(Form):
    """Signs the request that was on screen, or is refused because the project has moved on."""

    def __init__(self, session: Session, parent: QWidget, request: SigningRequest) -> None:
        evidence = request.evidence
        quality = evidence.headline
        intro = f"You sign for {thresholds(evidence)}, on {evidence.data}."
        title, ok = f"Approve proposal {request.proposal.id}", "Sign and approve"
        if measured := request.measured:
            title, ok = "Sign for this result", "Sign"
            intro = f"You agree to a release of {evidence.data}, as the result now stands."
        super().__init__(parent, session, title, intro, ok)
        self.setMinimumWidth(680)
        if measured:
            moved = (
                f"{measured.gained:,} gained and {measured.lost:,} lost since the last signature"
            )
            self.form.addRow(Label("Links", "quiet"), Label(moved))
        for name, text in (
            ("Precision", str(quality.precision)),
            ("Recall", f"{quality.recall}, among kept pairs"),
            ("Overall recall", quality.overall_text()),
            ("Rests on", quality.rests_on()),
            ("Binds", f"result {evidence.result[:12]}, evidence {request.digest[:12]}"),
        ):
            self.form.addRow(Label(name, "quiet"), Label(text))
        if undecided := evidence.workload.undecided:
            left = f"{formatting.plural(undecided, 'borderline pair')}, not linked until decided"
            self.form.addRow(Label("Undecided", "quiet"), Label(left))
        for _, name, goal, _, verdict in evidence.against_targets():
            said = f"{name} of {formatting.percent(goal)}: {verdict}"
            tone: Tone = "" if verdict == "met" else "orange"
            self.form.addRow(Label("Target", "quiet"), Label(said, tone=tone))
        self._request = request
        self._acknowledged = QCheckBox("I acknowledge these doubts", self)
        self._acknowledged.setVisible(bool(evidence.doubts))
        if evidence.doubts:
            doubts = Bullets(tone="orange")
            doubts.set(evidence.doubts)
            listed: QWidget = doubts
            if len(evidence.doubts) > _MOST_DOUBTS:
                listed = scrolling(column(doubts, STRETCH))
                listed.setFixedHeight(150)
            caption = Label("Doubts", "quiet")
            caption.setAlignment(Qt.AlignmentFlag.AlignTop)
            self.form.addRow(caption, listed)
            self.form.addRow(Label(), self._acknowledged)
        self._reason = self.add_reason()

    def submit(self) -> None:
        signoff, request = self.session.project.signoff, self._request
        reason, acknowledge = self._reason(), self._acknowledged.isChecked()
        if request.evidence.doubts and not acknowledge:
            raise InputError("Tick the box to acknowledge the doubts, or cancel.")
        signoff.require_ready(request, reason=reason, acknowledge=acknowledge)
        passphrase = self.passphrase()
        sign = signoff.approve_release if request.measured else signoff.approve
        self.run_task(
            self.session,
            lambda progress: sign(
                request,
                reason=reason,
                acknowledge=acknowledge,
                passphrase=passphrase,
                progress=progress,
            ),
            self._report,
            "Signing",
        )

    def _report(self, approval: Approval | None) -> None:
        if self._request.measured:
            self.session.notify("Signed for the result.")
            return
        self.session.notify(
            f"Approval {approval.id} is in force."
            if approval
            else "Signed. The proposal needs another approver too."
        )
