"""Who holds which roles, and the user's own key."""

from PySide6.QtWidgets import QApplication, QLineEdit

from cutline.errors import InputError
from cutline.governance.events import ROLES
from cutline.governance.people import Person
from cutline_app.screens.signoff.joining import role_boxes, ticked
from cutline_app.screens.signoff.parts import Form, Tab, ask_reason
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, text_box
from cutline_app.widgets.layouts import STRETCH, column, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label


class PeopleTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._people: list[Person] = []
        self._table = ArrowTable("People")
        self._owner_buttons = (
            Button("Add a person…", lambda: self._ask_grant(None), "primary"),
            Button("Grant roles…", lambda: self._ask_grant(self._chosen())),
            Button("Revoke roles…", self._ask_revoke),
            Button("Replace a lost key…", self._ask_replace),
        )
        self._roster = Card("People", (self._table, 1), row(*self._owner_buttons, STRETCH, gap=8))
        self._key = text_box("Your public key")
        self._key.setReadOnly(True)
        self._passphrase = Button("", self._ask_passphrase)
        mine = Card(
            "Your key",
            Label("An owner needs it to replace a key that you have lost.", "quiet", wrap=True),
            row((self._key, 1), Button("Copy", self._copy), self._passphrase, gap=8),
            STRETCH,
        )
        self._two_people = Label("", "quiet", wrap=True)
        self._alone = Button("", self._ask_self_approval)
        two = Card("Two-person sign-off", self._two_people, row(self._alone, STRETCH), STRETCH)
        column((self._roster, 1), row((mine, 1), (two, 1)), parent=self)

    def refresh(self) -> None:
        identity, owner = self.governance.identity, "owner" in self.governance.roles
        self._people = people = self.state.people.everyone()
        self._table.set_table(
            {
                "Name": [p.name + " (you)" * (p.key == identity.public_key) for p in people],
                "Roles": [", ".join(p.role_list) or "none" for p in people],
                "Key": [f"{p.key[:16]}…" + " (a replacement)" * bool(p.replaced) for p in people],
            }
        )
        self._table.select_row(len(people) - 1)
        self._roster.hint.setText("" if owner else "only an owner can change this")
        for button in (*self._owner_buttons, self._alone):
            button.setEnabled(owner)
        self._key.setText(identity.public_key)
        self._key.setCursorPosition(0)
        self._passphrase.setVisible(identity.needs_passphrase)
        self._passphrase.setText(f"{'Change' if identity.has_passphrase else 'Set'} passphrase…")
        alone = self.state.self_approval
        self._two_people.setText(
            "Self-approval is allowed, until somebody else gets a role. Every certificate says so."
            if alone
            else "Nobody approves their own proposal, unless they work alone and allow it."
        )
        self._alone.setText("End self-approval…" if alone else "Allow self-approval…")

    def _chosen(self) -> Person:
        return self._people[self._table.current_row() or 0]

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._key.text())
        self.session.notify("Your public key is on the clipboard.")

    def _ask_grant(self, person: Person | None) -> None:
        title = f"Grant roles to {person.name}" if person else "Add a person"
        intro = (
            "" if person else "It is quicker if they open the shared folder and click Ask to join."
        )
        if person and person.roles.issuperset(ROLES):
            self.session.notify(f"{person.name} holds every role already.")
            return
        form = Form(self, self.session, title, intro, "Grant")
        name = form.add("Name", text_box("Name", person.name if person else ""))
        key = form.add("Public key", text_box("Public key", person.key if person else ""))
        for box in (name, key):
            box.setEnabled(person is None)
            box.setCursorPosition(0)
        roles = role_boxes(form, [r for r in ROLES if not person or r not in person.roles])
        (next(iter(roles.values())) if person else name).setFocus()
        form.ask(lambda: form.governance.grant(key.text(), name.text(), *ticked(roles)))

    def _ask_revoke(self) -> None:
        person = self._chosen()
        intro = "What they have signed stays valid."
        form = Form(self, self.session, f"Revoke roles of {person.name}", intro, "Revoke")
        roles, reason = role_boxes(form.warn(), list(person.role_list)), form.add_reason()
        form.ask(lambda: form.governance.revoke_roles(person.key, ticked(roles), reason=reason()))

    def _ask_replace(self) -> None:
        person = self._chosen()
        intro = (
            "The old key can sign nothing more, and what it signed stays valid. Certificates "
            "signed with the new key say who entered it."
        )
        form = Form(self, self.session, f"Replace the key of {person.name}", intro, "Replace")
        key, reason = form.add("New public key", text_box("New public key")), form.add_reason()
        form.ask(lambda: form.governance.replace_key(person.key, key.text(), reason=reason()))

    def _ask_self_approval(self) -> None:
        governance, allow = self.governance, not self.state.self_approval
        ask_reason(
            self,
            "Allow self-approval" if allow else "End self-approval",
            "Every certificate will say that no second person checked it." if allow else "",
            "Allow" if allow else "End",
            lambda reason: governance.allow_self_approval(allow, reason=reason),
        )

    def _ask_passphrase(self) -> None:
        identity = self.governance.identity
        intro = "It locks the key that signs your approvals, and cannot be recovered."
        form = Form(self, self.session, "Your passphrase", intro, "Save")
        names = ["Present passphrase"] * identity.has_passphrase + [
            "New passphrase",
            "Type it again",
        ]
        boxes = [form.add(name, QLineEdit(echoMode=QLineEdit.EchoMode.Password)) for name in names]

        def submit() -> None:
            old, new = boxes[0].text(), boxes[-1].text()
            if new != boxes[-2].text():
                raise InputError("The two new passphrases differ. Type them again.")
            form.run_task(
                self.session,
                lambda _: identity.change_passphrase(old, new),
                lambda _: self.refresh(),
                "Locking your key",
            )

        form.ask(submit)
