"""The grid: one verdict for many pairs that agree in the same way."""

from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.review.events import Verdict
from cutline.review.filters import like
from cutline.review.session import ReviewSession
from cutline_app import formatting
from cutline_app.screens.review.preferences import Place
from cutline_app.screens.review.record_table import pair_table
from cutline_app.session import Session
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.table_model import Index

MOST_SHOWN = 100
"""Only pairs that are shown can be decided, and nobody reads more than this at once."""


class _Tick(QStyledItemDelegate):
    """Shows selection as a tick, so that it does not rest on colour."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = "✓" if option.state & QStyle.StateFlag.State_Selected else ""


class BulkDialog(FormDialog):
    def __init__(
        self, parent: QWidget, session: Session, review_session: ReviewSession, place: Place
    ) -> None:
        super().__init__(
            parent,
            "Decide like pairs",
            "Click a pair, or press Space, to leave it out. "
            "A bulk decision is logged as such and stays out of the estimates.",
        )
        self._session, self._review_session, self._place = session, review_session, place
        self._positions = review_session.queue.left[:0]
        verdicts: dict[str, Verdict | None] = {
            "Choose…": None,
            "Match": "match",
            "Not a match": "non-match",
        }
        self.grid = ArrowTable("Like pairs", sortable=False, lines=3, empty="Finding like pairs…")
        self.grid.setSelectionMode(QTableView.SelectionMode.MultiSelection)
        self.grid.setItemDelegateForColumn(0, _Tick(self.grid))
        self.grid.selectionModel().selectionChanged.connect(self._count)
        leeways = {
            "The same agreement pattern as the pair in hand": 0,
            "That pattern, but for one comparison": 1,
            "That pattern, but for two comparisons": 2,
            "Any open pair of this queue": len(review_session.run.pairs.gammas),
        }
        self.leeway = self.add("Show", Choice("", leeways))
        self.verdict = self.add("Verdict", Choice("", verdicts))
        self.comment = self.add("Comment", text_box(""))
        self.body.insertWidget(0, self.grid, 1)
        self.resize(1180, 640)
        self._count()
        self.leeway.activated.connect(self._find)
        self.grid.setFocus()
        self._find()

    def submit(self) -> None:
        if self.verdict.value is None or not self._chosen():
            raise InputError("Choose a verdict, and leave at least one pair ticked.")
        chosen = self._positions[self._chosen()]
        count = self._review_session.decide_in_bulk(chosen, self.verdict.value, self.comment.text())
        self._session.notify(f"Decided {formatting.plural(count, 'pair')} in bulk.")
        self._session.sync()

    def _find(self) -> None:
        queue, pair, leeway = (
            self._review_session.queue,
            self._review_session.pair,
            self.leeway.value,
        )
        self._session.load(self, lambda _: like(queue, *pair, leeway), self._show)

    def _show(self, positions: Ints) -> None:
        shown, queue = self._review_session.shown, self._review_session.queue
        self._positions = self._review_session.free(positions)[:MOST_SHOWN]
        left, right = queue.left[self._positions], queue.right[self._positions]
        self.grid.empty_text = "No open pair is like this one."
        self.grid.set_table(pair_table(shown, left, right, self._place, {"✓": [""] * len(left)}))
        self.grid.selectAll()

    def _chosen(self) -> list[int]:
        return sorted(index.row() for index in self.grid.selectionModel().selectedRows())

    def _count(self) -> None:
        self.ok.setText(f"Decide {formatting.plural(len(self._chosen()), 'pair')}")
