"""The Overview screen. It draws from the ledger, so it shows at once on a project of any size."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QVBoxLayout

from cutline.governance import flags, staleness
from cutline.governance.evidence import Evidence
from cutline.governance.governance import Governance
from cutline.governance.staleness import Status
from cutline.governance.waiting import Awaited, waiting_for_me
from cutline_app import formatting
from cutline_app.evidence_text import file_figures, threshold
from cutline_app.screens.base import Screen
from cutline_app.screens.overview.steps import NextStep, mine_and_others
from cutline_app.screens.overview.unfinished import Unfinished
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, Card, Divider, StatTile
from cutline_app.widgets.controls import Button
from cutline_app.widgets.failure import show_failure
from cutline_app.widgets.layouts import STRETCH, add, clear, column, holder, row, scrolling
from cutline_app.widgets.text import ElidedLabel, Label

RECENT = 6


class OverviewScreen(Screen):
    title = "Overview"
    help_page = "methodologist"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._data = ElidedLabel("", "quiet")
        self.header.addWidget(self._data)
        self._shown: tuple[list[NextStep], list[NextStep]] | None = None
        self._basis: object = None
        self._failure, self._verdict = Banner(), Banner()
        self._thresholds = StatTile("Thresholds in force")
        self._approver = StatTile("Approved by")
        self._due = StatTile("Review due")
        self._age = StatTile("m and u estimated")
        self._steps, self._flags = column(gap=10), column(gap=8)
        self._signed, self._recent = column(gap=6), column(gap=8)
        self._evidence = Card("What was signed for", self._signed)
        recent = Card("Latest events", self._recent, STRETCH)
        if session.access.may("questions"):
            recent.header.addWidget(Button("Audit log", lambda: session.go_to("audit"), "link"))
        self._mine = column(gap=10)
        self._waiting = Card("Waiting for you", self._mine)
        self._next = Card("What to do next", self._steps)
        left = column(self._waiting, self._next, (recent, 1))
        self._waiting.hide()
        self._figures = column(gap=6)
        self._so_far = Card("The result so far", self._figures)
        self._so_far.header.addWidget(Button("Browse", lambda: session.go_to("entities"), "link"))
        self._so_far.hide()
        right = column(self._so_far, self._evidence, (Card("Flags", self._flags, STRETCH), 1))
        tiles = row(self._thresholds, self._approver, self._due, self._age)
        add(
            self.body,
            self._failure,
            self._verdict,
            tiles,
            (scrolling(row((left, 3), (right, 2))), 1),
        )

    def refresh(self) -> None:
        self.session.with_status(self, self._show)
        self._failure.clear()
        if run := self.session.run:
            show_failure(self._failure, self.session, run, "overview")

    def _show(self, status: Status) -> None:
        project = self.session.project
        governance, run = project.governance, project.governance.state.run
        self._data.setText(f"{run.action.data} · {run.action.kept:,} kept pairs" if run else "")
        if status.state == "approved":
            self._verdict.set(
                "The result can be released.",
                "success",
                lead="Approved.",
                action="Go to Export" * self.session.access.may("results"),
                on_click=lambda: self.session.go_to("export"),
            )
        elif status.state == "stale":
            self._verdict.set("Nothing can be released.", "error", lead="The approval is stale.")
        else:
            self._verdict.set("Only drafts can be exported.", lead="Not approved.")
        self._show_tiles(governance, status)
        for layout in (self._flags, self._recent):
            clear(layout)
        self.load(lambda _: waiting_for_me(governance, status), partial(self._show_awaited, status))
        self._show_flags(governance, status)
        self._show_recent(governance)
        self._show_evidence(governance, status)

    def _show_tiles(self, governance: Governance, status: Status) -> None:
        state, approval, version = governance.state, status.approval, status.version
        thresholds, team, now = (
            governance.thresholds(),
            state.policy.thresholds.team,
            governance.store.now(),
        )
        if thresholds is None:
            self._thresholds.set("None", "nothing is approved")
        else:
            band = f"reject below {threshold(thresholds.reject)}"
            detail = band if thresholds.has_band else "no review band"
            self._thresholds.set(
                threshold(thresholds.accept), detail if approval else f"inherited; {detail}"
            )
        if approval:
            alone = "self-approved, " if approval.self_approved else ""
            self._approver.set(approval.approved_by, alone + formatting.when(approval.approved_at))
        elif thresholds and state.inherited:
            claim = state.inherited.action
            day = f"{claim.set_on:%d %b %Y}".lstrip("0") if claim.set_on else ""
            said = ", ".join(filter(None, (day, claim.author)))
            self._approver.set("Nobody", f"unverified: {said or 'origin unknown'}", "red")
        else:
            self._approver.set("Nobody")
        overdue = status.review_due is not None and status.review_due < now
        owner = f"owned by {team}" if team else "no owner is named"
        self._due.set(formatting.date(status.review_due), owner, "red" if overdue else "")
        if version is None:
            self._age.set("Never")
        else:
            origin = f"by {version.estimated_by}" if version.verified else "unverified"
            self._age.set(
                formatting.ago(version.estimated_at),
                f"{formatting.date(version.estimated_at)}, {origin}",
                "red" if staleness.too_old(state, version, now) else "",
            )

    def _show_steps(self, status: Status, awaited: list[Awaited], work: Unfinished | None) -> None:
        governance = self.session.project.governance
        mine, others = mine_and_others(governance, status, awaited, work)
        # Drawing the same steps again would take the keyboard focus from their buttons.
        if (mine, others) == self._shown:
            return
        self._shown = mine, others
        first = next((step for step in mine + others if step.button), None)
        for card, layout, steps in (
            (self._waiting, self._mine, mine),
            (self._next, self._steps, others),
        ):
            clear(layout)
            card.setVisible(bool(steps))
            for step in steps:
                go = partial(self.session.go_to, step.screen, step.request)
                button = Button(step.button, go, "primary" if step is first else "plain")
                button.setMinimumWidth(150)
                title, why = Label(step.title, wrap=True), Label(step.why, "muted", wrap=True)
                text = column(title, why, gap=2)
                entry = holder(column(Divider(), row((text, 1), button), gap=10))
                layout.addWidget(entry)
                entry.show()
                button.setVisible(bool(step.button))

    def _show_awaited(self, status: Status, awaited: list[Awaited]) -> None:
        project = self.session.project
        # Colleagues' decisions come often, and must not make the steps flicker.
        basis = status.state, len(project.governance.state.history), awaited
        if basis != self._basis:
            self._basis = basis
            self._show_steps(status, awaited, None)
        if project.governance.state.run:
            self.load(lambda _: Unfinished.of(project), partial(self._show_work, status, awaited))

    def _show_work(self, status: Status, awaited: list[Awaited], work: Unfinished) -> None:
        self._show_steps(status, awaited, work)
        self._so_far.setVisible(status.approval is None and self.session.access.may("results"))
        self._so_far.hint.setText(f"accepting from {threshold(work.accept)}")
        _figures(self._figures, {"Links": f"{work.links:,}", "Entities": f"{work.entities:,}"})

    def _show_flags(self, governance: Governance, status: Status) -> None:
        warnings = flags.warnings(governance.state, governance.store.now())
        _list(self._flags, Label("Blocks a release", "muted", tone="red"), status.reasons)
        _list(self._flags, Label("Needs attention", "muted", tone="orange"), tuple(warnings))
        if not (status.reasons or warnings):
            add(self._flags, Label("Nothing is flagged.", "quiet"))

    def _show_recent(self, governance: Governance) -> None:
        for event in governance.state.history[: -RECENT - 1 : -1]:
            said = f"{governance.store.name_of(event.actor)} {event.action.sentence()}"
            line = ElidedLabel(" ".join(said.split()))
            add(self._recent, row((line, 1), Label(formatting.ago(event.time), "muted")))

    def _show_evidence(self, governance: Governance, status: Status) -> None:
        approval = status.approval
        self._evidence.setVisible(approval is not None)
        if approval is None:
            return
        self._evidence.hint.setText(f"approval {approval.id}")
        signed = governance.state.require_signed().evidence
        evidence = governance.store.artifacts.document(signed, Evidence)
        quality = evidence.headline
        _figures(self._signed, dict(list(file_figures(evidence.links, quality).items())[:5]))
        basis = f"Resting on {quality.rests_on()}. “{approval.proposal.action.reason}”"
        add(self._signed, Label(basis, "muted", wrap=True))


def _figures(layout: QVBoxLayout, figures: Mapping[str, object]) -> None:
    clear(layout)
    for name, value in figures.items():
        add(layout, row(Label(name, "quiet"), STRETCH, Label(str(value))))


def _list(layout: QVBoxLayout, heading: Label, sentences: tuple[str, ...]) -> None:
    if sentences:
        add(layout, heading, *(Label(text, wrap=True, selectable=True) for text in sentences))
