"""One pair to decide outside the queue: a candidate, a search result, or a revision."""

from PySide6.QtWidgets import QWidget

from cutline.review.events import Verdict
from cutline.runs.run import Run
from cutline_app import failures
from cutline_app.screens.review.answer_bar import AnswerBar
from cutline_app.screens.review.desk import FittedArea
from cutline_app.screens.review.preferences import ReviewPreferences
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.pair_view import PairView


class PairDialog(FormDialog):
    """An answer is recorded at once, and replaces the analyst's earlier one on the pair."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        run: Run,
        pair: tuple[int, int],
        queue: str,
        preferences: ReviewPreferences,
        *,
        blind: bool = False,
    ) -> None:
        super().__init__(parent, "Are these the same?")
        self._session, self._run, self._pair, self._queue = session, run, pair, queue
        self.view, self.bar = PairView(), AnswerBar()
        place = preferences.place(session.project.folder)
        self.view.arrange(preferences.text_size, place.order, place.hidden)
        self.view.show_pair(session.project.review.shown(run), *pair, blind=blind)
        self.bar.set_presets(preferences.presets)
        self.bar.answered.connect(self._answer)
        self.body.addWidget(Card("", FittedArea(self.view)))
        self.body.addWidget(self.bar)
        self.ok.hide()
        self.setMinimumWidth(940)

    def _answer(self, verdict: Verdict) -> None:
        comment, review = self.bar.comment.text(), self._session.project.review
        try:
            review.decide(self._run, *self._pair, verdict, comment=comment, queue=self._queue)
        except failures.EXPECTED as error:
            self.show_error(failures.describe(error))
        else:
            self.accept()
            self._session.sync()
