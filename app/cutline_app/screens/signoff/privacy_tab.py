"""Restricted columns, the retention period and erasure."""

from cutline_app.screens.review.context_dialog import ColumnList
from cutline_app.screens.signoff.parts import Form, Tab
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import STRETCH, column, row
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
        column(self._columns, STRETCH, parent=self)

    def refresh(self) -> None:
        access = self.session.access
        owner = "owner" in access.roles
        self._restricted.setText(", ".join(access.restricted) or "No column is restricted.")
        self._columns.hint.setText("" if owner else "only an owner can change this")
        self._restrict.setEnabled(owner and self.session.run is not None)

    def _ask_columns(self) -> None:
        project, now = self.session.project, self.session.access.restricted
        form = Form(self, self.session, "Restrict columns", _RESTRICTION, "Save")
        columns = form.add("Owners only", ColumnList(project.quality.run.records.columns, now))
        reason = form.add_reason()
        form.ask(
            lambda: project.restrict(
                *columns.names(ticked=True), lift=columns.names(ticked=False), reason=reason()
            )
        )
