"""The two ends of joining a project: asking, and letting in."""

from PySide6.QtWidgets import QCheckBox, QWidget

from cutline.errors import InputError
from cutline.governance.events import ROLES
from cutline.governance.joining import Joining, JoinRequest
from cutline.store.events import Role
from cutline_app.screens.signoff.parts import Form
from cutline_app.session import Session
from cutline_app.widgets.controls import Button, text_box
from cutline_app.widgets.layouts import column, holder
from cutline_app.widgets.text import Label

DUTIES: dict[Role, str] = {
    "owner": "manages people and the policy",
    "proposer": "links, estimates and proposes",
    "approver": "signs proposals",
    "analyst": "reviews pairs",
    "auditor": "exports the log and reports",
}


class AskToJoinDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        governance = session.project.governance
        owners = governance.state.people.owners()
        intro = f"{owners} will see your request, and ask you for the code that you get next."
        super().__init__(parent, session, "Ask to join", intro, "Ask to join")
        self._name = self.add("Your name", text_box("Your name", governance.identity.name))
        self._name.selectAll()

    def submit(self) -> None:
        Joining(self.governance).ask(self._name.text())


class AdmitDialog(Form):
    def __init__(self, parent: QWidget, session: Session, request: JoinRequest) -> None:
        intro = (
            "Ask them, in person or by phone, for the code in their window. If it differs from "
            "this one, the request is somebody else’s."
        )
        super().__init__(parent, session, f"{request.name} asks to join", intro, "Let them join")
        self._request = request
        self.add("Code", Label(request.code, "large", selectable=True))
        self._name = self.add("Name", text_box("Name", request.name))
        self._roles = role_boxes(self, list(ROLES))
        self.buttons.insertWidget(0, Button("Decline", self._decline, "danger"))

    def submit(self) -> None:
        roles = ticked(self._roles)
        name = Joining(self.governance).admit(self._request, *roles, name=self._name.text())
        self.session.notify(f"{name} has joined, as {' and '.join(roles)}.")

    def _decline(self) -> None:
        with self.session.guard():
            Joining(self.governance).decline(self._request)
        self.reject()
        self.session.changed.emit()


def role_boxes(form: Form, roles: list[Role]) -> dict[Role, QCheckBox]:
    boxes = {role: QCheckBox(f"{role.capitalize()}: {DUTIES[role]}") for role in roles}
    listed = form.add("Roles", holder(column(*boxes.values(), gap=6)))
    listed.setContentsMargins(0, 7, 0, 0)  # The first is then level with the caption.
    return boxes


def ticked(boxes: dict[Role, QCheckBox]) -> list[Role]:
    if chosen := [role for role, box in boxes.items() if box.isChecked()]:
        return chosen
    raise InputError("Tick at least one role.")
