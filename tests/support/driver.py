"""Drives the window as a user would: by clicks and keys."""

from contextlib import contextmanager

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel, QWidget

from cutline_app.widgets.cards import Banner
from cutline_app.widgets.dialogs import PassphraseDialog

PATIENCE = 180_000
"""Milliseconds to wait: the first run compiles kernels, perhaps on a busy machine."""


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session
        self.files = []
        self._passphrase = None
        self._typist = QTimer(window, interval=10)
        self._typist.timeout.connect(self._type_passphrase)

    def open(self, project, screen=None):
        """Hand a project to the window, and show a screen if one is named."""
        self.session.set_project(project)
        return self.go(screen) if screen else None

    def go(self, screen, request=None):
        """Show a screen, wait for it to load, and return it."""
        shown = self.window.show_screen(screen, request)
        self.wait()
        return shown

    def wait(self):
        """Wait until no task or load is under way, nor set off by the end of another."""
        settled = False
        while not settled:
            settled = self.session.tasks.idle
            QApplication.processEvents()
            settled &= self.session.tasks.idle
            self.wait_until(lambda: self.session.tasks.idle)

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    @contextmanager
    def polling(self):
        """Let the window look at the ledger by itself, as it does for a user."""
        timer = self.window.watcher.findChild(QTimer)
        resting = timer.interval()
        timer.setInterval(50)
        yield
        timer.setInterval(resting)
        self.wait()

    @property
    def dialog(self):
        """The dialog on top, or None."""
        shown = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        return shown[-1] if shown else None

    def visible(self, kind=QWidget):
        """Widgets of a type in the top dialog, or else in the window."""
        return [w for w in (self.dialog or self.window).findChildren(kind) if w.isVisible()]

    def button(self, text):
        """The visible button with this text, or else the first that starts with it."""
        buttons = self.visible(QAbstractButton)
        found = [b for b in buttons if b.text() == text]
        found = found or [b for b in buttons if b.text().startswith(text)]
        assert found, f"no button {text!r} among {[b.text() for b in buttons]}"
        return found[0]

    def field(self, name):
        """The visible widget with this accessible name."""
        found = [w for w in self.visible() if w.accessibleName() == name]
        assert found, f"no {name!r} among {[w.accessibleName() for w in self.visible()]}"
        return found[-1]

    def click(self, target):
        """Click a button, given itself or its text, and wait for any work that it starts."""
        button = self.button(target) if isinstance(target, str) else target
        assert button.isEnabled(), f"{target!r} is disabled"
        # A check box answers only over its indicator and text, not its whole width.
        spot = button.rect().center()
        spot.setX(min(spot.x(), 10))
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=spot)
        self.wait()

    def type(self, target, text):
        """Replace the text of a field, given itself or its accessible name."""
        field = self.field(target) if isinstance(target, str) else target
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClick(field, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(field, text)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        """Press a key wherever the focus is."""
        top = self.dialog or self.window
        top.activateWindow()
        QApplication.processEvents()
        self.qtbot.keyClick(top.focusWidget() or top, key, modifier)
        self.wait()

    def text(self):
        """All that the visible labels and banners say."""
        labels = [w.text() for w in self.visible(QLabel) if not isinstance(w.parent(), Banner)]
        return "\n".join(labels + [banner.text() for banner in self.visible(Banner)])

    def will_choose(self, *paths):
        """Answer the next file or folder chooser. With no paths, cancel it."""
        self.files.append([str(path) for path in paths])

    def will_sign(self, passphrase):
        """Type this into every passphrase dialog from now on."""
        self._passphrase = passphrase
        self._typist.start()

    def _type_passphrase(self):
        if isinstance(dialog := self.dialog, PassphraseDialog):
            for box in dialog.boxes:
                self.type(box, self._passphrase)
            self.qtbot.keyClick(dialog.boxes[-1], Qt.Key.Key_Return)
