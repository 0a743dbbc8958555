"""The question in hand, and the keys that answer it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from cutline.errors import InputError
from cutline.review.events import Verdict
from cutline.review.session import ReviewSession
from cutline.review.sheet import group_lines
from cutline_app import formatting
from cutline_app.screens.review.answer_bar import PAIR_WORDS, AnswerBar, bind
from cutline_app.screens.review.evidence import EvidencePane, given_verdicts
from cutline_app.screens.review.group_editor import GroupEditor, group_name
from cutline_app.screens.review.preferences import Place, ReviewPreferences
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, Card, EmptyState
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import column
from cutline_app.widgets.pair_view import PairView

_MOST_TOLD = 8
_MOST_SIDE_BY_SIDE = 5


class FittedArea(QScrollArea):
    """As tall as its content while there is room, and scrolling when there is not."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._content = content
        self.setWidget(content)
        self.setAccessibleName("Fields")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.verticalScrollBar().rangeChanged.connect(self._fit_bar)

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
        self.review_session: ReviewSession | None = None
        self._place = Place()
        self.view = PairView()
        self._area = FittedArea(self.view)
        sheet = Card("", self._area)
        sheet.body.setContentsMargins(14, 8, 14, 4)
        self.given = Banner()
        self.undo_button = Button("Undo   Ctrl+Z", self.undo)
        self.bar = AnswerBar(Button("Skip   →", self._skip), self.undo_button)
        self.bar.answered.connect(self._answer)
        bind(self, "Right", self._skip)
        self.evidence = EvidencePane(session, search)
        self.editor = GroupEditor()
        self.editor.rearranged.connect(self._show_groups)
        self.blind = EmptyState(
            "Blind review",
            "The weight, the other candidates and other people's verdicts are hidden, "
            "so that your answer is independent evidence.",
        )
        # In a short window the fields come first, and these make do with their least height.
        below = {self.evidence: 220, self.editor: 230, self.blind: 100}
        for panel, height in below.items():
            panel.setMinimumHeight(height)
            panel.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        column(sheet, self.given, self.bar, *((panel, 1) for panel in below), parent=self)

    def apply(self, preferences: ReviewPreferences, place: Place) -> None:
        self._place = place
        self.view.arrange(preferences.text_size, place.order, place.hidden)
        self.bar.set_presets(preferences.presets)
        self._area.updateGeometry()

    def show_question(self) -> None:
        """Show the review session's question, if it has one."""
        review_session = self.review_session
        if review_session is None or review_session.position is None:
            return
        queue, grouped = review_session.queue, review_session.queue.grouping is not None
        self.editor.setVisible(grouped)
        self.blind.setVisible(queue.blind)
        self.evidence.setVisible(not grouped and not queue.blind)
        self.undo_button.setEnabled(review_session.can_undo)
        if grouped:
            self.editor.show_groups(review_session.shown, review_session.groups, self._place)
            self._show_groups()
        else:
            terms = self.view.show_pair(
                review_session.shown, *review_session.pair, blind=queue.blind
            )
            self._set_words(review_session, *PAIR_WORDS[:2])
            if not queue.blind:
                self.evidence.show_pair(review_session, terms, self._session.thresholds)
        self.given.set("" if queue.blind else self._earlier_verdicts(review_session), "info")
        self._area.updateGeometry()

    def take_focus(self) -> None:
        """Give the arrow keys to the records."""
        (self.editor.table if self.editor.isVisible() else self._area).setFocus()

    def undo(self) -> None:
        self._act(ReviewSession.undo)

    def revisit(self) -> None:
        self._act(ReviewSession.revisit)

    def _skip(self) -> None:
        self._act(ReviewSession.skip)

    def _answer(self, verdict: Verdict) -> None:
        comment, editor = self.bar.comment.text(), self.editor

        def answer(review_session: ReviewSession) -> None:
            if review_session.queue.grouping is None:
                review_session.decide(verdict, comment)
            elif verdict == "match":
                review_session.arrange(editor.joined(), comment)
            elif verdict == "unsure":
                review_session.decide(verdict, comment)
            elif len(editor.groups) > 1:
                review_session.arrange(editor.groups, comment)
            else:
                raise InputError("Select the records that do not belong, and press S first.")

        self._act(answer)

    def _act(self, action: Callable[[ReviewSession], object]) -> None:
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
        groups = self.editor.groups[:_MOST_SIDE_BY_SIDE]
        headers = [
            f"Group {group_name(place)} · {formatting.plural(len(group), 'record')}"
            for place, group in enumerate(groups)
        ]
        self.view.show_lines(headers, group_lines(self.review_session.shown, groups))
        join = "Join A and B" if len(groups) > 1 else "All one entity"
        self._set_words(self.review_session, join, "Keep as shown")

    def _set_words(self, review_session: ReviewSession, yes: str, no: str) -> None:
        self.bar.set_words(
            (yes, no, "Leave open" if review_session.queue.adjudicates else PAIR_WORDS[2])
        )

    def _earlier_verdicts(self, review_session: ReviewSession) -> str:
        if review_session.queue.grouping is None:
            return ";  ".join(given_verdicts(review_session, *review_session.pair))
        if not review_session.queue.adjudicates:
            return ""
        outcomes, members = review_session.state.outcomes, np.concatenate(review_session.groups)
        inside = np.flatnonzero(np.isin(outcomes.left, members) & np.isin(outcomes.right, members))
        # Non-matches are the crux, and their outcome sorts first.
        inside = inside[np.argsort(outcomes.outcome[inside], kind="stable")[:_MOST_TOLD]]
        told = []
        for pair in zip(
            outcomes.left[inside].tolist(), outcomes.right[inside].tolist(), strict=True
        ):
            ids = " and ".join(review_session.run.records.key(record)[1] for record in pair)
            told.append(f"{ids} – {', '.join(given_verdicts(review_session, *pair))}")
        return ";  ".join(told)
