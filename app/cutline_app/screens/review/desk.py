"""The question in hand, and the keys that answer it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from cutline.errors import InputError
from cutline.review.events import Verdict
from cutline.review.sheet import group_lines
from cutline.review.sitting import Sitting
from cutline_app import formatting
from cutline_app.screens.review.answer_bar import PAIR_WORDS, AnswerBar, bind
from cutline_app.screens.review.evidence import Evidence, given_verdicts
from cutline_app.screens.review.group_editor import GroupEditor, group_name
from cutline_app.screens.review.offers import band
from cutline_app.screens.review.preferences import Place, Preferences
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
    """Shows a sitting's question as a pair or as groups, and passes on the answers."""

    moved = Signal()
    """The sitting has gone on to another question, or has none."""

    def __init__(self, session: Session, search: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.sitting: Sitting | None = None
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
        self.evidence = Evidence(session, search)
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

    def apply(self, preferences: Preferences, place: Place) -> None:
        self._place = place
        self.view.arrange(preferences.text_size, place.order, place.hidden)
        self.bar.set_presets(preferences.presets)
        self._area.updateGeometry()

    def show_question(self) -> None:
        """Show the sitting's question, if it has one."""
        sitting = self.sitting
        if sitting is None or sitting.position is None:
            return
        queue, grouped = sitting.queue, sitting.queue.grouping is not None
        self.editor.setVisible(grouped)
        self.blind.setVisible(queue.blind)
        self.evidence.setVisible(not grouped and not queue.blind)
        self.undo_button.setEnabled(sitting.can_undo)
        if grouped:
            self.editor.show_groups(sitting.run, sitting.groups, self._place)
            self._show_groups()
        else:
            terms = self.view.show_pair(sitting.run, *sitting.pair, blind=queue.blind)
            self._set_words(sitting, *PAIR_WORDS[:2])
            if not queue.blind:
                self.evidence.show_pair(
                    sitting, terms, band(self._session.reject, self._session.accept)
                )
        self.given.set("" if queue.blind else self._earlier_verdicts(sitting), "info")
        self._area.updateGeometry()

    def take_focus(self) -> None:
        """Give the arrow keys to the records."""
        (self.editor.table if self.editor.isVisible() else self._area).setFocus()

    def undo(self) -> None:
        self._act(Sitting.undo)

    def revisit(self) -> None:
        self._act(Sitting.revisit)

    def _skip(self) -> None:
        self._act(Sitting.skip)

    def _answer(self, verdict: Verdict) -> None:
        comment, editor = self.bar.comment.text(), self.editor

        def answer(sitting: Sitting) -> None:
            if sitting.queue.grouping is None:
                sitting.decide(verdict, comment)
            elif verdict == "match":
                sitting.arrange(editor.joined(), comment)
            elif verdict == "unsure":
                sitting.decide(verdict, comment)
            elif len(editor.groups) > 1:
                sitting.arrange(editor.groups, comment)
            else:
                raise InputError("Select the records that do not belong, and press S first.")

        self._act(answer)

    def _act(self, action: Callable[[Sitting], object]) -> None:
        """A refusal leaves the question, the arrangement and the comment as they were."""
        if self.sitting is None:
            return
        with self._session.guard():
            before = self.sitting.position
            try:
                action(self.sitting)
            except BaseException:
                if self.sitting.position != before:
                    self.bar.reset()
                    self.moved.emit()
                raise
            self.bar.reset()
            self.moved.emit()

    def _show_groups(self) -> None:
        if self.sitting is None:
            return
        groups = self.editor.groups[:_MOST_SIDE_BY_SIDE]
        headers = [
            f"Group {group_name(place)} · {formatting.plural(len(group), 'record')}"
            for place, group in enumerate(groups)
        ]
        self.view.show_lines(headers, group_lines(self.sitting.run, groups))
        join = "Join A and B" if len(groups) > 1 else "All one entity"
        self._set_words(self.sitting, join, "Keep as shown")

    def _set_words(self, sitting: Sitting, yes: str, no: str) -> None:
        self.bar.set_words((yes, no, "Leave open" if sitting.queue.adjudicates else PAIR_WORDS[2]))

    def _earlier_verdicts(self, sitting: Sitting) -> str:
        if sitting.queue.grouping is None:
            return ";  ".join(given_verdicts(sitting, *sitting.pair))
        if not sitting.queue.adjudicates:
            return ""
        outcomes, members = sitting.standing.outcomes, np.concatenate(sitting.groups)
        inside = np.flatnonzero(np.isin(outcomes.left, members) & np.isin(outcomes.right, members))
        # Non-matches are the crux, and their outcome sorts first.
        inside = inside[np.argsort(outcomes.outcome[inside], kind="stable")[:_MOST_TOLD]]
        told = []
        for pair in zip(
            outcomes.left[inside].tolist(), outcomes.right[inside].tolist(), strict=True
        ):
            ids = " and ".join(sitting.run.records.key(record)[1] for record in pair)
            told.append(f"{ids} – {', '.join(given_verdicts(sitting, *pair))}")
        return ";  ".join(told)
