"""Restricted columns, the retention period and erasure."""

from PySide6.QtWidgets import QSpinBox

from cutline.governance import retention
from cutline_app import formatting, policy_text
from cutline_app.screens.signoff.erase_dialog import ask_extracts, ask_records
from cutline_app.screens.signoff.parts import Form, Tab
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.forms import TickList
from cutline_app.widgets.layouts import STRETCH, column, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

_RESTRICTION = (
    "Only owners see the values of a restricted column. Others see at most whether it agrees. "
    "Anybody who can read the project's files can still read it there."
)


class PrivacyTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._restricted = Label(wrap=True)
        self._restrict = Button("Restrict columns…", self._ask_columns)
        self._columns = Card(
            "Restricted columns",
            self._restricted,
            Label(_RESTRICTION, "quiet", wrap=True),
            row(self._restrict, STRETCH),
        )
        self._period = Label(wrap=True)
        self._extracts = ArrowTable("Stored extracts", empty="No records are stored yet.")
        self._buttons = (
            Button("Set the retention period…", self._ask_period),
            Button("Erase old extracts…", lambda: ask_extracts(self, session)),
            Button("Erase a person…", lambda: ask_records(self, session)),
        )
        buttons = row(*self._buttons, STRETCH, gap=8)
        stored = Card("Stored extracts", self._period, (self._extracts, 1), buttons)
        column(self._columns, (stored, 1), parent=self)

    def refresh(self) -> None:
        access = self.session.access
        owner = "owner" in access.roles
        self._restricted.setText(", ".join(access.restricted) or "No column is restricted.")
        self._columns.hint.setText("" if owner else "only an owner can change this")
        for button in (self._restrict, *self._buttons):
            button.setEnabled(owner and self.session.run is not None)
        self._period.setText(f"Retention period: {policy_text.retention(self.state.policy)}.")
        stored = retention.extracts(self.state)[::-1]
        overdue = retention.overdue(self.state, self.governance.store.now())
        self._extracts.set_table(
            {
                "Arrived": [formatting.date(run.time) for run in stored],
                "Records": [run.action.data for run in stored],
                "State": [
                    "past the period" if run in overdue else "kept" if place else "current"
                    for place, run in enumerate(stored)
                ],
            }
        )

    def _ask_period(self) -> None:
        intro = "Overview says when an old extract has outlived it. Nothing is erased by itself."
        form = Form(self, self.session, "Retention period", intro, "Save")
        months = form.add("Months", QSpinBox(maximum=1200))
        months.setSpecialValueText("No limit")
        months.setValue(self.state.policy.retention_months or 0)
        reason = form.add_reason()

        def save() -> None:
            if not self.governance.set_retention(months.value() or None, reason=reason()):
                self.session.notify("A longer period waits for an approver.")

        form.ask(save)

    def _ask_columns(self) -> None:
        project, now = self.session.project, self.session.access.restricted
        form = Form(self, self.session, "Restrict columns", _RESTRICTION, "Save")
        columns = form.add("Owners only", TickList(project.quality.run.records.columns, now, 10))
        reason = form.add_reason()
        form.ask(
            lambda: project.restrict(
                *columns.names(ticked=True), lift=columns.names(ticked=False), reason=reason()
            )
        )
