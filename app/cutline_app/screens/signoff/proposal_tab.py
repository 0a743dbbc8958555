"""The open proposal with its evidence, or the approval in force when none is open."""

from functools import partial

from PySide6.QtGui import QHideEvent

from cutline.errors import Refused
from cutline.governance.evidence import Evidence
from cutline.governance.preview import ProposalPreview
from cutline.governance.request import SigningRequest
from cutline.governance.staleness import Status
from cutline.governance.state import Proposal
from cutline_app import evidence_text, formatting
from cutline_app.screens.signoff import views
from cutline_app.screens.signoff.approve_dialog import ApproveDialog
from cutline_app.screens.signoff.parts import Tab, Tabs, ask_reason
from cutline_app.screens.signoff.summary import Summary
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, Card, EmptyState
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.layouts import column, holder, row
from cutline_app.widgets.text import ElidedLabel, Label


class ProposalTab(Tab):
    """While it is in view it keeps the evidence that the approver opened, and says if that ages."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.request: SigningRequest | None = None
        self._offering = False
        self._preview: ProposalPreview | None = None
        self._heading = ElidedLabel("", "large")
        self._detail = Label("", "quiet", wrap=True, selectable=True)
        self._which: Choice[int] = Choice("Open proposals")
        self._which.currentIndexChanged.connect(self.refresh)
        self._approve = Button("Approve…", self._ask_approve, "primary")
        self._reject = Button("Reject…", self._ask_reject)
        self._withdraw = Button("Withdraw…", self._ask_withdraw)
        self._release = Button("Sign for this result…", self._ask_approve, "primary")
        self._revoke = Button("Revoke…", self._ask_revoke, "danger")
        self._export = Button("Go to Export", lambda: session.go_to("export"), "primary")
        self._banner = Banner()
        self._summary = Summary()
        self._pages = Tabs("Evidence")
        self._pages.add_page("Summary", lambda: self._summary)
        for title, view in (
            ("Links gained and lost", views.LinksView),
            ("Published figures", views.FiguresView),
            ("Subgroups", views.SubgroupsView),
            ("Linked and unlinked", views.ContrastView),
        ):
            self._pages.add_page(title, partial(view, session))
        self._pages.page()
        self._pages.currentChanged.connect(self._fill_view)
        buttons = (self._withdraw, self._reject, self._approve, self._revoke, self._release)
        top = Card(
            "", row((self._heading, 1), self._which, *buttons, self._export, gap=8), self._detail
        )
        self._content = holder(column(top, self._banner, (self._pages, 1), gap=8))
        self._empty = EmptyState()
        column(self._content, self._empty, parent=self)

    def choose(self, number: int) -> None:
        if number in [proposal.id for proposal in self.state.open_proposals]:
            self._which.choose(number)
        self.refresh()

    def offer_to_sign(self) -> None:
        """Open the form that signs, as soon as the evidence is there."""
        self._offering = True
        if self.request:
            self._say_if_signable(self.request)

    def refresh(self) -> None:
        waiting, approval = self.state.open_proposals, self.state.approval
        self._which.set_options({f"Proposal {p.id}": p.id for p in reversed(waiting)})
        self._which.setVisible(len(waiting) > 1)
        for button in (self._approve, self._reject, self._withdraw):
            button.setVisible(bool(waiting))
        self._revoke.setVisible(not waiting)
        if waiting:
            self._release.hide()
            self._export.hide()
        self._content.setVisible(bool(waiting or approval))
        self._empty.setVisible(not (waiting or approval))
        if waiting:
            self._show_proposal(self.state.proposals[self._which.value])
        elif approval:
            self.session.with_status(self, self._show_approval)
        else:
            self._show_nothing()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.request, self._offering = None, False

    def _show_nothing(self) -> None:
        scored = self.state.run is not None
        last = next(reversed(self.state.proposals.values()), None)
        ended = (
            f"Proposal {last.id} is {last.outcome}. " if last and last.outcome != "approved" else ""
        )
        self._empty.set(
            "Nothing to sign",
            f"{ended}Choose thresholds and propose them. An approver then signs here."
            if scored
            else "Link some records first. Meanwhile you can name owners, people and targets.",
            "Go to Thresholds" if scored else "Go to Data",
            lambda: self.session.go_to("thresholds" if scored else "data"),
        )

    def _show_proposal(self, proposal: Proposal) -> None:
        signoff, people = self.session.project.signoff, self.state.people
        event, proposer = proposal.event, people.name_of(proposal.event.actor)
        cuts = evidence_text.thresholds(proposal.thresholds)
        self._heading.setText(f"Proposal {proposal.id}: {cuts}")
        signed = "".join(f" Signed by {people.name_of(s.actor)}." for s in proposal.signatures)
        self._detail.setText(
            f"“{event.action.reason}” – {proposer}, {formatting.when(event.time)}."
            f"{signed} Needs {'; '.join(signoff.lacking(proposal)) or 'a signature to complete'}."
        )
        mine = people.get(self.governance.identity.public_key) == people[event.actor]
        self._withdraw.setVisible(mine or "owner" in self.governance.roles)
        self._reject.setVisible(not mine and "approver" in self.governance.roles)
        if self.request is None or self.request.proposal.id != proposal.id:
            self._reload()
        else:
            self._say_if_signable(self.request)

    def _reload(self) -> None:
        signoff, waiting = self.session.project.signoff, self.state.open_proposals
        opening = partial(signoff.open, self._which.value) if waiting else signoff.open_result
        self.request = None
        for widget in (self._approve, self._release, self._pages):
            widget.setEnabled(False)
        self._banner.clear()
        self.session.load(self, lambda _: opening(), self._opened)

    def _opened(self, request: SigningRequest) -> None:
        self.request = request
        self._show(request.evidence, request.preview)
        self._say_if_signable(request)

    def _say_if_signable(self, request: SigningRequest) -> None:
        signoff = self.session.project.signoff
        button = self._release if request.measured else self._approve
        button.setEnabled(False)
        offering, self._offering = self._offering, False
        try:
            signoff.require_unchanged(request)
        except Refused as refusal:
            self._banner.set(str(refusal), action="Show it as it is now", on_click=self._reload)
            return
        try:
            signoff.require_may_sign(request)
        except Refused as refusal:
            go_to = self.session.go_to
            self._banner.set(
                str(refusal), "info", action="People", on_click=lambda: go_to("signoff", "people")
            )
            return
        button.setEnabled(True)
        if offering:
            self._ask_approve()
        if request.measured:
            if request.evidence.doubts:
                stale = "Nothing is released until a second person has signed for the change."
                self._banner.set(stale, lead="This approval is stale.")
            else:
                self._banner.clear()
            return
        moved = "The evidence has changed since the proposal was made. You sign it as shown here."
        self._banner.set(moved if request.updated else "", "info")

    def _show_approval(self, status: Status) -> None:
        project, approval = self.session.project, status.approval
        if approval is None or self.state.open_proposals:
            return
        self._heading.setText(f"In force: {evidence_text.thresholds(approval.thresholds)}")
        self._detail.setText(
            f"“{approval.signatures[-1].action.reason}” – {approval.approved_by}, "
            f"{formatting.when(approval.approved_at)}. Proposed by {approval.proposed_by}. "
            f"Approval {approval.id}, due for review on {formatting.date(status.review_due)}."
        )
        self._revoke.setEnabled(not {"approver", "owner"}.isdisjoint(self.governance.roles))
        to_sign = status.signable and bool(status.moved or self.state.policy.release.approvals)
        self._release.setVisible(to_sign)
        self._export.setVisible(status.state == "approved" and not to_sign)
        if to_sign:
            opened = self.request and self.request.measured
            if (
                self.request
                and opened
                and opened.signed == self.state.require_signed().event.sequence
            ):
                self._say_if_signable(self.request)
            else:
                self._reload()
            return
        self.request = None
        lead = "This approval is stale." if status.reasons else ""
        self._banner.set(" ".join((*status.reasons, *approval.caveats)), lead=lead)
        digest = self.state.require_signed().evidence
        on_scale = self.governance.thresholds_on_scale()

        def work(_: object) -> tuple[Evidence, ProposalPreview | None]:
            signed = project.store.artifacts.document(digest, Evidence)
            return signed, project.signoff.preview(on_scale) if on_scale else None

        self.session.load(self, work, lambda found: self._show(*found))

    def _show(self, evidence: Evidence, preview: ProposalPreview | None) -> None:
        self._preview = preview
        self._pages.setEnabled(True)
        self._summary.show_evidence(evidence)
        self._pages.setTabText(0, "Summary" if self.request else "Evidence as signed")
        for place in range(1, self._pages.count()):
            # Nothing is gained or lost between an approval and itself.
            self._pages.setTabVisible(place, bool(self.request or (preview and place > 1)))
        self._fill_view()

    def _fill_view(self) -> None:
        if isinstance(view := self._pages.page(), views.View) and self._preview:
            view.show_preview(self._preview)

    def _ask_approve(self) -> None:
        if self.request:
            ApproveDialog(self.session, self, self.request).open()

    def _ask_reject(self) -> None:
        signoff, number = self.session.project.signoff, self._which.value
        title, intro = f"Reject proposal {number}", "The thresholds in force stay as they are."
        ask_reason(self, title, intro, "Reject", lambda why: signoff.reject(number, reason=why))

    def _ask_withdraw(self) -> None:
        signoff, number = self.session.project.signoff, self._which.value
        title, intro = f"Withdraw proposal {number}", "The thresholds in force stay as they are."
        ask_reason(self, title, intro, "Withdraw", lambda why: signoff.withdraw(number, reason=why))

    def _ask_revoke(self) -> None:
        signoff = self.session.project.signoff
        title, intro = "Revoke the approval", "Nothing is released until the next approval."
        ask_reason(self, title, intro, "Revoke", lambda why: signoff.revoke(reason=why), warn=True)
