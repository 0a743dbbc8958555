"""Every proposal so far, and what was inherited from an older system."""

from datetime import date
from textwrap import shorten

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from cutline.errors import InputError
from cutline.governance.events import EstimatesInherited, Revoked
from cutline.governance.state import Proposal
from cutline.store.events import Event
from cutline_app import formatting
from cutline_app.screens.signoff.parts import Form, Tab
from cutline_app.screens.signoff.propose_dialog import FARTHEST
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, number_box, text_box
from cutline_app.widgets.layouts import STRETCH, column, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label


class HistoryTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table = ArrowTable(
            "Proposals",
            formats={"Proposal": str},
            stretch="Reason",
            empty="No thresholds have been proposed yet.",
        )
        self._claims = Label(wrap=True, selectable=True)
        enter = Button("Enter inherited values…", lambda: InheritDialog(session, self).open())
        self._story = Label("", "quiet", wrap=True, selectable=True)
        self._table.row_selected.connect(self._tell)
        inherited = Card("Inherited from an older system", self._claims, row(enter, STRETCH))
        column((Card("Proposals", (self._table, 1), self._story), 1), inherited, parent=self)

    def refresh(self) -> None:
        state, name_of = self.state, self.state.people.name_of
        proposals = list(reversed(state.proposals.values()))
        self._table.set_table(
            {
                "Proposal": [p.id for p in proposals],
                "Accept from": [p.thresholds.accept for p in proposals],
                "Reject below": [p.thresholds.reject for p in proposals],
                "Proposed": [formatting.when(p.event.time) for p in proposals],
                "By": [name_of(p.event.actor) for p in proposals],
                "Outcome": [self._outcome(p) for p in proposals],
                "Reason": [p.event.action.reason for p in proposals],
            }
        )
        self._story.clear()
        if proposals:
            self._table.select_row(0)
        estimates = self.governance.store.latest(EstimatesInherited)
        claims = [
            f"{name_of(event.actor)} {event.action.sentence()}. {event.action.source}".strip()
            for event in (state.inherited, estimates)
            if event
        ]
        self._claims.setText(
            "\n".join(claims)
            or "If thresholds or m and u come from before this project, enter their claimed date "
            "and author. They are marked as unverified, and approve nothing."
        )

    def _outcome(self, proposal: Proposal) -> str:
        if proposal.closed is None or proposal.outcome == "outdated":
            return proposal.outcome
        approval = self.state.approval
        in_force = approval and approval.proposal == proposal.event
        since = ", in force" if in_force else ", revoked" * bool(self._revocations(proposal))
        return f"{proposal.outcome} by {self.state.people.name_of(proposal.closed.actor)}{since}"

    def _revocations(self, proposal: Proposal) -> list[Event[Revoked]]:
        ids = [a.id for a in self.state.approvals if a.proposal == proposal.event]
        return [e for e in self.governance.store.events(Revoked) if e.action.approval in ids]

    def _tell(self, place: int) -> None:
        """Every step of the selected proposal, with its reason."""
        proposal = self.state.proposals[self._table.table["Proposal"][place].as_py()]
        steps = (
            proposal.event,
            *proposal.signatures,
            proposal.closed,
            *self._revocations(proposal),
        )
        told = (
            f"{formatting.when(e.time)}: {self.state.people.name_of(e.actor)} {e.action.sentence()}"
            for e in steps
            if e is not None
        )
        self._story.setText(
            "\n".join(shorten(line, 300, placeholder="…") for line in dict.fromkeys(told))
        )


class InheritDialog(Form):
    """Enters an older system's thresholds, the date of its m and u, or both."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = "Enter what the older system claims. It is recorded as unverified."
        super().__init__(parent, session, "Inherited values", intro, "Enter")
        self._author = self.add("Said to be set by", text_box("", placeholder="A person or team"))
        self._source = self.add("Source", text_box("", placeholder="Where the claim comes from"))
        self._thresholds = self.add("", QCheckBox("It has thresholds"))
        self._accept, self._reject = (
            self.add(name, number_box(name, 0, -FARTHEST, FARTHEST, digits=2, suffix=" bits"))
            for name in ("Accept from", "Reject below")
        )
        self._set_on = self.add(
            "Thresholds set on", text_box("", placeholder="YYYY-MM-DD, if known")
        )
        self._thresholds.setChecked(True)
        for field in (self._accept, self._reject, self._set_on):
            self._thresholds.toggled.connect(field.setEnabled)
        self._thresholds.setChecked(not self.governance.state.approvals)
        self._estimated_on = self.add(
            "m and u estimated on",
            text_box("", placeholder="YYYY-MM-DD"),
            "Only if the current m and u come from that system. Their age counts from this date.",
        )

    def submit(self) -> None:
        self.governance.inherit(
            self._accept.value() if self._thresholds.isChecked() else None,
            self._reject.value(),
            set_on=_day(self._set_on),
            estimated_on=_day(self._estimated_on),
            author=self._author.text(),
            source=self._source.text(),
        )


def _day(box: QLineEdit) -> date | None:
    text = box.text().strip()
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise InputError(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None
