"""The Sign-off screen."""

from functools import partial
from typing import cast

from cutline.governance.joining import Joining
from cutline.governance.waiting import Awaited
from cutline_app.screens.base import Screen
from cutline_app.screens.signoff.drift_tab import DriftTab
from cutline_app.screens.signoff.entities_tab import EntitiesTab
from cutline_app.screens.signoff.history_tab import HistoryTab
from cutline_app.screens.signoff.joining import AdmitDialog
from cutline_app.screens.signoff.parts import Tab, Tabs
from cutline_app.screens.signoff.people_tab import PeopleTab
from cutline_app.screens.signoff.privacy_tab import PrivacyTab
from cutline_app.screens.signoff.proposal_tab import ProposalTab
from cutline_app.screens.signoff.propose_dialog import ProposeDialog
from cutline_app.screens.signoff.rights_tab import RightsTab
from cutline_app.screens.signoff.targets_tab import TargetsTab
from cutline_app.session import Session
from cutline_app.widgets.controls import Button

TABS: dict[str, tuple[str, type[Tab]]] = {
    "proposal": ("Proposal", ProposalTab),
    "rights": ("Decision rights", RightsTab),
    "people": ("People", PeopleTab),
    "privacy": ("Confidential data", PrivacyTab),
    "targets": ("Pre-registration", TargetsTab),
    "drift": ("Drift", DriftTab),
    "entities": ("Entity changes", EntitiesTab),
    "history": ("History and inherited", HistoryTab),
}


class SignOffScreen(Screen):
    """`Session.go_to` may pass a proposal's number, a key of `TABS`, or something `Awaited`."""

    title = "Sign-off"
    help_page = "governance"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._pages = Tabs("Sign-off pages")
        for title, kind in TABS.values():
            self._pages.add_page(title, partial(kind, session))
        self._pages.currentChanged.connect(self.refresh)
        self._propose = Button("Propose thresholds…", lambda: ProposeDialog(session, self).open())
        self.header.addWidget(self._propose)
        self.body.addWidget(self._pages)

    def refresh(self) -> None:
        governance = self.session.project.governance
        self._propose.setEnabled("proposer" in governance.roles and bool(governance.state.runs))
        cast(Tab, self._pages.page()).refresh()

    def receive(self, request: object) -> None:
        if isinstance(request, Awaited):
            self._take_up(request)
        if isinstance(request, int | str):
            key = request if isinstance(request, str) else "proposal"
            self._pages.setCurrentIndex(list(TABS).index(key))
        if isinstance(request, int):
            cast(ProposalTab, self._pages.page()).choose(request)

    def _take_up(self, awaited: Awaited) -> None:
        if awaited.kind == "policy":
            self.receive("rights")
        elif awaited.kind == "request":
            self.receive("people")
            request = Joining(self.session.project.governance).find(str(awaited.reference))
            AdmitDialog(self, self.session, request).open()
        else:
            self.receive(awaited.reference or "proposal")
            cast(ProposalTab, self._pages.page()).offer_to_sign()
