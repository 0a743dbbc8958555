"""One export: what it holds, its choices, and the buttons that write it."""

from functools import partial

from cutline.errors import Refused
from cutline.exports.exports import Receipt
from cutline.governance.releasing import require_releasable
from cutline.governance.staleness import Status
from cutline.queues import EXPORTED
from cutline.releases.export import Export, Options, ReleaseForm
from cutline.reports.printable import printable_groupings
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.screens.export.choices import ReleaseChoices
from cutline_app.screens.export.saving import format_options, save
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, Card, Divider
from cutline_app.widgets.controls import Button, Choice, number_box
from cutline_app.widgets.forms import FieldRows
from cutline_app.widgets.layouts import STRETCH, column, holder, row
from cutline_app.widgets.text import Label

_CAPTIONS = 104


class ExportPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Export")
        self._session = session
        self._export: Export | ReleaseForm | None = None
        self._working: float | None = None
        self.description, self.obstacle = Label(wrap=True), Label("", "quiet", wrap=True)
        self.suffix: Choice[str] = Choice("Format")
        self.accept = number_box("Draft threshold", 0, -1000, 1000, digits=2, suffix=" bits")
        self.queue = Choice("Queue", {kind.title: name for name, kind in EXPORTED.items()})
        self.by: Choice[str | None] = Choice("Break down by", {"The category fields": None})
        self.approval: Choice[str] = Choice("Approval")
        fields = self.suffix, self.queue, self.by, self.approval
        self._form = FieldRows(*fields, width=_CAPTIONS)
        self._form.setFieldGrowthPolicy(FieldRows.FieldGrowthPolicy.FieldsStayAtSizeHint)
        for field in (*fields, self.accept):
            field.setMinimumWidth(200)
        self.choices = ReleaseChoices(session, self, self._form)
        self.go = Button("Export…", lambda: self._save(draft=False), "primary")
        self.draft = Button("Export a draft…", lambda: self._save(draft=True))
        self.outcome = Banner()
        self.body.setSpacing(12)
        drafting = FieldRows(width=_CAPTIONS)
        drafting.add("Draft threshold", row(self.accept, self.draft, STRETCH))
        self._drafting = holder(column(Divider(), drafting))
        self.add(self.description, self._form, row(self.go, (self.obstacle, 1)))
        self.add(self._drafting, self.outcome)

    def show_export(self, export: Export | ReleaseForm) -> None:
        session, release = self._session, isinstance(export, ReleaseForm)
        if export is not self._export:
            self.outcome.clear()
        self._export = export
        self.title.setText(export.title)
        self.description.setText(export.description)
        self.suffix.set_options(format_options(export))
        approvals = reversed(session.project.governance.state.approvals)
        self.approval.set_options(
            {f"{a.id}, {formatting.date(a.approved_at)}": a.id for a in approvals}
        )
        run = session.run
        if session.thresholds.accept != self._working:
            self._working = session.thresholds.accept
            self.accept.setValue(self._working)
        if run is not None and "by" in export.options:
            session.load(self, lambda _: printable_groupings(run), self._offer_groupings)
        for field, wanted in (
            (self.queue, "queue" in export.options),
            (self.by, "by" in export.options),
            (self.approval, "approval" in export.options and self.approval.count() > 0),
        ):
            self._form.setRowVisible(field, wanted)
        self.choices.show_for(export)
        self.go.setEnabled(not release)
        session.with_status(self, partial(self._show_obstacle, export))
        self.go.setText("Release…" if release else "Export…")
        self._drafting.setVisible(release)
        self._drafting.setEnabled(run is not None)

    def _offer_groupings(self, groupings: dict[str, str]) -> None:
        titles = {name if by == name else f"{name}, in bands": by for name, by in groupings.items()}
        self.by.set_options({"The category fields": None} | titles)

    def _show_obstacle(self, export: Export | ReleaseForm, status: Status) -> None:
        obstacle = self._obstacle(export, status)
        self.obstacle.setText(obstacle)
        self.go.setEnabled(not obstacle)

    def _obstacle(self, export: Export | ReleaseForm, status: Status) -> str:
        """Why the main button is off. The library decides again when the file is written."""
        governance = self._session.project.governance
        if self._session.run is None and (isinstance(export, ReleaseForm) or not export.audit):
            return "There are no scored pairs yet. Choose the records on the Data screen."
        if "approval" in export.options and not governance.state.approvals:
            return "There is nothing to certify until thresholds are approved."
        if isinstance(export, ReleaseForm):
            if status.state != "approved":
                return "A release needs a valid approval. A draft is marked as one in every row."
            try:
                require_releasable(
                    governance.state, governance.identity.public_key, status, governance.store.now()
                )
            except Refused as refusal:
                return str(refusal)
        return ""

    def _save(self, draft: bool) -> None:
        export, session = self._export, self._session
        if export is None:
            return
        if isinstance(export, ReleaseForm):
            options = Options(draft=draft, thresholds=self._draft_threshold() if draft else None)
            options = self.choices.added_to(options)
        else:
            options = Options(
                thresholds=session.thresholds,
                queue=self.queue.value,
                by=self.by.value,
                approval=self.approval.value if self.approval.count() else None,
            )
        self.outcome.clear()
        save(session, self, export, self.suffix.value, options, self._done)

    def _draft_threshold(self) -> Thresholds:
        """The working threshold while the box still shows it, since the box rounds."""
        working, accept = self._session.thresholds.accept, self.accept.value()
        return Thresholds.of(working if accept == round(working, 2) else accept)

    def _done(self, receipt: Receipt) -> None:
        self.outcome.set("\n".join((receipt.sentence(), *receipt.notes)), "success")
