"""What a reviewer must know about a queue before answering."""

from cutline.supervision.known import PRACTICE
from cutline_app.screens.review.lead_dialogs import GuidanceDialog
from cutline_app.screens.review.offers import Offer
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner

_SPLIT = "Select those that do not belong, press S, and then N."
_TASKS = {
    "conflicts": f"Records of one file compete for the same partner. {_SPLIT}",
    "contradictions": f"The verdicts on these records contradict each other. {_SPLIT} "
    "Press M if all are one.",
}


class QueueNotice(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def show_for(self, offer: Offer) -> None:
        session, project = self._session, self._session.project
        if "analyst" not in project.governance.roles:
            self.set("You can look, but only an analyst can decide. An owner grants that role.")
        elif offer.banded and not session.thresholds.has_band:
            self.set(
                "The thresholds are equal, so no pair is borderline.",
                "info",
                action="Set a band" * session.access.may("results"),
                on_click=lambda: session.go_to("thresholds"),
            )
        elif offer.name == PRACTICE:
            self.set(
                "These pairs have known answers. You are told after each, and nothing counts.",
                "info",
                lead="Practice.",
                action="Guidance   I" * bool(project.supervision.guidance()),
                on_click=lambda: GuidanceDialog(self, session).open(),
            )
        else:
            self.set(_TASKS.get(offer.name, "") * bool(offer.waiting), "info")
