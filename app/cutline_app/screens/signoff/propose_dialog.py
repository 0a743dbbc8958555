"""The form that proposes thresholds, with a preview of the evidence."""

from PySide6.QtWidgets import QWidget

from cutline.governance.evidence import Evidence
from cutline.thresholds import Thresholds
from cutline_app import evidence_text
from cutline_app.screens.signoff.parts import Form
from cutline_app.session import Session
from cutline_app.widgets.controls import number_box
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

FARTHEST = 10_000.0


class ProposeDialog(Form):
    """Starts from the working thresholds, and ends on the Sign-off screen. Show it with `open`."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = "Nothing changes until an approver has read the evidence and signed."
        super().__init__(parent, session, "Propose thresholds", intro, "Propose")
        self.setMinimumWidth(820)
        self._reason = self.add_reason("Why these thresholds suit what the links are for")
        working = session.thresholds
        self._accept, self._reject = (
            self.add(name, number_box(name, value, -FARTHEST, FARTHEST, digits=2, suffix=" bits"))
            for name, value in (("Accept from", working.accept), ("Reject below", working.reject))
        )
        self._table = ArrowTable(
            "Evidence", empty="Working out the figures…", sortable=False, whole=True
        )
        self._basis = Label("", "quiet", wrap=True)
        self.body.addWidget(self._table)
        self.body.addWidget(self._basis)
        self.body.addStretch()
        self.resize(760, 670)
        for box in (self._accept, self._reject):
            box.setMaximumWidth(140)
            box.valueChanged.connect(self._preview)
        self._preview()

    def submit(self) -> None:
        self._accept.interpretText()
        self._reject.interpretText()
        session, reason = self.session, self._reason()
        signoff, thresholds = session.project.signoff, self._thresholds()
        self.run_task(
            session,
            lambda progress: signoff.propose(thresholds, reason=reason, progress=progress),
            lambda proposal: session.go_to("signoff", proposal.id),
            "Proposing",
        )

    def _thresholds(self) -> Thresholds:
        accept = _unrounded(self._accept.value(), self.session.thresholds.accept)
        reject = _unrounded(self._reject.value(), self.session.thresholds.reject)
        return Thresholds.of(accept, min(accept, reject))

    def _preview(self) -> None:
        if self._reject.value() > self._accept.value():
            self._reject.setValue(self._accept.value())
        project, thresholds = self.session.project, self._thresholds()
        self.session.load(self, lambda _: project.signoff.preview(thresholds).evidence, self._show)

    def _show(self, evidence: Evidence) -> None:
        self._table.set_table(evidence_text.comparison(evidence))
        self._basis.setText(f"The figures rest on {evidence.quality.rests_on()}.")


def _unrounded(shown: float, working: float) -> float:
    """A suggested threshold can sit exactly on a weight, whose pairs rounding would drop."""
    return working if shown == round(working, 2) else shown
