"""What the user sees of a bug."""

from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from cutline_app import failures
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import FormDialog


class BugDialog(FormDialog):
    def __init__(self, parent: QWidget, error: BaseException, where_logged: str) -> None:
        intro = (
            "Cutline met a fault of its own, and the last action may not have finished. "
            f"Everything recorded before it is safe. {where_logged}"
        )
        super().__init__(parent, "Something went wrong", intro, "Close")
        details = failures.report(error)
        box = QPlainTextEdit(details, readOnly=True, tabChangesFocus=True)
        box.setAccessibleName("Details")
        self.add("", box)
        self.cancel.hide()
        copy = Button("Copy details", lambda: QApplication.clipboard().setText(details))
        self.buttons.insertWidget(0, copy)
        self.setMinimumWidth(620)
