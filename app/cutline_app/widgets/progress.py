"""How far somebody has come through a queue, for a screen's header."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from cutline_app.widgets.layouts import row
from cutline_app.widgets.text import Label


class QueueProgress(QWidget):
    """`what` follows the count, as in `3 of 30 records searched`."""

    def __init__(self, what: str) -> None:
        super().__init__()
        self._what, self._count, self._bar = what, Label("", "muted"), QProgressBar()
        self._bar.setAccessibleName("Progress through the queue")
        self._bar.setFixedWidth(160)
        row(self._count, self._bar, parent=self)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set(self, done: int, total: int) -> None:
        self.setVisible(total > 0)
        self._count.setText(f"{max(done, 0):,} of {total:,} {self._what}")
        self._bar.setRange(0, max(total, 1))
        self._bar.setValue(done)
