"""What stands in for the desk while there is no question, and says where to go next."""

from collections.abc import Callable

from cutline_app import formatting
from cutline_app.screens.review.answer_bar import KEYS, bind
from cutline_app.screens.review.desk import Desk
from cutline_app.screens.review.offers import OpenQueue
from cutline_app.session import Session
from cutline_app.widgets.cards import EmptyState
from cutline_app.widgets.controls import Button


class Pause(EmptyState):
    def __init__(self, session: Session, desk: Desk, open_queue: Callable[[str], object]) -> None:
        super().__init__()
        self._session, self._desk, self._open = session, desk, open_queue
        self._undo = Button("Undo   Ctrl+Z", desk.undo)
        self.buttons.addWidget(self._undo)
        # One answer too many would otherwise reach the sidebar, where M selects Model.
        for key in KEYS.values():
            bind(self, key, lambda: None)

    def say(
        self, title: str, text: str, action: str = "", on_click: Callable[[], object] | None = None
    ) -> None:
        """Put the desk away, and with it the keys that answer."""
        review_session = self._desk.review_session
        self._desk.hide()
        self.set(title, text, action, on_click)
        self._undo.setVisible(review_session is not None and review_session.can_undo)
        self.show()

    def explain(self, opened: OpenQueue, *, may_decide: bool) -> None:
        """Say why the queue has no question."""
        review_session, offer, again = opened.review_session, opened.offer, self._desk.revisit
        if review_session.skipped:
            left = formatting.plural(review_session.skipped, "skipped question")
            self.say(f"{left} left", "Everything else is saved.", "Ask them again", again)
            return
        if review_session.remaining:
            text = "Their claims lapse after half an hour, or when they leave this screen."
            self.say("Colleagues hold the rest of this queue", text, "Look again", again)
            return
        title, text = "Nothing to review here", offer.when_empty
        if review_session.total:
            title = "This queue is finished"
            text = "Every question is answered, and all answers are saved."
        if review_session.feedback:
            text = f"{review_session.feedback[0]} Practice is over."
        others = [each for each in opened.listed if each is not offer]
        teachable = may_decide and any(each.name == "teach" for each in others)
        if any(each.waiting for each in others):
            self.say(title, text, "Go to a queue with work", lambda: self._open(""))
        elif offer.banded and not review_session.total and teachable:
            text = "Teach the model, and each answer will settle all pairs like it."
            self.say(title, text, "Teach the model", lambda: self._open("teach"))
        else:
            after = "thresholds" if self._session.access.may("results") else "overview"
            self.say(title, text, f"Go to {after.title()}", lambda: self._session.go_to(after))
