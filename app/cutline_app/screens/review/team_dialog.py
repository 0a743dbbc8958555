"""The team's page: progress, pace, agreement and the forecast finish, and the lead's tools."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from cutline.errors import CutlineError
from cutline.queues import Queues
from cutline.review.agreement import Agreement, agreement
from cutline.runs.run import Run
from cutline.supervision.events import KnownAnswersSet
from cutline.supervision.progress import ReviewerProgress
from cutline_app import formatting
from cutline_app.screens.review import lead_dialogs
from cutline_app.session import Session
from cutline_app.team_text import forecast_text, progress_cells
from cutline_app.widgets.cards import StatTile
from cutline_app.widgets.controls import Button, count_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label


class TeamDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, run: Run) -> None:
        leads = lead_dialogs.leads(session)
        super().__init__(parent, "The team", ok="Save" if leads else "Close")
        self._session, self._run = session, run
        self.finish, self.twice = StatTile("Forecast finish"), StatTile("Judged by two people")
        self.agreed, self.kappa = StatTile("Same verdict"), StatTile("Cohen's kappa")
        self.table = ArrowTable("Reviewers", empty="The project has no analyst.", sortable=False)
        tools = (
            Button("Assign a queue…", partial(self._ask, lead_dialogs.AssignDialog)),
            Button("Write outside reviewers’ sheets…", self._write_sheets),
            Button(
                "Practice and known answers…", partial(self._ask, lead_dialogs.KnownAnswersDialog)
            ),
        )
        self.body.insertLayout(0, row(self.finish, self.twice, self.agreed, self.kappa))
        self.body.insertWidget(1, self.table, 1)
        self._known = Label("", "muted")
        self.body.insertLayout(2, row(*tools, self._known, STRETCH, gap=8))
        for button in tools:
            button.setVisible(leads)
        self._before = round(session.project.review.double_share * 100)
        self.share = self.add(
            "Double review",
            count_box("", self._before, 0, 100, suffix="% of judged pairs"),
            "They go, blind, to another analyst's Second opinions queue. "
            "A proposer or an owner sets the share.",
        )
        self.share.setMaximumWidth(240)
        self.share.setEnabled(leads)
        self.cancel.setText("Close")
        self.cancel.setVisible(leads)
        self.resize(1200, 560)
        self._load()

    def submit(self) -> None:
        if self.share.value() != self._before:
            self._session.project.review.set_double_share(self.share.value() / 100)
            self._session.sync()

    def _ask(self, kind: Callable[[QWidget, Session], FormDialog]) -> None:
        dialog = kind(self, self._session)
        dialog.accepted.connect(self._load)
        dialog.open()

    def _write_sheets(self) -> None:
        try:
            lead_dialogs.write_sheets(self, self._session)
        except CutlineError as error:
            self.show_error(str(error))

    def _load(self) -> None:
        project, run = self._session.project, self._run
        if known := project.store.latest(KnownAnswersSet):
            practice = sum(pair.practice for pair in known.action.pairs)
            checks = len(known.action.pairs) - practice
            self._known.setText(f"In force: {practice:,} for practice and {checks:,} known answers")
        queues = Queues(
            project.governance, project.review, project.quality, self._session.thresholds
        )
        self._session.load(
            self, lambda _: (agreement(project.review.state(run)), queues.progress()), self._show
        )

    def _show(self, result: tuple[Agreement, list[ReviewerProgress]]) -> None:
        overall, reviewers = result
        self.finish.set(*forecast_text(reviewers))
        self.twice.set(formatting.count(overall.pairs), "pairs")
        self.agreed.set(formatting.percent(overall.share), "first opinion against second")
        self.kappa.set(formatting.number(overall.kappa, 2), "1 is full agreement, 0 is chance")
        review = self._session.project.review
        held = {
            review.store.name_of(claim.reviewer): (
                f"{len(claim.keys)} until {claim.expires.astimezone():%H:%M}"
            )
            for claim in review.claims.active(self._run)
        }
        rows = [
            progress_cells(each) | {"Batch held": held.get(each.name, "")} for each in reviewers
        ]
        self.table.set_table({title: [r[title] for r in rows] for title in next(iter(rows), ())})
