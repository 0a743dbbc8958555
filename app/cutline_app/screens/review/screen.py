"""The Review screen: choosing a queue, and keeping a review session on it."""

from functools import lru_cache

from PySide6.QtGui import QHideEvent

from cutline.errors import CutlineError, InputError
from cutline.review.households import Households
from cutline.review.queue import Queue
from cutline.review.session import ReviewSession
from cutline.review.shown import Shown
from cutline.supervision.session import SupervisedSession
from cutline.thresholds import Thresholds
from cutline_app.screens.base import Screen
from cutline_app.screens.review.answer_bar import bind
from cutline_app.screens.review.desk import Desk
from cutline_app.screens.review.notice import QueueNotice
from cutline_app.screens.review.offers import Offer, OpenQueue, choose, offers, warm_up
from cutline_app.screens.review.pause import Pause
from cutline_app.screens.review.preferences import MOST_PRESETS, ReviewPreferences
from cutline_app.screens.review.teach_strip import TeachStrip
from cutline_app.screens.review.tools import Tools
from cutline_app.session import Session
from cutline_app.widgets.controls import Choice
from cutline_app.widgets.layouts import add
from cutline_app.widgets.progress import QueueProgress


class ReviewScreen(Screen):
    """Pass a `Queue`, or a queue's name, to `Session.go_to("review", queue)` to open it."""

    title = "Review"
    help_page = "analyst"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._project = session.project
        self._preferences = ReviewPreferences.load()
        self._wanted = self._preferences.place(self._project.folder).queue
        self._received: Offer | None = None
        self._opened: OpenQueue | None = None
        self._basis: tuple[Shown, Thresholds] | None = None
        self._households = lru_cache(maxsize=1)(Households)
        self._away = False
        self._assigned = self._project.supervision.assignments()

        self.queues: Choice[str] = Choice("Queue")
        self.queues.activated.connect(lambda: self._open(self.queues.value))
        self.desk = Desk(session, lambda: self.tools.search())
        self.desk.moved.connect(self._show_review_session)
        self.tools = Tools(session, self.desk, self._change_preferences)
        self.desk.evidence.pair_opened.connect(self.tools.open_pair)
        self.progress = QueueProgress("· all saved")
        self.header.insertWidget(1, self.queues)
        self.header.insertWidget(2, self.tools)
        self.header.addWidget(self.progress)
        self.notice = QueueNotice(session)
        self.pause = Pause(session, self.desk, self._open)
        self.strip = TeachStrip(session)
        self.strip.supplied.connect(self._take_supplied)
        self.body.setSpacing(8)
        add(self.body, self.notice, self.strip, (self.desk, 1), (self.pause, 1))
        bind(self, "Ctrl+Z", self.desk.undo)
        self.progress.hide()
        self._apply_preferences()

    def refresh(self) -> None:
        run, review_session = self.session.run, self.desk.review_session
        for widget in (self.queues, self.tools):
            widget.setVisible(run is not None)
        if self.needs_run() or run is None:
            return
        if self._opened is not None:
            self._show_notice(self._opened.offer)
        self.desk.bar.set_presets(self._presets())
        if self._assigned != (assigned := self._project.supervision.assignments()):
            self._assigned, self._basis = assigned, None
        away, self._away = self._away, False
        if away or self._basis != (self._project.review.shown(run), self.session.thresholds):
            self._open(self._wanted, resuming=True)
        elif review_session is not None and review_session.position is None:
            review_session.advance()
            self._show_review_session()
        elif review_session is not None:
            review_session.catch_up()
            if review_session.remaining:
                self._show_progress(review_session)
            else:
                review_session.advance()
                self._show_review_session()

    def receive(self, request: object) -> None:
        if isinstance(request, str):
            self._open(request)
            return
        if not isinstance(request, Queue):
            raise InputError("Review can open only a queue of pairs.")
        self._received = Offer(request.name, request.title, lambda: request)
        self._open(request.name)

    def unsaved(self) -> str:
        return "a comment on an undecided pair" if self.desk.bar.comment.text().strip() else ""

    def hideEvent(self, event: QHideEvent) -> None:
        """Leaving the screen gives the rest of the batch back to colleagues."""
        if event.spontaneous():
            return
        self._away = True
        self.strip.follow(None)
        is_open = self.session.has_project and self.session.project is self._project
        if is_open and self.desk.review_session is not None:
            try:
                self.desk.review_session.release()
            except CutlineError as error:
                self.session.show_error(error)

    def _open(self, name: str, *, resuming: bool = False) -> None:
        """List the queues afresh, and sit down to the one with this name."""
        project, run = self._project, self.session.run
        if run is None:
            return
        if self._received is not None and self._received.build().run.id != run.id:
            self._received = None
        thresholds, received = self.session.thresholds, self._received
        self._basis, self._wanted = (project.review.shown(run), thresholds), name
        # A lone analyst has nobody to keep out, and is spared the events.
        claiming = (
            self._may_decide() and len(project.governance.state.people.holding("analyst")) > 1
        )
        place = self._preferences.place(project.folder)
        self.desk.review_session = None
        self.strip.follow(None)
        self.pause.say("Preparing the queue…", "")

        def work(_: object) -> OpenQueue:
            listed = offers(project, run, thresholds, place)
            # The project's own samples are listed afresh; any other queue is as it was passed.
            if received is not None and not any(
                o.sample and o.name == received.name for o in listed
            ):
                listed = [offer for offer in listed if offer.name != received.name] + [received]
            offer = choose(listed, name, place if resuming else None)
            review_session = SupervisedSession(project.review, offer.build(), claiming=claiming)
            warm_up(review_session.queue)
            return OpenQueue(listed, offer, review_session, self._households(review_session.shown))

        def failed(error: BaseException) -> None:
            self.session.show_error(error)
            self.pause.say(
                "The queue could not be opened", "", "Try again", lambda: self._open(name)
            )

        self.load(work, self._begin, "queue", failed)

    def _begin(self, opened: OpenQueue) -> None:
        self._opened, self._wanted, review_session = (
            opened,
            opened.offer.name,
            opened.review_session,
        )
        self.desk.review_session, self.desk.households = review_session, opened.households
        self.desk.bar.reset()
        self.queues.set_options(opened.titles())
        self.queues.choose(self._wanted)
        self._show_notice(opened.offer)
        with self.session.guard():
            try:
                if self.isVisible():
                    review_session.advance()
            finally:
                self._show_review_session()
            self._focus_desk()
            samples = tuple(offer.sample for offer in opened.listed if offer.sample)
            now = self._preferences.at(self._project.folder, queue=self._wanted, samples=samples)
            if now != self._preferences:
                self._change_preferences(now)

    def _focus_desk(self) -> None:
        """Somebody moving down the sidebar by key keeps the focus there."""
        if (focus := self.window().focusWidget()) is None or self.isAncestorOf(focus):
            self.desk.take_focus()

    def _show_notice(self, offer: Offer) -> None:
        self.desk.bar.allow(self._may_decide())
        self.notice.show_for(offer)

    def _show_review_session(self) -> None:
        review_session = self.desk.review_session
        if review_session is None or self._opened is None:
            return
        self._show_progress(review_session)
        self.strip.follow(review_session)
        if review_session.position is not None:
            self.pause.hide()
            self.desk.show()
            self.desk.show_question()
        elif self.strip.choosing:
            self.pause.say("Choosing questions…", "They follow from the answers so far.")
        else:
            self.pause.explain(self._opened, may_decide=self._may_decide())

    def _take_supplied(self) -> None:
        if (review_session := self.desk.review_session) is None or not self.isVisible():
            return
        with self.session.guard():
            if review_session.position is None:
                review_session.advance()
                self._show_review_session()
                self._focus_desk()
            else:
                self._show_progress(review_session)
                self.strip.follow(review_session)

    def _show_progress(self, review_session: ReviewSession) -> None:
        total, left = review_session.total, review_session.remaining
        self.progress.set(total - left, total)
        self.session.set_badge("review", f"{left:,} left" if left else "")

    def _may_decide(self) -> bool:
        return "analyst" in self._project.governance.roles and not self._project.store.read_only

    def _change_preferences(self, preferences: ReviewPreferences) -> None:
        self._preferences = preferences
        self._apply_preferences()
        preferences.save()

    def _apply_preferences(self) -> None:
        self.tools.preferences = self._preferences
        self.desk.apply(self._preferences, self._preferences.place(self._project.folder))
        self.desk.bar.set_presets(self._presets())

    def _presets(self) -> list[str]:
        """The project's reason codes come first, on the same keys for everyone."""
        presets = dict.fromkeys([*self._project.supervision.reasons(), *self._preferences.presets])
        return list(presets)[:MOST_PRESETS]
