"""The banner that says what is wrong with the thresholds in force, on any screen."""

from cutline.governance import staleness
from cutline_app.evidence_text import threshold
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner


class GovernanceBanner(Banner):
    """Old m and u, drift, or a stale or inherited threshold. Hidden when there is none of these."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def refresh(self) -> None:
        self._session.with_status(self, self._show)

    def _show(self, status: staleness.Status) -> None:
        go_to, governance = self._session.go_to, self._session.project.governance
        state = governance.state
        thresholds, team = governance.thresholds(), state.policy.thresholds.team
        text = ""
        if thresholds:
            which = "threshold in force" if status.approval else "inherited threshold"
            owner = f"is owned by {team}" if team else "has no owner"
            text = f"The {which} ({threshold(thresholds.accept)}) {owner}."
        if state.version and (
            old := staleness.too_old(state, state.version, governance.store.now())
        ):
            self.set(text, lead=old[0], action="Re-estimate", on_click=lambda: go_to("model"))
        elif staleness.drifted(state):
            lead = (
                "The data has drifted past the policy’s limits."
                if state.drift
                else "The new data has not been checked for drift."
            )
            self.set(
                text, lead=lead, action="See drift", on_click=lambda: go_to("signoff", "drift")
            )
        elif status.state == "stale" or (thresholds and not status.approval):
            self.set(text, lead=status.reasons[0])
        else:
            self.clear()
