"""A message that floats over the foot of the window, so that nothing under it moves."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QColor
from PySide6.QtWidgets import QGraphicsDropShadowEffect, QWidget

from cutline_app.widgets.cards import Banner, BannerTone

LINGER_MILLISECONDS = 4000
_WIDEST, _MARGIN = 760, 68
"""The margin leaves a screen's last row of buttons in the clear."""


class Toast(Banner):
    """Good news fades by itself. A failure stays until it is dismissed or outdated."""

    def __init__(self, over: QWidget) -> None:
        super().__init__()
        self.setParent(over)
        self.hide()
        shadow = QGraphicsDropShadowEffect(self, blurRadius=22, color=QColor(0, 0, 0, 70))
        shadow.setOffset(0, 3)
        self.setGraphicsEffect(shadow)
        self._over = over
        self._fade = QTimer(self, singleShot=True)
        self._fade.timeout.connect(self.clear)
        over.installEventFilter(self)

    def announce(self, text: str, tone: BannerTone) -> None:
        self.set(text, tone, action="Dismiss", on_click=self.clear)
        self._place()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))
        if tone == "error":
            self._fade.stop()
        else:
            self._fade.start(LINGER_MILLISECONDS + 50 * len(text))

    def clear_failure(self) -> None:
        if not self._fade.isActive():
            self.clear()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        wanted = self.fontMetrics().horizontalAdvance(self.text()) + 120
        width = min(wanted, _WIDEST, self._over.width() - 2 * _MARGIN)
        height = self.heightForWidth(width)
        left, top = (self._over.width() - width) // 2, self._over.height() - height - _MARGIN
        self.setGeometry(left, top, width, height)
        self.raise_()
