"""The user's name and public key, by which projects know them."""

from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

from cutline.governance.identity import Identity
from cutline.governance.naming import give_name, lacks_name
from cutline_app.session import Session
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.window.preferences import Preferences


class IdentityDialog(FormDialog):
    def __init__(self, parent: QWidget) -> None:
        identity = Identity.load()
        intro = "Your public key is not a secret. To join a project, open it and click Ask to join."
        super().__init__(parent, "Your name and public key", intro, "Save")
        self._identity = identity
        self._name = self.add(
            "Name", QLineEdit(identity.name), "Projects that you create from now on record it."
        )
        key = QPlainTextEdit(identity.public_key, readOnly=True, tabChangesFocus=True)
        self.add("Public key", key).setFixedHeight(84)
        copy = Button("Copy key", lambda: QApplication.clipboard().setText(identity.public_key))
        self.buttons.insertWidget(0, copy)

    def submit(self) -> None:
        self._identity.rename(self._name.text())


def ask_name(parent: QWidget, session: Session, preferences: Preferences) -> None:
    """Ask until it has been answered once, so that no certificate names a computer account."""
    identity = Identity.load()
    here = session.project.governance if session.has_project else None
    here = here if here and lacks_name(here) else None
    if preferences.has_name if identity.goes_by_login else here is None:
        return
    intro = "Projects that you create or join record it, and certificates show it."
    if here:
        known = here.state.people.name_of(identity.public_key)
        intro = f"This project knows you as “{known}”, and its certificates would say so."
    form = FormDialog(parent, "What is your name?", intro, "Save")
    form.cancel.setText("Later")
    name = form.add("Full name", QLineEdit("" if identity.goes_by_login else identity.name))

    def save() -> None:
        identity.rename(name.text())
        preferences.has_name = True
        if here:
            give_name(here, name.text())
            session.sync()

    form.ask(save)
