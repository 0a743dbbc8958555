"""The Sign-off screen."""

from cutline_app.screens.base import Screen
from cutline_app.screens.signoff.drift_tab import DriftTab
from cutline_app.screens.signoff.history_tab import HistoryTab
from cutline_app.screens.signoff.parts import Tab, Tabs
from cutline_app.screens.signoff.people_tab import PeopleTab
from cutline_app.screens.signoff.proposal_tab import ProposalTab
from cutline_app.screens.signoff.propose_dialog import ProposeDialog
from cutline_app.screens.signoff.rights_tab import RightsTab
from cutline_app.screens.signoff.targets_tab import TargetsTab
from cutline_app.session import Session
from cutline_app.widgets.controls import Button


class SignOffScreen(Screen):
    """`Session.go_to` may pass a proposal's number, or a key of `tabs`."""

    title = "Sign-off"
    help_page = "governance"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.proposal = ProposalTab(session)
        self.tabs: dict[str, Tab] = {}
        self._pages = Tabs("Sign-off pages")
        for key, title, tab in (
            ("proposal", "Proposal", self.proposal),
            ("rights", "Decision rights", RightsTab(session)),
            ("people", "People", PeopleTab(session)),
            ("targets", "Pre-registration", TargetsTab(session)),
            ("drift", "Drift", DriftTab(session)),
            ("history", "History and inherited", HistoryTab(session)),
        ):
            self.tabs[key] = tab
            self._pages.addTab(tab, title)
        self._pages.currentChanged.connect(self.refresh)
        self._propose = Button("Propose thresholds…", lambda: ProposeDialog(session, self).open())
        self.header.addWidget(self._propose)
        self.body.addWidget(self._pages)

    def refresh(self) -> None:
        governance = self.session.project.governance
        self._propose.setEnabled("proposer" in governance.roles and bool(governance.state.runs))
        list(self.tabs.values())[self._pages.currentIndex()].refresh()

    def receive(self, request: object) -> None:
        if isinstance(request, int):
            self._pages.setCurrentWidget(self.proposal)
            self.proposal.choose(request)
        elif isinstance(request, str):
            self._pages.setCurrentWidget(self.tabs[request])
