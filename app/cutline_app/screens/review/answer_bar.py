"""The row of answers, with the comment that goes with them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from cutline.review.events import Verdict
from cutline_app.screens.review.preferences import MOST_PRESETS
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import row

PAIR_WORDS = ("Match", "Not a match", "Unsure")
KEYS: dict[Verdict, str] = {"match": "M", "non-match": "N", "unsure": "U"}


def bind(widget: QWidget, key: str, action: Callable[[], object]) -> None:
    """Give a key to an action while `widget` shows. Holding the key down does not repeat it."""
    shortcut = QShortcut(QKeySequence(key), widget)
    shortcut.setAutoRepeat(False)
    shortcut.activated.connect(action)


class CommentBox(QLineEdit):
    """Enter or Escape hands the keys back to the answers."""

    finished = Signal()

    def hand_back(self) -> None:
        """With no focus at all, the next dialog to close would give it to the sidebar."""
        if self.hasFocus():
            self.clearFocus()
            self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.hand_back()
        else:
            super().keyPressEvent(event)


class AnswerBar(QWidget):
    answered = Signal(str)

    def __init__(self, *extra: QWidget) -> None:
        super().__init__()
        self.buttons = {
            verdict: Button("", partial(self.answered.emit, verdict)) for verdict in KEYS
        }
        self.comment = CommentBox(placeholderText="Comment (C)", maxLength=500)
        self.comment.setAccessibleName("Comment")
        self.comment.setToolTip("Colleagues and auditors read comments. Quote no record in one.")
        # C or a click reaches it. With the focus by default, it would swallow M and N.
        self.comment.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._presets: Sequence[str] = ()
        self._menu = QMenu(self)
        presets = Button("Presets ", tip="Preset comments: keys 1 to 9")
        presets.setMenu(self._menu)
        row(*self.buttons.values(), (self.comment, 1), presets, *extra, gap=8, parent=self)
        for verdict, key in KEYS.items():
            bind(self, key, self.buttons[verdict].click)
        for place in range(MOST_PRESETS):
            bind(self, str(place + 1), partial(self._use_preset, place))
        bind(self, "C", self.comment.setFocus)
        self.set_words(PAIR_WORDS)

    def set_words(self, words: Sequence[str]) -> None:
        for (verdict, key), word in zip(KEYS.items(), words, strict=True):
            self.buttons[verdict].setText(f"{word}   {key}")

    def set_presets(self, presets: Sequence[str]) -> None:
        self._presets = presets
        self._menu.clear()
        for place, text in enumerate(presets):
            label = f"{text.replace('&', '&&')}\t{place + 1}"
            self._menu.addAction(label, partial(self._use_preset, place))

    def allow(self, allowed: bool) -> None:
        for widget in (*self.buttons.values(), self.comment):
            widget.setEnabled(allowed)

    def reset(self) -> None:
        """Clear the comment for the next question, and let the keys answer it."""
        self.comment.clear()
        self.comment.hand_back()

    def _use_preset(self, place: int) -> None:
        if place < len(self._presets):
            self.comment.setText(self._presets[place])
