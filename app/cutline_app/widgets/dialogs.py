"""Forms, questions and file choosers."""

from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget

from cutline.errors import Cancelled, InputError
from cutline.progress import Progress
from cutline_app import failures
from cutline_app.session import Session
from cutline_app.tasks import Task
from cutline_app.widgets.cards import Banner
from cutline_app.widgets.controls import Button
from cutline_app.widgets.forms import FieldRows
from cutline_app.widgets.layouts import STRETCH, column, row
from cutline_app.widgets.text import Label

W = TypeVar("W", bound=QWidget)
T = TypeVar("T")
_TITLE_BAR = 40


class FormDialog(QDialog):
    """A form that stays open, showing why, until its action succeeds.

        form = FormDialog(self, "Propose thresholds", ok="Propose")
        reason = form.add("Reason", QLineEdit())
        form.ask(lambda: governance.propose(reason.text()))

    A subclass may override `submit` instead, and be shown with `open`.
    """

    def __init__(self, parent: QWidget, title: str, intro: str = "", ok: str = "OK") -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(500)
        self.intro = Label(intro, "quiet", wrap=True)
        self.form = FieldRows(role="body", gap=10)
        self.body = column(self.form)
        """For tables and anything else that is not a labelled field."""
        self.error = Banner()
        self.ok = Button(ok, self._try, "primary")
        self.ok.setDefault(True)
        self.cancel = Button("Cancel", self.reject)
        self.buttons = row(STRETCH, self.cancel, self.ok, gap=8)
        heading = Label(title, "large", wrap=True)
        layout = column(heading, self.intro, (self.body, 1), self.error, self.buttons, parent=self)
        layout.setContentsMargins(22, 18, 22, 18)
        self.intro.setVisible(bool(intro))
        self._action: Callable[[], object] = lambda: None
        self._task: Task | None = None

    def add(self, label: str, field: W, hint: str = "") -> W:
        """Add a field, with any hint under it. With no label it spans the form."""
        if label:
            field.setAccessibleName(label)
            self.form.add(label, field)
        else:
            self.form.addRow(field)
        if hint:
            note = Label(hint, "muted", wrap=True)
            note.setAlignment(Qt.AlignmentFlag.AlignTop)
            # With no caption at all, Qt reserves the lines that the hint takes at its narrowest.
            self.form.addRow(Label(), note)
        if self.focusWidget() is None and field.focusPolicy() != Qt.FocusPolicy.NoFocus:
            field.setFocus()
        return field

    def warn(self) -> Self:
        """For an action that can do harm, whose button should not invite a click."""
        self.ok.setProperty("kind", "danger")
        return self

    def ask(self, action: Callable[[], object]) -> None:
        """Show the form and return at once. `action` runs when the user confirms."""
        self._action = action
        self.open()

    def submit(self) -> None:
        """Do what the form is for. Raise `InputError` or `Refused` to keep it open."""
        self._action()

    def run_task(
        self,
        session: Session,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object] | None = None,
        title: str = "Working",
    ) -> None:
        """From within the action: finish in the background, and close only if that succeeds."""

        def done(result: T) -> None:
            self._task = None
            self.accept()
            if on_done is not None:
                on_done(result)

        def failed(error: BaseException) -> None:
            self._task = None
            self.ok.setEnabled(True)
            if isinstance(error, Cancelled):
                self.reject()
            elif self.isVisible():
                self.show_error(failures.describe(error))
            else:
                session.show_error(error)

        self.ok.setEnabled(False)
        self._task = session.run_task(work, done, title, failed)

    def show_error(self, text: str) -> None:
        self.error.set(text, "error")

    def event(self, event: QEvent) -> bool:
        """Qt lets the fields of a window overlap when text wraps or is added, so make room."""
        handled = super().event(event)
        if event.type() in (QEvent.Type.Show, QEvent.Type.LayoutRequest) and (own := self.layout()):
            tallest = self.screen().availableSize().height() - _TITLE_BAR
            needed = min(own.minimumHeightForWidth(self.width()), tallest)
            if self.isVisible() and needed > self.height():
                self.resize(self.width(), needed)
        return handled

    def sizeHint(self) -> QSize:
        """Qt would take the height from wrapping the text at a narrower width."""
        width = max(super().sizeHint().width(), self.minimumWidth())
        wraps = self.hasHeightForWidth()
        return QSize(width, self.heightForWidth(width) if wraps else super().sizeHint().height())

    def reject(self) -> None:
        if self._task is None:
            super().reject()
        else:
            self._task.cancel()

    def _try(self) -> None:
        if self.isHidden():
            return  # A second click or Enter was already on its way when the form closed.
        self.error.clear()
        try:
            self.submit()
        except Cancelled:
            return
        except failures.EXPECTED as error:
            self.show_error(failures.describe(error))
            return
        if self._task is None:
            self.accept()


def confirm(parent: QWidget, title: str, text: str, ok: str, action: Callable[[], object]) -> None:
    """Ask before doing something that loses work. `ok` names the action."""
    FormDialog(parent, title, text, ok).warn().ask(action)


class PassphraseDialog(FormDialog):
    """Asks for the signing key's passphrase; twice when it is new."""

    def __init__(self, parent: QWidget, new: bool) -> None:
        intro = (
            "It protects your signing key, and is asked for at each signature. "
            "It cannot be recovered."
            if new
            else "Your passphrase unlocks your key for this one signature."
        )
        super().__init__(parent, "Choose a passphrase" if new else "Sign", intro, "Sign")
        self.passphrase = ""
        self.boxes = [
            self.add(label, QLineEdit(echoMode=QLineEdit.EchoMode.Password))
            for label in (["Passphrase", "Type it again"] if new else ["Passphrase"])
        ]

    def submit(self) -> None:
        if not self.boxes[0].text():
            raise InputError("Type a passphrase.")
        if self.boxes[0].text() != self.boxes[-1].text():
            raise InputError("The two passphrases differ. Type them again.")
        self.passphrase = self.boxes[0].text()


def ask_passphrase(parent: QWidget, new: bool = False) -> str:
    """Wait for the user's passphrase, on the window's thread. Raises `Cancelled` without one."""
    dialog = PassphraseDialog(parent, new)
    dialog.exec()
    if not dialog.passphrase:
        raise Cancelled("Nothing was signed.")
    return dialog.passphrase


def choose_files(parent: QWidget, title: str, kinds: str = "") -> list[Path]:
    """Existing files. `kinds` is a Qt filter, such as `Tables (*.csv *.parquet)`."""
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, "", kinds)[0]]


def choose_file(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, "", kinds)[0]
    return Path(name) if name else None


def choose_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def choose_save_path(parent: QWidget, title: str, name: str, kinds: str = "") -> Path | None:
    """Where to write, starting from `name`. The user has agreed to replace any file there."""
    chosen = QFileDialog.getSaveFileName(parent, title, name, kinds)[0]
    if not chosen:
        return None
    path = Path(chosen)
    if path.suffix or not Path(name).suffix:
        return path
    completed = path.with_suffix(Path(name).suffix)
    # The user was not asked about replacing this name.
    return (
        choose_save_path(parent, title, str(completed), kinds) if completed.exists() else completed
    )
