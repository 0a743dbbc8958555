"""The decision-rights matrix and the limits."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cutline.governance import flags
from cutline.governance.policy import LIMITS, SUBJECTS, Subject
from cutline.store.events import Role
from cutline_app import policy_text
from cutline_app.screens.signoff.parts import Form, Tab, ask_reason
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Banner, Card
from cutline_app.widgets.controls import Button, count_box, number_box, text_box
from cutline_app.widgets.forms import TickList
from cutline_app.widgets.layouts import STRETCH, column, row, scrolling
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

LOOSENING = "A change that loosens a rule takes effect only when that rule’s approvers have signed."
_DIGITS = {" bits": 3, "%": 1, "": 0}
_MANDATE = "What gives them the say"
_STEPS = {" bits": 0.01, "%": 1.0, "": 1.0}


class RightsTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._unowned = Banner()
        self._change = Label(wrap=True, selectable=True)
        self._sign = Button("Approve the change…", self._ask_approve, "primary")
        buttons = row(self._sign, Button("Decline…", self._ask_decline), STRETCH, gap=8)
        self._waiting = Card("A change is waiting", self._change, buttons)

        def unset(text: str) -> str | None:
            return colours().orange if text == policy_text.UNSET else None

        tints = {"Owner": unset, "Mandate": unset}
        self._matrix = ArrowTable(
            "Decision rights", tints=tints, sortable=False, lines=3, whole=True
        )
        self._matrix.row_activated.connect(self._ask_right)
        self._limits = ArrowTable("Limits", sortable=False, whole=True)
        self._edits = (
            Button("Edit the selected decision…", self._ask_right),
            Button("Change limits…", self._ask_limits),
        )
        limits = Card("Limits", self._limits, hint="Past any of these, the approval is stale.")
        rights = Card("Who decides what", self._matrix, hint=LOOSENING)
        for card, button in zip((rights, limits), self._edits, strict=True):
            card.header.addWidget(button)
        content = column(
            self._unowned,
            self._waiting,
            rights,
            limits,
            STRETCH,
        )
        column(scrolling(content), parent=self)

    def refresh(self) -> None:
        state, roles = self.state, self.governance.roles
        action = "Name an owner…" if "owner" in roles else ""
        self._unowned.set(" ".join(flags.unowned(state)), action=action, on_click=self._ask_owner)
        self._change.setText(policy_text.waiting(state))
        self._waiting.setVisible(state.policy_change is not None)
        self._sign.setEnabled("approver" in roles)
        chosen = self._matrix.current_row() or 0
        self._matrix.set_table(policy_text.matrix(state))
        self._matrix.select_row(chosen)
        self._limits.set_table(policy_text.limits(state))
        for button in self._edits:
            button.setEnabled("owner" in roles)

    def _ask_owner(self) -> None:
        intro = "This fills in every decision that lacks an owner or a mandate."
        form = Form(self, self.session, "Name an owner", intro, "Save")
        team = form.add("Owning team", text_box("Owning team"))
        mandate = form.add("Mandate", text_box("Mandate", placeholder=_MANDATE))
        reason = form.add_reason()
        form.ask(lambda: form.governance.name_owner(team.text(), mandate.text(), reason=reason()))

    def _ask_right(self) -> None:
        subject = list(SUBJECTS)[self._matrix.current_row() or 0]
        RightDialog(self.session, self, subject).open()

    def _ask_limits(self) -> None:
        form = Form(self, self.session, "Limits", LOOSENING, "Save")
        form.setMinimumWidth(680)
        form.buttons.insertWidget(0, Button("What the bits mean", self._explain_limits, "link"))
        boxes = {}
        for name, (title, unit) in LIMITS.items():
            now, digits = self.state.policy.limits.of(name), _DIGITS[unit]
            box = number_box(title, now, 0, 10**6, digits=digits, step=_STEPS[unit], suffix=unit)
            boxes[name] = form.add(title.capitalize(), box)
        reason = form.add_reason()
        form.ask(
            lambda: form.governance.set_limits(
                reason=reason(), **{measure: box.value() for measure, box in boxes.items()}
            )
        )

    def _explain_limits(self) -> None:
        self.session.show_help("stale#measures")

    def _ask_approve(self) -> None:
        with self.session.guard():
            governance, change = self.governance, self.governance.policy_change()
            governance.require_policy_signable(change)
            intro = policy_text.waiting(self.state)
            Form(self, self.session, "Approve a looser policy", intro, "Sign").ask_signature(
                lambda why, passphrase: governance.approve_policy(
                    change, reason=why, passphrase=passphrase
                ),
                "Signed for the change.",
            )

    def _ask_decline(self) -> None:
        governance, change = self.governance, self.governance.policy_change()
        ask_reason(
            self,
            "Decline the change",
            "The policy stays as it is.",
            "Decline",
            lambda why: governance.decline_policy(change, reason=why),
        )


class RightDialog(Form):
    """Edits one row of the matrix."""

    def __init__(self, session: Session, parent: QWidget, subject: Subject) -> None:
        title = f"Decision rights for {SUBJECTS[subject]}"
        super().__init__(parent, session, title, LOOSENING, "Save")
        self.setMinimumWidth(600)
        right = self.governance.state.policy.rights[subject]
        self._subject = subject
        self._team = self.add("Owning team", text_box("Owning team", right.team))
        self._mandate = self.add("Mandate", text_box("Mandate", right.mandate, _MANDATE))
        verb = "release" if subject == "release" else "propose"
        self._proposers = self._add_people(f"May {verb}", "proposer", right.proposers)
        self._approvers = self._add_people("Must approve", "approver", right.approvers)
        least = int(subject == "thresholds")
        self._approvals = self.add("Signatures needed", count_box("", right.approvals, least, 20))
        optional = subject in ("spec", "release")
        months = count_box("", right.review_months or 0, int(not optional), 1200, suffix=" months")
        months.setSpecialValueText("no interval of its own" if optional else "")
        self._months = self.add("Allowed age" if subject == "model" else "Review after", months)
        self._reason = self.add_reason()

    def submit(self) -> None:
        self.governance.set_right(
            [self._subject],
            reason=self._reason(),
            team=self._team.text(),
            mandate=self._mandate.text(),
            proposers=self._proposers(),
            approvers=self._approvers(),
            approvals=self._approvals.value(),
            review_months=self._months.value() or None,
        )

    def _add_people(
        self, label: str, role: Role, named: tuple[str, ...]
    ) -> Callable[[], tuple[str, ...]]:
        """Add the list, and return what reads the ids of those who are ticked."""
        everyone = self.governance.state.people.everyone()
        people = {each.name: each.id for each in everyone if role in each.roles or each.id in named}
        listing = TickList(people, [name for name in people if people[name] in named], 3)
        self.add(label, listing, "With nobody ticked, anybody who holds the role.")
        return lambda: tuple(people[name] for name in listing.names(ticked=True))
