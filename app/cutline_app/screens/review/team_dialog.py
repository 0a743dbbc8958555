"""Each reviewer's pace and agreement, who holds a batch, and the share for double review."""

import pyarrow as pa
from PySide6.QtWidgets import QWidget

from cutline.review.agreement import Agreement, agreement, work
from cutline.review.review import Review
from cutline.runs.run import Run
from cutline_app import formatting
from cutline_app.session import Session
from cutline_app.widgets.cards import StatTile
from cutline_app.widgets.controls import count_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import row
from cutline_app.widgets.table import ArrowTable


class TeamDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, run: Run) -> None:
        super().__init__(parent, "Reviewers and agreement", ok="Save")
        self._session, review = session, session.project.review
        self.twice, self.agreed = StatTile("Judged by two people"), StatTile("Same verdict")
        self.kappa = StatTile("Cohen's kappa")
        self.table = ArrowTable(
            "Reviewers",
            formats={"Agreed": formatting.percent, "An hour": formatting.count},
            empty="Nobody has decided a pair yet.",
        )
        self.body.insertLayout(0, row(self.twice, self.agreed, self.kappa))
        self.body.insertWidget(1, self.table, 1)
        self._before = round(review.double_share * 100)
        self.share = self.add(
            "Double review",
            count_box("", self._before, 0, 100, suffix="% of judged pairs"),
            "They go, blind, to another analyst's Second opinions queue. "
            "A proposer or an owner sets the share.",
        )
        self.cancel.setText("Close")
        self.resize(1000, 520)
        session.load(
            self, lambda _: (agreement(review.state(run)), _table(review, run)), self._show
        )

    def submit(self) -> None:
        if self.share.value() != self._before:
            self._session.project.review.set_double_share(self.share.value() / 100)
            self._session.sync()

    def _show(self, result: tuple[Agreement, pa.Table]) -> None:
        overall, table = result
        self.twice.set(formatting.count(overall.pairs), "pairs")
        self.agreed.set(formatting.percent(overall.share), "first opinion against second")
        self.kappa.set(formatting.number(overall.kappa, 2), "1 is full agreement, 0 is chance")
        self.table.set_table(table)


def _table(review: Review, run: Run) -> pa.Table:
    held = {
        claim.reviewer: f"{len(claim.keys)} until {claim.expires.astimezone():%H:%M}"
        for claim in review.claims.active(run)
    }
    return pa.Table.from_pylist(
        [
            {
                "Reviewer": review.name_of(each.reviewer),
                "Decisions": each.decisions,
                "Unsure": each.unsure,
                "In bulk": each.in_bulk,
                "An hour": 3600 / each.seconds if each.seconds else None,
                "Judged twice": each.agreement.pairs,
                "Agreed": each.agreement.share,
                "Kappa": each.agreement.kappa,
                "Batch held": held.get(each.reviewer.key, ""),
            }
            for each in work(review.state(run))
        ]
    )
