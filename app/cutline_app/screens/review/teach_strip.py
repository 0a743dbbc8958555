"""The line above the Teach queue: it refits as answers arrive, and keeps the queue supplied."""

from PySide6.QtCore import QTimer, Signal

from cutline.progress import Progress
from cutline.review.queue import Queue
from cutline.review.session import ReviewSession
from cutline.teaching.outlook import Outlook
from cutline.teaching.queue import QUEUE
from cutline_app.screens.review.answer_bar import bind
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.dialogs import FormDialog

BATCH = 10
RUNNING_OUT = 3
"""More questions are chosen when so few are left."""
_PAUSE = 150
"""Milliseconds for the next question to be painted before a refit starts."""
_INTRO = "Each answer teaches the model about all pairs like it. Fifty answers often suffice."
_ADOPTED = "The learned model was adopted. See Model, Learned."
_KEPT = "There is no new answer to learn from, so the model stays as it is."


class TeachStrip(Banner):
    supplied = Signal()
    """The review session has more questions, or no more will come."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._review_session: ReviewSession | None = None
        self._outlook: Outlook | None = None
        self._seen, self._busy, self._dry = -1, False, False
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self._refit)
        bind(self, "A", self._adopt)

    @property
    def choosing(self) -> bool:
        """Whether the queue is to get more questions."""
        roles, store = self._session.project.governance.roles, self._session.project.store
        may_ask = "analyst" in roles and not store.read_only
        return self._review_session is not None and may_ask and not self._dry

    def follow(self, review_session: ReviewSession | None) -> None:
        """Call it whenever the question changes. Any queue but Teach hides the strip."""
        if review_session is not None and review_session.queue.name != QUEUE:
            review_session = None
        if review_session is not self._review_session:
            self._session.tasks.supersede(self, None)
            self._review_session, self._outlook = review_session, None
            self._seen, self._busy, self._dry = -1, False, False
            self.set(_INTRO if review_session else "", "info")
        if review_session is not None and review_session.position is None:
            self._refit()
        elif review_session is not None:
            self._timer.start()

    def _refit(self) -> None:
        review_session, project = self._review_session, self._session.project
        if review_session is None or self._busy:
            return
        wanting = self.choosing and review_session.remaining - review_session.skipped <= RUNNING_OUT
        version = review_session.state.log.version
        if version == self._seen and not wanting:
            return
        self._seen, self._busy = version, True

        def ask(progress: Progress) -> Queue:
            return project.teaching.ask(BATCH + review_session.remaining, progress)

        def supply(queue: Queue) -> None:
            self._busy, self._seen = False, -1
            self._dry = not review_session.extend(queue)
            self.supplied.emit()

        if wanting:
            self._session.load(self, ask, supply, on_error=self._failed)
        else:
            self._session.load(self, project.teaching.outlook, self._show, on_error=self._failed)

    def _failed(self, error: BaseException) -> None:
        self._busy, self._dry = False, True
        self._session.show_error(error)
        self.supplied.emit()

    def _show(self, outlook: Outlook) -> None:
        self._busy, self._outlook = False, outlook
        if outlook.verdicts:
            may_adopt = "proposer" in self._session.project.governance.roles
            self.set(
                f"{outlook.change_text()} {outlook.doubt_text()}".strip(),
                "success" if outlook.settled else "info",
                lead=outlook.settled_text(),
                action="Adopt…   A" if may_adopt and not outlook.adopted else "",
                on_click=self._adopt,
            )
        else:
            self.set(_INTRO, "info")
        self._refit()

    def _adopt(self) -> None:
        session, teaching = self._session, self._session.project.teaching
        intro = (
            f"{self._outlook.change_text() if self._outlook else ''} Cutline scores the records "
            "again, and keeps the result as a new version of the model. It needs sign-off like "
            "any other. The quality sample is not used, and stays valid."
        )
        form = FormDialog(self, "Adopt the learned model", intro.strip(), "Adopt")
        reason = form.add("Reason", text_box("", "", "It goes in the audit log"))

        def start() -> None:
            why, before = reason.text(), session.project.quality.run.id
            form.run_task(
                session,
                lambda progress: teaching.learn(why, progress),
                lambda run: session.notify(_KEPT if run.id == before else _ADOPTED),
                "Learning",
            )

        form.ask(start)
