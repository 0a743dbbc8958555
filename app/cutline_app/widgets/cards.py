"""Cards, figures, banners and empty states."""

import html
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QWidget

from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import STRETCH, Item, add, clear, column, row
from cutline_app.widgets.text import ElidedLabel, Label, Role, Tone, explain_terms, restyle

BannerTone = Literal["info", "warning", "error", "success"]


class Card(QFrame):
    """A panel with an optional title, and a grey hint at its top right.

    Content goes in `body`, and small controls in `header`.
    """

    def __init__(self, title: str = "", *items: Item, hint: str = "") -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.title = Label(title, "heading")
        self.hint = ElidedLabel(hint, "muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.header = row(self.title, (self.hint, 1))
        self.body = column(gap=8, parent=self)
        self.body.setContentsMargins(14, 12, 14, 12)
        self.body.addLayout(self.header)
        for label in (self.title, self.hint):
            label.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            label.setVisible(bool(title))
        add(self.body, *items)

    def add(self, *items: Item) -> None:
        add(self.body, *items)


class StatTile(Card):
    """One headline figure with a line of context under it."""

    def __init__(self, caption: str, value: str = "–", detail: str = "") -> None:
        super().__init__()
        self.caption = ElidedLabel(caption, "muted")
        self.value = ElidedLabel(value, "figure")
        self.detail = ElidedLabel(detail, "muted")
        self.add(column(self.caption, self.value, self.detail, gap=2))
        # Tiles in a row share its width equally, whatever their text.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.set(value, detail)

    def set(self, value: str, detail: str = "", tone: Tone = "") -> None:
        self.value.setText(value)
        self.value.set_tone(tone)
        self.detail.setText(detail)
        self.setAccessibleName(f"{self.caption.text()}: {value}. {detail}")


class Divider(QFrame):
    """A thin horizontal line."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(1)


class Banner(QFrame):
    """A sentence that must not be missed, with an optional action. Hidden while it has no text."""

    def __init__(
        self,
        text: str = "",
        tone: BannerTone = "warning",
        *,
        lead: str = "",
        action: str = "",
        on_click: Callable[[], object] | None = None,
    ) -> None:
        super().__init__()
        self._label = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = Button("", kind="link")
        row((self._label, 1), self.button, parent=self).setContentsMargins(14, 7, 12, 7)
        self._write(text, tone, lead, action, on_click)
        if not self.text():
            self.hide()

    def set(
        self,
        text: str,
        tone: BannerTone = "warning",
        *,
        lead: str = "",
        action: str = "",
        on_click: Callable[[], object] | None = None,
    ) -> None:
        """Show `lead` in bold and then `text`, both exactly as typed."""
        self._write(text, tone, lead, action, on_click)
        self.setVisible(bool(self.text()))

    def clear(self) -> None:
        self.set("")

    def text(self) -> str:
        return self.accessibleName()

    def _write(
        self,
        text: str,
        tone: BannerTone,
        lead: str,
        action: str,
        on_click: Callable[[], object] | None,
    ) -> None:
        self.setAccessibleName(f"{lead} {text}".strip())
        markup = f"<b>{html.escape(lead)}</b> " if lead else ""
        self._label.setText((markup + html.escape(text)).replace("\n", "<br>"))
        explain_terms(self._label, self.text())
        restyle(self, "tone", tone)
        self.button.setText(action)
        self.button.on_click = on_click
        self.button.setVisible(bool(action))


class EmptyState(Card):
    """Stands in for content that does not exist yet, and says what to do next."""

    def __init__(
        self,
        title: str = "",
        text: str = "",
        action: str = "",
        on_click: Callable[[], object] | None = None,
    ) -> None:
        super().__init__()
        self.heading = Label("", "large", wrap=True)
        self.text = Label("", "quiet", wrap=True)
        self.text.setMaximumWidth(480)
        for label in (self.heading, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = Button("", kind="primary")
        self.buttons = row(self.button)
        """Further buttons may be added here."""
        self.add(STRETCH, self.heading, row(STRETCH, (self.text, 100), STRETCH))
        self.body.addSpacing(6)
        self.add(row(STRETCH, self.buttons, STRETCH), STRETCH)
        self.set(title, text, action, on_click)

    def set(
        self, title: str, text: str, action: str = "", on_click: Callable[[], object] | None = None
    ) -> None:
        self.heading.setText(title)
        self.text.setText(text)
        self.button.setText(action)
        self.button.on_click = on_click
        self.button.setVisible(bool(action))


class Bullets(QWidget):
    """Sentences one under another, each hanging from its bullet."""

    def __init__(self, role: Role = "body", tone: Tone = "") -> None:
        super().__init__()
        self._label = partial(Label, role=role, tone=tone)
        self._rows = column(gap=5, parent=self)

    def set(self, sentences: Iterable[object]) -> None:
        clear(self._rows)
        for sentence in sentences:
            bullet, text = self._label("•"), self._label(str(sentence), wrap=True, selectable=True)
            for label in (bullet, text):
                label.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._rows.addLayout(row(bullet, (text, 1), gap=6))
