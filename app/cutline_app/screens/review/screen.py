"""The Review screen: choosing a queue, and keeping a review session on it."""

from collections.abc import Callable
from functools import lru_cache

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QProgressBar

from cutline.errors import CutlineError, InputError
from cutline.review.households import Households
from cutline.review.queue import Queue
from cutline.review.session import ReviewSession
from cutline.review.shown import Shown
from cutline.runs.run import Run
from cutline.supervision.known import PRACTICE
from cutline.supervision.session import SupervisedSession
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.screens.base import Screen
from cutline_app.screens.review.answer_bar import KEYS, bind
from cutline_app.screens.review.desk import Desk
from cutline_app.screens.review.lead_dialogs import GuidanceDialog
from cutline_app.screens.review.offers import Offer, choose, offers
from cutline_app.screens.review.preferences import MOST_PRESETS, ReviewPreferences
from cutline_app.screens.review.teach_strip import TeachStrip
from cutline_app.screens.review.tools import Tools
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, EmptyState
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.text import Label

_Opened = tuple[list[Offer], Offer, SupervisedSession, Households]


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
        self._offer: Offer | None = None
        self._basis: tuple[Shown, Thresholds] | None = None
        self._households = lru_cache(maxsize=1)(Households)
        self._away = False
        self._assigned = self._project.supervision.assignments()
        self._more = False
        """Another queue had open questions when this one was opened."""
        self._teachable = False

        self.queues: Choice[str] = Choice("Queue")
        self.queues.activated.connect(lambda: self._open(self.queues.value))
        self.desk = Desk(session, lambda: self.tools.search())
        self.desk.moved.connect(self._show_review_session)
        self.tools = Tools(session, self.desk, self._change_preferences)
        self.desk.evidence.pair_opened.connect(self.tools.open_pair)
        self.count = Label("", "muted")
        self.progress = QProgressBar()
        self.progress.setAccessibleName("Progress through the queue")
        self.progress.setFixedWidth(160)
        self.header.insertWidget(1, self.queues)
        self.header.insertWidget(2, self.tools)
        self.header.addWidget(self.count)
        self.header.addWidget(self.progress)
        self.notice = Banner()
        self.finished = EmptyState()
        self._undo = Button("Undo   Ctrl+Z", self.desk.undo)
        self.finished.buttons.addWidget(self._undo)
        self.strip = TeachStrip(session)
        self.strip.supplied.connect(self._take_supplied)
        self.body.setSpacing(8)
        self.body.addWidget(self.notice)
        self.body.addWidget(self.strip)
        self.body.addWidget(self.desk, 1)
        self.body.addWidget(self.finished, 1)
        bind(self, "Ctrl+Z", self.desk.undo)
        # One answer too many would otherwise reach the sidebar, where M selects Model.
        for key in KEYS.values():
            bind(self.finished, key, lambda: None)
        self._apply_preferences()

    def refresh(self) -> None:
        run, review_session = self.session.run, self.desk.review_session
        for widget in (self.queues, self.tools, self.count, self.progress):
            widget.setVisible(run is not None)
        if self.needs_run() or run is None:
            return
        if self._offer is not None:
            self._show_notice(self._offer)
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
        self._rest("Preparing the queue…", "")

        def work(_: object) -> _Opened:
            listed = offers(project, run, thresholds, place)
            # The project's own samples are listed afresh; any other queue is as it was passed.
            if received is not None and not any(
                o.sample and o.name == received.name for o in listed
            ):
                listed = [offer for offer in listed if offer.name != received.name] + [received]
            offer = choose(listed, name, place if resuming else None)
            review_session = SupervisedSession(project.review, offer.build(), claiming=claiming)
            _warm_up(run, review_session.queue)
            return listed, offer, review_session, self._households(review_session.shown)

        def failed(error: BaseException) -> None:
            self.session.show_error(error)
            self._rest("The queue could not be opened", "", "Try again", lambda: self._open(name))

        self.load(work, self._begin, "queue", failed)

    def _begin(self, result: _Opened) -> None:
        listed, self._offer, review_session, self.desk.households = result
        self._wanted, self.desk.review_session = self._offer.name, review_session
        self._more = any(offer.waiting for offer in listed if offer.name != self._wanted)
        self._teachable = self._may_decide() and any(offer.name == "teach" for offer in listed)
        self.desk.bar.reset()
        self._list_queues(listed)
        self._show_notice(self._offer)
        with self.session.guard():
            try:
                if self.isVisible():
                    review_session.advance()
            finally:
                self._show_review_session()
            # Somebody moving down the sidebar by key keeps the focus there.
            if (focus := self.window().focusWidget()) is None or self.isAncestorOf(focus):
                self.desk.take_focus()
            samples = tuple(offer.sample for offer in listed if offer.sample)
            now = self._preferences.at(self._project.folder, queue=self._wanted, samples=samples)
            if now != self._preferences:
                self._change_preferences(now)

    def _list_queues(self, listed: list[Offer]) -> None:
        titles = {}
        for offer in listed:
            waiting = offer.waiting if offer.name != self._wanted else None
            titles[offer.title + (f" ({waiting:,})" if waiting else "")] = offer.name
        self.queues.set_options(titles)
        self.queues.choose(self._wanted)

    def _show_notice(self, offer: Offer) -> None:
        self.desk.bar.allow(self._may_decide())
        if "analyst" not in self._project.governance.roles:
            self.notice.set(
                "You can look, but only an analyst can decide. An owner grants that role."
            )
        elif offer.banded and not self.session.thresholds.has_band:
            self.notice.set(
                "The thresholds are equal, so no pair is borderline.",
                "info",
                action="Set a band" * self.session.access.may("results"),
                on_click=lambda: self.session.go_to("thresholds"),
            )
        elif offer.name == PRACTICE:
            self.notice.set(
                "These pairs have known answers. You are told after each, and nothing counts.",
                "info",
                lead="Practice.",
                action="Guidance   I" * bool(self._project.supervision.guidance()),
                on_click=lambda: GuidanceDialog(self, self.session).open(),
            )
        else:
            self.notice.clear()

    def _show_review_session(self) -> None:
        review_session = self.desk.review_session
        if review_session is None or self._offer is None:
            return
        self._show_progress(review_session)
        self.strip.follow(review_session)
        if review_session.position is not None:
            self.finished.hide()
            self.desk.show()
            self.desk.show_question()
        elif self.strip.choosing:
            self._rest("Choosing questions…", "They follow from the answers so far.")
        elif review_session.skipped:
            left = formatting.plural(review_session.skipped, "skipped question")
            self._rest(
                f"{left} left", "Everything else is saved.", "Ask them again", self.desk.revisit
            )
        elif review_session.remaining:
            text = "Their claims lapse after half an hour, or when they leave this screen."
            self._rest(
                "Colleagues hold the rest of this queue", text, "Look again", self.desk.revisit
            )
        else:
            done = (
                "This queue is finished",
                "Every question is answered, and all answers are saved.",
            )
            title, text = (
                done if review_session.total else ("Nothing to review here", self._offer.when_empty)
            )
            if review_session.feedback:
                text = f"{review_session.feedback[0]} Practice is over."
            if self._more:
                self._rest(title, text, "Go to a queue with work", lambda: self._open(""))
            elif self._offer.banded and not review_session.total and self._teachable:
                text = "Teach the model, and each answer will settle all pairs like it."
                self._rest(title, text, "Teach the model", lambda: self._open("teach"))
            else:
                after = "thresholds" if self.session.access.may("results") else "overview"
                self._rest(title, text, f"Go to {after.title()}", lambda: self.session.go_to(after))

    def _take_supplied(self) -> None:
        if (review_session := self.desk.review_session) is None or not self.isVisible():
            return
        with self.session.guard():
            if review_session.position is None:
                review_session.advance()
                self._show_review_session()
                if (focus := self.window().focusWidget()) is None or self.isAncestorOf(focus):
                    self.desk.take_focus()
            else:
                self._show_progress(review_session)
                self.strip.follow(review_session)

    def _show_progress(self, review_session: ReviewSession) -> None:
        total, left = review_session.total, review_session.remaining
        self.count.setText(f"{max(total - left, 0):,} of {total:,} · all saved" if total else "")
        self.progress.setVisible(total > 0)
        self.progress.setRange(0, max(total, 1))
        self.progress.setValue(total - left)
        self.session.set_badge("review", f"{left:,} left" if left else "")

    def _rest(
        self, title: str, text: str, action: str = "", on_click: Callable[[], object] | None = None
    ) -> None:
        """Put the desk away, and with it the keys that answer."""
        self.desk.hide()
        self.finished.set(title, text, action, on_click)
        self._undo.setVisible(
            self.desk.review_session is not None and self.desk.review_session.can_undo
        )
        self.finished.show()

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


def _warm_up(run: Run, queue: Queue) -> None:
    """Build the run's indexes and kernels now, so that the first question does not wait."""
    if len(queue):
        run.rows_with(int(queue.left[0]))
        if run.can_score and not queue.blind:
            run.explain(int(queue.left[0]), int(queue.right[0]))
