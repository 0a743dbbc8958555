"""The user's name and public key, by which projects know them."""

from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

from cutline.governance.identity import Identity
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


def ask_name(parent: QWidget, preferences: Preferences) -> None:
    """Ask until it has been answered once, so that no certificate names a computer account."""
    identity = Identity.load()
    if preferences.has_name or not identity.goes_by_login:
        return
    intro = "Projects that you create or join record it, and certificates show it."
    form = FormDialog(parent, "What is your name?", intro, "Save")
    form.cancel.setText("Later")
    name = form.add("Full name", QLineEdit())

    def save() -> None:
        identity.rename(name.text())
        preferences.has_name = True

    form.ask(save)
