"""The question in hand, and the keys that answer it."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from cutline.errors import InputError
from cutline.review.events import Verdict
from cutline.review.households import Households
from cutline.review.session import ReviewSession
from cutline.supervision.session import SupervisedSession
from cutline_app import formatting
from cutline_app.screens.review.answer_bar import PAIR_WORDS, AnswerBar, bind
from cutline_app.screens.review.earlier import earlier_verdicts
from cutline_app.screens.review.evidence import EvidencePane
from cutline_app.screens.review.group_editor import GroupEditor, group_name
from cutline_app.screens.review.preferences import Place, ReviewPreferences
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import column, holder
from cutline_app.widgets.pair_view import PairView

_MOST_SIDE_BY_SIDE = 5
_LEAST_BELOW = 150
_PADDING = 14


class FittedArea(QScrollArea):
    """As tall as its content while there is room, and scrolling when there is not."""

    def __init__(self, content: PairView) -> None:
        super().__init__(widgetResizable=True)
        self._content = content
        self.setWidget(content)
        self.setAccessibleName("Fields")
        self.setMinimumHeight(50)
        self.verticalScrollBar().rangeChanged.connect(self._fit_bar)
        content.reshaped.connect(self.updateGeometry)
        content.folding_key = "E"
        bind(self, "E", content.toggle_folding)

    def _fit_bar(self, least: int, most: int) -> None:
        """Left to itself, Qt hides a needless bar only after it has been painted."""
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if most else policy.ScrollBarAlwaysOff
        )

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()


class Desk(QWidget):
    """Shows a review session's question as a pair or as groups, and passes on the answers."""

    moved = Signal()
    """The review session has gone on to another question, or has none."""

    def __init__(self, session: Session, search: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.review_session: SupervisedSession | None = None
        self._place = Place()
        self.households: Households
        """The index for the review session's run, which whoever sets the one must also set."""
        self.view = PairView()
        self._area = FittedArea(self.view)
        sheet = Card("", self._area)
        sheet.body.setContentsMargins(14, 8, 14, 4)
        self.given = Banner()
        self.undo_button = Button("Undo   Ctrl+Z", self.undo, repeats=True)
        self.bar = AnswerBar(Button("Skip   →", self._skip, repeats=True), self.undo_button)
        self.bar.answered.connect(self._answer)
        self.bar.comment.finished.connect(self.take_focus)
        bind(self, "Right", self._skip)
        self.evidence = EvidencePane(session, search)
        self.editor = GroupEditor()
        self.editor.rearranged.connect(self._show_groups)
        self.panes = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.panes.addWidget(sheet)
        self.panes.addWidget(holder(column(self.evidence, self.editor)))
        self._dragged: dict[bool, list[int]] = {}
        """The sizes that the analyst chose, for groups and for pairs."""
        self.panes.splitterMoved.connect(self._keep_sizes)
        self.panes.installEventFilter(self)
        self.view.reshaped.connect(self._share_height)
        column(self.given, (self.panes, 1), self.bar, gap=8, parent=self)

    def apply(self, preferences: ReviewPreferences, place: Place) -> None:
        self._place = place
        self.view.arrange(preferences.text_size, place.order, place.hidden)

    def show_question(self) -> None:
        """Show the review session's question, if it has one."""
        review_session = self.review_session
        if review_session is None or review_session.position is None:
            return
        queue, shown = review_session.queue, self.households.shown
        groups = review_session.groups
        # Two lone records are a pair, whose household says more than a list of them would.
        grouped = sum(map(len, groups)) > 2 or len(groups) == 1
        had_focus = self._area.hasFocus() or self.editor.table.hasFocus()
        self.editor.setVisible(grouped)
        self.evidence.setVisible(not grouped)
        if had_focus:
            self.take_focus()
        self.undo_button.setEnabled(review_session.can_undo)
        if grouped:
            self.editor.show_groups(shown, groups, self._place, apart=queue.adjudicates)
            self._show_groups()
        else:
            terms = self.view.show_pair(shown, *review_session.pair, blind=queue.blind)
            self._set_words(review_session, *PAIR_WORDS[:2])
            self.evidence.show_pair(review_session, terms, self.households)
        if feedback := review_session.feedback:
            self.given.set(feedback[0], "success" if feedback[1] else "warning")
        else:
            hidden = review_session.hides_verdicts
            self.given.set("" if hidden else earlier_verdicts(review_session), "info")
        self._area.verticalScrollBar().setValue(0)
        self._share_height()

    def take_focus(self) -> None:
        """Give the arrow keys to the records."""
        (self.editor.table if self.editor.isVisible() else self._area).setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            QTimer.singleShot(0, self, self._share_height)
        return False

    def _keep_sizes(self) -> None:
        self._dragged[self.evidence.isHidden()] = self.panes.sizes()

    def _share_height(self) -> None:
        """The whole comparison comes first. Its lines spread out if those below leave room."""
        grouped, room = self.evidence.isHidden(), self.panes.height() - self.panes.handleWidth()
        below = (self.editor if grouped else self.evidence.background).wanted_height
        tight, roomy = self.view.minimumHeight(), self.view.sizeHint().height()
        top = min(max(room - max(below, 220), tight + _PADDING), roomy + _PADDING)
        top = min(top, max(room * 2 // 5, room - below) if grouped else room - _LEAST_BELOW)
        self.panes.setSizes(self._dragged.get(grouped, [top, room - top]))

    def undo(self) -> None:
        self._act(SupervisedSession.undo)

    def revisit(self) -> None:
        self._act(ReviewSession.revisit)

    def _skip(self) -> None:
        self._act(SupervisedSession.skip)

    def _answer(self, verdict: Verdict) -> None:
        comment, editor = self.bar.comment.text(), self.editor

        def answer(review_session: ReviewSession) -> None:
            if editor.isHidden():
                review_session.decide(verdict, comment)
            elif verdict == "match":
                editor.require_seen()
                review_session.arrange(editor.joined(), comment)
            elif verdict == "unsure":
                review_session.decide(verdict, comment)
            elif len(editor.groups) > 1:
                editor.require_seen()
                review_session.arrange(editor.groups, comment)
            else:
                raise InputError("Select the records that do not belong, and press S first.")

        self._act(answer)

    def _act(self, action: Callable[[SupervisedSession], object]) -> None:
        """A refusal leaves the question, the arrangement and the comment as they were."""
        if self.review_session is None:
            return
        with self._session.guard():
            before = self.review_session.position
            try:
                action(self.review_session)
            except BaseException:
                if self.review_session.position != before:
                    self.bar.reset()
                    self.moved.emit()
                raise
            self.bar.reset()
            self.moved.emit()

    def _show_groups(self) -> None:
        if self.review_session is None:
            return
        groups = self.editor.groups
        headers = [
            f"Group {group_name(place)} · {formatting.plural(len(group), 'record')}"
            for place, group in enumerate(groups)
        ]
        lines = [
            replace(line, values=line.values[:_MOST_SIDE_BY_SIDE])
            for line in self.editor.variants.lines
        ]
        self.view.show_lines(headers[:_MOST_SIDE_BY_SIDE], lines, groups=True)
        join = "Join A and B" if len(groups) > 1 else f"All {len(groups[0]):,} are one"
        self._set_words(self.review_session, join, "Keep as shown")

    def _set_words(self, review_session: ReviewSession, yes: str, no: str) -> None:
        self.bar.set_words(
            (yes, no, "Leave open" if review_session.queue.adjudicates else PAIR_WORDS[2])
        )
